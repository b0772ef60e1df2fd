"""The default test's `Statistic` for conjunctions, which are too many and too common for lists of
their units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Bits, Floats, Ints
from tunesift.patterns.conjunctions.block_scan import Dealt, scan_block
from tunesift.patterns.conjunctions.listing import Conjunctions
from tunesift.patterns.lanes import BITS
from tunesift.patterns.mining.permutation import shared_part, smaller_sides
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.shuffles import Maxima, Scanned, Shuffles
from tunesift.patterns.mining.significance import stratified_deviates
from tunesift.patterns.mining.tails import ROUNDING
from tunesift.support.parallel import map_in_order

Found = TypeVar("Found")

_TRIAL_CLASSES, _TRIAL_ROWS = 8, 32
_BLOCKS_IN_A_TASK = 8
_GROWTH = 6  # Each round of blocks is so much larger than the last, and has a tighter bound.
_LISTED_UNITS = 10**7  # In all the rows whose units are listed at one time.


class ConjunctionPresence:
    """Its rows are the novel conjunctions."""

    def __init__(self, index: Conjunctions, sample: Sample) -> None:
        self.index, self.sample = index, sample
        self._observed: dict[int, tuple[float, dict[int, tuple[Ints, Floats]]]] = {}

    def values_of(self, rows: Ints) -> sparse.csr_array:
        return self.index.having(self.index.novel[rows])

    def in_parts(self, rows: Ints) -> list[Ints]:
        """The rows, in parts that are small enough for `values_of`."""
        listed = self.index.support[self.index.novel[rows]].sum()
        return np.array_split(rows, listed // _LISTED_UNITS + 1)

    def deviates(self, test: int, number: int, rows: Ints) -> Floats:
        parts = map(self.values_of, self.in_parts(rows))
        return np.concatenate(
            [stratified_deviates(own, self.sample, test, number) for own in parts]
        )

    def _blocks(self) -> list[Bits]:
        bits = self.index.bits
        return [bits[start : start + BITS] for start in range(0, len(bits), BITS)]

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        sample, strata, bits = self.sample, self.sample.tests[test].played, self.index.bits
        members = (sample.classes.members[number] for number in sample.tested_in(test))
        if not (sides := smaller_sides(members, strata)) or not len(bits):
            return
        shuffles = maxima.shuffles(strata)
        if not maxima.bound:
            spread_out = np.ascontiguousarray(bits[:: len(bits) // _TRIAL_ROWS + 1])
            trial, _ = scan_block(
                _Deal(sides[:_TRIAL_CLASSES], strata, shuffles).dealt, 0, spread_out
            )
            maxima.raise_to(trial._replace(tally=0 * trial.tally))
        deal, blocks, size = _Deal(sides, strata, shuffles), self._blocks(), 1
        blocks = [blocks[n] for n in np.random.default_rng(0).permutation(len(blocks))]
        while blocks:
            for found in deal.each(partial(_maxima, maxima.bound), blocks[:size]):
                maxima.raise_to(found)
            blocks, size = blocks[size:], size * _GROWTH

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        return self.straying(test, number, threshold)[0]

    def straying(self, test: int, number: int, threshold: float) -> tuple[Ints, Floats]:
        """The rising rows whose deviates pass a threshold with lengths as played, and those."""
        if test not in self._observed or self._observed[test][0] > threshold:
            self._observed[test] = threshold, self._of_every_class(test, threshold)
        rows, deviates = self._observed[test][1][number]
        return rows[kept := abs(deviates) >= threshold * (1 - 1e-6)], deviates[kept]

    def _of_every_class(self, test: int, threshold: float) -> dict[int, tuple[Ints, Floats]]:
        numbers, strata = [*self.sample.tested_in(test)], self.sample.tests[test].played
        sides = [
            (shared_part(self.sample.classes.members[number], strata), 0) for number in numbers
        ]
        reached = _Deal(sides, strata).each(partial(_reached, threshold), self._blocks())
        empty = sparse.coo_array((len(numbers), 0), dtype=np.float32)
        found = sparse.hstack([empty, *reached], "csr")
        found.sort_indices()
        bounds = found.indptr.tolist()
        return {
            number: (found.indices[start:stop].astype(np.int64), found.data[start:stop])
            for number, start, stop in zip(numbers, bounds, bounds[1:], strict=False)
        }


@dataclass(frozen=True)
class _Deal:
    """The units of some classes in each of the `shuffles`, or else as they really are. Each of the
    `sides` is a class's units, with how many classes have those."""

    sides: Sequence[tuple[Ints, int]]
    strata: Ints
    shuffles: Shuffles | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker deals them again, which is quicker than being sent them."""
        return _Deal, (self.sides, self.strata, self.shuffles)

    @cached_property
    def dealt(self) -> Dealt:
        sides, strata = self.sides, self.strata
        orders = self.shuffles.orders if self.shuffles else np.arange(len(strata))[:, None]
        sizes = np.bincount(strata).astype(np.float64)
        starts = np.cumsum([0, *(len(members) * orders.shape[1] for members, _ in sides)])
        units = np.empty(starts[-1], np.uint32)
        for (members, _), start, stop in zip(sides, starts, starts[1:], strict=False):
            units[start:stop] = orders[members].T.ravel()
        inside = [np.bincount(strata[members], minlength=len(sizes)) for members, _ in sides]
        times = np.array([own for _, own in sides], np.int64)
        return Dealt(
            units, starts, orders.shape[1], strata, np.array(inside, np.float64), sizes, times
        )

    def each(self, scan: Callable[[Dealt, Bits], Found], blocks: list[Bits]) -> Iterator[Found]:
        """Scans the blocks on this machine's threads, or on a cluster."""
        _, size = self.dealt, min(len(blocks) // _BLOCKS_IN_A_TASK + 1, _BLOCKS_IN_A_TASK)
        tasks = [blocks[first : first + size] for first in range(0, len(blocks), size)]
        return chain.from_iterable(map_in_order(partial(self._task, scan), tasks, local="threads"))

    def _task(self, scan: Callable[[Dealt, Bits], Found], blocks: list[Bits]) -> list[Found]:
        return [scan(self.dealt, bits) for bits in blocks]


def _maxima(bound: float, dealt: Dealt, bits: Bits) -> Scanned:
    return scan_block(dealt, bound, bits)[0]


def _reached(threshold: float, dealt: Dealt, bits: Bits) -> sparse.coo_array:
    return sparse.coo_array(scan_block(dealt, threshold * (1 - ROUNDING), bits)[1])
