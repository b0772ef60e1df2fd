"""MEI's ties, slurs, phrase marks and octave lines, put on the items that they point at."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from tunesift.readers.mei.document import Document, target, targets
from tunesift.readers.mei.layer import Item, written_ticks
from tunesift.readers.mei.places import END, START, Control, Grid, Moment
from tunesift.readers.mei.settings import OCTAVES
from tunesift.readers.score import (
    BREATH,
    CLOSES_PHRASE,
    CLOSES_SLUR,
    OPENS_PHRASE,
    OPENS_SLUR,
    TIED,
)

_PHRASE_MARKS = {
    "phrase": ((START, OPENS_PHRASE), (END, CLOSES_PHRASE)),
    "slur": ((START, OPENS_SLUR), (END, CLOSES_SLUR)),
    "breath": ((START, BREATH),),
    "caesura": ((START, BREATH),),
}
SPANS = {"tie", "tupletSpan", "octave", *_PHRASE_MARKS}
_PAST_THE_BAR = 2**128
_ONSET = attrgetter("onset")


def _at(items: list[Item], moment: Moment) -> Item:
    return items[max(bisect_right(items, moment.tick + moment.slack, key=_ONSET) - 1, 0)]


def mark_phrases(grid: Grid, controls: list[Control]) -> None:
    by_id: dict[str, int] = defaultdict(int)
    for control in controls:
        for end, flag in _PHRASE_MARKS.get(control.element.tag, ()):
            if name := target(control.element, end[0]):
                by_id[name] |= flag
                continue
            for staff in grid.staves(control):
                if not (moment := grid.moment(control, staff, end)):
                    continue
                # A phrase's ends are on notes, and a breath is between two.
                if flag == BREATH and moment.tick <= 0:
                    moment = Moment(moment.place - 1, _PAST_THE_BAR)
                elif flag == BREATH:
                    moment = Moment(moment.place, moment.tick - moment.slack - 1)
                for items in grid.lasting(control, staff, moment.place).values():
                    _at(items, moment).flags |= flag
    for spot in grid.spots() if by_id else ():
        for name in spot.item.names:
            spot.item.flags |= by_id.get(name, 0)


def mark_ties(grid: Grid, controls: list[Control], document: Document) -> set[str]:
    """Flag the items that are tied by beat, and give the ids of those that are tied by id."""
    tied = set()
    for control in controls:
        element = control.element
        if element.tag != "tie" or grid.is_in_another_reading(control):
            continue
        names = targets(element, "startid") or targets(element, "plist")[:-1]
        if names and grid.find(names[0], control.place):
            tied.update(names)
            continue
        # A tie with only an end is the second half of one, as in a second ending.
        is_placed = not (names or element.get("tstamp"))
        for staff in grid.staves(control):
            if start := grid.moment(control, staff, START):
                layers = grid.lasting(control, staff, start.place)
                is_placed |= bool(layers)
                end = grid.moment(control, staff, END)
                last = grid.find(target(element, "endid"), control.place)
                if last and last.layer in layers:
                    layers = {last.layer: layers[last.layer]}
                for item in _tied_items(layers, start, end):
                    item.flags |= TIED
        if not is_placed:
            document.warn("a tie is not read, since it points at no note", element)
    return tied


def _tied_items(layers: dict[str, list[Item]], start: Moment, end: Moment | None) -> list[Item]:
    if start.tick < -start.slack:
        return []
    found = [(_at(items, start), items) for items in layers.values()]
    if end and end.place == start.place:
        found = [(item, items) for item, items in found if _at(items, end) is not item]
    exact = [
        item
        for item, items in found
        if abs(item.onset - start.tick) <= start.slack
        if end is None or (item is items[-1] if end.place > start.place else _stops_at(item, end))
    ]
    return exact or [item for item, _ in found[:1]]


def _stops_at(item: Item, end: Moment) -> bool:
    return abs(item.onset + item.ticks - end.tick) <= end.slack


class _Line(NamedTuple):
    start: tuple[int, int]
    end: tuple[int, int]
    octaves: int


def mark_octaves(
    grid: Grid, controls: list[Control], lengths: list[int], document: Document
) -> None:
    """Give each item the octaves of its octave line. `lengths` has the ticks of each measure."""
    bar_starts = list(accumulate(lengths, initial=0))
    lines: dict[tuple[str, str], list[_Line]] = defaultdict(list)
    for control in controls:
        if control.element.tag != "octave":
            continue
        found = {staff: _line(control, grid, staff, bar_starts) for staff in grid.staves(control)}
        layers = control.layers or [""]
        document.spend(len(found) * len(layers))
        for staff, line in found.items():
            if line:
                for layer in layers:
                    lines[staff, layer].append(line)
        if not (any(found.values()) or grid.is_in_another_reading(control)):
            message = "an octave line is not read, since its start, end or size is missing"
            document.warn(message, control.element)
    for own in lines.values():
        own.sort()
    for place, staff, layer, item in grid.spots() if lines else ():
        for own in (lines.get((staff, ""), []), lines.get((staff, layer), [])):
            begun = bisect_left(own, (place, item.onset + 1), key=lambda line: line.start)
            if begun and (place, item.onset) <= own[begun - 1].end:
                item.octaves = own[begun - 1].octaves


def _line(control: Control, grid: Grid, staff: str, bar_starts: list[int]) -> _Line | None:
    element = control.element
    start, end = grid.moment(control, staff, START), grid.moment(control, staff, END)
    if start and not end and element.get("dur") and start.place < len(bar_starts):
        stop = bar_starts[start.place] + max(start.tick, 0) - start.slack - 1
        stop += written_ticks(element.get("dur", ""), element)
        place = bisect_right(bar_starts, stop) - 1
        end = Moment(place, stop - bar_starts[place])
    size, side = OCTAVES.get(element.get("dis", "")), element.get("dis.place", element.get("place"))
    if not (start and end and size and side in ("above", "below")):
        return None
    # With `coll` the written notes sound too, and the melody is the upper of the two.
    octaves = size if side == "above" else 0 if element.get("coll") else -size
    return _Line(
        (start.place, start.tick - start.slack), (end.place, end.tick + end.slack), octaves
    )
