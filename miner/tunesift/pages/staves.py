"""Aligned tunes as stacked staves. `assets/staves.js` wraps them to the page's width."""

import re
from collections import Counter
from collections.abc import Mapping

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import LETTERS
from tunesift.model.results.alignment import STABLE, AlignedNote, AlignedTune, Alignment
from tunesift.pages.notation.bars import usual_clef
from tunesift.pages.notation.sound import sound_of

_NAME = re.compile(r"([A-G])(.*?)(-?\d+)([♭♯]\d+)?")
_MIDDLE_STEPS = {"G2": 41, "F4": 29, "G2-8": 34, "G2+8": 48, "F4-8": 22}
_SHARED, _DIFFERS, _OPENS_BAR = 1, 2, 4


def _spelt(note: AlignedNote) -> tuple[int, str]:
    """A note's step on the staff, and its sign."""
    parts = _NAME.fullmatch(note.name)
    assert parts
    return LETTERS.index(parts[1]) + 7 * (int(parts[3]) + 1), parts[2] + (parts[4] or "")


def _signature(notes: list[AlignedNote]) -> str:
    """The sharps or flats that most of the notes have, by their letters in the usual order."""
    signs = Counter((LETTERS[step % 7], sign) for step, sign in map(_spelt, notes))
    usual = {letter: sign for (letter, sign), _ in reversed(signs.most_common())}
    keys = (
        sign + order[:count]
        for count in range(8)
        for sign, order in (("♯", "FCGDAEB"), ("♭", "BEADGCF"))
    )
    return min(keys, key=lambda k: sum((own in k) != (s == k[0]) for own, s in usual.items()))


def _row(alignment: Alignment, tune: AlignedTune, melody: Melody, middle: int) -> dict[str, object]:
    shared, bar = alignment.shared(tune), None
    cells: list[object] = []
    for column, note in enumerate(tune.notes):
        if not note:
            cells.append(0)
            continue
        step, sign = _spelt(note)
        flags = _SHARED if column in shared else 0
        flags |= _DIFFERS if note.pitch not in alignment.usual[column] else 0
        flags |= _OPENS_BAR if bar not in (None, note.bar) else 0
        cells.append([step - middle, flags, sign] if sign else [step - middle, flags])
        bar = note.bar
    played = [note.note - 1 for note in tune.notes if note]
    sound = sound_of(melody)
    lengths = [sound.lengths[note] for note in played]
    pitches = [sound.pitches[note] + tune.transposition for note in played]
    return {"title": tune.title, "cells": cells, "sound": [sound.seconds, pitches, lengths]}


def staves_of(alignment: Alignment, melodies: Mapping[str, Melody]) -> dict[str, object]:
    """Each tune has a cell for each column: 0, or the steps above the middle line, flags and any
    sign."""
    notes = [note for tune in alignment.tunes for note in tune.notes if note]
    clef = usual_clef([round(note.pitch) for note in notes])
    middle = _MIDDLE_STEPS[clef]
    return {
        "clef": clef,
        "middle": middle,
        "signature": _signature(notes),
        "phrases": alignment.phrase_starts,
        "bars": [note and note.bar for note in alignment.tunes[0].notes],
        "stable": "".join(str(int(share >= STABLE)) for share in alignment.agreement),
        "rows": [_row(alignment, tune, melodies[tune.id], middle) for tune in alignment.tunes],
    }
