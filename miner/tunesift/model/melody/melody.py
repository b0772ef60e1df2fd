"""One line of notes as it sounds. Times are whole ticks, so that they stay exact."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeVar

from tunesift.model.melody.lyrics import WORD, first_line, units
from tunesift.model.melody.pitch import Key, nearest_fifths
from tunesift.model.melody.tuning import SEMITONES, Tuning, tuning_of

Setting = TypeVar("Setting")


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
    `steps` is empty where the file does not spell its notes. A melody `is_off_beat` if it was
    played without regard to its file's beat, so that its times say little about its rhythm. It
    `lacks_downbeat` if neither its file nor its notes show where the bar lines fall. One that
    `lacks_rhythm`, as chant does, is off the beat too, and its lengths mean nothing.

    `cents` gives each note's distance from its pitch, or is empty if there is no microtone. Each of
    the `verses` has a syllable or an empty text for every note. The first is what is sung as the
    melody is played, and `boundaries` has its units, as `lyrics.py` numbers them. `text` has all
    the words, with any that stand under no note. A tune stays itself when it gains any of these.

    `phrases` and `sections` give the first note of each, from 0. Phrases are inferred unless it
    `has_marked_phrases`. `given_tonic` is a sheet's, in fifths. Those four interpret the notes, so
    melodies that differ in nothing else are equal.

    So are those that differ only in what a reader of the score needs. `clefs` (as `G2`, `F4` or
    `G2-8`) and `tempos` (in quarter notes a minute) list changes. `bar_signs` gives the signs of
    each bar that has any, such as `repeat-start`, `ending-1`, `double` or `fine`. `slurs` has
    the first and last note of each in turn. It `has_metre_signs` if it writes C and ¢, and
    `has_guessed_bars` or `has_guessed_tempo` where those are tunesift's and not its source's.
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
    is_off_beat: bool = False
    lacks_downbeat: bool = False
    lacks_rhythm: bool = False
    cents: tuple[int, ...] = field(default=(), compare=False)
    boundaries: tuple[int, ...] = field(default=(), compare=False)
    verses: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    text: str = field(default="", compare=False)
    phrases: tuple[int, ...] = field(default=(), compare=False)
    has_marked_phrases: bool = field(default=False, compare=False)
    sections: tuple[int, ...] = field(default=(), compare=False)
    given_tonic: int | None = field(default=None, compare=False)
    clefs: tuple[tuple[int, str], ...] = field(default=(), compare=False)
    tempos: tuple[tuple[int, float], ...] = field(default=(), compare=False)
    bar_signs: tuple[tuple[int, tuple[str, ...]], ...] = field(default=(), compare=False)
    slurs: tuple[int, ...] = field(default=(), compare=False)
    has_metre_signs: bool = field(default=False, compare=False)
    has_guessed_bars: bool = field(default=False, compare=False)
    has_guessed_tempo: bool = field(default=False, compare=False)
    _tuning: list[Tuning] = field(default_factory=list, init=False, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.pitches)

    @property
    def durations(self) -> list[Fraction]:
        """Each note's length in quarter notes."""
        return [Fraction(length, self.ticks_per_quarter) for length in self.lengths]

    @property
    def rhythm(self) -> str:
        """`measured`; `free`, if it has lengths but no beat; or `absent`."""
        return "absent" if self.lacks_rhythm else "free" if self.is_off_beat else "measured"

    @property
    def first_line(self) -> str:
        return first_line(self.text)

    @property
    def tuning(self) -> Tuning:
        if not self.cents:
            return Tuning(SEMITONES, self.pitches)
        if not self._tuning:
            self._tuning.append(tuning_of(self.pitches, self.cents, self.steps))
        return self._tuning[0]

    @property
    def exact_pitches(self) -> tuple[float, ...]:
        """The MIDI pitches with their cents."""
        pairs = zip(self.pitches, self.cents, strict=False)
        return tuple([round(pitch + cents / 100, 2) for pitch, cents in pairs]) or self.pitches

    @property
    def is_modal(self) -> bool:
        """Whether it is chant, or has the microtones of a makam."""
        return self.lacks_rhythm or bool(self.cents)

    def tonics(self) -> list[int | None]:
        """Each played bar's tonic, in fifths. Chant and makam have no keys, and count from their
        final."""
        if self.given_tonic is not None:
            return [self.given_tonic] * len(self.bar_starts)
        final = None
        if self.is_modal:
            final = nearest_fifths(self.pitches[-1], self.key.signature if self.key else 0)
        return [
            key.tonic if key and key.tonic is not None else final
            for key in self.each_bar(self.keys)
        ]

    @property
    def metre(self) -> Metre | None:
        return self.metres[0][1] if self.metres else None

    @property
    def key(self) -> Key | None:
        return self.keys[0][1] if self.keys else None

    def each_bar(self, changes: Sequence[tuple[int, Setting | None]]) -> list[Setting | None]:
        """Spell out `metres` or `keys`, one entry for each played bar."""
        values: list[Setting | None] = [None] * len(self.bar_starts)
        for (start, value), (stop, _) in pairwise([*changes, (len(values), None)]):
            values[start:stop] = [value] * len(values[start:stop])
        return values

    def bar_notes(self) -> list[range]:
        """The notes that begin in each played bar."""
        firsts = [bisect_left(self.onsets, start) for start in self.bar_starts[1:]]
        return [range(first, stop) for first, stop in pairwise([0, *firsts, len(self)])]

    @property
    def keeps_to_bars(self) -> bool:
        """Whether a note's place in its bar means anything."""
        return not (self.is_off_beat or self.lacks_downbeat)

    @property
    def bars_from(self) -> str:
        """`file`; `guessed`, well enough to be used; or `unknown`, and there only for reading."""
        if not (self.keeps_to_bars or self.lacks_rhythm) or (
            self.has_guessed_bars and not self.metres
        ):
            return "unknown"
        return "guessed" if self.has_guessed_bars else "file"

    @property
    def tempo_from(self) -> str | None:
        if not self.tempos:
            return None
        return "guessed" if self.has_guessed_tempo else "file"

    @property
    def phrases_from(self) -> str:
        return "marks" if self.has_marked_phrases else "inferred"

    def phrase_notes(self) -> list[range]:
        return [range(*ends) for ends in pairwise([0, *self.phrases[1:], len(self)])]

    def word_notes(self) -> list[range]:
        return units(self.boundaries, WORD)

    def downbeats(self) -> list[int]:
        """The tick of each played bar's first beat, which lies before the start of an upbeat."""
        downbeats = list(self.bar_starts)
        sizes = [stop - start for start, stop in pairwise(self.bar_starts)]
        for bar, (size, metre) in enumerate(zip(sizes, self.each_bar(self.metres), strict=False)):
            full = 4 * self.ticks_per_quarter * metre.beats // metre.unit if metre else 0
            if size < full:
                completes = bar and self.bar_starts[bar] - downbeats[bar - 1] + size == full
                if (
                    bar == 0
                    or completes
                    or (2 * size < full and [*sizes[bar + 1 : bar + 2], full][0] >= full)
                ):
                    downbeats[bar] -= full - size
        return downbeats

    def written_pitches(self) -> list[int]:
        """The pitches with each bar taken once, however often it is repeated."""
        bars = zip(self.bar_numbers, self.bar_notes(), strict=True)
        once = dict.fromkeys(
            (number, self.pitches[notes.start : notes.stop]) for number, notes in bars
        )
        return [pitch for _, pitches in once for pitch in pitches]

    def bar_index(self, note: int) -> int:
        """Which of the bars, as played, a note begins in."""
        return bisect_right(self.bar_starts, self.onsets[note]) - 1

    def bar_number(self, note: int) -> int | None:
        """The number, as written, of the bar that a note begins in. None if bars are unknown."""
        return None if self.bars_from == "unknown" else self.bar_numbers[self.bar_index(note)]
