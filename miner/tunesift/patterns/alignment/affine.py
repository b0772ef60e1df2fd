"""The recurrence of alignment with affine gaps (Gotoh's), for similarities and for columns.

A cell has the best score so far, and the best that ends in a gap going down or along the table.
A score is a float, or a row of whole numbers where many tunes are aligned at once.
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
    in_down = max(above[1] - down[1], above[0] - down[1] - down[0])
    in_along = max(left[1] - along[1], left[0] - along[1] - along[0])
    return max(paired, max(in_down, in_along)), in_down, in_along
