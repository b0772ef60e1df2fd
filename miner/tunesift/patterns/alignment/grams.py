"""Every run of one length in a corpus, as 64-bit hashes."""

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Ints
from tunesift.model.melody.corpus import Corpus

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def gram_codes(corpus: Corpus, length: int) -> tuple[Ints, NDArray[np.uint64]]:
    """Each run's tune and hash. A tune that is too short gives itself as one run."""
    tune_at = corpus.tune_at
    room = corpus.starts[1:][tune_at] - 1 - np.arange(len(corpus.symbols))
    short = corpus.starts[:-1][np.diff(corpus.starts) <= length]
    starts = np.append(np.flatnonzero(room >= length), short)
    tunes = tune_at[starts]
    ends = corpus.starts[1:][tunes] - 1
    symbols = corpus.symbols.astype(np.uint64)
    codes = np.zeros(len(starts), np.uint64)
    for offset in range(length):
        codes = (
            codes ^ (codes >> np.uint64(29)) ^ symbols[np.minimum(starts + offset, ends)]
        ) * _MIXER
    return tunes, codes
