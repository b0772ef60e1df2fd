"""Patterns as people type them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import isfinite

from tunesift import limits
from tunesift.errors import UsageError
from tunesift.model.melody.pitch import LETTERS, natural_pitch
from tunesift.model.melody.viewpoint import Pattern, Viewpoint
from tunesift.model.melody.viewpoints import viewpoint_named

_SIGNS = str.maketrans("−–♭♯", "--b#")
_NOTE = re.compile(r"([A-Ga-g])(#{0,2}|b{0,2})(\d)", re.ASCII)


def typed_pattern(
    given: str | Iterable[str | float], viewpoint_name: str | None
) -> tuple[Viewpoint, Pattern]:
    """Without a viewpoint, ratios such as 3:1 are of durations and all else is intervals."""
    text = given if isinstance(given, str) else ",".join(map(_word, given))
    inside = text.translate(_SIGNS).strip().removeprefix("[").removesuffix("]")
    if viewpoint_name and viewpoint_named(viewpoint_name).bare_name == "phrase-form":
        inside = re.sub(r"(?<=\w)(?=[A-Z])", ",", inside.upper())
    groups = [
        re.findall(r"[^\s,;]+", item) for item in re.findall(r"\([^()]*\)|[^\s,;()]+", inside)
    ]
    groups = [[word.strip("()") for word in group if word.strip("()")] for group in groups]
    if not 0 < len(groups) <= limits.PATTERN_LENGTH:
        raise UsageError(f"a pattern has 1 to {limits.PATTERN_LENGTH} features, as in [+2,+1]")
    guess = (
        "interval+duration-ratio"
        if "(" in inside
        else "duration-ratio"
        if ":" in inside
        else "interval"
    )
    viewpoint = viewpoint_named(viewpoint_name or guess)
    notes = [_NOTE.fullmatch("".join(group)) for group in groups]
    if viewpoint.name == "interval" and len(notes) > 1 and all(notes):
        pitches = [_pitch(note) for note in notes if note]
        groups = [[str(after - before)] for before, after in pairwise(pitches)]
    parts = viewpoint.parts or (viewpoint,)
    pattern = []
    for group in groups:
        features = [_feature(word, part) for word, part in zip(group, parts, strict=False)]
        if len(group) != len(parts) or not all(features):
            raise UsageError(
                f"{' '.join(group)!r} is no feature of {viewpoint.name}; {_advice(viewpoint)}"
            )
        pattern.append(f"({' '.join(features)})" if viewpoint.parts else features[0])
    return viewpoint, tuple(pattern)


def _advice(viewpoint: Viewpoint) -> str:
    if re.fullmatch(r"[\w#]+(\|[\w#]+)+", viewpoint.form):
        return f"choose from {viewpoint.form.replace('|', ', ')}"
    return "write patterns as in [+2,+1], [3:1,1:3] or 'G4 A4 Bb4', or name another --viewpoint"


def _word(feature: str | float) -> str:
    """0.333… is a third."""
    if isinstance(feature, float) and isfinite(feature):
        return str(Fraction(feature).limit_denominator(200))
    return str(feature)


def _pitch(note: re.Match[str]) -> int:
    step = 7 * (int(note[3]) + 1) + LETTERS.index(note[1].upper())
    return natural_pitch(step) + note[2].count("#") - note[2].count("b")


def _feature(word: str, viewpoint: Viewpoint) -> str:
    """The usual spelling of a feature, or an empty text if the word is none."""
    spellings = [word.lower(), f"+{word.lower()}", word.upper()]
    if re.fullmatch(r"[+-]?[\d.:/]{1,20}", word, re.ASCII) and viewpoint.name != "metre":
        with suppress(ValueError, ZeroDivisionError):
            number = Fraction(word.replace(":", "/"))
            sign = "+" if number > 0 else ""
            ratio = f"{number.numerator}:{number.denominator}"
            spellings[:0] = [
                ratio,
                str(number),
                f"{sign}{number}",
                f"{float(number):.2f}".rstrip("0"),
            ]
    return next((text for text in spellings if re.fullmatch(viewpoint.form, text, re.ASCII)), "")
