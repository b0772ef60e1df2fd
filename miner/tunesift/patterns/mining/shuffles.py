"""Shuffles of the labels within strata, and the largest deviate that each gives."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats, Ints, Ints32
from tunesift.patterns.mining.tails import ROUNDING

FLOOR = 2.5  # No lead has a smaller deviate. Counting those would be slow.
TALLY_BINS, BINS_TO_ONE = 1000, 100
_DEALT_AT_ONCE, _FEWEST_AT_ONCE = 2**17, 32  # Values, which fit the cache; and shuffles.


def dealt(values: Ints, strata: Ints, count: int, seed: int) -> Ints32:
    """The units' values shuffled within strata, with a column for each shuffle."""
    shuffled, random = np.empty((len(strata), count), np.int32), np.random.default_rng(seed)
    order, bounds = np.argsort(strata, kind="stable"), np.bincount(strata).cumsum().tolist()
    for start, stop in pairwise([0, *bounds]):
        if len(units := order[start:stop]) == 1:
            shuffled[units] = values[units]
            continue
        step = max(_DEALT_AT_ONCE // max(len(units), 1), _FEWEST_AT_ONCE)
        for first in range(0, count, step):
            # NumPy shuffles the machine's own integers fastest.
            own = np.tile(values[units].astype(np.intp), (min(step, count - first), 1))
            shuffled[units, first : first + step] = random.permuted(own, axis=1, out=own).T
    return shuffled


class Shuffles:
    """Random rearrangements of the units within their `strata`. Searches with the same units and
    strata get the same shuffles."""

    def __init__(self, strata: Ints, count: int, seed: int) -> None:
        self.strata, self.count, self.seed = strata, count, seed
        self._orders: Ints32 | None = None

    @property
    def orders(self) -> Ints32:
        """In shuffle k, unit `orders[i, k]` gets the labels of unit i, of the same stratum."""
        # Python 3.11's `cached_property` would let only one thread deal at a time.
        if self._orders is None:
            self._orders = dealt(np.arange(len(self.strata)), self.strata, self.count, self.seed)
        return self._orders

    def ready(self) -> "Shuffles":
        """Deals them now, so that no thread has to."""
        _ = self.orders
        return self

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker deals them again, which is quicker than being sent them."""
        return Shuffles, (self.strata, self.count, self.seed)


class Scanned(NamedTuple):
    """Each shuffle's largest deviate, and a `tally` of the deviates of all shuffles by size. Both
    are exact only beyond the bound that the scan was given."""

    maxima: Floats
    tally: Ints

    @classmethod
    def of(cls, deviates: Floats) -> "Scanned":
        """From every deviate, with a column for each shuffle."""
        return cls(np.abs(deviates).max(axis=0, initial=0), tallied(deviates))

    @classmethod
    def joined(cls, parts: Sequence["Scanned"]) -> "Scanned":
        """From those of successive shuffles."""
        maxima, tallies = zip(*parts, strict=True)
        return cls(np.concatenate(maxima), np.sum(tallies, axis=0))


def tallied(deviates: Floats) -> Ints:
    """How many of the deviates beyond the floor lie in each bin of size."""
    sizes = np.abs(deviates[np.abs(deviates) >= FLOOR])
    bins = np.minimum(sizes * BINS_TO_ONE, TALLY_BINS - 1).astype(np.int64)
    return np.bincount(bins, minlength=TALLY_BINS)


class Maxima:
    """Each shuffle's largest deviate in all the searches that it has been shown.

    Adjusted p-values are exact up to `alpha`. Above it they are only known to be above it.
    """

    def __init__(self, *, alpha: float, permutations: int, seed: int) -> None:
        self._values = np.zeros(permutations)
        self._alpha, self._seed = alpha, seed
        self._latest: Shuffles | None = None
        self._allowed = int(alpha * (permutations + 1) + ROUNDING) - 1

    @property
    def threshold(self) -> float:
        """A deviate is distinctive if it lies further than this from 0."""
        if self._allowed >= len(self._values):
            return 0.0
        return float(np.sort(self._values)[-1 - self._allowed]) * (1 + ROUNDING)

    @property
    def bound(self) -> float:
        """A scan may pass over smaller deviates."""
        return self.threshold

    def adjusted(self, deviates: Floats) -> Floats:
        rising = np.sort(self._values) * (1 + ROUNDING)
        reaching = len(rising) - np.searchsorted(rising, np.abs(deviates))
        return (1 + reaching) / (1 + len(rising))

    def shuffles(self, strata: Ints) -> Shuffles:
        if self._latest is None or not np.array_equal(self._latest.strata, strata):
            self._latest = Shuffles(strata, len(self._values), self._seed)
        return self._latest

    def drop_shuffles(self) -> None:
        self._latest = None

    def raise_to(self, scanned: Scanned) -> None:
        np.maximum(self._values, scanned.maxima, out=self._values)


class FalseShares(Maxima):
    """A lower threshold, for leads: beyond it a shuffle has, on average, at most the share `alpha`
    of the deviates that were `observed`. An adjusted p is the least such share."""

    def __init__(self, *, alpha: float, permutations: int, seed: int) -> None:
        super().__init__(alpha=alpha, permutations=permutations, seed=seed)
        self.observed, self._shuffled = np.zeros((2, TALLY_BINS), np.int64)

    @property
    def _shares(self) -> Floats:
        """For each bin, the least share of false ones among any deviates that include its own."""
        observed, shuffled = (own[::-1].cumsum()[::-1] for own in (self.observed, self._shuffled))
        shares = (1 + shuffled) / (1 + len(self._values)) / np.maximum(observed, 1)
        shares[: int(FLOOR * BINS_TO_ONE)] = 1
        return np.minimum.accumulate(shares)

    @property
    def threshold(self) -> float:
        least = np.flatnonzero(self._shares <= self._alpha).min(initial=TALLY_BINS)
        return min(super().threshold, float(least) / BINS_TO_ONE)

    @property
    def bound(self) -> float:
        return min(super().threshold, FLOOR)

    def adjusted(self, deviates: Floats) -> Floats:
        bins = np.minimum(np.abs(deviates) * BINS_TO_ONE, TALLY_BINS - 1).astype(np.int64)
        adjusted: Floats = np.minimum(super().adjusted(deviates), self._shares[bins])
        return adjusted

    def raise_to(self, scanned: Scanned) -> None:
        super().raise_to(scanned)
        self._shuffled += scanned.tally
