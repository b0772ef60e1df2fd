"""A linear classifier over motifs, whose weights say which motifs speak for and against a class.

It is ridge regression of class membership on the motifs' damped, rarity-weighted counts. Which
motifs exist, how rare they are and what they weigh is all learnt from the training tunes alone.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logsumexp, softmax

from tunesift.model.arrays import Floats, Ints
from tunesift.model.results.suspects import MotifEvidence
from tunesift.patterns.classify.motif_counts import MotifCounts
from tunesift.patterns.classify.targets import Targets

Weights = NDArray[np.float32]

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
_FEWEST_TUNES = 3
_RIDGE = 0.1
_SMALL_CLASS_BOOST = 0.15  # Regression shrinks a small class's scores more than a large one's.
_TOLERANCE = 0.02


@dataclass(frozen=True)
class Model:
    """`has[m, c]` of class c's `sizes[c]` training tunes have motif m."""

    motifs: MotifCounts
    rarity: Weights
    weights: Weights
    centre: Weights
    prior: Weights
    has: Weights
    sizes: Weights

    def scores(self, tunes: Ints) -> Floats:
        rows = _weighted(self.motifs.counts[tunes], self.rarity)
        shares = rows @ self.weights - self.centre @ self.weights + self.prior
        boost = (np.maximum(self.sizes, 1) / max(self.sizes.max(), 1)) ** -_SMALL_CLASS_BOOST
        scores: Floats = (shares * boost).astype(np.float64)
        return scores

    def speaking_for(self, tune: int, wanted: int, other: int, most: int) -> list[MotifEvidence]:
        """The tune's motifs that weigh most for one class over another, one for each viewpoint."""
        row = _weighted(self.motifs.counts[[tune]], self.rarity)
        columns = row.indices
        pull = row.data * (self.weights[columns, wanted] - self.weights[columns, other])
        rates = self.has[columns] / np.maximum(self.sizes, 1)
        # A weight may only offset others; the counts that are shown must tell the same story.
        pull *= np.maximum(rates[:, wanted] - rates[:, other], 0) ** 0.5
        found: dict[str, MotifEvidence] = {}
        for place in np.argsort(-pull)[:50]:
            viewpoint, pattern = self.motifs.motif(columns[place])
            if pull[place] > 0 and len(found) < most and viewpoint not in found:
                counts = self.has[columns[place]]
                figures = (counts[wanted], self.sizes[wanted], counts[other], self.sizes[other])
                found[viewpoint] = MotifEvidence(viewpoint, pattern, *map(int, figures))
        return list(found.values())


def _weighted(counts: sparse.csr_array, rarity: Weights) -> sparse.csr_array:
    rows = counts.copy()
    rows.data = (1 + np.log(rows.data)) * rarity[rows.indices]
    rows.eliminate_zeros()
    norms = np.sqrt((rows * rows).sum(axis=1))
    rows.data /= np.repeat(norms, np.diff(rows.indptr))
    return rows


def fit(motifs: MotifCounts, targets: Targets, tunes: Ints, ridge: float = _RIDGE) -> Model:
    counts = motifs.counts[tunes]
    support = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = 1 + np.log(max(len(tunes), 1) / np.maximum(support, 1))
    rarity *= support >= _FEWEST_TUNES
    # A viewpoint with many motifs must not drown one with few.
    energy = np.bincount(counts.indices, (1 + np.log(counts.data)) ** 2, len(rarity)) * rarity**2
    block = np.repeat(np.arange(len(motifs.blocks)), np.diff(motifs.block_starts))
    rarity = (rarity / np.maximum(np.bincount(block, energy), 1)[block] ** 0.25).astype(np.float32)
    rows = _weighted(counts, rarity)
    own = targets.own[tunes].astype(np.float32)
    shares = own / own.sum(axis=1, keepdims=True)
    prior = shares.sum(axis=0) / max(len(tunes), 1)
    by_motif = rows.T.tocsr()
    weights = by_motif @ _solved(rows, by_motif, shares - prior, ridge)
    centre = (rows.sum(axis=0) / max(len(tunes), 1)).astype(np.float32)
    by_motif.data[:] = 1
    return Model(motifs, rarity, weights, centre, prior, by_motif @ own, own.sum(axis=0))


def _solved(
    rows: sparse.csr_array, by_motif: sparse.csr_array, wanted: Weights, ridge: float
) -> Weights:
    """Conjugate gradients on the centred dual problem, for all classes at once."""
    solution = np.zeros_like(wanted)
    residual, direction = wanted.copy(), wanted.copy()
    size = initial = (residual**2).sum(axis=0)
    for _ in range(200):
        if (size <= _TOLERANCE**2 * initial).all():
            break
        product = rows @ (by_motif @ direction)
        product += ridge * direction - product.mean(axis=0)
        step = size / np.maximum((direction * product).sum(axis=0), 1e-20)
        solution += step * direction
        residual -= step * product
        size, before = (residual**2).sum(axis=0), size
        direction = residual + size / np.maximum(before, 1e-20) * direction
    return solution


def fold_models(
    motifs: MotifCounts, targets: Targets, folds: Ints, ridge: float = _RIDGE
) -> Iterator[tuple[Ints, Model]]:
    """Each fold's tunes, with a model that has seen none of them."""
    trainable = targets.trainable

    def without(fold: int) -> tuple[Ints, Model]:
        return np.flatnonzero(folds == fold), fit(
            motifs, targets, trainable[folds[trainable] != fold], ridge
        )

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield from pool.map(without, np.unique(folds))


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
