"""An index of every pattern that occurs in enough tunes, built one length at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tunesift.model.arrays import Ints
from tunesift.model.melody.corpus import BREAK, Corpus
from tunesift.model.melody.viewpoint import END, FeatureRun


@dataclass(frozen=True)
class NumberedPatterns:
    """Patterns are numbered from short to long; `level_starts[k]` is the first of length k + 1.

    `prefix` and `suffix` give the pattern without its last and without its first feature, or -1.
    An anchored pattern has only a `prefix`, which lacks the feature furthest from the anchor.
    """

    corpus: Corpus
    level_starts: Ints
    position: Ints
    prefix: Ints
    suffix: Ints

    def __len__(self) -> int:
        return len(self.position)

    @property
    def parents(self) -> tuple[Ints, Ints]:
        return self.prefix, self.suffix

    def pattern(self, number: int) -> FeatureRun:
        length = int(np.searchsorted(self.level_starts, number, side="right"))
        return self.corpus.run_at(self.position[number], length)


@dataclass(frozen=True)
class PatternIndex(NumberedPatterns):
    """`tunes` has a row for each pattern and a column for each tune."""

    tunes: sparse.csr_array

    @cached_property
    def support(self) -> Ints:
        support: Ints = np.diff(self.tunes.indptr).astype(np.int64)
        return support


@dataclass(frozen=True)
class NovelIndex(NumberedPatterns):
    """`tunes` has a row only for each of the `novel` patterns. Any other has the very tunes of a
    run inside it, and is no finding."""

    tunes: sparse.csr_array
    novel: Ints

    @classmethod
    def of(cls, index: PatternIndex) -> "NovelIndex":
        support, padded = index.support, np.append(index.support, -1)
        novel = np.flatnonzero(
            (support != padded[index.prefix]) & (support != padded[index.suffix])
        )
        numbering = index.level_starts, index.position, *index.parents
        return cls(index.corpus, *numbering, index.tunes[novel], novel)

    def having(self, numbers: Ints) -> sparse.csr_array:
        rows = np.searchsorted(self.novel, numbers)
        assert np.array_equal(self.novel[rows], numbers)
        return self.tunes[rows]


def build_index(
    corpus: Corpus, *, min_support: int, max_length: int, counted: bool = False
) -> PatternIndex:
    """`tunes` holds ones or, if `counted`, how often each tune has each pattern."""
    symbols, tune_at = corpus.symbols, corpus.tune_at
    position_bits = len(symbols).bit_length()
    # The pattern of the last length that begins at each position, or -1.
    pattern_at = np.full(len(symbols) + 1, -1, np.int32)
    positions = corpus.anchored(np.flatnonzero(symbols != BREAK), 1)
    way = -1 if corpus.anchor == END else 1  # Patterns grow away from their anchor.
    keys = symbols[positions].astype(np.int64)
    times = [np.empty(0, np.uint16)]
    levels: list[tuple[NDArray[np.integer], ...]] = [(np.empty(0, np.int32),) * 5]
    level_starts = [0]
    for length in range(1, max_length + 1):
        if not len(positions):
            break
        if int(keys.max()).bit_length() + position_bits < 63:
            # Sorting values is several times faster than sorting indices.
            packed = np.sort(keys << position_bits | positions)
            keys, positions = packed >> position_bits, packed & ((1 << position_bits) - 1)
        else:
            order = np.lexsort((positions, keys))
            keys, positions = keys[order], positions[order]
        tunes = tune_at[positions]
        new_pattern = np.append(True, keys[1:] != keys[:-1])
        new_tune = new_pattern | np.append(True, tunes[1:] != tunes[:-1])
        firsts = np.flatnonzero(new_pattern)
        support = np.add.reduceat(new_tune, firsts, dtype=np.int64)
        frequent = support >= min_support
        sizes = np.diff(firsts, append=len(keys))
        kept = np.repeat(frequent, sizes)
        first = positions[firsts[frequent]]
        members = tunes[kept & new_tune].astype(np.int32)
        if counted:
            often = np.diff(np.flatnonzero(new_tune[kept]), append=np.count_nonzero(kept))
            times.append(np.minimum(often, 2**16 - 1).astype(np.uint16))
        begins = first if way > 0 else first - length + 1
        levels.append(
            (begins, pattern_at[first], pattern_at[first + 1], support[frequent], members)
        )

        positions = positions[kept]
        numbers = np.repeat(np.arange(len(first)), sizes[frequent])
        pattern_at.fill(-1)
        pattern_at[positions] = level_starts[-1] + numbers
        level_starts.append(level_starts[-1] + len(first))
        if corpus.anchor:
            extends = symbols[positions + way * length] != BREAK
        else:
            # A longer pattern can be frequent only if the one that begins a note later is.
            extends = pattern_at[positions + 1] >= 0
        positions = positions[extends]
        keys = numbers[extends] * len(corpus.features) + symbols[positions + way * length]
    position, prefix, suffix, support, members = map(np.concatenate, zip(*levels, strict=True))
    # With wider starts, SciPy would widen the members too.
    rows = np.append(0, np.cumsum(support)).astype(np.int32 if len(members) < 2**31 else np.int64)
    values = np.concatenate(times) if counted else np.ones(len(members), np.int8)
    incidence = sparse.csr_array((values, members, rows), shape=(len(position), len(corpus)))
    return PatternIndex(corpus, np.array(level_starts), position, prefix, suffix, incidence)
