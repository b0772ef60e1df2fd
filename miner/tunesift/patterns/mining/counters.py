"""`BITS` counts at once, in compiled code. Row d of `digits` holds binary digit d of each."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Bits
from tunesift.patterns.lanes import BITS, fetch, load, store, sum_and_carry, zeros_for
from tunesift.support.compiling import inlined

WORDS, MOST_DIGITS = BITS // 64, 32
_ROWS_IN_THE_CACHE, _AHEAD = 12_000, 40  # Of a larger table, rows are asked for in advance.
_AT_ONCE = 120  # Rows, whose count fits seven digits.


def zero_rows(*shape: int) -> Bits:
    """A table of rows of bits, each in one line of the processor's cache, and not across two."""
    words = np.zeros((prod(shape) + 1) * WORDS, np.uint64)
    return words[-words.ctypes.data % 64 // 8 :][: len(words) - WORDS].reshape(*shape, WORDS)


@inlined
def count_rows(
    table: Bits, rows: NDArray[np.uint32], span: tuple[int, int], digits: Bits, depth: int
) -> None:
    """Counts into `depth` digits how many of a span of the table's `rows` have each bit set."""
    none = zeros_for(digits)
    for digit in range(depth):
        store(digits, digit, none)
    for first in range(span[0], span[1], _AT_ONCE):
        ones = twos = fours = d8 = d16 = d32 = d64 = none
        at, stop = np.uint64(first), np.uint64(min(first + _AT_ONCE, span[1]))
        one, two, eight = np.uint64(1), np.uint64(2), np.uint64(8)
        # Harley and Seal's way: eight rows carry only once into the higher digits.
        while at + eight <= stop:
            if len(table) > _ROWS_IN_THE_CACHE and at + _AHEAD + eight <= len(rows):
                for soon in range(8):
                    fetch(table, WORDS * rows[at + np.uint64(_AHEAD + soon)])
            ones, low = sum_and_carry(ones, load(table, rows[at]), load(table, rows[at + one]))
            at += two
            ones, high = sum_and_carry(ones, load(table, rows[at]), load(table, rows[at + one]))
            at += two
            twos, earlier = sum_and_carry(twos, low, high)
            ones, low = sum_and_carry(ones, load(table, rows[at]), load(table, rows[at + one]))
            at += two
            ones, high = sum_and_carry(ones, load(table, rows[at]), load(table, rows[at + one]))
            at += two
            twos, later = sum_and_carry(twos, low, high)
            fours, carry = sum_and_carry(fours, earlier, later)
            d8, carry = d8 ^ carry, d8 & carry
            d16, carry = d16 ^ carry, d16 & carry
            d32, d64 = d32 ^ carry, d64 | (d32 & carry)
        last_ones = last_twos = last_fours = none
        for entry in range(at, stop):
            carry = load(table, rows[entry])
            last_ones, carry = last_ones ^ carry, last_ones & carry
            last_twos, last_fours = last_twos ^ carry, last_fours | (last_twos & carry)
        ones, carry = ones ^ last_ones, ones & last_ones
        twos, carry = sum_and_carry(twos, last_twos, carry)
        fours, carry = sum_and_carry(fours, last_fours, carry)
        d8, carry = d8 ^ carry, d8 & carry
        d16, carry = d16 ^ carry, d16 & carry
        d32, d64, carry = d32 ^ carry, d64 | (d32 & carry), none
        for digit in range(depth):
            total, carry = sum_and_carry(load(digits, digit), ones, carry)
            store(digits, digit, total)
            ones, twos, fours, d8, d16, d32, d64 = twos, fours, d8, d16, d32, d64, none


@inlined
def count_in(digits: Bits, depth: int, lane: int) -> int:
    count = 0
    for digit in range(depth):
        count |= (digits[digit, lane >> 6] & np.uint64(1 << (lane & 63)) > 0) << digit
    return count
