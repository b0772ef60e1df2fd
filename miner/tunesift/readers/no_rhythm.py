"""Melodies that are written with no rhythm, as chant is in any format."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import Key

_FEWEST_NOTES = 12
_FEWEST_EVEN_BARS = 3


def is_evenly_typed(melody: Melody) -> bool:
    """Whether it has no metre, and all its notes have one length but for those before a bar line.
    Bars of one size are a metre that has only not been named."""
    if melody.metres:
        return False
    inner = [melody.lengths[note] for notes in melody.bar_notes() for note in notes[:-1]]
    if len(inner) < _FEWEST_NOTES or len({*inner}) > 1:
        return False
    ends = [*melody.bar_starts, melody.onsets[-1] + melody.lengths[-1]]
    ((_, even),) = Counter(stop - start for start, stop in pairwise(ends)).most_common(1)
    return even < _FEWEST_EVEN_BARS or 3 * even < 2 * len(melody.bar_starts)


def without_rhythm(melody: Melody) -> Melody:
    """The melody as one that has no rhythm. Its bar lines end phrases, and a major or minor key is
    taken for a mere signature, since most programs cannot write one without the other."""
    keys = tuple(
        (bar, Key(key.signature) if key and key.mode in ("major", "minor") else key)
        for bar, key in melody.keys
    )
    melody = replace(melody, lacks_rhythm=True, is_off_beat=True, metres=(), keys=keys)
    if melody.has_marked_phrases:
        return melody
    bars = [range(len(melody))] if melody.has_guessed_bars else melody.bar_notes()
    return replace(melody, phrases=tuple(own.start for own in bars if own), has_marked_phrases=True)
