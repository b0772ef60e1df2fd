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
    return "".join(map(text.__getitem__, _new_places(text)))


def unrepeated_notes(melody: Melody) -> list[int]:
    """The notes of each written bar as it is first played. Where nothing is repeated by signs, a
    long passage that has come before at the same pitch is taken for a repeat that is played out."""
    bars = zip(melody.bar_numbers, melody.bar_notes(), strict=True)
    once = {(number, melody.pitches[own.start : own.stop]): own for number, own in [*bars][::-1]}
    notes = sorted(note for own in once.values() for note in own)
    return notes if len(notes) < len(melody) else _new_places("".join(map(chr, melody.pitches)))


def _new_places(text: str) -> list[int]:
    seen: set[str] = set()
    kept, repeated_until = [], 0
    for start in range(len(text)):
        passage = text[start : start + _PASSAGE]
        if passage in seen:
            repeated_until = start + _PASSAGE
        elif start >= repeated_until:
            kept.append(start)
        seen.add(passage)
    return kept


def _text_of(pitches: Sequence[int]) -> str:
    return "".join([chr(128 + after - before) for before, after in pairwise(pitches)])
