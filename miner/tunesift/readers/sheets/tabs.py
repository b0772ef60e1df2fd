"""What counts when several tabs of a workbook speak of one thing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tunesift.errors import InputError, Message
from tunesift.model.labels.fields import fold
from tunesift.readers.sheets.sheet import Row, Sheet


def settled(sheet: Sheet, rows_of: Mapping[str, Sequence[Row]]) -> dict[str, list[Row]]:
    """Each thing's rows, without the cells that another tab repeats or overrules.

    Fails if tabs contradict each other, unless the user has chosen them.
    """
    order = {tab: place for place, tab in enumerate(sheet.tabs)}
    kept, clashes = {}, []
    for thing, rows in rows_of.items():
        if len({row.tab for row in rows}) == 1:
            kept[thing] = list(rows)
            continue
        said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in sorted(rows, key=lambda row: order[row.tab]):
            for column, texts in row.fields.items():
                said[column][row.tab] += texts
        for column, by_tab in said.items():
            if len({frozenset(map(fold, texts)) for texts in by_tab.values()}) > 1:
                clashes.append((thing, column, by_tab))
        last = {column: list(by_tab)[-1] for column, by_tab in said.items()}
        kept[thing] = [
            replace(row, fields={c: texts for c, texts in row.fields.items() if last[c] == row.tab})
            for row in rows
        ]
    if clashes and not sheet.are_chosen:
        thing, column, by_tab = clashes[0]
        sayings = " but ".join(f"{'; '.join(own)!r} in {tab!r}" for tab, own in by_tab.items())
        more = f", the first of {len(clashes):,} differences" if clashes[1:] else ""
        involved = {tab for *_, by_tab in clashes for tab in by_tab}
        tabs = " and ".join(repr(tab) for tab in order if tab in involved)
        raise InputError(
            Message(
                "the tabs {} contradict each other: the {} of {} is {}{}. Delete what is "
                "outdated, or name the tabs to read with {--tab}; where those differ,"
                " the last one named counts",
                tabs,
                column,
                thing,
                sayings,
                more,
            ),
            sheet.path,
        )
    return kept


def joined_rows(sheet: Sheet) -> list[Row]:
    """The sheet's rows, with those of different tabs that have the same keys made into one."""
    if len(sheet.tabs) == 1:
        return sheet.rows
    # A tab may itself have several rows with the same keys. Its second joins another's second.
    seen: Counter[tuple[str, str]] = Counter()
    rows_of = defaultdict(list)
    for row in sheet.rows:
        seen[row.tab, row.name] += 1
        count = seen[row.tab, row.name]
        rows_of[row.name if count == 1 else f"row {count} with {row.name}"].append(row)
    return [
        replace(rows[-1], fields={c: texts for row in rows for c, texts in row.fields.items()})
        for rows in settled(sheet, rows_of).values()
    ]
