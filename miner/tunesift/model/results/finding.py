"""What mining gives: findings, and the runs that hold them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.questions.tunes import ANTIPATTERN, PATTERN, MotifQuestion, TestedComparison
from tunesift.model.results.claim import CLAIM_COLUMNS, Claim
from tunesift.model.results.rates import Rates

WAYS = {ANTIPATTERN: -1, PATTERN: 1}

AVOIDS, LESS_OFTEN, FAVOURS = VERDICTS = "avoids", "less often", "favours"

STRENGTH, TUNES = "strength", "tunes"  # The orders of a list.
CONTROL, VARIANTS = "control", "variants"
PHRASING = "phrasing"
LEFT_OUT, TOO_FEW = "left out", "too few"
FINDING_COLUMNS = (
    *("kind", "dimension", "class", "viewpoint", "at", "tonic", "subset", "pattern", "example"),
    *("in_class", "class_size", "in_background", "background_size", "expected", "p", "confidence"),
    *("verdict", "class_rate", "background_rate", "odds_ratio", "odds_low", "odds_high"),
    *("p_adjusted", "caveats", "notes", "controls", "sharper", "concept", "question"),
    *("words", *CLAIM_COLUMNS, "variant_of"),
)


@dataclass(frozen=True, slots=True)
class Finding(Claim, Rates):
    """A motif that a class favours or avoids, with the evidence.

    Counts and `p` are of all tunes; the odds and `p_adjusted` allow for what the test does.
    `p_even` is that of the paper's χ² test of whether the other classes use an antipattern alike.

    `sharper` is the longer form with the strongest effect, if one passes the test and is stronger.
    `own_form` spells the motif as the class most often has it. A finding that is much the same
    figure as a stronger one is a `variant_of` that one's notation.
    """

    kind: str
    dimension: str
    class_label: str
    class_iri: str
    motif: Pattern
    in_class: int
    class_size: int
    in_background: int
    background_size: int
    p: float
    p_adjusted: float | None = None
    odds_ratio: float | None = None
    odds_low: float | None = None
    odds_high: float | None = None
    p_even: float | None = None
    sharper: "Finding | None" = None
    own_form: str = ""
    variant_of: str = ""

    @property
    def viewpoint(self) -> str:
        return self.motif.viewpoint

    @property
    def pattern(self) -> tuple[str, ...]:
        return self.motif.features

    @property
    def at(self) -> str | None:
        return self.motif.at or None

    @property
    def notation(self) -> str:
        return self.motif.text

    @property
    def example(self) -> str:
        return self.own_form or self.motif.example

    @property
    def words(self) -> str:
        return self.motif.words

    @property
    def figure(self) -> tuple[str, str]:
        """Equal for the variants of one figure within a run."""
        return self.class_iri, self.variant_of or self.notation

    @property
    def covered(self) -> int:
        """How many tunes bear it out: the class's that have a pattern, or the others that have an
        antipattern."""
        return self.in_class if self.kind == PATTERN else self.in_background

    @property
    def confidence(self) -> float:
        """How often the rule "pattern, so not this class" (or "so this class") holds."""
        return self.covered / (self.in_class + self.in_background)

    @property
    def verdict(self) -> str:
        """A class avoids a motif only if its rate there is at most half of that elsewhere."""
        if self.kind == PATTERN:
            return FAVOURS
        is_rare = 2 * self.in_class * self.background_size <= self.in_background * self.class_size
        return AVOIDS if is_rare else LESS_OFTEN

    @property
    def strength(self) -> float:
        """How many times greater or smaller the odds are, at the interval's cautious end."""
        if not (self.odds_low and self.odds_high):
            return 0.0
        return self.odds_low if self.kind == PATTERN else 1 / self.odds_high

    @property
    def is_plainly_so(self) -> bool:
        return WAYS[self.kind] * self.lead > 0

    def figures(self) -> dict[str, object]:
        return {
            "pattern": self.notation,
            "example": self.example,
            **self.counts(),
            "expected": self.expected,
            "p": self.p,
            "confidence": self.confidence,
            "verdict": self.verdict,
            "class_rate": self.class_rate,
            "background_rate": self.background_rate,
            "odds_ratio": self.odds_ratio,
            "odds_low": self.odds_low,
            "odds_high": self.odds_high,
            "p_adjusted": self.p_adjusted,
            "words": self.words,
        }

    def as_record(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "dimension": self.dimension,
            "class": self.class_label,
            **viewpoint_record(self.viewpoint),
            "subset": self.subset or None,
            **self.figures(),
            **self.checks(),
            "sharper": self.sharper and self.sharper.figures(),
            "concept": self.concept,
            "question": self.question,
            "variant_of": self.variant_of or None,
        }

    def as_row(self) -> dict[str, object]:
        """The record for a spreadsheet, where a cell can hold no table."""
        return self.as_record() | {
            "controls": {control.control: control.tally for control in self.controls},
            "sharper": self.sharper and self.sharper.notation,
        }


def viewpoint_record(name: str) -> dict[str, object]:
    view = viewpoint_named(name)
    return {"viewpoint": view.bare_name, "at": view.at or None, "tonic": view.tonic or None}


def strongest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (-round(f.strength, 9), f.p, f.class_label, f.pattern))


class Cause(NamedTuple):
    """Why the test can tell little of a class. `kind` is `SOURCE`, `PHRASING`, `LENGTH`,
    `VARIANTS`, `LEFT_OUT`, `TOO_FEW`, or `CONTROL` with that control's name."""

    kind: str
    control: str = ""


class Confounded(NamedTuple):
    """A class of which the test can tell little or nothing."""

    class_label: str
    class_size: int
    cause: Cause


@dataclass(frozen=True, kw_only=True)
class ComparedDimension:
    """What a run of motifs and one of traits share. Of its `population`, the test counted `units`
    tunes, and was run again within each of its `rivals`. It `is_superseded` if a later question has
    answered all that it did."""

    dimension: str
    question: TestedComparison
    population: int
    units: int = 0
    rivals: tuple[str, ...] = ()
    confounded: tuple[Confounded, ...] = ()
    is_superseded: bool = False
    is_excerpted: bool = False

    @property
    def controls(self) -> tuple[str, ...]:
        return self.question.controls_for(self.dimension)


AnyRun = TypeVar("AnyRun", bound=ComparedDimension)


@dataclass(frozen=True, kw_only=True)
class Run(ComparedDimension):
    """The mining of a dimension in one viewpoint; `left_out` tunes lack what that needs. Of mixed
    motifs, `unlisted` weaker ones are sound findings too.

    The test had `strata` sets of comparable tunes. `scope` lists the dimension and viewpoint of
    each search that shared its threshold, the deviate `level`, which is not stored.
    """

    question: MotifQuestion
    viewpoint: str
    findings: tuple[Finding, ...] = ()
    left_out: int = 0
    unlisted: int = 0
    strata: int = 0
    scope: tuple[tuple[str, str], ...] = ()
    level: float | None = field(default=None, compare=False)
    needs_new_run: bool = False

    @property
    def subject(self) -> tuple[str, str]:
        """What tells it from the other runs of its question."""
        return self.dimension, self.viewpoint

    def by_verdict(self, *, everything: bool, order: str = STRENGTH) -> list[list[Finding]]:
        """The findings, in a list for each verdict that has any. One with a caveat is left out,
        unless `everything` is wanted."""
        shown = [finding for finding in self.findings if everything or not finding.caveats]
        if order == TUNES:
            shown.sort(key=lambda finding: -finding.covered)
        groups = ([f for f in shown if f.verdict == verdict] for verdict in VERDICTS)
        return [_variants_together(own) for own in groups if own]


def _variants_together(findings: list[Finding]) -> list[Finding]:
    """Each figure stands where its first finding did, with its leading finding before the rest."""
    places: dict[tuple[str, str], int] = {}
    for finding in findings:
        places.setdefault(finding.figure, len(places))
    return sorted(findings, key=lambda finding: (places[finding.figure], bool(finding.variant_of)))
