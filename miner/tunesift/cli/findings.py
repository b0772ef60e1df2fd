"""Findings as tables."""

from collections import Counter
from collections.abc import Sequence

from tunesift.cli.latex import latex_tables
from tunesift.cli.terminal import counted, print_heading, print_records, print_table, tell
from tunesift.music.finding import ANTIPATTERN, PATTERN, Finding, Run
from tunesift.music.methods import caveat_sentence
from tunesift.music.viewpoints import viewpoint_named

_COLUMNS = ("class", "motif", "example", "in class", "expected", "elsewhere", "p")
_RECORD_COLUMNS = ("kind", "dimension", "class", "viewpoint", "pattern", "in_class", "p")
_VERBS = {ANTIPATTERN: "avoids", PATTERN: "favours"}


def _row(finding: Finding) -> dict[str, object]:
    return {
        "class": finding.class_label,
        "motif": finding.notation,
        "example": finding.example,
        "in class": f"{finding.in_class} of {finding.class_size}",
        "expected": f"{finding.expected:.1f}",
        "elsewhere": f"{finding.in_background} of {finding.background_size}",
        "p": f"{finding.p:.2g}" if finding.p else "<1e-300",
        "caveats": ", ".join(finding.caveats),
    }


def print_findings(
    runs: Sequence[Run], output: str, *, everything: bool, strongest: int | None = None
) -> None:
    findings = [finding for run in runs for finding in run.findings]
    is_for_reading = output in ("table", "latex")
    if not is_for_reading:
        print_records(output, [finding.as_record() for finding in findings], _RECORD_COLUMNS)
    for run in runs if is_for_reading else ():
        for kind in run.settings.kinds:
            shown = [f for f in run.findings if f.kind == kind and (everything or not f.caveats)]
            if shown and output == "latex":
                print(latex_tables(run, kind, shown, with_caveats=everything))
            elif shown:
                part = (
                    f"; strongest {strongest} of {len(shown)}"
                    if len(shown) > (strongest or len(shown))
                    else ""
                )
                print_heading(f"\nWhat each {run.dimension} {_VERBS[kind]} ({run.viewpoint}{part})")
                print_table(_COLUMNS + ("caveats",) * everything, [*map(_row, shown[:strongest])])
    tell()
    for run in runs:
        tell(_summary(run))
    caveats = Counter(caveat for finding in findings for caveat in finding.caveats)
    if caveats and is_for_reading:
        doubtful = counted(sum(bool(finding.caveats) for finding in findings), "finding")
        tell(
            f"{doubtful} with caveats"
            + (":" if everything else " left out; `mine --all` shows them:")
        )
        for caveat, count in caveats.most_common():
            tell(f"  {caveat} ({count}): {caveat_sentence(caveat)}")


def _summary(run: Run) -> str:
    kinds = Counter(finding.kind for finding in run.findings)
    found = " and ".join(counted(kinds[kind], kind) for kind in run.settings.kinds)
    needs = viewpoint_named(run.viewpoint).needs
    left_out = f" Left out: {counted(run.left_out, 'tune')} without {needs}." * bool(run.left_out)
    return (
        f"{run.dimension} by {run.viewpoint}: {found} in {counted(run.population, 'tune')}, "
        f"at p ≤ {run.threshold:.2g}.{left_out}"
    )
