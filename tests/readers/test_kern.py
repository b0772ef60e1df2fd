import pytest

from support.running import read_one
from tunesift import InputError
from tunesift.model.melody.examples import spelt_names


def kern(folder, text, **options):
    """Rows are parted by ` / ` and spines by `,`."""
    rows = text.replace(" / ", "\n").replace(", ", "\t")
    return read_one(folder, "a.krn", rows + "\n", **options)


def names(*arguments, **options):
    return " ".join(spelt_names(kern(*arguments, **options).tunes[0].melody, 99))


ENSEMBLE = (
    '**kern, **kern, **text, **kern / *I"Bass, *I"Voice, *, *clefX / 2C, 4e, a, 2aa / ., 4f, bed, . / '
    "=2, =2, =2, =2 / 2D, 2g, 4c, 2aa / *-, *-, *-, *-"
)


def test_the_melody_is_the_highest_spine_that_is_no_drum_or_text(tmp_path):
    assert names(tmp_path, ENSEMBLE) == "E4 F4 G4"
    assert (
        names(tmp_path, ENSEMBLE, voice="bass") == names(tmp_path, ENSEMBLE, voice="1") == "C3 D3"
    )


@pytest.mark.parametrize(
    ("text", "played"),
    [
        ("**kern / 4CC# / 4bb-- / 4en / 8qa / 4r / 4ddr", "C♯2 B♭♭5 E4"),
        ("**kern / 4c / *^ / 4d, 4a / *^, * / 4e, 4f, 4b / *v, *v, *v / 4c", "C4 A4 B4 C4"),
        ("**kern, **kern / 4C, 4c / *x, *x / 4d, 4D", "C4 D4"),
        ("**kern / 4C / *+ / *, **kern / 4D, 2dd", "D5"),
        ("**kern / *>[A,B,A] / *>norep[A,B] / *>A / 4c / =:|! / *>B / 4d", "C4 D4 C4"),
        ("**kern / 4c / =1!|: / 4d / =2:|! / 4e / ==:|!", "C4 D4 D4 E4 E4"),
        ("From: a friend / a bad day / **kern / !a / 4c / *- / trailing words", "C4"),
        ("**kern, **text / 4c, a / 4d / 4e  b", "C4 D4 E4"),
    ],
)
def test_notes(tmp_path, text, played):
    assert names(tmp_path, text) == played


@pytest.mark.parametrize(
    ("rows", "played"),
    [
        ("*thru / *>[A,A] / *>A / 4c / =:|! / *>A / 4c / =:|!", "C4 C4"),
        ("*thru / *>A / 4c / *>1 / 4d / =:|! / *>A / 4c / *>2 / 4e", "C4 D4 C4 E4"),
        ("4c / !LO:TX:a:t=Fine / =|| / 4d / !!LO:TX:b:rj:t=D.C. al fine / ==", "C4 D4 C4"),
        ("4c / = / !LO:TX:t=[segno] / 4d; / =|| / 4e / == / !! Dal segno", "C4 D4 E4 D4"),
        ("4c / !To Coda / = / 4d / !D.C. al Coda / = / *>Coda / 4e", "C4 D4 C4 E4"),
        ("*>[A,B,A] / *>A / 4c / !Fine / = / *>B / 4d / !D.C. / ==", "C4 D4 C4"),
        ("4c / !! The source has no D.C. at this place / ==", "C4"),
    ],
)
def test_expanded_data_and_jumps(tmp_path, rows, played):
    assert names(tmp_path, f"**kern / {rows}") == played
    assert not kern(tmp_path, f"**kern / {rows}").warnings


def test_titles_clefs_tempos_and_bar_lines_are_kept(tmp_path):
    rows = "*clefGv2 / *MM72 / *M2/0 / 00c / =2|| / *clefF4 / 00d / =3- / *MM90.5 / 00e / =="
    (tune,) = kern(tmp_path, f"!!!OTA: B / !!!OTL: A / !!!OTL@EN: C / **kern / {rows}").tunes
    assert (tune.title, tune.header["title"]) == ("A", ("A", "C", "B"))
    assert (tune.melody.clefs, str(tune.melody.metre)) == (((0, "G2-8"), (1, "F4")), "4/1")
    assert tune.melody.tempos == ((0, 72), (2, 90.5))
    assert [line for _, (line,) in tune.melody.bar_signs] == ["double", "invisible", "final"]


@pytest.mark.parametrize("row", ["*S/ossia", "*Mfree", "4h", "!!!filter: transpose -t M2"])
def test_what_may_change_the_melody_and_is_not_followed_is_reported(tmp_path, row):
    (warning,) = kern(tmp_path, f"**kern / *staff1 / *met(c) / *8va / {row} / 4c").warnings
    assert (warning.line, row[-2:] in warning.message) == (5, True)


def test_durations_and_ties(tmp_path):
    (tune,) = kern(tmp_path, "**kern / 0c / 4..d / 12e / 3%2f / [4g / = / 4g_ / 8g] / 4g").tunes
    assert list(map(str, tune.melody.durations)) == ["8", "7/4", "1/3", "8/3", "5/2", "1"]


def test_labels_come_from_any_reference_record(tmp_path):
    text = "!!!OTL@@GA: Port / !!!AGN: Jig; Dance / **kern / *k[f#c#] / *e:dor / *M6/8 / 4c / *- / !!!ARE: Éire; Clare / !!!SCL2: Breathnach"
    (record,) = kern(tmp_path, text, label={"collector": "SCL"}).as_records()
    assert (record["title"], record["key"], record["metre"]) == ("Port", "E dorian", "6/8")
    assert record["labels"] == {
        "genre": ["Jig", "Dance"],
        "place": ["Éire > Clare"],
        "collector": ["Breathnach"],
    }


def test_several_pieces_in_one_file(tmp_path):
    tunes = kern(
        tmp_path, "!!!OTL: A / **kern / 4c / *- / !!!AGN: x / !!!OTL: B / **kern / 4d / *-"
    ).tunes
    assert [(t.title, t.header.get("genre"), t.melody.pitches) for t in tunes] == [
        ("A", ("x",), (60,)),
        ("B", None, (62,)),
    ]


def test_a_section_that_the_list_omits_is_reported(tmp_path):
    assert "section B" in kern(tmp_path, "**kern / *>[A] / *>A / 4c / *>B / 4d").warnings[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("**kern, **kern / 4c", "line 2: the line has 1 columns"),
        ("**kern / c / 4d", "line 2: .* no duration"),
        ("**text / a", "no \\*\\*kern"),
    ],
)
def test_faults_are_located(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        kern(tmp_path, text)
