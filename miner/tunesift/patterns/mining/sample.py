"""Which tunes a test counts, and which it compares with which.

A *unit* is the one tune that stands for its family. A *stratum* is a set of units that are alike in
their controls' classes, their source and their length. Labels play no part in choosing either.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.model.labels.dimension import Dimension, class_sizes
from tunesift.model.labels.rivals import Rival
from tunesift.model.questions.tunes import (
    LENGTH,
    SOURCE,
    TestedComparison,
)
from tunesift.model.results.finding import (
    CONTROL,
    LEFT_OUT,
    PHRASING,
    TOO_FEW,
    VARIANTS,
    Cause,
    Confounded,
)
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.patterns.mining.classes import Classes

_UNITS_IN_A_BIN = 25
_MOST_BINS = 20
_WIDEST_BIN, _WIDEST_LARGE_BIN = 1.5, 1.25  # Its longest tune over its shortest.
_MANY_VARIANTS = 10
_LITTLE_OVERLAP = 0.2


@dataclass(frozen=True)
class Circumstances:
    """What a test allows for, by tune id. Of a family, the tune with the lowest `lot` counts.

    A tune has two lengths in notes: as played, and without its repeats. By the first alone, a book
    that leaves out repeats would seem to favour every motif. Where phrases matter, tunes
    whose phrases `are_marked` are of another source than those whose phrases are inferred. Where
    each motif or combination needs something else, only tunes that `lack` the same are compared.
    """

    family: Mapping[str, Hashable]
    lot: Mapping[str, bytes]
    length: Mapping[str, tuple[int, int]]
    source: Mapping[str, str]
    controls: Sequence[Dimension] = ()
    rivals: Sequence[Rival] = ()
    are_marked: Mapping[str, bool] | None = None
    lack: Mapping[str, Hashable] | None = None
    _samples: dict[tuple[str, ...], "Sample"] = field(default_factory=dict, init=False, repr=False)

    def sample(
        self, dimension: Dimension, tunes: list[str], question: TestedComparison
    ) -> "Sample":
        """Searches that see the same tunes share one."""
        known = self._samples.get(key := tuple(tunes))
        if known is None or known.dimension is not dimension:
            known = self._samples[key] = Sample.of(dimension, tunes, self, question)
        return known


class Strata(NamedTuple):
    """Each unit's stratum, with lengths taken as `played`, and taken without repeats."""

    played: Ints
    unrepeated: Ints


@dataclass(frozen=True)
class Sample:
    """The tunes of one comparison. `tunes` are all that a search sees, and `units` those that its
    test counts. `factors` gives each unit's group by each thing that the `plain` strata allow for.
    The strata `within` each rival also keep its classes apart, and the `finest` do so before
    any class is merged."""

    dimension: Dimension
    tunes: list[str]
    units: list[str]
    plain: Strata
    factors: Mapping[Cause, Ints]
    within: Mapping[str, Strata] = field(default_factory=dict)
    finest: Mapping[str, Ints] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        dimension: Dimension,
        tunes: list[str],
        known: Circumstances,
        question: TestedComparison,
    ) -> "Sample":
        if not question.is_corrected:
            alike = np.zeros(len(tunes), np.int64)
            return cls(dimension, tunes, tunes, Strata(alike, alike), {})
        first: dict[Hashable, str] = {}
        for tune in sorted(tunes, key=known.lot.__getitem__):
            first.setdefault(known.family[tune], tune)
        units = list(first.values())
        causes = {
            Cause(CONTROL, c.name): numbered(map(c.members.get, units)) for c in known.controls
        }
        if SOURCE not in question.ignore:
            causes[Cause(SOURCE)] = numbered(known.source[tune] for tune in units)
            if known.are_marked is not None:
                causes[Cause(PHRASING)] = numbered(map(known.are_marked.get, units))
        if known.lack is not None:
            causes[Cause(LEFT_OUT)] = numbered(map(known.lack.get, units))
        groups = list(causes.values())
        lengths = np.array([known.length[tune] for tune in units], np.int64).reshape(-1, 2).T
        if LENGTH in question.ignore:
            lengths[:] = 1
        else:
            causes[Cause(LENGTH)] = _cut_by_length(np.zeros(len(units), np.int64), lengths[0])

        def strata(*more: Ints) -> Strata:
            alike = numbered(zip([0] * len(units), *groups, *more, strict=True))
            return Strata(*(_cut_by_length(alike, own) for own in lengths))

        within = {own.name: strata(numbered(map(own.groups.get, units))) for own in known.rivals}
        finest = {r.name: strata(numbered(map(r.finest.get, units))).played for r in known.rivals}
        return cls(dimension, tunes, units, strata(), causes, within, finest)

    @property
    def strata(self) -> Ints:
        return self.plain.played

    @property
    def allows_for_length(self) -> bool:
        return Cause(LENGTH) in self.factors

    @property
    def tests(self) -> list[Strata]:
        """The strata of each test: the plain ones, and then those within each rival."""
        return [self.plain, *self.within.values()]

    def tested_in(self, test: int) -> Collection[int]:
        """The classes that are large enough and, within a rival, can be told from it."""
        return self._tested[test]

    def rivals_tried(self, number: int) -> dict[str, int]:
        """The rivals that a class can be told from, each with its test."""
        return {name: t for t, name in enumerate(self.within, 1) if number in self.tested_in(t)}

    @cached_property
    def _tested(self) -> list[dict[int, None]]:
        large = list(filter(self.classes.is_tested, self.classes.testable))
        members = self.classes.members
        within = (
            [n for n in large if not any(lacks_counterparts(members[n], own) for own in both)]
            for name, strata in self.within.items()
            for both in [(strata.played, self.finest[name])]
        )
        return list(map(dict.fromkeys, (large, *within)))

    @cached_property
    def classes(self) -> Classes:
        """Over the units."""
        return Classes.of(self.dimension, self.units)

    @cached_property
    def unit_places(self) -> Ints:
        """Where each unit stands among the tunes."""
        place = {tune: number for number, tune in enumerate(self.tunes)}
        return np.array([place[unit] for unit in self.units], np.int64)

    @cached_property
    def tune_classes(self) -> Classes:
        return Classes.of(self.dimension, self.tunes)

    def confounded(self) -> tuple[Confounded, ...]:
        """The classes that have next to nothing left to be compared with, by name."""
        found, sizes = [], class_sizes(self.dimension)
        for number, tunes in enumerate(self.tune_classes.members):
            if len(tunes) <= _LITTLE_OVERLAP * sizes[number] and sizes[number] >= FEWEST_UNITS:
                found.append(
                    Confounded(self.dimension.classes[number].label, sizes[number], Cause(LEFT_OUT))
                )
        testable = self.tune_classes.testable if self.units is not self.tunes else []
        is_tiny = all(
            len(self.tune_classes.members[n])
            not in range(FEWEST_UNITS, len(self.tunes) - FEWEST_UNITS + 1)
            for n in testable
        )
        for number in testable:
            members, label = self.classes.members[number], self.dimension.classes[number].label
            size = len(self.tune_classes.members[number])
            units = min(len(members), len(self.units) - len(members))
            if is_tiny:
                found.append(Confounded(label, size, Cause(TOO_FEW)))
            elif units < FEWEST_UNITS:
                if min(size, len(self.tunes) - size) >= _MANY_VARIANTS:
                    found.append(Confounded(label, size, Cause(VARIANTS)))
            elif lacks_counterparts(members, self.strata):
                cause = min(self.factors, key=lambda one: _matched(members, self.factors[one]))
                found.append(Confounded(label, size, cause))
        return tuple(sorted(found))


def numbered(values: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def totals(
    having: sparse.csr_array, groups: Ints, weights: Ints | Floats | None = None
) -> sparse.csr_array:
    """For each row of `having`, a pattern's tunes: how many lie in each group."""
    values = np.ones(len(groups), np.int32) if weights is None else weights
    # With wider indices on one side, SciPy would widen those of the other and of the product.
    indices = groups.astype(np.int32), np.arange(len(groups) + 1, dtype=np.int32)
    return having @ sparse.csr_array((values, *indices))


def lacks_counterparts(members: Ints, groups: Ints) -> bool:
    """Whether at most a fifth of a class, or of the rest, has a unit to be compared with."""
    units = min(len(members), len(groups) - len(members))
    return _matched(members, groups) <= _LITTLE_OVERLAP * units


def _matched(members: Ints, groups: Ints) -> int:
    """How many of a class's units can each be paired with another from outside it, in its group."""
    sizes = np.bincount(groups)
    inside = np.bincount(groups[members], minlength=len(sizes))
    return int(np.minimum(inside, sizes - inside).sum())


def _cut_by_length(groups: Ints, lengths: Ints) -> Ints:
    """Tunes of one group and of equal length always share a bin."""
    order = np.lexsort((lengths, groups))
    rising, is_first = lengths[order], np.diff(groups[order], prepend=-1) > 0
    starts = np.flatnonzero(is_first)
    stops = np.append(starts[1:], len(order))[: len(starts)]
    # Most of a fine control's groups are one bin as they are.
    is_cut = (stops - starts > _UNITS_IN_A_BIN) | (rising[stops - 1] > _WIDEST_BIN * rising[starts])
    for start, stop in zip(starts[is_cut].tolist(), stops[is_cut].tolist(), strict=True):
        own = rising[start:stop]
        count = min(max(round(len(own) / _UNITS_IN_A_BIN), 1), _MOST_BINS)
        cuts = np.unique(own[np.arange(count) * len(own) // count])
        parts = np.split(own, np.searchsorted(own, cuts[1:])) if count > 1 else [own]
        shortest = [length for part in parts for length in _narrowed(part)]
        is_first[start + np.searchsorted(own, shortest)] = True
    bins = np.empty(len(groups), np.int64)
    bins[order] = is_first.cumsum() - 1
    return bins


def _narrowed(rising: Ints) -> list[int]:
    """The shortest length of each part of a bin. The outer bins are wide, and so is the one bin of
    a small group. There a class of long tunes would still be the longer within its own."""
    widest = _WIDEST_LARGE_BIN if len(rising) >= 2 * _UNITS_IN_A_BIN else _WIDEST_BIN
    if rising[-1] <= widest * rising[0]:
        return [rising[0]]
    middle = rising[len(rising) // 2]
    cut = np.searchsorted(rising, middle) or np.searchsorted(rising, middle, side="right")
    return _narrowed(rising[:cut]) + _narrowed(rising[cut:])
