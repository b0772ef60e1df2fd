"""The notes in which some tunes most often have a motif."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Ints
from tunesift.model.melody.corpus import Corpus
from tunesift.model.melody.examples import (
    note_name,
    note_values,
    perde_names,
    spelt_names,
    without_octave,
)
from tunesift.model.melody.matcher import FeaturesIn
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.pitch import spelt_step
from tunesift.model.melody.tuning import semitones_above_tonic
from tunesift.model.melody.viewpoints import viewpoint_named

_OF_PITCH = {
    "interval",
    "contour",
    "step-leap",
    "diatonic-interval",
    "scale-degree",
    "key",
    "pitch",
}
_OF_PLACE = {"phrase-place", "tune-place", "notes-per-syllable", "boundary"}
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _part_names(pattern: Pattern) -> list[str]:
    return [part.bare_name for view in pattern.views for part in view.parts or [view]]


def shows(pattern: Pattern) -> tuple[bool, bool]:
    """Whether a motif's forms have pitch, and whether they have rhythm."""
    names = set(_part_names(pattern))
    has_rhythm = bool(names - _OF_PITCH - _OF_PLACE)
    return bool(names & _OF_PITCH) or not has_rhythm, has_rhythm


class OwnForms:
    """Tells a motif's occurrences in some tunes apart by their very pitches or note values."""

    def __init__(self, tunes: Sequence[str], features_in: FeaturesIn) -> None:
        self._corpus = cache(lambda name: features_in(viewpoint_named(name)).corpus_of(tunes))

    def commonest(self, pattern: Pattern, rows: Ints, starts: Ints) -> Ints:
        """Of some occurrences, as `Matcher.places` gives them, each tune's first in the form that
        most tunes have. Of equally common forms, that is the one that comes first."""
        codes = np.zeros(len(rows), np.uint64)
        for name, is_shown in zip(("pitch", "duration"), shows(pattern), strict=True):
            if is_shown:
                corpus: Corpus = self._corpus(name)
                first, end = corpus.starts[rows] + starts, corpus.starts[rows + 1] - 1
                for note in range(pattern.notes_before + len(pattern)):
                    symbols = corpus.symbols[np.minimum(first + note, end)]
                    codes = (codes + symbols.astype(np.uint64)) * _MIXER
        _, firsts, forms = np.unique(codes, return_index=True, return_inverse=True)
        places = np.unique(rows * len(firsts) + forms, return_index=True)[1]
        best = np.lexsort((firsts, -np.bincount(forms[places])))[0]
        found: Ints = places[forms[places] == best]
        return found


def tonic_of(pattern: Pattern, melody: Melody, notes: range) -> str:
    """The tonic from which an occurrence's scale degrees are counted, if the motif has any."""
    if "scale-degree" not in (parts := _part_names(pattern)):
        return ""
    keys, tonics = melody.each_bar(melody.keys), []
    laid = zip(pattern.steps, notes[-len(pattern) :], strict=True)
    for feature, note in ((f, n) for step, n in laid for name, f in step if "scale-degree" in name):
        degree = (
            feature if pattern.mixed else feature.strip("()").split()[parts.index("scale-degree")]
        )
        pitch = melody.exact_pitches[note] - semitones_above_tonic(degree)
        key, grid = keys[melody.bar_index(note)], melody.tuning.grid
        step = spelt_step(round(pitch), key.signature if key else 0)
        tonics.append(without_octave(note_name(pitch, step, grid)))
    return " and then ".join(dict.fromkeys(tonics))


class Form(NamedTuple):
    """One occurrence as `text`, and its `note_values` alone if the motif has rhythm."""

    text: str = ""
    note_values: str = ""


def form_of(pattern: Pattern, melody: Melody, start: int) -> Form:
    """One occurrence in note names, note values or both. Free notes stand in brackets. A motif
    that fixes neither keeps its plain spelling."""
    notes, parts = pattern.notes(melody, start), set(_part_names(pattern))
    texts = []
    if parts & _OF_PITCH - {"key"} or parts <= _OF_PLACE:
        free, spelt = free_notes(pattern, notes), spelt_names(melody, notes.stop, notes.start)
        names = " ".join(
            f"({own})" if n in free else own for n, own in zip(notes, spelt, strict=True)
        )
        names += perde_names(melody, notes)
        texts.append(
            f"{names} in {tonic}" if (tonic := tonic_of(pattern, melody, notes)) else names
        )
    has_rhythm = any(name.startswith("duration") for name in parts) or (pattern.mixed and not texts)
    values = note_values(melody.durations[notes.start : notes.stop]) if has_rhythm else ""
    return Form("; ".join(filter(None, [*texts, values])) or pattern.example, values)


def free_notes(pattern: Pattern, notes: range) -> set[int]:
    """The notes of an occurrence on which its gaps lie."""
    laid = zip(pattern.steps, notes[-len(pattern) :], strict=True)
    return {note for step, note in laid if not step}
