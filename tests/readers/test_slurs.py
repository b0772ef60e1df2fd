"""Slurs and the signs of common and cut time, in every format that writes them."""

import shutil
import subprocess

import pytest
from music21 import converter

import tunesift
from support.running import read_one

ABC = "X:1\nM:C|\nL:1/4\nK:C\n|:(CD) E(F|G) (A(Bc)):|\n"
KERN = "**kern\n*M2/2\n*met(c|)\n(4c\n4d)\n4e\n(4f\n=\n4g)\n4a\n(4b\n4cc)\n==\n*-\n"
MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
<scoreDef meter.count="2" meter.unit="2" meter.sym="cut"><staffGrp><staffDef n="1"/></staffGrp></scoreDef>
<section><measure><staff n="1"><layer>
<note pname="c" oct="4" dur="4" slur="i1"/><note pname="d" oct="4" dur="4" slur="t1"/>
<note pname="e" oct="4" dur="4"/><note xml:id="f" pname="f" oct="4" dur="4"/></layer></staff>
<slur startid="#f" endid="#g"/></measure><measure><staff n="1"><layer>
<note xml:id="g" pname="g" oct="4" dur="4"/><note pname="a" oct="4" dur="4"/>
<note pname="b" oct="4" dur="4"/><note pname="c" oct="5" dur="4"/></layer></staff>
<slur staff="1" tstamp="2" tstamp2="0m+2.5"/></measure></section></score></mdiv></body></music></mei>"""
SLURS = (0, 1, 3, 4, 6, 7)


def layout(result):
    melody = result.tunes[0].melody
    return melody.slurs, melody.has_metre_signs, str(melody.metre)


def test_slurs_are_played_out_and_stored_and_change_no_note(tmp_path):
    (melody,) = (own.melody for own in read_one(tmp_path, "a.abc", ABC).tunes)
    assert melody.slurs == (*SLURS, *(note + 8 for note in SLURS))
    plain = ABC.replace("(", "").replace(")", "").replace("C|\n", "2/2\n")
    assert read_one(tmp_path, "b.abc", plain).tunes[0].melody == melody
    assert layout(tunesift.notes(tmp_path / "b.abc")) == ((), False, "2/2")
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "a.abc")
    assert layout(tunesift.notes(tmp_path / "kb.ttl")) == (melody.slurs, True, "2/2")


@pytest.mark.parametrize(("name", "text"), [("a.krn", KERN), ("a.mei", MEI)])
def test_kern_and_mei(tmp_path, name, text):
    assert layout(read_one(tmp_path, name, text)) == (SLURS, True, "2/2")


def test_musicxml_and_musescore_as_other_programs_write_them(tmp_path):
    score = converter.parse("X:1\nM:C|\nL:1/4\nK:C\n(CD) E(F|G) A(Bc)|C4|]\n", format="abc")
    score.recurse().getElementsByClass("TimeSignature")[0].symbol = "cut"
    score.write("musicxml", file := tmp_path / "a.musicxml")
    assert layout(tunesift.notes(file)) == (SLURS, True, "2/2")
    if shutil.which("mscore3"):
        command = ["mscore3", "-platform", "offscreen", "-o", tmp_path / "a.mscx", file]
        subprocess.run(command, check=True, capture_output=True)
        assert layout(tunesift.notes(tmp_path / "a.mscx")) == (SLURS, True, "2/2")
