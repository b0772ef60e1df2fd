"""Microtones: the grid on which a melody's pitches lie, and the names of its steps.

A grid parts the octave into 12 semitones, 24 quarter tones, or the 53 commas of Turkish music. A
step that Western music has too keeps its usual name on every grid, so a tone is `+2` whether it
has 200 cents or nine commas. Other steps are named as `+1.5` (semitones) or `+8c` (commas).
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count
from math import ceil
from typing import NamedTuple

from tunesift.model.melody.pitch import natural_pitch, spelt_step

SEMITONES, QUARTER_TONES, COMMAS = 12, 24, 53
COMMA = SEMITONES / COMMAS  # In semitones.
_A4, _A4_STEP = 69, 40
_DEGREES = ("1", "b2", "2", "b3", "3", "4", "#4", "5", "b6", "6", "b7", "7")
DEGREE_FORM = rf"(?:{'|'.join(_DEGREES)})(?:[+-](?:0\.5|[12]c))?"
INTERVAL_FORM = r"0|[+-](?:[1-9]\d{0,2}(?:\.5|c)?|0\.5)"
# The commas in each number of semitones, as pure fifths give them.
_PURE = (0, 4, 9, 13, 18, 22, 27, 31, 35, 40, 44, 49)
_NATURALS = (0, 9, 13, 22, 31, 35, 44)  # A to G.
_WITH_SHARPS = (14, 17, 36, 39, 40)
_SLACK = 0.12  # Of a comma, since cents are whole numbers.
_OF_A_COMMA = range(15, 35)  # Cents. Fewer are a temperament's, and more a quarter tone's.


class Tuning(NamedTuple):
    """A melody's notes as `places` on a `grid`. Semitones are MIDI numbers, and the finer grids
    count from A4."""

    grid: int
    places: Sequence[int]


def natural_commas(step: int) -> int:
    octaves, letter = divmod(step - _A4_STEP, 7)
    return COMMAS * octaves + _NATURALS[letter]


def pitch_at(place: int, grid: int) -> float:
    """The MIDI pitch of a place on a grid."""
    return place if grid == SEMITONES else _A4 + place * SEMITONES / grid


def turkish_pitch(step: int, commas: int) -> float:
    """The MIDI pitch of a staff step with an accidental of so many commas."""
    return pitch_at(natural_commas(step) + commas, COMMAS)


def usual_step(pitch: float) -> int:
    """The staff step of a pitch whose file gives no spelling. A quarter tone is a natural's
    half-flat or half-sharp."""
    if pitch % 1 == 0.5:
        return spelt_step(ceil(pitch) - (ceil(pitch) % 12 in (1, 3, 6, 8, 10)), 0)
    if pitch % 1:  # Turkish music has flats, except on F and in Hicaz's C sharp.
        commas = round((pitch - _A4) / COMMA)
        steps = count(spelt_step(round(pitch), 0) - 1)
        above = next(step for step in steps if natural_commas(step) >= commas)
        return above - (commas % COMMAS in _WITH_SHARPS)
    return spelt_step(round(pitch), 0)


def tuning_of(pitches: tuple[int, ...], cents: tuple[int, ...], steps: tuple[int, ...]) -> Tuning:
    notes = list(zip(pitches, cents or [0] * len(pitches), strict=True))
    exact = {note: (note[0] - _A4 + note[1] / 100) / COMMA for note in {*notes}}
    offset = exact[notes[0]] - round(exact[notes[0]])
    is_tempered = all(own % 50 == 0 for _, own in exact)
    if not is_tempered and all(
        abs((own - offset + 0.5) % 1 - 0.5) < _SLACK for own in exact.values()
    ):
        return Tuning(COMMAS, [round(exact[note] - offset) for note in notes])
    if not any(abs(own) in _OF_A_COMMA for _, own in exact):
        return Tuning(QUARTER_TONES, [2 * (pitch - _A4) + round(own / 50) for pitch, own in notes])
    # Only the microtones are written in cents, so the other notes stand for pure fifths.
    spelt = zip(notes, steps or [None] * len(notes), strict=True)
    return Tuning(COMMAS, [_pure(p, step) + round(own / 100 / COMMA) for (p, own), step in spelt])


def _pure(pitch: int, step: int | None) -> int:
    if step is None:
        return round((pitch - _A4) / COMMA)
    return natural_commas(step) + 5 * (pitch - natural_pitch(step))


def size_of(semitones: int, grid: int) -> int:
    """The size on a grid of a Western interval."""
    octaves, rest = divmod(abs(semitones), SEMITONES)
    size = COMMAS * octaves + _PURE[rest] if grid == COMMAS else abs(semitones) * grid // SEMITONES
    return size if semitones > 0 else -size


@cache
def interval_name(size: int, grid: int = SEMITONES) -> str:
    semitones = size * SEMITONES / grid
    if grid != COMMAS:
        return f"{semitones:+g}" if size else "0"
    return (
        interval_name(round(semitones)) if size_of(round(semitones), grid) == size else f"{size:+}c"
    )


@cache
def semitones_in(interval: str) -> float:
    """The size of a named interval."""
    return int(interval[:-1]) * COMMA if interval.endswith("c") else float(interval)


def size_named(interval: str, grid: int) -> int:
    """The size on a grid of a named interval."""
    if is_microtonal(interval):
        return round(semitones_in(interval) * grid / SEMITONES)
    return size_of(int(interval), grid)


def is_microtonal(feature: str) -> bool:
    return feature.endswith(("c", ".5"))


def nearest_semitones(interval: str) -> int:
    """The size of an interval such as `+2`, `-1.5` or `+5c`, to the nearest semitone."""
    return round(float(interval.removesuffix("c")) * (COMMA if interval.endswith("c") else 1))


@cache
def degree_name(size: int, grid: int = SEMITONES) -> str:
    """The degree so far above the tonic. One between two others is named after the nearer, as
    `2-1c` is, or at a quarter tone after the one that the major scale has."""

    def distance(semitones: int) -> tuple[int, bool, int]:
        off = size % grid - size_of(semitones, grid)
        return abs(off), len(_DEGREES[semitones % SEMITONES]) > 1, off

    nearest = min(range(SEMITONES + 1), key=distance)
    return _DEGREES[nearest % SEMITONES] + _offset_name(distance(nearest)[2], grid)


@cache
def pitch_feature(place: int, grid: int) -> str:
    """A MIDI number with any microtone, as in `71-1c`."""
    if grid == SEMITONES:
        return str(place)
    nearest = ceil(
        place * SEMITONES / grid - 0.25 if grid == QUARTER_TONES else place * COMMA - 0.5
    )
    off = place - (2 * nearest if grid == QUARTER_TONES else round(nearest / COMMA))
    return f"{_A4 + nearest}{_offset_name(off, grid)}"


def _offset_name(off: int, grid: int) -> str:
    return (f"{off:+}c" if grid == COMMAS else f"{off / 2:+}") if off else ""


def place_of_pitch(feature: str) -> tuple[int, int]:
    """The place and the grid that a `pitch_feature` with a microtone names."""
    plain, off = degree_parts(feature)
    if off.endswith("c"):
        return round((int(plain) - _A4) / COMMA) + int(off[:-1]), COMMAS
    return round(2 * (int(plain) - _A4 + float(off))), QUARTER_TONES


def degree_parts(degree: str) -> tuple[str, str]:
    """A degree's or pitch's Western part and the rest, as in `2` and `-1c`."""
    plain, *rest = re.split("(?=[+-])", degree)
    return plain, "".join(rest)


def semitones_above_tonic(degree: str) -> float:
    plain, rest = degree_parts(degree)
    return _DEGREES.index(plain) + semitones_in(rest or "0")


def tonic_place(tuning: Tuning, pitches: Sequence[int], tonic: int) -> int:
    """The place of a tonic that is given in fifths, as the melody tunes it: at its end, if it ends
    on it. The tonic of makam Segâh is itself a microtone."""
    if tuning.grid == SEMITONES:
        return 7 * tonic % 12
    own = [
        place for place, p in zip(tuning.places, pitches, strict=True) if (p - 7 * tonic) % 12 == 0
    ]
    if (pitches[-1] - 7 * tonic) % 12 == 0:
        return own[-1]
    if own:
        return Counter(place % tuning.grid for place in own).most_common(1)[0][0]
    return size_of((7 * tonic - _A4) % 12, tuning.grid)
