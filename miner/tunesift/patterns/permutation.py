"""The Westfall–Young threshold: how small a p-value gets when the labels mean nothing.

Only the smallest minima matter. So the commonest patterns are tried first, to get a provisional
threshold, and after that a p-value is computed only where a count passes that threshold's bounds.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tunesift.patterns.classes import Classes
from tunesift.patterns.index import PatternIndex
from tunesift.patterns.tails import (
    Floats,
    Ints,
    critical_counts,
    least_testable_support,
    log_factorials,
    lower_tail,
    upper_tail,
)

Ints32 = NDArray[np.int32]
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
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for patterns in _batches(index):
            least = least_testable_support(sizes, bound, log_factorial)
            if not len(patterns := patterns[index.support[patterns] >= least]):
                break
            batch = _Batch(index, patterns)
            scan = partial(batch.minima, orders=orders, bound=bound, log_factorial=log_factorial)
            for found in pool.map(scan, sides.values()):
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
    def __init__(self, index: PatternIndex, patterns: Ints) -> None:
        by_tune = index.tunes[patterns].tocsc()
        self.tune_starts = by_tune.indptr.astype(np.int64)
        self.tune_patterns = by_tune.indices.astype(np.uint16)
        self.support = index.support[patterns]
        self.supports, self.support_place = np.unique(self.support, return_inverse=True)

    def minima(self, side: Ints, orders: Ints32, bound: float, log_factorial: Floats) -> Floats:
        """Each shuffle's smallest p in one class, where that is within `bound`."""
        few, many = critical_counts(len(side), self.supports, min(bound, 0.999999), log_factorial)
        can_be_few = np.flatnonzero(few[self.support_place] >= 0)
        if not len(can_be_few) and (many > np.minimum(self.supports, len(side))).all():
            return np.ones(len(orders))
        found: Floats = _scan(
            orders,
            side,
            self.tune_starts,
            self.tune_patterns,
            self.support,
            many[self.support_place].astype(np.int32),
            few[self.support_place],
            can_be_few,
            log_factorial,
        )
        return found


@njit(cache=True, nogil=True)
def _scan(
    orders: Ints32,
    members: Ints,
    tune_starts: Ints,
    tune_patterns: NDArray[np.uint16],
    support: Ints,
    too_many: Ints32,
    too_few: Ints,
    can_be_few: Ints,
    log_factorial: Floats,
) -> Floats:
    minima = np.ones(len(orders))
    size = len(members)
    lacking = too_many.copy()  # How many more tunes each pattern needs to have too many.
    reached = np.empty(len(support), np.int64)
    sweep = size * len(tune_patterns) * 16 > len(support) * len(tune_starts)
    for shuffle in range(len(orders)):
        order = orders[shuffle]
        hits = 0
        for member in members:
            tune = order[member]
            for pattern in tune_patterns[tune_starts[tune] : tune_starts[tune + 1]]:
                lacking[pattern] -= 1
                if lacking[pattern] == 0:
                    reached[hits] = pattern
                    hits += 1
        smallest = 1.0
        for hit in reached[:hits]:
            count = too_many[hit] - lacking[hit]
            smallest = min(smallest, upper_tail(count, size, support[hit], log_factorial))
        for common in can_be_few:
            count = too_many[common] - lacking[common]
            if count <= too_few[common]:
                smallest = min(smallest, lower_tail(count, size, support[common], log_factorial))
        minima[shuffle] = smallest
        if sweep:
            for place in range(len(lacking)):
                lacking[place] = too_many[place]
        else:
            for member in members:
                tune = order[member]
                for pattern in tune_patterns[tune_starts[tune] : tune_starts[tune + 1]]:
                    lacking[pattern] = too_many[pattern]
    return minima
