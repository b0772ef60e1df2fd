"""Compiled loops that find each shuffle's smallest p-value in one class.

A p-value is computed only where a count reaches `too_many` or `too_few`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tunesift.patterns.tails import Floats, Ints, lower_tail, upper_tail

Ints32 = NDArray[np.int32]
LANES = 256
_BYTE_LOAD = 252  # Tunes that can be added before a byte might overflow.


@njit(cache=True, nogil=True)
def scan_by_tune(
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
    """For a small class: add up its tunes' patterns, one shuffle at a time."""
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


@njit(cache=True, nogil=True)
def scan_by_pattern(
    orders: Ints32,
    members: Ints,
    pattern_starts: Ints,
    pattern_tunes: NDArray[np.uint32],
    too_many: Ints32,
    too_few: Ints,
    log_factorial: Floats,
) -> Floats:
    """For a large class: count each pattern in up to `LANES` shuffles at once, a byte for each."""
    minima, size, total = np.ones(len(orders)), len(members), orders.shape[1]
    inside = np.zeros((total + 1, LANES), np.uint8)  # The last row is for no tune.
    for lane in range(LANES):
        order = orders[lane % len(orders)]
        for member in members:
            inside[order[member], lane] = 1
    small, counts = np.empty(LANES, np.uint8), np.empty(LANES, np.int32)
    for pattern in range(len(too_many)):
        start, stop = pattern_starts[pattern], pattern_starts[pattern + 1]
        support, many, few = stop - start, too_many[pattern], np.int32(too_few[pattern])
        if few < 0 and many > min(support, size):
            continue
        counts[:] = 0
        for first in range(start, stop, _BYTE_LOAD):
            last = min(first + _BYTE_LOAD, stop)
            small[:] = 0
            for n in range(first, last, 4):
                a = pattern_tunes[n]
                b = pattern_tunes[n + 1] if n + 1 < last else np.uint32(total)
                c = pattern_tunes[n + 2] if n + 2 < last else np.uint32(total)
                d = pattern_tunes[n + 3] if n + 3 < last else np.uint32(total)
                for lane in range(LANES):
                    small[lane] += (
                        inside[a, lane] + inside[b, lane] + inside[c, lane] + inside[d, lane]
                    )
            for lane in range(LANES):
                counts[lane] += small[lane]
        is_reached = False
        for lane in range(LANES):
            is_reached |= (counts[lane] >= many) | (counts[lane] <= few)
        for lane in range(len(orders) if is_reached else 0):
            count = int(counts[lane])
            if count >= many:
                minima[lane] = min(minima[lane], upper_tail(count, size, support, log_factorial))
            if count <= few:
                minima[lane] = min(minima[lane], lower_tail(count, size, support, log_factorial))
    return minima
