"""Ridge regression on tunes' vectors of motifs, by conjugate gradients on the dual problem.

It solves for many classes in one pass over the counts, which all folds share. The solvers of SciPy
and scikit-learn take a class at a time, and are far slower: see `tests/benchmarks/ridge.py`.
"""

import numpy as np

from tunesift.model.arrays import Ints, Singles
from tunesift.patterns.classify.motif_counts import FEWEST_TUNES, MotifCounts
from tunesift.patterns.classify.products import (
    DAMPED,
    add_gram_product,
    add_squares,
    fill_totals,
)
from tunesift.patterns.lanes import LANES
from tunesift.support.parallel import map_on_threads

_TOLERANCE = 0.02
_SKETCH_SIZE = 8 * LANES


class Vectors:
    """Every tune's damped counts, weighted by `rarity` among the `known` tunes, at length 1, and
    centred on the known tunes."""

    def __init__(self, motifs: MotifCounts, known: Ints) -> None:
        matrix = motifs.counts
        self._counts = matrix.indptr.astype(np.int64), matrix.indices, matrix.data
        self.total, self.known = matrix.shape[1], known
        is_known = np.zeros(self.total, np.float32)
        is_known[known] = 1
        support, energy = totals = np.empty((2, len(self._counts[0]) - 1), np.float32)
        fill_totals(self._counts, DAMPED, is_known, totals)
        rarity = (1 + np.log(max(len(known), 1) / np.maximum(support, 1))) * (
            support >= FEWEST_TUNES
        )
        # A viewpoint with many motifs must not drown one with few.
        block = np.repeat(np.arange(len(motifs.blocks)), np.diff(motifs.block_starts))
        rarity /= np.maximum(np.bincount(block, energy * rarity**2), 1)[block] ** 0.25
        self.rarity: Singles = rarity
        add_squares(self._counts, DAMPED, rarity, squares := np.zeros(self.total, np.float32))
        self._lengths = np.sqrt(squares)[:, None]
        self._lengths[self._lengths == 0] = 1

    def pulls(self, values: Singles) -> Singles:
        """Values for the known tunes, as factors of every tune's damped counts."""
        pulls = np.zeros((self.total, values.shape[1]), np.float32)
        pulls[self.known] = values / self._lengths[self.known]
        return pulls

    def product(self, values: Singles) -> Singles:
        """For every tune, the known tunes' values summed by its likeness to each."""
        product = np.zeros_like(pulls := self.pulls(values))
        add_gram_product(self._counts, DAMPED, self.rarity, pulls, product)
        product /= self._lengths
        centred: Singles = product - product[self.known].sum(axis=0) / max(len(self.known), 1)
        return centred


def sketch_of(motifs: MotifCounts) -> Singles:
    """A few columns whose products are roughly all tunes' likenesses (Nyström's approximation).

    It knows no labels, and changes only how many steps `solved` takes: about a quarter as many.
    """
    total = motifs.counts.shape[1]
    if total < 4 * _SKETCH_SIZE:
        return np.zeros((total, 0), np.float32)
    vectors = Vectors(motifs, np.arange(total))
    image = np.random.default_rng(0).standard_normal((total, _SKETCH_SIZE), np.float32)
    for _ in range(2):
        basis = image - image.mean(axis=0)
        basis = basis @ _inverse_root(basis, basis)
        image = np.hstack(
            list(map_on_threads(vectors.product, np.hsplit(basis, _SKETCH_SIZE // LANES)))
        )
    return image @ _inverse_root(basis, image)


def _inverse_root(first: Singles, second: Singles) -> Singles:
    """The inverse root of two matrices' product, less the directions in which that vanishes."""
    values, axes = np.linalg.eigh((first.T @ second).astype(np.float64))
    root: Singles = (axes / np.sqrt(np.where(values > 1e-6 * values[-1], values, np.inf))).astype(
        np.float32
    )
    return root


def solved(
    vectors: Vectors, wanted: Singles, ridge: float, sketch: Singles
) -> tuple[Singles, Singles]:
    """The dual solution for the known tunes, and what it gives for all. `wanted` is centred."""
    guide = sketch[vectors.known] - sketch[vectors.known].sum(axis=0) / max(len(vectors.known), 1)
    strengths, axes = np.linalg.eigh((guide.T @ guide).astype(np.float64))
    rest = ridge + max(strengths[:1].sum(), 1)
    guide = guide @ (axes / np.sqrt(strengths + rest)).astype(np.float32)
    classes = wanted.shape[1]
    parts = np.hsplit(np.pad(wanted, [(0, 0), (0, -classes % LANES)]), -(-classes // LANES))
    found = (_by_gradients(vectors, part, ridge, guide) for part in parts)
    solution, fitted = (np.hstack(own)[:, :classes] for own in zip(*found, strict=True))
    return solution, fitted


def _by_gradients(
    vectors: Vectors, wanted: Singles, ridge: float, guide: Singles
) -> tuple[Singles, Singles]:
    """Solves for `LANES` classes at once. `guide` takes the strongest directions from each step."""
    solution, fitted = np.zeros_like(wanted), np.zeros((vectors.total, LANES), np.float32)
    residual, direction, size = wanted.copy(), np.zeros_like(wanted), np.ones(LANES, np.float32)
    for _ in range(200):
        if ((residual**2).sum(axis=0) <= _TOLERANCE**2 * (wanted**2).sum(axis=0)).all():
            break
        guided = residual - guide @ (guide.T @ residual)
        size, before = (residual * guided).sum(axis=0), size
        direction = guided + size / np.maximum(before, 1e-20) * direction
        for_all = vectors.product(direction)
        product = for_all[vectors.known] + ridge * direction
        step = size / np.maximum((direction * product).sum(axis=0), 1e-20)
        solution += step * direction
        fitted += step * for_all
        residual -= step * product
    return solution, fitted
