"""The tonic that a sheet gives a tune."""

import re
import unicodedata
from dataclasses import replace

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import fifths_of, name_of_fifths, nearest_fifths
from tunesift.model.tune import Tune

TONIC_COLUMN = "tonic"
_MODE = r"(?:m|maj|min|ion|dor|phr|lyd|mix|aeo|loc|dur|moll)\w*\.?"
_ENGLISH = re.compile(rf"([a-g])[ -]?(#|b|sharp|flat|natural|)(\d?)[ :-]*(?:{_MODE})?")
_GERMAN = re.compile(rf"(?:([acdfg])(is|es)|([ae])(s)|(e)(is)|(h)())(\d?)[ :-]*(?:{_MODE})?")
_ALTERATIONS = {"#": 1, "sharp": 1, "is": 1, "b": -1, "flat": -1, "es": -1, "s": -1}


def tonic_named(text: str) -> int | None:
    """In fifths, from a note or key such as `Bb`, `B-`, `F♯4`, `E dorian` or `Fis`, or from a
    MIDI number."""
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("♭♯", "b#", "♮"))
    # kern and music21 write a flat as a minus sign; before a word, that is a hyphen.
    plain = re.sub(r"^([a-g])-(?![a-z])", r"\1b", plain.strip().lower())
    if number := re.fullmatch(r"(\d{2,3})(?:\.0*)?", plain, re.ASCII):
        return nearest_fifths(int(number[1]), 0) if 12 <= int(number[1]) < 128 else None
    if re.fullmatch(r"b[ -]?(dur|moll)", plain):
        return fifths_of("b", -1)
    if not (name := _ENGLISH.fullmatch(plain) or _GERMAN.fullmatch(plain)):
        return None
    letter, sign, _ = (part for part in name.groups() if part is not None)
    return fifths_of(letter.replace("h", "b"), _ALTERATIONS.get(sign, 0))


def with_given_tonic(tune: Tune) -> Tune:
    """A column `tonic` stands above the file's key. A column `key` serves where the file names no
    tonic, unless it has digits, as a catalogue's keys do."""
    melody, texts = tune.melody, tune.sheet.get(TONIC_COLUMN, ())
    if not texts and (melody.key is None or melody.key.tonic is None):
        texts = tuple(text for text in tune.sheet.get("key", ()) if not re.search(r"\d", text))
    tonic = tonic_named(texts[0]) if len(texts) == 1 else None
    return (
        tune
        if tonic == melody.given_tonic
        else replace(tune, melody=replace(melody, given_tonic=tonic))
    )


def tonic_name(melody: Melody) -> str | None:
    """The one that its first scale degrees count from."""
    own = melody.key.tonic if melody.key else None
    tonic = own if melody.given_tonic is None else melody.given_tonic
    return None if tonic is None else name_of_fifths(tonic)
