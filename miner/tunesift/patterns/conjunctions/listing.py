"""Every conjunction of up to three conditions that enough units meet.

A unit is seen through *windows*, such as each run of five notes. A window has a row of *slots*, and
each slot holds the one *condition* of its own that is met there, if any. A unit has a conjunction
if one window meets all its conditions. Most conjunctions are in many units, so those are kept as
bits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tunesift.model.arrays import Bits, Ints, Ints32
from tunesift.model.melody.mixed_space import MOST_CONDITIONS
from tunesift.patterns.lanes import lowest_one, ones_in
from tunesift.support.compiling import compiled
from tunesift.support.parallel import map_on_threads

NONE = -1


class Windows(NamedTuple):
    """Window w is of `units[w]`, and its slot s holds condition `cells[starts[w] + s] + shifts[s]`.
    So windows may overlap. They are in the order of their units."""

    cells: NDArray[np.uint16]
    starts: Ints
    units: Ints
    shifts: Ints


class Conditions(NamedTuple):
    """For each condition, in the order of their slots: its `slot`, or `NONE` for the filler of
    empty ones; the first slot that may be `combined_from` after it; the one next `wider` than it,
    or `NONE`; and how many are wider in all, its `depth`.

    With a `period`, a conjunction may stand anywhere in a window. Moved one place on, its
    conditions have numbers that are that much higher, and it is listed only at the first place.
    """

    slot: Ints
    combined_from: Ints
    wider: Ints
    depth: Ints
    period: int = 0


@dataclass(frozen=True)
class Conjunctions:
    """Each row of `members` has the conditions of one conjunction, filled up with `NONE`. One comes
    after all that are more general, and `level_starts` parts those that are equally general.
    `parents` has a row for each way to ask one thing less.

    The `novel` ones have fewer units than each of their parents. They are in the order of their
    support, and each has a row of `bits`, with one for each of the `total` units.
    """

    members: Ints
    level_starts: Ints
    parents: Ints
    support: Ints
    novel: Ints
    bits: Bits
    total: int

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def rows(self) -> Ints:
        """Each conjunction's place among the novel ones, or `NONE`."""
        rows = np.full(len(self), NONE)
        rows[self.novel] = np.arange(len(self.novel))
        return rows

    def having(self, numbers: Ints) -> sparse.csr_array:
        """For each of these novel conjunctions, a row with 1 for each unit that has it."""
        starts = np.append(0, np.cumsum(self.support[numbers])).astype(np.int32)
        _list_units(self.bits, self.rows[numbers], units := np.empty(starts[-1], np.int32))
        ones = np.ones(len(units), np.int8)
        return sparse.csr_array((ones, units, starts), shape=(len(numbers), self.total))


class _Found(NamedTuple):
    members: Ints
    support: Ints
    bits: Bits


def list_conjunctions(
    windows: Windows, conditions: Conditions, total: int, *, least: int, most: int = MOST_CONDITIONS
) -> Conjunctions:
    """Those of up to `most` conditions that at `least` so many of the `total` units have."""
    extend = partial(_extended, windows, conditions, total, least)
    everywhere = np.arange(len(windows.starts))
    singles = extend((), everywhere)

    def below(chosen: tuple[int, ...], among: Ints) -> Iterator[_Found]:
        slot = conditions.slot[chosen[-1]]
        among = among.copy()
        among = among[: _keep_meeting(windows, among, slot, chosen[-1] - windows.shifts[slot])]
        yield (found := extend(chosen, among))
        for last in found.members[:, len(chosen)].tolist() if len(chosen) + 1 < most else ():
            yield from below((*chosen, last), among)

    firsts = singles.members[:, 0].tolist() if most > 1 else []
    parts = [singles, *map_on_threads(lambda own: _joined([*below((own,), everywhere)]), firsts)]
    return _ordered(parts, conditions, total)


def _joined(parts: list[_Found]) -> _Found:
    return _Found._make(map(np.concatenate, zip(*parts, strict=True)))


def _extended(
    windows: Windows,
    conditions: Conditions,
    total: int,
    least: int,
    chosen: tuple[int, ...],
    among: Ints,
) -> _Found:
    """The frequent conjunctions with one condition more than those `chosen`, which the windows
    `among` meet."""
    bits = np.zeros((len(conditions.slot), total // 64 + 1), np.uint64)
    support = np.zeros(len(bits), np.int64)
    _mark(windows, among, conditions.combined_from[chosen[-1]] if chosen else 0, bits, support)
    if conditions.period and not chosen:
        support[conditions.period :] = 0
    (last,) = np.nonzero((support >= least) & (conditions.slot != NONE))
    members = np.full((len(last), MOST_CONDITIONS), NONE)
    members[:, : len(chosen)], members[:, len(chosen)] = chosen, last
    return _Found(members, support[last], bits[last])


def _ordered(parts: list[_Found], conditions: Conditions, total: int) -> Conjunctions:
    """Empties `parts`, so that their bits are never held twice."""
    members = np.concatenate([part.members for part in parts])
    support = np.concatenate([part.support for part in parts])
    levels = np.append(conditions.depth + 1, 0)[members].sum(axis=1)
    order = np.argsort(levels, kind="stable")
    members, support = members[order], support[order]
    parents = _parents(members, conditions)
    (novel,) = np.nonzero((support < np.append(support, total)[parents]).all(axis=0))
    novel = novel[np.argsort(support[novel], kind="stable")]
    rows = np.full(len(members), NONE)
    rows[order[novel]] = np.arange(len(novel))
    bits = np.empty((len(novel), total // 64 + 1), np.uint64)
    while parts:
        own = parts.pop().bits
        rows, places = np.split(rows, [len(rows) - len(own)])
        bits[places[places != NONE]] = own[places != NONE]
    starts = np.searchsorted(levels[order], np.arange(1, levels.max(initial=0) + 2))
    return Conjunctions(members, starts, parents, support, novel, bits, total)


def _parents(members: Ints, conditions: Conditions) -> Ints:
    """Each conjunction's numbers with one condition widened or, if it is the widest, left out."""
    weights = (len(conditions.slot) + 1) ** np.arange(MOST_CONDITIONS)
    order = np.argsort(keys := (members + 1) @ weights)
    parents = np.full((MOST_CONDITIONS, len(members)), NONE)
    for place, found in enumerate(parents):
        (rows,) = np.nonzero(members[:, place] != NONE)
        wider = members[rows]
        wider[:, place] = conditions.wider[wider[:, place]]
        wider = np.take_along_axis(wider, np.argsort(wider == NONE, axis=1, kind="stable"), axis=1)
        if conditions.period:
            moved = wider[:, :1] // conditions.period * conditions.period
            wider = np.where(wider == NONE, NONE, wider - moved)
        numbers = order[np.searchsorted(keys, (wider + 1) @ weights, sorter=order)]
        found[rows] = np.where(wider[:, 0] == NONE, NONE, numbers)
    return parents


@compiled
def _keep_meeting(windows: Windows, among: Ints, slot: int, cell: int) -> int:
    """Moves the windows with this cell in a slot to the front, and gives their number."""
    count = 0
    for window in among:
        among[count] = window
        count += windows.cells[windows.starts[window] + slot] == cell
    return count


@compiled
def _mark(windows: Windows, among: Ints, first_slot: int, bits: Bits, support: Ints) -> None:
    """Sets each unit's bit for the conditions in some windows' later slots, and counts the bits."""
    cells, shifts = windows.cells, windows.shifts
    for window in among:
        start, unit = np.uint64(windows.starts[window]), np.uint64(windows.units[window])
        word, bit = unit >> np.uint64(6), np.uint64(1) << (unit & np.uint64(63))
        for slot in range(np.uint64(first_slot), np.uint64(len(shifts))):
            bits[np.uint64(cells[start + slot] + shifts[slot]), word] |= bit
    for row in range(len(bits)):
        for place in range(bits.shape[1]):
            support[row] += ones_in(bits[row, place])


@compiled
def _list_units(bits: Bits, rows: Ints, units: Ints32) -> None:
    done = 0
    for row in rows:
        for place in range(bits.shape[1]):
            word = bits[row, place]
            while word:
                units[done] = 64 * place + lowest_one(word)
                word, done = word & (word - np.uint64(1)), done + 1
