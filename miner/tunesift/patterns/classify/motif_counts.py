"""How often each tune has each short motif, in several viewpoints. No labels are involved."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Ints
from tunesift.model.melody.corpus import Corpus
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import Pattern, Viewpoint, link
from tunesift.patterns.grams import gram_codes, gram_starts


class Block(NamedTuple):
    """The columns of one viewpoint and length, with a place where each motif occurs."""

    viewpoint: str
    length: int
    corpus: Corpus
    positions: Ints


@dataclass(frozen=True)
class MotifCounts:
    counts: sparse.csr_array
    blocks: list[Block]
    block_starts: list[int]

    def motif(self, column: int) -> tuple[str, Pattern]:
        number = bisect_right(self.block_starts, column) - 1
        viewpoint, length, corpus, positions = self.blocks[number]
        start = positions[column - self.block_starts[number]]
        return viewpoint, tuple(corpus.features[s] for s in corpus.symbols[start : start + length])


def count_motifs(
    melodies: Sequence[Melody], longest: Sequence[tuple[Viewpoint, int]]
) -> MotifCounts:
    """`longest` gives each viewpoint with the length of its longest motifs."""
    simple = {
        part.name: part for viewpoint, _ in longest for part in viewpoint.parts or [viewpoint]
    }
    features = {name: list(map(part.features, melodies)) for name, part in simple.items()}
    blocks, matrices = [], []
    for viewpoint, most in longest:
        sequences = features.get(viewpoint.name) or [
            link(own)
            for own in zip(*(features[part.name] for part in viewpoint.parts), strict=True)
        ]
        corpus = Corpus.of([sequence or () for sequence in sequences])
        for length in range(1, most + 1):
            tunes, codes = gram_codes(corpus, length)
            _, firsts, columns = np.unique(codes, return_index=True, return_inverse=True)
            shape = len(melodies), len(firsts)
            matrix = sparse.coo_array(
                (np.ones(len(tunes), np.float32), (tunes, columns)), shape
            ).tocsc()
            shared = np.flatnonzero(np.diff(matrix.indptr) > 1)
            matrices.append(matrix[:, shared])
            blocks.append(
                Block(viewpoint.name, length, corpus, gram_starts(corpus, length)[firsts[shared]])
            )
    starts = np.cumsum([0, *(matrix.shape[1] for matrix in matrices)]).tolist()
    return MotifCounts(sparse.hstack(matrices).tocsr(), blocks, starts)
