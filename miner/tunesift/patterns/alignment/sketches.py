"""Pairs of tunes whose outlines are alike, at a cost that grows little faster than their number.

A sketch is a tune's pitches, phrases and note lengths at a few points. Sketches are parted again
and again across a random direction, and compared only within the last parts.
"""

from collections.abc import Iterator

import numpy as np

from tunesift.model.arrays import Floats, Ints, Singles
from tunesift.patterns.alignment.lines import FINE, LENGTH, PITCH, PLACE, Lines
from tunesift.support.parallel import map_algebra

_POINTS, _EDGE_NOTES = 32, 24
_WEIGHTS = {PITCH: 1 / FINE, PLACE: 0.15, LENGTH: 0.3}
_TREES, _LEAF, _NEAREST = 4, 1024, 12


def _curves(lines: Lines, first: Floats, stop: Floats, points: int) -> Singles:
    """The means of equal stretches between two places in each tune, counted in notes."""
    edges = lines.starts[:-1, None] + np.linspace(first, stop, points + 1, axis=1)
    curves = []
    for row, weight in _WEIGHTS.items():
        sums = np.append(0, np.cumsum(lines.notes[row], dtype=np.float64))
        means = np.diff(np.interp(edges, np.arange(len(sums)), sums)) / np.diff(edges)
        curves.append(weight * (means - means.mean(axis=1, keepdims=True)))
    joined = np.hstack(curves)
    lengths = np.maximum(np.linalg.norm(joined, axis=1, keepdims=True), 1e-9)
    sketches: Singles = (joined / lengths).astype(np.float32)
    return sketches


def _leaves(sketches: Singles, random: np.random.Generator) -> Iterator[Ints]:
    waiting = [np.arange(len(sketches))]
    while waiting:
        if len(tunes := waiting.pop()) <= _LEAF:
            yield tunes
        else:
            one, other = sketches[random.choice(tunes, 2, replace=False)]
            waiting += np.array_split(tunes[np.argsort(sketches[tunes] @ (one - other))], 2)


def _nearest(sketches: Singles) -> tuple[Ints, Ints]:
    random, count = np.random.default_rng(0), min(_NEAREST, len(sketches) - 1)

    def in_leaf(tunes: Ints) -> tuple[Ints, Ints, Singles]:
        distances = -sketches[tunes] @ sketches[tunes].T
        np.fill_diagonal(distances, np.inf)
        best = np.argpartition(distances, count - 1)[:, :count]
        near = np.take_along_axis(distances, best, axis=1)
        return np.repeat(tunes, count), tunes[best].ravel(), near.ravel()

    trees = range(_TREES if len(sketches) > _LEAF else 1)
    found = map_algebra(in_leaf, [leaf for _ in trees for leaf in _leaves(sketches, random)])
    first, second, distance = map(np.concatenate, zip(*found, strict=True))
    once = np.unique(first * len(sketches) + second, return_index=True)[1]
    kept = once[best_of_each(first[once], -distance[once], _NEAREST)]
    return first[kept], second[kept]


def best_of_each(owners: Ints, values: Floats | Ints, count: int) -> Ints:
    """The places of each owner's highest values, by owner and then from the highest down."""
    order = _stable_order(np.unique(-values, return_inverse=True)[1])
    order, sizes = order[_stable_order(owners[order])], np.bincount(owners)
    kept: Ints = order[np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes) < count]
    return kept


def _stable_order(keys: Ints) -> Ints:
    """For keys below 2³¹. Sorting values is several times faster than sorting indices."""
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & (2**32 - 1)


def alike_in_outline(lines: Lines) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of tunes that are alike as wholes, then in their openings, then in their endings."""
    sizes = lines.sizes.astype(np.float64)
    edge = np.minimum(sizes, _EDGE_NOTES)
    yield _nearest(_curves(lines, 0 * sizes, sizes, _POINTS))
    yield _nearest(_curves(lines, 0 * sizes, edge, _POINTS // 2))
    yield _nearest(_curves(lines, sizes - edge, sizes, _POINTS // 2))
