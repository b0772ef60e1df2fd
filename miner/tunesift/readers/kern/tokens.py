"""The notes, bar lines and comments of `**kern`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, natural_pitch
from tunesift.readers.marks import marks_in_lines
from tunesift.readers.score import (
    CLOSES_ELIDED,
    CLOSES_PHRASE,
    CLOSES_SLUR,
    OPENS_ELIDED,
    OPENS_PHRASE,
    OPENS_SLUR,
    QUARTER,
    STEMLESS,
    TIED,
    WHOLE,
    Event,
    dotted,
    scaled,
    silence,
)

_PITCH = re.compile(r"([A-Ga-g])\1*")
_LENGTH = re.compile(r"(\d{1,6})(?:%(\d{1,6}))?", re.ASCII)
_QUARTER_TONE = re.compile(
    r"(?i)!!!RDF\*\*kern ?: *(\S) *=.*(?:quarter|half)[ -]?(?:tone|flat|sharp)"
)
_BRACE = re.compile(r"&?[{}]")
_BRACE_FLAGS = {"{": OPENS_PHRASE, "}": CLOSES_PHRASE, "&{": OPENS_ELIDED, "&}": CLOSES_ELIDED}
_BAR_LINES = {
    "==": "final", "|!": "final", "||": "double", "!": "thick", "-": "invisible", "'": "short",
    "`": "short",
}  # fmt: skip
_LAYOUT_TEXT = re.compile(r"LO:TX(?::[^:]*)*?:t=([^:]*)")
_LONGEST_DIRECTION = 22  # As in "Dal segno al Coda". A longer comment only talks of one.


def bar_number(token: str) -> int | None:
    number = _LENGTH.search(token)
    return int(number[1]) if number else None


@lru_cache(maxsize=1024)
def bar_line(token: str) -> str:
    """The kind of a bar line, such as `double`; empty if it is plain."""
    return next((kind for signs, kind in _BAR_LINES.items() if signs in token), "")


def comment_marks(line: str) -> frozenset[str]:
    """The marks in a line of comments. kern has no sign for a jump, so editions write it there."""
    marks: set[str] = set()
    for cell in line.split("\t"):
        text = cell.lstrip("!").strip()
        if layout := _LAYOUT_TEXT.match(text):
            marks |= marks_in_lines(re.sub(r"\[(segno|coda)\]", r"\1", layout[1]).split("\\n"))
        elif 0 < len(text) <= _LONGEST_DIRECTION:
            marks |= marks_in_lines(text.split("\\n"))
    return frozenset(marks)


@lru_cache(maxsize=8192)
def is_doubtful(token: str) -> bool:
    """Whether a token is neither a note, a rest nor a null token."""
    return not re.search(r"[A-Ga-gr]|^[.{}()&\s]*$", token)


@lru_cache(maxsize=8192)
def phrase_marks(token: str) -> int:
    return sum({_BRACE_FLAGS[brace] for brace in _BRACE.findall(token)})


@lru_cache(maxsize=8192)
def event(token: str) -> Event | None:
    """A token's top note or its rest. Later notes of a chord take the length of its first. One
    with no length is stemless."""
    notes = [note for note in token.split() if "q" not in note.lower() and note != "."]
    length = next(filter(None, map(_LENGTH.search, notes)), None)
    if length is None and not any(map(_PITCH.search, notes)):
        return None
    ticks, flags = (_ticks(length), 0) if length else (QUARTER, STEMLESS)
    flags |= (OPENS_SLUR if "(" in token else 0) | (CLOSES_SLUR if ")" in token else 0)
    sounding: list[Event] = []
    for note in notes:
        if (letters := _PITCH.search(note)) and "r" not in note:
            octaves = len(letters[0]) - 1 if letters[1].islower() else -len(letters[0])
            step = MIDDLE_C_STEP + LETTERS.index(letters[1].upper()) + 7 * octaves
            pitch = natural_pitch(step) + note.count("#") - note.count("-")
            tie = TIED if "[" in note or "_" in note else 0
            sounding.append((pitch, step, ticks, flags | tie, ()))
    return max(sounding) if sounding else silence(ticks)


def _ticks(length: re.Match[str]) -> int:
    if int(length[1]):
        ticks = scaled(WHOLE, int(length[2] or 1), int(length[1]))
    else:
        ticks = WHOLE * 2 ** len(length[1])
    return dotted(ticks, length.string.count("."))


def microtone_signs(lines: Iterable[str]) -> dict[str, float]:
    """The signs that a file defines as a quarter tone up or down, with their semitones."""
    found = filter(None, map(_QUARTER_TONE.match, lines))
    return {own[1]: -0.5 if re.search("(?i)flat|low|down", own.string) else 0.5 for own in found}
