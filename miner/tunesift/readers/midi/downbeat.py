"""Where the first bar line falls in a MIDI tune.

MIDI has no sign for an upbeat. Each note of the first bar is tried as the downbeat, and scored by
the notes that then fall on strong beats. `tests/calibration/downbeats.py` fits the weights.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import exp, inf, log2, sqrt
from operator import mul
from statistics import median
from typing import NamedTuple

from tunesift.model.melody.melody import Metre
from tunesift.readers.midi.downbeat_weights import WEIGHTS
from tunesift.readers.score import QUARTER, WHOLE

_MOST_NOTES = 160
_TELLING_BARS = 16  # Later ones mostly repeat.
_ACCENTED_BARS = 8  # Further on, a repeat that does not add up may have shifted them.
_NOTE_CUES = 12
_PASSAGE = 5  # Notes.
# Chances that are needed to move the file's bar lines, and to leave them unquestioned.
_SURE, _PLAUSIBLE = 0.97, 0.1
# What other signs of a bar line add to its score, in nats.
_ACCENTED, _SIGNED = 12.0, 3.0


class Note(NamedTuple):
    onset: int
    length: int
    pitch: int
    velocity: int = 0


def upbeat_of(notes: Sequence[Note], metre: Metre, signs: Sequence[int]) -> int | None:
    """The tick of the first bar line: 0 if the file's own stand, and None if they seem wrong and
    the right ones are not clear. `signs` are times at which something else suggests one."""
    bar, first = WHOLE * metre.beats // metre.unit, notes[0].onset
    if first >= bar or notes[-1].onset < 2 * bar:
        return 0
    accented = _accented([note for note in notes if note.onset < _ACCENTED_BARS * bar], bar)
    if first and not accented:
        return 0  # Whoever leaves silence before the first note has placed it.
    scores = {0: -inf}
    from_first = [note._replace(onset=note.onset - first) for note in notes] if first else notes
    for upbeat, own in cues(from_first, metre).items():
        scores[(first + upbeat) % bar] = sum(map(mul, WEIGHTS, own))
    for place, gain in [(accented, _ACCENTED), *((sign % bar, _SIGNED) for sign in signs)]:
        if place in scores:
            scores[place] += gain
    best = max(scores, key=scores.__getitem__)
    total = sum(exp(score - scores[best]) for score in scores.values())
    if first:
        return best if best == accented and 1 / total >= _SURE else 0
    if exp(scores[0] - scores[best]) / total >= _PLAUSIBLE:
        return 0
    return best if 1 / total >= _SURE else None


def _accented(notes: Sequence[Note], bar: int) -> int | None:
    """The one place in the bar that a sequencer has made the loudest, if there is one."""
    loudest = max(note.velocity for note in notes)
    places = Counter(note.onset % bar for note in notes if note.velocity == loudest)
    ((place, count),) = places.most_common(1)
    is_regular = count >= 0.6 * max(places.total(), notes[-1].onset / bar, 4)
    return place if is_regular and 2 * places.total() <= len(notes) else None


def cues(notes: Sequence[Note], metre: Metre) -> dict[int, list[float]]:
    """For each length that the upbeat may have. The first note is at tick 0."""
    bar = WHOLE * metre.beats // metre.unit
    beats = metre.beats // 3 if metre.beats > 3 and metre.beats % 3 == 0 else metre.beats
    opening = notes[:_MOST_NOTES]
    each = _note_cues(opening, notes[-1].pitch)
    bars = max(opening[-1].onset / bar, 1)
    scale = sqrt(min(bars, _TELLING_BARS)) / bars
    at: dict[int, list[list[float]]] = defaultdict(list)
    for note, own in zip(opening, each, strict=True):
        at[note.onset % bar].append(own)
    sums = {place: [scale * sum(c) for c in zip(*own, strict=True)] for place, own in at.items()}
    half = [bar // 2] if beats % 2 == 0 else []
    others = [time for n in range(1, min(beats, 12)) if (time := bar * n // beats) not in half]
    found = {}
    for note, own in zip(opening, each, strict=True):
        upbeat = note.onset
        if upbeat < bar and upbeat % (QUARTER // 24) == 0:
            last = (notes[-1].onset - upbeat) % bar
            found[upbeat] = [
                *(
                    cue
                    for level in ([0], half, others)
                    for cue in _mean_at(sums, [(upbeat + time) % bar for time in level])
                ),
                *(last == 0, last in half, last in others),
                *(upbeat == 0, 3 * upbeat > bar, 2 * upbeat > bar, upbeat / bar),
                *(upbeat * beats % bar == 0, *own[1:]),
            ]
    return found


def _mean_at(sums: Mapping[int, list[float]], places: Sequence[int]) -> list[float]:
    rows = [sums[place] for place in places if place in sums]
    return [sum(cue) / len(places) for cue in zip(*rows, strict=True)] or [0.0] * _NOTE_CUES


def _note_cues(notes: Sequence[Note], final: int) -> list[list[float]]:
    """What makes each note sound stressed: its length, its pitch, how it is reached, and whether
    a passage that recurs begins with it."""
    spans = [after.onset - note.onset for note, after in pairwise(notes)]
    spans.append(notes[-1].length)
    usual = median(spans)
    shares = Counter(note.pitch % 12 for note in notes)
    pitches = tuple(note.pitch for note in notes)
    leading_in: dict[tuple[int, ...], set[tuple[int, ...]]] = defaultdict(set)
    for place in range(len(notes)):
        leading_in[pitches[place : place + _PASSAGE]].add(pitches[max(place - 1, 0) : place])
    found = []
    for place, (note, span) in enumerate(zip(notes, spans, strict=True)):
        before, after = max(place - 1, 0), min(place + 1, len(notes) - 1)
        rise = note.pitch - notes[before].pitch
        found.append(
            [
                1.0,
                max(-2.0, min(2.0, log2(span / usual))),
                span > spans[before],
                span > spans[after],
                4 * shares[note.pitch % 12] / len(notes),
                (note.pitch - final) % 12 == 0,
                bool(place) and not rise,
                rise > 2,
                after > place and notes[after].pitch == note.pitch,
                len(leading_in[pitches[place : place + _PASSAGE]]) > 1,
                rise * (pitches[after] - note.pitch) < 0,
                note.pitch in pitches[place + 2 : place + 4],
            ]
        )
    return found
