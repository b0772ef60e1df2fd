"""One concrete instance of a pattern, in note names or note values."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby
from operator import mul

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, natural_pitch, spelt_step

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


def note_name(pitch: int, step: int | None = None) -> str:
    step = spelt_step(pitch, 0) if step is None else step
    alteration = pitch - natural_pitch(step)
    return f"{LETTERS[step % 7]}{'♯' * alteration}{'♭' * -alteration}{step // 7 - 1}"


def spelt_names(melody: Melody, stop: int, start: int = 0) -> list[str]:
    """The names of a melody's notes up to `stop`, as it spells them or else as its key suggests."""
    signature = melody.key.signature if melody.key else 0
    pitches = melody.pitches[start:stop]
    steps = melody.steps[start:stop] or [spelt_step(pitch, signature) for pitch in pitches]
    return list(map(note_name, pitches, steps))


def note_values(durations: Sequence[Fraction]) -> str:
    runs = [
        (_NOTE_VALUES.get(quarters, f"{quarters} quarters"), len(list(run)))
        for quarters, run in groupby(durations)
    ]
    return ", ".join(name if count == 1 else f"{count} × {name}" for name, count in runs)


def of_intervals(pattern: Sequence[str]) -> str:
    return " ".join(map(note_name, plainest_pitches([int(feature) for feature in pattern])))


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
    signs = {"": "", "b": "♭", "#": "♯"}
    return (
        " ".join(LETTERS[int(degree[-1]) - 1] + signs[degree[:-1]] for degree in pattern) + " in C"
    )


def of_cadences(pattern: Sequence[str]) -> str:
    return f"ending on {of_degrees(pattern)}"


def of_durations(pattern: Sequence[str]) -> str:
    return note_values(list(map(Fraction, pattern)))


def of_positions(pattern: Sequence[str]) -> str:
    return f"on beat{'s' * (len(pattern) > 1)} {', '.join(pattern)}"
