"""One concrete instance of a pattern, in note names or note values."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby
from operator import mul

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.perdes import PERDES
from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, natural_pitch, spelt_step
from tunesift.model.melody.tuning import (
    COMMA,
    COMMAS,
    QUARTER_TONES,
    degree_parts,
    is_microtonal,
    pitch_at,
    place_of_pitch,
    semitones_above_tonic,
    size_named,
    size_of,
    turkish_pitch,
    usual_step,
)

_PLAIN_VALUES = {
    Fraction(1, 2): "8th",
    Fraction(1): "quarter",
    Fraction(1, 4): "16th",
    Fraction(2): "half",
    Fraction(4): "whole",
    Fraction(1, 8): "32nd",
    Fraction(1, 16): "64th",
}
# From the most ordinary to the least.
_NOTE_VALUES = {
    quarters * factor: prefix + name
    for prefix, factor in (
        ("", Fraction(1)),
        ("dotted ", Fraction(3, 2)),
        ("triplet ", Fraction(2, 3)),
        ("double-dotted ", Fraction(7, 4)),
    )
    for quarters, name in _PLAIN_VALUES.items()
}
_ODDNESS = {
    quarters: rank % 7 + (0, 2, 5, 6)[rank // 7] for rank, quarters in enumerate(_NOTE_VALUES)
}


def plainest_pitches(intervals: Sequence[int]) -> list[int]:
    """The transposition with the fewest accidentals, nearest to the middle of the treble staff."""
    shape = list(accumulate(intervals, initial=0))
    centred = 71 - (max(shape) + min(shape)) // 2

    def awkwardness(start: int) -> tuple[int, int]:
        black_keys = sum((start + offset) % 12 in (1, 3, 6, 8, 10) for offset in shape)
        return black_keys, abs(start - centred)

    start = min(range(centred - 6, centred + 6), key=awkwardness)
    return [start + offset for offset in shape]


def plainest_durations(ratios: Sequence[str]) -> list[Fraction]:
    return list(_plainest_durations(*ratios))


@lru_cache(maxsize=4096)
def _plainest_durations(*ratios: str) -> tuple[Fraction, ...]:
    factors = (Fraction(ratio.replace(":", "/")) for ratio in ratios)
    shape = list(accumulate(factors, mul, initial=Fraction(1)))
    times = Counter(shape).items()
    first = min(
        _NOTE_VALUES, key=lambda start: sum(n * _ODDNESS.get(start * x, 20) for x, n in times)
    )
    return tuple(first * factor for factor in shape)


def note_name(pitch: float, step: int | None = None, grid: int = QUARTER_TONES) -> str:
    """As in F♯4. A quarter tone is B½♭4, and a Turkish note is B4♭1, with its commas at the end."""
    step = usual_step(pitch) if step is None else step
    letter, octave = LETTERS[step % 7], step // 7 - 1
    if grid == COMMAS:
        commas = round((pitch - turkish_pitch(step, 0)) / COMMA)
        return f"{letter}{octave}" + (
            f"{'♭' if commas < 0 else '♯'}{abs(commas)}" if commas else ""
        )
    quarters = round(2 * (pitch - natural_pitch(step)))
    sign = "♭" if quarters < 0 else "♯"
    if quarters % 2:
        return f"{letter}{abs(quarters) // 2 or ''}½{sign}{octave}"
    return f"{letter}{sign * (abs(quarters) // 2)}{octave}"


def without_octave(name: str) -> str:
    return re.sub(r"-?\d+(?!½)", "", name, count=1)


def pitch_name(feature: str) -> str:
    """The name of a feature of the viewpoint `pitch`."""
    if feature.isdecimal():
        return note_name(int(feature))
    place, grid = place_of_pitch(feature)
    name = note_name(pitch_at(place, grid), grid=grid)
    return f"{name} ({PERDES[place]})" if grid == COMMAS and place in PERDES else name


def spelt_names(melody: Melody, stop: int, start: int = 0) -> list[str]:
    """The names of a melody's notes up to `stop`, as it spells them or else as its key suggests."""
    signature, (grid, places) = melody.key.signature if melody.key else 0, melody.tuning
    pitches = melody.pitches[start:stop]
    unspelt = [None if melody.cents else spelt_step(pitch, signature) for pitch in pitches]
    steps = melody.steps[start:stop] or unspelt
    notes = zip(places[start:stop], steps, strict=True)
    return [note_name(pitch_at(place, grid), step, grid) for place, step in notes]


def perde_names(melody: Melody, notes: range) -> str:
    """As in " (segâh, dügâh)", or nothing unless the melody is Turkish."""
    grid, places = melody.tuning
    names = [PERDES.get(place, "") for place in places[notes.start : notes.stop]]
    return f" ({', '.join(names)})" if grid == COMMAS and all(names) else ""


def note_values(durations: Sequence[Fraction]) -> str:
    runs = [
        (_NOTE_VALUES.get(quarters, f"{quarters} quarters"), len(list(run)))
        for quarters, run in groupby(durations)
    ]
    return ", ".join(name if count == 1 else f"{count} × {name}" for name, count in runs)


def of_intervals(pattern: Sequence[str]) -> str:
    if not any(map(is_microtonal, pattern)):
        return " ".join(map(note_name, plainest_pitches([int(feature) for feature in pattern])))
    grid = COMMAS if any(feature.endswith("c") for feature in pattern) else QUARTER_TONES
    shape = list(accumulate((size_named(feature, grid) for feature in pattern), initial=0))
    naturals = [size_of(semitones, grid) for semitones in (0, -2, 2, 3, 5, 7, -4)]
    plain = {own % grid for own in naturals}
    usual = plain | {own % grid for own in (PERDES if grid == COMMAS else (3, 13))}
    starts = (natural - offset for natural in naturals for offset in reversed(shape))
    start = min(
        starts,
        key=lambda own: sum(
            2 * ((own + n) % grid not in usual) + ((own + n) % grid not in plain) for n in shape
        ),
    )
    return " ".join(note_name(pitch_at(start + place, grid), grid=grid) for place in shape)


def of_ratios(pattern: Sequence[str]) -> str:
    return note_values(plainest_durations(pattern))


def of_contour(pattern: Sequence[str]) -> str:
    return ", ".join({"+": "up", "-": "down", "0": "same"}[feature] for feature in pattern)


def of_steps_and_leaps(pattern: Sequence[str]) -> str:
    sizes = {"0": "0", "+step": "2", "-step": "-2", "+leap": "5", "-leap": "-5"}
    return of_intervals([sizes[feature] for feature in pattern])


def of_length_changes(pattern: Sequence[str]) -> str:
    ratios = {"longer": "2:1", "shorter": "1:2", "equal": "1:1"}
    return of_ratios([ratios[feature] for feature in pattern])


def of_diatonic_intervals(pattern: Sequence[str]) -> str:
    sizes = [int(feature[:-2] or 1) for feature in pattern]
    shape = list(accumulate((size - (1 if size > 0 else -1) for size in sizes), initial=0))
    start = MIDDLE_C_STEP + 6 - (max(shape) + min(shape)) // 2
    return " ".join(note_name(natural_pitch(start + step), start + step) for step in shape)


def of_degrees(pattern: Sequence[str]) -> str:
    if any(map(is_microtonal, pattern)):
        grid = COMMAS if any(degree.endswith("c") for degree in pattern) else QUARTER_TONES
        parts = map(degree_parts, pattern)
        places = (
            size_of(round(semitones_above_tonic(a)), grid) + size_named(b or "0", grid)
            for a, b in parts
        )
        return " ".join(note_name(pitch_at(own, grid), grid=grid) for own in places) + " in A"
    signs = {"": "", "b": "♭", "#": "♯"}
    return (
        " ".join(LETTERS[int(degree[-1]) - 1] + signs[degree[:-1]] for degree in pattern) + " in C"
    )


def of_cadences(pattern: Sequence[str]) -> str:
    return f"ending on {of_degrees(pattern)}"


def of_durations(pattern: Sequence[str]) -> str:
    return note_values(list(map(Fraction, pattern)))


def beat_words(position: str) -> str:
    """A place in the bar in words: 2.5 is the "and" of beat 2, and 2.83 is late in it."""
    beat, _, decimals = position.partition(".")
    share = float(f"0.{decimals}0")
    if share in (0, 0.5):
        return f"the “and” of beat {beat}" if share else f"beat {beat}"
    return f"{'just after' if share < 0.5 else 'late in'} beat {beat}"


def on_beat(position: str) -> str:
    """A place in the bar in words that tell it from every other."""
    beat, _, decimals = position.partition(".")
    if decimals in ("", "5"):
        return f"on {beat_words(position)}"
    share = float(f"0.{decimals}")
    near = (Fraction(round(share * n), n) for n in (3, 4, 6, 8, 5, 12, 16, 100))
    return (
        f"{next(own for own in near if abs(own - share) < 0.0051)} of the way through beat {beat}"
    )


def of_positions(pattern: Sequence[str]) -> str:
    if any("." in own for own in pattern):
        return ", ".join(map(on_beat, pattern))
    return f"on beat{'s' * (len(pattern) > 1)} {', '.join(pattern)}"
