"""The motifs and traits from which a class's portrait may be drawn."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Ints, Mask
from tunesift.model.melody.mixed_space import IN_PORTRAITS, PORTRAIT_SHARE, searched_viewpoints
from tunesift.model.melody.mixed_words import without_reminders
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.melody.tuning import is_microtonal
from tunesift.model.results.rates import Group
from tunesift.patterns.conjunctions.general import Leads, judged_rows
from tunesift.patterns.conjunctions.mixed_search import MixedMotifs
from tunesift.patterns.conjunctions.presence import ConjunctionPresence
from tunesift.patterns.index import NovelIndex
from tunesift.patterns.mining.generality import is_most_general
from tunesift.patterns.mining.judgement import Judged, judged
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.significance import Presence
from tunesift.patterns.mining.thresholds import Statistic, Thresholds
from tunesift.patterns.mining.trait_statistics import TraitRows

_MOST_OF_A_KIND = 300  # In one viewpoint and class, besides its most general findings.
_MOST_MIXED, _MIXED_EASE = 600, 0.85
_EASY_LETTERS, _HARDER = 40, 0.99  # Each further letter of its words counts against a motif.
_WHOLE_FIGURE = 4  # Features.


class Candidate(NamedTuple):
    """A motif or a range, with how it fared in one class. It is the row in this `place` of what was
    `passing`, from this `source`. It `is_general` if it is a finding, with no run inside it that
    passes too."""

    mark: Pattern | TraitRange
    source: "Source"
    passing: Judged
    place: int
    is_general: bool
    inherited_from: str = ""

    @property
    def motif(self) -> Pattern | None:
        return self.mark if isinstance(self.mark, Pattern) else None

    @property
    def name(self) -> str:
        """What its finding is about: a motif, a trait of numbers, or a trait's name."""
        mark = self.mark
        return (
            mark.trait
            if isinstance(mark, TraitRange) and not isinstance(mark.value, str)
            else mark.name
        )

    @property
    def row(self) -> int:
        return int(self.passing.rows[self.place])

    @property
    def way(self) -> int:
        return int(self.passing.way[self.place])

    @property
    def lead(self) -> float:
        """Its deviate over its threshold."""
        if self.inherited_from:
            return np.inf
        return float(
            self.passing.deviate[self.place] / max(self.passing.threshold[self.place], 1e-3)
        )

    def overlaps(self, other: "Candidate") -> bool:
        """Whether one of two motifs is a run inside the other, wherever each must stand. A single
        feature lies inside too much else, and counts only at the same position."""
        first, second = self.mark, other.mark
        if isinstance(first, TraitRange) and isinstance(second, TraitRange):
            return first.trait == second.trait == "final"
        if isinstance(first, TraitRange) or isinstance(second, TraitRange):
            return False
        short, long = (first, second) if len(first) < len(second) else (second, first)
        return (
            short.steps[0] in long.steps
            and (len(short) > 1 or short.at == long.at)
            and any(long.steps[n : n + len(short)] == short.steps for n in range(len(long)))
        )

    @property
    def is_defining(self) -> bool:
        """Whether it is what theory knows a mode or makam by: its final, or a microtonal degree."""
        if isinstance(self.mark, TraitRange):
            return self.way > 0 and self.mark.trait == "final"
        is_note = self.mark.viewpoint == "scale-degree" and len(self.mark) == 1
        return self.way > 0 and is_note and is_microtonal(self.mark.features[0])

    @property
    def ease(self) -> float:
        letters = len(without_reminders(self.motif.habit())) if self.motif else 0
        mixed = _MIXED_EASE if self.motif and self.motif.mixed else 1
        return float(mixed * _HARDER ** max(letters - _EASY_LETTERS, 0))

    @property
    def wholeness(self) -> float:
        """A favoured figure is best named whole, and an avoided one by its least part."""
        if not self.motif:
            return 0.5
        if self.motif.mixed:
            return 0.25  # A plain figure is easier to name.
        size = len(self.motif)
        return -abs(size - _WHOLE_FIGURE) + _WHOLE_FIGURE if self.way > 0 else 1 / size


def _columns(sample: Sample, whole: Sample) -> Ints:
    """Where each of a portrait's units stands in a sample, or -1 if the sample lacks it."""
    places = {tune: place for place, tune in enumerate(sample.units)}
    return np.array([places.get(unit, -1) for unit in whole.units], np.int64)


class _OfMotifs:
    statistic: Statistic

    def __init__(self, search: Search, whole: Sample) -> None:
        self._search, self.sample = search, search.sample
        self._columns = _columns(search.sample, whole)

    def having(self, candidates: Sequence[Candidate], units: Ints) -> Mask:
        """For each candidate, which of these units of the portrait have it."""
        values = self.statistic.values_of(np.array([own.row for own in candidates]))
        columns = self._columns[units]
        has: Mask = (values[:, columns].toarray() > 0) & (columns >= 0)
        return has

    def counts(self, mark: Pattern | TraitRange, inside: Mask) -> Group:
        """How many of its sample's tunes have a candidate, `inside` a class and outside it."""
        assert isinstance(mark, Pattern)
        seen = self._search.seeing(mark)
        return Group.of(self._search.having([mark]).toarray()[0][seen] > 0, inside[seen])


class MotifSource(_OfMotifs):
    def __init__(self, search: Search, whole: Sample, index: NovelIndex) -> None:
        super().__init__(search, whole)
        self._index, self.statistic = index, Presence(index.tunes, self.sample)

    def judged(self, thresholds: Thresholds, number: int, slack: float) -> Judged:
        return judged(self.statistic, thresholds, number, slack)

    def candidates(self, number: int, passing: Judged) -> Iterator[Candidate]:
        index, general = self._index, np.zeros(len(passing.rows), np.bool_)
        kept: list[Ints] = []
        for way in (1, -1):
            own = passing.way == way
            passes = own & passing.passes
            general[passes] = is_most_general(index, index.novel[passing.rows[passes]], [])
            strongest = np.argsort(passing.threshold[own] - passing.deviate[own], kind="stable")
            kept += [
                np.flatnonzero(own)[strongest[:_MOST_OF_A_KIND]],
                np.flatnonzero(general & own),
            ]
        places = np.unique(np.concatenate(kept))
        for place, pattern in zip(places.tolist(), index.novel[passing.rows[places]], strict=True):
            motif = Pattern.of(self._search.viewpoint, index.pattern(pattern))
            yield Candidate(motif, self, passing, place, bool(general[place]))


class MixedSource(_OfMotifs):
    statistic: ConjunctionPresence

    def __init__(self, search: Search, whole: Sample) -> None:
        super().__init__(search, whole)
        if search.question.viewpoint:
            motifs = MixedMotifs(search)
        else:
            views = [
                own for own in searched_viewpoints(search.view) if own.bare_name in IN_PORTRAITS
            ]
            motifs = MixedMotifs(search, views, ceil(PORTRAIT_SHARE * len(self.sample.units)))
        self._index, self.statistic = motifs.index, motifs.statistic

    def judged(self, thresholds: Thresholds, number: int, slack: float) -> Judged:
        """Only the strongest are judged, since thousands may pass."""
        rows = [np.empty(0, np.int64)]
        for way in (1, -1) if number in self.sample.tested_in(0) else ():
            plain, within = Leads.of(self.statistic, thresholds, number, way, slack)
            leads = within if within.any() else plain
            found = np.flatnonzero(leads)
            rows.append(found[np.argsort(-leads[found].round(4), kind="stable")[:_MOST_MIXED]])
        return judged_rows(
            self.statistic, thresholds, number, np.unique(np.concatenate(rows)), slack
        )

    def candidates(self, number: int, passing: Judged) -> Iterator[Candidate]:
        for place, own in enumerate(self._index.novel[passing.rows]):
            motif = Pattern.of(self._search.viewpoint, self._index.pattern(own))
            yield Candidate(motif, self, passing, place, is_general=False)


class TraitSource:
    def __init__(self, traits: TraitRows, whole: Sample) -> None:
        self._columns = _columns(traits.batch.sample, whole)
        self._traits, self.sample, self.statistic = traits, traits.batch.sample, traits.statistic

    def judged(self, thresholds: Thresholds, number: int, slack: float) -> Judged:
        return judged(self.statistic, thresholds, number, slack)

    def candidates(self, number: int, passing: Judged) -> Iterator[Candidate]:
        # The class has more of a range of numbers, whichever way that range lies.
        marks = list(self._traits.marks(number, passing))
        ways = np.where([isinstance(mark.value, str) for mark in marks], passing.way, 1)
        for place, mark in enumerate(marks):
            passes = bool(passing.passes[place])
            yield Candidate(mark, self, passing._replace(way=ways), place, passes)

    def having(self, candidates: Sequence[Candidate], units: Ints) -> Mask:
        columns = self._columns[units]
        has = [self._in_range(own.mark)[self.sample.unit_places[columns]] for own in candidates]
        return np.array(has) & (columns >= 0)

    def counts(self, mark: Pattern | TraitRange, inside: Mask) -> Group:
        return Group.of(self._in_range(mark), inside)

    def _in_range(self, mark: Pattern | TraitRange) -> Mask:
        assert isinstance(mark, TraitRange)
        return self._traits.batch.having(mark)


Source = MotifSource | MixedSource | TraitSource
