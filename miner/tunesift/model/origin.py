"""Where a tune or recording came from: the other places that hold it, and its sheets' rows."""

from collections.abc import Mapping
from typing import NamedTuple

Fields = Mapping[str, tuple[str, ...]]


def filled(fields: Fields) -> Fields:
    return {name: texts for name, texts in fields.items() if texts}


class Copy(NamedTuple):
    """An exact duplicate. `description` is a digest of its title and header when last read."""

    file: str
    number: str
    description: str


class SheetRow(NamedTuple):
    """What one sheet says. `keys` are the file, id or title that its rows named the tune by."""

    sheet: str
    keys: tuple[str, ...]
    fields: Fields
