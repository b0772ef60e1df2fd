"""A few notes of ABC or kern, read as a file with them would be."""

import re
from typing import TYPE_CHECKING

from tunesift.errors import UsageError
from tunesift.model.melody.fragment import Fragment
from tunesift.readers.typed.interpretation import ABC, KERN, TypedReading

if TYPE_CHECKING:
    from tunesift.readers.reading import Reading

_MODE = "(?i:maj|min|dor|mix|phr|lyd|aeo|ion|loc)"
FIELD = re.compile(rf"(?<![\w\[])([KLM]): ?((?<=M:)C\||[^\s|;]+(?: {_MODE}\w*)?);?")
_NOT_NOTES = re.compile(r'\[[A-Z]:[^\]]*\]|"[^"]*"|![^!]*!')
_ABC = re.compile(r"[A-Ga-gzxHTuv^_=,'/|:()\[\]{}<>~.\\\s\d-]+")
_SIGN_AFTER = re.compile(rf"{_NOT_NOTES.pattern}|([A-Ga-g][,']*)([#♭♮]{{1,2}})")
_ABC_SIGNS = str.maketrans("#♭♮", "^_=")
_NUMBER_FIRST = re.compile(r"(?:^|(?<![|\s])\s+)\d")
_KERN_NOTE = r"[&{(\[]*\d+\.*(?:([A-Ga-g])\1*(?:#+|-+|n)?|r)[LJKkXxyqTtMm;'~^_/\\)\]}&]*"
_KERN_WORD = re.compile(rf"{_KERN_NOTE}|[=*]\S*")


def abc_reading(text: str) -> TypedReading | None:
    if is_whole := bool(re.search(r"^K:.*\n", text, re.MULTILINE)):
        music = text
    else:
        music = FIELD.sub(lambda field: f"[{field[1]}:{field[2].replace('♭', 'b')}]", text)
        music = _SIGN_AFTER.sub(
            lambda m: m[2].translate(_ABC_SIGNS) + m[1] if m[1] else m[0], music
        )
        bare = _NOT_NOTES.sub("", music)
        if not (_ABC.fullmatch(bare) and re.search("[A-Ga-g]", bare)) or _NUMBER_FIRST.search(bare):
            return None
    from tunesift.readers.abc import read_abc
    from tunesift.readers.reading import ReadOptions

    header = ("" if text.startswith("X:") else "X:1\n") + ("" if is_whole else "L:1/8\nK:none\n")
    read = read_abc(f"{header}{music} |\n".encode(errors="replace"), ReadOptions())
    if not (read.tunes or is_whole or FIELD.search(text)):
        return None
    return _first_tune(ABC, read)._replace(lacks_key="K:" not in text)


def kern_reading(text: str) -> TypedReading | None:
    """The text read as kern, if it has a length before its first note, which ABC never has."""
    words = text.replace("♭", "-").replace("♮", "n").replace(",", " ").split()
    if not re.match(r"\*\*kern|[&{\[]*\d+\.*[A-Ga-gr]", text) and not (
        any(re.fullmatch(_KERN_NOTE, word) for word in words[1:] if word[0].isdigit())
        and all(map(_KERN_WORD.fullmatch, words))
    ):
        return None
    if text.startswith("**kern") and "\n" in text:
        music = text
    elif odd := [word for word in words if not _KERN_WORD.fullmatch(word)]:
        raise UsageError(
            f"a length before a letter is kern, but {odd[0][:20]!r} is no note of kern; "
            "give each its length and a space, as in '4g 8a 8b- 2cc'"
        )
    else:
        music = "\n".join(["**kern", *(w for w in words if w not in ("**kern", "*-")), "*-"])
    from tunesift.readers.kern import read_kern
    from tunesift.readers.reading import ReadOptions

    return _first_tune(KERN, read_kern(music.encode(errors="replace"), ReadOptions()))


def _first_tune(way: str, read: "Reading") -> TypedReading:
    if not read.tunes:
        cause = read.skipped[0].message if read.skipped else "it has no notes"
        raise UsageError(f"that cannot be read as {way}: {cause}")
    melody = read.tunes[0].melody
    # Equal lengths may only mean that none were typed.
    fragment = Fragment(melody.exact_pitches, melody.onsets if len(set(melody.lengths)) > 1 else ())
    return TypedReading(way, fragment, melody.steps, melody)
