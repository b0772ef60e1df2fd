"""A melody as a music21 score."""

# mypy: allow-untyped-calls

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from music21 import articulations, clef, duration, key, metadata, meter, note, pitch, stream, tie
from music21.bar import Barline
from music21.expressions import TextExpression

from tunesift.model.melody.lyrics import GOES_ON, SYLLABLE
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import (
    LETTERS,
    MODES,
    Key,
    name_of_fifths,
    natural_pitch,
    spelt_step,
)
from tunesift.model.melody.tuning import COMMA, COMMAS, pitch_at, turkish_pitch

_LONGEST_VALUE = 8
_TURKISH_SIGNS = {
    -9: "double-flat", -8: "double-slash-flat", -5: "flat", -4: "slash-flat", -3: "flat-3",
    -2: "flat-2", -1: "half-flat", 1: "half-sharp", 2: "sharp-2", 3: "sharp-3", 4: "sharp",
    5: "slash-quarter-sharp", 8: "slash-sharp", 9: "double-sharp",
}  # fmt: skip
_TIES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


def score_of(melody: Melody, title: str) -> stream.Score:
    measures = _empty_measures(melody)
    unit = Fraction(1, melody.ticks_per_quarter)
    starts = [start * unit for start in melody.bar_starts]
    # music21 cuts a bar with no metre by the one before it, or else by 4/4.
    metres = melody.each_bar([(bar, metre) for bar, metre in melody.metres if metre])
    fulls = [(metre or Metre(4, 4)).quarters for metre in metres]
    last_note_end = (melody.onsets[-1] + melody.lengths[-1]) * unit
    end = last_note_end if last_note_end > starts[-1] else starts[-1] + fulls[-1]
    bars = list(zip(starts, [*starts[1:], end], fulls, strict=True))
    # On writing, music21 would move the part of a note that overfills its bar to the next one.
    cuts = sorted({*starts, *(start + full for start, stop, full in bars if start + full < stop)})
    phrase_ends = {
        (melody.onsets[first - 1] + melody.lengths[first - 1]) * unit
        for first in melody.phrases[1:]
        if melody.has_marked_phrases
    }
    for start, stop, sound in _spans(melody, end):
        pieces = [
            (bisect_right(starts, since) - 1, value)
            for since, until in pairwise([start, *_between(cuts, start, stop), stop])
            for value in _written_values(until - since)
        ]
        for place, (bar, value) in enumerate(pieces):
            written: note.GeneralNote = note.Rest(duration=value)
            if sound:
                written = _note(melody, *sound, value, is_struck=not place)
                kind = _TIES.get((place > 0, place < len(pieces) - 1))
                written.tie = tie.Tie(kind) if kind else None
            if stop in phrase_ends and place == len(pieces) - 1:
                written.articulations.append(articulations.BreathMark())
            measures[bar].append(written)
    part = stream.Part()
    for measure, (start, stop, _), downbeat, metre in zip(
        measures, bars, melody.downbeats(), metres, strict=True
    ):
        # Without padding, music21 fills a bar with rests up to the length that it expects.
        full = metre.quarters if metre else Fraction(measure.barDuration.quarterLength)
        measure.paddingLeft = start - downbeat * unit
        measure.paddingRight = max(full - (stop - downbeat * unit), Fraction(0))
        part.insert(start, measure)
    measures[0].clef = clef.bestClef(part, recurse=True)
    score = stream.Score()
    score.insert(0, metadata.Metadata(title=title))
    score.insert(0, part)
    return score


def _empty_measures(melody: Melody) -> list[stream.Measure]:
    measures = [stream.Measure(number=number) for number in melody.bar_numbers]
    for bar, own in melody.keys:
        measures[bar].insert(0, _key_signature(own or Key(0)))
    for bar, metre in ({0: None} | dict(melody.metres)).items():
        measures[bar].insert(0, _time_signature(metre))
    if melody.bars_from != "file":
        remark = TextExpression("The dashed bar lines are a guess")
        remark.placement = "above"
        measures[0].insert(0, remark)
        for measure in measures[:-1]:
            measure.rightBarline = Barline("dashed")
    return measures


def _key_signature(own: Key) -> key.KeySignature:
    if own.tonic is None or own.mode not in MODES:
        return key.KeySignature(own.signature)
    return key.Key(name_of_fifths(own.tonic, flat="-"), own.mode)


def _time_signature(metre: Metre | None) -> meter.base.TimeSignatureBase:
    return meter.TimeSignature(str(metre)) if metre else meter.SenzaMisuraTimeSignature()


def _between(cuts: Sequence[Fraction], start: Fraction, stop: Fraction) -> Sequence[Fraction]:
    return cuts[bisect_right(cuts, start) : bisect_left(cuts, stop)]


def _spans(
    melody: Melody, end: Fraction
) -> Iterator[tuple[Fraction, Fraction, tuple[int, int] | None]]:
    """Where each note and rest starts and stops, and a note's place and step."""
    keys, now = melody.each_bar(melody.keys), Fraction(0)
    for place, (midi, length) in enumerate(zip(melody.pitches, melody.durations, strict=True)):
        start = Fraction(melody.onsets[place], melody.ticks_per_quarter)
        if start > now:
            yield now, start, None
        signature = (keys[melody.bar_index(place)] or Key(0)).signature
        step = melody.steps[place] if melody.steps else spelt_step(midi, signature)
        yield start, (now := start + length), (place, step)
    if end > now:
        yield now, end, None


def _note(
    melody: Melody, place: int, step: int, value: duration.Duration, *, is_struck: bool
) -> note.Note:
    spelt, (grid, places) = pitch.Pitch(LETTERS[step % 7], octave=step // 7 - 1), melody.tuning
    sounding = pitch_at(places[place], grid)
    if grid == COMMAS:
        spelt.accidental = _turkish_sign(round((sounding - turkish_pitch(step, 0)) / COMMA))
    elif alteration := sounding - natural_pitch(step):
        spelt.accidental = pitch.Accidental(alteration if abs(alteration) < 2 else int(alteration))
    written = note.Note(spelt, duration=value)
    if melody.lacks_rhythm:
        written.stemDirection = "noStem"
    for number, verse in enumerate(melody.verses if is_struck else (), 1):
        if text := verse[place]:
            goes_on = number == 1 and melody.boundaries[place] == SYLLABLE
            written.addLyric(GOES_ON + text if goes_on else text, number)
    return written


def _turkish_sign(commas: int) -> pitch.Accidental | None:
    """MusicXML takes an accidental's own alteration, and leaves a `Microtone` out."""
    if not commas:
        return None
    sign = pitch.Accidental()
    name = _TURKISH_SIGNS[min(_TURKISH_SIGNS, key=lambda own: abs(own - commas))]
    sign.setAttributeIndependently("name", name)
    sign.setAttributeIndependently("alter", commas * COMMA)
    return sign


def _written_values(quarters: Fraction) -> Iterator[duration.Duration]:
    """Plain and dotted values that add up to a length, in a tuplet if it needs one."""
    actual = quarters.denominator // (quarters.denominator & -quarters.denominator)
    normal = 1 << actual.bit_length() - 1
    left = quarters * actual / normal
    value = Fraction(_LONGEST_VALUE)
    while left:
        while value > left:
            value /= 2
        written = duration.Duration(value)
        written.dots = int(left >= value * 3 / 2) + (left == value * 7 / 4)
        left -= Fraction(written.quarterLength)
        if actual > 1:
            written.appendTuplet(duration.Tuplet(actual, normal, duration.Duration(value).type))
        yield written
