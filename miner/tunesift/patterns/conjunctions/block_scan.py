"""The compiled loop that counts `BITS` conjunctions at once, in each class and shuffle.

A deviate is computed only where a count leaves the range that is safely within the bound.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Bits, Floats, Ints, Singles
from tunesift.patterns.lanes import BITS, load, lowest_one, store, zeros_for
from tunesift.patterns.mining.counters import MOST_DIGITS, WORDS, count_in, count_rows, zero_rows
from tunesift.patterns.mining.deviates import deviate
from tunesift.patterns.mining.margins import Table
from tunesift.patterns.mining.scans import Watch, record
from tunesift.patterns.mining.shuffles import TALLY_BINS, Scanned
from tunesift.patterns.mining.statistic import DISCOUNT, LEAST_EXCESS
from tunesift.support.compiling import compiled, inlined


class Dealt(NamedTuple):
    """Some classes in each of so many `shuffles`. From `starts[c]` on, `units` lists those of class
    c in one shuffle after another. `inside[c, s]` of them are in stratum s, of its `sizes[s]`. A
    class counts `times[c]` in a tally. None has a whole stratum, since that tells nothing."""

    units: NDArray[np.uint32]
    starts: Ints
    shuffles: int
    strata: Ints
    inside: Floats
    sizes: Floats
    times: Ints


class _Block(NamedTuple):
    """So many `rows` of conjunctions: each unit's as one row of bits, and how many units of each
    stratum have each. The rest is room to work in."""

    rows: int
    by_unit: Bits
    spread: Singles
    digits: Bits
    limits: Bits
    margins: Floats


def scan_block(dealt: Dealt, bound: float, bits: Bits) -> tuple[Scanned, Singles]:
    """Scans up to `BITS` rows of bits. Also gives each deviate that reaches the bound, by class and
    row."""
    by_unit = zero_rows(len(dealt.strata))
    spread = np.zeros((len(dealt.sizes), BITS), np.float32)
    _turn(bits, dealt.strata, by_unit, spread)
    block = _Block(
        *(len(bits), by_unit, spread),
        digits=zero_rows(MOST_DIGITS + 1),
        limits=zero_rows(2 * MOST_DIGITS),
        margins=np.empty((2, BITS)),
    )
    found = Scanned(np.zeros(dealt.shuffles), np.zeros(TALLY_BINS, np.int64))
    reached = np.zeros((len(dealt.inside), BITS), np.float32)
    watch = Watch(float(bound), found.maxima, np.zeros_like(found.tally))
    _scan(block, dealt, watch, found.tally, reached)
    return found, reached


@compiled
def _scan(block: _Block, dealt: Dealt, watch: Watch, tally: Ints, reached: Singles) -> None:
    (rows, by_unit, spread, digits, limits, margins), bound = block, watch.bound
    for number in range(len(dealt.inside)):
        members = (dealt.starts[number + 1] - dealt.starts[number]) // dealt.shuffles
        size, total = _margins(spread, dealt.inside[number], dealt.sizes, margins)
        depth = 1
        while members >> depth:
            depth += 1
        if not _set_limits(margins, rows, size, total, bound, limits, depth):
            continue
        for shuffle in range(dealt.shuffles):
            start = dealt.starts[number] + shuffle * members
            count_rows(by_unit, dealt.units, (start, start + members), digits, depth)
            # A count plus a number carries out of the top digit if their sum is too large for it.
            too_many = too_few = zeros_for(digits)
            for digit in range(depth):
                own, room, least = (
                    load(digits, digit),
                    load(limits, 2 * digit),
                    load(limits, 2 * digit + 1),
                )
                too_many = (own & room) | (too_many & (own | room))
                differs = own ^ least
                too_few = (differs & least) | (too_few ^ (too_few & differs))
            store(digits, MOST_DIGITS, too_many | too_few)
            for place in range(WORDS):
                word = digits[MOST_DIGITS, place]
                while word:
                    lane, word = 64 * place + lowest_one(word), word & (word - np.uint64(1))
                    table = Table(0.0, margins[0, lane], size, margins[1, lane], total)
                    found = deviate(float(count_in(digits, depth, lane)), table)
                    if abs(found) >= bound:
                        record(watch, shuffle, abs(found))
                        reached[number, lane] = found
        for place in range(len(tally)):
            tally[place] += dealt.times[number] * watch.tally[place]
            watch.tally[place] = 0


@compiled
def _turn(bits: Bits, strata: Ints, by_unit: Bits, spread: Singles) -> None:
    for place in range(bits.shape[1]):
        for lane in range(len(bits)):
            word, bit = bits[lane, place], np.uint64(1) << np.uint64(lane & 63)
            while word:
                unit, word = 64 * place + lowest_one(word), word & (word - np.uint64(1))
                by_unit[unit, lane >> 6] |= bit
                spread[strata[unit], lane] += 1


@inlined
def _margins(
    spread: Singles, inside: Floats, sizes: Floats, margins: Floats
) -> tuple[float, float]:
    """Fills in the `expected` and `support` of each lane's `Table`, and returns the `size`
    and `total` that they share."""
    size = total = 0.0
    for lane in range(BITS):
        margins[0, lane] = margins[1, lane] = 0
    for stratum in range(len(sizes)):
        if inside[stratum]:
            share = inside[stratum] / sizes[stratum]
            size, total = size + inside[stratum], total + sizes[stratum]
            for lane in range(BITS):
                margins[0, lane] += share * spread[stratum, lane]
                margins[1, lane] += spread[stratum, lane]
    return size, total


@inlined
def _set_limits(
    margins: Floats, rows: int, size: float, total: float, bound: float, limits: Bits, depth: int
) -> bool:
    """Gives `limits` the digits of two numbers for each lane, in turns: the room above its highest
    safe count, and its lowest safe count. Returns whether any other count can occur."""
    for digit in range(2 * depth):
        store(limits, digit, zeros_for(limits))
    can_stray = False
    for lane in range(rows):
        own, support = margins[0, lane], margins[1, lane]
        if not 0 < support < total:
            continue
        others, rest, neither = (
            1 / (size - own),
            1 / (support - own),
            1 / (total - size - support + own),
        )
        # G is at most Pearson's χ², with each cell that shrinks by a share t counted 1 + t times.
        inverses = 1 / own + others + rest + neither
        most = bound / np.sqrt(inverses)
        above = inverses + min(most * others, 1.0) * others + min(most * rest, 1.0) * rest
        below = inverses + min(most / own, 1.0) / own + min(most * neither, 1.0) * neither
        many = np.ceil(own + max(bound / np.sqrt(above) + DISCOUNT - 1e-6, LEAST_EXCESS))
        few = np.floor(own - max(bound / np.sqrt(below) + DISCOUNT - 1e-6, LEAST_EXCESS))
        room = (1 << depth) - int(many) if many <= min(size, support) else 0
        least = int(few) + 1 if few >= max(size + support - total, 0.0) else 0
        can_stray |= room + least > 0
        for digit in range(depth):
            limits[2 * digit, lane >> 6] |= np.uint64(room >> digit & 1) << np.uint64(lane & 63)
            limits[2 * digit + 1, lane >> 6] |= np.uint64(least >> digit & 1) << np.uint64(
                lane & 63
            )
    return can_stray
