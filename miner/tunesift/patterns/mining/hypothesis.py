"""One pattern, named beforehand, tested in every class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.melody.pattern import Pattern
from tunesift.model.questions.tunes import ANTIPATTERN, PATTERN
from tunesift.model.results.finding import Finding
from tunesift.patterns.mining.effects import Tables, odds_ratios
from tunesift.patterns.mining.judgement import judged
from tunesift.patterns.mining.sample import totals
from tunesift.patterns.mining.search import Association, Search
from tunesift.patterns.mining.shuffles import Maxima, Scanned, dealt
from tunesift.patterns.mining.statistic import deviates_of_margins, weaker
from tunesift.patterns.mining.thresholds import Thresholds


class _OnePattern:
    """The `Statistic` of one pattern. It does without the compiled loops, which would take longer
    to load than this takes to run."""

    def __init__(self, search: Search, pattern: Pattern) -> None:
        self.search, self.sample = search, (sample := search.sample)
        self.in_tunes: Mask = search.having([pattern]).toarray()[0] > 0
        self._has = has = self.in_tunes[sample.unit_places].astype(np.int64)
        members = sample.classes.matrix
        self.by_test = [
            weaker(*(_deviates(members, has, own, (members @ has)[:, None])[:, 0] for own in both))
            for both in sample.tests
        ]

    def values_of(self, rows: Ints) -> sparse.csr_array:
        return sparse.csr_array(self._has[None][rows])

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        shuffles = maxima.shuffles(self.sample.tests[test].played)
        members = self.sample.classes.matrix[np.fromiter(self.sample.tested_in(test), np.int64)]
        counts = members @ dealt(self._has, shuffles.strata, shuffles.count, shuffles.seed)
        maxima.raise_to(Scanned.of(_deviates(members, self._has, shuffles.strata, counts)))

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        return np.flatnonzero(np.abs(self.by_test[test][[number]]) > threshold)

    def deviates(self, test: int, number: int, rows: Ints) -> Floats:
        return self.by_test[test][[number]][rows]


def weigh_pattern(searches: Sequence[Search], pattern: Pattern) -> list[list[Finding]]:
    """For each search, the pattern's figures in each class that has tunes, distinctive or not.
    `p_adjusted` allows for the number of classes in all searches."""
    statistics = [_OnePattern(search, pattern) for search in searches]
    thresholds = Thresholds(statistics, searches[0].question)
    return [list(_in_each_class(own, pattern, thresholds)) for own in statistics]


def _deviates(members: sparse.csr_array, has: Ints, strata: Ints, counts: Ints) -> Floats:
    """As `deviates.deviate`, for one pattern and a row of `counts` for each class."""
    inside = totals(members, strata).tocoo()
    units, having = np.bincount(strata)[inside.col], np.bincount(strata, has)[inside.col]
    is_mixed = inside.data < units

    def summed(values: Floats) -> Floats:
        return np.bincount(inside.row, values, members.shape[0]).astype(np.float64)[:, None]

    expected = having * inside.data / units
    excess = counts - summed(expected)
    margins = (summed(own * is_mixed) for own in (expected, inside.data, having, units))
    return deviates_of_margins(excess, *margins)


def _in_each_class(one: _OnePattern, pattern: Pattern, thresholds: Thresholds) -> Iterator[Finding]:
    search, sample, has = one.search, one.sample, one.in_tunes
    members = sample.tune_classes.matrix
    tables = [
        Tables.of(sample.classes.matrix, has[sample.unit_places], own.played, rows_are_classes=True)
        for own in sample.tests
    ]
    ways = np.where(tables[0].summed(tables[0].excess_and_variance()[0]) < 0, -1, 1)
    odds, adjusted = list(map(odds_ratios, tables)), thresholds.rounds[0].adjusted(one.by_test[0])
    is_far = (thresholds.levels[: len(tables)] < np.abs(one.by_test).T).any(axis=1)
    checks = {}
    for number in np.flatnonzero(is_far).tolist():
        if len((passing := judged(one, thresholds, number)).rows):
            ways[number], adjusted[number] = passing.way[0], passing.p_adjusted[0]
            odds[0][number], checks[number] = (
                odds[passing.test[0]][number],
                passing.checks(0, sample),
            )
    controls = [g.compare(members, has, ways, rows_are_classes=True) for g in search.groupings]
    counts, support = (members @ has).tolist(), int(has.sum())
    for number, (own, p, *compared) in enumerate(
        zip(odds[0].tolist(), adjusted.tolist(), *controls, strict=True)
    ):
        if len(sample.tune_classes.members[number]):
            kind = PATTERN if ways[number] > 0 else ANTIPATTERN
            association = Association(
                kind, number, pattern.features, p, own, checks.get(number, {})
            )
            finding = search.finding(association, counts[number], support)
            yield (
                replace(finding, controls=tuple(c.table for c in compared)) if compared else finding
            )
