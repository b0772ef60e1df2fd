"""Many melodies in one viewpoint, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tunesift.model.arrays import Ints

END = 0  # Stands after each tune, so that no pattern spans two.


@dataclass(frozen=True)
class Corpus:
    """All tunes' features as numbers, end to end."""

    features: list[str]
    symbols: Ints
    starts: Ints

    @classmethod
    def of(cls, sequences: Sequence[Sequence[str]]) -> "Corpus":
        features = ["", *sorted(set(chain.from_iterable(sequences)))]
        codes = {feature: code for code, feature in enumerate(features)}
        starts = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences)], dtype=np.int64)
        ended = chain.from_iterable(chain.from_iterable((s, ("",)) for s in sequences))
        return cls(
            features, np.fromiter(map(codes.__getitem__, ended), np.int64, starts[-1]), starts
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def of_tunes(self, tunes: Ints) -> "Corpus":
        """These tunes alone, in this order."""
        sizes = np.diff(self.starts)[tunes]
        starts = np.append(0, np.cumsum(sizes))
        positions = np.arange(starts[-1]) + np.repeat(self.starts[tunes] - starts[:-1], sizes)
        return Corpus(self.features, self.symbols[positions], starts)

    @cached_property
    def tune_at(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))
