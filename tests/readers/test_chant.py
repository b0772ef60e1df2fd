import shutil

import pytest

import tunesift
from support.gregorio import notes_by_gregorio
from support.running import read_one
from tunesift.model.melody.examples import spelt_names
from tunesift.model.melody.lyrics import NEUME, units
from tunesift.readers.chant.latin import syllables

SHEET = "id,incipit,mode,full_text,volpiano\nc1,Ave Maria,1,Ave Maria | Euouae,{}\n"
AVE = "1---f--c-d---dh-ij--h--j---3---hg---4---h--h--g--f--g--h---3"


def gabc(folder, body):
    return read_one(folder, "a.gabc", f"name: A;\nmode: 1;\n%%\n{body}").tunes[0]


def names(tune):
    return " ".join(spelt_names(tune.melody, 99))


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("(c4) a(dj) (f3) b(h) (c3) c(h)", "D4 C5 F4 C5"),
        ("(c4) a(ixi)b(i) c(i) d(ixi,i)", "B♭4 B♭4 B4 B♭4 B4"),
        ("(cb3) a(g) b(gyg)", "B♭4 B4"),
        ("(c4) a(gvv) b(hsss) c(-fw!g_[oh:h]G0F~) (g+) (z0)", "G4 G4 A4 A4 A4 F4 G4 G4 F4"),
        ("(c4) a(g|vi) <v>(</v>b(h) % c(j)", "G4 A4"),
    ],
)
def test_gabc_pitches(tmp_path, body, notes):
    assert names(gabc(tmp_path, body)) == notes


def test_gabc_units_rubrics_and_differentia(tmp_path):
    tune = gabc(
        tmp_path,
        "(c4) Al(d)le(ef/g!h) *(,) <i>ij.</i>(fd) (::) <i>Ps.</i> C<sp>ae</sp>(h)li.(hg) (::) "
        "<eu>E(h) u(h) o(g) u(f) a(gh) e.</eu>(g) (::)",
    )
    melody = tune.melody
    assert [len(own) for own in units(melody.boundaries, NEUME)] == [1, 2, 2, 2, 1, 2]
    assert (melody.text, melody.phrases) == ("Alle Cæli.", (0, 5, 7))
    assert (tune.header["differentia"], melody.key.name) == (("A A G F GA G",), "D")


@pytest.mark.parametrize(("body", "problem"), [("a(g)", "clef"), ("(c4) a(g b(h)", "never closed")])
def test_a_fault_in_gabc_has_its_line(tmp_path, body, problem):
    with pytest.raises(tunesift.InputError, match=f"5.*{problem}"):
        gabc(tmp_path, f"\n{body}")


@pytest.mark.skipif(not shutil.which("gregorio"), reason="needs gregorio")
def test_real_gabc_has_the_pitches_that_gregorio_reads(data):
    for file in sorted(data.glob("tunes/gabc/*.gabc"))[::20]:
        pitches = tunesift.notes(file).tunes[0].melody.pitches
        assert pitches == tuple(pitch for pitch, _ in notes_by_gregorio(file))[: len(pitches)]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_sheets_volpiano_is_a_tune_with_its_labels(tmp_path, separator):
    (tmp_path / "chants.csv").write_text(
        SHEET.format(AVE + "\nc2,None,2,,").replace(",", separator)
    )
    result = tunesift.notes(tmp_path)
    (record,), (tune,) = result.as_records(), result.tunes
    assert names(tune) == "F4 C4 D4 D4 A4 B♭4 A4 B♭4 A4 G4"
    assert [*filter(None, record["syllables"])] == ["A", "ve", "Ma", "ri", "a"]
    assert (record["labels"], record["title"], record["tonic"]) == (
        {"mode": ["1"]},
        "Ave Maria",
        "G",
    )
    assert (tune.header["differentia"], record["rhythm"]) == (("A A G F G A",), "absent")
    assert [own.message for own in result.warnings] == ["rows with no melody are left out: 1"]


def test_a_row_that_is_no_volpiano_is_skipped_with_its_line(tmp_path):
    result = read_one(tmp_path, "a.csv", SHEET.format(AVE + "\nc2,Odd,2,,1---g-t--h"))
    assert (len(result.tunes), result.skipped[0].line) == (1, 3)


@pytest.mark.parametrize(
    "word",
    [
        "al-le-lu-ia",
        "al-le-lu-ya",
        "quo-ni-am",
        "cae-lum",
        "Is-ra-el",
        "san-guis",
        "pro-phe-ta",
        "Ihe-sus",
        "cu-i",
        "cui",
    ],
)
def test_latin_is_parted_as_its_melody_is(word):
    assert "-".join(syllables(word.replace("-", ""), word.count("-") + 1)) == word


@pytest.mark.parametrize(
    ("name", "content", "rhythm"),
    [
        ("a.abc", "X:1\nM:none\nK:C\nDFGAGFG2|AGFEFGAG|FED2|", "absent"),
        ("b.abc", "X:1\nK:C\nD0F0E0D0|", "absent"),
        ("a.krn", "**kern\nd\nf\ne\nd\n*-", "absent"),
        ("c.abc", "X:1\nK:C\nDFGAGF|AGFEFG|AGFEFD|", "measured"),
        ("d.abc", "X:1\nM:none\nK:C\nD2FGAGFG2|AG3FEFGAG|FED2|", "measured"),
    ],
)
def test_a_melody_typed_with_no_rhythm_has_none_and_its_final_for_a_tonic(
    tmp_path, name, content, rhythm
):
    (record,) = read_one(tmp_path, name, content).as_records()
    assert (record["rhythm"], record["tonic"]) == (rhythm, "D" if rhythm == "absent" else "C")


def test_a_last_section_with_its_own_words_is_no_differentia(tmp_path):
    kyrie = "1---h--h--h---g--f--gh--h---4---k--k---j--h--g--h---4---h--g--f---e--f--e--d---4"
    sheet = tmp_path / "chants.csv"
    sheet.write_text(
        f"Incipit,Melodie,Full text (MS spelling)\nKyrie,{kyrie},Kyrie eleison Christe eleison Kyrie eleison"
    )
    tunesift.add(kb := tmp_path / "kb.ttl", sheet)
    (hit,) = tunesift.search(kb, text="christe eleison kyrie")
    assert hit.score == 1
    assert tunesift.search(kb, "1-h-g-f-e-f-e-d")[0].id == hit.id


@pytest.mark.parametrize(
    "ending",
    [
        "S{ae}(h)cu(h)ló(g)rum.(f) A(gh)men.(g) (::)",
        "E(h) u(h) o(g) u(h) a(f) e.(e) (::) vel: E(h) u(h) o(g) u(h) a(f) e.(ef) (::)",
    ],
)
def test_every_psalm_ending_is_taken_off(tmp_path, ending):
    assert names(gabc(tmp_path, f"(c4) Di(d)xit(f) (::) {ending}")) == "D4 F4"
