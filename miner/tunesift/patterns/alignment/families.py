"""Close pairs among many melodies, and families of near-identical ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.model.melody.corpus import Corpus
from tunesift.patterns.alignment.grams import gram_codes

NEAR_IDENTICAL = 0.7
# Short tunes of few intervals resemble each other by chance, so they must be closer.
_FREE_INTERVALS = 4
_RUN_LENGTHS = (5, 9)
_NEIGHBOURS_IN_LIST = 4
_CANDIDATES = 8


@dataclass(frozen=True)
class Resemblances:
    """Pairs of tunes that are likely to be close, with their similarity."""

    first: Ints
    second: Ints
    similarity: Floats
    is_near_identical: NDArray[np.bool_]


def resemblances(texts: Sequence[str]) -> Resemblances:
    """Only tunes that share runs of intervals are compared, so the cost grows with their number."""
    first, second = _candidates(texts)
    pairs = [[texts[tune] for tune in side.tolist()] for side in (first, second)]
    distance = process.cpdist(*pairs, scorer=Levenshtein.distance, dtype=np.int64, workers=-1)
    lengths = np.array([len(text) for text in texts], np.int64)
    longer = np.maximum(np.maximum(lengths[first], lengths[second]), 1)
    close = distance <= (1 - NEAR_IDENTICAL) * np.maximum(longer - _FREE_INTERVALS, 0)
    return Resemblances(first, second, 1 - distance / longer, close)


def families(texts: Sequence[str], unrepeated: Sequence[str]) -> Ints:
    """Each tune's family, given its `interval_text` and its `unrepeated_text`."""
    forms = [*texts, *unrepeated]
    numbers: dict[str, int] = {}
    form = np.array([numbers.setdefault(text, len(numbers)) for text in forms], np.int64)
    close = resemblances(list(numbers))
    first = np.append(form[: len(texts)], close.first[close.is_near_identical])
    second = np.append(form[len(texts) :], close.second[close.is_near_identical])
    return joined(len(numbers), first, second)[form[: len(texts)]]


def joined(count: int, first: Ints, second: Ints) -> Ints:
    """For each of so many things, the number of the set that these links put it in."""
    from scipy.sparse.csgraph import connected_components

    links = sparse.coo_array((np.ones(len(first), np.bool_), (first, second)), shape=(count,) * 2)
    numbers: Ints = connected_components(links, directed=False)[1].astype(np.int64)
    return numbers


def _candidates(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Each tune's likeliest relatives.

    The tunes that share a run form a list, and each votes only for the next few in it. That keeps
    a common run cheap, and still chains a large family together.
    """
    total = len(texts)
    corpus = Corpus.of(texts)
    votes = [np.empty(0, np.int64)]
    bits = max(total, 1).bit_length()
    for length in _RUN_LENGTHS:
        tunes, codes = gram_codes(corpus, length)
        packed = np.sort(codes >> np.uint64(bits) << np.uint64(bits) | tunes.astype(np.uint64))
        packed = packed[np.diff(packed, prepend=~packed[:1]) != 0]
        runs, tunes = packed >> np.uint64(bits), (packed & np.uint64(2**bits - 1)).astype(np.int64)
        for distance in range(1, _NEIGHBOURS_IN_LIST + 1):
            shared = np.flatnonzero(runs[distance:] == runs[:-distance])
            votes.append(tunes[shared] * total + tunes[shared + distance])
    pairs, counts = np.unique(np.concatenate(votes), return_counts=True)
    first, second = np.divmod(pairs, max(total, 1))
    is_short = np.array([len(text) < 20 for text in texts], np.bool_)
    likely = (counts > 1) | is_short[first]
    first, second, counts = first[likely], second[likely], counts[likely]
    chosen = np.zeros(len(first), np.bool_)
    for tunes in (first, second):
        order = np.argsort(tunes * 2**20 - np.minimum(counts, 2**20 - 1), kind="stable")
        rank = np.arange(len(order)) - np.searchsorted(tunes[order], tunes[order])
        chosen[order[rank < _CANDIDATES]] = True
    return first[chosen], second[chosen]
