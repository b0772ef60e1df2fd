"""What speaks for or against a label, each in a sentence."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tunesift.model.labels.dimension import TuneClass
from tunesift.model.melody.viewpoints import Pattern, pattern_text, viewpoint_named
from tunesift.model.results.finding import Finding

WORTH_A_LOOK = 0.1  # The least chance of another label that makes a tune a suspect.


def _motif(viewpoint: str, pattern: Pattern) -> str:
    if viewpoint in ("metre", "key"):
        return f"the {viewpoint} {pattern[0]}"
    return f"{viewpoint} {pattern_text(pattern)} ({viewpoint_named(viewpoint).example(pattern)})"


@dataclass(frozen=True, slots=True)
class MotifEvidence:
    """A motif of a tune, with how many other tunes have it in two classes."""

    viewpoint: str
    pattern: Pattern
    in_favoured: int
    favoured_size: int
    in_other: int
    other_size: int

    def sentence(self, favoured: str, other: str) -> str:
        return (
            f"Has {_motif(self.viewpoint, self.pattern)}, like {self.in_favoured} of "
            f"{self.favoured_size} in {favoured} and "
            f"{self.in_other} of {self.other_size} in {other}."
        )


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

    def sentence(self) -> str:
        finding = self.finding
        return (
            f"Breaks a rule: {finding.class_label} avoids "
            f"{_motif(finding.viewpoint, finding.pattern)}, "
            f"found in {self.others} of its other {finding.class_size - 1} tunes and in "
            f"{finding.in_background} of {finding.background_size} elsewhere."
        )


@dataclass(frozen=True, slots=True)
class Neighbour:
    id: str
    title: str
    similarity: float
    labels: tuple[str, ...]

    def sentence(self) -> str:
        labels = "; ".join(self.labels) or "no label"
        return f"Is {self.similarity:.0%} like {self.title} ({self.id}): {labels}."


# The three sorts of sentence above, with their names in groups.
_NAMES_IN = (
    re.compile(r"Has .*, like \d+ of \d+ in (.*) and \d+ of \d+ in (.*)\."),
    re.compile(r"Breaks a rule: (.*) avoids .*"),
    re.compile(r"Is \d+% like .* \([a-z0-9-]+\): (.*)\."),
)


def renamed_labels(text: str, renames: Mapping[str, str]) -> str:
    return renames.get(text) or "; ".join(renames.get(name, name) for name in text.split("; "))


def renamed_evidence(sentence: str, renames: Mapping[str, str]) -> str:
    for match in filter(None, [form.fullmatch(sentence) for form in _NAMES_IN]):
        for group in range(len(match.groups()), 0, -1):
            start, stop = match.span(group)
            sentence = sentence[:start] + renamed_labels(match[group], renames) + sentence[stop:]
    return sentence


def retitled_evidence(sentence: str, titles: Mapping[str, str]) -> str:
    """`titles` maps each earlier "title (id)" to the present one."""
    match = re.fullmatch(r"(Is \d+% like )(.* \([a-z0-9-]+\))(: .*)", sentence)
    return match[1] + titles.get(match[2], match[2]) + match[3] if match else sentence


@dataclass(frozen=True, slots=True)
class Suspect:
    """`compared` is the class, of those that the tune's `label` allows, that fits it best.

    `chance` is that of the proposed label being the true one, and `score` the logarithm of its odds
    against the tune's own.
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

    @property
    def evidence(self) -> list[str]:
        return [
            *(rule.sentence() for rule in self.rules),
            *(motif.sentence(self.proposed.label, self.compared) for motif in self.motifs),
            *(neighbour.sentence() for neighbour in self.neighbours),
        ]

    def as_record(self) -> dict[str, object]:
        return {
            "id": self.id,
            "title": self.title,
            "dimension": self.dimension,
            "label": self.label,
            "proposed": self.proposed.label,
            "score": self.score,
            "chance": self.chance,
            "model_accuracy": self.model_accuracy,
            "evidence": self.evidence,
        }


class Accuracy(NamedTuple):
    """The share of unseen tunes that a model gives their own label, and the largest class's."""

    right: float
    largest: float

    def sentence(self) -> str:
        return (
            f"The model gives {self.right:.0%} of tunes their own label without having seen "
            f"them; always naming the largest class gives {self.largest:.0%}."
        )


class Suspects(list[Suspect]):
    """Likeliest first, with the accuracy of the model that judged them."""

    def __init__(self, suspects: Iterable[Suspect], accuracy: Accuracy) -> None:
        super().__init__(suspects)
        self.accuracy = accuracy


class StoredSuspect(NamedTuple):
    """`tune` and `nearest` are ids. One that needs a new run has no `chance`."""

    dimension: str
    tune: str
    label: str
    proposed: str
    score: float
    chance: float | None
    evidence: list[str]
    nearest: str
