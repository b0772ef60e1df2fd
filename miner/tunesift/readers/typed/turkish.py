"""Notes as Turkish music names them: by their perdes, or with their commas, as in B4b1."""

import re

from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.perdes import perdes_named
from tunesift.model.melody.pitch import LETTERS
from tunesift.model.melody.tuning import COMMAS, natural_commas, pitch_at, usual_step
from tunesift.readers.typed.interpretation import TURKISH, TypedReading

_NOTE = re.compile(r"([A-Ga-g])([2-7])(?:([b♭#])([1-9]))?")


def turkish_reading(text: str) -> TypedReading | None:
    notes = [_NOTE.fullmatch(word) for word in re.findall(r"[^\s,;|]+", text)]
    steps: list[int] = []
    if all(notes) and any(note and note[3] for note in notes):
        parts = [note.groups("0") for note in notes if note]
        steps = [LETTERS.index(own[0].upper()) + 7 * (int(own[1]) + 1) for own in parts]
        signs = [int(own[3]) * (1 if own[2] == "#" else -1) for own in parts]
        places = [natural_commas(step) + sign for step, sign in zip(steps, signs, strict=True)]
    elif not (places := perdes_named(text) or []):
        return None
    pitches = tuple(pitch_at(place, COMMAS) for place in places)
    return TypedReading(TURKISH, Fragment(pitches), tuple(steps or map(usual_step, pitches)))
