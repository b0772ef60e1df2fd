"""The default test's statistic for each pattern, compiled for use in the loops over shuffles."""

import numpy as np

from tunesift.model.arrays import Floats, Ints, Ints32
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.patterns.mining.margins import Lists, Side, Table, table_of
from tunesift.patterns.mining.statistic import DISCOUNT, LEAST_EXCESS, signed_root
from tunesift.support.compiling import compiled, inlined

_IS_TRIED = 2**30
_signed_root = inlined(signed_root)


@inlined
def deviate(count: float, table: Table) -> float:
    excess = count - table.fixed - table.expected
    if abs(excess) < LEAST_EXCESS:
        return 0.0
    root: float = _signed_root(excess, table.expected, table.size, table.support, table.total)
    return root


@compiled
def fill_deviates(counts: Floats, side: Side) -> None:
    """Replaces the class's count of each pattern with its deviate."""
    for pattern in range(len(counts)):
        counts[pattern] = deviate(counts[pattern], table_of(pattern, side))


@compiled
def straying(
    members: Ints,
    by_unit: Lists,
    common: Ints,
    side: Side,
    threshold: float,
    counts: Ints32,
    found: Ints,
) -> int:
    """Puts in `found` the patterns whose deviates in a class pass a threshold, and gives their
    number. Only one that the class has, or could be expected to have, often enough can stray; the
    latter are `common`. `counts` is all zeros at first."""
    (starts, unit_patterns), tried, passed = by_unit, len(common), 0
    for place in range(tried):
        found[place], counts[common[place]] = common[place], _IS_TRIED
    for unit in members:
        for entry in range(starts[unit], starts[unit + 1]):
            found[tried] = own = unit_patterns[entry]
            counts[own] += 1
            tried += counts[own] == FEWEST_UNITS
    for place in range(tried):
        pattern = found[place]
        count = float(counts[pattern] % _IS_TRIED)
        found[passed] = pattern
        passed += reach_beyond(count, table_of(pattern, side), threshold) > threshold
    return passed


@inlined
def reach_beyond(count: float, table: Table, bound: float) -> float:
    """The size of a count's deviate, or 0 if a quick check shows that to be below the bound."""
    return abs(deviate(count, table)) if may_reach(count, table, bound) else 0.0


@inlined
def may_reach(count: float, table: Table, bound: float) -> bool:
    """Whether a count's deviate may reach a bound, by a quick check: no cell adds more to G than
    twice what it adds to Pearson's χ², and an empty one adds less."""
    excess = count - table.fixed - table.expected
    if abs(excess) < LEAST_EXCESS:
        return False
    size, own = abs(excess) - DISCOUNT, table.expected
    others, rest, square = table.size - own, table.support - own, size * size
    half = square * (1 / others + 1 / (table.total - table.size - rest))
    if excess < 0:
        return 2 * (half + min(square / own, size) + square / rest) >= bound * bound
    half += min(square / rest, size)
    if 2 * (half + square / own) < bound * bound:
        return False
    gain: float = (own + size) * np.log(1 + size / own) - size
    return 2 * (half + gain) >= bound * bound


@inlined
def fewest_in(table: Table) -> float:
    """The lowest count that a shuffle can give."""
    return table.fixed + max(table.size + table.support - table.total, 0.0)


@compiled
def reachable(side: Side, bound: float, found: Ints) -> int:
    """Puts in `found` the patterns of which some count may reach the bound, and gives their
    number."""
    count = 0
    for pattern in range(len(found)):
        table = table_of(pattern, side)
        most = table.fixed + min(table.size, table.support)
        found[count] = pattern
        count += may_reach(most, table, bound) or may_reach(fewest_in(table), table, bound)
    return count
