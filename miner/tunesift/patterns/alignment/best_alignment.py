"""The best alignment of two lines, with affine gaps, after van Kranenburg.

Two notes score by how near they are in pitch, less how far apart in stress, place in the phrase and
length. Those three count little inside a run of equal intervals, so that a melody stays itself
in another metre. One tune is aligned with `_LANES` others at once.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int16, int64
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.alignment.affine import cell
from tunesift.patterns.alignment.lines import (
    FINE,
    HEIGHTS,
    LENGTH,
    PITCH,
    PLACE,
    RUN_AFTER,
    RUN_BEFORE,
    STRESS,
    UNIT,
    Lines,
    Shorts,
)
from tunesift.support.compiling import compiled, inlined
from tunesift.support.parallel import map_on_threads

Short = Any  # Numba widens every sum, and sixteen bits let it work on many lanes at once.
Histograms = NDArray[np.uint8]

UNRELATED = 0.15  # About the similarity of two tunes taken at random.
_OTHER_PITCH, _MICROTONE = 11, 3  # Besides the distance; a comma or quarter tone costs less.
OPENING, GAP, OUTER_GAP = 20, 11, 6  # An outer one is at the start or end of either tune.
_WORST = -0.4  # Of the score of equal tunes. Few pairs fall below it.
_NEVER = -20_000
_LANES = 32
_MOST_SHIFTS, _NEARLY_AS_GOOD = 3, 0.93
_PAIRS_IN_A_TASK = 50_000


class _Room(NamedTuple):
    """Arrays to work in. `others` has the lanes' notes, by place, row and lane. `rows` has each
    place's best score, and its best that ends in a gap. The last two serve `_shifts`."""

    others: Shorts
    rows: Shorts
    carried: Shorts
    sizes: Ints
    best: Ints
    pairs: Ints
    moved: Ints
    overlaps: Ints
    shifts: Ints


@inlined
def _apart(first: Short, second: Short) -> Short:
    return int16(max(int16(first - second), int16(second - first)))


@inlined
def _note_score(own: tuple[Short, ...], other: tuple[Short, ...]) -> Short:
    distance = _apart(own[PITCH], other[PITCH])
    cost = int16(distance + min(int16(_MICROTONE * distance), int16(_OTHER_PITCH)))
    context = int16(_apart(own[STRESS], other[STRESS]) + _apart(own[PLACE], other[PLACE]))
    context = int16(context + _apart(own[LENGTH], other[LENGTH]))
    is_in_run = (own[RUN_BEFORE] == other[RUN_BEFORE]) | (own[RUN_AFTER] == other[RUN_AFTER])
    context = int16(context >> 3) if is_in_run else context
    return int16(int16(UNIT - min(cost, int16(2 * UNIT))) - context)


@inlined
def _note(notes: Shorts, place: int) -> tuple[Short, ...]:
    return (
        notes[0, place], notes[1, place], notes[2, place],
        notes[3, place], notes[4, place], notes[5, place],
    )  # fmt: skip


@inlined
def _shifts(own: Histograms, other: Histograms, overlaps: Ints, found: Ints) -> int:
    """Puts in `found` the transpositions of the other tune under which the two histograms overlap
    most, and gives their number."""
    for shift in range(-6, 7):
        ours, theirs, total = own[max(shift, 0) :], other[max(-shift, 0) :], np.uint16(0)
        for height in range(HEIGHTS - abs(shift)):
            total = np.uint16(total + min(ours[height], theirs[height]))
        overlaps[shift + 6] = total
    count = 0
    for shift in range(13):
        # Equal ones are all taken, so that it does not matter which tune comes first.
        better = 0
        for overlap in overlaps[:13]:
            better += overlap > overlaps[shift]
            better += _MOST_SHIFTS * (_NEARLY_AS_GOOD * overlap > overlaps[shift])
        if better < _MOST_SHIFTS:
            found[count] = shift - 6
            count += 1
    return count


@inlined
def _score_lanes(notes: Shorts, start: int, count: int, room: _Room, lanes: int) -> None:
    """Finds the `best` score of one line against the other line in each of so many lanes."""
    others, rows, carried, sizes, best = room.others, room.rows, room.carried, room.sizes, room.best
    longest = sizes[lanes - 1]
    for place in range(longest + 1):
        for lane in range(_LANES):
            rows[place, 0, lane], rows[place, 1, lane] = -_outer_gap(place), _NEVER
    for lane in range(lanes):
        best[lane] = _NEVER
    for note in range(count):
        ours = _note(notes, start + note)
        for lane in range(_LANES):
            carried[0, lane], carried[2, lane] = rows[0, 0, lane], _NEVER
            rows[0, 0, lane] = carried[1, lane] = -_outer_gap(note + 1)
        for place in range(longest):
            for lane in range(_LANES):
                theirs = (
                    others[place, 0, lane], others[place, 1, lane], others[place, 2, lane],
                    others[place, 3, lane], others[place, 4, lane], others[place, 5, lane],
                )  # fmt: skip
                paired = int16(carried[0, lane] + _note_score(ours, theirs))
                above = rows[place + 1, 0, lane], rows[place + 1, 1, lane]
                left = carried[1, lane], carried[2, lane]
                score, down, along = cell(paired, above, left, (OPENING, GAP), (OPENING, GAP))
                rows[place + 1, 0, lane], rows[place + 1, 1, lane] = score, down
                carried[0, lane], carried[1, lane], carried[2, lane] = above[0], score, along
        for lane in range(lanes):
            best[lane] = max(best[lane], rows[sizes[lane], 0, lane] - _outer_gap(count - 1 - note))
    for lane in range(lanes):
        for place in range(1, sizes[lane]):
            best[lane] = max(best[lane], rows[place, 0, lane] - _outer_gap(sizes[lane] - place))


@inlined
def _outer_gap(notes: int) -> int:
    return OPENING * (notes > 0) + OUTER_GAP * notes


@compiled
def _pair_scores(
    notes: Shorts,
    starts: Ints,
    histograms: Histograms,
    first: Ints,
    second: Ints,
    room: _Room,
    scores: Ints,
) -> None:
    """Each pair's best score times 16, plus 6 and the transposition that gives it. Pairs come by
    their first tune, and then by the length of their second."""
    (others, _, _, sizes, best, pairs, moved, overlaps, shifts), lanes = room, int64(0)
    for pair in range(len(first)):
        tune, start, stop = first[pair], starts[second[pair]], starts[second[pair] + 1]
        scores[pair] = 16 * _NEVER
        count = _shifts(histograms[tune], histograms[second[pair]], overlaps, shifts)
        for number in range(count):
            for row in range(6):
                shift = FINE * shifts[number] if row == PITCH else 0
                for place in range(stop - start):
                    others[place, row, lanes] = notes[row, start + place] + shift
            pairs[lanes], sizes[lanes], moved[lanes] = pair, stop - start, shifts[number] + 6
            lanes += 1
            is_last = number == count - 1 and (pair + 1 == len(first) or first[pair + 1] != tune)
            if lanes == _LANES or is_last:
                _score_lanes(notes, starts[tune], starts[tune + 1] - starts[tune], room, lanes)
                for lane in range(lanes):
                    scores[pairs[lane]] = max(scores[pairs[lane]], 16 * best[lane] + moved[lane])
                lanes = 0


@compiled
def score_notes(own: Shorts, other: Shorts, scores: Floats) -> None:
    """Scores each note of one line against each of the other."""
    for note in range(own.shape[1]):
        for place in range(other.shape[1]):
            scores[note, place] = _note_score(_note(own, note), _note(other, place))


def similarities(lines: Lines, first: Ints, second: Ints) -> Floats:
    """Each pair's similarity: 1 for equal lines, and seldom below 0."""
    return aligned(lines, first, second)[0]


def aligned(lines: Lines, first: Ints, second: Ints) -> tuple[Floats, Ints]:
    """Each pair's similarity, and the transposition of its second line."""
    if not len(first):
        return np.empty(0), np.empty(0, np.int64)
    sizes = lines.sizes
    order = np.argsort(first * 2048 + sizes[second], kind="stable")

    def scores(part: Ints) -> Ints:
        longest, found = sizes[second[part]].max(), np.empty(len(part), np.int64)
        tables = (
            np.zeros((*own, _LANES), np.int16) for own in ((longest, 6), (longest + 1, 2), (3,))
        )
        room = _Room._make([*tables, *np.empty((6, _LANES), np.int64)])
        _pair_scores(
            lines.notes, lines.starts, lines.histograms, first[part], second[part], room, found
        )
        return found

    found = np.empty(len(order), np.int64)
    parts = np.array_split(order, len(order) // _PAIRS_IN_A_TASK + 1 + (len(order) > 1000))
    for part, own in zip(parts, map_on_threads(scores, parts), strict=True):
        found[part] = own
    shares = (found >> 4) / (UNIT * np.sqrt(sizes[first] * sizes[second]))
    return (shares - _WORST) / (1 - _WORST), (found & 15) - 6
