"""Sentences that say what a finding and its caveats mean, and how a run was made."""

from tunesift.music.finding import ANTIPATTERN, Finding, Run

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


def finding_sentence(finding: Finding) -> str:
    is_anti = finding.kind == ANTIPATTERN
    count = f"only {finding.in_class:,}" if is_anti else f"{finding.in_class:,}"
    return (
        f"This {finding.viewpoint} motif ({finding.example}) occurs in "
        f"{count if finding.in_class else 'none'} of the {finding.class_size:,} tunes of "
        f"{finding.class_label}, where {finding.expected:.1f} would be expected. It occurs in "
        f"{finding.in_background / finding.background_size:.0%} of the other tunes, against "
        f"{finding.in_class / finding.class_size:.0%} here."
    )


def definition(finding: Finding) -> str:
    """The finding's concept in Manchester syntax, with the labels that Protégé shows."""
    *leading, chain = (f"'{finding.viewpoint} {feature}'" for feature in finding.pattern)
    for event in reversed(leading):
        chain = f"({event} and (next some {chain}))"
    name = finding.class_label.replace("'", "\\'")
    return f"'{name}' and (contains some ('has event' some {chain}))"
