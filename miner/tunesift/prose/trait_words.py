"""Traits, and the findings about them, in words."""

from collections import Counter
from collections.abc import Collection
from statistics import quantiles

from tunesift.model.labels.subset import Subset, in_subset
from tunesift.model.melody.mixed_space import least_support
from tunesift.model.melody.trait_words import number_text
from tunesift.model.melody.traits import TRAITS, Value
from tunesift.model.results.trait_finding import HIGHER, TraitFinding, TraitRun
from tunesift.prose.findings import quoted_name, subject_of, subset_condition
from tunesift.prose.methods import further_options, listing_sentence, shuffle_sentences
from tunesift.prose.words import counted, listed, percent

EFFECT = (
    "The effect is Cliff's delta: of all pairs of a class's tune and a comparable one from "
    "elsewhere, the share in which the class's is higher, less the share in which it is lower. "
    "For a scale type, form, degree or combination, that is the difference between the two shares "
    "among comparable tunes."
)
_NAMES_SHOWN = 3


def meaning(trait: str) -> str:
    return TRAITS[trait].meaning if trait in TRAITS else "A column of the sheet."


def subject(finding: TraitFinding) -> str:
    return finding.name if finding.is_of_names else finding.trait


def difference(finding: TraitFinding) -> str:
    if finding.is_of_names:
        return "more often" if finding.direction == HIGHER else "less often"
    return finding.direction


def trait_headline(finding: TraitFinding) -> str:
    how = f"{difference(finding)} has" if finding.is_of_names else f"is {finding.direction} in"
    whose = subject_of(finding.class_label, finding.confounded_with)
    return in_subset(f"{whose} {how} {subject(finding)}", finding.subset)


def middles(finding: TraitFinding) -> list[str]:
    """A trait's median or share in the class, and elsewhere."""
    text = percent if finding.is_of_names else number_text
    return [text(finding.in_class), text(finding.elsewhere)]


def effect_text(finding: TraitFinding) -> str:
    return f"{finding.effect:+.2f} ({finding.effect_low:+.2f} to {finding.effect_high:+.2f})"


def range_text(finding: TraitFinding) -> str:
    rates = finding.rates
    shares = f"{percent(rates.class_rate)} against {percent(rates.background_rate)}"
    return "" if finding.is_of_names else f"{finding.range}: {shares}"


def spread_text(values: Collection[Value]) -> str:
    """The median with its quartiles, or the commonest names."""
    numbers = [value for value in values if not isinstance(value, str)]
    if not numbers:
        ranked = sorted(Counter(values).items(), key=lambda pair: -pair[1])[:_NAMES_SHOWN]
        return ", ".join(f"{name} ({percent(count / len(values))})" for name, count in ranked)
    low, middle, high = map(
        number_text, quantiles(numbers * (1 if numbers[1:] else 2), method="inclusive")
    )
    return f"{middle} ({low} to {high})"


def trait_definition(finding: TraitFinding, subset: Subset) -> str:
    """The finding's concept in Manchester syntax, with the labels that Protégé shows."""
    parts = [quoted_name(finding.class_label)]
    for mark in finding.conditions:
        if isinstance(mark.value, str):
            values = f'value "{mark.value}"'
        else:
            values = f"some xsd:decimal[{mark.text.replace('≥', '>=').replace('≤', '<=')}]"
        parts.append(f"({quoted_name(mark.trait)} {values})")
    return " and ".join(parts) + subset_condition(subset)


def _combination_sentences(run: TraitRun) -> str:
    question = run.question
    if question.combine == 1:
        return ""
    return (
        f" So was each combination of conditions on up to {question.combine} traits that at least "
        f"{least_support(run.units):,} of the counted tunes meet, with numbers cut at their "
        "quartiles and at common extremes. A combination had to pass further than its parts, and "
        "each of its conditions had to pass again among the tunes that meet the others. "
        f"{listing_sentence(question.top, 'combinations')}"
    )


def trait_method(run: TraitRun) -> str:
    combinations = ", combination" if run.question.combine > 1 else ""
    test = shuffle_sentences(
        run,
        covered=f"trait{combinations} and class of {listed(run.question.by)}",
        sizes="Effects (Cliff's delta, with 95% intervals) compare the same tunes; they do not "
        "allow for the search, and may overstate a little. Medians and shares are of all tunes.",
        reads_phrases=any(TRAITS[name].reads_phrases for name in run.traits if name in TRAITS),
    )
    return (
        f"With tunesift, {counted(len(run.traits), 'trait')} of {run.population:,} tunes classed "
        f"by {in_subset(run.dimension, run.question.subset)} "
        f"{'were' if run.traits[1:] else 'was'} compared: numbers by their ranks, and names such "
        f"as scale types by their counts.{_combination_sentences(run)} {test}"
        f"{further_options(run.question)}"
    )
