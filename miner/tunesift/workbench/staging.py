"""Files that are waiting to be added: which of them are sheets, and how one would match."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tunesift.errors import InputError
from tunesift.ingest.identity.new_ids import with_new_ids
from tunesift.kb import Snapshot
from tunesift.model.recording import Item, Recording
from tunesift.readers.files import (
    AUDIO_ENDINGS,
    READERS,
    find_files,
    has_sound,
    is_sheet,
    read_files,
    table_reader,
)
from tunesift.readers.reading import ReadOptions
from tunesift.readers.sheets.feature_table import read_feature_table
from tunesift.readers.sheets.key_columns import with_key
from tunesift.readers.sheets.row_matches import Lookup, SheetMatch, match_rows
from tunesift.readers.sheets.sheet import Row, Sheet, read_labels
from tunesift.readers.sheets.workbook import is_workbook, tabs_of
from tunesift.readers.text import Decoder, read_bytes
from tunesift.support.arguments import SHEET_ENDINGS
from tunesift.support.atomic import file_stamp

NO_SHEET = "/"  # No file has this name.
_SHOWN_ROWS = 5


@dataclass(frozen=True)
class Staged:
    """`files` came through the browser, and are given by their names there. `paths` were typed.
    `choice` names the sheet of labels, if the user has chosen one."""

    files: Mapping[Path, Path]
    paths: Sequence[Path]
    choice: str

    @cached_property
    def tables(self) -> dict[str, Path]:
        """Those that hold no melodies."""
        every = {name.as_posix(): file for name, file in self.files.items()}
        every |= {str(file): file for path in self.paths for file in _within(path)}
        return {n: f for n, f in every.items() if is_sheet(f) and not table_reader(f)}

    @cached_property
    def of_features(self) -> list[str]:
        """The tables of recordings' features. Beside music, such a table is taken for its
        labels."""
        if self.music:
            return []
        found = []
        for name, file in self.tables.items():
            with suppress(InputError):
                found += [name] if read_feature_table(file, None).recordings else []
        return found

    @cached_property
    def music(self) -> list[Path]:
        # Of a folder's plain texts, only tables of notes are read.
        own = (
            f
            for n, f in self.files.items()
            if not (n.parts[1:] and n.suffix == ".txt") or table_reader(f)
        )
        files = [*own, *(file for path in self.paths for file in _within(path))]
        tables = {*self.tables.values()}
        return [file for file in files if file not in tables]

    @property
    def sheet(self) -> str:
        """The name of the sheet of labels: the one that was chosen, or else the likeliest."""
        if self.choice in (*self.tables, NO_SHEET):
            return "" if self.choice == NO_SHEET else self.choice
        others = (name for name in self.tables if name not in self.of_features)
        return min(others, key=lambda name: len(Path(name).parts), default="")


def _within(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError("there is no such file or folder", path)
    with suppress(InputError):
        return find_files([path], (*READERS, *AUDIO_ENDINGS, *SHEET_ENDINGS))
    return []


class Matching(NamedTuple):
    """How a sheet's rows fit the items. `shown` has its first rows, each with its tunes' titles."""

    sheet: Sheet
    match: SheetMatch
    items: Sequence[Item]
    shown: list[tuple[Row, list[str]]]

    @property
    def noun(self) -> str:
        kinds = {"recording" if isinstance(item, Recording) else "tune" for item in self.items}
        return kinds.pop() if len(kinds) == 1 else "item"

    @property
    def without_row(self) -> list[str]:
        return [item.title for item in self.items if item.id not in self.match.fields]


def tab_names(sheet: Path) -> list[str]:
    with suppress(InputError):
        return [tab.name for tab in tabs_of(data)] if is_workbook(data := read_bytes(sheet)) else []
    return []


@lru_cache(maxsize=1)
def _items_in(files: tuple[tuple[Path, str], ...], voice: str) -> list[Item]:
    """What some files hold, each given with its stamp. Of a recording only the name is needed."""
    scores = [file for file, _ in files if not has_sound(file)]
    readings = read_files(scores, ReadOptions(voice or None))
    items: list[Item] = [tune for reading in readings for tune in reading.tunes]
    items += [Recording(file.stem, (), (), file=str(file)) for file, _ in files if has_sound(file)]
    ids: set[str] = set()
    books = ([*own] for _, own in groupby(items, lambda item: item.file))
    return [
        own
        for book in books
        for own in with_new_ids(book, ids.__contains__, ids, in_file=len(book))
    ]


def matching(
    kb: Path, staged: Staged, tabs: Sequence[str], key: str, options: Mapping[str, str]
) -> Matching:
    """Match the sheet as `add` would: with the music that comes along, or else with all that is
    stored."""
    file = staged.tables[staged.sheet]
    sheet = read_labels(file, Decoder(options["encoding"] or None), tabs, key)
    items = _items_in(tuple((own, file_stamp(own)) for own in staged.music), options["voice"])
    folder = Path()
    if not items and file_stamp(kb):
        items, folder = Snapshot(kb).workspace.items.described(), kb.parent
    if not items:
        raise InputError("has no tunes to be matched with yet; give those too", file)
    lookup = Lookup(items, folder, file.parent)
    sheet = with_key(sheet, lookup, key)
    match = match_rows(sheet, items, lookup.tunes_for, lookup.disputes(sheet.rows))
    titles = [
        (row, [item.title for item in items if row in match.rows.get(item.id, ())])
        for row in sheet.rows[:_SHOWN_ROWS]
    ]
    return Matching(sheet, match, items, titles)


def column_names(sheet: Path, tabs: Sequence[str]) -> list[str]:
    with suppress(InputError):
        return read_labels(sheet, Decoder(), tabs, NO_SHEET).columns
    return []
