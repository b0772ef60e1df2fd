"""Which of a MIDI file's pitch bends are microtones. A slide, a vibrato or a tuning is none."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from tunesift.model.melody.tuning import COMMAS, tuning_of
from tunesift.readers.midi.events import Bend, PlayedNote

_STEADY = 8  # Cents.
_OF_A_TEMPERAMENT = 15
_MOST_TUNINGS = 4  # Of one key, on average. More are a performer's intonation.


def microtones(line: Sequence[PlayedNote], bends: Sequence[Bend]) -> list[int]:
    """Each note's bend in cents, or 0 if it is no microtone."""
    if not bends:
        return [0] * len(line)
    times, pitches = [bend.time for bend in bends], tuple(note.pitch for note in line)
    cents = [_held(note, bends, times) for note in line]
    if len({*cents}) == 1 or len({*zip(pitches, cents, strict=True)}) > _MOST_TUNINGS * len(
        {*pitches}
    ):
        return [0] * len(line)
    is_tempered = max(cents) - min(cents) < 2 * _OF_A_TEMPERAMENT and not _are_commas(
        pitches, cents
    )
    return [0] * len(line) if is_tempered else cents


def _are_commas(pitches: tuple[int, ...], cents: Sequence[int]) -> bool:
    middle = (max(cents) + min(cents)) // 2
    is_near = max(map(abs, cents)) < _OF_A_TEMPERAMENT or abs(middle) < _OF_A_TEMPERAMENT
    return is_near and tuning_of(pitches, tuple(cents), ()).grid == COMMAS


def _held(note: PlayedNote, bends: Sequence[Bend], times: Sequence[int]) -> int:
    """The bend with which a note begins, if it also stays at that or swings around it."""
    # Some programs send the bend just after the note.
    start = note.start + max(note.stop - note.start, 0) // 50
    first, stop = bisect_right(times, start), bisect_left(times, note.stop)
    opening = bends[first - 1].cents if first else 0
    values = [opening, *(bend.cents for bend in bends[first:stop])]
    spans = [b - a for a, b in pairwise([start, *times[first:stop], max(note.stop, start)])]
    above, below = (
        sum(
            span for span, own in zip(spans, values, strict=True) if way * (own - opening) > _STEADY
        )
        for way in (1, -1)
    )
    return round(opening) if 2 * abs(above - below) <= sum(spans) else 0
