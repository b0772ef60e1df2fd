"""The best alignment of two lines, with affine gaps, after van Kranenburg.

Two notes score by how near they are in pitch, less how far apart in stress, place in the phrase and
length. Those three count little inside a run of equal intervals, so that a melody stays itself
in another metre. One tune is aligned with `_LANES` others at once.
"""

from typing import Any

import numpy as np
from numba import int16, njit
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


@njit(cache=True, nogil=True)
def _apart(first: Short, second: Short) -> Short:
    return int16(max(int16(first - second), int16(second - first)))


@njit(cache=True, nogil=True)
def _note_score(own: tuple[Short, ...], other: tuple[Short, ...]) -> Short:
    distance = _apart(own[PITCH], other[PITCH])
    cost = int16(distance + min(int16(_MICROTONE * distance), int16(_OTHER_PITCH)))
    context = int16(_apart(own[STRESS], other[STRESS]) + _apart(own[PLACE], other[PLACE]))
    context = int16(context + _apart(own[LENGTH], other[LENGTH]))
    is_in_run = (own[RUN_BEFORE] == other[RUN_BEFORE]) | (own[RUN_AFTER] == other[RUN_AFTER])
    context = int16(context >> 3) if is_in_run else context
    return int16(int16(UNIT - min(cost, int16(2 * UNIT))) - context)


@njit(cache=True, nogil=True)
def _note(notes: Shorts, place: int, shift: int) -> tuple[Short, ...]:
    return (
        int16(notes[0, place] + FINE * shift), notes[1, place], notes[2, place],
        notes[3, place], notes[4, place], notes[5, place],
    )  # fmt: skip


@njit(cache=True, nogil=True)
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
        for overlap in overlaps:
            better += overlap > overlaps[shift]
            better += _MOST_SHIFTS * (_NEARLY_AS_GOOD * overlap > overlaps[shift])
        if better < _MOST_SHIFTS:
            found[count] = shift - 6
            count += 1
    return count


@njit(cache=True, nogil=True)
def _lane_scores(own: Shorts, others: Shorts, sizes: Ints, longest: int) -> Ints:
    """The best score of one line against each of `others`, whose notes are by place, row and lane.
    Loops compile far sooner than slices."""
    count, best = own.shape[1], np.empty(len(sizes), np.int64)
    # The best score, and the best that ends in a gap.
    rows, carried = np.empty((longest + 1, 2, _LANES), np.int16), np.empty((3, _LANES), np.int16)
    for place in range(longest + 1):
        for lane in range(_LANES):
            rows[place, 0, lane], rows[place, 1, lane] = -_outer_gap(place), _NEVER
    for lane in range(len(sizes)):
        best[lane] = _NEVER
    for note in range(count):
        ours = _note(own, note, 0)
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
        for lane, size in enumerate(sizes):
            best[lane] = max(best[lane], rows[size, 0, lane] - _outer_gap(count - 1 - note))
    for lane, size in enumerate(sizes):
        for place in range(1, size):
            best[lane] = max(best[lane], rows[place, 0, lane] - _outer_gap(size - place))
    return best


@njit(cache=True, nogil=True)
def _outer_gap(notes: int) -> int:
    return OPENING * (notes > 0) + OUTER_GAP * notes


@njit(cache=True, nogil=True)
def _pair_scores(
    notes: Shorts, starts: Ints, histograms: Histograms, first: Ints, second: Ints, others: Shorts
) -> Ints:
    """Each pair's best score times 16, plus 6 and the transposition that gives it. Pairs come by
    their first tune, and then by the length of their second."""
    scores, lanes = np.empty(len(first), np.int64), 0
    pairs, sizes, moved = (
        np.empty(_LANES, np.int64),
        np.empty(_LANES, np.int64),
        np.empty(_LANES, np.int64),
    )
    overlaps, shifts = np.empty(13, np.int64), np.empty(13, np.int64)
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
                own = notes[:, starts[tune] : starts[tune + 1]]
                found = _lane_scores(own, others, sizes[:lanes], stop - start)
                for lane in range(lanes):
                    scores[pairs[lane]] = max(scores[pairs[lane]], 16 * found[lane] + moved[lane])
                lanes = 0
    return scores


@njit(cache=True)
def note_scores(own: Shorts, other: Shorts, shift: int) -> Floats:
    """The score of each note of one line against each of the other, which is transposed."""
    scores = np.empty((own.shape[1], other.shape[1]))
    for note in range(own.shape[1]):
        for place in range(other.shape[1]):
            scores[note, place] = _note_score(_note(own, note, 0), _note(other, place, shift))
    return scores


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
        room = np.zeros((sizes[second[part]].max(), 6, _LANES), np.int16)
        return _pair_scores(
            lines.notes, lines.starts, lines.histograms, first[part], second[part], room
        )

    found = np.empty(len(order), np.int64)
    parts = np.array_split(order, len(order) // _PAIRS_IN_A_TASK + 1 + (len(order) > 1000))
    for part, own in zip(parts, map_on_threads(scores, parts), strict=True):
        found[part] = own
    shares = (found >> 4) / (UNIT * np.sqrt(sizes[first] * sizes[second]))
    return (shares - _WORST) / (1 - _WORST), (found & 15) - 6
