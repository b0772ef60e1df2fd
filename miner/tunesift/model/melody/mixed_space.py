"""Which mixed motifs and combinations of traits are searched."""

from math import ceil, inf

from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.model.results.rates import FEWEST_UNITS

MOST_CONDITIONS = 3
MOST_NOTES = 5
# Each viewpoint, with the features that are left out: another viewpoint has the same, or nearly
# every note does.
SEARCHED = {
    "interval": (),
    "step-leap": ("0",),
    "duration-ratio": (),
    "duration-contour": ("equal",),
    "scale-degree": (),
    "beat-strength": (),
    "phrase-place": ("inner",),
}
# Up to so many units, one in so many must have it. More units afford fewer motifs.
_FLOORS = ((2_000, 100), (20_000, 50), (inf, 20))


def least_support(units: int) -> int:
    """In how many of the counted tunes a mixed motif or a combination of traits must be."""
    return max(next(ceil(units / n) for most, n in _FLOORS if units <= most), FEWEST_UNITS)


def searched_viewpoints(mixed: Viewpoint) -> list[Viewpoint]:
    return [VIEWPOINTS[name].from_final() if mixed.tonic else VIEWPOINTS[name] for name in SEARCHED]


# What a portrait draws on unasked. It leaves out the beat, and what is too rare for an entry.
IN_PORTRAITS = tuple(name for name in SEARCHED if name != "beat-strength")
PORTRAIT_SHARE, MOST_PORTRAYED = 0.1, 3000
