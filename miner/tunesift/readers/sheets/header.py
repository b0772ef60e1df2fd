"""The header row of a sheet, known by a column that says which tune a row is about."""

import re
from collections.abc import Sequence

from tunesift.model.labels.fields import STANDARD_DIMENSIONS, field_name
from tunesift.readers.sheets.grid import Spanned

_KEY_COLUMNS = {
    "file": "file", "filename": "file", "path": "file", "filepath": "file",
    "id": "id", "tuneid": "id", "x": "id",
    "title": "title", "tunetitle": "title", "songtitle": "title", "tracktitle": "title",
    "trackname": "title",
}  # fmt: skip

VOLPIANO = re.compile(r"[12][-–—]{1,6}[iyz]?[89a-sA-S()]{1,40}[-–—7]")


def key_of(column: str) -> str | None:
    return _KEY_COLUMNS.get(re.sub(r"[\W_]", "", column.lower()))


def header_rank(cells: Sequence[str]) -> tuple[int, int]:
    """How like a header these cells are. It is (0, 0) if they cannot be one."""
    names = [field_name(cell) for cell in cells if cell.strip() and not isinstance(cell, Spanned)]
    keys = {key_of(name) for name in names} - {None}
    keys |= {"melody" for name in names if "volpiano" in name or name == "melody"}
    if not keys or len(names) < 2:
        return 0, 0
    return len(keys) + len({*names} & {*STANDARD_DIMENSIONS}), len(names)
