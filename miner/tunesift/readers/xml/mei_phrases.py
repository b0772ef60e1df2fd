"""MEI's phrase marks, which stand apart from the notes and point at them by id or by beat."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tunesift.model.melody.melody import Metre
from tunesift.readers.phrase_marks import BREATH, CLOSES_PHRASE, OPENS_PHRASE
from tunesift.readers.score import WHOLE, Event, flagged

# For each element: the attributes that give a mark's place by id and by beat, and its flag.
_PLACES = {
    "phrase": (("startid", "tstamp", OPENS_PHRASE), ("endid", "tstamp2", CLOSES_PHRASE)),
    "breath": (("startid", "tstamp", BREATH),),
    "caesura": (("startid", "tstamp", BREATH),),
}
_TIMESTAMP = re.compile(r"\s*(?:(\d{1,6})m\s*\+\s*)?(\d{1,4}(?:\.\d{0,12})?)\s*", re.ASCII)
# Beats are written as rounded decimals, such as 1.33 in a triplet.
_ROUNDING = Fraction(1, 50)
_PAST_THE_BAR = Fraction(10**6)


class TimedMark(NamedTuple):
    beat: Fraction
    flag: int
    layers: list[str]


def marks_by_id(root: Element) -> dict[str, int]:
    marks: dict[str, int] = defaultdict(int)
    for tag, places in _PLACES.items():
        for element in root.iter(tag):
            for by_id, _, flag in places:
                if name := element.get(by_id, "").lstrip("#"):
                    marks[name] |= flag
    return dict(marks)


def timed_marks(element: Element, measure: int) -> Iterator[tuple[str, int, TimedMark]]:
    """The marks that an element of this measure places by beat, each with its staff and measure."""
    for by_id, by_beat, flag in _PLACES.get(element.tag, ()):
        if not element.get(by_id) and (stamp := _TIMESTAMP.fullmatch(element.get(by_beat, ""))):
            place, beat = measure + int(stamp[1] or 0), Fraction(stamp[2])
            if flag == BREATH and beat <= 1:
                place, beat = place - 1, _PAST_THE_BAR
            mark = TimedMark(beat, flag, element.get("layer", "").split())
            for staff in element.get("staff", "1").split():
                yield staff, place, mark


def with_timed_marks(
    layers: dict[str, list[Event]], marks: list[TimedMark], metre: Metre | None
) -> dict[str, list[Event]]:
    beat = WHOLE // (metre.unit if metre else 4)
    marked = {name: list(events) for name, events in layers.items()}
    for name, events in marked.items():
        starts = list(accumulate((event[2] for event in events[:-1]), initial=0))
        for mark in marks:
            if events and name in (mark.layers or [name]):
                # A phrase's ends are on notes, and a breath is between two.
                if mark.flag == BREATH:
                    begun = bisect_left(starts, (mark.beat - 1 - _ROUNDING) * beat)
                else:
                    begun = bisect_right(starts, (mark.beat - 1 + _ROUNDING) * beat)
                place = max(begun - 1, 0)
                events[place] = flagged(events[place], mark.flag)
    return marked
