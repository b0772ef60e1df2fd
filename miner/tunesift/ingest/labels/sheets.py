"""What a sheet changes in tunes, given what it and other sheets said before.

The sheet that was given last counts wherever its cell is filled. A row, column or cell that leaves
a sheet takes its text along, and what an earlier sheet said counts again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tunesift.errors import Message, Notice
from tunesift.model.origin import Fields, SheetRow, filled
from tunesift.model.recording import Item
from tunesift.readers.files import has_sound
from tunesift.readers.sheets.row_matches import Lookup, SheetMatch, match_rows, without_tune
from tunesift.readers.sheets.sheet import Row, Sheet


@dataclass(frozen=True)
class Applied:
    """The items once a sheet is applied. `emptied` has the ids of those that lost a text."""

    items: list[Item]
    match: SheetMatch
    emptied: list[str]


def apply_sheet(
    sheet: Sheet,
    name: str,
    items: Sequence[Item],
    absent: Sequence[Item],
    lookup: Lookup,
    is_gone: Callable[[str], bool],
) -> Applied:
    """Give items the rows of a sheet, whose path is stored as `name`."""
    match = match_rows(sheet, items, lookup.tunes_for, lookup.disputes(sheet.rows))
    former = _former_name(name, items, match, is_gone)
    earlier = _rows_from(former, items)
    model = former if earlier else _original_of(sheet, items)
    retired = [key for row in _rows_from(model, absent).values() for key in row.keys]
    match = _likeliest_match(sheet, items, lookup, match, _rows_from(model, items), retired)
    changed = [_with_row(item, name, earlier.get(item.id), match) for item in items]
    emptied = [
        new.id
        for old, new in zip(items, changed, strict=True)
        if old.sheet.keys() - new.sheet.keys()
    ]
    return Applied(changed, match, emptied)


def _rows_from(sheet: str, items: Sequence[Item]) -> dict[str, SheetRow]:
    return {item.id: row for item in items for row in item.rows if row.sheet == sheet}


def _cells(fields: Fields) -> set[str]:
    """The texts of a row, without their columns, which may have been renamed."""
    return {text for texts in fields.values() for text in texts}


def _original_of(sheet: Sheet, items: Sequence[Item]) -> str:
    """The sheet that a new one is a copy of: it still says all that most of that one's rows did."""
    now = {row.name: _cells(row.fields) for row in sheet.rows}
    rows = [row for item in items for row in item.rows if row.fields]
    sizes = Counter(row.sheet for row in rows)
    kept = Counter(
        row.sheet for row in rows if any(_cells(row.fields) <= now.get(k, set()) for k in row.keys)
    )
    return next((name for name, count in kept.most_common() if 2 * count > sizes[name]), "")


def _former_name(
    name: str, items: Sequence[Item], match: SheetMatch, is_gone: Callable[[str], bool]
) -> str:
    """A sheet's name before it was moved: that of a lost one with most of its tunes and columns."""
    sizes = Counter(row.sheet for item in items for row in item.rows)
    shared = Counter(
        row.sheet
        for item in items
        for row in item.rows
        if row.fields.keys() & match.fields.get(item.id, {}).keys()
    )
    for other, count in () if name in sizes else shared.most_common():
        if 2 * count > max(sizes[other], len(match.fields)) and is_gone(other):
            return other
    return name


def _likeliest_match(
    sheet: Sheet,
    items: Sequence[Item],
    lookup: Lookup,
    plain: SheetMatch,
    earlier: Mapping[str, SheetRow],
    retired: Sequence[str],
) -> SheetMatch:
    """After files are renumbered, a sheet may use the old names or the new, and a new name may be
    another tune's id. The reading that changes the fewest cells is taken. `retired` are the keys
    of rows whose tunes are absent."""
    named: dict[str, set[int]] = defaultdict(set, {key: set() for key in retired})
    for place, item in enumerate(items):
        for key in earlier[item.id].keys if item.id in earlier else ():
            named[key].add(place)

    claimed = set[int]().union(*(named.get(row.name, ()) for row in sheet.rows))
    clashing = []

    def as_before(row: Row) -> tuple[set[int], bool]:
        now, means_all = lookup.tunes_for(row)
        if row.name in named:
            # A row for a whole book is also for the tunes that have been added to it.
            added = {n for n in now if len(now) > 1 and means_all and items[n].id not in earlier}
            return named[row.name] | added, True
        if len(now) == 1 and now <= claimed:
            clashing.append((row, items[min(now)].id))
            return set(), False
        return now, means_all

    def unchanged(match: SheetMatch) -> int:
        return sum(
            len(_cells(match.fields.get(i, {})) & _cells(row.fields)) for i, row in earlier.items()
        )

    if all(filled(plain.fields.get(i, {})) == row.fields for i, row in earlier.items()):
        return plain
    disputes = lookup.disputes(sheet.rows)
    by_names = match_rows(sheet, items, partial(lookup.tunes_for, names_first=True), disputes)
    stale = match_rows(sheet, items, as_before, {k: disputes[k] for k in disputes.keys() - named})
    best = max(plain, by_names, stale, key=unchanged)
    if best is stale:
        message: str = Message(
            "names tunes as they were before their files, numbers or titles changed, so each row "
            "stays with its melody. To mean other tunes, name them by the ids that "
            "{tunesift query:KB tunes} lists"
        )
        best.doubts.append(Notice(message, str(sheet.path)))
        told = {without_tune(sheet, row) for row, _ in clashing}
        best.unmatched = [notice for notice in best.unmatched if notice not in told]
        for row, tune in clashing:
            message = "{} is {}, which has a row under its earlier name; it is left out"
            best.doubts.append(sheet.notice(Message(message, row.name, tune), row))
    return best


def _with_row(item: Item, name: str, before: SheetRow | None, match: SheetMatch) -> Item:
    # A row that is left out changes nothing, so it does not take its earlier texts along.
    if item.id not in match.fields and (not before or item.id in match.disputed):
        return item
    given = match.fields.get(item.id, {})
    rows = [row for row in item.rows if row is not before]
    if item.id in match.rows:
        keys = tuple(dict.fromkeys(row.name for row in match.rows[item.id]))
        rows.append(SheetRow(name, keys, filled(given)))
    return _restated(item, rows, {*given, *(before.fields if before else ())})


def without_sheet(item: Item, name: str) -> Item:
    columns = {column for row in item.rows if row.sheet == name for column in row.fields}
    return _restated(item, [row for row in item.rows if row.sheet != name], columns)


def _restated(item: Item, rows: list[SheetRow], columns: set[str]) -> Item:
    """The item with new rows. Only `columns` follow, as format 1 stored texts with no row."""
    said = {column: texts for row in rows for column, texts in row.fields.items()}
    texts = filled({**item.sheet, **{column: said.get(column, ()) for column in sorted(columns)}})
    title = item.title
    if "title" in columns:  # Only a recording is given one.
        plain = Path(item.file).stem if has_sound(item.file) else item.number or title
        title = (item.header.get("title") or [plain])[0]
    return replace(item, sheet=texts, rows=tuple(rows), title=(texts.get("title") or [title])[0])
