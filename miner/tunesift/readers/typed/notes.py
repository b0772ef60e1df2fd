"""What typed notes may mean, and which of that is likeliest."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tunesift.errors import UsageError
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.tuning import COMMAS, is_microtonal, semitones_in, size_named
from tunesift.readers.chant.volpiano import volpiano_melody
from tunesift.readers.sheets.header import VOLPIANO
from tunesift.readers.typed.interpretation import ABC, INTERVALS, MIDI, NAMES, OCTAVES, TypedReading
from tunesift.readers.typed.names import SYLLABLES, are_apart, is_list, name_readings
from tunesift.readers.typed.notation import abc_reading, kern_reading
from tunesift.readers.typed.turkish import turkish_reading
from tunesift.support import limits

WAYS = "ABC (GFGA AAAd), note names (G F# G A, or G4 F#4 G4 A4) or intervals (-1 +1 +2)"
_SIGNS = str.maketrans("−–—♯’′", "---#''")
_LOWEST_NUMBER = 36  # Higher numbers are pitches, and not intervals.
_TIE = re.compile(r"([A-Ga-g][,']*)[\d/]*-[\s|]*(?=\1)")


def typed_notes(given: str) -> list[TypedReading]:
    """Each way in which the text can be meant, the plainest first."""
    if len(given) > 20 * limits.ALIGNED_NOTES:
        raise UsageError(f"type at most {limits.ALIGNED_NOTES:,} notes")
    text = given.translate(_SIGNS).strip()
    if (
        only := _volpiano(given.strip())
        or _numbers(text)
        or turkish_reading(text)
        or kern_reading(text)
    ):
        return [only]
    names = name_readings(text)
    abc = None if names and _cannot_be_abc(text, names[0]) else abc_reading(text)
    if not (names or abc):
        cause = degree_advice(text) or f"Type {WAYS}."
        raise UsageError(f"{given[:60]!r} cannot be read as notes. {cause}")
    if not abc:
        return names
    return [abc, *names] if not names or _is_rather_abc(text, names[0]) else [*names, abc]


def loosely(readings: Sequence[TypedReading]) -> Iterator[TypedReading]:
    """The readings, each also with the key signatures and octaves that may have been left out."""
    for reading in readings:
        yield from (keyed := [reading, *reading.in_other_keys()])
        # A leap among letters of one case may be a step, typed with no thought of octaves.
        is_careless = reading.way == NAMES or (
            reading.way == ABC and len({step // 7 for step in reading.steps}) == 1
        )
        if is_careless and any(abs(interval) > 6 for interval in reading.intervals):
            yield from (own.without_octaves() for own in keyed)


def degree_advice(text: str) -> str | None:
    """How to type the text's numbers as scale degrees, if they all could be such."""
    if not re.fullmatch(r"\[?(?:[b♭#♯]?[1-7][\s,;|]*){2,}\]?", text.strip()):
        return None
    degrees = re.findall("([b♭#♯]?)([1-7])", text)[:24]
    sung = " ".join(SYLLABLES[int(degree) - 1] + sign for sign, degree in degrees)
    return f"If these are degrees of the major scale, type them as {sung!r}."


def _cannot_be_abc(text: str, names: TypedReading) -> bool:
    """Whether note names are no ABC: a dash ties no equal notes, or a note is 5 or 7 long."""
    if re.search("[#♭♮]", text) or "-" in _TIE.sub("", text):
        return True
    if names.way == OCTAVES and re.search(r"[0579]|\d,", text):
        return True
    return are_apart(text) and bool(re.search(r"\wb|H", text))


def _is_rather_abc(text: str, names: TypedReading) -> bool:
    """Whether ABC is likelier than note names, by its small letters or wild leaps of octaves."""
    if not are_apart(text):
        # A tie, or a high b with other high notes after it.
        return bool(re.search(r"-|[A-G]b\d?[\s|]*[efgab]", text))
    if names.way == OCTAVES:
        leap = max(map(abs, names.intervals), default=0)
        return text not in (text.lower(), text.upper()) or (leap > 19 and len(names.steps) > 2)
    return names.fragment.has_octaves and "-" not in text and not is_list(text)


def _volpiano(text: str) -> TypedReading | None:
    """Volpiano is known by its clef."""
    if not VOLPIANO.match(f"{text}-") or not re.search("[a-s]", text):
        return None
    melody = volpiano_melody(text, "")[0]
    return TypedReading("Volpiano", Fragment(melody.pitches), melody.steps, melody)


def _numbers(text: str) -> TypedReading | None:
    words = re.findall(r"[^\s,;|]+", text.removeprefix("[").removesuffix("]"))
    if not words or not all(re.fullmatch(r"[+-]?[0-9]{1,3}(?:\.5|c)?", word) for word in words):
        return None
    if any(word.endswith("c") for word in words):
        if not all(word[0] in "+-0" for word in words):
            return None  # As in 4c 8c, which is kern.
        numbers = [size_named(word, COMMAS) * 12 / COMMAS for word in words]
    else:
        numbers = [semitones_in(word) if is_microtonal(word) else int(word) for word in words]
    are_pitches = all(word.isdigit() for word in words) and min(numbers) >= _LOWEST_NUMBER
    pitches = (
        numbers if are_pitches else list(accumulate(numbers, initial=69 if "c" in text else 67))
    )
    if max(pitches) - min(pitches) > 100:
        raise UsageError("those intervals span more than a keyboard; they are in semitones")
    return TypedReading(MIDI if are_pitches else INTERVALS, Fragment(tuple(pitches)))
