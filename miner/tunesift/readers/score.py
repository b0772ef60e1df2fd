"""Music as it is written: events, bars and voices, with lengths in ticks.

Every reader of notation builds these bars, so that ties, voices and limits mean the same in all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import Key
from tunesift.readers.marks import CODA, SEGNO
from tunesift.support import limits

# Whole numbers are many times faster than fractions, and this one divides by any usual tuplet.
QUARTER = 2**12 * 3**4 * 5**2 * 7**2 * 11 * 13 * 17 * 19 * 23
WHOLE = 4 * QUARTER

TIED = 1  # The next note continues this one if it is the same note.
UNMARKED = 2  # No accidental is written, so a tie may bring one over the bar line.
OPENS_PHRASE = 4
CLOSES_PHRASE = 8
# A phrase that overlaps its neighbours has its own pair, so that their ends do not close it.
OPENS_ELIDED = 16
CLOSES_ELIDED = 32
BREATH = 64  # After the event.
OPENINGS = OPENS_PHRASE | OPENS_ELIDED
PHRASE_MARKS = OPENINGS | CLOSES_PHRASE | CLOSES_ELIDED | BREATH
SUNG = 128  # A syllable begins.
STEMLESS = 256
OPENS_SLUR = 512
CLOSES_SLUR = 1024
SLURS = OPENS_SLUR | CLOSES_SLUR

Syllables = tuple[tuple[int, str], ...]  # Each after the number of its verse.
# Pitch (None for a rest, and a fraction for a microtone), staff step, ticks, flags and words.
Event = tuple[float | None, int, int, int, Syllables]
Layers = dict[str, list[Event]]  # The voices that share a staff in one bar, by name.


class MetreSign(Metre):
    """A metre that is written as C or ¢. It equals the one in figures."""


COMMON_TIME, CUT_TIME = MetreSign(4, 4), MetreSign(2, 2)


@dataclass(slots=True)
class Bar:
    metre: Metre | None = None
    key: Key | None = None
    events: list[Event] = field(default_factory=list)
    number: int | None = None
    opens_repeat: bool = False
    passes: int = 0  # How often the section that this bar's repeat sign closes is played.
    closes_section: bool = False
    endings: frozenset[int] = frozenset()
    closes_ending: bool = False
    section: str | None = None  # Name of the part that begins here.
    marks: frozenset[str] = frozenset()  # Directions such as a segno, as `marks.py` names them.
    line: str = ""  # The closing one: double, final, thick, dashed, dotted, short or invisible.
    clef: str | None = None  # Given where it is set or changes, as `clef_name` spells it.
    tempo: float | None = None  # Likewise, in quarter notes a minute.
    opens_section: bool = False  # By a sign that has no bearing on the order of playing.
    place: int = 0  # Among the written bars.

    @property
    def ticks(self) -> int:
        total = 0
        for event in self.events:  # Twice as fast as `sum`, on so few.
            total += event[2]
        return total

    @property
    def full_ticks(self) -> int:
        return bar_ticks(self.metre)

    def hand_marks_back(self, before: "Bar") -> None:
        """Give the marks of this empty bar to the one before, except those that are jumped to."""
        before.marks |= self.marks - {SEGNO, CODA}
        self.marks &= {SEGNO, CODA}


@dataclass(slots=True)
class Voice:
    names: tuple[str, ...]
    bars: list[Bar]
    is_drum: bool = False
    is_layer: bool = False  # One of several voices on a staff; chosen only by name.


def bar_ticks(metre: Metre | None) -> int:
    """The length of a full bar; 0 in free metre."""
    return WHOLE * metre.beats // metre.unit if metre else 0


def scaled(ticks: int, numerator: int, denominator: int) -> int:
    if numerator <= 0 or denominator <= 0:
        raise InputError(f"a length of {numerator}/{denominator} is not possible")
    result, remainder = divmod(ticks * numerator, denominator)
    if remainder:
        raise InputError(f"a length of {numerator}/{denominator} is finer than any written note")
    if result > limits.QUARTERS_PER_TUNE * QUARTER:
        raise InputError(f"a note is longer than the limit of {limits.QUARTERS_PER_TUNE:,} beats")
    return result


def dotted(ticks: int, dots: int) -> int:
    if dots > 8:
        raise InputError(f"a note has {dots} dots")
    return scaled(ticks, 2 ** (dots + 1) - 1, 2**dots)


def nearest_semitone(alteration: Fraction | float) -> int:
    """An alteration in whole semitones. A quarter tone rounds towards the natural."""
    return ceil(abs(float(alteration)) - 0.5) * (1 if alteration > 0 else -1)


def as_number(alteration: Fraction | int) -> float:
    """A whole alteration stays an int, which spares a tune without microtones their cost."""
    return int(alteration) if alteration.denominator == 1 else float(alteration)


def checked_metre(beats: int, unit: int, *, is_sign: bool = False) -> Metre | None:
    if is_sign and (beats, unit) in (COMMON_TIME, CUT_TIME):
        return MetreSign(beats, unit)
    return Metre(beats, unit) if 0 < beats < 1000 and 0 < unit < 1000 else None


def clef_name(sign: str, line: int | None = None, octaves: int = 0) -> str | None:
    """A clef's name, such as `G2`, `C3` or `G2-8`; None unless it is G, F or C on a staff line."""
    line = line or {"G": 2, "F": 4, "C": 3}.get(sign)
    if sign not in ("G", "F", "C") or line not in range(1, 6):
        return None
    return sign + str(line) + {1: "+8", -1: "-8", 2: "+15", -2: "-15"}.get(octaves, "")


def checked_tempo(quarters_a_minute: float | Fraction) -> float | None:
    return round(float(quarters_a_minute), 2) if 1 <= quarters_a_minute < 5000 else None


def transposed(event: Event, semitones: int, steps: int) -> Event:
    return event if event[0] is None else (event[0] + semitones, event[1] + steps, *event[2:])


def flagged(event: Event, flags: int) -> Event:
    return event[0], event[1], event[2], event[3] | flags, event[4]


def lasting(event: Event, ticks: int) -> Event:
    return event[0], event[1], ticks, event[3], event[4]


def silence(ticks: int) -> Event:
    return None, 0, ticks, 0, ()


def rest(ticks: int) -> list[Event]:
    return [silence(ticks)] if ticks > 0 else []


def ticks_of(events: Iterable[Event]) -> int:
    return sum([event[2] for event in events])


def sounds(events: Iterable[Event]) -> bool:
    return any(event[0] is not None for event in events)


def parted(events: list[Event], cuts: Sequence[int]) -> list[list[Event]]:
    """The events before, between and after rising ticks. A note across a cut is tied over it."""
    if not cuts:
        return [events]
    pieces: list[list[Event]] = [[] for _ in range(len(cuts) + 1)]
    now = place = 0
    for pitch, step, ticks, flags, words in events:
        stop = now + ticks
        while place < len(cuts) and cuts[place] < stop:
            if cuts[place] > now:
                pieces[place].append(
                    (pitch, step, cuts[place] - now, flags & ~BREATH | TIED, words)
                )
                now, flags, words = cuts[place], flags & ~SUNG, ()
            place += 1
        pieces[place].append((pitch, step, stop - now, flags, words))
        now = stop
    return pieces


def refuse_if_too_long(count: int) -> None:
    if count > limits.NOTES_PER_TUNE:
        raise InputError(
            f"with its repeats the tune passes the limit of {limits.NOTES_PER_TUNE:,} notes"
        )


def refuse_if_too_wide(voices: int, bars: int = 0) -> None:
    if voices > limits.VOICES:
        raise InputError(f"the tune passes the limit of {limits.VOICES:,} voices")
    refuse_if_too_long(voices * bars // 10)


def number_bars(bars: Sequence[Bar]) -> None:
    """Number bars as a musician would: an upbeat is bar 0, and a divided bar counts once. Each
    also learns the clef and tempo in force, so that those hold again after a jump."""
    number = 0
    room = 0
    clef = tempo = None
    for index, bar in enumerate(bars):
        bar.place = index
        clef = bar.clef = bar.clef or clef
        tempo = bar.tempo = bar.tempo or tempo
        ticks, full = bar.ticks, bar_ticks(bar.metre)
        if index == 0 and ticks < full:
            room = 0
        elif ticks <= room:
            room -= ticks
        else:
            number += 1
            room = full - ticks
        if bar.number is None:
            bar.number = number
