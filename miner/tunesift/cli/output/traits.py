"""What `traits` prints."""

from collections.abc import Sequence

from tunesift.cli.output.cells import EFFECT_COLUMN, FIGURES, Row, agreeing_column, group_rows
from tunesift.cli.output.latex import paged_tables
from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.labels.subset import in_subset
from tunesift.model.results.traits import TRAIT_COLUMNS, TraitFinding, TraitRun
from tunesift.prose import traits as words
from tunesift.prose.findings import compared_classes, note_sentence
from tunesift.prose.words import counted
from tunesift.tasks.traits import TraitsResult

_RANGE = "clearest range"
_FIGURES = "In class and elsewhere are medians, or the shares of a scale type, form or degree."


def print_traits(
    result: TraitsResult, output: str, *, every_group: bool = False, strongest: int | None = None
) -> None:
    if output == "table" and not strongest:
        _print_overview(result)
    if output in ("csv", "json"):
        records = [f.as_record() if output == "json" else f.as_row() for f in result.findings]
        print_records(output, records, TRAIT_COLUMNS)
    for run in (run for run in result.runs if run.findings):
        if output == "latex":
            caption = f"{_title(run)}. {_FIGURES} {words.trait_method(run)}"
            rows = list(map(_row, run.findings))
            columns = [column for column in _columns(rows) if column != _RANGE]
            print(paged_tables(_title(run), caption, columns, [[row] for row in rows]))
        elif output == "table":
            _print_run(run, run.findings[:strongest], every_group=every_group)
    tell()
    for run in result.runs:
        untold = f" Could hardly be tested: {counted(len(run.confounded), 'class')}."
        tell(
            f"{in_subset(run.dimension, run.settings.subset)} by "
            f"{counted(len(run.traits), 'trait')}: "
            f"{counted(len(run.findings), 'difference')} in {counted(run.population, 'tune')}, at "
            f"adjusted p ≤ {run.settings.alpha:g}.{untold * bool(run.confounded)}"
        )
    if output == "table" and not strongest:
        _tell_legend(result)


def _title(run: TraitRun) -> str:
    return in_subset(f"Traits in which {compared_classes(run)} differs", run.settings.subset)


def _print_overview(result: TraitsResult) -> None:
    print_heading("The traits, over all tunes compared")
    columns = ("trait", "tunes", "median (quartiles), or commonest", "meaning")
    rows = [
        (name, len(own), words.spread_text(own.values()), words.meaning(name))
        for name, own in result.values.items()
    ]
    print_table(
        columns, [dict(zip(columns, row, strict=True)) for row in rows], unbroken=columns[:1]
    )


def _row(finding: TraitFinding) -> Row:
    return {
        "class": finding.class_label,
        "trait": words.subject(finding),
        "is": words.difference(finding),
        **dict(zip(("in class", "elsewhere"), words.middles(finding), strict=True)),
        EFFECT_COLUMN: words.effect_text(finding),
        "adjusted p": f"{finding.p_adjusted:.2g}",
        _RANGE: words.range_text(finding),
        **{agreeing_column(table.control): table.tally for table in finding.controls},
        "notes": "; ".join(finding.notes),
    }


def _columns(rows: Sequence[Row]) -> list[str]:
    return [column for column in rows[0] if any(row[column] for row in rows)]


def _print_run(run: TraitRun, findings: Sequence[TraitFinding], *, every_group: bool) -> None:
    part = f" (strongest {len(findings)} of {len(run.findings)})" * (
        len(findings) < len(run.findings)
    )
    print_heading(f"\n{_title(run)}{part}")
    first = {
        label: place for place, label in enumerate(dict.fromkeys(f.class_label for f in findings))
    }
    findings = sorted(findings, key=lambda finding: first[finding.class_label])
    rows = list(map(_row, findings))
    print_table(_columns(rows), rows, unbroken=FIGURES)
    for place, control in enumerate(run.settings.controls):
        print_heading(f"\nThe same, by {control}")
        rows = [
            row
            for f in findings
            for row in group_rows(
                f.controls[place],
                {"class": f.class_label, "trait": f"{f.trait} {f.range}"},
                every_group=every_group,
            )
        ]
        print_table(("class", "trait", "group", "in class", "elsewhere"), rows)


def _tell_legend(result: TraitsResult) -> None:
    if result.findings:
        tell(f"{_FIGURES} {words.EFFECT} `tunesift report` plots the distributions.")
    for note in {
        note for f in result.findings for note in f.notes if not note.startswith("rests on")
    }:
        tell(f"“{note}”: {note_sentence(note)}")
    for run in result.runs:
        tell(f"\n{words.trait_method(run)}")
