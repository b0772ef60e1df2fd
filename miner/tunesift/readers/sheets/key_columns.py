"""Which column of a sheet names the tunes, where no heading says so."""

from dataclasses import replace
from typing import NamedTuple

from tunesift.errors import InputError, Message, Notice, unknown
from tunesift.model.labels.fields import field_name
from tunesift.readers.sheets.header import key_of
from tunesift.readers.sheets.row_matches import Lookup
from tunesift.readers.sheets.sheet import Row, Sheet

_ROLES = {"file": "file names", "title": "titles", "id": "numbers or ids"}
_TRIED_ROWS = 400
_AGREEING = 0.9


class _Key(NamedTuple):
    """A column, taken in one role. `tunes` has those that it names in each row that was tried."""

    column: str
    role: str
    tunes: list[set[int]]
    is_numbers: bool

    @property
    def named(self) -> int:
        return len({frozenset(own) for own in self.tunes if own})

    def contradicts(self, other: "_Key") -> bool:
        pairs = [(a, b) for a, b in zip(self.tunes, other.tunes, strict=True) if a and b]
        return sum(bool(a & b) for a, b in pairs) < _AGREEING * len(pairs)

    def agrees_with(self, other: "_Key") -> bool:
        pairs = [(a, b) for a, b in zip(self.tunes, other.tunes, strict=True) if b]
        is_apart = self.column != other.column and self.role != other.role
        return is_apart and sum(bool(a & b) for a, b in pairs) >= _AGREEING * len(pairs) > 0


def with_key(sheet: Sheet, lookup: Lookup, key: str = "") -> Sheet:
    """The sheet with its rows' keys: the column `key`, or else the one that names the most tunes.
    Another that agrees with it tells namesakes apart. Bare numbers alone are never trusted unasked,
    since a sheet may number its rows in another order than a book does its tunes."""
    if not sheet.lacks_key:
        return sheet
    if key and field_name(key) not in sheet.columns:
        raise unknown("column", key, sheet.columns, sheet.path)
    tried = sheet.rows[:: len(sheet.rows) // _TRIED_ROWS + 1]
    keys = [_tried(name, role, tried, lookup) for name in sheet.columns for role in _ROLES]
    keys.sort(key=lambda own: -own.named)
    enough = max(len(tried) * min(len(lookup) / max(len(sheet.rows), 1), 1) / 2, 1)
    likely = [own for own in keys if own.named >= enough]
    meant = [own for own in keys if own.column == field_name(key)]
    if not (main := next(iter(meant or (own for own in likely if not own.is_numbers)), None)):
        text = Message(
            "has no column headed file, path, id or title, nor one with the tunes' titles"
        )
        for own in likely[:1]:
            text = Message("{}. If {!r} has their numbers, name it with {--key}", text, own.column)
        raise InputError(text, sheet.path)
    for rival in () if key else (own for own in likely if not own.is_numbers):
        if rival.column != main.column and rival.contradicts(main):
            kind = "{!r} and {!r} both name tunes; say which a row is about, with {--key}"
            raise InputError(Message(kind, main.column, rival.column), sheet.path)
    if lookup.tunes_for(Row(0, {main.role: main.column}, {}))[0]:
        raise InputError("has no header row; give each column a name above it", sheet.path)
    has_namesakes = any(len(own) > 1 for own in main.tunes)
    helping = [own for own in keys if has_namesakes and own.agrees_with(main)][:1]
    roles = {own.column: own.role for own in (main, *helping)}
    # A column of titles that is no key must not become a label of that name.
    gone = {main.column, *(name for name in sheet.columns if key_of(name) == "title")}
    said = " and ".join(f"{name!r} for {_ROLES[role]}" for name, role in roles.items())
    taken = Notice(Message("the rows are matched by taking {}", said), str(sheet.path))
    return replace(
        sheet,
        columns=[name for name in sheet.columns if name not in gone],
        tabs={tab: [name for name in own if name not in gone] for tab, own in sheet.tabs.items()},
        rows=[
            replace(
                row,
                keys={
                    role: row.fields[name][0] for name, role in roles.items() if name in row.fields
                },
                fields={name: own for name, own in row.fields.items() if name not in gone},
            )
            for row in sheet.rows
        ],
        doubts=[*sheet.doubts, *([] if key else [taken])],
        lacks_key=False,
    )


def _tried(column: str, role: str, rows: list[Row], lookup: Lookup) -> _Key:
    texts = [row.fields.get(column, ("",))[0] for row in rows]
    tunes = [lookup.tunes_for(Row(0, {role: own}, {}))[0] if own else set() for own in texts]
    numbers = sum(not any(map(str.isalpha, own)) for own in texts if own)
    return _Key(column, role, tunes, 2 * numbers > sum(map(bool, texts)))
