"""Notes as people type them: ABC, note names with or without octaves, MIDI numbers or intervals."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tunesift import limits
from tunesift.errors import UsageError
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import LETTERS, natural_pitch, signature_alterations

SIGNS = str.maketrans("−–♭♯’", "--b#'")
WAYS = "ABC (GFGA AAAd), note names (G F# G A, or G4 F#4 G4 A4) or intervals (-1 +1 +2)"
_SYLLABLES = dict(
    zip(
        ["do", "re", "mi", "fa", "sol", "la", "si", "ut", "ré", "so", "ti"],
        "CDEFGABCDGB",
        strict=True,
    )
)
_NAME = re.compile(
    rf"(?i:({'|'.join(_SYLLABLES)}|[a-h]))(#{{1,2}}|b{{1,2}}|is|es|(?<=[aeAE])s)?([0-9])?"
)
_SEPARATORS = re.compile(r"[\s,;|]+|(?<=[\w#])-(?=[A-Za-z])")
_FIELD = re.compile(r"(?<![\w\[])([KLM]): ?(\S+(?: (?i:maj|min|dor|mix|phr|lyd|aeo|ion|loc)\w*)?)")
_NOT_NOTES = re.compile(r'\[[A-Z]:[^\]]*\]|"[^"]*"|![^!]*!')
_ABC = re.compile(r"[A-Ga-gzxHTuv^_=,'/|:()\[\]{}<>~.\\\s\d-]+")
_SIGNATURES = 1, 2, -1, 3, -2, -3, 4, -4, 5, -5  # Commonest first.
_LOWEST_NUMBER = 36  # Higher numbers are pitches, and not intervals.


class TypedNotes(NamedTuple):
    """Its plainest reading, and what else it may mean. Only ABC gives a `melody`."""

    fragment: Fragment
    others: list[Fragment]
    melody: Melody | None = None
    lacks_key: bool = False


def typed_notes(given: str) -> TypedNotes:
    if len(given) > 20 * limits.ALIGNED_NOTES:
        raise UsageError(f"type at most {limits.ALIGNED_NOTES:,} notes")
    text = given.translate(SIGNS).strip()
    words = list(filter(None, _SEPARATORS.split(text.removeprefix("[").removesuffix("]"))))
    found = [own for own in (_numbers(words), _names(words), _abc(text)) if own]
    if not found:
        raise UsageError(f"{given[:60]!r} cannot be read as notes; type {WAYS}")
    if found[1:] and _is_rather_abc(text, words, found[0].fragment):
        found.reverse()
    readings = dict.fromkeys(f for own in found for f in (own.fragment, *own.others))
    return found[0]._replace(others=list(readings)[1:])


def _is_rather_abc(text: str, words: Sequence[str], names: Fragment) -> bool:
    """ABC writes a higher note in lower case, and its lengths would be wild octaves."""
    if re.search(r"\wb", text) or text.count(",") == len(words) - 1:
        return False
    leap = max(abs(after - before) for before, after in pairwise(names.pitches))
    return len({word[0].islower() for word in words}) > 1 or (leap > 19 and len(words) > 2)


def _numbers(words: Sequence[str]) -> TypedNotes | None:
    if not words or not all(re.fullmatch(r"[+-]?[0-9]{1,3}", word) for word in words):
        return None
    numbers = list(map(int, words))
    are_pitches = all(word.isdigit() for word in words) and min(numbers) >= _LOWEST_NUMBER
    pitches = numbers if are_pitches else list(accumulate(numbers, initial=67))
    if max(pitches) - min(pitches) > 100:
        raise UsageError("those intervals span more than a keyboard; they are in semitones")
    return TypedNotes(Fragment(tuple(pitches)), [])


def _names(words: Sequence[str]) -> TypedNotes | None:
    names = [name for word in words if (name := _NAME.fullmatch(word))]
    if not names or len(names) < len(words) or len({bool(name[3]) for name in names}) > 1:
        return None
    letters = [_SYLLABLES.get(name[1].lower(), name[1].upper()) for name in names]
    steps, pitches = [], []
    for name, letter in zip(names, letters, strict=True):
        sign = name[2] or ("b" if name[1] in "Bb" and "H" in letters else "")
        steps.append(7 * (int(name[3] or 4) + 1) + LETTERS.index(letter.replace("H", "B")))
        change = sign.count("#") - sign.count("b") + (sign == "is") - (sign in ("es", "s"))
        pitches.append(natural_pitch(steps[-1]) + change)
    fragment = Fragment(tuple(pitches), has_octaves=bool(names[0][3]))
    is_plain = not any(name[2] for name in names)
    return TypedNotes(fragment, list(_in_other_keys(fragment, steps)) if is_plain else [])


def _abc(text: str) -> TypedNotes | None:
    is_whole = bool(re.search(r"^K:.*\n", text, re.MULTILINE))
    music = text if is_whole else _FIELD.sub(r"[\1:\2]", text)
    bare = _NOT_NOTES.sub("", music)
    if not (is_whole or (_ABC.fullmatch(bare) and re.search("[A-Ga-g]", bare))):
        return None
    from tunesift.readers.abc.tunebook import read_abc
    from tunesift.readers.reading import ReadOptions

    header = "X:1\n" * (not text.startswith("X:")) + "L:1/8\nK:none\n" * (not is_whole)
    reading = read_abc(f"{header}{music} |\n".encode(errors="replace"), ReadOptions())
    if not reading.tunes:
        return None
    melody, lacks_key = reading.tunes[0].melody, "K:" not in text
    # Equal lengths may only mean that none were typed.
    fragment = Fragment(melody.pitches, melody.onsets if len(set(melody.lengths)) > 1 else ())
    readings = [fragment, *(_in_other_keys(fragment, melody.steps) if lacks_key else ())]
    # A leap among letters of one case may be a step, typed with no thought of octaves.
    has_leap = any(abs(after - before) > 6 for before, after in pairwise(melody.pitches))
    if has_leap and len({step // 7 for step in melody.steps}) == 1:
        readings += [own._replace(has_octaves=False) for own in readings]
    return TypedNotes(fragment, readings[1:], melody, lacks_key)


def _in_other_keys(fragment: Fragment, steps: Sequence[int]) -> Iterator[Fragment]:
    """People leave out what a key signature would give. Each melody comes once."""
    seen = {tuple(pitch - fragment.pitches[0] for pitch in fragment.pitches)}
    for changes in map(signature_alterations, _SIGNATURES):
        pitches = tuple(
            pitch + changes[step % 7] * (pitch == natural_pitch(step))
            for pitch, step in zip(fragment.pitches, steps, strict=True)
        )
        if (shape := tuple(pitch - pitches[0] for pitch in pitches)) not in seen:
            seen.add(shape)
            yield fragment._replace(pitches=pitches)
