"""Findings as tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tunesift.cli.output.remarks import tell_caveats, tell_notes
from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.labels.natural_order import in_natural_order
from tunesift.model.labels.subset import in_subset
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.finding import STRENGTH, TUNES, Finding, Run
from tunesift.prose.cells import (
    FIGURES,
    GROUPS_SHOWN,
    ODDS,
    WORDS,
    Row,
    agreeing_column,
    figure_cells,
    group_rows,
    motif_cells,
)
from tunesift.prose.findings import remarks, table_title
from tunesift.prose.latex import Pictures, latex_of
from tunesift.prose.methods import method_paragraphs
from tunesift.prose.paper import finding_tables
from tunesift.prose.portraits import blank_sentence
from tunesift.prose.words import counted
from tunesift.tasks.mine import MineResult

_RECORD_COLUMNS = ("kind", "dimension", "class", "viewpoint", "pattern", "in_class", "p")
_MANY, _CLASSES_TOLD = 20, 12


def print_findings(
    result: MineResult,
    output: str,
    *,
    everything: bool,
    every_group: bool = False,
    order: str = STRENGTH,
    pictures: Pictures | None = None,
) -> None:
    runs, findings = result.runs, result.findings
    is_for_reading = output in ("table", "latex")
    if not is_for_reading:
        print_finding_records(findings, output, order)
    for run in runs if output == "latex" else ():
        if own := finding_tables(run, everything=everything, every_group=every_group, order=order):
            print(latex_of(own, pictures))
    for run in runs if output == "table" else ():
        for shown in run.by_verdict(everything=everything, order=order):
            _print_table(run, shown, every_group=every_group)
    tell()
    for run in runs:
        tell(_summary(run))
    _tell_overall(result)
    if is_for_reading:
        tell_caveats(findings, "mine", everything=everything)
    if output == "table":
        _tell_legend([f for f in findings if everything or not f.caveats], every_group=every_group)
        for paragraph in method_paragraphs(runs):
            tell(f"\n{paragraph}")
        if sum(not finding.caveats for finding in findings) > _MANY:
            tell("\n`tunesift portrait` picks the few that together set each class apart.")


def print_finding_records(findings: Sequence[Finding], output: str, order: str = STRENGTH) -> None:
    ordered = sorted(findings, key=lambda finding: -finding.covered * (order == TUNES))
    records = [f.as_record() if output == "json" else f.as_row() for f in ordered]
    print_records(output, records, _RECORD_COLUMNS)


def _rows(finding: Finding) -> Iterator[Row]:
    yield {
        "class": "  ≈ variant" if finding.variant_of else finding.class_label,
        **motif_cells(finding),
        **figure_cells(finding),
        "notes": "; ".join(remarks(finding)),
    }
    if form := finding.sharper:
        yield {"class": "  ↳ sharper", **motif_cells(form), **figure_cells(form)}


def _print_table(run: Run, findings: Sequence[Finding], *, every_group: bool) -> None:
    subset = f"; {run.question.subset}" if run.question.subset else ""
    print_heading(f"\nWhat {table_title(run, findings[0].verdict)} ({run.viewpoint}{subset})")
    rows = [row for finding in findings for row in _rows(finding)]
    print_table(
        (
            *("class", WORDS, "motif", "example", "in class", "elsewhere", ODDS),
            "adjusted p" if run.question.is_corrected else "p",
            *map(agreeing_column, run.controls),
            *(["notes"] if any(row.get("notes") for row in rows) else []),
        ),
        rows,
        unbroken=FIGURES,
    )
    for place, control in enumerate(run.controls):
        print_heading(f"\nThe same, by {control}")
        rows = [
            row
            for f in findings
            for row in group_rows(
                f.controls[place],
                {"class": f.class_label, "motif": f.notation},
                every_group=every_group,
            )
        ]
        print_table(("class", "motif", "group", "in class", "elsewhere"), rows)


def _summary(run: Run) -> str:
    kinds = Counter(finding.kind for finding in run.findings if not finding.caveats)
    found = " and ".join(counted(kinds[kind], kind) for kind in run.question.kinds)
    limit = f"{'adjusted ' * run.question.is_corrected}p ≤ {run.question.alpha:g}"
    needs = " or ".join(viewpoint_named(run.viewpoint).needs) if run.left_out else ""
    left_out = f" Left out: {counted(run.left_out, 'tune')} without {needs}." if needs else ""
    untold = f" Could hardly be tested: {counted(len(run.confounded), 'class')}."
    more = f" Weaker and not listed: {run.unlisted:,}; --top lists more." if run.unlisted else ""
    return (
        f"{in_subset(run.dimension, run.question.subset)} by {run.viewpoint}: {found} in "
        f"{counted(run.population, 'tune')}, at {limit}.{more}{left_out}"
        f"{untold if run.confounded else ''}"
    )


def _tell_overall(result: MineResult) -> None:
    for dimension, portraits in result.overall.items():
        if portraits:
            tell(f"\nDoes each {dimension} differ at all?")
        for own in in_natural_order(portraits[:_CLASSES_TOLD], lambda own: own.class_label):
            tell(f"  {own.class_label}, {counted(own.class_size, 'tune')}: {blank_sentence(own)}")
        if more := len(portraits[_CLASSES_TOLD:]):
            tell(f"  `tunesift portrait` tells of {counted(more, 'smaller class')} too.")
    if any(result.overall.values()) and not result.runs[0].question.seeks_leads:
        tell("--correction fdr lowers the threshold, and gives leads to check in other tunes.\n")


def _tell_legend(shown: Sequence[Finding], *, every_group: bool) -> None:
    if shown:
        tell(
            "A class avoids a motif if its rate is at most half of that elsewhere. ≈ is much the "
            "same figure as the row above, and ↳ a longer form with a stronger effect. An example "
            "is the class's commonest form or, if it has none, that of the others. The strongest "
            "rows come first, by the cautious end of the odds ratio, unless you give --sort tunes."
        )
    if any(finding.motif.mixed for finding in shown):
        tell("In a mixed motif, * is any note. That one stands in brackets in the example.")
    tell_notes(note for finding in shown for note in finding.notes)
    if not every_group and any(table.groups[GROUPS_SHOWN:] for f in shown for table in f.controls):
        tell("--groups lists the smaller groups too.")
