"""A stored run of any kind, with the question that it answers."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tunesift.model.questions.question import Question, option_words
from tunesift.model.results.finding import viewpoint_record

FINDINGS, FAMILIES, TRAITS, PORTRAITS = "findings", "families", "traits", "portraits"
BY = " by "
# What a run may read of a tune besides its notes.
PHRASES, TONIC, DECIDED_FAMILIES = "phrases", "tonic", "decided families"
UNDERLAY, LYRICS = "the underlay", "the lyrics"


@dataclass(frozen=True)
class Analysis:
    """One run: the part of a question's answer that is about one dimension and viewpoint.

    `results` names what it found, or had found when it was withdrawn. One that `is_behind` is
    outdated, but kept to be updated. One that `is_superseded` has a later question's answer beside
    it. One that `is_excerpted` was run on a collection from which this one was cut. Its
    `new_rivals` go with its labels now, and were not allowed for.
    """

    iri: str
    kind: str
    question: Question
    dimension: str
    viewpoint: str
    date: str
    results: Mapping[str, str]
    is_withdrawn: bool
    is_behind: bool
    is_superseded: bool
    is_excerpted: bool
    needs_new_run: bool
    new_rivals: tuple[str, ...] = ()
    software: str = ""

    @property
    def is_outdated(self) -> bool:
        return self.is_withdrawn or self.is_behind

    @property
    def is_missed(self) -> bool:
        """Whether it is withdrawn, and no later question has answered in its place."""
        return self.is_withdrawn and not self.is_superseded

    @property
    def name(self) -> str:
        return f"{self.kind} by {self.dimension}" if self.dimension else self.kind

    @property
    def state(self) -> str:
        if self.is_outdated:
            return "outdated"
        return "needs a new run" if self.needs_new_run or self.new_rivals else "current"

    @property
    def settings(self) -> str:
        """Its question's options as they are typed, with its own viewpoint and no dimension."""
        own = viewpoint_record(self.viewpoint) if self.viewpoint else {}
        options = own | self.question.changed | own | {"by": None}
        return shlex.join(option_words({n: v for n, v in options.items() if v is not None}))

    def uses(self, dimension: str) -> bool:
        return dimension == self.dimension or dimension in self.question.rests_on


def by_question(analyses: Iterable[Analysis]) -> dict[str, list[Analysis]]:
    """The runs of each question, by its id."""
    runs: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        runs.setdefault(analysis.question.id, []).append(analysis)
    return runs
