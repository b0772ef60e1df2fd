"""Steps, taking them back, and a history that is lost."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import tunesift
from support import histories, owl_api
from support.corpora import append_turtle, write_book
from support.histories import statements
from support.running import column, counts, run, run_json
from tunesift.errors import InputError, UsageError
from tunesift.kb.file.storage import history_of
from tunesift.kb.rdf.patch import Patch
from tunesift.support import limits

NOTES = "SELECT ?note { ?x ts:id [] ; rdfs:comment ?note } ORDER BY ?note"


def found(kb):
    return [
        (f.class_label, f.notation, f.in_class) for r in tunesift.info(kb).runs for f in r.findings
    ]


def is_as_it_was(kb, earlier):
    return not Patch.of_meaning(earlier, statements(kb))


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return histories.write_start(tmp_path_factory.mktemp("start"))


@pytest.mark.parametrize("seed", range(3))
def test_random_histories_lose_no_decision_and_can_be_undone_whole(start, tmp_path, seed):
    assert histories.run_history(start, tmp_path, seed)["queries"]


def test_a_removal_is_listed_undone_and_done_again(small):
    before, findings = statements(small), found(small)
    assert "tunesift undo" in run("remove", small, "tunes-1", "tunes-2").stderr
    removed = statements(small)
    last = run_json("history", small)[-1]
    assert list(last) == ["step", "when", "command", "summary", "undone"]
    assert last["summary"].startswith("Removed Tune 1 and Tune 2; withdrew the findings by genre")
    assert last["command"] == f"tunesift remove {small} tunes-1 tunes-2"
    assert f"tunesift undo {small} 4" in run("undo", small).stderr
    assert (is_as_it_was(small, before), found(small)) == (True, findings)
    assert [step.undone for step in tunesift.history(small)] == [False, False, True, False]
    with pytest.raises(UsageError, match="to bring it back, undo step 4"):
        tunesift.undo(small, 3)
    tunesift.undo(small, 4)
    assert is_as_it_was(small, removed)


def test_an_earlier_step_is_undone_unless_a_later_one_rests_on_it(small, tmp_path):
    tunesift.add(small, write_book(tmp_path / "new.abc", (1, "New", "CDEF GABc")))
    tunesift.label(small, "new", {"genre": "Reel"})
    tunesift.label(small, "tunes-2", {"genre": "Reel"})
    text = small.read_bytes()
    with pytest.raises(InputError, match="step 3 cannot be undone, since step 4 rests on it"):
        tunesift.undo(small, 3)
    assert small.read_bytes() == text
    tunesift.undo(small, 4)
    tunesift.undo(small, 3)
    assert counts(small) == {"Dance": 70, "Jig": 19, "Slide": 20, "Reel": 31}


def test_undoing_an_earlier_question_keeps_the_later_one(small):
    tunesift.traits(small, by="genre", trait="range")
    tunesift.undo(small, 2)
    assert {own.kind for own in tunesift.info(small).analyses} == {"families", "traits"}


@pytest.mark.parametrize(
    ("decide", "take_back"),
    [
        (("label", "tunes-1", "genre=Reel"), ("label", "tunes-1", "--undo", "genre")),
        (("label", "tunes-1", "--confirm", "genre"), ("label", "tunes-1", "--undo", "genre")),
        (
            ("families", "--join", "tunes-1", "tunes-2"),
            ("families", "--undo", "tunes-1", "tunes-2"),
        ),
    ],
)
def test_taking_a_decision_back_brings_back_what_it_withdrew(small, decide, take_back):
    tunesift.suspects(small)
    queries = (
        "SELECT * { ?tune a ?concept . [] ts:concept ?concept }",
        "SELECT * { ?s a ts:Suspect }",
    )
    before = found(small), [histories.answer(small, query) for query in queries]
    assert run(decide[0], small, *decide[1:]).returncode == 0
    tunesift.add(small, title="In between")
    assert "Back again" in run(take_back[0], small, *take_back[1:]).stderr
    assert (found(small), [histories.answer(small, query) for query in queries]) == before
    assert {own.state for own in tunesift.info(small).analyses} == {"current"}


def test_an_edit_in_another_program_is_a_step(small):
    before = statements(small)
    append_turtle(small, ':tune_tunes-1 rdfs:comment "Heard in Ennis" .')
    text = small.read_bytes()
    assert (
        tunesift.history(small)[-1].summary == "Saved the file, and so changed your notes on Tune 1"
    )
    assert small.read_bytes() == text
    tunesift.label(small, "tunes-2", {"genre": "Reel"})
    tunesift.undo(small, 3)
    assert (column(small, NOTES), counts(small)["Reel"]) == ([], 31)
    tunesift.undo(small)
    assert is_as_it_was(small, before)


def test_a_stale_save_through_the_owl_api_loses_nothing(small, tmp_path, caplog):
    shutil.copy(small, opened := tmp_path / "opened.ttl")
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    tunesift.families(small, ["tunes-2", "tunes-3"], join=True)
    tunesift.rerun(small)
    decided, findings = statements(small), found(small)
    append_turtle(opened, ':tune_tunes-1 rdfs:comment "First", "Kept" .')
    owl_api.resave(opened, small)
    assert (column(small, NOTES), found(small)) == (["First", "Kept"], findings)
    assert "opened it before your last 3 steps" in caplog.text
    patch = Patch.of_meaning(decided, statements(small))
    assert (patch.removed, patch.size) == ({}, 2)
    # The program has not reloaded, and its user changes the note.
    opened.write_text(opened.read_text("utf-8").replace('"First"', '"Second"'), "utf-8")
    owl_api.resave(opened, small)
    assert (column(small, NOTES), counts(small)["Reel"]) == (["Kept", "Second"], 31)


def test_a_copy_that_is_put_back_stands(small):
    text = small.read_bytes()
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    small.write_bytes(text)
    assert counts(small)["Reel"] == 30
    assert tunesift.history(small)[-1].summary.startswith("Put an earlier copy back")
    tunesift.undo(small)
    assert counts(small)["Reel"] == 31


def _delete(folder, other):
    shutil.rmtree(folder)


def _swap(folder, other):
    shutil.rmtree(folder)
    shutil.copytree(history_of(other), folder)


def _garble(folder, other):
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes()[7:])


@pytest.mark.parametrize(
    ("harm", "words"), [(_delete, "is missing"), (_swap, "another file"), (_garble, "is damaged")]
)
def test_a_lost_history_costs_only_the_past(small, songs_folder, caplog, harm, words):
    findings = found(small)
    harm(history_of(small), songs_folder / "kb.ttl")
    assert (list(tunesift.history(small)), words in caplog.text) == ([], True)
    caplog.clear()
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    assert words in caplog.text
    tunesift.undo(small)
    assert found(small) == findings
    with pytest.raises(InputError, match="no step left"):
        tunesift.undo(small)


def test_a_damaged_file_is_put_right_by_undo(small):
    before, text = statements(small), small.read_bytes()
    small.write_bytes(broken := text[: len(text) // 2] + b"\n<<<<<<< HEAD\n")
    assert "tunesift undo" in run("info", small).stderr
    assert run("undo", small).returncode == 0
    assert (is_as_it_was(small, before), small.with_name("kb-damaged.ttl").read_bytes()) == (
        True,
        broken,
    )


def test_forgetting_leaves_nothing_of_what_was_removed(small, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNESIFT_CACHE", str(tmp_path / "cache"))
    tunesift.add(small, book := write_book(tmp_path / "x.abc", (1, "Informant", "CDEF GABc")))
    tunesift.query(small, "tunes")
    tunesift.remove(small, "x")
    book.unlink()
    assert len(tunesift.history(small, forget=True)) == 4
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in files if b"nformant" in file.read_bytes()] == []
    assert [file.stat().st_size < 1000 for file in history_of(small).glob("*.step")] == [True]


def test_the_oldest_steps_go_past_the_limit(small, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_STEPS", 4)
    for number in range(6):
        tunesift.add(small, title=f"Title {number}")
    assert [step.step for step in tunesift.history(small)] == [5, 6, 7, 8]
    tunesift.undo(small)
    assert 'dcterms:title "Title 4"' in small.read_text("utf-8")


def test_the_same_input_gives_the_same_bytes(small_folder, tmp_path):
    texts = set()
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        shutil.copy(small_folder / "tunes.abc", folder)
        script = "import tunesift as t; t.add('kb.ttl', 'tunes.abc'); t.mine('kb.ttl')"
        subprocess.run(
            [sys.executable, "-c", script],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
        )
        texts.add(re.sub(rb'"[^"]*"\^\^xsd:date', b"", (folder / "kb.ttl").read_bytes()))
    assert len(texts) == 1


def test_a_correction_derives_nothing_afresh(small, monkeypatch):
    from tunesift.kb.reasoning import derivations
    from tunesift.kb.sparql import store

    tunesift.query(small, "tunes")
    monkeypatch.setattr(derivations, "entail", None)
    monkeypatch.setattr(store.Stores, "_lacking", None)
    tunesift.label(small, "tunes-1", {"genre": "Reel", "place": "Kerry"})
    assert len(column(small, "SELECT ?t { ?t a :Tunes_genre_reel }")) == 31
    tunesift.undo(small)
    assert len(column(small, "SELECT ?t { ?t a :Tunes_genre_reel }")) == 30


def test_a_deleted_file_can_be_had_again_even_after_another_took_its_name(small, tmp_path):
    before = statements(small)
    small.unlink()
    assert "tunesift undo" in run("info", small).stderr
    done = run("add", small, write_book(tmp_path / "new.abc", (1, "New", "CDEF GABc")))
    earlier = small.with_stem("kb-earlier")
    assert f"tunesift undo {earlier}" in done.stderr
    tunesift.undo(earlier)
    assert (is_as_it_was(earlier, before), len(tunesift.history(earlier))) == (True, 2)


def test_a_damaged_copy_in_the_history_is_noticed_and_replaced(small, caplog):
    append_turtle(next(history_of(small).glob("*.copy")), "x")
    assert (len(tunesift.history(small)), "is damaged" in caplog.text) == (2, True)
    tunesift.add(small, title="Mine")
    before = statements(small)
    small.unlink()
    tunesift.undo(small)
    assert is_as_it_was(small, before)
