"""What `K:` and `V:` say of a staff: its key, clef and transposition."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from tunesift.errors import InputError
from tunesift.model.melody.key_names import key_named
from tunesift.model.melody.pitch import (
    LETTERS,
    MODES,
    Key,
    fifths_of,
    natural_pitch,
    signature_alterations,
    steps_spanned,
)
from tunesift.readers.abc.fields import ACCIDENTALS, alteration_of
from tunesift.readers.score import clef_name, nearest_semitone

Interval = tuple[int, int]  # Semitones and staff steps.


@dataclass(frozen=True, slots=True)
class Staff:
    """What a K: or V: field says. None leaves a setting as it was."""

    key: Key | None = None
    alterations: tuple[float, ...] | None = None
    sound: Interval | None = None
    shift: Interval | None = None
    octave: int | None = None
    clef_octave: int | None = None
    clef: str | None = None
    is_drum: bool = False
    name: str | None = None
    unknown: tuple[str, ...] = ()  # Words with no `=`.
    unread: tuple[str, ...] = ()  # Settings, with their values.


_WORD = re.compile(r'(\w+) ?= ?("[^"]*"|\S+)|\S+')
_CLEFS = {
    "treble": ("G", 2), "alto": ("C", 3), "tenor": ("C", 4), "baritone": ("F", 3),
    "bass": ("F", 4), "mezzo": ("C", 2), "mezzosoprano": ("C", 2), "soprano": ("C", 1),
}  # fmt: skip
_CLEF = re.compile(rf"({'|'.join(_CLEFS)}|perc|none)[1-5]?([-+^_](?:8|15))?", re.I)
_CLEF_PARTS = re.compile(r"([a-z]+)[,']*([1-5]?)([-+^_]?)(8|15|)")
_NOTE = r"(\^\^|__|[=^_]?)([A-Ga-g])([,']{0,8})"
# Settings that change only how the score looks.
_OF_LAYOUT = re.compile(
    r"clef|cl|name|nm|subname|sname|snm|middle|m|score|stafflines|staffscale|scale|cue|stems?"
    r"|gstem|dyn|lyrics|gchords?|space|spc|staves|stv|brace|brc|bracket|brk|merge|volume|style"
)
_GERMAN = re.compile(
    r"(?:([ac-h])is|([cdg])es|([ae])s|(h)|([a-g])(?=[ -]?(?:dur|moll)\b))[ -]?([a-z]*)",
    re.I | re.ASCII,
)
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
        return replace(parse_staff(rest), alterations=(0,) * 7 if names_no_key else None)
    explicit = key is None or "exp" in rest.lower().split()
    alterations: list[float] = [
        *signature_alterations(key.signature if key and not explicit else 0)
    ]
    for sign, fraction, letter in accidentals:
        alterations[LETTERS.index(letter.upper())] = alteration_of(sign, fraction)
    if explicit:
        key = Key(
            max(-7, min(7, sum(map(nearest_semitone, alterations)))), key.tonic if key else None
        )
    # A maqam's signature is typed as the nearest major key's, whose tonic is not its own.
    if key and key.mode in ("", "major") and any(own % 1 for own in alterations):
        key = Key(key.signature)
    words = [word for word in rest.split() if word[0] not in "^_=" and word.lower() != "exp"]
    return replace(
        parse_staff(" ".join(words)),
        key=key,
        alterations=tuple(alterations),
    )


def _leading_key(text: str) -> tuple[Key | None, str]:
    first = text.split()[0] if text else ""
    if first in ("HP", "Hp"):
        return _PIPES, text[2:]
    if not first or _CLEF.fullmatch(first) or first[0] in "^_=" or re.match(r"[a-z]{3,} ?=", text):
        return None, text
    if german := _german_key(text):
        return german
    match = _TONIC.match(text)
    if not (match and match[3].lower()[:3] in _MODE_WORDS) and (spelt := _key_in_words(text)):
        return spelt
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


def _key_in_words(text: str) -> tuple[Key, str] | None:
    """A leading key such as `B flat` or `Sol mineur`, which is not standard, and what follows."""
    words = text.split()
    for count in (3, 2, 1):
        if named := key_named(" ".join(words[:count])):
            tonic, mode = named[0], named[1] or "major"
            return Key(tonic + MODES[mode], tonic, mode), " ".join(words[count:])
    return None


def _german_key(text: str) -> tuple[Key, str] | None:
    """A leading German key such as `H`, `Es`, `fis` or `B-Dur`, which is not standard, and what
    follows it. A small letter is minor."""
    match = _GERMAN.match(text)
    if not match:
        return None
    sharp, flat, short_flat, natural, plain, word = match.groups()
    letter = (sharp or flat or short_flat or natural or plain).upper()
    is_flat = flat or short_flat or letter == "B"
    tonic = fifths_of(letter.replace("H", "B"), 1 if sharp else -1 if is_flat else 0)
    mode = (_MODE_WORDS | {"dur": "major", "mol": "minor"}).get(word[:3].lower()) if word else None
    end = match.end() if mode else match.start(6)
    if not mode and word and text[end - 1] != " ":
        return None
    mode = mode or ("minor" if text[0].islower() else "major")
    return Key(tonic + MODES[mode], tonic, mode), text[end:]


def parse_staff(text: str) -> Staff:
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
    clef = settings.get("clef", settings.get("cl", "")).lower()
    shown, clef_octave = _clef(clef)
    read = {
        name: interval
        for name, value in settings.items()
        if name in _TRANSPOSITIONS and (interval := _TRANSPOSITIONS[name](value))
    }
    octave = whole_number(settings.get("octave", ""))
    return Staff(
        sound=next((read[n] for n in ("sound", "instrument", "transpose", "t") if n in read), None),
        shift=read.get("shift"),
        octave=octave,
        clef_octave=clef_octave if clef else None,
        clef=shown,
        is_drum=clef.startswith("perc") or clef == "p",
        name=settings.get("name", settings.get("nm")),
        unknown=tuple(unknown),
        unread=tuple(
            f"{name}={value}"
            for name, value in settings.items()
            if name not in read and not _OF_LAYOUT.fullmatch(name)
            if name != "octave" or octave is None
        ),
    )


def _clef(text: str) -> tuple[str | None, int]:
    """A clef's name, and the octaves by which it moves the notes. `^8` and `_8` are only drawn."""
    match = _CLEF_PARTS.fullmatch(text)
    if not match:
        return None, 0
    sign, line = _CLEFS.get(match[1], (match[1].upper(), 0))
    octaves = {"8": 1, "15": 2, "": 0}[match[4]] * (1 if match[3] in ("+", "^") else -1)
    return clef_name(sign, int(match[2] or line), octaves), octaves if match[3] in ("+", "-") else 0


def _interval(text: str) -> Interval | None:
    """The interval between two notes, as in `c_B`. The second is c if it is left out."""
    match = re.fullmatch(f"{_NOTE}(?:{_NOTE})?", text)
    if not match:
        return None
    ends = []
    for sign, letter, octaves in (match.groups()[:3], match.groups("")[3:]):
        letter = letter or "c"
        octave = letter.islower() + octaves.count("'") - octaves.count(",")
        step = LETTERS.index(letter.upper()) + 7 * octave
        ends.append((natural_pitch(step) + ACCIDENTALS.get(sign, 0), step))
    return ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]


def _instrument(text: str) -> Interval | None:
    """The transposition of an `instrument=`: `_B` is in B flat, and `_B/c` at concert pitch."""
    match = re.fullmatch(r"([^/;]+)(?:/([^/;]+))?(?:;abc@(concert|written))?", text)
    if not match or not re.fullmatch(_NOTE, match[1]):
        return None
    return _interval("c" + ("c" if match[3] == "concert" else match[2] or match[1]))


def semitones(text: str) -> Interval | None:
    number = whole_number(text)
    return None if number is None else (number, steps_spanned(number))


_TRANSPOSITIONS = {
    "sound": _interval,
    "shift": _interval,
    "instrument": _instrument,
    "transpose": semitones,
    "t": semitones,
}


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?\d{1,3}", text, re.ASCII) else None
