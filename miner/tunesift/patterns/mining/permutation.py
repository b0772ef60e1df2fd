"""The Westfall–Young test: how large a deviate gets, anywhere, when the labels mean nothing.

Only the largest maxima matter. So the commonest patterns are tried first, to get a provisional
threshold, and after that a deviate is computed only where a count passes that threshold's bounds.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.parallel import map_in_order
from tunesift.patterns.mining.classes import Classes
from tunesift.patterns.mining.deviates import Spread, side_of
from tunesift.patterns.mining.sample import totals
from tunesift.patterns.mining.scans import scan_by_pattern, scan_by_unit
from tunesift.patterns.mining.shuffles import Maxima, Shuffles
from tunesift.patterns.mining.statistic import FEWEST_UNITS

_SMALL_SHARE = 80  # Below one part in this many of the units, a class is quicker to scan by unit.
_TRIAL_CLASSES = 8
_PARTS = 8


def spread_of(matrix: sparse.csr_array | sparse.csc_array) -> Spread:
    return Spread(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32),
        matrix.data.astype(np.int32),
    )


def raise_maxima(maxima: Maxima, having: sparse.csr_array, classes: Classes, strata: Ints) -> None:
    """`having` has a row for each pattern and a column for each unit."""
    shuffles = maxima.shuffles(strata)
    # A class and its background have opposite deviates, so the smaller stands for both.
    sides = {}
    for number in classes.testable:
        side = classes.members[number]
        if 2 * len(side) > classes.total:
            side = np.flatnonzero(~classes.mask(number))
        if len(side) >= FEWEST_UNITS:
            sides[side.tobytes()] = side
    by_size = sorted(sides.values(), key=len, reverse=True)
    batches = [_Batch(having[rows], strata) for rows in _common_to_rare(having) if sides]
    # A trial on the largest classes spares the many small ones a scan under a loose bound.
    for chosen in (by_size[:_TRIAL_CLASSES], by_size[_TRIAL_CLASSES:]):
        parts = [chosen[n::_PARTS] for n in range(min(_PARTS, len(chosen)))]
        for batch in batches if parts else ():
            _ = shuffles.orders  # Dealt here, and not by each thread.
            scan = partial(batch.maxima, shuffles, maxima.threshold)
            for found in map_in_order(scan, parts, local="threads"):
                maxima.raise_to(found)


def _common_to_rare(having: sparse.csr_array) -> Iterator[Ints]:
    """Rows in batches whose counts fit the processor's cache."""
    ranked = np.argsort(-np.diff(having.indptr), kind="stable")
    start, size = 0, 16
    while start < len(ranked):
        yield ranked[start : start + size]
        start += size
        size = min(size * 16, 2**16)


class _Batch:
    """Some patterns, in each of the forms that the scans take."""

    def __init__(self, having: sparse.csr_array, strata: Ints) -> None:
        by_unit, spread = having.tocsc(), totals(having, strata)
        self._by_unit = by_unit.indptr.astype(np.int64), by_unit.indices.astype(np.uint16)
        self._by_pattern = having.indptr.astype(np.int64), having.indices.astype(np.uint32)
        self._spreads = spread_of(spread), spread_of(spread.tocsc())

    def maxima(self, shuffles: Shuffles, bound: float, sides: list[Ints]) -> Floats:
        """Each shuffle's largest deviate in these classes, where that reaches the bound."""
        maxima, orders = np.zeros(shuffles.count), shuffles.orders
        for members in sides:
            side = side_of(members, shuffles.strata)
            if len(members) * _SMALL_SHARE > len(shuffles.strata):
                found = scan_by_pattern(
                    orders, members, *self._by_pattern, self._spreads[0], side, bound
                )
            else:
                found = scan_by_unit(orders, members, *self._by_unit, *self._spreads, side, bound)
            np.maximum(maxima, found, out=maxima)
        return maxima
