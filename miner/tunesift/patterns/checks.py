"""Checks on findings. Each gives a p-value; none changes which findings exist.

`having` has a row for each pattern and a column for each tune; `inside` marks the class's tunes.
"""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import chdtrc, ndtr

from tunesift.patterns.classes import Classes
from tunesift.patterns.tails import Floats, Ints, log_factorials, lower_tail, upper_tail

Mask = NDArray[np.bool_]
CHECK_LIMIT = 0.001


def evenness(having: sparse.csr_array, inside: Mask, classes: Classes) -> Floats:
    """χ² test of each pattern's background tunes against the sizes of the top-level classes."""
    groups = [classes.members[top][~inside[classes.members[top]]] for top in classes.top_level]
    groups = [group for group in groups if len(group)]
    if len(groups) < 2:
        return np.ones(having.shape[0])
    sizes = np.array([len(group) for group in groups])
    grouping = sparse.csc_array(
        (np.ones(sizes.sum()), np.concatenate(groups), np.append(0, sizes.cumsum())),
        shape=(classes.total, len(groups)),
    )
    observed = (having @ grouping).toarray()
    expected = observed.sum(axis=1, keepdims=True) * sizes / sizes.sum()
    statistic = ((observed - expected) ** 2 / np.maximum(expected, 1e-300)).sum(axis=1)
    p: Floats = chdtrc(len(groups) - 1, statistic)
    return p


def length_deciles(lengths: Ints) -> Ints:
    """Tunes of equal length always share a stratum."""
    return np.searchsorted(np.quantile(lengths, np.arange(1, 10) / 10), lengths).astype(np.int64)


def strata_of(values: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _totals(having: sparse.csr_array, groups: Ints) -> sparse.csr_array:
    """How many of each group's tunes have each pattern."""
    rows = np.arange(len(groups) + 1)
    return having @ sparse.csr_array((np.ones(len(groups)), groups, rows))


def within_strata(having: sparse.csr_array, inside: Mask, strata: Ints, *, is_anti: bool) -> Floats:
    """One-sided Cochran–Mantel–Haenszel test, with no continuity correction."""
    total = np.bincount(strata).astype(np.float64)
    share = np.bincount(strata, inside) / np.maximum(total, 1)
    spread = share * (1 - share) / np.maximum(total - 1, 1)
    support = _totals(having, strata)
    excess = having @ inside.astype(np.float64) - support @ share
    variance = support @ (spread * total) - (support * support) @ spread
    z = np.divide(
        excess, np.sqrt(np.abs(variance)), out=np.zeros(len(excess)), where=variance > 1e-9
    )
    return np.where(variance > 1e-9, ndtr(z if is_anti else -z), 1.0)


def counting_families_once(
    having: sparse.csr_array, inside: Mask, family: Ints, *, is_anti: bool
) -> Floats:
    """The p-value with each family as one tune in the class and one in the background.

    A family has a pattern if any of its tunes on that side has.
    """
    units, unit_of = np.unique(2 * family + inside, return_inverse=True)
    unit_inside = units % 2
    has = (_totals(having, unit_of) > 0).astype(np.int64)
    tail, table = lower_tail if is_anti else upper_tail, log_factorials(len(units))
    size = int(unit_inside.sum())
    counts = zip((has @ unit_inside).tolist(), has.sum(axis=1).tolist(), strict=True)
    return np.array([tail(count, size, support, table) for count, support in counts])
