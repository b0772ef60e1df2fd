"""The Westfall–Young test: how large a deviate gets, anywhere, when the labels mean nothing.

Only the largest maxima matter. So the commonest patterns are tried first, to get a provisional
threshold, and after that a deviate is computed only where a count passes that threshold's bounds.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Ints, Ints32
from tunesift.patterns.mining.deviates import reachable
from tunesift.patterns.mining.margins import Margins, lists_of
from tunesift.patterns.mining.scans import Watch, scan_by_pattern, scan_by_unit
from tunesift.patterns.mining.shuffles import TALLY_BINS, Maxima, Scanned, Shuffles
from tunesift.support.parallel import map_in_order

_LARGEST_SMALL = 30_000  # Its counts must fit 16 bits.
_SMALL_SHARE = 200  # Below one part in this many of the units, a class is quicker to scan by unit.
_TRIAL_CLASSES, _TRIAL_PATTERNS = 8, (16, 512)
_COMMON = 16_384  # Patterns, whose counts fit a processor's cache.
_PARTS = 8
# A step is the time that a scan by unit takes for one pattern of one unit.
_STEPS_IN_A_SUM, _STEPS_IN_A_PATTERN, _SHUFFLES_IN_A_STEP = 4, 30, 300


def shared_part(members: Ints, strata: Ints) -> Ints:
    """A class's units in the strata that also have others. No shuffle changes the rest."""
    sizes = np.bincount(strata)
    return members[(np.bincount(strata[members], minlength=len(sizes)) < sizes)[strata[members]]]


def smaller_sides(classes: Iterable[Ints], strata: Ints) -> list[tuple[Ints, int]]:
    """A class and its background have opposite deviates, so the smaller stands for both. Each such
    side comes with how many classes it stands for, and the largest comes first."""
    sides: dict[bytes, list[Ints]] = defaultdict(list)
    sizes = np.bincount(strata)
    for side in filter(len, (shared_part(members, strata) for members in classes)):
        is_shared = np.bincount(strata[side], minlength=len(sizes)) > 0
        if sizes @ is_shared < 2 * len(side):
            side = np.setdiff1d(np.flatnonzero(is_shared[strata]), side, assume_unique=True)
        sides[side.tobytes()].append(side)
    return sorted(((own[0], len(own)) for own in sides.values()), key=lambda own: -len(own[0]))


def raise_maxima(
    maxima: Maxima, having: sparse.csr_array, classes: Iterable[Ints], strata: Ints
) -> None:
    """Raise each shuffle's maximum to its largest deviate in these patterns and classes, which are
    given by their units. `having` has a row for each pattern and a column for each unit."""
    if not (by_size := smaller_sides(classes, strata)):
        return
    shuffles = maxima.shuffles(strata).ready()
    ranked, largest = np.argsort(-np.diff(having.indptr), kind="stable"), by_size[:_TRIAL_CLASSES]

    def scanned(batch: _Batch, chosen: list[tuple[Ints, int]]) -> Iterable[Scanned]:
        parts = [chosen[n::_PARTS] for n in range(min(_PARTS, len(chosen)))]
        return map_in_order(
            partial(batch.scanned, shuffles, float(maxima.bound)), parts, local="threads"
        )

    for count in _TRIAL_PATTERNS if not maxima.bound else ():
        for trial in scanned(_Batch(having[ranked[:count]], strata), largest):
            maxima.raise_to(trial._replace(tally=0 * trial.tally))
    batches = [_Batch(having[rows], strata) for rows in np.split(ranked, [_COMMON]) if len(rows)]
    # The largest classes spare the many small ones a scan under a loose bound.
    for chosen in filter(None, (largest, by_size[_TRIAL_CLASSES:])):
        for batch in batches:
            for found in scanned(batch, chosen):
                maxima.raise_to(found)


class _Batch:
    """Some patterns, from common to rare, in each of the forms that the scans take."""

    def __init__(self, having: sparse.csr_array, strata: Ints) -> None:
        self._by_unit, self._by_pattern = lists_of(having.tocsc()), lists_of(having)
        self._support = np.diff(having.indptr)
        self._margins = Margins(having, strata)

    def scanned(self, shuffles: Shuffles, bound: float, sides: list[tuple[Ints, int]]) -> Scanned:
        """The deviates that reach the bound. Each side comes with how many classes it stands
        for."""
        maxima, tally = np.zeros(shuffles.count), np.zeros(TALLY_BINS, np.int64)
        for members, times in sides:
            self._scan(
                shuffles.orders, members, watch := Watch(bound, maxima, np.zeros_like(tally))
            )
            tally += times * watch.tally
        return Scanned(maxima, tally)

    def _scan(self, orders: Ints32, members: Ints, watch: Watch) -> None:
        """Scans one class in the way that takes fewest steps."""
        (units, shuffles), margins = orders.shape, self._margins
        is_large = len(members) > min(units / _SMALL_SHARE, _LARGEST_SMALL)
        steps_by_unit = shuffles * len(members) * len(self._by_unit[1]) / units
        side = margins.summed(margins.side(members), most_steps=steps_by_unit / _STEPS_IN_A_SUM)
        if is_large or len(side.sums):
            rows = np.empty(len(self._support), np.int64)
            rows = rows[: reachable(side, watch.bound, rows)]
            steps = (
                (self._support[rows] + _STEPS_IN_A_PATTERN).sum() * shuffles / _SHUFFLES_IN_A_STEP
            )
            if is_large or steps < steps_by_unit:
                if len(rows):
                    scan_by_pattern(orders, members, self._by_pattern, rows, side, watch)
                return
        common = int(np.count_nonzero(self._support >= margins.support_for(1, side)))
        scan_by_unit(orders[members].T.ravel(), self._by_unit, common, side, watch)
