"""The values of ABC's information fields: text, metre, unit length, key and part order."""

import html
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from tunesift import limits
from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import LETTERS, MODES, Key, fifths_of, signature_alterations
from tunesift.readers.score import (
    WHOLE,
    checked_metre,
    nearest_semitone,
    refuse_if_too_long,
    scaled,
)

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306",
    ".": "\u0307", '"': "\u0308", "H": "\u030b", "v": "\u030c", "c": "\u0327", ",": "\u0327",
    ";": "\u0328",
}  # fmt: skip
_LIGATURES = {
    "ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "AA": "Å", "aa": "å", "/O": "Ø",
    "/o": "ø", "DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ", "/L": "Ł", "/l": "ł", "\\": "\\",
    "%": "%", "&": "&",
}  # fmt: skip
_ESCAPE = re.compile(
    r"\\(?:u(?P<code>(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
    rf"|(?P<ligature>{'|'.join(map(re.escape, _LIGATURES))})"
    rf"|(?P<accent>[{re.escape(''.join(_ACCENTS))}])(?P<letter>[A-Za-z]))"
    r"|(?P<entity>&#?\w{1,10};)"
)


def _unescaped(match: re.Match[str]) -> str:
    if match["code"]:
        return chr(int(match["code"], 16))
    if match["entity"]:
        return html.unescape(match["entity"])
    if match["ligature"]:
        return _LIGATURES[match["ligature"]]
    composed = unicodedata.normalize("NFC", match["letter"] + _ACCENTS[match["accent"]])
    return composed if len(composed) == 1 else match[0]


def plain_text(text: str) -> str:
    """Turn the standard's backslash mnemonics and entities into letters."""
    return _ESCAPE.sub(_unescaped, text) if "\\" in text or "&" in text else text


_METRE = re.compile(r"\(?(\d{1,3}(?: ?\+ ?\d{1,3})*)\)? ?/ ?(\d{1,3})", re.ASCII)


@lru_cache(maxsize=256)
def parse_metre(text: str) -> Metre | None:
    """None stands for free metre, and for any text that names no metre."""
    if match := _METRE.match(text):
        return checked_metre(sum(map(int, match[1].split("+"))), int(match[2]))
    return {"C": Metre(4, 4), "C|": Metre(2, 2)}.get(text.upper().replace(" ", ""))


def parse_unit(text: str) -> int:
    match = re.match(r"(\d{1,4}) ?(?:/ ?(\d{1,4}))?", text, re.ASCII)
    if not match:
        raise InputError(f"L:{text} is no note length; write it as in L:1/8")
    return scaled(WHOLE, int(match[1]), int(match[2] or 1))


def default_unit(metre: Metre | None) -> int:
    return WHOLE // 16 if metre and metre.quarters < 3 else WHOLE // 8


@dataclass(frozen=True, slots=True)
class Staff:
    """What a K: or V: field says. None leaves a setting as it was."""

    key: Key | None = None
    alterations: tuple[int, ...] | None = None
    transpose: int | None = None
    octave: int | None = None
    clef_octave: int | None = None
    is_drum: bool = False
    name: str | None = None
    has_microtone: bool = False
    unknown: tuple[str, ...] = ()


_WORD = re.compile(r'(\w+) ?= ?("[^"]*"|\S+)|\S+')
_CLEF = re.compile(r"(treble|alto|tenor|baritone|bass|mezzo|soprano|perc|none)\d?([+-]8)?", re.I)
_TONIC = re.compile(r"([A-Ga-g])([#b♯♭]|n\b|) ?-? ?([A-Za-z]*)")
_KEY_ACCIDENTAL = re.compile(r"(\^\^|__|[=^_])([\d/]*)([A-Ga-g])[,']*")
_SHARPS_ADDED = {"": 0, "n": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
_MODE_WORDS = {"": "major", "m": "minor", "mi": "minor"} | {name[:3]: name for name in MODES}
_PIPES = Key(2, 3, "mixolydian")


@lru_cache(maxsize=1024)
def parse_key(text: str) -> Staff:
    key, rest = _leading_key(text)
    accidentals = [
        found
        for word in rest.split()
        if word[0] in "^_="
        for found in _KEY_ACCIDENTAL.findall(word)
    ]
    if key is None and not accidentals:
        names_no_key = text.lower().split()[:1] in ([], ["none"])
        return parse_staff(rest, alterations=(0,) * 7 if names_no_key else None)
    explicit = key is None or "exp" in rest.lower().split()
    alterations = signature_alterations(key.signature if key and not explicit else 0)
    for sign, fraction, letter in accidentals:
        alterations[LETTERS.index(letter.upper())] = rounded_alteration(sign, fraction)
    if explicit:
        key = Key(max(-7, min(7, sum(alterations))), key.tonic if key else None)
    words = [word for word in rest.split() if word[0] not in "^_=" and word.lower() != "exp"]
    return parse_staff(
        " ".join(words),
        key=key,
        alterations=tuple(alterations),
        has_microtone=any(fraction for _, fraction, _ in accidentals),
    )


def _leading_key(text: str) -> tuple[Key | None, str]:
    first = text.split()[0] if text else ""
    if first in ("HP", "Hp"):
        return _PIPES, text[2:]
    if not first or _CLEF.fullmatch(first) or first[0] in "^_=" or re.match(r"[a-z]{3,} ?=", text):
        return None, text
    match = _TONIC.match(text)
    if match:
        tonic = fifths_of(match[1], _SHARPS_ADDED[match[2]])
        word = match[3].lower()
        mode = _MODE_WORDS.get(word[:3])
        if mode is not None:
            return Key(tonic + MODES[mode], tonic, mode), text[match.end() :]
        if word == "exp" or text[match.end(2)] == " ":
            return Key(tonic, tonic, "major"), text[match.end(2) :]
        if word == "bass" or word.startswith(("treble", "clef")):
            return Key(tonic, tonic, "major"), text[match.start(3) :]
    raise InputError(f"K:{text} is no key; write it as in K:G, K:F#m or K:Edor")


def parse_staff(
    text: str,
    *,
    key: Key | None = None,
    alterations: tuple[int, ...] | None = None,
    has_microtone: bool = False,
) -> Staff:
    """Read the clef and transposition words that K: and V: share."""
    settings: dict[str, str] = {}
    unknown = []
    for word in _WORD.finditer(text):
        if word[1]:
            settings[word[1].lower()] = word[2].strip('"')
        elif _CLEF.fullmatch(word[0]):
            settings["clef"] = word[0]
        else:
            unknown.append(word[0])
    clef = settings.get("clef", "").lower()
    return Staff(
        key=key,
        alterations=alterations,
        transpose=whole_number(settings.get("transpose", settings.get("t", ""))),
        octave=whole_number(settings.get("octave", "")),
        clef_octave={"+8": 1, "-8": -1}.get(clef[-2:], 0) if clef else None,
        is_drum=clef.startswith("perc"),
        name=settings.get("name", settings.get("nm")),
        has_microtone=has_microtone,
        unknown=tuple(unknown),
    )


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?\d{1,3}", text, re.ASCII) else None


def rounded_alteration(sign: str, fraction: str) -> int:
    """Semitones of an accidental such as `^` or `_3/2`; a quarter tone rounds to the natural."""
    if not fraction:
        return ACCIDENTALS[sign]
    return nearest_semitone(
        min(Fraction(*parse_ratio(fraction)), Fraction(2)) * ACCIDENTALS[sign[0]]
    )


@lru_cache(maxsize=1024)
def parse_ratio(text: str) -> tuple[int, int]:
    """A length such as `3`, `/`, `//` or `3/2`, as numerator and denominator."""
    first, *divisors = text.split("/")
    if len(text) > 12:
        raise InputError(f"{text[:12]}… is no note length")
    denominator = 1
    for divisor in divisors:
        denominator *= int(divisor or 2)
    if not denominator:
        raise InputError(f"the length {text} divides by zero")
    return int(first or 1), denominator


def parse_part_order(text: str) -> list[str] | None:
    """`A(BC)2` as A, B, C, B, C; None if the text is a remark and no order."""
    compact = re.sub(r"[. ]", "", text)
    if not re.fullmatch(r"[A-Z(][A-Z0-9()]*", compact) or compact.count("(") != compact.count(")"):
        return None
    groups: list[list[str]] = [[]]
    for symbol, count in re.findall(r"([A-Z()])(\d*)", compact):
        if symbol == "(":
            groups.append([])
            if len(groups) > limits.NESTING:
                raise InputError(f"P: nests brackets deeper than the limit of {limits.NESTING}")
            continue
        if symbol == ")" and len(groups) == 1:
            return None
        run = groups.pop() if symbol == ")" else [symbol]
        times = int(count[:9] or 1)
        refuse_if_too_long(sum(map(len, groups)) + len(run) * times)
        groups[-1] += run * times
    return groups[0]
