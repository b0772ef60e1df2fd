"""Stored analyses in words."""

from collections import defaultdict
from collections.abc import Iterable

from tunesift.model.results.analysis import Analysis
from tunesift.prose.words import listed


def named_together(analyses: Iterable[Analysis]) -> str:
    """As in "the findings by genre and place and the families"."""
    dimensions: dict[str, dict[str, None]] = defaultdict(dict)
    for analysis in analyses:
        dimensions[analysis.kind][analysis.dimension] = None
    return listed(
        [
            f"the {kind}" + f" by {listed([*names])}" * any(names)
            for kind, names in dimensions.items()
        ]
    )
