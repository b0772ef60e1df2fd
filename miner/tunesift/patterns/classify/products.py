"""Compiled passes over the counts of motifs, which all folds' models share without a copy.

The counts come as the three arrays of a sparse matrix with a row for each motif, and are damped as
they are read. Values for classes come `LANES` at a time, which the processor adds in a few steps.
"""

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Ints, Singles
from tunesift.patterns.lanes import add_scaled, load, store, zeros_for
from tunesift.support.compiling import compiled_loosely

Counts = tuple[Ints, NDArray[np.int32], NDArray[np.uint16]]

DAMPED = (1 + np.log(np.maximum(np.arange(2**16), 1))).astype(np.float32)


@compiled_loosely
def fill_totals(counts: Counts, damped: Singles, is_known: Singles, totals: Singles) -> None:
    """Two rows: how many known tunes have each motif, and the sum of their squared values."""
    starts, tunes, times = counts
    for motif in range(len(starts) - 1):
        having = squares = 0.0
        for entry in range(np.uint64(starts[motif]), np.uint64(starts[motif + 1])):
            known = is_known[np.uint32(tunes[entry])]
            having += known
            squares += known * damped[times[entry]] ** 2
        totals[0, motif], totals[1, motif] = having, squares


@compiled_loosely
def add_squares(counts: Counts, damped: Singles, rarity: Singles, lengths: Singles) -> None:
    """Adds up the squared length of each tune's vector of motifs."""
    starts, tunes, times = counts
    for motif in range(len(starts) - 1):
        for entry in range(np.uint64(starts[motif]), np.uint64(starts[motif + 1])):
            lengths[np.uint32(tunes[entry])] += (rarity[motif] * damped[times[entry]]) ** 2


@compiled_loosely
def add_gram_product(
    counts: Counts, damped: Singles, rarity: Singles, values: Singles, product: Singles
) -> None:
    """For each tune, the sum over all tunes of their `LANES` values times the two vectors' product.

    It goes motif by motif, so nothing the size of the motifs is ever held.
    """
    starts, tunes, times = counts
    for motif in range(len(starts) - 1):
        if rarity[motif]:
            first, stop = np.uint64(starts[motif]), np.uint64(starts[motif + 1])
            weights = zeros_for(values)
            for entry in range(first, stop):
                weights = add_scaled(weights, damped[times[entry]], load(values, tunes[entry]))
            factor = rarity[motif] * rarity[motif]
            for entry in range(first, stop):
                tune, scale = tunes[entry], factor * damped[times[entry]]
                store(product, tune, add_scaled(load(product, tune), scale, weights))
