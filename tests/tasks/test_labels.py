import io

import openpyxl
import pytest

import tunesift
from support.corpora import abc_tune
from support.running import counts
from tunesift import InputError

SHEET = 'file,genre,place\na.abc,Bourrée,Éire > Clare\nb.abc,"jig; reel",Köln\n'
OUTLINE = "Dance\n  Jig = double jig, port\n  Bourrée\n  Reel\n"


def build(folder, sheet=SHEET, outline=OUTLINE, name="s.csv"):
    folder.mkdir(exist_ok=True)
    (folder / "a.abc").write_text(abc_tune(1, "CD", R="air"))
    (folder / "b.abc").write_text(abc_tune(1, "CE"))
    for file, content in ((name, sheet), ("g.txt", outline)):
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    tunesift.add(
        folder / "kb.ttl", folder, labels=folder / name, taxonomy={"genre": folder / "g.txt"}
    )
    return tunesift.export(folder / "kb.ttl", folder / "all.ttl", keep="all").read_text("utf-8")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    text = build(folder)
    assert counts(folder / "kb.ttl") == {"Dance": 2, "Jig": 1, "Reel": 1, "Bourrée": 1}
    return text


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: f"Tunes of the archive\n\n{text}",
    "blank-rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "semicolons": lambda text: text.replace(",", ";"),
}


@pytest.mark.parametrize("way", SAVED)
def test_sheets_and_outlines_as_people_save_them(tmp_path, clean, way):
    assert build(tmp_path, SAVED[way](SHEET), SAVED[way](OUTLINE)) == clean


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("s.tsv", SHEET.replace(",", "\t")),
        (
            "s.csv",
            "sep=,\n" + SHEET.replace("file,genre", " File Name , GENRE").replace("a.abc", "A.ABC"),
        ),
        ("s.csv", SHEET.replace("a.abc", "C:\\Tunes\\a.abc").replace("b.abc", "b")),
        ("s.csv", SHEET.replace("file", "id").replace(".abc", "")),
        (
            "s.xlsx",
            workbook(
                [
                    ["Labels"],
                    [],
                    ["file", "genre", "place"],
                    ["a.abc", "Bourrée", "Éire > Clare"],
                    ["b.abc", "jig\nreel", "Köln"],
                ]
            ),
        ),
    ],
    ids=["tsv", "case", "paths", "ids", "xlsx"],
)
def test_other_forms_of_a_sheet(tmp_path, clean, name, sheet):
    assert build(tmp_path, sheet, name=name) == clean


@pytest.mark.parametrize(
    "outline",
    [
        OUTLINE.replace("  ", "\t"),
        OUTLINE.replace("  ", "  - "),
        "Dance;\n;Jig = double jig, port\n;Bourrée\n;Reel\n",
    ],
    ids=["tabs", "bullets", "cells"],
)
def test_other_forms_of_an_outline(tmp_path, clean, outline):
    assert build(tmp_path, outline=outline) == clean


def labelled(folder, *headers, sheet=None, **options):
    (folder / "t.abc").write_text(
        "".join(abc_tune(n, "CD", **h) for n, h in enumerate(headers, 1)), "utf-8"
    )
    if sheet:
        (folder / "s.csv").write_text(sheet, "utf-8")
    return tunesift.add(
        folder / "kb.ttl", folder / "t.abc", labels=sheet and folder / "s.csv", **options
    )


def test_spellings_of_one_label_are_one(tmp_path):
    genres = [
        "Slip jig",
        "SLIP  JIG",
        "slipjig",
        "Slip jig]",
        "Bourrée",
        "Bourre\u0301e",
        "???",
        "n/a",
    ]
    labelled(tmp_path, *({"R": genre} for genre in genres))
    assert counts(tmp_path / "kb.ttl") == {"Slip jig": 4, "Bourrée": 2}


def test_places_of_one_name_stay_apart_and_short_paths_join_long_ones(tmp_path):
    places = [
        "Germany, Hesse, Frankfurt",
        "Europe, Germany, Brandenburg, Frankfurt",
        "Hesse",
        "Europe; Hesse; Kassel",
        "Frankfurt",
    ]
    result = labelled(tmp_path, *({"O": place} for place in places))
    assert counts(tmp_path / "kb.ttl", "place") == {
        "Europe": 4, "Germany": 4, "Hesse": 3, "Kassel": 1, "Brandenburg": 1,
        "Frankfurt (Hesse)": 1, "Frankfurt (Brandenburg)": 1, "Frankfurt": 1,
    }  # fmt: skip
    assert result.dimensions["place"].ambiguous == ["Frankfurt"]


def test_the_sheet_wins_unless_its_cell_is_blank(tmp_path):
    sheet = 'id,genre,collector\n1,Dance > Reel,"Sharp, Cecil"\n2,???,\n9,jig,\n'
    result = labelled(
        tmp_path,
        {"R": "jig"},
        {"R": "jig", "S": "MS"},
        {"R": "reel"},
        sheet=sheet,
        label=["collector", "source=S"],
    )
    kb = tmp_path / "kb.ttl"
    assert counts(kb) == {"Dance": 2, "Reel": 2, "jig": 1}
    assert (counts(kb, "collector"), counts(kb, "source")) == ({"Sharp, Cecil": 1}, {"MS": 1})
    assert (result.rows_without_tune[0].line, result.tunes_without_row) == (4, ["t-3"])


def test_a_stored_column_can_become_a_dimension_later(tmp_path):
    labelled(tmp_path, {}, {}, sheet="title,Mood\nTune 1,sad\nTune 2,glad\n")
    tunesift.add(tmp_path / "kb.ttl", label="mood")
    assert counts(tmp_path / "kb.ttl", "mood") == {"sad": 1, "glad": 1}
    with pytest.raises(InputError, match="no column or header field 'mod'"):
        tunesift.add(tmp_path / "kb.ttl", label="mod")


def test_rows_that_cannot_be_told_apart_are_reported_and_not_guessed(tmp_path):
    sheet = "title,genre\nSame,jig\nSame,reel\nOther,air\nLass, The,air\n"
    result = labelled(tmp_path, {"T": "Same"}, {"T": "Same"}, {"T": "Other"}, sheet=sheet)
    assert counts(tmp_path / "kb.ttl") == {"air": 1}
    assert sorted(notice.line for notice in result.warnings) == [2, 5]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("singer,genre\nNobody,jig\n", "no column headed"),
        ('title,genre\nTune 1,"jig\nx,y\n', "line 2: .*never closed"),
        ("title,genre\nx,jig\n", "no row matches"),
    ],
)
def test_a_useless_sheet_is_refused(tmp_path, sheet, message):
    with pytest.raises(InputError, match=message):
        labelled(tmp_path, {}, sheet=sheet)


def test_labels_outside_the_taxonomy_come_with_near_matches(tmp_path):
    (tmp_path / "g.txt").write_text("Dance\n  Hornpipe\n??? = Tod\n")
    result = labelled(
        tmp_path, {"R": "hornpype"}, {"R": "Hornpipe, Tod"}, taxonomy={"genre": tmp_path / "g.txt"}
    )
    assert [(u.name, u.tunes, u.near) for u in result.dimensions["genre"].unlisted] == [
        ("hornpype", 1, ("Hornpipe",))
    ]


@pytest.mark.parametrize("dimension", ["genre", "place"])
def test_the_printed_outline_can_be_handed_back(tmp_path, dimension):
    letter = "R" if dimension == "genre" else "O"
    names = ["A > Other", "B > Other", "A > C# = x", "B > #1 (a, b)", "A"]
    labelled(tmp_path, *({letter: name} for name in names))
    kb, text = tmp_path / "kb.ttl", tunesift.outline(tmp_path / "kb.ttl", dimension)
    before = counts(kb, dimension)
    assert "\nA  # 3\n" in text
    (tmp_path / "o.txt").write_text(text + "Unused\n", "utf-8")
    tunesift.add(kb, taxonomy={dimension: tmp_path / "o.txt"})
    assert counts(kb, dimension) == {**before, "Unused": 0}
