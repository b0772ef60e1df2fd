import mir_eval
import numpy as np
import pytest
import soundfile

import tunesift
from support import open_sound
from support.running import column, run_json
from support.sounds import RATE, music
from tunesift.audio.outliers.forms import is_complete
from tunesift.audio.signal.features import analyse
from tunesift.model.form import form_of


def table(folder, rows):
    lines = [
        "title,artist,tempo,loudness,duration,form",
        *(",".join(map(str, row)) for row in rows),
    ]
    (folder / "table.csv").write_text("\n".join(lines))
    tunesift.add(folder / "kb.ttl", folder / "table.csv")
    return folder / "kb.ttl"


def usual(artist, tempo=120, loudness=-8):
    random = np.random.default_rng(tempo)
    return [
        (
            f"{artist} {tempo} {n}",
            artist,
            tempo + random.normal(0, 3),
            loudness + random.normal(0, 0.7),
            200,
            "ABABCB",
        )
        for n in range(12)
    ]


def categories(kb, **options):
    return {v.title: v.category for v in tunesift.outliers(kb, **options).verdicts if v.outlier}


def test_each_outlier_gets_its_category_and_hermit_infers_the_genuine(tmp_path):
    odd = [
        ("<Ballad>", "A", 75, -25, 200, "ABAB"),
        ("Doubled", "A", 241, -8, 200, ""),
        ("Opening", "A", 120, -8, 20, ""),
        ("Suite", "A", 120, -8, 200, "a|b|c|d|e|f|g|h|i"),
        ("Zero", "Small", 0, -8, 200, ""),
    ]
    kb = table(tmp_path, [*usual("A"), *usual("B", 76, -24), *usual("C", 100), *odd])
    assert categories(kb) == {
        "<Ballad>": "genuine",
        "Doubled": "error",
        "Opening": "intro",
        "Suite": "genuine",
        "Zero": "error",
    }
    ballad = next(r for r in run_json("outliers", kb) if r["title"] == "<Ballad>")
    assert ballad["resembles"] == "B"
    assert ballad["reasons"][0].startswith("much quieter")
    assert {row["title"] for row in tunesift.query(kb, "genuine-outliers").rows} == {
        "<Ballad>",
        "Suite",
    }
    assert len(tunesift.query(kb, "outliers").rows) == 5
    assert not tunesift.reason(kb).differences
    page = (
        tunesift.report(kb, out=tmp_path / "site", keep="ids").parent / "recordings" / "1-a.html"
    ).read_text()
    assert "&lt;Ballad&gt;" in page
    assert "Form: A B A B C B" in page
    assert "says nothing of whether the recording is authentic" in page
    tunesift.remove(kb, ballad["id"])
    assert not column(
        kb, "SELECT ?r { VALUES ?c { ts:GenuineOutlier ts:Distinct ts:Verdict } ?r a ?c }"
    )


def test_a_group_that_is_too_small_to_compare_is_counted_whole(tmp_path):
    kb = table(tmp_path, [*usual("A"), *usual("Few", 90)[:3], ("Zero", "Few", 0, -8, 200, "")])
    tunesift.outliers(kb)
    overview = tunesift.report(kb, out=tmp_path / "site").read_text("utf-8")
    assert "1 outlier in 4 recordings; 3 not compared" in overview


def test_two_styles_are_no_outliers_and_small_groups_are_only_named(tmp_path):
    result = tunesift.outliers(
        table(
            tmp_path,
            [*usual("A"), *usual("A", 70, -20)[:4], *usual("B")[:3], ("Far", "B", 30, -40, 99, "")],
        )
    )
    assert result.too_small == ["B"]
    assert len(result.verdicts) == 20
    assert not any(verdict.outlier for verdict in result.verdicts)


def test_the_papers_definition(tmp_path):
    odd = [
        ("Far", "A", 75, -25, 200, "ABABCB"),
        ("Far and unfinished", "A", 76, -25, 200, "ABC"),
        ("Own form", "A", 120, -8, 200, "verse chorus verse chorus"),
    ]
    kb = table(tmp_path, [*usual("A"), *odd])
    assert categories(kb, method="kmeans", clusters=2) == {"Far": "genuine", "Own form": "genuine"}
    assert categories(kb, method="kmeans", clusters=2, min_cluster=2, form_share=0) == {}
    assert [is_complete(form_of(form)) for form in ("A", "AAA", "ABA", "ABAB", "ABCBC")] == [
        False,
        False,
        False,
        True,
        True,
    ]


def test_a_row_of_numbers_in_the_wrong_columns_is_named(tmp_path):
    (tmp_path / "t.csv").write_text(
        "\n".join(
            [
                "title,duration,tempo,loudness,key",
                *(f"s{n},{200 + n}.5,{90 + n}.5,-{n}.5,{n % 12}" for n in range(40)),
                "odd,22050,1,3,904.8",
            ]
        )
    )
    assert [
        notice.line for notice in tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.csv").skipped
    ] == [42]


def test_noise_among_recordings_is_called_noise(tmp_path):
    random = np.random.default_rng(5)
    (band := tmp_path / "band").mkdir()
    for number in range(7):
        soundfile.write(band / f"song{number}.wav", open_sound.solo(random, 12), RATE)
    soundfile.write(band / "hiss.wav", 0.1 * random.standard_normal(12 * RATE), RATE)
    tunesift.add(tmp_path / "kb.ttl", tmp_path, label={"artist": "folder"})
    assert categories(tmp_path / "kb.ttl")["hiss"] == "noise"


@pytest.mark.parametrize("seed", range(3))
def test_an_assembled_song_gets_its_form(seed):
    pieces = [
        music(style, 0, 45, root)
        for style, root in (("Air", 60), ("Reel", 65), ("March", 51), ("Reel", 46))
    ]
    song, labels, spans = open_sound.assembled(pieces, np.random.default_rng(seed))
    form = analyse([song]).form
    edges = [section.start for section in form] + [spans[-1, 1]]
    assert (
        mir_eval.segment.pairwise(
            spans, labels, np.column_stack([edges[:-1], edges[1:]]), [s.label for s in form]
        )[2]
        > 0.8
    )


def test_a_paper_never_shows_one_questions_outliers_under_another(tmp_path):
    kb = table(tmp_path, [*usual("A"), *usual("B", 80), ("Odd", "A", 200, -30, 200, "ABABCB")])
    verdicts = tunesift.outliers(kb).verdicts
    assert all(own.reasons for own in verdicts)
    tunesift.add(kb, label="form")
    tunesift.outliers(kb, by="form")
    ids = {own.dimension: own.question.id for own in tunesift.info(kb).analyses}
    with pytest.raises(tunesift.InputError, match="a later question has replaced"):
        tunesift.paper(kb, tmp_path / "a.tex", question=ids["artist"])
    text = tunesift.paper(kb, tmp_path / "b.tex", question=ids["form"]).read_text("utf-8")
    assert ("Recordings that stand out within their form" in text, "unusual music" in text) == (
        True,
        True,
    )
