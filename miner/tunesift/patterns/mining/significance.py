"""The two tests of whether a class has a pattern too often or too seldom."""

from functools import cache

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.mining.bounds import critical_counts
from tunesift.patterns.mining.deviates import fill_deviates, straying
from tunesift.patterns.mining.judgement import NOTHING, Judged, unchecked
from tunesift.patterns.mining.margins import Margins, lists_of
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
        self._observed: dict[int, tuple[float, dict[int, Ints]]] = {}

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        sample = self.sample
        sides = [sample.classes.members[number] for number in sample.tested_in(test)]
        raise_maxima(maxima, self._values, sides, sample.tests[test].played)

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        observed = self._observed.get(test)
        if not observed or observed[0] != threshold:
            self._observed[test] = observed = (
                threshold,
                self._of_every_class(test, float(threshold)),
            )
        return observed[1][number]

    def _of_every_class(self, test: int, threshold: float) -> dict[int, Ints]:
        """All at once, so that the large tables which this takes need not be kept."""
        values, sample = self._values, self.sample
        by_unit, margins = lists_of(values.tocsc()), Margins(values, sample.tests[test].played)
        by_support = np.argsort(np.diff(values.indptr), kind="stable")
        supports = np.diff(values.indptr)[by_support].astype(np.int64)
        zeros, found = np.zeros(len(supports), np.int32), np.empty(len(supports) + 1, np.int64)

        def beyond(members: Ints) -> Ints:
            side = margins.side(members)
            common = by_support[
                np.searchsorted(supports, margins.support_for(LEAST_EXCESS, side)) :
            ]
            side = margins.summed(side, most_steps=margins.steps_for(common))
            zeros.fill(0)
            return np.sort(
                found[: straying(members, by_unit, common, side, threshold, zeros, found)]
            )

        return {number: beyond(sample.classes.members[number]) for number in sample.tested_in(test)}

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
