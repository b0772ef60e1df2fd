"""What mining takes and what it gives: classes of tunes, settings and findings."""

from collections.abc import Mapping
from dataclasses import dataclass

from tunesift.music.viewpoints import Pattern, pattern_text, viewpoint_named

ANTIPATTERN = "antipattern"
PATTERN = "pattern"


@dataclass(frozen=True, slots=True)
class TuneClass:
    """`ancestors` are the positions of all classes that strictly contain this one."""

    iri: str
    label: str
    ancestors: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Dimension:
    """A hierarchy of classes. `members` has each labelled tune's id, and the positions of all
    the classes that it is in."""

    name: str
    classes: tuple[TuneClass, ...]
    members: Mapping[str, frozenset[int]]


@dataclass(frozen=True, slots=True)
class Settings:
    kinds: tuple[str, ...] = (ANTIPATTERN, PATTERN)
    correction: str = "permutation"
    alpha: float = 0.05
    max_length: int = 16
    permutations: int = 1000
    seed: int = 0
    controls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    """Counts are of tunes. `concept` is the IRI of the class's tunes that have the pattern."""

    kind: str
    dimension: str
    class_label: str
    class_iri: str
    viewpoint: str
    pattern: Pattern
    in_class: int
    class_size: int
    in_background: int
    background_size: int
    p: float
    caveats: tuple[str, ...] = ()
    concept: str = ""

    @property
    def notation(self) -> str:
        return pattern_text(self.pattern)

    @property
    def example(self) -> str:
        return viewpoint_named(self.viewpoint).example(self.pattern)

    @property
    def expected(self) -> float:
        """How many of the class's tunes would have the pattern if the class made no difference."""
        support = self.in_class + self.in_background
        return support * self.class_size / (self.class_size + self.background_size)

    @property
    def confidence(self) -> float:
        """How often the rule "pattern, so not this class" (or "so this class") holds."""
        holds = self.in_background if self.kind == ANTIPATTERN else self.in_class
        return holds / (self.in_class + self.in_background)

    def as_record(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "dimension": self.dimension,
            "class": self.class_label,
            "viewpoint": self.viewpoint,
            "pattern": self.notation,
            "example": self.example,
            "in_class": self.in_class,
            "class_size": self.class_size,
            "in_background": self.in_background,
            "background_size": self.background_size,
            "expected": self.expected,
            "p": self.p,
            "confidence": self.confidence,
            "caveats": list(self.caveats),
            "concept": self.concept,
        }


@dataclass(frozen=True, slots=True)
class Run:
    """The mining of a dimension in one viewpoint; `left_out` tunes lack what that needs."""

    dimension: str
    viewpoint: str
    settings: Settings
    population: int
    threshold: float
    findings: tuple[Finding, ...] = ()
    left_out: int = 0
