"""The two tests of whether a class has a pattern too often or too seldom."""

from functools import cache, cached_property

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.mining.bounds import critical_counts
from tunesift.patterns.mining.deviates import fill_deviates, straying
from tunesift.patterns.mining.judgement import NOTHING, Judged, unchecked
from tunesift.patterns.mining.margins import Margins, Spread, spread_of
from tunesift.patterns.mining.permutation import raise_maxima
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.shuffles import Maxima
from tunesift.patterns.mining.statistic import LEAST_EXCESS, weaker
from tunesift.patterns.mining.tails import log_factorials


class PapersTest:
    """The paper's test, which holds each hypergeometric tail against `alpha`. `having` has a row
    for each pattern."""

    def __init__(self, having: sparse.csr_array, sample: Sample, alpha: float) -> None:
        self._by_tune, self._sample = having.tocsc(), sample
        self._supports, self._place = np.unique(np.diff(having.indptr), return_inverse=True)
        supports, table = self._supports.astype(np.int64), log_factorials(having.shape[1])
        self._bounds = cache(lambda size: critical_counts(size, supports, alpha, table))

    def distinctive(self, number: int) -> Judged:
        members = self._sample.classes.members[number]
        too_few, too_many = self._bounds(len(members))
        if (too_few < 0).all() and (too_many > np.minimum(self._supports, len(members))).all():
            return NOTHING
        counts = np.bincount(self._by_tune[:, members].indices, minlength=len(self._place))
        few = np.flatnonzero(counts <= too_few[self._place])
        many = np.flatnonzero(counts >= too_many[self._place])
        return unchecked(np.append(few, many), np.repeat([-1, 1], [len(few), len(many)]))


class Presence:
    """The default test's `Statistic` for things that a unit has or lacks. `values` has a row for
    each."""

    def __init__(self, values: sparse.csr_array, sample: Sample) -> None:
        self._values, self.sample = values, sample
        self._by_support = np.argsort(np.diff(values.indptr), kind="stable")
        self._supports = np.diff(values.indptr)[self._by_support].astype(np.int64)
        self._margins: dict[int, Margins] = {}

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        sample = self.sample
        sides = [sample.classes.members[number] for number in sample.tested_in(test)]
        raise_maxima(maxima, self._values, sides, sample.tests[test].played)

    @cached_property
    def _by_unit(self) -> Spread:
        return spread_of(self._values.T.tocsr())

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        members, strata = self.sample.classes.members[number], self.sample.tests[test].played
        if test not in self._margins:
            self._margins[test] = Margins(self._values, strata)
        side = (margins := self._margins[test]).side(members)
        rare = np.searchsorted(self._supports, margins.support_for(LEAST_EXCESS, side))
        common, found = self._by_support[rare:], np.empty(len(self._supports) + 1, np.int64)
        side = margins.summed(side, most_steps=margins.steps_for(common))
        zeros = np.zeros(len(found), np.int32)
        count = straying(members, self._by_unit, common, side, float(threshold), zeros, found)
        return np.sort(found[:count])

    def values_of(self, rows: Ints) -> sparse.csr_array:
        return self._values[rows]

    def deviates(self, test: int, number: int, rows: Ints) -> Floats:
        return stratified_deviates(self._values[rows], self.sample, test, number)


def stratified_deviates(having: sparse.csr_array, sample: Sample, test: int, number: int) -> Floats:
    """For each row of units, the weaker of its two deviates in one of a sample's tests."""
    counts = having @ sample.classes.mask(number).astype(np.float64)
    both = counts, counts.copy()
    for own, strata in zip(both, sample.tests[test], strict=True):
        fill_deviates(own, Margins(having, strata).side(sample.classes.members[number]))
    return weaker(*both)
