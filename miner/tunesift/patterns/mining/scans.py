"""Compiled loops that find each shuffle's largest deviate in one class, if it reaches a bound, and
add to a `tally` of all the deviates that do.

In shuffle k, unit `orders[i, k]` gets the labels of unit i. A deviate is computed only where a
count reaches `too_many` or `too_few`. Few patterns ever stray far from their expected count, so
those start close to it, and are worked out only when a count passes them.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tunesift.model.arrays import Bits, Floats, Ints, Ints32
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.patterns.lanes import BITS, load, store, zeros_for
from tunesift.patterns.mining.counters import WORDS, count_in, count_rows
from tunesift.patterns.mining.deviates import (
    Side,
    Spread,
    can_reach,
    critical_count,
    deviate,
    table_of,
)
from tunesift.patterns.mining.shuffles import BINS_TO_ONE, FLOOR
from tunesift.patterns.mining.statistic import LEAST_EXCESS

Lists = tuple[Ints, NDArray[np.uint32]]  # Where each list starts, and all of them end to end.
Watch = tuple[float, Ints]  # The bound, and the tally.


@njit(cache=True, nogil=True, error_model="numpy")
def scan_by_unit(
    orders: Ints32,
    members: Ints,
    patterns_by_unit: Lists,
    common: int,
    by_pattern: Spread,
    side: Side,
    watch: Watch,
) -> Floats:
    """For a small class: add up its units' patterns, one shuffle at a time. Of any pattern after
    the first `common`, it is expected to have less than one."""
    (unit_starts, unit_patterns), (bound, tally) = patterns_by_unit, watch
    maxima, dealt = np.zeros(orders.shape[1]), orders[members].T.copy()
    patterns = len(by_pattern.starts) - 1
    too_many = np.full(patterns, FEWEST_UNITS, np.int16)
    too_few, can_be_few, candidates = np.empty(common, np.int32), np.empty(common, np.int64), 0
    for pattern in range(common):
        table = table_of(pattern, by_pattern, side)
        too_many[pattern] = int(table.fixed + table.expected + LEAST_EXCESS) + 1
        few = critical_count(table, bound, -1) if table.expected >= LEAST_EXCESS else -1
        if few >= 0:
            too_few[candidates], can_be_few[candidates] = few, pattern
            candidates += 1
    lacking = too_many.copy()  # How many more units each pattern needs to have too many.
    reached = np.empty(patterns, np.int64)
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
        for place in range(candidates):
            rare = can_be_few[place]
            count = too_many[rare] - lacking[rare]
            if count <= too_few[place]:
                reach = -deviate(count, table_of(rare, by_pattern, side))
                largest = max(largest, tallied_reach(reach, tally))
        for place in range(hits):
            hit = reached[place]
            count, table = too_many[hit] - lacking[hit], table_of(hit, by_pattern, side)
            reach = deviate(count, table)
            largest = max(largest, tallied_reach(reach, tally))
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
    units_by_pattern: Lists,
    by_pattern: Spread,
    side: Side,
    watch: Watch,
) -> Floats:
    """For a large class: count each pattern in `BITS` shuffles at once, a bit for each."""
    (pattern_starts, pattern_units), (bound, tally) = units_by_pattern, watch
    total, shuffles = orders.shape
    maxima, blocks = np.zeros(shuffles), -(-shuffles // BITS)
    digits, straying = np.zeros((32, WORDS), np.uint64), np.zeros((2, WORDS), np.uint64)
    labelled = np.zeros((blocks, total, WORDS), np.uint64)
    is_used = np.zeros((blocks, WORDS), np.uint64)
    for shuffle in range(shuffles):
        is_used[shuffle // BITS, shuffle % BITS >> 6] |= np.uint64(1) << np.uint64(shuffle & 63)
    for member in members:
        for shuffle in range(shuffles):
            bit = np.uint64(1) << np.uint64(shuffle & 63)
            labelled[shuffle // BITS, orders[member, shuffle], shuffle % BITS >> 6] |= bit
    for pattern in range(len(pattern_starts) - 1):
        start, stop = pattern_starts[pattern], pattern_starts[pattern + 1]
        table, depth, is_exact = table_of(pattern, by_pattern, side), 4, False
        if not can_reach(table, bound):
            continue
        while min(stop - start, len(members)) >> depth:
            depth += 1
        many = int(table.fixed + table.expected + LEAST_EXCESS) + 1
        few = int(np.floor(table.fixed + table.expected - LEAST_EXCESS))
        for block in range(blocks):
            count_rows(labelled[block], pattern_units, (start, stop), digits, depth)
            strays = _strays(digits, depth, few, many, is_used, block, straying)
            if strays and not is_exact:
                few = critical_count(table, bound, -1) if few >= 0 else few
                many, is_exact = critical_count(table, bound, 1), True
                strays = _strays(digits, depth, few, many, is_used, block, straying)
            for lane in range(BITS if strays else 0):
                word, bit = lane >> 6, np.uint64(lane & 63)
                if straying[0, word] >> bit & np.uint64(1):
                    count, shuffle = count_in(digits, depth, lane), block * BITS + lane
                    reach = tallied_reach(abs(deviate(count, table)), tally)
                    maxima[shuffle] = max(maxima[shuffle], reach)
    return maxima


@njit(cache=True, nogil=True, inline="always")
def tallied_reach(reach: float, tally: Ints) -> float:
    if reach >= FLOOR:
        tally[min(int(reach * BINS_TO_ONE), len(tally) - 1)] += 1
    return reach


@njit(cache=True, nogil=True, inline="always")
def _strays(
    digits: Bits, depth: int, few: int, many: int, is_used: Bits, block: int, straying: Bits
) -> bool:
    """Whether any count is at most `few` or at least `many`. Marks those in `straying[0]`."""
    # A count is above a number if its highest digit that differs is a one.
    above_few = reaches_many = zeros_for(digits)
    for digit in range(depth):
        own = load(digits, digit)
        above_few = above_few & own if few >> digit & 1 else above_few | own
        reaches_many = reaches_many & own if (many - 1) >> digit & 1 else reaches_many | own
    store(straying, 0, zeros_for(digits) if (many - 1) >> depth else reaches_many)
    store(straying, 1, above_few)
    found = np.uint64(0)
    for word in range(WORDS):
        if few >= 0:
            straying[0, word] |= ~straying[1, word]
        straying[0, word] &= is_used[block, word]
        found |= straying[0, word]
    return bool(found)
