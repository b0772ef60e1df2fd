"""One line of notes as it sounds. Times are whole ticks, so that they stay exact."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from tunesift.music.pitch import Key


class Metre(NamedTuple):
    beats: int
    unit: int

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"

    @property
    def quarters(self) -> Fraction:
        return Fraction(4 * self.beats, self.unit)


@dataclass(frozen=True, slots=True)
class Melody:
    """Parallel columns with one entry a note, and the bars that the notes fall in.

    Repeats are played out, so `bar_numbers`, which count bars as they are written, may recur.
    `metres` and `keys` list changes as (index of the bar, new value); None means "not given".
    `steps` is empty where the file does not spell its notes.
    """

    pitches: tuple[int, ...]
    onsets: tuple[int, ...]
    lengths: tuple[int, ...]
    ticks_per_quarter: int
    steps: tuple[int, ...] = ()
    bar_starts: tuple[int, ...] = (0,)
    bar_numbers: tuple[int, ...] = (1,)
    metres: tuple[tuple[int, Metre | None], ...] = ()
    keys: tuple[tuple[int, Key | None], ...] = ()

    def __len__(self) -> int:
        return len(self.pitches)

    @property
    def durations(self) -> list[Fraction]:
        """Each note's length in quarter notes."""
        return [Fraction(length, self.ticks_per_quarter) for length in self.lengths]

    @property
    def metre(self) -> Metre | None:
        return self.metres[0][1] if self.metres else None

    @property
    def key(self) -> Key | None:
        return self.keys[0][1] if self.keys else None

    def bar_index(self, note: int) -> int:
        """Which of the bars, as played, a note begins in."""
        return bisect_right(self.bar_starts, self.onsets[note]) - 1
