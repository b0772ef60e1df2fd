"""Each tune's most similar others. In a large collection, indexes choose the pairs to align."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats, Ints
from tunesift.model.melody.corpus import BREAK, Corpus
from tunesift.patterns.alignment.best_alignment import similarities
from tunesift.patterns.alignment.grams import sharing_runs
from tunesift.patterns.alignment.lines import Lines, in_semitones
from tunesift.patterns.alignment.sketches import alike_in_outline, best_of_each

NEIGHBOURS = 10
# Up to these, every pair is aligned. Either takes a few seconds.
_ALL_PAIRS_NOTES, _ALL_PAIRS_TUNES = 140_000, 2500
_FOLLOWED, _ROUNDS = 5, 2


class Neighbours(NamedTuple):
    """Pairs of similar tunes, sorted by `tune` and then from the most similar `other` down."""

    tune: Ints
    other: Ints
    similarity: Floats


def aligns_every_pair(lines: Lines) -> bool:
    return len(lines) <= _ALL_PAIRS_TUNES and lines.starts[-1] <= _ALL_PAIRS_NOTES


def neighbours_in(lines: Lines) -> Neighbours:
    total = len(lines)
    if aligns_every_pair(lines):
        first, second = np.triu_indices(total, 1)
        return _nearest(first, second, similarities(lines, first, second), NEIGHBOURS)
    pairs = _distinct([sharing_runs(_intervals(lines)), *alike_in_outline(lines)], total)
    found = similarities(lines, *np.divmod(pairs, total))
    # A relative's relatives are likely to be one's own.
    for _ in range(_ROUNDS):
        near = _nearest(*np.divmod(pairs, total), found, _FOLLOWED)
        table = np.tile(np.arange(total)[:, None], _FOLLOWED)
        table[near.tune, np.arange(len(near.tune)) - np.searchsorted(near.tune, near.tune)] = (
            near.other
        )
        new = _distinct([(np.repeat(near.tune, _FOLLOWED), table[near.other].ravel())], total)
        new = np.setdiff1d(new, pairs, assume_unique=True)
        pairs, found = (
            np.append(pairs, new),
            np.append(found, similarities(lines, *np.divmod(new, total))),
        )
    return _nearest(*np.divmod(pairs, total), found, NEIGHBOURS)


def _intervals(lines: Lines) -> Corpus:
    symbols = np.diff(in_semitones(lines.notes), append=0) + 128
    symbols[lines.starts[1:] - 1] = BREAK
    return Corpus([], symbols, lines.starts)


def _distinct(parts: Iterable[tuple[Ints, Ints]], total: int) -> Ints:
    """The distinct pairs of two tunes, each coded as one number."""
    first, second = map(np.concatenate, zip(*parts, strict=True))
    codes = np.sort(
        (np.minimum(first, second) * total + np.maximum(first, second))[first != second]
    )
    return codes[np.diff(codes, prepend=-1) > 0]


def _nearest(first: Ints, second: Ints, found: Floats, count: int) -> Neighbours:
    both = np.append(first, second), np.append(second, first), np.append(found, found)
    kept = best_of_each(both[0], both[2], count)
    return Neighbours(both[0][kept], both[1][kept], both[2][kept])
