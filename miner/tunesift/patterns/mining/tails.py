"""Exact tails of the hypergeometric distribution, compiled for use in the search loops.

Throughout, `size` of `total` tunes are in the class, `support` tunes have the pattern, and
`count` of those are in the class. `log_factorial` has `total + 1` entries.
"""

import math
from bisect import bisect_left

import numpy as np
from numba import njit
from scipy.special import gammaln

from tunesift.model.arrays import Floats, Ints

# Tables that are equally unlikely must fall on the same side of a threshold despite rounding.
ROUNDING = 1e-9


def log_factorials(total: int) -> Floats:
    table: Floats = gammaln(np.arange(total + 1) + 1.0)
    return table


@njit(cache=True, nogil=True)
def upper_tail(count: int, size: int, support: int, log_factorial: Floats) -> float:
    """Pr(X >= count)."""
    total = len(log_factorial) - 1
    if count <= max(0, size + support - total):
        return 1.0
    if count > min(size, support):
        return 0.0
    # Sum away from the mode, where the terms shrink; below it, that gives the other tail.
    is_bulk = count * total <= size * support
    if is_bulk:
        count, size = support - count + 1, total - size
    rest = total - size - support
    log_first = (
        (log_factorial[size] - log_factorial[count] - log_factorial[size - count])
        + (
            log_factorial[total - size]
            - log_factorial[support - count]
            - log_factorial[rest + count]
        )
        - (log_factorial[total] - log_factorial[support] - log_factorial[total - support])
    )
    term = terms = 1.0
    for x in range(count, min(size, support)):
        term *= (size - x) * (support - x) / ((x + 1.0) * (rest + x + 1.0))
        terms += term
        if term < 1e-17 * terms:
            break
    tail = math.exp(log_first + math.log(terms))
    return 1.0 - tail if is_bulk else tail


@njit(cache=True, nogil=True)
def lower_tail(count: int, size: int, support: int, log_factorial: Floats) -> float:
    """Pr(X <= count): as unlikely as the background having the rest."""
    tail: float = upper_tail(support - count, len(log_factorial) - 1 - size, support, log_factorial)
    return tail


@njit(cache=True, nogil=True)
def _least_significant_counts(
    size: int, supports: Ints, threshold: float, log_factorial: Floats
) -> Ints:
    least = np.empty(len(supports), np.int64)
    count = 0
    for place in range(len(supports)):
        # The count never falls as the support rises, and a count up to the mean is no surprise.
        if threshold < 0.25:
            count = max(count, size * supports[place] // (len(log_factorial) - 1))
        while upper_tail(count, size, supports[place], log_factorial) > threshold:
            count += 1
        least[place] = count
    return least


def critical_counts(
    size: int, supports: Ints, threshold: float, log_factorial: Floats
) -> tuple[Ints, Ints]:
    """For each of the rising supports, the most that is too few and the least that is too many.

    Where no count is significant, the bound is one that cannot be reached.
    """
    threshold *= 1 + ROUNDING
    others = len(log_factorial) - 1 - size
    too_many = _least_significant_counts(size, supports, threshold, log_factorial)
    return supports - _least_significant_counts(
        others, supports, threshold, log_factorial
    ), too_many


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
