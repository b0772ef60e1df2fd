"""Findings as a notebook shows them."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import Pattern
from tunesift.model.results.finding import Finding, strongest_first
from tunesift.pages.engraving import engraved
from tunesift.pages.motifs import figure_of
from tunesift.pages.site import templates

_ROWS = 40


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
