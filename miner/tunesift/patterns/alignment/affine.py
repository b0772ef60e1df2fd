"""The recurrence of alignment with affine gaps (Gotoh's), for similarities and for columns.

A cell has the best score so far, and the best that ends in a gap going down or along the table.
Scores keep their type: sixteen bits where many tunes are aligned at once, and else floats.
"""

from typing import Any

from tunesift.support.compiling import inlined

Score = Any
Pair = tuple[Score, Score]


@inlined
def cell(paired: Score, above: Pair, left: Pair, down: Pair, along: Pair) -> tuple[Score, ...]:
    """A cell's best score, and its best in a gap that goes down and in one that goes along.

    `paired` is its score if its two notes are matched. `above` and `left` are those neighbours'
    best and their score in the gap that leads here. `down` and `along` are what it costs to open
    such a gap and to go a step in it.
    """
    narrow = type(paired)  # Numba would widen every sum.
    in_down = max(narrow(above[1] - down[1]), narrow(narrow(above[0] - down[1]) - down[0]))
    in_along = max(narrow(left[1] - along[1]), narrow(narrow(left[0] - along[1]) - along[0]))
    return max(paired, max(in_down, in_along)), in_down, in_along
