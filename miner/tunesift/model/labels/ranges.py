"""Ordered ranges of a column's numbers, as the classes of a dimension."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from math import floor

from tunesift.errors import UsageError

_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGED = re.compile(
    r"(.+?) (?:(?:in|by) (decades?|century|centuries)|(in steps of|split at)\b(.*))"
)
DECADES, _CENTURIES, _STEPS, _SPLIT = "in decades", "in centuries", "in steps of", "split at"


def field_and_ranges(text: str) -> tuple[str, str]:
    """Parts `year in decades`, `year in centuries`, `tempo in steps of 20` or
    `year split at 1850 1900` into the field, and its ranges in their stored form."""
    if not (found := _RANGED.fullmatch(text)):
        return text, ""
    field, unit, way, rest = found.groups()
    if unit:
        return field, DECADES if unit.startswith("decade") else _CENTURIES
    # In 92,5 the comma is a decimal mark, and in 80,120 it parts two numbers.
    rest = re.sub(r"(?<![\d,])(\d+),(\d{1,2})(?![\d,])", _with_decimal_point, rest)
    words = re.findall(r"[^\s,;]+", re.sub(r"\band\b", "", rest))
    numbers = sorted({float(word) for word in words if re.fullmatch(_NUMBER, word)})
    is_step = len(numbers) == 1 and numbers[0] > 0
    if not numbers or len(numbers) < len({*words}) or (way == _STEPS and not is_step):
        raise UsageError("write ranges as in: tempo in steps of 20, or year split at 1850 1900")
    return field, " ".join([way, *map(_text, numbers)])


def _with_decimal_point(pair: re.Match[str]) -> str:
    return pair[0] if int(pair[2]) > int(pair[1]) and pair[2] != "5" else f"{pair[1]}.{pair[2]}"


def _text(number: float) -> str:
    return f"{number:.10g}"


def range_names(ranges: str, values: Mapping[str, float]) -> dict[str, str]:
    """The name of each value's range, such as 1920s, 100–119, or under 1850."""
    numbers = {DECADES: [10.0], _CENTURIES: [100.0]}.get(ranges) or [
        *map(float, re.findall(_NUMBER, ranges))
    ]
    are_whole = all(number % 1 == 0 for number in (*numbers, *values.values()))

    def name(value: float) -> str:
        if ranges.startswith(_SPLIT):
            if (place := bisect_right(numbers, value)) in (0, len(numbers)):
                return f"{_text(numbers[-1])} and over" if place else f"under {_text(numbers[0])}"
            low, high = numbers[place - 1 : place + 1]
        else:
            low = floor(value / numbers[0] + 1e-9) * numbers[0] + 0
            high = low + numbers[0]
        if ranges == DECADES:
            return f"{_text(low)}s"
        if not are_whole or low < 0:
            return f"{_text(low)} to under {_text(high)}"
        return _text(low) if high - low == 1 else f"{_text(low)}–{_text(high - 1)}"

    return {item: name(value) for item, value in values.items()}
