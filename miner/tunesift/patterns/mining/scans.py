"""Compiled loops that find each shuffle's largest deviate in one class, if it reaches a bound.

In shuffle k, unit `orders[i, k]` gets the labels of unit i. A deviate is computed only where a
count reaches `too_many` or `too_few`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints, Ints32
from tunesift.patterns.mining.deviates import (
    Side,
    Spread,
    critical_count,
    deviate,
    expected_counts,
    table_of,
)
from tunesift.patterns.mining.statistic import LEAST_EXCESS

LANES = 256
_BYTE_LOAD = 252  # Units that can be added before a byte might overflow.


@njit(cache=True, nogil=True, error_model="numpy")
def scan_by_unit(
    orders: Ints32,
    members: Ints,
    unit_starts: Ints,
    unit_patterns: NDArray[np.uint16],
    by_pattern: Spread,
    by_stratum: Spread,
    side: Side,
    bound: float,
) -> Floats:
    """For a small class: add up its units' patterns, one shuffle at a time.

    Few patterns ever exceed their expected count by much. So `too_many` starts just above it, and
    rises whenever a count proves too little.
    """
    maxima, dealt = np.zeros(orders.shape[1]), orders[members].T.copy()
    patterns = len(by_pattern.starts) - 1
    expected = expected_counts(patterns, by_stratum, side)
    too_many = np.empty(patterns, np.int32)
    too_few, can_be_few, common = np.empty(patterns, np.int32), np.empty(patterns, np.int64), 0
    for pattern in range(patterns):
        too_many[pattern] = int(expected[pattern] + LEAST_EXCESS) + 1
        if expected[pattern] >= LEAST_EXCESS:
            few = critical_count(table_of(pattern, by_pattern, side), bound, -1)
            if few >= 0:
                too_few[common], can_be_few[common] = few, pattern
                common += 1
    lacking = too_many.copy()  # How many more units each pattern needs to have too many.
    reached = np.empty(patterns, np.uint16)
    sweep = len(members) * len(unit_patterns) * 24 > patterns * len(unit_starts)
    for shuffle in range(len(dealt)):
        hits = 0
        for member in range(len(members)):
            unit = np.uint32(dealt[shuffle, member])
            for entry in range(np.uint64(unit_starts[unit]), np.uint64(unit_starts[unit + 1])):
                own = unit_patterns[entry]
                lacking[own] -= 1
                if lacking[own] == 0:
                    reached[hits] = own
                    hits += 1
        largest = 0.0
        for place in range(common):
            rare = can_be_few[place]
            count = too_many[rare] - lacking[rare]
            if count <= too_few[place]:
                largest = max(largest, -deviate(count, table_of(rare, by_pattern, side)))
        for place in range(hits):
            hit = reached[place]
            count, table = too_many[hit] - lacking[hit], table_of(hit, by_pattern, side)
            reach = deviate(count, table)
            largest = max(largest, reach)
            if reach < bound:
                too_many[hit] = count + 1
        maxima[shuffle] = largest
        if sweep:
            for place in range(len(lacking)):
                lacking[place] = too_many[place]
        else:
            for member in range(len(members)):
                unit = np.uint32(dealt[shuffle, member])
                for entry in range(np.uint64(unit_starts[unit]), np.uint64(unit_starts[unit + 1])):
                    lacking[unit_patterns[entry]] = too_many[unit_patterns[entry]]
    return maxima


@njit(cache=True, nogil=True, error_model="numpy")
def scan_by_pattern(
    orders: Ints32,
    members: Ints,
    pattern_starts: Ints,
    pattern_units: NDArray[np.uint32],
    by_pattern: Spread,
    side: Side,
    bound: float,
) -> Floats:
    """For a large class: count each pattern in `LANES` shuffles at once, a byte for each."""
    (total, shuffles), patterns = orders.shape, len(pattern_starts) - 1
    maxima = np.zeros(shuffles)
    too_many, too_few = np.empty(patterns, np.int32), np.empty(patterns, np.int32)
    for pattern in range(patterns):
        table = table_of(pattern, by_pattern, side)
        too_many[pattern] = critical_count(table, bound, 1)
        too_few[pattern] = critical_count(table, bound, -1)
    possible = np.flatnonzero((too_many <= total) | (too_few >= 0))
    labelled = np.empty((total + 1, LANES), np.uint8)  # The last row is for no unit.
    small, counts = np.empty(LANES, np.uint8), np.empty(LANES, np.int32)
    for block in range(0, shuffles if len(possible) else 0, LANES):
        lanes = min(LANES, shuffles - block)
        labelled[:] = 0
        for member in members:
            for lane in range(lanes):
                labelled[orders[member, block + lane], lane] = 1
        for lane in range(lanes, LANES):
            for member in members:
                labelled[orders[member, block], lane] = 1
        for place in range(len(possible)):
            pattern = int(possible[place])
            start, stop = pattern_starts[pattern], pattern_starts[pattern + 1]
            many, few = too_many[pattern], too_few[pattern]
            counts[:] = 0
            for first in range(start, stop, _BYTE_LOAD):
                last = min(first + _BYTE_LOAD, stop)
                small[:] = 0
                for n in range(first, last, 4):
                    a = pattern_units[n]
                    b = pattern_units[n + 1] if n + 1 < last else np.uint32(total)
                    c = pattern_units[n + 2] if n + 2 < last else np.uint32(total)
                    d = pattern_units[n + 3] if n + 3 < last else np.uint32(total)
                    for lane in range(LANES):
                        small[lane] += (
                            labelled[a, lane]
                            + labelled[b, lane]
                            + labelled[c, lane]
                            + labelled[d, lane]
                        )
                for lane in range(LANES):
                    counts[lane] += small[lane]
            is_reached = False
            for lane in range(LANES):
                is_reached |= (counts[lane] >= many) | (counts[lane] <= few)
            if is_reached:
                table = table_of(pattern, by_pattern, side)
                for lane in range(lanes):
                    if counts[lane] >= many or counts[lane] <= few:
                        reach = abs(deviate(counts[lane], table))
                        maxima[block + lane] = max(maxima[block + lane], reach)
    return maxima
