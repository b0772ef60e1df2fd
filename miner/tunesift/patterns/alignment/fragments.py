"""Where a few remembered notes fit best, in every tune and any key.

Two matched notes must lie the same interval apart in the fragment and in the tune, with at most two
notes passed over between them on either side. So a wrong note costs one note, not two intervals.
All tunes are searched at once in NumPy, which starts far sooner than compiled code.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.melody import Melody
from tunesift.support.parallel import map_on_threads

Scores = NDArray[np.int16]
Pitches = NDArray[np.int8] | NDArray[np.int16]

_MATCH = 8
# What it costs to go so many notes on in the fragment and in the tune, to the next match.
_COSTS = {(1, 1): 0, (2, 2): 3, (2, 1): 4, (1, 2): 6, (3, 3): 7, (3, 2): 9, (2, 3): 9, (1, 3): 11}
_SLIP = _MATCH + 5  # Going on in another key.
_DOUBT = 2  # For a reading of the fragment that is not its plainest.
_PADDING = 3
_BLOCK = 1 << 16  # Notes, so that a row stays in the processor's cache.
_TIES = 200
_SAME_CENTS = 12  # Pure and tempered intervals differ by up to this, and commas by twice as much.


class Fit(NamedTuple):
    """Where a fragment fits a tune. `pairs` are the matched notes of the two, counted from 0."""

    id: str
    score: float
    fragment: Fragment
    pairs: list[tuple[int, int]]


@dataclass(frozen=True)
class PitchIndex:
    """All tunes' pitches as played, end to end. Each is led by `_PADDING` times -1. They are in
    cents if any tune has microtones, and else in semitones, which are quicker to compare."""

    ids: list[str]
    pitches: Pitches
    starts: Ints

    @classmethod
    def of(cls, melodies: Mapping[str, Melody]) -> "PitchIndex":
        padded = [(-1,) * _PADDING + melody.exact_pitches for melody in melodies.values()]
        exact = np.fromiter(chain.from_iterable(padded), np.float64).clip(-1, 127)
        pitches = (
            (100 * exact).round().astype(np.int16) if (exact % 1).any() else exact.astype(np.int8)
        )
        return cls(list(melodies), pitches, np.cumsum([0, *map(len, padded)]))


def _are_alike(spans: Pitches, semitones: float, *, has_octaves: bool) -> Mask:
    """Which of some spans of an index are this interval. Without octaves, they are within one."""
    if spans.dtype == np.int8:
        if abs(semitones - (whole := round(semitones))) * 100 > _SAME_CENTS:
            return np.zeros(spans.shape, np.bool_)
        alike: Mask = spans == (whole if has_octaves else whole % 12)
        return alike
    off = spans - (round(100 * semitones) - _SAME_CENTS)
    return (off if has_octaves else off % 1200).astype(np.uint16) <= 2 * _SAME_CENTS


def _spans(pitches: Pitches, on: int, fragment: Fragment) -> Pitches:
    spans: Pitches = pitches[on:] - pitches[:-on]
    return spans if fragment.has_octaves or spans.dtype != np.int8 else spans % np.int8(12)


def _rows(pitches: Pitches, fragment: Fragment) -> Iterator[Scores]:
    """For each note of the fragment, the best score that ends with it on each note of the tunes."""
    is_note, size, rows = pitches >= 0, len(pitches), list[Scores]()
    spans = {on: _spans(pitches, on, fragment) for on in (1, 2, 3)}
    for note, pitch in enumerate(fragment.pitches):
        row = np.full(size, _MATCH, np.int16)
        if rows:
            np.maximum(row[1:], rows[-1][:-1] + (_MATCH - _SLIP), out=row[1:])
        for (back, on), cost in _COSTS.items():
            if back <= note:
                span = pitch - fragment.pitches[note - back]
                gains = rows[-back][:-on] + (_MATCH - cost)
                gains *= _are_alike(spans[on], span, has_octaves=fragment.has_octaves)
                np.maximum(row[on:], gains, out=row[on:])
        row *= is_note
        rows = [*rows[-2:], row]
        yield row


def _best_scores(index: PitchIndex, fragment: Fragment) -> Scores:
    cuts = np.unique(np.searchsorted(index.starts, np.arange(0, index.starts[-1], _BLOCK)))
    found = []
    for first, stop in zip(cuts, [*cuts[1:], len(index.ids)], strict=True):
        if first < stop:
            pitches = index.pitches[index.starts[first] : index.starts[stop]]
            best = np.zeros(len(pitches), np.int16)
            for row in _rows(pitches, fragment):
                np.maximum(best, row, out=best)
            found.append(np.maximum.reduceat(best, index.starts[first:stop] - index.starts[first]))
    return np.concatenate(found)


def _pairs(pitches: Pitches, fragment: Fragment) -> list[tuple[int, int]]:
    """The matched notes of the best fit in one tune, and of the first among equal fits."""
    table = np.array(list(_rows(pitches, fragment)))
    place, note = map(int, np.unravel_index(table.T.argmax(), table.T.shape))
    pairs = [(note, place - _PADDING)]
    while table[note, place] > _MATCH:
        for (back, on), cost in _COSTS.items():
            if (
                back <= note
                and table[note - back, place - on] + _MATCH - cost == table[note, place]
            ):
                span = fragment.pitches[note] - fragment.pitches[note - back]
                own = _spans(pitches[[place - on, place]], 1, fragment)
                if _are_alike(own, span, has_octaves=fragment.has_octaves)[0]:
                    break
        else:
            back = on = 1
        note, place = note - back, place - on
        pairs.append((note, place - _PADDING))
    return pairs[::-1]


def _rhythm_misfit(fit: Fit, melody: Melody) -> float:
    """How unevenly the time from one matched note to the next is scaled."""
    if not fit.fragment.onsets or len(fit.pairs) < 3:
        return 0
    times = np.array([(fit.fragment.onsets[a], melody.onsets[b]) for a, b in fit.pairs], np.float64)
    scales: Floats = np.diff(np.log(np.maximum(np.diff(times, axis=0), 1)), axis=1)
    return round(float(np.abs(scales - np.median(scales)).mean()), 6)


def best_fits(
    index: PitchIndex,
    melodies: Mapping[str, Melody],
    plain: Sequence[Fragment],
    top: int,
    doubtful: Sequence[Fragment] = (),
) -> list[Fit]:
    """The `top` tunes that a fragment fits best. `plain` and `doubtful` are readings of one
    fragment. Equal scores go by rhythm, and then to a fit at the start of a tune or phrase, which
    is what people remember."""
    readings = [*plain, *doubtful]
    scores = map_on_threads(partial(_best_scores, index), readings)
    doubted = np.array(list(scores)) / [[_MATCH * len(own.pitches)] for own in readings]
    doubted[len(plain) :] -= _DOUBT / (_MATCH * len(readings[0].pitches))
    best, chosen = doubted.max(axis=0), doubted.argmax(axis=0)
    order = np.argsort(-best, kind="stable")[: top + _TIES]
    ranked = []
    for tune in order[best[order] >= best[order[:top][-1]]].tolist():
        fragment, melody = readings[chosen[tune]], melodies[index.ids[tune]]
        pairs = _pairs(index.pitches[index.starts[tune] : index.starts[tune + 1]], fragment)
        fit, first = Fit(index.ids[tune], float(best[tune]), fragment, pairs), pairs[0][1]
        key = -fit.score, _rhythm_misfit(fit, melody), first > 0, first not in melody.phrases
        ranked.append((*key, fit.id, fit))
    return [own[-1] for own in sorted(ranked)[:top] if own[-1].pairs[1:]]
