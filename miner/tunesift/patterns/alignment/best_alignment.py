"""The best alignment of two lines, with affine gaps, after van Kranenburg.

Two notes score by how near they are in pitch, less how far apart in stress, place in the phrase and
length. Those three count little inside a run of equal intervals, so that a melody stays itself
in another metre. One tune is aligned with `SHORTS` others at once.
"""

from typing import Any, NamedTuple

import numpy as np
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
from tunesift.patterns.lanes import SHORTS, least, load, store, where_equal, zeros_for
from tunesift.support.compiling import compiled, inlined
from tunesift.support.parallel import map_on_threads

Histograms = NDArray[np.uint8]

UNRELATED = 0.15  # About the similarity of two tunes taken at random.
_OTHER_PITCH, _MICROTONE = 11, 3  # Besides the distance; a comma or quarter tone costs less.
OPENING, GAP, OUTER_GAP = 20, 11, 6  # An outer one is at the start or end of either tune.
_WORST = -0.4  # Of the score of equal tunes. Few pairs fall below it.
_NEVER = -20_000
_MOST_SHIFTS, _NEARLY_AS_GOOD = 3, 0.93
_PAIRS_IN_A_TASK = 50_000


class _Room(NamedTuple):
    """Arrays to work in. `others` has the lanes' notes, by place, row and lane. `rows` has each
    place's best score, and its best that ends in a gap. The last two serve `_shifts`."""

    others: Shorts
    rows: Shorts
    sizes: Ints
    best: Ints
    pairs: Ints
    moved: Ints
    overlaps: Ints
    shifts: Ints


def note_scores(own: Any, other: Any) -> Any:
    """The score of two notes, each given as a column of `Lines.notes`. It serves arrays and lanes
    alike."""
    distance = abs(own[PITCH] - other[PITCH])
    cost = distance + least(_MICROTONE * distance, _OTHER_PITCH)
    context = abs(own[STRESS] - other[STRESS]) + abs(own[PLACE] - other[PLACE])
    context = context + abs(own[LENGTH] - other[LENGTH])
    unless_after = where_equal(own[RUN_AFTER], other[RUN_AFTER], context >> 3, context)
    context = where_equal(own[RUN_BEFORE], other[RUN_BEFORE], context >> 3, unless_after)
    return UNIT - least(cost, 2 * UNIT) - context


_note_scores = inlined(note_scores)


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
    others, rows, sizes, best = room.others, room.rows, room.sizes, room.best
    longest, zeros = sizes[lanes - 1], zeros_for(rows)
    for place in range(longest + 1):
        store(rows, 2 * place, zeros - _outer_gap(place))
        store(rows, 2 * place + 1, zeros + _NEVER)
    for lane in range(lanes):
        best[lane] = _NEVER
    for note in range(count):
        own = notes[:, start + note]
        ours = own[0], own[1], own[2], own[3], own[4], own[5]
        before, left = load(rows, 0), (zeros - _outer_gap(note + 1), zeros + _NEVER)
        store(rows, 0, left[0])
        for place in range(1, longest + 1):
            at = 6 * (place - 1)
            theirs = (
                load(others, at), load(others, at + 1), load(others, at + 2),
                load(others, at + 3), load(others, at + 4), load(others, at + 5),
            )  # fmt: skip
            paired = before + _note_scores(ours, theirs)
            above = load(rows, 2 * place), load(rows, 2 * place + 1)
            score, down, along = cell(paired, above, left, (OPENING, GAP), (OPENING, GAP))
            store(rows, 2 * place, score)
            store(rows, 2 * place + 1, down)
            before, left = above[0], (score, along)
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
    (others, _, sizes, best, pairs, moved, overlaps, shifts), lanes = room, 0 * len(first)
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
            if lanes == SHORTS or is_last:
                _score_lanes(notes, starts[tune], starts[tune + 1] - starts[tune], room, lanes)
                for lane in range(lanes):
                    scores[pairs[lane]] = max(scores[pairs[lane]], 16 * best[lane] + moved[lane])
                lanes = 0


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
        tables = (np.zeros((*own, SHORTS), np.int16) for own in ((longest, 6), (longest + 1, 2)))
        room = _Room._make([*tables, *np.empty((6, SHORTS), np.int64)])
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
