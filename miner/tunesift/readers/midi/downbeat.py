"""Where the first bar line falls in a MIDI tune.

MIDI has no sign for an upbeat. Each note of the first bar is tried as the downbeat, and scored by
the notes that then fall on strong beats. The best is used only if it is likely enough to hold for
the whole tune. `tests/calibration/downbeats.py` fits the weights and chooses that threshold.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import exp, inf, log, log1p, log2, sqrt
from operator import mul
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tunesift.model.melody.melody import Metre
from tunesift.readers.score import QUARTER, bar_ticks

WEIGHTS_FILE = Path(__file__).with_name("downbeat_weights.json")

_MOST_NOTES = 160
_MOST_CHECKED, _MOST_RIVALS = 2000, 16  # Notes, and places in the bar.
_TELLING_BARS = 16  # Later ones mostly repeat.
_ACCENTED_BARS = 8  # Further on, a repeat that does not add up may have shifted them.
_NOTE_CUES = 12
_PASSAGE = 5  # Notes.
_SURE = 0.97  # The chance at which an accent is taken for the downbeat.
_LEAST_DOUBT = 1e-6
# What other signs of a bar line add to its score, in nats.
_ACCENTED, _SIGNED = 12.0, 3.0


class Note(NamedTuple):
    onset: int
    length: int
    pitch: int
    velocity: int = 0
    cents: int = 0
    syllable: str = ""


class Downbeat(NamedTuple):
    """The tick of the first bar line: 0 if the file's own stand, and None if it is unknown."""

    upbeat: int | None
    is_guessed: bool


@cache
def _fitted() -> tuple[list[float], list[float], float]:
    stored = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return stored["cues"], stored["assurances"], stored["threshold"]


def downbeat_of(notes: Sequence[Note], metre: Metre, signs: Sequence[int]) -> Downbeat:
    """Find the first bar line. `signs` are ticks at which more than the notes suggests one."""
    bar, first = bar_ticks(metre), notes[0].onset
    accented = _accented([note for note in notes if note.onset < _ACCENTED_BARS * bar], bar)
    # Whoever leaves silence before the first note has placed it.
    placed = Downbeat(0, is_guessed=False)
    if first >= bar or (first and not accented):
        return placed
    weights, assurance_weights, threshold = _fitted()
    scores = {0: -inf}
    from_first = [note._replace(onset=note.onset - first) for note in notes] if first else notes
    for upbeat, own in cues(from_first, metre).items():
        scores[(first + upbeat) % bar] = sum(map(mul, weights, own))
    for place, gain in [(accented, _ACCENTED), *((sign % bar, _SIGNED) for sign in signs)]:
        if place in scores:
            scores[place] += gain
    best, chance = likeliest(scores)
    if best == accented and chance >= _SURE:
        return Downbeat(best, is_guessed=True)
    if first:
        return placed
    assurance = sum(map(mul, assurance_weights, assurances(notes, metre, best, chance, weights)))
    return Downbeat(best if assurance >= threshold else None, is_guessed=True)


def likeliest(scores: Mapping[int, float]) -> tuple[int, float]:
    """The upbeat with the best score, and its chance among these."""
    best = max(scores, key=scores.__getitem__)
    return best, 1 / sum(exp(score - scores[best]) for score in scores.values())


def assurances(
    notes: Sequence[Note], metre: Metre, upbeat: int, chance: float, weights: Sequence[float]
) -> list[float]:
    """What tells whether the likeliest upbeat bars the whole tune rightly. It may be the best of
    a bad lot, as after an opening rest; or an odd bar or a change of metre may shift the rest."""
    bar, checked = bar_ticks(metre), notes[:_MOST_CHECKED]
    bars = max((checked[-1].onset - upbeat) // bar + 1, 1)
    struck = sum((note.onset - upbeat) % bar == 0 for note in checked)
    return [
        1.0,
        log(chance / max(1 - chance, _LEAST_DOUBT)),
        log1p(_slip(checked, metre, upbeat, weights)),
        sqrt(1 - struck / bars),
        log(bars),
        upbeat == 0,
        metre.beats % 3 == 0,
        (notes[-1].onset - upbeat) % bar == 0,
        (notes[-1].onset + notes[-1].length) % bar in (0, upbeat),
    ]


def _slip(notes: Sequence[Note], metre: Metre, upbeat: int, weights: Sequence[float]) -> float:
    """The most that any run of bars would gain by having its bar lines elsewhere."""
    bar, levels = bar_ticks(metre), _levels(metre)
    by_level = [weights[n * _NOTE_CUES : (n + 1) * _NOTE_CUES] for n in range(len(levels))]
    stresses: dict[int, list[tuple[int, list[float]]]] = defaultdict(list)
    for note, own in zip(notes, _note_cues(notes, notes[-1].pitch), strict=True):
        stress = [sum(map(mul, level, own)) for level in by_level]
        stresses[note.onset % bar].append(((note.onset - upbeat) // bar, stress))

    def each_bar(downbeat: int) -> dict[int, float]:
        fits: dict[int, float] = defaultdict(float)
        for level, times in enumerate(levels):
            for time in times:
                for number, stress in stresses.get((downbeat + time) % bar, ()):
                    fits[number] += stress[level] / len(times)
        return fits

    chosen, most = each_bar(upbeat), 0.0
    for place in sorted(stresses, key=lambda place: -len(stresses[place]))[:_MOST_RIVALS]:
        rival, run = each_bar(place), 0.0
        for number in sorted({*rival, *chosen}):
            run = max(run + rival[number] - chosen[number], 0.0)
            most = max(most, run)
    return most


def _levels(metre: Metre) -> tuple[list[int], list[int], list[int]]:
    """The ticks in a bar of its first beat, of its middle one if it has one, and of the others."""
    bar = bar_ticks(metre)
    beats = metre.beats // 3 if metre.beats > 3 and metre.beats % 3 == 0 else metre.beats
    half = [bar // 2] if beats % 2 == 0 else []
    others = [time for n in range(1, min(beats, 12)) if (time := bar * n // beats) not in half]
    return [0], half, others


def _accented(notes: Sequence[Note], bar: int) -> int | None:
    """The one place in the bar that a sequencer has made the loudest, if there is one."""
    loudest = max(note.velocity for note in notes)
    places = Counter(note.onset % bar for note in notes if note.velocity == loudest)
    ((place, count),) = places.most_common(1)
    is_regular = count >= 0.6 * max(places.total(), notes[-1].onset / bar, 4)
    return place if is_regular and 2 * places.total() <= len(notes) else None


def cues(notes: Sequence[Note], metre: Metre) -> dict[int, list[float]]:
    """The cues for each length that the upbeat may have. The first note is at tick 0."""
    bar = bar_ticks(metre)
    _, half, others = levels = _levels(metre)
    opening = notes[:_MOST_NOTES]
    each = _note_cues(opening, notes[-1].pitch)
    bars = max(opening[-1].onset / bar, 1)
    scale = sqrt(min(bars, _TELLING_BARS)) / bars
    at: dict[int, list[list[float]]] = defaultdict(list)
    for note, own in zip(opening, each, strict=True):
        at[note.onset % bar].append(own)
    sums = {place: [scale * sum(c) for c in zip(*own, strict=True)] for place, own in at.items()}
    found = {}
    for note, own in zip(opening, each, strict=True):
        upbeat = note.onset
        if upbeat < bar and upbeat % (QUARTER // 24) == 0:
            last = (notes[-1].onset - upbeat) % bar
            found[upbeat] = [
                *(
                    cue
                    for level in levels
                    for cue in _mean_at(sums, [(upbeat + time) % bar for time in level])
                ),
                *(last == 0, last in half, last in others),
                *(upbeat == 0, 3 * upbeat > bar, 2 * upbeat > bar, upbeat / bar),
                *(upbeat in (0, *half, *others), *own[1:]),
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
