from fractions import Fraction

import pytest

import tunesift
from tunesift.model.melody.pitch import natural_pitch, signature_alterations
from tunesift.pages.engraving import engraved
from tunesift.pages.motifs import figure_of
from tunesift.pages.notation import NotEngravableError, written_bars
from tunesift.readers.abc.tunebook import read_abc
from tunesift.readers.reading import ReadOptions
from tunesift.tasks.demo import corpus_folder


def written(body, metre="4/4"):
    """Each symbol as value, dots, `~` for a tie, `r` for a rest and `/n` for a tuplet; a beam joins with `_`."""
    melody = (
        read_abc(f"X:1\nM:{metre}\nL:1/8\nK:G\n{body}\n".encode(), ReadOptions()).tunes[0].melody
    )
    bars = []
    for bar in written_bars(melody):
        text, before = "", None
        for s in bar.symbols:
            text += "_" if s.beam and s.beam == before else " "
            text += {None: "", -1: "b", 0: "n", 1: "#"}[s.accidental] + "r" * (s.note < 0)
            text += f"{s.value}{'.' * s.dots}{'~' * s.is_tied}" + f"/{s.tuplet}" * bool(s.tuplet)
            before = s.beam
        bars.append(text.strip())
    return " | ".join(bars)


@pytest.mark.parametrize(
    ("body", "metre", "expected"),
    [
        ("G|GAB c2d|e3 e2", "6/8", "8 | 8_8_8 4 8 | 4. 4"),
        ("GABc d/e/f g>a|", "4/4", "8_8 8_8 16_16_8 8._16"),
        ("GABc defg|", "4/4", "8_8_8_8 8_8_8_8"),
        ("(3GAB c2|(3G2A2B2|", "2/4", "8/3_8/3_8/3 4 | 4/3 4/3 4/3"),
        ("G5 z3|", "4/4", "2~ 8 r8 r4"),
        ("=F2F2 ^F2 ^c2-|c2 c2 z4|", "4/4", "n4 4 #4 #4~ | 4 4 r2"),
        ("G|A3:|B|c3|", "2/4", "8 | 4. 8 | 4. 8 | 4."),
    ],
    ids=["upbeat", "beats", "half-bars", "triplets", "ties", "accidentals", "repeat"],
)
def test_what_a_musician_would_write(body, metre, expected):
    assert written(body, metre) == expected


def read_back(bars):
    """Pitches and durations, as a player would read them from the symbols."""
    notes, is_held = [], False
    for bar in bars:
        accidentals = {}
        for s in bar.symbols:
            length = Fraction(8, 2 * s.value or 1) * (2 - Fraction(1, 2**s.dots))
            length *= Fraction(2 ** (s.tuplet.bit_length() - 1), s.tuplet) if s.tuplet else 1
            if s.accidental is not None:
                accidentals[s.step] = s.accidental
            if is_held:
                notes[-1][1] += length
            elif s.note >= 0:
                notes.append(
                    [
                        natural_pitch(s.step)
                        + accidentals.get(s.step, signature_alterations(bar.signature)[s.step % 7]),
                        length,
                    ]
                )
            is_held = s.is_tied
    return notes


@pytest.mark.parametrize("name", ["ryansMammoth", "essenFolksong"])
def test_the_written_music_reads_back_as_the_melody(name):
    melodies = [tune.melody for tune in tunesift.notes(corpus_folder(name)).tunes]
    unengraved = 0
    for melody in melodies:
        try:
            bars = written_bars(melody)
        except NotEngravableError:
            unengraved += 1
        else:
            assert read_back(bars) == [
                list(note) for note in zip(melody.pitches, melody.durations, strict=True)
            ]
    assert unengraved < len(melodies) / 200


@pytest.mark.parametrize(
    ("viewpoint", "pattern", "notes"),
    [
        ("interval", ("+2", "+1"), 3),
        ("duration-ratio", ("9:4",), 2),
        ("interval+duration", ("(+2 1/2)",), 2),
        ("scale-degree", ("1", "2"), 2),
        ("metric-position", ("4", "1"), 2),
    ],
)
def test_verovio_engraves_a_motifs_notes(viewpoint, pattern, notes):
    source = read_abc(b"X:1\nM:4/4\nL:1/4\nK:G\nG|A B c d|G4|\n", ReadOptions()).tunes[0].melody
    assert engraved(figure_of(viewpoint, pattern, source)).count('class="notehead"') == notes
