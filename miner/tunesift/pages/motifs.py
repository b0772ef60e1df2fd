"""A few notes that show a motif, to engrave and to play."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from math import lcm

from tunesift.model.melody.examples import plainest_durations, plainest_pitches
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import MIDDLE_C_STEP, natural_pitch
from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.melody.viewpoints import viewpoint_named

_OF_PITCH = {"interval", "contour", "diatonic-interval", "scale-degree", "key", "pitch"}
_INVENTED = {"interval", "duration-ratio", "duration"}
_DRUM_PITCH = 71


@dataclass(frozen=True)
class Figure:
    """What the motif leaves open is not shown: it has no stems, or stands on a single line."""

    melody: Melody
    shows_pitch: bool
    shows_rhythm: bool

    @property
    def sound(self) -> list[list[int]]:
        return sound_of(
            self.melody
            if self.shows_pitch
            else replace(self.melody, pitches=(_DRUM_PITCH,) * len(self.melody))
        )


def sound_of(melody: Melody) -> list[list[int]]:
    """What the page's player takes."""
    return [
        [melody.ticks_per_quarter],
        list(melody.pitches),
        list(melody.onsets),
        list(melody.lengths),
    ]


def figure_of(viewpoint_name: str, pattern: Pattern, source: Melody | None = None) -> Figure | None:
    """Intervals, degrees and durations are set as in the tables' examples; the rest is cut from
    `source`, a tune that has the motif. A run of phrases fixes no notes, and so has no figure."""
    viewpoint = viewpoint_named(viewpoint_name)
    if viewpoint.is_per_phrase:
        return None
    names = [part.bare_name for part in viewpoint.parts or [viewpoint]]
    shows_pitch, shows_rhythm = bool({*names} & _OF_PITCH), bool({*names} - _OF_PITCH)
    count = len(pattern) + viewpoint.notes_before
    if names == ["scale-degree"]:
        return Figure(_in_c(pattern), shows_pitch, shows_rhythm)
    if {*names} <= _INVENTED:
        columns = dict(
            zip(names, zip(*(f.strip("()").split() for f in pattern), strict=True), strict=True)
        )
        pitches = plainest_pitches(list(map(int, columns.get("interval", "0" * (count - 1)))))
        if "duration" in columns:
            durations = list(map(Fraction, columns["duration"]))
            first = durations[0] / Fraction(
                columns.get("duration-ratio", ["1"])[0].replace(":", "/")
            )
            durations[:0] = [first] * (count - len(durations))
        else:
            durations = (
                plainest_durations(columns["duration-ratio"])
                if shows_rhythm
                else [Fraction(1)] * count
            )
        ticks = lcm(*(duration.denominator for duration in durations))
        lengths = tuple(int(duration * ticks) for duration in durations)
        return Figure(
            Melody(tuple(pitches), tuple(accumulate(lengths[:-1], initial=0)), lengths, ticks),
            shows_pitch,
            shows_rhythm,
        )
    if source is None or (notes := viewpoint.first_occurrence(source, pattern)) is None:
        return None
    return Figure(_excerpt(source, notes, shows_rhythm), shows_pitch, shows_rhythm)


def _in_c(degrees: Pattern) -> Melody:
    """As its example names it. A degree has no octave, so each is the nearest to the one before."""
    steps = [MIDDLE_C_STEP + 6]
    for degree in degrees:
        steps.append(steps[-1] + (int(degree[-1]) - 1 - steps[-1] + 3) % 7 - 3)
    pitches = (
        natural_pitch(step) + degree.count("#") - degree.count("b")
        for step, degree in zip(steps[1:], degrees, strict=True)
    )
    count = len(degrees)
    return Melody(tuple(pitches), tuple(range(count)), (1,) * count, 1, tuple(steps[1:]))


def _excerpt(melody: Melody, notes: range, with_rhythm: bool) -> Melody:
    part = slice(notes.start, notes.stop)
    first, last = melody.bar_index(notes[0]), melody.bar_index(notes[-1])
    keys = ((0, melody.each_bar(melody.keys)[first]),)
    if not with_rhythm:
        return Melody(
            melody.pitches[part],
            tuple(range(len(notes))),
            (1,) * len(notes),
            1,
            melody.steps[part],
            keys=keys,
        )
    # From the downbeat, so that rests show where in the bar the motif begins.
    starts = list(dict.fromkeys(melody.downbeats()[first : last + 1]))
    return Melody(
        pitches=melody.pitches[part],
        onsets=tuple(onset - starts[0] for onset in melody.onsets[part]),
        lengths=melody.lengths[part],
        ticks_per_quarter=melody.ticks_per_quarter,
        steps=melody.steps[part],
        bar_starts=tuple(start - starts[0] for start in starts),
        bar_numbers=(0,) * len(starts),
        metres=((0, melody.each_bar(melody.metres)[first]),),
        keys=keys,
    )
