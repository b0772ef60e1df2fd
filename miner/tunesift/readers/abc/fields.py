"""The values of ABC's information fields: text, metre, unit length, tempo and part order."""

import html
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.readers.score import (
    COMMON_TIME,
    CUT_TIME,
    QUARTER,
    WHOLE,
    as_number,
    checked_metre,
    checked_tempo,
    refuse_if_too_long,
    scaled,
)
from tunesift.support import limits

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
    """The metre of an `M:` field; None for free metre, and for any text that names none."""
    if match := _METRE.match(text):
        return checked_metre(sum(map(int, match[1].split("+"))), int(match[2]))
    return {"C": COMMON_TIME, "C|": CUT_TIME}.get(text.upper().replace(" ", ""))


def parse_unit(text: str) -> int:
    match = re.match(r"(\d{1,4}) ?(?:/ ?(\d{1,4}))?", text, re.ASCII)
    if not match:
        raise InputError(f"L:{text} is no note length; write it as in L:1/8")
    return scaled(WHOLE, int(match[1]), int(match[2] or 1))


def default_unit(metre: Metre | None) -> int:
    return WHOLE // 16 if metre and metre.quarters < 3 else WHOLE // 8


_TEMPO = re.compile(
    r"(?:((?:\d{1,3}/[1-9]\d{0,2} *){1,4})= *|[CL](\d?) *= *)?(\d{1,4}(?:\.\d{1,4})?)(?![\d/])",
    re.ASCII,
)


@lru_cache(maxsize=256)
def parse_tempo(text: str, unit: int) -> float | None:
    """Quarter notes a minute. The old forms `120` and `C3=120` count unit lengths."""
    match = _TEMPO.match(re.sub(r'"[^"]*"', "", text).strip())
    if not match:
        return None
    beat = Fraction(unit * int(match[2] or 1), QUARTER)
    if match[1]:
        lengths = re.findall(r"(\d+)/([1-9]\d*)", match[1])
        beat = 4 * sum((Fraction(int(a), int(b)) for a, b in lengths), Fraction())
    return checked_tempo(beat * Fraction(match[3]))


def alteration_of(sign: str, fraction: str) -> float:
    """The semitones of an accidental such as `^` or `_3/2`."""
    if not fraction:
        return ACCIDENTALS[sign]
    return as_number(min(Fraction(*parse_ratio(fraction)), Fraction(2)) * ACCIDENTALS[sign[0]])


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
