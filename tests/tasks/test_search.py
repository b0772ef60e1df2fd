"""`search`, and the ways of typing notes that it shares with `find`."""

import random

import pytest

import tunesift
from support.running import run, run_json
from support.variants import abc, book, remembered
from tunesift import UsageError

WANTED = "X:1\nT:Wanted\nM:4/4\nL:1/8\nK:G\nd4 B4|GFGA AAAd|cBAG E2D2|\n\n"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    others = (abc(*pair) for pair in book(families=0, singles=200).items())
    (folder / "book.abc").write_text("".join(others))
    (folder / "wanted.abc").write_text(WANTED)
    tunesift.add(folder / "kb.ttl", folder)
    return folder / "kb.ttl"


EXACT = [
    "G4 F#4 G4 A4 A4 A4 A4 D5",
    "g4, f♯4, g4, a4, a4, a4, a4, d5",
    "F4 E4 F4 G4 G4 G4 G4 C5",
    "G F# G A A A A D",
    "G-F#-G-A-A-A-A-D",
    "Bb A Bb C C C C F",
    "C H C D D D D G",
    "Es D Es F F F F Bb",
    "sol fa# sol la la la la re",
    "-1 +1 +2 0 0 0 +5",
    "[−1,1,2,0,0,0,5]",
    "67 66 67 69 69 69 69 74",
    "G^FGA AAAd",
    "K:G GFGA AAAd",
    "K:A dor G2F2 G2A2 | A2 A2 A2 d2",
    "X:1\nL:1/8\nK:G\nGFGA AAAd|",
    "F2 E2 F2 G2 G2 G2 G2 c2",
    [-1, 1, 2, 0, 0, 0, 5],
]


@pytest.mark.parametrize("typed", EXACT)
def test_search_and_find_take_the_same_ways_of_typing(kb, typed):
    hit = tunesift.search(kb, typed)[0]
    assert (hit.id, hit.score, hit.bar, hit.notes) == ("wanted", 1, 2, list(range(3, 11)))
    assert tunesift.find(kb, typed).pattern == "[-1,+1,+2,0,0,0,+5]"


@pytest.mark.parametrize(
    "typed", ["GFGA AAAd", "GFGAAAAD", "g f g a a a a d", "G4 F4 G4 A4 A4 A4 A4 D5"]
)
def test_a_search_supplies_the_key_signature_and_octaves(kb, typed):
    hit = tunesift.search(kb, typed)[0]
    assert (hit.id, hit.passage) == ("wanted", "G4 F♯4 G4 A4 A4 A4 A4 D5")


def test_find_says_what_it_assumes_and_takes_abc_in_other_viewpoints(kb):
    done = run("find", kb, "GFGA AAAd")
    assert "no key signature" in done.stderr and "tunesift search" in done.stderr
    assert tunesift.find(kb, "G3A B2", viewpoint="duration-ratio").pattern == "[1:3,2:1]"
    assert tunesift.find(kb, "K:G GFGA", viewpoint="scale-degree").pattern == "[1,7,1,2]"
    with pytest.raises(UsageError, match="tritone"):
        tunesift.find(kb, "C F B")


def test_wrong_missing_and_extra_notes_are_shown(kb):
    (row,) = run_json("search", kb, "K:G GFGB AAAd ecBG E2D2", "--top", 1)
    assert (row["id"], row["file"], row["title"], row["bar"]) == (
        "wanted",
        "wanted.abc",
        "Wanted",
        2,
    )
    assert row["passage"] == "G4 F♯4 G4 (A4) A4 A4 A4 D5 C5 B4 (A4) G4 E4 D4"
    assert row["query_notes"] == [1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13, 14]
    assert "Wanted" in run("search", kb, "-1", "+1", "+2", "0", "0", "0", "+5").stdout


def test_a_remembered_fragment_finds_its_tune(kb):
    rng = random.Random(0)
    for tune in rng.sample(tunesift.notes(kb).tunes[1:150], 40):
        assert tunesift.search(kb, remembered(tune.melody.pitches, rng), top=1)[0].id == tune.id


def test_each_tune_of_a_file_is_a_query_and_rhythm_settles_ties(tmp_path):
    tunes = {"even": "C2D2E2G2|", "long-short": "C3DE3G|", "short-long": "CD3EG3|"}
    for name, key in (("book", "C"), ("asked", "C transpose=2")):
        texts = (f"X:1\nT:{title}\nL:1/8\nK:{key}\n{music}\n\n" for title, music in tunes.items())
        (tmp_path / f"{name}.abc").write_text("".join(texts))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "book.abc")
    hits = tunesift.search(tmp_path / "kb.ttl", tmp_path / "asked.abc", top=1)
    assert [(hit.query, hit.title) for hit in hits] == [(title, title) for title in tunes]


@pytest.mark.parametrize(
    "typed", ["", "G A", "hello world", "+90 +90", "z4 z4", "A" * 30_000, "|||"]
)
def test_what_is_no_fragment_is_refused(kb, typed):
    with pytest.raises(UsageError):
        tunesift.search(kb, typed)
