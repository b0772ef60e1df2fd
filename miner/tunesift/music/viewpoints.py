"""Viewpoints: ways to turn a melody into a sequence of features.

A feature is a short text, such as `+2`. The sequence has one for each note, but may lack the
first notes' (an interval needs a note before it), so sequences line up at their ends.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import gcd
from operator import sub

from tunesift.errors import UsageError
from tunesift.music import examples
from tunesift.music.melody import Melody

Pattern = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """`features` gives None for a melody that lacks what the viewpoint `needs`."""

    name: str
    features: Callable[[Melody], Sequence[str] | None]
    example: Callable[[Pattern], str]
    notes_before: int = 0
    needs: str = ""


@cache
def _signed(number: int) -> str:
    return f"{number:+d}" if number else "0"


@cache
def _ratio(length: int, before: int) -> str:
    common = gcd(length, before)
    return f"{length // common}:{before // common}"


def _interval(melody: Melody) -> list[str]:
    return list(map(_signed, map(sub, melody.pitches[1:], melody.pitches)))


def _duration_ratio(melody: Melody) -> list[str]:
    return list(map(_ratio, melody.lengths[1:], melody.lengths))


VIEWPOINTS = {
    viewpoint.name: viewpoint
    for viewpoint in (
        Viewpoint("interval", _interval, examples.of_intervals, notes_before=1),
        Viewpoint("duration-ratio", _duration_ratio, examples.of_ratios, notes_before=1),
    )
}
DEFAULT_VIEWPOINTS = ("interval", "duration-ratio")


def viewpoint_named(name: str) -> Viewpoint:
    tidy = "-".join(name.lower().replace("_", " ").split())
    if tidy not in VIEWPOINTS:
        raise UsageError(f"there is no viewpoint {name!r}; choose from {', '.join(VIEWPOINTS)}")
    return VIEWPOINTS[tidy]


def pattern_text(pattern: Pattern) -> str:
    return f"[{','.join(pattern)}]"


def stored_pattern(text: str) -> Pattern:
    """The inverse of `pattern_text`."""
    return tuple(text[1:-1].split(","))
