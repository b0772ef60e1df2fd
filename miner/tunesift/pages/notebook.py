"""Findings as a notebook shows them."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import TraitValues
from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.results.finding import Finding, strongest_first
from tunesift.model.results.traits import TraitRun, strongest_traits
from tunesift.pages.distributions import histogram, sides
from tunesift.pages.engraving import engraved
from tunesift.pages.environment import templates
from tunesift.pages.motifs import figure_of

_ROWS, _PLOTS = 40, 12


def findings_html(
    findings: Sequence[Finding], sources: Mapping[tuple[str, Pattern], Melody]
) -> str:
    """The strongest findings without a caveat. `sources` has a melody with each motif."""
    shown = strongest_first(finding for finding in findings if not finding.caveats)
    rows = []
    for finding in shown[:_ROWS]:
        motif = finding.viewpoint, finding.pattern
        figure = figure_of(*motif, sources.get(motif))
        rows.append((finding, b64encode(((figure and engraved(figure)) or "").encode()).decode()))
    return (
        templates()
        .get_template("notebook.html")
        .render(rows=rows, shown=len(shown), total=len(findings))
    )


def traits_html(
    runs: Sequence[TraitRun], dimensions: Mapping[str, Dimension], values: TraitValues
) -> str:
    """The strongest findings, each with its plot. `dimensions` hold the compared tunes."""
    findings, rows = strongest_traits(f for run in runs for f in run.findings), []
    for finding in findings[:_PLOTS]:
        dimension = dimensions[finding.dimension]
        number = [tune_class.iri for tune_class in dimension.classes].index(finding.class_iri)
        plot = histogram(finding, *sides(values[finding.trait], dimension.members, number))
        svg = templates().get_template("histogram.svg").render(plot=plot)
        rows.append((finding, b64encode(svg.encode()).decode()))
    return templates().get_template("notebook-traits.html").render(rows=rows, total=len(findings))
