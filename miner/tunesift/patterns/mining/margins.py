"""The margins of a class's 2 × 2 table with each pattern, summed over the strata."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.mining.sample import totals
from tunesift.support.compiling import compiled, inlined

Lists = tuple[Ints, NDArray[np.uint32]]  # Where each list starts, and all of them end to end.

_FIXED, _EXPECTED, _SUPPORT = range(3)
_SAMPLED = 1000
_NOT_SUMMED = np.empty((0, 3))


class Spread(NamedTuple):
    """A compressed sparse matrix: row r has its `places` and `counts` from `starts[r]` on."""

    starts: Ints
    places: NDArray[np.uint32]
    counts: NDArray[np.int32]


def lists_of(matrix: sparse.csr_array | sparse.csc_array) -> Lists:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False).view(
        np.uint32
    )


def _spread_of(matrix: sparse.csr_array) -> Spread:
    return Spread(*lists_of(matrix), matrix.data.astype(np.int32, copy=False))


class Table(NamedTuple):
    """The margins over the strata that have units both in and outside the class. In the others,
    `fixed` of the class's units have the pattern in every shuffle."""

    fixed: float
    expected: float
    size: float
    support: float
    total: float


class Side(NamedTuple):
    """A class, which has `size` of the `total` units in the strata that it shares with others.

    `weights` says for each stratum what a unit with a pattern adds to a `Table`'s `fixed`,
    `expected` and `support`. `sums` has those three for every pattern, or else is empty, and they
    are added up `by_pattern` when asked for.
    """

    weights: Floats
    size: float
    total: float
    by_pattern: Spread
    sums: Floats


class Margins:
    """How many units of each stratum have each pattern. `having` has a row for each pattern."""

    def __init__(self, having: sparse.csr_array, strata: Ints) -> None:
        self._totals, self._strata = totals(having, strata), strata
        self._sizes, self._by_pattern = np.bincount(strata), _spread_of(self._totals)

    @cached_property
    def _by_stratum(self) -> Spread:
        return _spread_of(self._totals.T.tocsr())

    def side(self, members: Ints) -> Side:
        inside = np.bincount(self._strata[members], minlength=len(self._sizes))
        is_whole = inside == self._sizes
        mixed = (inside > 0) & ~is_whole
        weights = np.column_stack([is_whole, mixed * inside / self._sizes, mixed])
        size, total = float(inside @ mixed), float(self._sizes @ mixed)
        return Side(weights, size, total, self._by_pattern, _NOT_SUMMED)

    def steps_for(self, patterns: Ints) -> int:
        """About what it takes to add up the tables of these patterns, one by one."""
        starts, stride = self._by_pattern.starts, len(patterns) // _SAMPLED + 1
        return stride * int((starts[patterns[::stride] + 1] - starts[patterns[::stride]]).sum())

    def summed(self, side: Side, *, most_steps: float) -> Side:
        """The side with its `sums`, unless those take more steps. They take few where a class has
        units in only a few small strata."""
        strata, patterns = np.flatnonzero(side.weights.any(axis=1)), self._totals.shape[0]
        if (
            patterns > most_steps
            or patterns + np.diff(self._by_stratum.starts)[strata].sum() > most_steps
        ):
            return side
        _add_up(strata, self._by_stratum, side.weights, sums := np.zeros((patterns, 3)))
        return side._replace(sums=sums)

    def support_for(self, expected: float, side: Side) -> int:
        """The least support at which the class can be expected to have a pattern so many times, in
        the strata that it shares with others."""
        shares = side.weights[:, _EXPECTED]
        order = np.argsort(-shares)[: np.count_nonzero(shares)]
        # At the most, a pattern's units fill the strata of which the class has the largest shares.
        units = np.append(0, self._sizes[order].cumsum())
        most = np.append(0, (self._sizes * shares)[order].round().cumsum())
        return int(np.interp(expected, most, units, right=len(self._strata) + 1))


@compiled
def _add_up(strata: Ints, by_stratum: Spread, weights: Floats, sums: Floats) -> None:
    for stratum in strata:
        for entry in range(by_stratum.starts[stratum], by_stratum.starts[stratum + 1]):
            pattern, having = by_stratum.places[entry], by_stratum.counts[entry]
            for margin in range(3):
                sums[pattern, margin] += having * weights[stratum, margin]


@inlined
def table_of(pattern: int, side: Side) -> Table:
    if len(side.sums):
        fixed, expected = side.sums[pattern, _FIXED], side.sums[pattern, _EXPECTED]
        return Table(fixed, expected, side.size, side.sums[pattern, _SUPPORT], side.total)
    fixed = expected = support = 0.0
    starts, places, counts = side.by_pattern
    for entry in range(np.uint64(starts[pattern]), np.uint64(starts[pattern + 1])):
        stratum, having = places[entry], counts[entry]
        fixed += having * side.weights[stratum, _FIXED]
        expected += having * side.weights[stratum, _EXPECTED]
        support += having * side.weights[stratum, _SUPPORT]
    return Table(fixed, expected, side.size, support, side.total)
