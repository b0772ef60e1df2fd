"""The lyrics of a MIDI file, under the notes of its melody."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from tunesift.readers.midi.events import Performance, PlayedNote
from tunesift.readers.midi.roles import SYLLABLE_SLACK, lyric_fit
from tunesift.readers.underlay import syllable

_BETWEEN_WORDS = tuple(" \t\r\n/\\")
_MOST_TEXTS = 16


def syllables_of(
    line: Sequence[PlayedNote], performance: Performance, decode: Callable[[bytes], str]
) -> dict[PlayedNote, str]:
    """Each sung note's syllable, from the track whose words keep best in step with the line."""
    quarter, starts = performance.ticks_per_quarter, [note.start for note in line]
    fits = [
        (lyric_fit([*own], line, quarter, is_own=True), own)
        for own in [*performance.syllables.values()][:_MOST_TEXTS]
    ]
    fit, timed = max(fits, key=lambda pair: pair[0], default=(0.0, {}))
    if not fit:
        return {}
    # Decoded at once, since one syllable is too little to tell its encoding by.
    texts = decode(b"\0".join(timed.values())).split("\0")
    # Karaoke files part words by spaces, and notation programs join syllables by hyphens.
    spaced = sum(t.startswith(_BETWEEN_WORDS) or t.endswith(_BETWEEN_WORDS) for t in texts)
    is_spaced = 4 * spaced > len(texts)
    found: dict[PlayedNote, str] = {}
    for time, text, after in zip(timed, texts, [*texts[1:], " "], strict=False):
        place = bisect_left(starts, time - SYLLABLE_SLACK * quarter)
        if place < len(line) and starts[place] <= time + SYLLABLE_SLACK * quarter:
            is_last = text.endswith(_BETWEEN_WORDS) or after.startswith(_BETWEEN_WORDS)
            own = syllable(text.strip("".join(_BETWEEN_WORDS)), goes_on=is_spaced and not is_last)
            found.setdefault(line[place], own)
    return found
