"""A melody's intervals as text, which tells an edited tune from another, and its length without
repeats."""

from collections.abc import Sequence
from itertools import pairwise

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
