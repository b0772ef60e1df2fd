"""Exact tails of the hypergeometric distribution.

Throughout, `size` of `total` tunes are in the class, `support` tunes have the pattern, and
`count` of those are in the class. `log_factorial` has `total + 1` entries.
"""

import math

import numpy as np

from tunesift.model.arrays import Floats

# Tables that are equally unlikely must fall on the same side of a threshold despite rounding.
ROUNDING = 1e-9


def log_factorials(total: int) -> Floats:
    return np.array([math.lgamma(number + 1) for number in range(total + 1)])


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


def lower_tail(count: int, size: int, support: int, log_factorial: Floats) -> float:
    """Pr(X <= count): as unlikely as the background having the rest."""
    return upper_tail(support - count, len(log_factorial) - 1 - size, support, log_factorial)
