import random
import re

import pytest

import tunesift
from support.running import read_one
from tunesift.kb.results.motif_names import motif_named, tune_class_name
from tunesift.model.melody.examples import spelt_names
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.tuning import COMMAS, QUARTER_TONES, interval_name, size_named
from tunesift.model.melody.viewpoints import interval, scale_degree
from tunesift.pages.midi_file import midi_of
from tunesift.readers.pattern import typed_pattern

HEADER = "Sira\tKod\tNota53\tNotaAE\tKoma53\tKomaAE\tPay\tPayda\tMs\tLNS\tBas\tSoz1\tOffset"
COMMAS_OF = {
    "G4": 296,
    "A4": 305,
    "B4b5": 309,
    "B4b4": 310,
    "B4b1": 313,
    "B4": 314,
    "C5": 318,
    "C5#4": 322,
    "D5": 327,
    "E5": 336,
}
HICAZ = ["D5", "C5#4", "B4b4", "A4", "B4b1", "A4"]


def symbtr(names, words=()):
    rows = [
        f"{n}\t9\t\t{name}\t0\t{COMMAS_OF[name]}\t1\t4\t500\t95\t96\t{text}\t0"
        for n, (name, text) in enumerate(zip(names, [*words, *[""] * len(names)], strict=False), 2)
    ]
    return "\n".join([HEADER, "1\t51\t\t\t0\t0\t4\t4\t0\t0\t0\tSofyan\t0", *rows])


def in_musicxml():
    signs = [
        ("D5", "", ""),
        ("C5", "1", "sharp"),
        ("B4", "", "slash-flat"),
        ("A4", "", ""),
        ("B4", "-0.5", "quarter-flat"),
        ("A4", "", ""),
    ]
    notes = "".join(
        f"<note><pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[1]}</octave></pitch>"
        f"<duration>1</duration>{sign and f'<accidental>{sign}</accidental>'}</note>"
        for name, alter, sign in signs
    )
    return f'<score-partwise><part id="P"><measure>{notes}</measure></part></score-partwise>'


def melody_in(folder, name, content):
    return read_one(folder, name, content).tunes[0].melody


def test_a_makam_has_the_same_steps_as_text_musicxml_and_midi(tmp_path):
    text = melody_in(tmp_path, "a.txt", symbtr(HICAZ))
    others = [
        ("a.xml", in_musicxml()),
        ("a.mid", midi_of(text, "a")),
        ("b.csv", symbtr(HICAZ).replace("\t", ";")),
        ("quoted.txt", re.sub(r"[^\t\n]+", r'"\g<0>"', symbtr(HICAZ))),
        ("floats.txt", re.sub(r"(?<=\t)\d+(?=\t)", r"\g<0>.0", symbtr(HICAZ))),
    ]
    for melody in (text, *(melody_in(tmp_path, *own) for own in others)):
        assert interval(melody) == ["-5c", "-12c", "-5c", "+8c", "-8c"]
        assert scale_degree(melody) == ["4", "3-1c", "b2+1c", "1", "2-1c", "1"]
        assert spelt_names(melody, 6) == [
            name.replace("b", "♭").replace("#", "♯") for name in HICAZ
        ]
        for exact, name in zip(melody.exact_pitches, HICAZ, strict=True):
            assert exact == pytest.approx(69 + (COMMAS_OF[name] - 305) * 12 / 53, abs=0.006)


def test_symbtr_gives_labels_words_and_the_line_of_a_fault(tmp_path):
    name = "hicaz--sarki--sofyan--bir_gun--dede_efendi.txt"
    result = read_one(tmp_path, name, symbtr(HICAZ, ["SAZ", ".", "gü", "zel ", "", "yâr "]))
    (record,) = result.as_records()
    assert record["labels"] == {"genre": ["sarki"], "artist": ["dede efendi"], "makam": ["hicaz"]}
    assert (record["text"], record["metre"], record["tempo"]) == ("güzel yâr", "4/4", 120)
    with pytest.raises(tunesift.InputError, match=r"line 4|:4:"):
        read_one(tmp_path, name, symbtr(HICAZ).replace("322", "x"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.abc", "X:1\nK:D exp _/E\nDEFD|"),
        ("b.abc", "X:1\nK:Dm\nD_/EFD|"),
        ("a.krn", "**kern\n4d\n4ei\n4f\n4d\n*-\n!!!RDF**kern: i = quarter-tone flat"),
    ],
)
def test_quarter_tones_in_keys_and_notes(tmp_path, name, content):
    melody = melody_in(tmp_path, name, content)
    assert (melody.pitches, melody.cents) == ((62, 64, 65, 62), (0, -50, 0, 0))
    assert interval(melody) == ["+1.5", "+1.5", "-3"]
    assert scale_degree(melody) == ["1", "2-0.5", "b3", "1"]


@pytest.mark.parametrize("grid", [COMMAS, QUARTER_TONES])
def test_every_step_has_its_own_name_words_and_iri(grid):
    for size in random.Random(0).sample(range(-2 * grid, 2 * grid), 80):
        pattern = Pattern.of("interval", [name := interval_name(size, grid)])
        assert size_named(name, grid) == size
        assert motif_named(tune_class_name(pattern)).pattern == pattern
        assert typed_pattern(name, None)[1] == (name,)
        assert pattern.words
        assert len(pattern.example.split()) == 2


@pytest.mark.parametrize(
    "text", ["[-5c,-8c,-9c]", "-5c -8c -2", "C5 B4b1 A4 G4", "Çargâh segah DÜGAH rast"]
)
def test_turkish_notes_are_typed_in_commas_or_by_name(text):
    assert typed_pattern(text, None)[1] == ("-5c", "-8c", "-2")


def test_a_makam_survives_being_written_as_musicxml(tmp_path):
    (tmp_path / "hicaz.txt").write_text(symbtr(HICAZ))
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "hicaz.txt")
    tunesift.scores(kb, out := tmp_path / "out.musicxml", tune="hicaz")
    melody = read_one(tmp_path, "back.musicxml", out.read_text("utf-8")).tunes[0].melody
    assert spelt_names(melody, 9) == [n.replace("b", "♭").replace("#", "♯") for n in HICAZ]
    assert "slash-flat" in out.read_text("utf-8")
    assert typed_pattern("segah", None)[0].name == "pitch"


@pytest.mark.parametrize("key", ["F _/E", "C exp _B _/E"])
def test_a_maqam_counts_from_its_final_whatever_key_its_signature_is_typed_as(tmp_path, key):
    melody = read_one(tmp_path, "a.abc", f"X:1\nL:1/8\nK:{key}\nD2 EF G2 FE|D8|]").tunes[0].melody
    assert scale_degree(melody)[-1] == "1"
