"""A collection's lines, with how close its unrelated tunes come."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise, starmap

import numpy as np

from tunesift.model.arrays import Floats, Ints
from tunesift.model.melody.melody import Melody
from tunesift.model.results.families import Relative
from tunesift.patterns.alignment.best_alignment import similarities
from tunesift.patterns.alignment.chance import Chance, chance_among, chance_in
from tunesift.patterns.alignment.lines import FINE, PITCH, Lines, in_semitones, lines_of


@dataclass(frozen=True)
class Repertoire:
    """A collection ready for comparing melodies. `rows` gives each tune's line. Equal lines are
    kept once, and in the order of their hashes, so that neither copies nor names nor the order of
    files change a result."""

    rows: Mapping[str, int]
    lines: Lines
    chance: Chance
    size: int  # Of the collection's own lines, which come first.

    @classmethod
    def of(cls, melodies: Mapping[str, Melody]) -> "Repertoire":
        every = lines_of(melodies.values())
        coarse = np.vstack([in_semitones(every.notes), every.notes[1:]]).astype(np.int16)
        microtones = every.notes[PITCH] - FINE * coarse[PITCH]
        # Chances are learnt from a sample, so a line without microtones keeps its place in it.
        hashes = [
            blake2b(
                coarse[:, own].tobytes() + microtones[own].tobytes().rstrip(b"\0"), digest_size=16
            ).hexdigest()
            for own in starmap(slice, pairwise(every.starts))
        ]
        _, firsts, rows = np.unique(hashes, return_index=True, return_inverse=True)
        lines = every.of_tunes(firsts)
        return cls(
            dict(zip(melodies, rows.tolist(), strict=True)), lines, chance_in(lines), len(lines)
        )

    def with_others(self, melodies: Sequence[Melody]) -> "Repertoire":
        """The repertoire with further melodies, whose rows run on from `size`."""
        lines = self.lines.followed_by(lines_of(melodies))
        return Repertoire(self.rows, lines, self.chance.with_offsets(lines), self.size)

    def rows_of(self, tunes: Iterable[str]) -> Ints:
        return np.fromiter(map(self.rows.__getitem__, tunes), np.int64)

    def similarities(self, first: Ints, second: Ints) -> Floats:
        """Each pair's similarity, from 0 to 1."""
        return np.clip(similarities(self.lines, first, second), 0, 1)

    def chances(self, first: Ints, second: Ints, found: Floats) -> Floats:
        deviates = self.chance.deviates(self.lines, first, second, found)
        return chance_among(deviates, self.chance.tunes - 1)

    def nearest(self, row: int, among: Sequence[str], count: int) -> list[Relative]:
        """The tunes `among` these that are closest to a row, which is aligned with them all."""
        others = self.rows_of(among)
        own = np.full(len(others), row)
        found = self.similarities(own, others)
        best = np.lexsort((others, -found))[:count]
        chances = self.chances(own[best], others[best], found[best])
        return list(map(Relative, [among[n] for n in best], found[best].tolist(), chances.tolist()))

    def table(self, tunes: Sequence[str]) -> Floats:
        """The similarity of every pair."""
        rows, places = np.unique(self.rows_of(tunes), return_inverse=True)
        first, second = np.triu_indices(len(rows), 1)
        found = np.ones((len(rows),) * 2)
        found[first, second] = found[second, first] = self.similarities(rows[first], rows[second])
        return found[np.ix_(places, places)]
