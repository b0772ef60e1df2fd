"""Loops that find each shuffle's largest deviate in one class, if it reaches a bound, and add to a
`tally` of all the deviates that do.

In shuffle k, unit `orders[i, k]` gets the labels of unit i.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Bits, Floats, Ints, Ints32
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.patterns.lanes import BITS, fetch, has_ones, load, lowest_one, store
from tunesift.patterns.mining.counters import MOST_DIGITS, WORDS, count_rows, zero_rows
from tunesift.patterns.mining.deviates import fewest_in, reach_beyond
from tunesift.patterns.mining.margins import Lists, Side, table_of
from tunesift.patterns.mining.shuffles import BINS_TO_ONE, FLOOR
from tunesift.patterns.mining.statistic import LEAST_EXCESS
from tunesift.support.compiling import compiled, inlined

# In a large collection the loops would wait for memory, unless they ask for it some turns ahead.
_AHEAD, _IN_A_LINE, _MOST_FETCHED = 2, 16, 24
_Shorts = NDArray[np.int16]


class Watch(NamedTuple):
    bound: float
    maxima: Floats
    tally: Ints


@inlined
def record(watch: Watch, shuffle: int, reach: float) -> None:
    watch.maxima[shuffle] = max(watch.maxima[shuffle], reach)
    if reach >= FLOOR:
        watch.tally[min(int(reach * BINS_TO_ONE), len(watch.tally) - 1)] += 1


def scan_by_unit(dealt: Ints32, by_unit: Lists, common: int, side: Side, watch: Watch) -> None:
    """For a small class, whose units are `dealt` shuffle after shuffle: add up their patterns.
    Only the first `common` patterns are expected in one of its units or more."""
    patterns = len(side.by_pattern.starts) - 1
    limits = np.full((2, patterns), FEWEST_UNITS, np.int16)
    _scan_by_unit(
        dealt,
        by_unit,
        side,
        watch,
        limits,
        np.empty((2, common), np.int64),
        np.empty(patterns, np.int64),
    )


@compiled
def _scan_by_unit(
    dealt: Ints32, by_unit: Lists, side: Side, watch: Watch, limits: _Shorts, few: Ints, hits: Ints
) -> None:
    """A deviate is computed only where a count reaches `too_many` or `too_few`. Those start close
    to the expected count, and move out with each count that proves harmless."""
    (starts, unit_patterns), too_many, too_few, can_be_few = by_unit, limits[0], few[0], few[1]
    lacking, candidates = limits[1], 0  # How many more units each pattern needs to have too many.
    for pattern in range(len(too_few)):
        table = table_of(pattern, side)
        usual = table.fixed + table.expected
        too_many[pattern] = lacking[pattern] = int(usual + LEAST_EXCESS) + 1
        if table.expected >= LEAST_EXCESS:
            too_few[candidates], can_be_few[candidates] = usual - LEAST_EXCESS, pattern
            candidates += reach_beyond(fewest_in(table), table, watch.bound) >= watch.bound
    size = len(dealt) // len(watch.maxima)
    sweep = size * len(unit_patterns) * 24 > len(hits) * len(starts)
    for shuffle in range(len(watch.maxima)):
        reached = 0
        for turn in range(shuffle * size, (shuffle + 1) * size):
            unit, soon = dealt[turn], dealt[min(turn + _AHEAD, len(dealt) - 1)]
            fetch(starts, dealt[min(turn + 2 * _AHEAD, len(dealt) - 1)])
            for entry in range(starts[soon], starts[soon + 1], _IN_A_LINE):
                fetch(unit_patterns, entry)
            for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
                own = unit_patterns[entry]
                lacking[own] -= 1
                if lacking[own] == 0:
                    hits[reached] = own
                    reached += 1
        for place in range(-candidates, reached):
            pattern = hits[place] if place >= 0 else can_be_few[~place]
            count = too_many[pattern] - lacking[pattern]
            if place < 0 and count > too_few[~place]:
                continue
            reach = reach_beyond(float(count), table_of(pattern, side), watch.bound)
            if reach >= watch.bound:
                record(watch, shuffle, reach)
            elif place < 0:
                too_few[~place] = count - 1
            else:
                too_many[pattern], lacking[pattern] = count + 1, 1
        if sweep:
            for place in range(len(lacking)):
                lacking[place] = too_many[place]
        else:
            for unit in dealt[shuffle * size : (shuffle + 1) * size]:
                for entry in range(np.uint64(starts[unit]), np.uint64(starts[unit + 1])):
                    lacking[unit_patterns[entry]] += 1


def scan_by_pattern(
    orders: Ints32, members: Ints, by_pattern: Lists, rows: Ints, side: Side, watch: Watch
) -> None:
    """Count the patterns in these `rows` in `BITS` shuffles at once, a bit for each."""
    total, shuffles = orders.shape
    # The last block may be partly unused. A spare row has a 1 for each bit that is used.
    labelled = zero_rows(-(-shuffles // BITS), total + 1)
    _label(orders, members, labelled)
    digits = zero_rows(MOST_DIGITS + 1)
    _scan_by_pattern(labelled, len(members), by_pattern, rows, side, watch, digits)


@compiled
def _label(orders: Ints32, members: Ints, labelled: Bits) -> None:
    for place in range(-1, len(members)):
        for shuffle in range(orders.shape[1]):
            unit = orders[members[place], shuffle] if place >= 0 else -1
            labelled[shuffle // BITS, unit, shuffle % BITS >> 6] |= np.uint64(1 << (shuffle & 63))


@compiled
def _scan_by_pattern(
    labelled: Bits, size: int, by_pattern: Lists, rows: Ints, side: Side, watch: Watch, digits: Bits
) -> None:
    starts, units = by_pattern
    for turn, pattern in enumerate(rows):
        soon = rows[min(turn + _AHEAD, len(rows) - 1)]
        for unit in units[starts[soon] : min(starts[soon + 1], starts[soon] + _MOST_FETCHED)]:
            for block in range(len(labelled)):
                fetch(labelled, (block * labelled.shape[1] + unit) * WORDS)
        start, stop = starts[pattern], starts[pattern + 1]
        table, depth = table_of(pattern, side), 1
        while min(stop - start, size) >> depth:
            depth += 1
        for block in range(len(labelled)):
            count_rows(labelled[block], units, (start, stop), digits, depth)
            for is_low in range(1 + (table.expected >= LEAST_EXCESS)):
                left = load(labelled[block], labelled.shape[1] - 1)
                # The highest count of the shuffles that are left, or the lowest, while it strays.
                while has_ones(left):
                    lanes, count = left, 0
                    for digit in range(depth - 1, -1, -1):
                        ones = lanes & load(digits, digit)
                        wanted = lanes ^ ones if is_low else ones
                        is_there = has_ones(wanted)
                        lanes = wanted if is_there else lanes
                        count = 2 * count + (is_there != is_low)
                    reach = reach_beyond(float(count), table, watch.bound)
                    is_below = count < table.fixed + table.expected
                    if not reach or reach < watch.bound or is_below != is_low:
                        break
                    left = left ^ lanes
                    store(digits, MOST_DIGITS, lanes)
                    for place in range(WORDS):
                        word = digits[MOST_DIGITS, place]
                        while word:
                            record(watch, block * BITS + 64 * place + lowest_one(word), reach)
                            word &= word - np.uint64(1)
