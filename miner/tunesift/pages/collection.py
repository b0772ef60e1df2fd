"""What a site is about. Tunes and recordings are given by id."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

from tunesift.model.collection import ShownTune
from tunesift.model.labels.dimension import Dimension
from tunesift.model.labels.subset import Subset
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.traits import TraitValues
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.origin import Fields
from tunesift.model.recording import Section
from tunesift.model.results.alignment import Alignment
from tunesift.model.results.analysis import Analysis, by_question
from tunesift.model.results.evaluation import Evaluation, Members
from tunesift.model.results.families import Families, Relative
from tunesift.model.results.finding import Run
from tunesift.model.results.portrait import PortraitRun
from tunesift.model.results.suspects import Accuracy, StoredSuspect
from tunesift.model.results.trait_finding import TraitRun
from tunesift.model.results.verdict import Verdict
from tunesift.prose.analyses import machine_notices
from tunesift.support.memo import Memo


class ShownRecording(NamedTuple):
    """A recording for the pages, none of which shows its `file`. A sheet's `sections` are
    untimed."""

    id: str
    iri: str
    title: str
    seconds: float | None
    sections: Sequence[Section]
    is_timed: bool
    performs: Sequence[str]
    file: str
    file_digest: str


class Prediction(NamedTuple):
    """A recording's predicted label. `recording` is empty if that is not stored."""

    dimension: str
    recording: str
    title: str
    label: str
    score: float


class Decided(NamedTuple):
    """A user's decision on a label. `before` has the labels that the item would have without it."""

    item: str
    dimension: str
    date: str
    before: Sequence[str]
    after: Sequence[str]


class Music(Protocol):
    """What has to be worked out from the notes, each part when a page first needs it."""

    @property
    def memo(self) -> Memo:
        """Has what an earlier site has engraved or aligned."""

    @property
    def melodies(self) -> Mapping[str, Melody]: ...

    def features(self, view: Viewpoint) -> FeatureTable: ...

    @property
    def families(self) -> Families: ...

    @property
    def neighbours(self) -> Mapping[str, Sequence[Relative]]: ...

    @property
    def traits(self) -> TraitValues:
        """The values of the traits that were compared."""

    @property
    def having(self) -> Mapping[Pattern, Sequence[str]]:
        """The tunes of each finding's motif."""

    def lacking(self, views: tuple[Viewpoint, ...]) -> Set[str]:
        """The tunes that one of these viewpoints cannot see."""

    def aligned(self, tunes: Sequence[str]) -> Alignment: ...


@dataclass(frozen=True)
class Collection:
    """All that a site shows besides its `Music`. `links` has the outside pages of a tune, or of a
    class by its IRI, and `positions` a class's latitude and longitude. `kept` has the tunes of each
    run's subset, `joined` those whose family a user decided, and `concepts` each finding's, by its
    IRI. Outliers were `judged_by` a dimension. `runs` are the latest for each viewpoint, and have
    superseded the `earlier_runs`."""

    title: str = "Tunes"
    terms: str = ""
    authors: Sequence[str] = ()
    tunes: Mapping[str, ShownTune] = field(default_factory=dict)
    fields: Mapping[str, Fields] = field(default_factory=dict)
    dimensions: Sequence[Dimension] = ()
    runs: Sequence[Run] = ()
    earlier_runs: Sequence[Run] = ()
    trait_runs: Sequence[TraitRun] = ()
    portrait_runs: Sequence[PortraitRun] = ()
    analyses: Sequence[Analysis] = ()
    kept: Mapping[Subset, Set[str]] = field(default_factory=dict)
    concepts: Mapping[str, str] = field(default_factory=dict)
    joined: Set[str] = frozenset()
    suspects: Sequence[StoredSuspect] = ()
    accuracies: Mapping[str, Accuracy] = field(default_factory=dict)
    decisions: Sequence[Decided] = ()
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    recordings: Mapping[str, ShownRecording] = field(default_factory=dict)
    recording_dimensions: Sequence[Dimension] = ()
    verdicts: Sequence[Verdict] = ()
    judged_by: str = ""
    evaluations: Sequence[tuple[Evaluation, Members | None]] = ()
    predictions: Sequence[Prediction] = ()

    @cached_property
    def is_excerpt(self) -> bool:
        return any(analysis.is_excerpted for analysis in self.analyses)

    @cached_property
    def questions(self) -> dict[str, list[Analysis]]:
        return by_question(self.analyses)

    @cached_property
    def machine_notice(self) -> str:
        return "".join(machine_notices(tune.source for tune in self.tunes.values()))

    @cached_property
    def with_new_rivals(self) -> list[Analysis]:
        return [own for own in self.analyses if own.new_rivals and not own.needs_new_run]

    def outdated(self, kind: str = "", dimension: str = "") -> list[Analysis]:
        """The withdrawn analyses: all, or those of a kind and a dimension."""
        return [
            a
            for a in self.analyses
            if a.is_missed and kind in ("", a.kind) and dimension in ("", a.dimension)
        ]

    def among(self, tunes: Iterable[str], subset: Subset) -> list[str]:
        return list(filter(self.kept[subset].__contains__, tunes) if subset else tunes)
