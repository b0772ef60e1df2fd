"""Sentences that say how a run was made and what its caveats mean."""

from tunesift.music.finding import Run

_CAVEATS = {
    "uneven": "The other classes use the motif very unequally, so it says more about those that "
    "favour it than about this one.",
    "length": "Among tunes of similar length the difference is no longer clear. Short tunes lack "
    "most motifs, and long ones have them.",
    "variants": "With near-identical melodies counted once, the difference is no longer clear.",
}


def caveat_sentence(caveat: str) -> str:
    """Any other caveat is the name of a dimension that was controlled for."""
    return _CAVEATS.get(
        caveat,
        f"Among tunes of the same {caveat} the difference is no longer clear, so it may belong to "
        f"the {caveat}.",
    )


def method_sentence(run: Run) -> str:
    settings = run.settings
    correction = (
        f"a threshold that holds the chance of any false finding to {settings.alpha:g} "
        f"(Westfall–Young, {settings.permutations:,} label permutations, seed {settings.seed})"
        if settings.correction == "permutation"
        else "with no correction for the number of tests"
    )
    controls = f", and checked within each {' and '.join(settings.controls)}" * bool(
        settings.controls
    )
    return (
        f"Maximally general {run.viewpoint} motifs of up to {settings.max_length} features "
        f"(Conklin 2013) were sought with tunesift in {run.population:,} tunes classed by "
        f"{run.dimension}, by one-sided hypergeometric tests at p ≤ {run.threshold:.2g}, "
        f"{correction}{controls}."
    )
