"""Traits in which a class differs from the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tunesift.model.melody.trait_words import TraitRange, tendency_words, value_words
from tunesift.model.melody.traits import TraitValues, Value
from tunesift.model.questions.tunes import TraitQuestion
from tunesift.model.results.claim import CLAIM_COLUMNS, Claim
from tunesift.model.results.finding import ComparedDimension
from tunesift.model.results.rates import Group

HIGHER, LOWER = "higher", "lower"
TRAIT_COLUMNS = (
    *("trait", "value", "dimension", "class", "subset", "direction", "in_class", "elsewhere"),
    *("effect", "effect_low", "effect_high", "p_adjusted", "class_size", "background_size"),
    *("range", "class_rate", "background_rate", "notes", "controls", "concept", "question"),
    *("words", "caveats", *CLAIM_COLUMNS, "conditions"),
)
ALL_OF = {2: "both", 3: "all three"}


@dataclass(frozen=True, slots=True)
class TraitFinding(Claim):
    """For a trait of numbers, `in_class` and `elsewhere` are medians, and `value` is where the
    range begins that best tells the class from the rest. For a trait of names, `value` is one of
    them, and those two are its shares. `rates` count the tunes that have such values.

    `effect` is Cliff's delta among comparable tunes: how much oftener the class's tune is the
    higher of a pair than the lower. For a name, that is the difference between the shares.

    A finding about `combined` conditions is as one about a name, which is "both" or "all three".
    Its `trait` has the names of all its traits.
    """

    trait: str
    value: Value
    dimension: str
    class_label: str
    class_iri: str
    direction: str
    in_class: float
    elsewhere: float
    effect: float
    effect_low: float
    effect_high: float
    p_adjusted: float
    rates: Group
    combined: tuple[TraitRange, ...] = ()

    @property
    def is_of_names(self) -> bool:
        return isinstance(self.value, str)

    @property
    def way(self) -> int:
        """1 if the class is held to have the values of `range` more often, and -1 if less."""
        return -1 if self.is_of_names and self.direction == LOWER else 1

    @property
    def mark(self) -> TraitRange:
        """The values that `rates` count."""
        return TraitRange(self.trait, self.value, self.is_of_names or self.direction == HIGHER)

    @property
    def conditions(self) -> tuple[TraitRange, ...]:
        return self.combined or (self.mark,)

    @property
    def name(self) -> str:
        """As in "last-note ≤ 0 and pitch-classes ≤ 5"."""
        return " and ".join(own.name for own in self.conditions)

    @property
    def range(self) -> str:
        return self.name if self.combined else self.mark.text

    def values_in(self, traits: TraitValues) -> Mapping[str, Value]:
        """Each tune's value or, for a combination, which of the conditions it meets."""
        if not self.combined:
            return traits[self.trait]
        values = {}
        for tune in set.intersection(*({*traits[own.trait]} for own in self.combined)):
            met = [own.trait for own in self.combined if own.holds(traits[own.trait][tune])]
            some = f"only {' and '.join(met)}" if met else "none"
            values[tune] = self.value if len(met) == len(self.combined) else some
        return values

    @property
    def strength(self) -> float:
        return self.effect_low if self.direction == HIGHER else -self.effect_high

    @property
    def is_plainly_so(self) -> bool:
        medians = (self.in_class - self.elsewhere) * (1 if self.direction == HIGHER else -1)
        return medians >= 0 and self.way * self.rates.lead > 0

    @property
    def words(self) -> str:
        """As in "narrower range: 17 semitones against 20"."""
        if isinstance(self.value, str):
            clauses = ", and ".join(own.clause for own in self.conditions)
            return f"{'more' if self.way > 0 else 'less'} often {clauses}"
        own, other = (
            value_words(self.trait, n, with_unit=False) for n in (self.in_class, self.elsewhere)
        )
        if own == other:
            return self.mark.habit()
        tendency = tendency_words(self.trait, is_higher=self.direction == HIGHER)
        return f"{tendency}: {value_words(self.trait, self.in_class)} against {other}"

    def as_record(self) -> dict[str, object]:
        others = {
            "value": self.value if self.is_of_names else None,
            "conditions": [own.as_record() for own in self.conditions],
            "class": self.class_label,
            "subset": self.subset or None,
            **self.checks(),
        }
        return {
            name: others[name]
            if name in others
            else getattr(self if hasattr(self, name) else self.rates, name)
            for name in TRAIT_COLUMNS
        }

    def as_row(self) -> dict[str, object]:
        """The record for a spreadsheet, where a cell can hold no table."""
        return self.as_record() | {
            "controls": {c.control: c.tally for c in self.controls},
            "conditions": [own.name for own in self.conditions],
        }


def strongest_traits(findings: Iterable[TraitFinding]) -> tuple[TraitFinding, ...]:
    return tuple(
        sorted(findings, key=lambda f: (-round(f.strength, 9), f.class_label, f.trait, f.range))
    )


@dataclass(frozen=True, kw_only=True)
class TraitRun(ComparedDimension):
    """The test of `traits` in one dimension. A trait that some tunes lack had fewer `units`.
    `unlisted` weaker combinations are sound findings too."""

    question: TraitQuestion
    traits: tuple[str, ...]
    findings: tuple[TraitFinding, ...] = ()
    unlisted: int = 0

    def shown(self, *, everything: bool = False) -> list[TraitFinding]:
        """The findings without a caveat, unless `everything` is wanted."""
        return [finding for finding in self.findings if everything or not finding.caveats]
