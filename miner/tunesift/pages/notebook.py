"""Findings as a notebook shows them."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence

from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.traits import TraitValues
from tunesift.model.results.finding import Finding, strongest_first
from tunesift.model.results.portrait import PortraitRun
from tunesift.model.results.trait_finding import TraitRun, strongest_traits
from tunesift.model.results.tune_motifs import TuneMotif
from tunesift.pages.distributions import histogram, sides
from tunesift.pages.environment import templates
from tunesift.pages.motifs import Example
from tunesift.pages.notation.drawing import svg_file

_ROWS, _PLOTS = 40, 12


def findings_html(
    findings: Sequence[Finding], example_of: Callable[[Finding], Example | None]
) -> str:
    """A table of the strongest findings without a caveat, each with its motif in notation."""
    shown = strongest_first(finding for finding in findings if not finding.caveats)
    rows = []
    for finding in shown[:_ROWS]:
        example = example_of(finding)
        svg = svg_file(example.drawing) if example and example.drawing else ""
        rows.append((finding, example, b64encode(svg.encode()).decode()))
    return (
        templates()
        .get_template("notebook.html")
        .render(rows=rows, shown=len(shown), total=len(findings))
    )


def traits_html(
    runs: Sequence[TraitRun], dimensions: Mapping[str, Dimension], values: TraitValues
) -> str:
    """A table of the strongest traits, with their plots. `dimensions` hold the compared tunes."""
    findings, rows = strongest_traits(f for run in runs for f in run.shown()), []
    for finding in findings[:_PLOTS]:
        dimension = dimensions[finding.dimension]
        number = [tune_class.iri for tune_class in dimension.classes].index(finding.class_iri)
        plot = histogram(finding, *sides(finding.values_in(values), dimension.members, number))
        svg = templates().get_template("histogram.svg").render(plot=plot)
        rows.append((finding, b64encode(svg.encode()).decode()))
    return templates().get_template("notebook-traits.html").render(rows=rows, total=len(findings))


def portraits_html(runs: Sequence[PortraitRun]) -> str:
    return templates().get_template("notebook-portraits.html").render(runs=runs, most=_PLOTS)


def tune_motifs_html(motifs: Sequence[TuneMotif], svg: str) -> str:
    template = templates().get_template("notebook-motifs.html")
    return template.render(motifs=motifs, svg=b64encode(svg.encode()).decode())
