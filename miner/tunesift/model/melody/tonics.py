"""The tonic that a sheet gives a tune."""

import re
from dataclasses import replace

from tunesift.model.melody.key_names import key_named
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import name_of_fifths, nearest_fifths
from tunesift.model.tune import Tune

TONIC_COLUMN = "tonic"


def tonic_named(text: str) -> int | None:
    """In fifths, from a note or key such as `Bb`, `B-`, `F♯4`, `E dorian` or `Fis`, or from a
    MIDI number."""
    if number := re.fullmatch(r"(\d{2,3})(?:\.0*)?", text.strip(), re.ASCII):
        return nearest_fifths(int(number[1]), 0) if 12 <= int(number[1]) < 128 else None
    key = key_named(re.sub(r"\d", "", text, count=1))  # An octave says nothing of the tonic.
    return key[0] if key else None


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
    tonic = melody.tonics()[0]
    return None if tonic is None else name_of_fifths(tonic)
