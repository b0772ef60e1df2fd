"""What `traits` prints."""

from collections.abc import Sequence

from tunesift.cli.output.remarks import tell_caveats, tell_notes
from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.labels.natural_order import in_natural_order
from tunesift.model.labels.subset import in_subset
from tunesift.model.results.trait_finding import TRAIT_COLUMNS, TraitFinding, TraitRun
from tunesift.prose import trait_words as words
from tunesift.prose.cells import FIGURES, group_rows
from tunesift.prose.latex import latex_of
from tunesift.prose.paper import TRAIT_FIGURES, filled_columns, trait_row, trait_table, traits_title
from tunesift.prose.words import counted
from tunesift.tasks.traits import TraitsResult


def print_traits(result: TraitsResult, output: str, *, everything: bool, every_group: bool) -> None:
    shown = [finding for run in result.runs for finding in run.shown(everything=everything)]
    if output == "table":
        _print_overview(result)
    if output in ("csv", "json"):
        records = [f.as_record() if output == "json" else f.as_row() for f in shown]
        print_records(output, records, TRAIT_COLUMNS)
    for run in (run for run in result.runs if run.shown(everything=everything)):
        if output == "latex":
            print(latex_of([trait_table(run, everything=everything)]))
        elif output == "table":
            _print_run(run, run.shown(everything=everything), every_group=every_group)
    tell()
    for run in result.runs:
        untold = f" Could hardly be tested: {counted(len(run.confounded), 'class')}."
        more = (
            f" Weaker combinations not listed: {run.unlisted:,}; --top lists more."
            if run.unlisted
            else ""
        )
        tell(
            f"{in_subset(run.dimension, run.question.subset)} by "
            f"{counted(len(run.traits), 'trait')}: "
            f"{counted(len(run.shown()), 'difference')} in {counted(run.population, 'tune')}, at "
            f"adjusted p ≤ {run.question.alpha:g}.{more}{untold if run.confounded else ''}"
        )
    tell_caveats([f for run in result.runs for f in run.findings], "traits", everything=everything)
    if output == "table":
        if shown:
            tell(f"{TRAIT_FIGURES} {words.EFFECT} `tunesift report` plots the distributions.")
        tell_notes(note for finding in shown for note in finding.notes)
        for run in result.runs:
            tell(f"\n{words.trait_method(run)}")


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


def _print_run(run: TraitRun, findings: Sequence[TraitFinding], *, every_group: bool) -> None:
    print_heading(f"\n{traits_title(run)}")
    labels = dict.fromkeys(finding.class_label for finding in findings)
    first = {label: place for place, label in enumerate(in_natural_order(labels, str))}
    findings = sorted(findings, key=lambda finding: first[finding.class_label])
    if rows := [trait_row(finding) for finding in findings if not finding.combined]:
        print_table(filled_columns(rows), rows, unbroken=FIGURES)
    if rows := [
        trait_row(finding) | {"trait": "", "is": ""} for finding in findings if finding.combined
    ]:
        print_heading("\nCombinations that say more than their parts")
        print_table(filled_columns(rows), rows, unbroken=FIGURES)
    for place, control in enumerate(run.controls):
        print_heading(f"\nThe same, by {control}")
        rows = [
            row
            for f in findings
            for row in group_rows(
                f.controls[place],
                {"class": f.class_label, "trait": f.name},
                every_group=every_group,
            )
        ]
        print_table(("class", "trait", "group", "in class", "elsewhere"), rows)
