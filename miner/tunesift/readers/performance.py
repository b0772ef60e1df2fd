"""The melody that results from playing written bars."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import gcd
from typing import cast

from tunesift.errors import InputError
from tunesift.model.melody.melody import Melody, Metre, Setting
from tunesift.readers.bar_signs import bar_signs
from tunesift.readers.microtones import pitches_and_cents
from tunesift.readers.no_rhythm import is_evenly_typed, without_rhythm
from tunesift.readers.phrase_marks import PlayedMark, marked_phrases
from tunesift.readers.score import (
    CLOSES_SLUR,
    OPENS_SLUR,
    PHRASE_MARKS,
    QUARTER,
    SLURS,
    STEMLESS,
    TIED,
    UNMARKED,
    Bar,
    MetreSign,
    refuse_if_too_long,
)
from tunesift.readers.sections import section_bars
from tunesift.readers.underlay import Sung, with_underlay
from tunesift.support import limits

_RARE = PHRASE_MARKS | STEMLESS | SLURS
_MOSTLY = 0.9


def perform(played: Sequence[Bar], *, spelt: bool = True, is_turkish: bool = False) -> Melody:
    """The melody of bars that are already numbered and in the order of playing. If it
    `is_turkish`, its accidentals count commas."""
    refuse_if_too_long(sum([len(bar.events) for bar in played]))
    pitches: list[float] = []
    steps: list[int] = []
    onsets: list[int] = []
    lengths: list[int] = []
    starts: list[int] = []
    marks: list[PlayedMark] = []
    under: list[Sung] = []
    slurred: list[tuple[int, int]] = []
    now = tied = stemless = 0
    filled = [bar for bar in played if bar.events]
    for bar in filled:
        starts.append(now)
        for pitch, step, ticks, flags, words in bar.events:
            if pitch is None:
                tied = 0
            elif tied and (pitch == pitches[-1] or (flags & UNMARKED and step == steps[-1])):
                lengths[-1] += ticks
                tied = flags & TIED
            else:
                pitches.append(pitch)
                steps.append(step)
                onsets.append(now)
                lengths.append(ticks)
                tied = flags & TIED
            if flags & _RARE:
                stemless += bool(flags & STEMLESS)
                if flags & PHRASE_MARKS:
                    marks.append((now, now + ticks, flags))
                if flags & SLURS:
                    is_ahead = pitch is None and not flags & CLOSES_SLUR
                    slurred.append((len(pitches) - 1 + is_ahead, flags))
            if words and pitch is not None:
                under.append((len(pitches) - 1, len(starts) - 1, words))
            now += ticks
    if not pitches:
        raise InputError("there are no notes")
    if min(pitches) < 0 or max(pitches) > 127:
        raise InputError("a note lies outside the range of music (MIDI 0 to 127)")
    if now > limits.QUARTERS_PER_TUNE * QUARTER:
        raise InputError(f"the tune is longer than the limit of {limits.QUARTERS_PER_TUNE:,} beats")
    tick = gcd(QUARTER, *set(lengths), *onsets, *starts)
    phrases, has_marked_phrases = marked_phrases(marks, onsets)
    whole, cents = cast(tuple[int, ...], tuple(pitches)), tuple[int, ...]()
    if is_turkish or isinstance(sum(pitches), float):
        whole, cents = pitches_and_cents(pitches, steps if spelt else (), is_turkish=is_turkish)
    metres = _changes([bar.metre for bar in filled])
    melody = Melody(
        pitches=whole,
        cents=cents,
        onsets=tuple([onset // tick for onset in onsets]),
        lengths=tuple([length // tick for length in lengths]),
        ticks_per_quarter=QUARTER // tick,
        steps=tuple(steps) if spelt else (),
        bar_starts=tuple([start // tick for start in starts]),
        bar_numbers=tuple([bar.number or 0 for bar in filled]),
        metres=tuple([(at, own and Metre(*own)) for at, own in metres]),
        keys=_changes([bar.key for bar in filled]),
        phrases=phrases,
        has_marked_phrases=has_marked_phrases,
        sections=_section_notes(played, starts, onsets),
        clefs=tuple((at, clef) for at, clef in _changes([bar.clef for bar in filled]) if clef),
        tempos=tuple((at, rate) for at, rate in _changes([bar.tempo for bar in filled]) if rate),
        bar_signs=bar_signs(played),
        has_metre_signs=any(isinstance(own, MetreSign) for _, own in metres),
        slurs=_slurs(slurred),
    )
    if stemless >= _MOSTLY * len(melody) or (spelt and is_evenly_typed(melody)):
        melody = without_rhythm(melody)
    return with_underlay(melody, under, filled) if under else melody


def _slurs(slurred: Sequence[tuple[int, int]]) -> tuple[int, ...]:
    """The first and last note of each slur in turn, from the notes that have its flags."""
    opened: list[int] = []
    ends: list[int] = []
    for note, flags in slurred:
        if flags & CLOSES_SLUR and opened:
            ends += (first, note) if (first := opened.pop()) < note else ()
        elif flags & CLOSES_SLUR:
            continue
        if flags & OPENS_SLUR:
            opened.append(note)
    return tuple(ends)


def _changes(settings: Sequence[Setting | None]) -> tuple[tuple[int, Setting | None], ...]:
    if not any(settings):
        return ()
    pairs = enumerate(pairwise([None, *settings]))
    return tuple([(bar, new) for bar, (old, new) in pairs if new != old])


def _section_notes(played: Sequence[Bar], starts: list[int], onsets: list[int]) -> tuple[int, ...]:
    """Each section's first note. `starts` has the tick of each played bar that is not empty."""
    later_bars = section_bars(played)[1:]
    if not later_bars:
        return (0,)
    filled = list(accumulate([bool(bar.events) for bar in played], initial=0))
    ticks = [starts[filled[bar]] for bar in later_bars if filled[bar] < len(starts)]
    return tuple(sorted({0, *(bisect_left(onsets, tick) for tick in ticks)} - {len(onsets)}))
