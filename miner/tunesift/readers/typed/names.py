"""Note names: letters or syllables, apart or run together, and with or without octaves."""

import re
from collections.abc import Sequence

from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.pitch import LETTERS, natural_pitch
from tunesift.readers.typed.interpretation import NAMES, OCTAVES, TypedReading

SYLLABLES = ("do", "re", "mi", "fa", "sol", "la", "si")
_LETTER_OF = dict(zip([*SYLLABLES, "ut", "ré", "so", "ti"], "CDEFGABCDGB", strict=True))
_CHANGES: dict[str, float] = {
    **dict.fromkeys(["#", "is"], 1),
    **dict.fromkeys(["b", "♭", "-", "es", "s"], -1),
    **dict.fromkeys(["##", "𝄪"], 2),
    **dict.fromkeys(["bb", "♭♭", "--", "𝄫"], -2),
    **dict.fromkeys(["", "♮", "n"], 0),
    **dict.fromkeys(["½♭", "½b", "𝄳"], -0.5),
    **dict.fromkeys(["½#", "𝄲"], 0.5),
}
_SIGN = "#{1,2}|♭{1,2}|-{1,2}|[♮𝄪𝄫𝄲𝄳]|½[♭b#]"
_OCTAVE = "(?:([0-9])|('+|,+))?"
_NAME = re.compile(
    rf"(?i:({'|'.join(_LETTER_OF)}|[a-h]))({_SIGN}|b{{1,2}}|n|is|es|(?<=[aeAE])s)?{_OCTAVE}"
)
# Within a run, a small b is a flat only after a capital.
_NAME_IN_RUN = re.compile(rf"([A-Ga-g])({_SIGN}|(?<=[A-G])b)?{_OCTAVE}")
_SEPARATORS = r"[\s;|]+|(?<!\S)-+"
_DASH_BETWEEN = re.compile(r"(?<=\S)-(?=[A-Za-z])")

Name = re.Match[str]


def name_readings(text: str) -> list[TypedReading]:
    """The text read as note names, plainest first. Commas part names, unless only some have one."""
    words, marked = _bare_words(text), _words(text)
    found = [_reading(_names(words))]
    if "," in text and not is_list(text) and len(marked) == len(words):
        found.insert(0, _reading(_names(marked)))
    return [reading for reading in found if reading]


def are_apart(text: str) -> bool:
    """Whether each word is one name."""
    return bool(_apart(_bare_words(text)))


def is_list(text: str) -> bool:
    """Whether one comma follows each word but the last."""
    return bool(re.fullmatch(r"[^\s,]+(?:\s*,\s*[^\s,]+)+", text))


def _bare_words(text: str) -> list[str]:
    return _words(text.removeprefix("[").removesuffix("]").replace(",", " "))


def _words(text: str) -> list[str]:
    return list(filter(None, re.split(_SEPARATORS, text)))


def _apart(words: Sequence[str]) -> list[Name]:
    parts = [part for word in words for part in _DASH_BETWEEN.split(word)]
    names = [name for part in parts if (name := _NAME.fullmatch(part))]
    return names if len(names) == len(parts) else []


def _names(words: Sequence[str]) -> list[Name]:
    """The note names in words. Runs of letters are left to ABC, unless a sharp or flat follows
    one."""
    if names := _apart(words):
        return names
    names = [name for word in words for name in _NAME_IN_RUN.finditer(word)]
    is_all = "".join(name[0] for name in names) == "".join(words)
    return names if is_all and any(name[2] for name in names) else []


def _reading(names: Sequence[Name]) -> TypedReading | None:
    if len({bool(name[3]) for name in names}) != 1:
        return None
    letters = [_LETTER_OF.get(name[1].lower(), name[1].upper()) for name in names]
    # As in ABC, small letters among capitals lie an octave higher.
    has_cases = len({name[1].islower() for name in names if len(name[1]) == 1}) > 1
    steps, pitches = [], []
    for (word, sign, number, marks), letter in zip(
        (name.groups("") for name in names), letters, strict=True
    ):
        sign = sign or ("b" if word in "Bb" and "H" in letters else "")
        octave = int(number) if number else 4 + (has_cases and word.islower())
        octave += marks.count("'") - marks.count(",")
        steps.append(7 * (octave + 1) + LETTERS.index(letter.replace("H", "B")))
        pitches.append(natural_pitch(steps[-1]) + _CHANGES[sign])
    return TypedReading(
        OCTAVES if names[0][3] else NAMES,
        Fragment(tuple(pitches), has_octaves=has_cases or any(n[3] or n[4] for n in names)),
        tuple(steps),
        lacks_key=not any(name[2] for name in names),
    )
