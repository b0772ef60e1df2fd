"""The default test's statistic for each pattern, compiled for use in the loops over shuffles."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.mining.statistic import LEAST_EXCESS, signed_root

_signed_root = njit(cache=True, nogil=True, error_model="numpy")(signed_root)


class Side(NamedTuple):
    """A class: `inside` of each stratum's `sizes` units are its own. In the strata that also have
    other units, it has `size` of `total`."""

    inside: Floats
    sizes: Floats
    size: float
    total: float


def side_of(members: Ints, strata: Ints) -> Side:
    sizes = np.bincount(strata).astype(np.float64)
    inside = np.bincount(strata[members], minlength=len(sizes)).astype(np.float64)
    mixed = (inside > 0) & (inside < sizes)
    return Side(inside, sizes, float(inside[mixed].sum()), float(sizes[mixed].sum()))


def support_for(expected: float, side: Side) -> int:
    """The class is expected to have fewer than so many of any pattern with less support."""
    return int(expected / (side.inside / np.maximum(side.sizes, 1)).max())


class Spread(NamedTuple):
    """How many units of each stratum have each pattern, as a compressed sparse matrix."""

    starts: Ints
    places: NDArray[np.int32]
    counts: NDArray[np.int32]


class Table(NamedTuple):
    """The margins over the strata that have units both in and outside the class. In the others,
    `fixed` of the class's units have the pattern in every shuffle."""

    fixed: float
    expected: float
    size: float
    support: float
    total: float


@njit(cache=True, nogil=True, error_model="numpy")
def table_of(pattern: int, by_pattern: Spread, side: Side) -> Table:
    fixed = expected = support = 0.0
    for entry in range(by_pattern.starts[pattern], by_pattern.starts[pattern + 1]):
        stratum, having = by_pattern.places[entry], by_pattern.counts[entry]
        own, units = side.inside[stratum], side.sizes[stratum]
        if own == units:
            fixed += having
        elif own:
            expected += own * having / units
            support += having
    return Table(fixed, expected, side.size, support, side.total)


@njit(cache=True, nogil=True, error_model="numpy")
def deviate(count: float, table: Table) -> float:
    excess = count - table.fixed - table.expected
    if abs(excess) < LEAST_EXCESS:
        return 0.0
    root: float = _signed_root(excess, table.expected, table.size, table.support, table.total)
    return root


@njit(cache=True, nogil=True, error_model="numpy")
def critical_count(table: Table, bound: float, way: int) -> int:
    """The count nearest the expected whose deviate reaches `bound`, above it (`way` 1) or below it
    (-1). If there is none, a count that cannot occur."""
    if way > 0:
        far = round(table.fixed + min(table.size, table.support))
    else:
        far = round(table.fixed + max(table.size + table.support - table.total, 0))
    reach = abs(deviate(far, table))
    if reach == 0 or reach < bound:
        return 2**30 * way
    near = round(table.fixed + table.expected)
    while abs(far - near) > 1:
        middle = (far + near) // 2
        reach = abs(deviate(middle, table))
        if reach and reach >= bound:
            far = middle
        else:
            near = middle
    return far


@njit(cache=True, nogil=True, error_model="numpy")
def deviates(patterns: Ints, counts: Ints, by_pattern: Spread, side: Side) -> Floats:
    found = np.empty(len(patterns))
    for place, pattern in enumerate(patterns):
        found[place] = deviate(counts[place], table_of(pattern, by_pattern, side))
    return found
