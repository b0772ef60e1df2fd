"""Sentences that say what a finding and its caveats mean, and how a run was made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tunesift.model.results.finding import (
    AVOIDS,
    CONTROL,
    LEFT_OUT,
    LENGTH,
    LESS_OFTEN,
    NEEDS_NEW_RUN,
    NO_FAMILIES,
    SOURCE,
    TOO_FEW,
    UNEVEN,
    VARIANTS,
    Cause,
    Confounded,
    Finding,
    Run,
)
from tunesift.prose.words import listed, percent

# Only findings that need a new run have the last two.
_CAVEATS = {
    UNEVEN: "The other classes use the motif very unequally, so it says more about those that "
    "favour it than about this one.",
    LENGTH: "Among tunes of similar length the difference is no longer clear. Short tunes lack "
    "most motifs, and long ones have them.",
    VARIANTS: "With near-identical melodies counted once, the difference is no longer clear.",
}
_COINCIDES = "{coincides}, wholly or nearly, with "
# Why little can be told of a class, and how to go on.
_CAUSES = {
    SOURCE: _COINCIDES + "a file format, and formats differ in how they write ornaments, repeats "
    "and rhythm. Add other tunes in the same format, or give --ignore source and report that the "
    "differences may be the format's.",
    LENGTH: _COINCIDES + "a length of tune, and longer tunes have more of every motif. Give "
    "--ignore length to compare them all the same, and report that the differences may be due to "
    "length.",
    VARIANTS: _COINCIDES + "one or two tune families. Give --family none to count every tune, and "
    "report that they are not independent.",
    CONTROL: _COINCIDES + "classes of {control}. Leave out --control {control} to compare them all "
    "the same, and report that the differences may belong to the {control}.",
    LEFT_OUT: "in a viewpoint, all or most of those tunes are left out, since they lack what it "
    "needs. Use another viewpoint for them.",
    TOO_FEW: "the test needs three tunes in a class, and three outside it. Add more tunes.",
}
_CLASSES_NAMED = 4
_FACTORS = {SOURCE: "file format", LENGTH: "length"}
EARLIER_TEST = (
    "These findings come from an earlier test, which took variants of one tune for separate "
    "evidence and checked confounders too loosely. They need a new run: tunesift rerun."
)


def verb(verdict: str) -> str:
    return "less often has" if verdict == LESS_OFTEN else verdict


def headline(finding: Finding) -> str:
    return f"{finding.class_label} {verb(finding.verdict)} {finding.viewpoint} {finding.notation}"


def table_title(dimension: str, verdict: str) -> str:
    return f"each {dimension} {'has less often' if verdict == LESS_OFTEN else verdict}"


def odds_text(ratio: float | None, low: float | None, high: float | None) -> str:
    if ratio is None or low is None or high is None:
        return ""
    texts = [
        f"{n:.0f}" if n >= 10 else f"{n:.1f}" if n >= 2 else f"{n:.2f}" if n >= 0.1 else f"{n:.2g}"
        for n in (ratio, low, high)
    ]
    return "{} ({}–{})".format(*texts)


def caveat_sentence(caveat: str) -> str:
    """Any other caveat is the name of a dimension that was controlled for."""
    return _CAVEATS.get(
        caveat,
        f"Among tunes of the same {caveat} the difference is no longer clear, so it may belong to "
        f"the {caveat}.",
    )


def note_sentence(note: str) -> str:
    if note == NEEDS_NEW_RUN:
        return EARLIER_TEST
    if note.startswith("rests on"):
        return f"This {note}. Without that group, the difference is no longer clear."
    return (
        "This holds only among comparable tunes. Over all tunes the rates do not point this way, "
        "since the class differs from the rest in what the test allows for."
    )


def confounded_sentences(dimension: str, confounded: Iterable[Confounded]) -> list[str]:
    """One for each cause, with the way to go on."""
    labels: dict[Cause, list[str]] = defaultdict(list)
    for entry in sorted(confounded, key=lambda entry: -entry.class_size):
        labels[entry.cause].append(entry.class_label)
    sentences = []
    for cause, names in labels.items():
        if names[_CLASSES_NAMED + 1 :]:
            names[_CLASSES_NAMED:] = [f"{len(names) - _CLASSES_NAMED:,} smaller classes"]
        coincides = "they coincide" if names[1:] else "it coincides"
        why = _CAUSES[cause.kind].format(coincides=coincides, control=cause.control)
        sentences.append(f"Little or nothing can be told of the {dimension} {listed(names)}: {why}")
    return sentences


def method_sentence(run: Run, viewpoints: Sequence[str] = ()) -> str:
    """What was done, what that guarantees, and what it leaves open. `viewpoints` are those of
    other runs that were made in the same way."""
    settings = run.settings
    sought = (
        f"Maximally general {listed(viewpoints or [run.viewpoint])} motifs of up to "
        f"{settings.max_length} features (Conklin 2013) were sought with tunesift in "
        f"{run.population:,} tunes classed by {run.dimension}"
    )
    if run.needs_new_run:
        return f"{sought}. {EARLIER_TEST}"
    if not settings.is_corrected:
        checked = f", and checked within each {listed(settings.controls)}" * bool(settings.controls)
        return (
            f"{sought}, by one-sided hypergeometric tests at p ≤ {settings.alpha:g}, with no "
            f"correction for the number of tests{checked}. Many such findings arise by chance, or "
            "from variants of one tune, tune length or file format."
        )
    return f"{sought}. {_test_sentences(run)}"


def _test_sentences(run: Run) -> str:
    settings = run.settings
    own = f", joined with each class of {settings.family}," * bool(settings.family)
    counted = f"Each family of near-identical melodies{own} counted once, leaving {run.units:,}"
    if settings.family == NO_FAMILIES:
        counted = "Every tune counted, however like another"
    factors = [*settings.controls, *(n for f, n in _FACTORS.items() if f not in settings.ignored)]
    among = f"among tunes alike in {listed(factors)}" if factors else "among all tunes"
    dimensions, viewpoints = (listed(sorted({*names})) for names in zip(*run.scope, strict=True))
    left_open = [
        *(_FACTORS[factor] for factor in settings.ignored),
        "variants of one tune" if settings.family == NO_FAMILIES else "looser variants of one tune",
        "anything else that was not controlled for, such as the collector",
    ]
    return (
        f"{counted}, and labels were shuffled {settings.permutations:,} times (seed "
        f"{settings.seed}) {among}. The adjusted p (Westfall–Young) covers every motif and class "
        f"of {dimensions}, in {viewpoints}: if the counted tunes were independent and, among "
        "those alike, their labels unrelated to their melodies, the chance of any finding would be "
        f"at most {settings.alpha:g}. Odds ratios (Mantel–Haenszel, with 95% intervals) compare "
        "the same tunes; they do not allow for the search, and so tend to overstate. Rates are of "
        "all tunes. The test cannot rule out that a difference is due to "
        f"{', to '.join(left_open[:-1])}, or to {left_open[-1]}."
    )


def method_paragraphs(runs: Iterable[Run]) -> list[str]:
    """Runs that differ only in their viewpoint share a paragraph."""
    alike: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        alike[
            run.dimension, run.settings, run.population, run.units, run.scope, run.needs_new_run
        ].append(run)
    return [method_sentence(own[0], [run.viewpoint for run in own]) for own in alike.values()]


def finding_sentence(finding: Finding) -> str:
    count = f"{'only ' * (finding.verdict == AVOIDS)}{finding.in_class:,}"
    return (
        f"This {finding.viewpoint} motif ({finding.example}) occurs in "
        f"{count if finding.in_class else 'none'} of the {finding.class_size:,} tunes of "
        f"{finding.class_label} ({percent(finding.class_rate)}), and in "
        f"{finding.in_background:,} of the other {finding.background_size:,} "
        f"({percent(finding.background_rate)})."
    )


def definition(finding: Finding) -> str:
    """The finding's concept in Manchester syntax, with the labels that Protégé shows."""
    *leading, chain = (f"'{finding.viewpoint} {feature}'" for feature in finding.pattern)
    for event in reversed(leading):
        chain = f"({event} and (next some {chain}))"
    name = finding.class_label.replace("'", "\\'")
    return f"'{name}' and (contains some ('has event' some {chain}))"
