"""What a page's player takes: notes, and a tempo that a musician would play them at."""

from fractions import Fraction
from statistics import median_low
from typing import NamedTuple

from tunesift.model.melody.melody import Melody, Metre

_FEW_NOTES = 100
# The usual note's seconds: in a song or a motif, and in a dance tune.
_SLOW_NOTE, _QUICK_NOTE = 0.32, 0.19
_CHOSEN_BEATS = 44, 144  # A minute.
_CREDIBLE_BEATS, _CREDIBLE_NOTES = (24, 252), (0.08, 2.5)
_BEAT_NAMES = {1: "♩", Fraction(3, 2): "♩.", Fraction(1, 2): "♪", Fraction(3, 4): "♪."}


class Sound(NamedTuple):
    """Notes for a page's player. Times are in ticks, each of so many `seconds`. `beat` is a note
    value, of which there are `tempo` in a minute."""

    seconds: float
    beat: str
    tempo: int
    pitches: tuple[float, ...]
    onsets: tuple[int, ...]
    lengths: tuple[int, ...]


def _beat(metre: Metre | None) -> Fraction:
    """The length of a metre's beat, in quarter notes."""
    if metre is None:
        return Fraction(1)
    is_compound = metre.beats % 3 == 0 and metre.unit >= 8
    return Fraction(12, metre.unit) if is_compound else Fraction(4, min(metre.unit, 4))


def _quarters_a_minute(melody: Melody) -> float:
    """The tempo to play at: the source's, unless nobody could mean it. Else the usual note has an
    easy length, as far as the beat allows."""
    beat, usual = _beat(melody.metre), median_low(melody.lengths) / melody.ticks_per_quarter
    for _, given in melody.tempos[:1]:
        is_counted = _CREDIBLE_BEATS[0] <= given / beat <= _CREDIBLE_BEATS[1] or melody.is_off_beat
        if is_counted and _CREDIBLE_NOTES[0] <= usual * 60 / given <= _CREDIBLE_NOTES[1]:
            return given
    easy = (
        60
        * usual
        / (_QUICK_NOTE if len(melody) > _FEW_NOTES and not melody.lacks_rhythm else _SLOW_NOTE)
    )
    return float(min(max(easy / beat, _CHOSEN_BEATS[0]), _CHOSEN_BEATS[1]) * beat)


def is_tempo_guessed(melody: Melody) -> bool:
    """Whether a melody is played at any tempo but one that its source states."""
    return melody.tempo_from != "file" or _quarters_a_minute(melody) != melody.tempos[0][1]


def sound_of(melody: Melody, notes: range | None = None) -> Sound:
    """The sound of a melody, or of some of its notes at the tempo of the whole."""
    part = slice(notes.start, notes.stop) if notes else slice(None)
    quarters, beat = _quarters_a_minute(melody), _beat(melody.metre)
    beat = beat if beat in _BEAT_NAMES else Fraction(1)
    onsets = melody.onsets[part]
    return Sound(
        float(f"{60 / quarters / melody.ticks_per_quarter:.4g}"),
        _BEAT_NAMES[beat],
        round(quarters / beat),
        melody.exact_pitches[part],
        tuple([onset - onsets[0] for onset in onsets]),
        melody.lengths[part],
    )
