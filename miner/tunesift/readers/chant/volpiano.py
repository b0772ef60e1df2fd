"""Volpiano, the notation of the Cantus Database: a letter for each note, one hyphen between neumes,
two between syllables and three between words."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from tunesift.errors import InputError
from tunesift.model.melody.lyrics import NEUME, SYLLABLE, WITHIN, WORD
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import LETTERS, natural_pitch
from tunesift.readers.chant.latin import syllables
from tunesift.readers.chant.notes import ChantNotes, is_psalm_ending
from tunesift.readers.score import refuse_if_too_long

_F3 = 31
# A capital, or a bracket, is the same note made liquescent.
_STEPS = {
    letter: _F3 + place
    for letters in ("89abcdefghjklmnopqrs", "()ABCDEFGHJKLMNOPQRS")
    for place, letter in enumerate(letters)
}
_FLATS = {sign: LETTERS.index(letter) for sign, letter in zip("yizwx", "BBBEE", strict=True)}
_LINES = {"3": "", "4": "double", "5": "double"}
_OF_NO_BEARING = frozenset("1267.,[]{}¶")
_UNDER_BASS_CLEF = 12  # Steps.
_MOST_OF_A_DIFFERENTIA = 16  # Syllables, with the psalm's opening. A verse has more.
_LONGEST_ALIGNED = 2000  # Words.
_LONGEST_WORD = 60
_EUOUAE = re.compile(r"s?a?e[uv]o[uv]?a?e\.?", re.IGNORECASE)
_UNALIGNED = re.compile(r"~[^|]*|\[[^\[\]]*\]|[{}#]")


def volpiano_melody(volpiano: str, text: str) -> tuple[Melody, str]:
    """A chant's melody with the words of `text` under it, and the names of its differentia's
    notes."""
    refuse_if_too_long(len(volpiano) // 4)
    notes = _notes("".join(volpiano.replace("—", "---").replace("–", "--").split()))
    typed = _UNALIGNED.sub("", text).replace("|", " ").split()
    typed = [word for word in typed if any(map(str.isalpha, word))]
    words = [word for word in typed if not _EUOUAE.fullmatch(word)]
    # Cantus puts a psalm's opening, or a cue, after a single stroke.
    first = _psalm_ending(notes, [] if text.count("|") == 1 else typed)
    differentia = notes.cut_differentia(first) if first else ""
    _lay_under(notes, words)
    melody = notes.melody(" ".join(words))
    if words[1:] and max(melody.boundaries[1:], default=0) < SYLLABLE:
        melody = replace(melody, boundaries=(), verses=())  # Its hyphens part nothing but notes.
    return melody, differentia


def _psalm_ending(notes: ChantNotes, words: list[str]) -> int | None:
    """The first note of a short last section, unless the chant's own words go on under it."""
    closes = [note for note, line in notes.lines.items() if line and 0 < note < len(notes.steps)]
    tail = notes.boundaries[closes[-1] :] if closes else []
    if not 0 < sum(own >= SYLLABLE for own in tail) <= _MOST_OF_A_DIFFERENTIA:
        return None
    if any(map(_EUOUAE.fullmatch, words[-3:])) or is_psalm_ending("".join(words[-6:])):
        return closes[-1]
    all_words = 1 + notes.boundaries[1:].count(WORD)
    return None if tail.count(WORD) > 1 and len(words) == all_words else closes[-1]


def _notes(volpiano: str) -> ChantNotes:
    notes, flats, hyphens = ChantNotes(), set[int](), 0
    lowered = _UNDER_BASS_CLEF if volpiano.startswith("2") else 0
    for sign in volpiano:
        if sign == "-":
            if (hyphens := hyphens + 1) == 3:
                flats.clear()  # A flat holds to the end of its word.
        elif step := _STEPS.get(sign):
            notes.steps.append(step - lowered)
            notes.pitches.append(natural_pitch(step - lowered) - ((step - lowered) % 7 in flats))
            notes.boundaries.append((WITHIN, NEUME, SYLLABLE, WORD)[min(hyphens, 3)])
            hyphens = 0
        elif sign in _FLATS:
            flats.add(_FLATS[sign])
        elif sign.lower() in _FLATS:
            flats.discard(_FLATS[sign.lower()])
        elif sign in _LINES:
            notes.lines[len(notes.steps)] = _LINES[sign] or notes.lines.get(len(notes.steps), "")
        elif sign not in _OF_NO_BEARING:
            raise InputError(f"{sign!r} has no meaning in Volpiano")
    return notes


def _lay_under(notes: ChantNotes, words: list[str]) -> None:
    """Give the melody's words the text's, as far as their numbers of syllables agree."""
    sung: list[list[int]] = []
    for note, boundary in enumerate(notes.boundaries):
        if boundary == WORD or not sung:
            sung.append([note])
        elif boundary == SYLLABLE:
            sung[-1].append(note)
    pairs = [*zip(sung, words, strict=False)]
    if len(sung) != len(words):
        sizes = [len(syllables(word[:_LONGEST_WORD])) for word in words[:_LONGEST_ALIGNED]]
        runs = SequenceMatcher(None, [*map(len, sung[:_LONGEST_ALIGNED])], sizes).get_opcodes()
        pairs = [
            pair
            for _, a, b, c, d in runs
            if b - a == d - c
            for pair in zip(sung[a:b], words[c:d], strict=True)
        ]
    for starts, word in pairs:
        own = syllables(word.replace("~", "").replace("*", "")[:_LONGEST_WORD], len(starts))
        parts = [*own[: len(starts) - 1], "".join(own[len(starts) - 1 :])]
        notes.syllables.update(zip(starts, parts, strict=False))
