from fractions import Fraction
from xml.etree import ElementTree

import pytest

import tunesift
from tunesift.model.melody.pitch import natural_pitch, signature_alterations
from tunesift.pages.notation.bars import played_bars, with_accidentals
from tunesift.pages.notation.repeats import folded
from tunesift.pages.notation.sound import sound_of
from tunesift.pages.notation.values import NotEngravableError
from tunesift.pages.scores import whole_score
from tunesift.readers.abc.tunebook import read_abc
from tunesift.readers.reading import ReadOptions
from tunesift.tasks.demo import corpus_folder

REPEAT_DOT, SEGNO, C_CLEF, WHOLE_REST = "E044", "E047", "E05C", "E4E3"


def melody_of(body, metre="4/4", header="K:G"):
    text = f"X:1\nM:{metre}\nL:1/8\n{header}\n{body}\n"
    return read_abc(text.encode(), ReadOptions()).tunes[0].melody


def written(body, metre="4/4"):
    """Each symbol as value, dots, `~` for a tie, `r` for a rest and `/n` for a tuplet; a beam joins with `_`."""
    bars = []
    for bar in map(with_accidentals, folded(played_bars(melody_of(body, metre))).bars):
        text, before = "", None
        for s in bar.symbols:
            text += "_" if s.beam and s.beam == before else " "
            text += "bn#"[s.alteration + 1] * s.shows_accidental + "r" * (s.note < 0)
            text += f"{s.value}{'.' * s.dots}{'~' * s.is_tied}" + f"/{s.tuplet}" * bool(s.tuplet)
            before = s.beam
        bars.append("R" if bar.is_silent else text.strip())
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
        ("G|A3:|B|c3|", "2/4", "8 | 4. | 8 | 4."),
        ("GAB cd|G3 A2|", "5/8", "8_8_8 8_8 | 4. 4"),
        ("GA Bcd|G2 A3|", "5/8", "8_8 8_8_8 | 4 4."),
        ("GA Bc def|G2 A2 B3|", "7/8", "8_8 8_8 8_8_8 | 4 4 4."),
        ("GAB cd ef|G3 A2 B2|", "7/8", "8_8_8 8_8 8_8 | 4. 4 4"),
        ("G6|z6|A6|", "3/4", "2. | R | 2."),
    ],
    ids=[
        "upbeat",
        "beats",
        "half-bars",
        "triplets",
        "ties",
        "accidentals",
        "repeat",
        "3+2",
        "2+3",
        "2+2+3",
        "3+2+2",
        "silence",
    ],
)
def test_what_a_musician_would_write(body, metre, expected):
    assert written(body, metre) == expected


def read_back(bars, held):
    """Pitches and durations, as a player would read them from the symbols. `held` tells of each
    head in turn whether it is tied from the last, which may differ between the passes of a repeat."""
    notes = []
    for bar in bars:
        accidentals = {}
        for s in bar.symbols:
            length = Fraction(8, 2 * s.value or 1) * (2 - Fraction(1, 2**s.dots))
            length *= Fraction(2 ** (s.tuplet.bit_length() - 1), s.tuplet) if s.tuplet else 1
            if s.shows_accidental:
                accidentals[s.step] = s.alteration
            if s.note >= 0 and next(held):
                notes[-1][1] += length
            elif s.note >= 0:
                notes.append(
                    [
                        natural_pitch(s.step)
                        + accidentals.get(s.step, signature_alterations(bar.signature)[s.step % 7]),
                        length,
                    ]
                )
    return notes


@pytest.mark.parametrize("name", ["ryansMammoth", "essenFolksong"])
@pytest.mark.slow
def test_the_written_music_reads_back_as_the_melody(name):
    melodies = [tune.melody for tune in tunesift.notes(corpus_folder(name)).tunes]
    unengraved = 0
    for melody in melodies:
        try:
            score = folded(played := played_bars(melody))
        except NotEngravableError:
            unengraved += 1
        else:
            bars = [with_accidentals(score.bars[place]) for place in score.order]
            held = (symbol.is_held for bar in played for symbol in bar.notes)
            assert read_back(bars, held) == [
                list(note) for note in zip(melody.pitches, melody.durations, strict=True)
            ]
    assert unengraved < len(melodies) / 200


def engraving(*arguments, **options):
    """The score, the glyphs on it besides its note heads, and its words."""
    score = whole_score(melody_of(*arguments, **options), ())
    svg = ElementTree.fromstring(score.svg)
    runs = map(str.split, svg.find("g[@data-glyphs]").get("data-glyphs").split(";"))
    glyphs = [code for code, _, *places in runs for _ in places[::2]]
    return score, glyphs, [t.text for t in svg.iter("text")]


def test_repeats_and_endings_are_written_once_and_played_in_full():
    score, glyphs, words = engraving("|:G2A2 B2c2|1d8:|2g8||e8|f8|]")
    assert (score.data["heads"], score.order) == ([[0, 4], [0, 3], [5, 7]], ())
    assert (glyphs.count(REPEAT_DOT), words) == (4, ["1.", "2."])
    assert engraving("|:G2A2 B2c2|1d8:|g8||e8|f8|]")[1:] == (glyphs, words)


def test_an_order_that_repeat_signs_do_not_give_is_stated():
    score, glyphs, words = engraving("G8|!segno!A8|B8!fine!||c8|d8!D.S.!|]")
    assert engraving("|:G8|1A8:|2B8:|")[0].order
    assert (SEGNO in glyphs, words, score.order) == (True, ["Fine", "D.S."], [(1, 5), (2, 3)])
    assert engraving("P:A\nG8|A8||\nP:B\nB8|c8||", header="P:BAB\nK:G")[0].order == [(3, 4), (1, 4)]


def test_a_score_has_its_sources_clef_and_no_stray_bars():
    _, glyphs, _ = engraving("z8|G8|z8|A8|z8|z8|]", header="K:G clef=alto")
    assert (glyphs[0], glyphs.count(WHOLE_REST)) == (C_CLEF, 1)


def test_bar_numbers_rise_and_a_section_begins_a_line():
    strain = "|".join(["GABc defg"] * 8)
    assert engraving(f"|:{strain}:|{strain.replace('G', 'D')}:|")[2] == ["5", "9", "13"]


def test_a_long_bar_is_cut_to_fit_the_page():
    score = engraving("GABc " * 60, "none")[0]
    assert int(ElementTree.fromstring(score.svg).get("width")) < 900


@pytest.mark.parametrize(
    ("body", "metre", "header", "expected"),
    [
        ("G6|A6|B6|c4d2|", "3/4", "K:G", ("♩", 144)),
        ("G6|A6|B6|c4d2|", "3/4", "Q:1/4=516\nK:G", ("♩", 144)),
        ("G6|A6|B6|c4d2|", "3/4", "Q:1/4=90\nK:G", ("♩", 90)),
        ("GAB cde|", "6/8", "Q:3/8=120\nK:G", ("♩.", 120)),
    ],
)
def test_the_tempo_is_the_sources_if_anyone_could_mean_it(body, metre, header, expected):
    assert sound_of(melody_of(body, metre, header))[1:3] == expected


def test_a_score_keeps_slurs_and_cut_time():
    plain, marked = (
        whole_score(melody_of(*own), ()).svg
        for own in (("GABc d4|", "2/2"), ("(GA)(Bc d4)|", "C|"))
    )
    assert ("E08B" in plain, "E08B" in marked) == (False, True)
    assert marked.count("z") == plain.count("z") + 2


@pytest.mark.parametrize(
    ("body", "header", "clef"),
    [
        ("GABc defg|", "K:G", "G2"),
        ("G,A,B,C DEFG|", "K:G", "G2"),
        ("C,D,E,F, G,A,B,C|", "K:G", "F4"),
        ("C,D,E,F, G,A,B,C|", "K:G clef=treble", "F4"),
        ("F,G,A,B, CDEF|", "K:G clef=alto", "C3"),
        ("c'd'e'f' g'a'b'c''|", "K:G", "G2+8"),
    ],
)
def test_the_clef_fits_the_notes(body, header, clef):
    assert played_bars(melody_of(body, header=header))[0].clef == clef


def test_a_direction_at_the_edge_is_whole():
    svg = ElementTree.fromstring(whole_score(melody_of('"D.S. al Coda"G|', "1/8"), ()).svg)
    (words,) = (own for own in svg.iter("text") if "Coda" in own.text)
    assert (words.text, words.get("text-anchor")) == ("D.S. al Coda", "end")
    assert int(words.get("x")) > 0.5 * len(words.text) * int(words.get("font-size"))
