"""What `info` prints."""

import shlex
from pathlib import Path

from tunesift.cli.options import (
    Format,
)
from tunesift.cli.output.terminal import (
    print_heading,
    print_records,
    print_table,
)
from tunesift.model.results.analysis import Analysis, by_question
from tunesift.prose.questions import question_state
from tunesift.prose.words import counted
from tunesift.support.commands import quoted
from tunesift.tasks.info import CrossTable, InfoResult

_CLASSES_SHOWN = 40
_COLUMNS_SHOWN = 10


def print_contents(result: InfoResult, kb: Path, output: Format) -> None:
    records = result.as_records()
    columns = ("class", "tunes", "antipatterns", "patterns")
    if output != Format.table:
        print_records(output, records, columns)
        return
    held = ("tunes", "recordings") if result.recordings else ("tunes",)
    print_heading(f"{kb}: {_holding(result.tunes, result.recordings)}")
    if result.transcriptions:
        print(f"Of the tunes, {counted(result.transcriptions, 'machine transcription')}.")
    for dimension, other in zip(result.dimensions, result.recording_dimensions, strict=True):
        labelled = _holding(len(dimension.members), len(other.members), "labelled ")
        print_heading(f"\n{dimension.name}: {labelled}")
        rows = [
            {**record, "class": "  " * int(str(record["depth"])) + str(record["class"])}
            for record in records
            if record["dimension"] == dimension.name
        ]
        is_mined = any(run.dimension == dimension.name for run in result.runs)
        # The small classes of a long hierarchy would push everything else off the screen.
        sizes = sorted(map(_size, rows), reverse=True)
        too_small = sizes[_CLASSES_SHOWN] if len(sizes) > _CLASSES_SHOWN else -1
        shown = [row for row in rows if _size(row) > too_small]
        print_table(("class", *held, *(columns[2:] if is_mined else ())), shown)
        if hidden := len(rows) - len(shown):
            print(f"and {hidden:,} smaller; see --outline {quoted(dimension.name)}")
    if result.analyses:
        print_heading("\nQuestions")
        rows = [*map(_question_row, by_question(result.analyses).values())]
        print_table(("id", "command", "date", "results", "state"), rows)
    if any(analysis.state != "current" for analysis in result.analyses):
        print(f"`tunesift rerun {quoted(str(kb))}` repeats those that are not current.")
    if result.absent:
        print(f"\nAbsent from their files: {len(result.absent):,}; the query `absent` lists them.")


def _question_row(runs: list[Analysis]) -> dict[str, object]:
    question = runs[0].question
    return {
        "id": question.id,
        "command": shlex.join(question.words),
        "date": max(run.date for run in runs),
        "results": sum(len(run.results) for run in runs if not run.is_outdated),
        "state": question_state(runs),
    }


def print_cross_table(table: CrossTable, output: Format) -> None:
    first, second = table.dimensions
    if output == Format.json:
        print_records(output, table.as_records(), ())
        return
    rows, columns = list(table.counts), table.columns
    if output == Format.table:
        rows = _largest(
            {row: max(own.values()) for row, own in table.counts.items()}, _CLASSES_SHOWN
        )
        sizes = {c: max(own.get(c, 0) for own in table.counts.values()) for c in columns}
        columns = _largest(sizes, _COLUMNS_SHOWN)
        print_heading(f"Tunes by {first} and {second}")
    head, indent = f"{first} \\ {second}", "  " if output == Format.table else ""
    records = [
        {head: indent * table.depths[row] + row} | {c: table.counts[row].get(c, 0) for c in columns}
        for row in rows
    ]
    print_records(output, records, (head, *columns))
    if hidden := len(table.counts) - len(rows) + len(table.columns) - len(columns):
        print(f"and {hidden:,} smaller classes; --format csv has them all")


def _largest(sizes: dict[str, int], most: int) -> list[str]:
    """The names with the `most` largest sizes, in their own order."""
    chosen = set(sorted(sizes, key=lambda name: -sizes[name])[:most])
    return [name for name in sizes if name in chosen]


def _size(record: dict[str, object]) -> int:
    return int(str(record["tunes"])) + int(str(record["recordings"]))


def _holding(tunes: int, recordings: int, kind: str = "") -> str:
    counts = {"tune": tunes, "recording": recordings}
    return " and ".join(counted(n, kind + noun) for noun, n in counts.items() if n) or "nothing"
