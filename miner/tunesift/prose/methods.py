"""How a run was made, what that guarantees, and what it leaves open."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tunesift.model.labels.subset import in_subset
from tunesift.model.melody.mixed_space import MOST_CONDITIONS, MOST_NOTES, SEARCHED, least_support
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.questions.question import Question
from tunesift.model.questions.tunes import LENGTH, NO_FAMILIES, SOURCE
from tunesift.model.results.finding import (
    ComparedDimension,
    Run,
)
from tunesift.prose.findings import EARLIER_TEST, rival_words
from tunesift.prose.questions import options_in_words, viewpoint_title
from tunesift.prose.words import listed

_FACTORS = {SOURCE: "file format", LENGTH: "length"}
_IGNORED = _FACTORS | {SOURCE: "file format, to the source"}
# The options that the sentences on a method give in their own words.
_IN_METHOD = {
    *("by", "control", "family", "ignore", "alpha", "permutations", "seed"),
    *("viewpoint", "at", "tonic", "correction", "max_length", "trait", "top", "combine"),
}


def method_sentence(run: Run, viewpoints: Sequence[str] = ()) -> str:
    """What was done, what that guarantees, and what it leaves open. `viewpoints` are those of
    other runs that were made in the same way."""
    return _method(run, viewpoints) + further_options(run.question)


def further_options(question: Question) -> str:
    """A sentence with the options that a method's own words leave out, so that none goes unsaid."""
    further = options_in_words(question, besides=_IN_METHOD)
    return f" It was asked with {listed(further)}." if further else ""


def _method(run: Run, viewpoints: Sequence[str]) -> str:
    question, views = run.question, list(map(viewpoint_named, viewpoints or [run.viewpoint]))
    plain, mixed = ([view.name for view in views if view.is_mixed == own] for own in (False, True))
    kinds = []
    if plain:
        kinds.append(
            f"motifs of up to {question.max_length} features (Conklin 2013), in {listed(plain)},"
        )
    if mixed:
        kinds.append(f"motifs with gaps ({listed(mixed)}; after Conklin and Bergeron 2008)")
    sought = (
        f"Maximally general {' and '.join(kinds)} were sought with tunesift in "
        f"{run.population:,} tunes classed by {in_subset(run.dimension, question.subset)}"
    )
    if run.needs_new_run:
        return f"{sought}. {EARLIER_TEST}"
    if not question.is_corrected:
        checked = f", and checked within each {listed(run.controls)}" if run.controls else ""
        return (
            f"{sought}, by one-sided hypergeometric tests at p ≤ {question.alpha:g}, with no "
            f"correction for the number of tests{checked}. Many such findings arise by chance, or "
            "from variants of one tune, tune length or file format."
        )
    dimensions, searched = (listed(sorted({*names})) for names in zip(*run.scope, strict=True))
    test = shuffle_sentences(
        run,
        covered=f"motif and class of {dimensions}, in {searched}",
        sizes="Odds ratios (Mantel–Haenszel, with 95% intervals) compare the same tunes, and allow "
        "for having been picked. Rates are of all tunes.",
        reads_phrases=any(view.reads_phrases for view in views),
    )
    if not mixed:
        return f"{sought}. {test}"
    space = mixed_sentence(question.max_length, SEARCHED, f"at least {least_support(run.units):,}")
    return f"{sought}. {space} {test} {listing_sentence(question.top, 'mixed motifs')}"


def mixed_sentence(max_length: int, names: Iterable[str], how_many: str) -> str:
    return (
        f"A mixed motif fixes up to {MOST_CONDITIONS} features among {min(max_length, MOST_NOTES)} "
        "consecutive notes, from "
        f"{listed([viewpoint_title(own).lower() for own in names])}. Each was tested if "
        f"{how_many} of the "
        "counted tunes "
        "have it."
    )


def listing_sentence(top: int, what: str) -> str:
    return (
        f"Of the {what} that passed, each class's {top:,} strongest of each kind are listed, with "
        "at most two that mark nearly the same tunes unless there are no others."
    )


def shuffle_sentences(
    run: ComparedDimension, *, covered: str, sizes: str, reads_phrases: bool
) -> str:
    question, units, family = run.question, run.units, run.question.family_for(run.dimension)
    own = f" and joined with each class of {family}" if family else ""
    counted = f"Each tune family, as found by alignment with any loose variants{own}, counted once"
    counted += f", leaving {units:,}"
    if question.family == NO_FAMILIES:
        counted = "Every tune counted, however like another"
    factors = [*run.controls, *(n for f, n in _FACTORS.items() if f not in question.ignore)]
    among = f"among tunes alike in {listed(factors)}" if factors else "among all tunes"
    left_open = [
        *(_IGNORED.get(factor, factor) for factor in question.ignore),
        "variants of one tune"
        if question.family == NO_FAMILIES
        else "variants too loose to be recognised",
        "anything that was not recorded, such as the collector",
    ]
    apart = "" if SOURCE in question.ignore else ", and the two were compared apart"
    phrases = f" Phrases are the sources' where they mark them, and otherwise inferred{apart}."
    promise = (
        f"The threshold covers every {covered}, and was lowered until the shuffles had on average "
        f"{question.alpha:.0%} as many beyond it as the real labels (the false discovery rate). So "
        "these are leads, of which some are likely to be false."
        if question.seeks_leads
        else f"The adjusted p (Westfall–Young) covers every {covered}: if the counted tunes were "
        "independent and, among those alike, their labels unrelated to their melodies, the chance "
        f"of any finding would be at most {question.alpha:g}."
    )
    within = listed([f"within each {rival_words(rival)}" for rival in run.rivals])
    rivals = (
        f" The whole test was repeated {within}, since the labels go with "
        f"{'those' if run.rivals[1:] else 'that'}; a finding had to pass there too, unless "
        "its class could not be told from that, which is then said."
    )
    mirrors = " A difference that lies mainly against a single other class was set aside."
    return (
        f"{counted}, and labels were shuffled {question.permutations:,} times (seed "
        f"{question.seed}) {among}.{phrases if reads_phrases else ''} {promise}"
        f"{rivals if within else ''}{mirrors} {sizes} The test cannot rule out that a difference "
        f"is due to {', to '.join(left_open[:-1])}, or to {left_open[-1]}."
    )


def method_paragraphs(runs: Iterable[Run]) -> list[str]:
    """How these runs were made. Those that differ only in their viewpoint share a paragraph."""
    alike: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        alike[
            run.dimension, run.question, run.population, run.units, run.scope, run.needs_new_run
        ].append(run)
    return [method_sentence(own[0], [run.viewpoint for run in own]) for own in alike.values()]
