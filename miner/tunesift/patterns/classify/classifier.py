"""A linear classifier over motifs, whose weights say which motifs speak for and against a class.

It is ridge regression of class membership on the motifs' damped, rarity-weighted counts. Which
motifs exist, how rare they are and what they weigh is all learnt from the training tunes alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from tunesift.model.arrays import Floats, Ints, Singles
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.fields import OF_CHANT, OF_MAKAM
from tunesift.model.results.suspects import MotifEvidence
from tunesift.patterns.classify.motif_counts import MotifCounts
from tunesift.patterns.classify.products import (
    DAMPED,
)
from tunesift.patterns.classify.ridge import Vectors, sketch_of, solved
from tunesift.patterns.classify.targets import Targets
from tunesift.support.parallel import map_algebra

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
    "interval at start": 3,
    "duration at start": 3,
    "scale-degree at end": 4,
    "duration at end": 4,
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
    # Inferred phrases follow the bar lines.
    "duration at phrase-start": 3,
    "scale-degree at phrase-end": 3,
    "duration at phrase-end": 3,
    "phrase-degree": 2,
    "phrase-length": 2,
    "phrase-form": 4,
}
# Chant and makam are written at the pitch of their mode, and their rhythm says nothing of it.
OF_MODES = {
    "pitch": 6,
    "scale-degree": 4,
    "interval": 4,
    "scale-degree+pitch": 2,
    "pitch at start": 4,
    "pitch at end": 4,
    "scale-degree at start": 3,
    "scale-degree at end": 4,
    "pitch+tune-place": 2,
    "scale-degree+tune-place": 2,
    "scale-degree+pitch+tune-place": 1,
    "pitch at word-end": 5,
    "scale-degree at word-end": 3,
}
_COUNTS_AT_ONCE = 4_000_000
_RIDGE, _RIDGE_OF_MODES = 0.1, 0.5
_SMALL_CLASS_BOOST = 0.15  # Regression shrinks a small class's scores more than a large one's.


def learnt_from(
    collection: TuneCollection, dimension: str, *, metre: bool
) -> tuple[dict[str, int], float]:
    """The viewpoints that a dimension is learnt in, and the stiffness of the regression."""
    usual = WITH_METRE if metre else WITHOUT_METRE
    if not collection.is_modal():
        return usual, _RIDGE
    return (OF_MODES if dimension in (*OF_CHANT, *OF_MAKAM) else usual | OF_MODES), _RIDGE_OF_MODES


@dataclass(frozen=True)
class Model:
    """A fitted classifier. `scores` has a row for every tune, known or not. `own` marks the known
    tunes' classes, and the motifs' weights follow from `pulls`, which each of those tunes has on
    each class."""

    motifs: MotifCounts
    rarity: Singles
    own: Singles
    pulls: Singles
    scores: Floats

    def _weighed(self, rows: Ints) -> tuple[Singles, Singles]:
        """These motifs' weights for each class, and how many of its known tunes have them."""
        values = self.motifs.counts[rows]
        values.data = DAMPED[values.data]
        weights = (values @ self.pulls) * self.rarity[rows, None] ** 2
        values.data[:] = 1
        return weights, values @ self.own

    def motifs_of(self, tunes: Sequence[int]) -> Iterator["TuneMotifs"]:
        counts = self.motifs.counts
        theirs = counts[:, tunes].tocsc()
        rows, places = np.unique(theirs.indices, return_inverse=True)
        parts = np.array_split(rows, np.diff(counts.indptr)[rows].sum() // _COUNTS_AT_ONCE + 1)
        weights, has = map(np.concatenate, zip(*map(self._weighed, parts), strict=True))
        sizes = self.own.sum(axis=0)
        for start, stop in pairwise(theirs.indptr):
            own = places[start:stop]
            weighted = DAMPED[theirs.data[start:stop], None] * weights[own]
            yield TuneMotifs(self.motifs, rows[own], weighted, has[own], sizes)


class TuneMotifs(NamedTuple):
    """One tune's motifs. `has[m, c]` of class c's `sizes[c]` known tunes have motif m."""

    motifs: MotifCounts
    rows: Ints
    weights: Singles
    has: Singles
    sizes: Singles

    def speaking_for(self, wanted: int, other: int, most: int) -> list[MotifEvidence]:
        """The motifs that weigh most for one class over another, one for each viewpoint."""
        rates = self.has / np.maximum(self.sizes, 1)
        pull = self.weights[:, wanted] - self.weights[:, other]
        # A weight may only offset others; the counts that are shown must tell the same story.
        pull *= np.maximum(rates[:, wanted] - rates[:, other], 0) ** 0.5
        found: dict[str, MotifEvidence] = {}
        for place in np.argsort(-pull)[:50]:
            viewpoint, pattern = self.motifs.motif(self.rows[place])
            if (
                pull[place] > 0
                and self.sizes[other]
                and len(found) < most
                and viewpoint not in found
            ):
                counts = self.has[place]
                figures = (counts[wanted], self.sizes[wanted], counts[other], self.sizes[other])
                found[viewpoint] = MotifEvidence(viewpoint, pattern, *map(int, figures))
        return list(found.values())


def fit_each(
    motifs: MotifCounts, targets: Targets, known: Sequence[Ints], ridge: float = _RIDGE
) -> list[Model]:
    """A model for each of these sets of known tunes."""
    sketch = sketch_of(motifs)

    def fit(tunes: Ints) -> Model:
        vectors = Vectors(motifs, tunes)
        own = np.zeros((vectors.total, len(targets.classes)), np.float32)
        own[tunes] = targets.own[tunes]
        shares = own[tunes] / own[tunes].sum(axis=1, keepdims=True)
        prior, sizes = shares.sum(axis=0) / max(len(tunes), 1), own.sum(axis=0)
        solution, fitted = solved(vectors, shares - prior, ridge, sketch)
        boost = (np.maximum(sizes, 1) / max(sizes.max(), 1)) ** -_SMALL_CLASS_BOOST
        scores = ((fitted + prior) * boost).astype(np.float64)
        return Model(motifs, vectors.rarity, own, vectors.pulls(solution), scores)

    return map_algebra(fit, known)


def fold_models(
    motifs: MotifCounts, targets: Targets, folds: Ints, ridge: float = _RIDGE
) -> Iterator[tuple[Ints, Model]]:
    """Each fold's tunes, with a model that has seen none of them."""
    trainable, numbers = targets.trainable, np.unique(folds)
    models = fit_each(motifs, targets, [trainable[folds[trainable] != n] for n in numbers], ridge)
    return zip((np.flatnonzero(folds == number) for number in numbers), models, strict=True)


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
