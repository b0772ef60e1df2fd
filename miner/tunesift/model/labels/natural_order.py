"""The order of classes that have one of their own, as modes and decades do."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

Named = TypeVar("Named")
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = [tens + units for tens in ("", "X", "XX") for units in _UNITS][1:]
_NUMBER = rf"(?<!\w)-?\d+(?:\.\d+)?|\d+|\b(?:{'|'.join(_ROMAN)})\b"
_NUMBERED = re.compile(rf"(?i:(under |before |after |over )?)(\D*?)({_NUMBER})(.*)")


def _place(label: str) -> tuple[str, float, int, str] | None:
    """The words before a label's number, and what it is sorted by."""
    if not (found := _NUMBERED.fullmatch(label)):
        return None
    side, start, number, rest = found.groups("")
    value = _ROMAN.index(number) + 1 if number in _ROMAN else float(number)
    return start.casefold(), value, {"": 0, "u": -1, "b": -1}.get(side[:1].lower(), 1), rest


def numbers_in(labels: Mapping[str, str]) -> dict[str, float]:
    """The number of each label such as Mode 1 or IV, if most have one after the same words."""
    places = {item: own for item, label in labels.items() if (own := _place(label)) and not own[2]}
    for start, count in Counter(own[0] for own in places.values()).most_common(1):
        if 2 * count > len(labels):
            return {item: own[1] for item, own in places.items() if own[0] == start}
    return {}


def in_natural_order(items: Iterable[Named], label_of: Callable[[Named], str]) -> list[Named]:
    """In the order of their labels' numbers, if most have one after the same words. Any others come
    last. Otherwise the order is kept."""
    pairs = [(_place(label_of(item)), item) for item in items]
    starts = Counter(place[0] for place, _ in pairs if place)
    start, count = next(iter(starts.most_common(1)), ("", 0))
    if count > 1 and 2 * count > len(pairs):
        pairs.sort(
            key=lambda pair: pair[0][1:] if pair[0] and pair[0][0] == start else (float("inf"),)
        )
    return [item for _, item in pairs]
