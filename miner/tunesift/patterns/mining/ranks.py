"""A number's ranks within strata, and what they say of each class.

The sum of a class's scores is van Elteren's statistic. It is put on the scale of the motifs' by the
signed root of its likelihood ratio, since a normal deviate would overrate small classes wherever
most tunes share one value.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from statistics import NormalDist

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.patterns.mining.sample import numbered, totals
from tunesift.patterns.mining.shuffles import Scanned, Shuffles
from tunesift.support.parallel import map_in_order

_Z = NormalDist().inv_cdf(0.975)
_TILTS = np.sinh(np.linspace(-6, 6, 241))
_PARTS, _SHUFFLES_AT_ONCE = 4, 64
_OWN_SLOPE = 10  # Units.


def _leads(values: Floats, strata: Ints, *counted: Mask) -> Iterator[Floats]:
    """For each unit, how many of the counted ones in its stratum it is above, less those that it
    is below. There is an array for each way to count."""
    levels = np.unique(values, return_inverse=True)[1]
    _, places = np.unique(strata * len(values) + levels, return_inverse=True)
    for own in counted:
        equal, in_stratum = np.bincount(places, own), np.bincount(strata, own)
        up_to = equal.cumsum()[places] - (in_stratum.cumsum() - in_stratum)[strata]
        yield 2 * up_to - equal[places] - in_stratum[strata]


def _scores(values: Floats, strata: Ints) -> Floats:
    (leads,) = _leads(values, strata, np.ones(len(values), np.bool_))
    return leads / np.bincount(strata)[strata]


def _unexplained(scores: Floats, lengths: Floats, strata: Ints) -> Floats:
    """A large stratum has a slope of its own, and the small ones share one."""
    groups = np.where(np.bincount(strata)[strata] >= _OWN_SLOPE, strata + 1, 0)
    slopes = np.bincount(groups, scores * lengths) / np.maximum(
        np.bincount(groups, lengths**2), 1e-12
    )
    return (scores - slopes[groups] * lengths).round(12)


class RankTest:
    """The test of whether a trait's values rank higher or lower in each class. `members` has a row
    for each class, and a column for each unit. What their `lengths` explain within a stratum is
    taken out: some traits follow length so closely that bins are too coarse."""

    def __init__(
        self, values: Floats, strata: Ints, members: sparse.csr_array, lengths: Floats
    ) -> None:
        sizes = np.bincount(strata)
        self.scores = _unexplained(_scores(values, strata), _scores(lengths, strata), strata)
        self.members = members
        inside = totals(members, strata).tocoo()
        units = sizes[inside.col]
        weights = inside.data * (units - inside.data) / units
        spreads = np.bincount(strata, self.scores**2)[inside.col] / np.maximum(units - 1, 1)
        self._weight, self._variance = (
            np.maximum(np.bincount(inside.row, own, members.shape[0]), 1e-12)[:, None]
            for own in (weights, weights * spreads)
        )
        # A class and its background have opposite deviates, and the smaller has the longer tail.
        self._side = np.where(2 * np.diff(members.indptr) > len(values), -1, 1)[:, None]
        self._means, self._roots = _signed_roots(self.scores)

    def deviates(self) -> Floats:
        return self.deviates_of(self.members @ self.scores[:, None])[:, 0]

    def deviates_of(self, sums: Floats) -> Floats:
        """From the sums of the scores, with a row for each class."""
        sums = sums.round(9)
        roots = np.interp(self._side * sums / self._weight, self._means, self._roots)
        sizes = np.minimum(np.abs(roots) * self._weight**0.5, np.abs(sums) / self._variance**0.5)
        deviates: Floats = np.sign(sums) * sizes
        return deviates


def scanned_together(tests: Sequence[RankTest], shuffles: Shuffles) -> Scanned:
    """The deviates in every shuffle, for traits of the same units and classes."""
    parts = np.array_split(np.arange(shuffles.count), min(_PARTS, shuffles.count))
    scan = partial(_Scan.scanned, _Scan(tests, shuffles.ready()))
    return Scanned.joined([*map_in_order(scan, parts, local="threads", most=_PARTS)])


class _Scan:
    """Adds up all traits' scores at once, first in each group of units with the same classes."""

    def __init__(self, tests: Sequence[RankTest], shuffles: Shuffles) -> None:
        self._tests, self._shuffles = tests, shuffles
        self._scores = np.column_stack([own.scores for own in tests])
        by_unit = tests[0].members.tocsc()
        classes = by_unit.indices.tolist()
        groups = numbered((*classes[a:z],) for a, z in pairwise(by_unit.indptr.tolist()))
        self._order, self._sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        self._classes = by_unit[:, np.unique(groups, return_index=True)[1]].astype(np.float64)

    def scanned(self, numbers: Ints) -> Scanned:
        """The deviates in these successive shuffles."""
        parts = np.array_split(numbers, -(-len(numbers) // _SHUFFLES_AT_ONCE))
        return Scanned.joined([self._at_once(own[0], len(own)) for own in parts])

    def _at_once(self, first: int, count: int) -> Scanned:
        dealt = self._shuffles.orders[self._order, first : first + count].T.ravel()
        starts = np.append(0, np.tile(self._sizes, count)).cumsum(dtype=np.int32)
        shape = len(starts) - 1, len(self._scores)
        sums = sparse.csr_array((np.ones(len(dealt)), dealt, starts), shape) @ self._scores
        by_group = sums.reshape(count, len(self._sizes), -1).transpose(1, 2, 0)
        by_class = self._classes @ by_group.reshape(len(self._sizes), -1)
        each = np.split(by_class, len(self._tests), axis=1)
        return Scanned.of(np.vstack([*map(RankTest.deviates_of, self._tests, each)]))


def _signed_roots(scores: Floats) -> tuple[Floats, Floats]:
    """Rising means, each with the signed root of twice Cramér's rate: how unlikely it is, for
    each score drawn, that a sample has that mean."""
    distinct, counts = np.unique(scores.round(3), return_counts=True)
    distinct = distinct - distinct @ counts / len(scores)
    weights = np.exp(np.outer(_TILTS, distinct)) * counts / len(scores)
    means = weights @ distinct / weights.sum(axis=1)
    rates = np.maximum(_TILTS * means - np.log(weights.sum(axis=1)), 0)
    return np.maximum.accumulate(means), np.sign(_TILTS) * np.sqrt(2 * rates)


def cliffs_delta(values: Floats, inside: Mask, strata: Ints) -> tuple[float, float, float]:
    """Over the strata, by Mantel and Haenszel's weights, with its 95% interval.

    That is Wilson's, for as many pairs as the jackknife's variance or else that by chance allows,
    whichever is fewer. So it keeps a width where the class and the rest do not overlap at all.
    """
    units, own = np.bincount(strata), np.bincount(strata, inside)
    over_rest, over_class = _leads(values, strata, ~inside, inside)
    pairs, wins = own * (units - own), np.bincount(strata, over_rest * inside)
    weight, total = (pairs / units).sum(), (wins / units).sum()
    delta = total / weight

    left = np.maximum(units - 1, 1)[strata]
    lost_wins = np.where(inside, over_rest, -over_class)
    lost_pairs = np.where(inside, (units - own)[strata], own[strata])
    totals_left = total - (wins / units)[strata] + (wins[strata] - lost_wins) / left
    weights_left = weight - (pairs / units)[strata] + (pairs[strata] - lost_pairs) / left
    estimates = totals_left[weights_left > 1e-9] / weights_left[weights_left > 1e-9]
    jackknife = np.var(estimates) * (len(estimates) - 1) if len(estimates) else 0.0

    squares = np.bincount(strata, ((over_rest + over_class) / units[strata]) ** 2)
    by_chance = (pairs / units * squares / np.maximum(units - 1, 1)).sum() / weight**2
    share = _Z**2 * max(by_chance, jackknife / max(1 - delta**2, 1e-9))
    reach = np.sqrt(share * (1 + share - min(delta**2, 1)))
    return float(delta), float((delta - reach) / (1 + share)), float((delta + reach) / (1 + share))


def best_cut(values: Floats, inside: Mask, strata: Ints) -> float:
    """The least value of the range upwards in which the class has the greatest excess of units."""
    excess = inside - (np.bincount(strata, inside) / np.bincount(strata))[strata]
    distinct, places = np.unique(values, return_inverse=True)
    upwards = np.bincount(places, excess)[::-1].cumsum()
    return float(distinct[::-1][upwards.round(9).argmax()])
