"""The counts that are significant by the paper's test. The terms are those of `tails`."""

from bisect import bisect_left

import numpy as np

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.mining.tails import ROUNDING, upper_tail
from tunesift.support.compiling import compiled, inlined

_upper_tail = inlined(upper_tail)


@compiled
def _fill_least_significant(
    size: int, supports: Ints, threshold: float, log_factorial: Floats, least: Ints
) -> None:
    count = 0
    for place in range(len(supports)):
        # The count never falls as the support rises, and a count up to the mean is no surprise.
        if threshold < 0.25:
            count = max(count, size * supports[place] // (len(log_factorial) - 1))
        while _upper_tail(count, size, supports[place], log_factorial) > threshold:
            count += 1
        least[place] = count


def critical_counts(
    size: int, supports: Ints, threshold: float, log_factorial: Floats
) -> tuple[Ints, Ints]:
    """For each of the rising supports, the most that is too few and the least that is too many.

    Where no count is significant, the bound is one that cannot be reached.
    """
    threshold *= 1 + ROUNDING
    others = len(log_factorial) - 1 - size
    too_many, of_others = np.empty((2, len(supports)), np.int64)
    _fill_least_significant(size, supports, threshold, log_factorial, too_many)
    _fill_least_significant(others, supports, threshold, log_factorial, of_others)
    return supports - of_others, too_many


def least_testable_support(sizes: list[int], threshold: float, log_factorial: Floats) -> int:
    """Tarone's bound: no rarer pattern can reach the threshold in a class of one of these sizes."""
    total = len(log_factorial) - 1
    sides = sorted(min(size, total - size) for size in sizes)
    for support in range(1, sides[-1] + 1):
        # The most surprising table has every occurrence in the smallest group that can hold them.
        side = sides[bisect_left(sides, support)]
        if upper_tail(support, side, support, log_factorial) <= threshold * (1 + ROUNDING):
            return support
    return total + 1
