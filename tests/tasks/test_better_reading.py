"""Tunes that were stored when their files were read less well."""

import re
from contextlib import contextmanager

import pytest

import tunesift
from support.corpora import append_turtle
from support.running import column

JUMP = "X:1\nR:air\nM:2/4\nL:1/4\nK:C\nC!breath!D|E!fine!F||!breath!GA|B!D.C.!c|]\n\n"
LINES = "X:2\nT:Lines\nM:2/4\nL:1/4\nK:C\nCE | Gc\nBG | EC\nDF | C2\n"
THRU = "**kern\n*thru\n*M2/4\n{4c\n4d}\n=:|!\n{4c\n4d}\n=:|!\n{2e}\n==\n*-\n"


@contextmanager
def reading_as_before():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tunesift.readers.jumps._span", lambda *_: None)
        patch.setattr("tunesift.readers.abc.song_lines._divided", lambda bar, *_: [bar])
        patch.setattr(
            "tunesift.readers.kern.spines.as_expanded",
            lambda bars: [bars[0], bars[0], bars[1], *bars[1:]],
        )
        yield


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "tunes").mkdir()
    (tmp_path / "tunes" / "book.abc").write_text(JUMP + LINES)
    (tmp_path / "tunes" / "thru.krn").write_text(THRU)
    with reading_as_before():
        tunesift.add(tmp_path / "kb.ttl", tmp_path / "tunes")
    return tmp_path / "kb.ttl"


def melodies(kb):
    return {tune.id: tune.melody for tune in tunesift.notes(kb).tunes}


@pytest.mark.parametrize("is_edited", [False, True])
def test_they_keep_their_ids_and_the_users_work_when_added_again(kb, tmp_path, is_edited):
    before = melodies(kb)
    for tune in before:
        tunesift.label(kb, tune, {"genre": f"Kind of {tune}"}, new=True)
        append_turtle(kb, f':tune_{tune} rdfs:comment "On {tune}." .')
    if is_edited:
        for file in (tmp_path / "tunes").iterdir():
            file.write_text(file.read_text() + "\n")
    tunesift.add(kb, tmp_path / "tunes")
    after = melodies(kb)
    assert after.keys() == before.keys()
    assert all(after[tune] != before[tune] for tune in before)
    for tune in after:
        work = f'[] ts:id "{tune}" ; rdfs:comment "On {tune}." ; ts:hasGenre/skos:prefLabel ?g'
        assert column(kb, f"SELECT ?g {{ {work} }}") == [f"Kind of {tune}"]


def test_those_stored_with_no_phrases_get_their_marks_and_keep_their_notes(kb, caplog):
    before = melodies(kb)
    text, removed = re.subn(r'\s*ts:phrase(Starts|sFrom) "\w[^"]*" ;', "", kb.read_text("utf-8"))
    assert removed >= 6
    kb.write_text(text, "utf-8")
    after = melodies(kb)
    assert after == before
    assert {tune: (own.phrases, own.phrases_from) for tune, own in after.items()} == {
        "book-1": ((0, 2, 5), "marks"),
        "book-2": ((0, 4, 8), "marks"),
        "thru": ((0, 2, 4, 6, 8), "marks"),
    }
    assert "phrase marks" not in caplog.text
