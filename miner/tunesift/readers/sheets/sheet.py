"""Label sheets: a table with a header row, and a column that says which tune a row is about."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

from tunesift.errors import InputError, Message, Notice, blaming, unknown
from tunesift.model.labels.fields import STANDARD_DIMENSIONS, field_name, fold
from tunesift.model.origin import Fields
from tunesift.readers.mix_ups import A_HIERARCHY, SHEET, is_indented, refuse_unless
from tunesift.readers.reading import collect_fields, plain_line
from tunesift.readers.sheets.delimited import SEPARATORS, text_rows
from tunesift.readers.sheets.grid import UNCALCULATED, Cells, Spanned
from tunesift.readers.sheets.header import VOLPIANO, header_rank, key_of
from tunesift.readers.sheets.workbook import Tab, is_workbook, tabs_of
from tunesift.readers.text import Decoder, read_bytes, split_lines
from tunesift.support.arguments import WORKBOOK_ENDINGS

_ROWS_ABOVE_HEADER = 50
_PARENTS = {"parent", "parent id", "parent_id", "broader"}
_OF_HIERARCHY = {*_PARENTS, "name", "label", "class", "term", "synonyms"}
_NO_HEADER = (
    "has no header row; one column must be headed file, path, id or title, "
    "and another must hold labels"
)
# As in #REF!, #NAME? and #N/A. They stay when a sheet is saved as text, in its user's language.
_ERROR = re.compile(
    r"#[¡¿]?[A-ZÀ-ÞА-Я][A-ZÀ-žА-Я/0_.]+[!?]|#(N/[ABD]|NV|Н/Д|GETTING_DATA)|Err:\d{3}"
)


class NoHeaderError(InputError):
    """No column is headed as one that names tunes."""


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a sheet. `keys` holds what the row gives of `file`, `id` and `title`. `tab` is empty
    unless the workbook has several."""

    line: int
    keys: dict[str, str]
    fields: Fields
    tab: str = ""

    @property
    def name(self) -> str:
        return " and ".join(f"{key} {text!r}" for key, text in self.keys.items()) or "an empty name"


@dataclass(slots=True)
class Sheet:
    """A sheet as it was read. `problems` are rows that could not be read, and `doubts` cells and
    tabs that were left out. `tabs` has the columns of each tab that was read. If they `are_chosen`
    by the user, a later one overrules an earlier. One that `lacks_key` has only fields so far."""

    path: Path
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    problems: list[Notice] = field(default_factory=list)
    doubts: list[Notice] = field(default_factory=list)
    tabs: dict[str, list[str]] = field(default_factory=dict)
    are_chosen: bool = False
    lacks_key: bool = False

    def notice(self, message: str, row: Row) -> Notice:
        if row.tab and isinstance(message, Message):
            message = Message(message.kind + " (in the tab {!r})", *message.fields, row.tab)
        elif row.tab:
            message += f" (in the tab {row.tab!r})"
        return Notice(message, str(self.path), row.line)


@dataclass(frozen=True, slots=True)
class _Table:
    """A header and its rows. `rank` says how surely it is one; `keys` are the columns' roles."""

    rank: tuple[int, int]
    columns: list[str]
    keys: list[str | None]
    rows: Iterable[Cells]

    @property
    def others(self) -> list[str]:
        return [name for name, key in zip(self.columns, self.keys, strict=True) if name and not key]

    @property
    def is_hierarchy(self) -> bool:
        """Whether the rows are classes, each with an id and a parent."""
        names = {*self.others}
        return {*self.keys} <= {"id", None} and names <= _OF_HIERARCHY and bool(names & _PARENTS)


def read_sheet(
    path: Path, decode: Decoder, tabs: Sequence[str] = (), *, as_shown: bool = True
) -> Sheet:
    """Read a sheet. A workbook gives the named `tabs`, or else the visible ones about tunes."""
    data = read_bytes(path)
    with blaming(path):
        refuse_unless(SHEET, path, data)
        return parse_sheet(data, path, decode, tabs, as_shown=as_shown)


def read_labels(path: Path, decode: Decoder, tabs: Sequence[str] = (), key: str = "") -> Sheet:
    """Read a sheet of labels. If no heading says which column names the tunes, or if the user has
    named that `key`, every column is a field until `with_key` has seen the tunes."""
    data = read_bytes(path)
    with blaming(path):
        refuse_unless(SHEET, path, data)
        plain = Sheet(path, are_chosen=bool(tabs), lacks_key=True)
        try:
            sheet = parse_sheet(data, path, decode, tabs)
        except NoHeaderError:
            if not _fill_plainly(plain, data, decode, tabs, key).tabs:
                raise
            return plain
        # A tick in some row passes for the heading X.
        is_doubtful = all(own.lower() == "x" for row in sheet.rows for own in row.keys.values())
        if key or is_doubtful:
            _fill_plainly(plain, data, decode, tabs or [*sheet.tabs], key)
    return plain if (plain.tabs if key else len(plain.rows) > len(sheet.rows)) else sheet


def _fill_plainly(
    sheet: Sheet, data: bytes, decode: Decoder, tabs: Sequence[str], key: str
) -> Sheet:
    """Read the named tabs, or else the longest and those that have most of its columns."""
    if not is_workbook(data):
        lines, tables = split_lines(decode(data)), []
        for separator in SEPARATORS:
            with suppress(InputError):
                tables.append(_plain_table(list(text_rows(lines, separator)), key))
        widest = max(filter(None, tables), key=lambda table: table.rank, default=None)
        return _filled(sheet, {"": widest} if widest else {})
    every, names = tabs_of(data), [fold(name) for name in tabs if name]
    chosen = [tab for name in names for tab in every if fold(tab.name) == name]
    found: dict[str, _Table] = {}
    for tab in chosen or sorted(every, key=lambda tab: -len(tab.rows)):
        if not (table := _plain_table(tab.rows, key)):
            continue
        usual = {*next(iter(found.values()), table).columns}
        if chosen or (not tab.is_hidden and 2 * len(usual & {*table.columns}) > len(usual)):
            found[tab.name if every[1:] else ""] = table
        else:
            text = "the tab {!r} is not read: it is hidden or has other columns; {--tab} reads it"
            sheet.doubts.append(Notice(Message(text, tab.name), str(sheet.path)))
    return _filled(sheet, found)


def _plain_table(rows: Sequence[Cells], key: str) -> _Table | None:
    """The table under the row with the `key`, or else under the first that is nearly as full as
    most."""
    names = [[field_name(plain_line(c)) for c in cells] for _, cells in rows[:_ROWS_ABOVE_HEADER]]
    sizes = [len({*own} - {""}) for own in names]
    usual = median_low([size for size in sizes if size] or [0])
    places = [n for n, own in enumerate(names) if key and field_name(key) in own]
    if usual < 2:
        return None
    place = [*places, next(n for n, size in enumerate(sizes) if 3 * size >= 2 * usual)][0]
    columns = names[place]
    return _Table((len(places), sizes[place]), columns, [None] * len(columns), rows[place + 1 :])


def parse_sheet(
    data: bytes, path: Path, decode: Decoder, tabs: Sequence[str] = (), *, as_shown: bool = True
) -> Sheet:
    sheet = Sheet(path, are_chosen=bool(tabs))
    if is_workbook(data):
        every = tabs_of(data, as_shown=as_shown)
        tables = _chosen_tables(every, tabs) if tabs else _likely_tables(every, sheet)
        if not every[1:]:
            tables = {"": tables[every[0].name]}
    elif path.suffix.lower() in WORKBOOK_ENDINGS and data.lstrip(BOM_UTF8 + b" \r\n")[:1] == b"<":
        raise InputError(
            "is a web page or XML under a workbook's name; open it and save it as .xlsx"
        )
    elif tabs:
        raise InputError(Message("is no workbook, so it has no tabs to choose with {--tab}"))
    else:
        tables = {"": _text_table(split_lines(decode(data)))}
    if all(table.is_hierarchy for table in tables.values()):
        raise InputError(
            Message("is no {}. It looks like {}, as an indented outline", SHEET, A_HIERARCHY)
        )
    return _filled(sheet, tables)


def _filled(sheet: Sheet, tables: dict[str, _Table]) -> Sheet:
    for tab, table in tables.items():
        sheet.tabs[tab] = table.others
        sheet.columns += [name for name in table.others if name not in sheet.columns]
        for line, cells in table.rows:
            _add_row(sheet, table, Row(line, {}, {}, tab), cells)
    return sheet


def _table(top: Sequence[Cells], rest: Iterable[Cells]) -> _Table | None:
    """The table under the likeliest header among the `top` rows, if any may be one."""
    ranks = [header_rank(cells) for _, cells in top]
    chants = (n for n, (_, cells) in enumerate(top) if any(map(VOLPIANO.match, cells)))
    if (first := next(chants, 0)) and not any(map(any, ranks)):
        ranks[first - 1] = 1, len(top[first - 1][1])
    if not any(best := max(ranks, default=(0, 0))):
        return None
    place = ranks.index(best)
    columns = [field_name(plain_line(cell)) for cell in top[place][1]]
    return _Table(best, columns, list(map(key_of, columns)), chain(top[place + 1 :], rest))


def _text_table(lines: list[str]) -> _Table:
    """The table in lines of text, split by the separator that gives the likeliest header."""
    tables, failure = [], None
    for separator in SEPARATORS:
        rows = text_rows(lines, separator)
        top: list[Cells] = []
        try:
            top.extend(islice(rows, _ROWS_ABOVE_HEADER))
        except InputError as error:
            failure, rows = error, _failing(error)
        tables.append(_table(top, rows))
    if not any(tables):
        hinted = Message("{}. It looks like {}", _NO_HEADER, A_HIERARCHY)
        raise failure or NoHeaderError(hinted if is_indented(lines) else _NO_HEADER)
    return max(filter(None, tables), key=lambda table: table.rank)


def _failing(error: InputError) -> Iterator[Cells]:
    raise error
    yield


def _tab_table(tab: Tab) -> _Table | None:
    return _table(tab.rows[:_ROWS_ABOVE_HEADER], tab.rows[_ROWS_ABOVE_HEADER:])


def _chosen_tables(tabs: list[Tab], names: Sequence[str]) -> dict[str, _Table]:
    tables = {}
    for name in names:
        exact = [tab for tab in tabs if tab.name == name]
        if not (found := exact or [tab for tab in tabs if fold(tab.name) == fold(name)]):
            raise unknown("tab", name, (tab.name for tab in tabs))
        if not (table := _tab_table(found[0])):
            raise NoHeaderError(f"the tab {name!r} {_NO_HEADER}")
        tables[found[0].name] = table
    return tables


def _likely_tables(tabs: list[Tab], sheet: Sheet) -> dict[str, _Table]:
    """The tables of the visible tabs about tunes. The sheet gets a doubt for each other table."""
    every = [(tab, _tab_table(tab)) for tab in tabs]
    visible = [table for tab, table in every if table and not tab.is_hidden]
    if not visible:
        kind = "{}. The tab {!r} is hidden; {--tab} reads it"
        hints = (Message(kind, _NO_HEADER, tab.name) for tab, table in every if table)
        raise InputError(hint) if (hint := next(hints, "")) else NoHeaderError(_NO_HEADER)
    main = max(visible, key=lambda table: table.rank)
    tables = {}
    for tab, table in every:
        if not table:
            if tab.is_hidden or sum(len({*cells} - {""}) > 1 for _, cells in tab.rows) < 2:
                continue
            cause = "has no column headed file, path, id or title"
        elif tab.is_hidden:
            cause = Message("is hidden; {--tab} reads it")
        elif table is not main and not _goes_with(main, table) and _counts(tab, table):
            # A list of singers or sources numbers them from 1, as a book does its tunes.
            cause = Message("may number other things than tunes; {--tab} reads it")
        else:
            tables[tab.name] = table
            continue
        message = Message("the tab {!r} is not read: it {}", tab.name, cause)
        sheet.doubts.append(Notice(message, str(sheet.path)))
    return tables


def _goes_with(main: _Table, table: _Table) -> bool:
    """Whether a tab's columns are of tunes. A singer has a place too, but also a name."""
    own = {*table.others}
    is_alike = own <= {*STANDARD_DIMENSIONS} or not own.isdisjoint(main.others)
    return is_alike and "name" not in own.difference(main.others)


def _counts(tab: Tab, table: _Table) -> bool:
    """Whether a tab's rows are named only by ids, and those are mostly bare numbers."""
    if {*table.keys} - {None} != {"id"}:
        return False
    place = table.keys.index("id")
    return 2 * sum(cells[place].strip().isdecimal() for _, cells in tab.rows) >= len(tab.rows)


def _add_row(sheet: Sheet, table: _Table, place: Row, cells: Sequence[str]) -> None:
    """Add a row of cells to the sheet, or else a problem. `place` has its line and tab."""
    columns, texts = table.columns, [cell.strip() for cell in cells]
    if not any(texts) or [field_name(cell) for cell in cells[: len(columns)]] == columns:
        return
    if any(texts[len(columns) :]):
        message = (
            "the row has more cells than the header, and is left out; "
            "put quotes around a cell that holds the separator"
        )
        sheet.problems.append(sheet.notice(message, place))
        return
    keys: dict[str, str] = {}
    pairs = []
    names = {text for key, text in zip(table.keys, texts, strict=False) if key}
    for name, key, cell, text in zip(columns, table.keys, cells, texts, strict=False):
        if isinstance(cell, Spanned) and text in names:
            continue  # A heading that is merged across the table is no label.
        if name and _ERROR.fullmatch(text):
            sheet.doubts.append(sheet.notice(_error_message(name, text), place))
        elif not key:
            # A line break in a cell parts labels, so it must outlast the tidying of spaces.
            pairs.append((name, text.replace("\n", "; ")))
        elif len(text) > len(keys.get(key, "")):
            keys[key] = text if text.isprintable() else plain_line(text)
    sheet.rows.append(Row(place.line, keys, collect_fields(pairs), place.tab))


def _error_message(column: str, text: str) -> str:
    if text == UNCALCULATED:
        return Message(
            "a formula under {!r} has no result, so the cell counts as blank; open the "
            "workbook and save it again",
            column,
        )
    return Message("a cell under {!r} shows the error {}, and counts as blank", column, text)
