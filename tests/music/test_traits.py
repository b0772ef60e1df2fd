"""Each trait against music21, SciPy or plain code."""

import random
from fractions import Fraction
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest
from music21 import analysis, chord, scale
from scipy.stats import entropy

import tunesift
from support.running import read_one
from tunesift.model.melody.traits import TRAITS
from tunesift.tasks.demo import corpus_folder

DIATONIC = [
    {p.pitchClass for p in scale.MajorScale(tonic).pitches}
    for tonic in ["C", "D-", "D", "E-", "E", "F", "F#", "G", "A-", "A", "B-", "B"]
]


def edit_distance(first, second):
    row = list(range(len(second) + 1))
    for n, a in enumerate(first, 1):
        before, row = row, [n]
        for b, diagonal, above in zip(second, before, before[1:], strict=False):
            row.append(min(diagonal + (a != b), above + 1, row[-1] + 1))
    return row[-1]


def form(phrases):
    models, letters = [], {}
    for phrase in map(tuple, phrases):
        alike = [1 - Fraction(edit_distance(phrase, m), max(len(phrase), len(m))) for m in models]
        if phrase not in letters and max(alike, default=0) >= Fraction(7, 10):
            letters[phrase] = alike.index(max(alike))
        elif phrase not in letters:
            letters[phrase] = len(models)
            models.append(phrase)
    return "".join(chr(65 + letters[tuple(phrase)]) for phrase in phrases)


def scale_type(pitches):
    used = chord.Chord(sorted({pitch % 12 for pitch in pitches}))
    size = used.pitchClassCardinality
    if size == 5:
        return "pentatonic with semitones" if used.intervalVector[0] else "pentatonic"
    if size == 7:
        return "diatonic" if set(used.pitchClasses) in DIATONIC else "other heptatonic"
    return {6: "hexatonic"}.get(size, "under five notes" if size < 5 else "over seven notes")


def plainly(tune):
    flat = tune.to_music21().stripTies().flatten().notes.stream()
    pitches, lengths = (
        [note.pitch.midi for note in flat],
        [float(note.quarterLength) for note in flat],
    )
    sizes = np.abs(np.diff(pitches))
    phrases = [pitches[a:b] for a, b in pairwise([*tune.melody.phrases, None])]
    third, span = len(pitches) // 3, analysis.discrete.Ambitus().getSolution(flat).semitones
    return {
        "range": span,
        "first-note": (pitches[0] - min(pitches)) / span,
        "last-note": (pitches[-1] - min(pitches)) / span,
        "descent": -int(np.diff(pitches).sum()),
        "pitch-classes": len({note.pitch.pitchClass for note in flat}),
        "scale-type": scale_type(pitches),
        "repeats": (sizes == 0).mean(),
        "steps": ((sizes > 0) & (sizes < 3)).mean(),
        "leaps": (sizes > 2).mean(),
        "interval-size": sizes.mean(),
        "arch": mean(pitches[third:-third]) - mean([*pitches[:third], *pitches[-third:]]),
        "phrase-arch": mean(mean(p[1:-1]) - mean([p[0], p[-1]]) for p in phrases if p[2:]),
        "rhythmic-variety": entropy(np.unique(lengths, return_counts=True)[1], base=2),
        "rhythmic-contrast": 100 * mean(abs(a - b) / mean([a, b]) for a, b in pairwise(lengths)),
        "phrase-count": len(phrases),
        "phrase-length": mean(map(len, phrases)),
        "form": form(phrases),
    }


@pytest.mark.parametrize(
    "source", ["ryansMammoth", "essenFolksong/han1.abc", "essenFolksong/kinder0.abc"]
)
def test_traits_of_real_tunes(source):
    for tune in random.Random(0).sample(
        tunesift.notes(corpus_folder(source.partition("/")[0]) / source.partition("/")[2]).tunes, 12
    ):
        expected = plainly(tune)
        assert {name: TRAITS[name].value(tune.melody) for name in expected} == pytest.approx(
            expected, abs=6e-5
        )
    assert TRAITS.keys() - expected.keys() == {
        "last-degree",
        "syncopation",
        "metre-changes",
        "final",
        "notes-per-syllable",
    }


@pytest.mark.parametrize(
    ("metre", "notes", "expected"),
    [
        ("4/4", "C2 D4 E2|F8|", {"syncopation": 1 / 4, "metre-changes": 0, "last-degree": "4"}),
        ("4/4", "C6 D2|C3 D C2 E2|", {"syncopation": 0}),
        ("4/4", "G2|C D2 E F2 G2-|G8|", {"syncopation": 2 / 6}),
        ("3/4", "C2 D4|E3 F3|", {"syncopation": 1 / 4}),
        ("6/8", "C2 D4|E3 F3|G A2 B3|", {"syncopation": 1 / 7}),
        ("2/4", "C4|[M:3/4]C6|C6|[M:2/4]C4|_E4|", {"metre-changes": 2 / 4, "last-degree": "b3"}),
        (
            "none",
            "C",
            {
                "syncopation": None,
                "metre-changes": None,
                "steps": None,
                "arch": None,
                "range": 0,
                "last-note": None,
            },
        ),
    ],
)
def test_traits_of_the_beat(tmp_path, metre, notes, expected):
    (tune,) = read_one(tmp_path, "t.abc", f"X:1\nM:{metre}\nL:1/8\nK:C\n{notes}\n").tunes
    assert {name: TRAITS[name].value(tune.melody) for name in expected} == pytest.approx(
        expected, abs=6e-5
    )
