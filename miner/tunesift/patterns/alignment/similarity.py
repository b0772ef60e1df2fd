"""Melodic similarity.

Similarity is one minus the edit distance between two interval sequences over the longer one's
length. Each written bar counts once, so that a setting with repeats matches one without.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from tunesift.model.arrays import Floats
from tunesift.model.melody.melody import Melody

_PASSAGE = 24  # Intervals; a repeated phrase is shorter, and a repeated section mostly longer.


def interval_text(melody: Melody) -> str:
    """One character for each interval, which is the form that rapidfuzz compares fastest."""
    return _text_of(melody.written_pitches())


def unrepeated_text(melody: Melody) -> str:
    """The intervals as played, less each long passage that has come before. MIDI plays repeats out
    and some editions write them out, so only this makes such a setting match one with signs."""
    text = _text_of(melody.pitches)
    seen: set[str] = set()
    kept, repeated_until = [], 0
    for start, interval in enumerate(text):
        passage = text[start : start + _PASSAGE]
        if passage in seen:
            repeated_until = start + _PASSAGE
        elif start >= repeated_until:
            kept.append(interval)
        seen.add(passage)
    return "".join(kept)


def _text_of(pitches: Sequence[int]) -> str:
    return "".join([chr(128 + after - before) for before, after in pairwise(pitches)])


def similarities(queries: Sequence[str], texts: Sequence[str]) -> Floats:
    """A row for each query."""
    found: Floats = process.cdist(
        queries, texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64, workers=-1
    )
    return found


def nearest(row: Floats, count: int, *, besides: int | None = None) -> list[int]:
    """The positions of the most similar, closest first."""
    order = np.argsort(-row, kind="stable")[: count + 1].tolist()
    return [position for position in order if position != besides][:count]
