"""The default test's statistic.

It is the signed root of the G statistic of a pattern's and a class's 2 × 2 table, against expected
counts summed over the strata, and reads like a normal deviate. Shuffling within strata changes
nothing of the table but `count`, the class's units that have the pattern.
"""

from typing import Any

import numpy as np

from tunesift.model.arrays import Floats

# A smaller excess or lack is no evidence. So only what has `FEWEST_UNITS` can be tested.
LEAST_EXCESS = 2 - 1e-9
# Taken off every excess. Otherwise rare patterns, which are by far the most, set the threshold.
DISCOUNT = 1.0


def signed_root(excess: Any, expected: Any, size: Any, support: Any, total: Any) -> Any:
    """For numbers or arrays, where the excess over the expected count is at least the least."""
    excess = excess - np.copysign(DISCOUNT, excess)
    others, rest = size - expected, support - expected
    neither = total - size - rest
    half = (
        (expected + excess) * np.log1p(excess / expected)
        + (others - excess) * np.log1p(-excess / others)
        + (rest - excess) * np.log1p(-excess / rest)
        + (neither + excess) * np.log1p(excess / neither)
    )
    return np.copysign(np.sqrt(2 * half), excess)


def deviates_of_margins(excess: Floats, *margins: Floats) -> Floats:
    """As `signed_root` for arrays, with 0 where an excess is less than the least."""
    is_evidence, deviates = np.abs(excess) >= LEAST_EXCESS, np.zeros(excess.shape)
    deviates[is_evidence] = signed_root(
        excess[is_evidence], *(np.broadcast_to(own, excess.shape)[is_evidence] for own in margins)
    )
    return deviates


def weaker(first: Floats, second: Floats) -> Floats:
    """Of each two deviates the one nearer 0, or 0 if they point different ways."""
    return np.sign(first) * np.clip(np.sign(first) * second, 0, np.abs(first))
