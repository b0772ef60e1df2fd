"""Doubtful labels, and what speaks for and against them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tunesift.model.labels.dimension import TuneClass
from tunesift.model.melody.viewpoint import FeatureRun
from tunesift.model.results.finding import Finding
from tunesift.support.tables import Rows, dataframe

TRAIT = "trait"  # Stands for a viewpoint where the evidence is a trait.
SHARED_WORDS = "words"  # Likewise, where it is a tune with much the same words.
WORTH_A_LOOK = 0.1  # The least chance of another label that makes a tune a suspect.
_COLUMNS = (
    "id", "title", "dimension", "label", "proposed", "score", "chance", "model_accuracy",
    "evidence", "first_line",
)  # fmt: skip


class Evidence(NamedTuple):
    """One reason to doubt a label, as it is stored and worded.

    A motif has `counts`: how many have it, and of how many, in its class and then in the `rival`.
    With no rival it is one that its class avoids, and is counted in all other tunes. A close `tune`
    has its own labels as `classes`. A `remark` is one that a user has written.
    """

    classes: tuple[str, ...] = ()
    viewpoint: str = ""
    pattern: FeatureRun = ()
    counts: tuple[int, ...] = ()
    rival: str = ""
    tune: str = ""
    title: str = ""
    similarity: float = 0
    remark: str = ""

    def with_classes(self, new: Mapping[str, str]) -> "Evidence":
        """The same evidence with IRIs in place of its classes' names, or the reverse."""
        classes = tuple(sorted(new[own] for own in self.classes if own in new))
        return self._replace(classes=classes, rival=self.rival and new.get(self.rival, "?"))


@dataclass(frozen=True, slots=True)
class MotifEvidence:
    """A motif of a tune, with how many other tunes have it in two classes."""

    viewpoint: str
    pattern: FeatureRun
    in_favoured: int
    favoured_size: int
    in_other: int
    other_size: int

    def cited(self, favoured: str, other: str) -> Evidence:
        counts = self.in_favoured, self.favoured_size, self.in_other, self.other_size
        return Evidence((favoured,), self.viewpoint, self.pattern, counts, other)


@dataclass(frozen=True, slots=True)
class RuleEvidence:
    """A negative rule, with the figures that it has when one of its exceptions is taken out."""

    finding: Finding
    others: int
    confidence: float
    rarity: float  # How many times commoner the motif is outside the class.

    @classmethod
    def without_one_exception(cls, finding: Finding) -> "RuleEvidence":
        others = finding.in_class - 1
        elsewhere = finding.in_background / finding.background_size
        confidence = finding.in_background / (finding.in_background + others)
        return cls(finding, others, confidence, elsewhere * finding.class_size / (others + 1))

    def cited(self) -> Evidence:
        own = self.finding
        counts = self.others, own.class_size - 1, own.in_background, own.background_size
        return Evidence((own.class_label,), own.viewpoint, own.pattern, counts)


@dataclass(frozen=True, slots=True)
class Neighbour:
    id: str
    title: str
    similarity: float
    labels: tuple[str, ...]

    def cited(self) -> Evidence:
        return Evidence(self.labels, tune=self.id, title=self.title, similarity=self.similarity)


@dataclass(frozen=True, slots=True)
class Suspect:
    """A tune with a doubtful `label`. `compared` is the class within that which fits it best.

    `chance` is that of the proposed label being the true one, and `score` the logarithm of its odds
    against the tune's own. `evidence` has a sentence for each thing that is `cited`.
    """

    id: str
    title: str
    dimension: str
    label: str
    compared: str
    proposed: TuneClass
    score: float
    chance: float
    model_accuracy: float
    rules: tuple[RuleEvidence, ...]
    motifs: tuple[MotifEvidence, ...]
    neighbours: tuple[Neighbour, ...]
    evidence: list[str]
    cited: tuple[Evidence, ...] = ()
    first_line: str | None = None

    def as_record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _COLUMNS} | {"proposed": self.proposed.label}


class Accuracy(NamedTuple):
    """The share of unseen tunes that a model gives their own label, and the largest class's."""

    right: float
    largest: float


class Suspects(Rows[Suspect]):
    """Likeliest first, with the accuracy of the model that judged them."""

    def __init__(self, suspects: Iterable[Suspect], accuracy: Accuracy) -> None:
        super().__init__(suspects, Suspect)
        self.accuracy = accuracy

    def to_dataframe(self) -> Any:
        return dataframe([suspect.as_record() for suspect in self], _COLUMNS)


class StoredSuspect(NamedTuple):
    """A stored suspect. `tune` and `nearest` are ids. One that needs a new run has no `chance`."""

    dimension: str
    tune: str
    label: str
    proposed: str
    score: float
    chance: float | None
    evidence: list[Evidence]
    nearest: str
