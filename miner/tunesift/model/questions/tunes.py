"""The questions about tunes. To give a command an option, add a field to its question."""

# ruff: noqa: RUF009 (`option` gives a field)

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

from tunesift.errors import Message, UsageError
from tunesift.model.labels.subset import Subset
from tunesift.model.melody.mixed_space import MOST_CONDITIONS
from tunesift.model.melody.viewpoint import MIXED
from tunesift.model.questions.question import Question, Several, option
from tunesift.support import limits
from tunesift.support.arguments import Names, as_names

ANTIPATTERN, PATTERN, BOTH = "antipattern", "pattern", "both"
SOURCE, LENGTH = "source", "length"
SOURCE_FILE = "source file"  # The books and folders as a rival, where a dimension is named source.
NO_FAMILIES = "none"
PERMUTATION, FDR, UNCORRECTED = "permutation", "fdr", "none"
_USUAL_ALPHA = {PERMUTATION: 0.05, FDR: 0.05, UNCORRECTED: 0.01}
_OF_SUBSET = ("class_", "against", "where", "without")
_AT = "Only at the start, end, phrase-start, phrase-end, word-start or word-end."
_TOP = "Most mixed motifs, or combinations, to list for a class and kind."
_TONIC = "Count scale degrees from the last note."

Conditions: TypeAlias = Mapping[str, str | Iterable[str]] | str | Iterable[str] | None


def _conditions(given: Conditions) -> list[str]:
    """The conditions of a subset, each as NAME=CLASS or as a class alone."""
    if not isinstance(given, Mapping):
        return as_names(given)
    classes = {name: as_names(own) for name, own in given.items()}
    for name in (name for name, own in classes.items() if not own):
        raise UsageError(f"no class is given for {name}")
    return [f"{name}={one}" for name, own in classes.items() for one in own]


def _family(name: str) -> str | None:
    return NO_FAMILIES if name.strip().lower() == NO_FAMILIES else name or None


def _ignored(names: Names) -> list[str]:
    return [own if (own := n.strip().lower()) in (SOURCE, LENGTH) else n for n in as_names(names)]


@dataclass(frozen=True, kw_only=True)
class Comparison(Question):
    """Which classes are compared, among which tunes. `subset` has the classes that `class_`,
    `against`, `where` and `without` name, once they have been looked up."""

    by: Several = option((), "NAME", "A dimension. Default: genre and place.")
    control: Several = option((), "NAME", "Compare only tunes of one class in this dimension.")
    family: str | None = option(
        None,
        "NAME|none",
        "Count each class of this dimension once, like a tune family; none counts every tune.",
        read=_family,
    )
    ignore: Several = option(
        (),
        "source|length|NAME",
        "Do not allow for file formats and books, for length, or for this dimension.",
        read=_ignored,
    )
    class_: str | None = option(None, "A", "Test this class alone.")
    against: str | None = option(None, "B", "Compare it with this class, not the rest.")
    where: Several = option(
        (),
        "NAME=CLASS",
        'Keep to the tunes of this class, or with such numbers as "year<1920".',
        takes=Conditions,
        read=_conditions,
    )
    without: Several = option(
        (),
        "NAME=CLASS",
        "Leave out the tunes of this class, or with such numbers.",
        takes=Conditions,
        read=_conditions,
    )
    subset: Subset = field(default_factory=Subset)

    def within(self, subset: Subset) -> Self:
        """The same question about this subset, under its classes' present names."""
        named = self.of(subset.options).values
        return replace(self, subset=subset, **{name: named[name] for name in _OF_SUBSET})

    def controls_for(self, dimension: str) -> Several:
        """A dimension is no control for itself."""
        return tuple(name for name in self.control if name != dimension)

    def family_for(self, dimension: str) -> str | None:
        """The dimension whose classes count once where this one is compared, if there is one."""
        return None if self.family in (dimension, NO_FAMILIES) else self.family

    @property
    def stored(self) -> dict[str, object]:
        """The subset is stored apart, by its classes' IRIs."""
        return {name: value for name, value in self.values.items() if name not in _OF_SUBSET}

    @property
    def identity(self) -> object:
        return super().identity, [(c.role, c.iri) for c in self.subset.choices], self.subset.bounds

    @property
    def rests_on(self) -> set[str]:
        chosen = (choice.dimension for choice in self.subset.choices)
        return {*self.control, *chosen, *self.subset.dimensions, *as_names(self.family)} - {
            NO_FAMILIES
        }


@dataclass(frozen=True, kw_only=True)
class TestedComparison(Comparison):
    """A comparison of many things at once, under one threshold that shuffles set."""

    alpha: float = option(
        _USUAL_ALPHA[PERMUTATION],
        "A",
        "Chance of any false finding. Default: 0.05; uncorrected, 0.01.",
        usual=lambda options: _USUAL_ALPHA[options.get("correction", PERMUTATION)],
    )
    permutations: int = option(
        1000, "N", "Shuffles of the labels.", within=(1, limits.PERMUTATIONS)
    )
    seed: int = option(0, "N", "Seed of the shuffles.", within=(0, 2**63))

    @property
    def is_corrected(self) -> bool:
        return True

    @property
    def seeks_leads(self) -> bool:
        """Whether `alpha` bounds the share of false findings, and not the chance of any."""
        return False

    @property
    def uses_families(self) -> bool:
        return self.is_corrected and self.family != NO_FAMILIES

    def checked(self) -> Self:
        if not 0 < self.alpha < 1:
            raise UsageError(
                Message("{--alpha} lies between 0 and 1, as in 0.05; {} does not", self.alpha)
            )
        if self.is_corrected and self.alpha * self.permutations < 1 - 1e-9:
            raise UsageError(
                Message(
                    "{:,} shuffles cannot measure an {--alpha} of {:g}; give {--permutations:{}}",
                    self.permutations,
                    self.alpha,
                    round(10 / self.alpha),
                )
            )
        return self


@dataclass(frozen=True, kw_only=True)
class MotifQuestion(TestedComparison):
    command, topic = "mine", "motifs"

    viewpoint: Several = option(
        (),
        "V",
        "Feature to mine, or mixed for several with gaps. Default: interval and duration-ratio.",
    )
    at: Several = option((), "PLACE", _AT)
    tonic: str | None = option(None, "final", _TONIC)
    kind: str = option(BOTH, "", "What to look for.", choices=(ANTIPATTERN, PATTERN, BOTH))
    correction: str = option(
        PERMUTATION,
        "",
        "How to allow for the many tests; fdr gives leads.",
        choices=tuple(_USUAL_ALPHA),
    )
    max_length: int = option(
        16, "L", "Most features in a motif.", within=(1, limits.PATTERN_LENGTH)
    )
    top: int = option(10, "N", _TOP, within=(1, 10**9))

    @property
    def is_corrected(self) -> bool:
        return self.correction != UNCORRECTED

    @property
    def seeks_leads(self) -> bool:
        return self.correction == FDR

    @property
    def kinds(self) -> Several:
        return (ANTIPATTERN, PATTERN) if self.kind == BOTH else (self.kind,)

    def checked(self) -> Self:
        question = super().checked()
        if self.is_corrected:
            return question
        if any(name.strip().lower().startswith(MIXED) for name in self.viewpoint):
            raise UsageError(
                Message(
                    "there are so many mixed motifs that thousands would pass {--correction:none} "
                    "by luck; leave that out, or give {--correction:fdr}"
                )
            )
        if self.family not in (None, NO_FAMILIES):
            raise UsageError(
                Message(
                    "{--correction:none} counts every tune, as the paper does; leave out {--family}"
                )
            )
        # The paper's test has no use for these, so they make no other question of it.
        unused = ("family", "ignore", "permutations", "seed")
        return replace(question, **{name: getattr(MotifQuestion, name) for name in unused})


@dataclass(frozen=True, kw_only=True)
class PortraitQuestion(MotifQuestion):
    command, topic = "portrait", "portraits"

    viewpoint: Several = option(
        (), "V", "Draw on this alone. Default: intervals, rhythm, degrees, mixed motifs and traits."
    )
    top: int = MotifQuestion.top  # No option, since a portrait has five entries.

    def checked(self) -> Self:
        if not self.is_corrected:
            raise UsageError(
                Message(
                    "a portrait is drawn from findings that allow for the many tests; leave out "
                    "{--correction:none}, or give {--correction:fdr}"
                )
            )
        return super().checked()


@dataclass(frozen=True, kw_only=True)
class TraitQuestion(TestedComparison):
    command, topic = "traits", "traits"

    trait: Several = option((), "NAME", "A trait, or a sheet's column of numbers. Default: all.")
    combine: int = option(
        1, "N", "Also try each combination of up to N traits.", within=(1, MOST_CONDITIONS)
    )
    top: int = option(10, "N", _TOP, within=(1, 10**9))


@dataclass(frozen=True, kw_only=True)
class FindQuestion(Comparison):
    """How one motif is tested. The answer is not stored."""

    command, topic = "find", "a motif"

    viewpoint: str | None = option(None, "V", "Default: interval, or duration-ratio for ratios.")
    at: str | None = option(None, "PLACE", _AT)
    tonic: str | None = option(None, "final", _TONIC)


@dataclass(frozen=True, kw_only=True)
class SuspectQuestion(Question):
    command, topic = "suspects", "doubtful labels"

    by: str | None = option(None, "NAME", "The dimension. Default: genre.")
    top: int | None = option(None, "N", "List this many tunes.", within=(1, 10**9), identify=False)


@dataclass(frozen=True, kw_only=True)
class FamilyQuestion(Question):
    command, topic = "families", "tune families"
