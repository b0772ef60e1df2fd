"""What `find` prints."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby

from tunesift.cli.output.remarks import tell_notes
from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.labels.subset import in_subset
from tunesift.model.results.finding import VERDICTS
from tunesift.prose.cells import FIGURES, ODDS, agreeing_column, figure_cells, group_rows
from tunesift.prose.findings import caveat_sentence, remarks
from tunesift.prose.words import counted
from tunesift.tasks.find import ClassCount, FindResult, Occurrence

_RECORD_COLUMNS = ("dimension", "class", "in_class", "class_size", "expected", "direction", "p")
_CLASSES_SHOWN = 40


def print_motif(result: FindResult, output: str, *, every_group: bool) -> None:
    tunes = [
        {"id": tune, "title": title, "bars": _bars(own)}
        for (tune, title), own in groupby(result.occurrences, lambda o: (o.id, o.title))
    ]
    name, example = result.motif.viewpoint, result.example and f", as in {result.example}"
    if output == "table":
        print_heading(in_subset(f"{name} {result.pattern}: {result.words}{example}", result.subset))
        for dimension, rows in groupby(result.classes, lambda row: row.dimension):
            _print_classes(dimension, list(rows), every_group=every_group)
        if tunes:
            print_heading("\nWhere it occurs")
            print_table(("id", "title", "bars"), tunes)
    else:
        classes = [{"type": "class", **row.as_record()} for row in result.classes]
        for record, row in zip(classes, result.classes, strict=True) if output == "csv" else ():
            record["controls"] = {table.control: table.tally for table in row.controls}
        places = [{"type": "occurrence", **asdict(place)} for place in result.occurrences]
        asked = {"at": result.at, "subset": result.subset, "words": result.words}
        print_records(output, [record | asked for record in classes + places], _RECORD_COLUMNS)
    tell(f"{counted(len(result.occurrences), 'occurrence')} in {counted(len(tunes), 'tune')}.")
    if tunes:
        tell(f"In a query, its class is {result.tune_class}")
    if not tunes and result.viewpoint == "interval":
        tell("That is an exact search. `tunesift search` allows for wrong or missing notes.")
    if result.left_out:
        needs = " or ".join(result.motif.needs)
        tell(f"Left out: {counted(result.left_out, 'tune')} without {needs}.")
    tell_notes(note for row in result.classes for note in row.notes)
    for caveat in sorted({caveat for row in result.classes for caveat in row.caveats}):
        tell(f"{caveat}: {caveat_sentence(caveat, 'one other class')}")
    if result.classes:
        tell(
            "The odds ratio and adjusted p come from `mine`'s test, and the verdict is at 0.05. "
            "They allow for the number of classes, but suit only a motif that you chose beforehand."
        )


def _bars(occurrences: Iterable[Occurrence]) -> list[int] | str:
    return sorted({own.bar for own in occurrences if own.bar is not None}) or "unknown"


def _print_classes(dimension: str, classes: list[ClassCount], *, every_group: bool) -> None:
    # The small classes of a long hierarchy would push everything else off the screen.
    largest = {c.label for c in sorted(classes, key=lambda c: -c.class_size)[:_CLASSES_SHOWN]}
    shown = [c for c in classes if c.label in largest or c.verdict in VERDICTS]
    rows = [
        {
            "class": c.label,
            "verdict": c.verdict,
            **figure_cells(c),
            "notes": "; ".join(remarks(c)),
        }
        for c in shown
    ]
    controls = [table.control for table in classes[0].controls]
    print_heading(f"\nIn each {dimension}")
    print_table(
        (
            *("class", "in class", "elsewhere", ODDS, "adjusted p", "verdict"),
            *map(agreeing_column, controls),
            *(["notes"] if any(row["notes"] for row in rows) else []),
        ),
        rows,
        unbroken=FIGURES,
    )
    if hidden := len(classes) - len(shown):
        print(f"and {hidden:,} more with no clear difference; --format csv lists them")
    for place, control in enumerate(controls):
        rows = [
            row
            for c in (classes if every_group else shown)
            for row in group_rows(c.controls[place], {"class": c.label}, every_group=every_group)
        ]
        print_heading(
            f"\nThe same, by {control}" + ("" if every_group else " (--groups lists all)")
        )
        print_table(("class", "group", "in class", "elsewhere"), rows)
