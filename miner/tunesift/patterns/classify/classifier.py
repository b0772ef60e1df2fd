"""A linear classifier over motifs, whose weights say which motifs speak for and against a class.

It is ridge regression of class membership on the motifs' damped, rarity-weighted counts. Which
motifs exist, how rare they are and what they weigh is all learnt from the training tunes alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from tunesift.model.arrays import Floats, Ints
from tunesift.model.results.suspects import MotifEvidence
from tunesift.parallel import map_on_threads
from tunesift.patterns.classify.lanes import LANES
from tunesift.patterns.classify.motif_counts import FEWEST_TUNES, MotifCounts
from tunesift.patterns.classify.products import (
    DAMPED,
    Weights,
    gram_product,
    motif_totals,
    squared_lengths,
)
from tunesift.patterns.classify.targets import Targets

# Each viewpoint with the length of its longest motifs.
WITHOUT_METRE = {
    "interval": 4,
    "duration": 6,
    "duration-ratio": 4,
    "contour": 6,
    "scale-degree": 3,
    "interval+duration": 3,
    "contour+duration": 5,
    "key": 1,
    "pitch": 3,
}
WITH_METRE = WITHOUT_METRE | {
    "metre": 1,
    "duration+metric-position": 4,
    "interval+metric-position": 2,
    "scale-degree+metric-position": 1,
    "contour+metric-position": 4,
    "duration+metric-position+phrase-bar": 3,
    "contour+metric-position+phrase-bar": 2,
    "scale-degree+metric-position+phrase-bar": 1,
    "metre+key": 1,
    "duration+metre": 3,
}
_RIDGE = 0.1
_SMALL_CLASS_BOOST = 0.15  # Regression shrinks a small class's scores more than a large one's.
_TOLERANCE = 0.02


@dataclass(frozen=True)
class Model:
    """`scores` has a row for every tune, known or not. `own` marks the known tunes' classes, and
    the motifs' weights follow from `pulls`, which each of those tunes has on each class."""

    motifs: MotifCounts
    rarity: Weights
    own: Weights
    pulls: Weights
    scores: Floats

    def motifs_of(self, tunes: Sequence[int]) -> Iterator["TuneMotifs"]:
        counts = self.motifs.counts
        theirs = counts[:, tunes].tocsc()
        rows, places = np.unique(theirs.indices, return_inverse=True)
        values = counts[rows].astype(np.float32)
        values.data = DAMPED[values.data.astype(np.uint16)]
        weights = (values @ self.pulls) * self.rarity[rows, None] ** 2
        values.data[:] = 1
        has, sizes = values @ self.own, self.own.sum(axis=0)
        for start, stop in pairwise(theirs.indptr):
            own = places[start:stop]
            weighted = DAMPED[theirs.data[start:stop], None] * weights[own]
            yield TuneMotifs(self.motifs, rows[own], weighted, has[own], sizes)


class TuneMotifs(NamedTuple):
    """One tune's motifs. `has[m, c]` of class c's `sizes[c]` known tunes have motif m."""

    motifs: MotifCounts
    rows: Ints
    weights: Weights
    has: Weights
    sizes: Weights

    def speaking_for(self, wanted: int, other: int, most: int) -> list[MotifEvidence]:
        """Those that weigh most for one class over another, one for each viewpoint."""
        rates = self.has / np.maximum(self.sizes, 1)
        pull = self.weights[:, wanted] - self.weights[:, other]
        # A weight may only offset others; the counts that are shown must tell the same story.
        pull *= np.maximum(rates[:, wanted] - rates[:, other], 0) ** 0.5
        found: dict[str, MotifEvidence] = {}
        for place in np.argsort(-pull)[:50]:
            viewpoint, pattern = self.motifs.motif(self.rows[place])
            if pull[place] > 0 and len(found) < most and viewpoint not in found:
                counts = self.has[place]
                figures = (counts[wanted], self.sizes[wanted], counts[other], self.sizes[other])
                found[viewpoint] = MotifEvidence(viewpoint, pattern, *map(int, figures))
        return list(found.values())


def fit(motifs: MotifCounts, targets: Targets, tunes: Ints, ridge: float = _RIDGE) -> Model:
    """`tunes` are the known ones."""
    matrix, classes = motifs.counts, len(targets.classes)
    counts = matrix.indptr.astype(np.int64), matrix.indices, matrix.data
    total, known = matrix.shape[1], max(len(tunes), 1)
    is_known = np.zeros(total, np.float32)
    is_known[tunes] = 1
    support, energy = motif_totals(counts, DAMPED, is_known)
    rarity = (1 + np.log(known / np.maximum(support, 1))) * (support >= FEWEST_TUNES)
    # A viewpoint with many motifs must not drown one with few.
    block = np.repeat(np.arange(len(motifs.blocks)), np.diff(motifs.block_starts))
    rarity /= np.maximum(np.bincount(block, energy * rarity**2), 1)[block] ** 0.25
    lengths = np.sqrt(squared_lengths(counts, DAMPED, rarity, total))[:, None]
    lengths[lengths == 0] = 1

    def spread(values: Weights) -> Weights:
        pulls = np.zeros((total, values.shape[1]), np.float32)
        pulls[tunes] = values / lengths[tunes]
        return pulls

    def centred_product(values: Weights) -> Weights:
        product = gram_product(counts, DAMPED, rarity, spread(values)) / lengths
        centred: Weights = product - product[tunes].sum(axis=0) / known
        return centred

    own = np.zeros((total, classes), np.float32)
    own[tunes] = targets.own[tunes]
    shares = own[tunes] / own[tunes].sum(axis=1, keepdims=True)
    prior, sizes = shares.sum(axis=0) / known, own.sum(axis=0)
    wanted = np.pad(shares - prior, [(0, 0), (0, -classes % LANES)])
    parts = np.hsplit(wanted, wanted.shape[1] // LANES)
    solved = (_solved(centred_product, tunes, total, part, ridge) for part in parts)
    solution, fitted = (np.hstack(own)[:, :classes] for own in zip(*solved, strict=True))
    boost = (np.maximum(sizes, 1) / max(sizes.max(), 1)) ** -_SMALL_CLASS_BOOST
    return Model(
        motifs, rarity, own, spread(solution), ((fitted + prior) * boost).astype(np.float64)
    )


def _solved(
    product_of: Callable[[Weights], Weights], tunes: Ints, total: int, wanted: Weights, ridge: float
) -> tuple[Weights, Weights]:
    """Conjugate gradients on the centred dual problem, for several classes at once. Returns the
    solution for the known tunes, and what it gives for all."""
    solution, fitted = np.zeros_like(wanted), np.zeros((total, LANES), np.float32)
    residual, direction = wanted.copy(), wanted.copy()
    size = initial = (residual**2).sum(axis=0)
    for _ in range(200):
        if (size <= _TOLERANCE**2 * initial).all():
            break
        for_all = product_of(direction)
        product = for_all[tunes] + ridge * direction
        step = size / np.maximum((direction * product).sum(axis=0), 1e-20)
        solution += step * direction
        fitted += step * for_all
        residual -= step * product
        size, before = (residual**2).sum(axis=0), size
        direction = residual + size / np.maximum(before, 1e-20) * direction
    return solution, fitted


def fold_models(
    motifs: MotifCounts, targets: Targets, folds: Ints, ridge: float = _RIDGE
) -> Iterator[tuple[Ints, Model]]:
    """Each fold's tunes, with a model that has seen none of them."""
    trainable = targets.trainable

    def without(fold: int) -> tuple[Ints, Model]:
        known = trainable[folds[trainable] != fold]
        return np.flatnonzero(folds == fold), fit(motifs, targets, known, ridge)

    return map_on_threads(without, np.unique(folds).tolist())


def sharpness(held_out: Floats, own: NDArray[np.bool_]) -> float:
    """The factor that best turns held-out scores into probabilities."""

    def likelihood(factor: float) -> float:
        right = logsumexp(factor * held_out, b=own, axis=1)
        return float((right - logsumexp(factor * held_out, axis=1)).sum())

    factors: list[float] = np.arange(1.0, 10.5, 0.5).tolist()
    return max(factors, key=likelihood) if len(own) else 1.0


def probabilities(scores: Floats, factor: float) -> Floats:
    shares: Floats = softmax(factor * scores, axis=1)
    return shares
