"""The Westfall–Young threshold: how small a p-value gets when the labels mean nothing.

Only the smallest minima matter. So the commonest patterns are tried first, to get a provisional
threshold, and after that a p-value is computed only where a count passes that threshold's bounds.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from tunesift.parallel import map_in_order
from tunesift.patterns.classes import Classes
from tunesift.patterns.index import PatternIndex
from tunesift.patterns.scans import LANES, Ints32, scan_by_pattern, scan_by_tune
from tunesift.patterns.tails import (
    Floats,
    Ints,
    critical_counts,
    least_testable_support,
    log_factorials,
)

_SMALL_SHARE = 48  # Below one part in this many of the tunes, a class is quicker to scan by tune.
_TRIAL_CLASSES = 8
_MARGIN = 1e-6  # Keeps the threshold clear of the minimum that it must not reach.


def shuffles(total: int, count: int, seed: int) -> Ints32:
    """In shuffle k, tune `result[k, i]` gets the labels of tune i."""
    identity = np.tile(np.arange(total, dtype=np.int32), (count, 1))
    return np.random.default_rng(seed).permuted(identity, axis=1, out=identity)


def permutation_threshold(
    index: PatternIndex, classes: Classes, *, alpha: float, permutations: int, seed: int
) -> float:
    """The largest p that at most `alpha` of the shuffles' smallest p-values reach."""
    log_factorial = log_factorials(classes.total)
    orders = shuffles(classes.total, permutations, seed)
    # A class and its background have the same two tails, so the smaller stands for both.
    sides = {}
    for number in classes.testable:
        inside = classes.mask(number)
        side = np.flatnonzero(inside if 2 * inside.sum() <= classes.total else ~inside)
        sides[side.tobytes()] = side
    sizes = [len(side) for side in sides.values()]
    minima = np.ones(permutations)
    allowed = min(int(alpha * permutations + 1e-9), permutations - 1)
    bound = 1.0
    by_size = sorted(sides.values(), key=len)
    blocks = [orders[start : start + LANES] for start in range(0, permutations, LANES)]
    batches = list(_batches(index))
    # A trial on the largest classes spares the many small ones a scan under a loose bound.
    trial = [(patterns, by_size[-_TRIAL_CLASSES:]) for patterns in batches[:3]]
    rounds = trial * (len(by_size) > 10 * _TRIAL_CLASSES) + [
        (patterns, by_size) for patterns in batches
    ]
    for patterns, chosen in rounds:
        least = least_testable_support(sizes, bound, log_factorial)
        if not len(patterns := patterns[index.support[patterns] >= least]):
            continue
        scan = partial(
            _Batch(index, patterns, map(len, chosen), bound, log_factorial).minima, chosen
        )
        found = np.concatenate(list(map_in_order(scan, blocks, local="threads")))
        np.minimum(minima, found, out=minima)
        bound = float(np.partition(minima, allowed)[allowed])
    return bound * (1 - _MARGIN)


def _batches(index: PatternIndex) -> Iterator[Ints]:
    """Patterns from common to rare, in batches whose counts fit the processor's cache."""
    novel = np.flatnonzero(index.is_novel())
    ranked = novel[np.argsort(-index.support[novel], kind="stable")]
    start, size = 0, 16
    while start < len(ranked):
        yield ranked[start : start + size]
        start += size
        size = min(size * 16, 2**16)


class _Batch:
    """Patterns by tune and tunes by pattern, with the bounds that `bound` sets for each size."""

    def __init__(
        self,
        index: PatternIndex,
        patterns: Ints,
        sizes: Iterable[int],
        bound: float,
        log_factorial: Floats,
    ) -> None:
        by_pattern = index.tunes[patterns]
        by_tune = by_pattern.tocsc()
        self._by_tune = by_tune.indptr.astype(np.int64), by_tune.indices.astype(np.uint16)
        self._by_pattern = by_pattern.indptr.astype(np.int64), by_pattern.indices.astype(np.uint32)
        self._support, self._log_factorial = index.support[patterns], log_factorial
        supports, self._place = np.unique(self._support, return_inverse=True)
        self._bounds = {}
        for size in set(sizes):
            few, many = critical_counts(size, supports, min(bound, 0.999999), log_factorial)
            if (few >= 0).any() or (many <= np.minimum(supports, size)).any():
                self._bounds[size] = few, many.astype(np.int32)

    def minima(self, sides: Sequence[Ints], orders: Ints32) -> Floats:
        """Each shuffle's smallest p in any class, where that is within the bound."""
        minima = np.ones(len(orders))
        for size, same in groupby((side for side in sides if len(side) in self._bounds), len):
            few, many = self._bounds[size]
            few, many = few[self._place], many[self._place]
            can_be_few = np.flatnonzero(few >= 0)
            for side in same:
                if size * _SMALL_SHARE > orders.shape[1]:
                    found = scan_by_pattern(
                        orders, side, *self._by_pattern, many, few, self._log_factorial
                    )
                else:
                    found = scan_by_tune(
                        orders,
                        side,
                        *self._by_tune,
                        self._support,
                        many,
                        few,
                        can_be_few,
                        self._log_factorial,
                    )
                np.minimum(minima, found, out=minima)
        return minima
