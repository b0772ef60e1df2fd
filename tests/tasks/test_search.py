"""`search`, and the ways of typing notes that it shares with `find`."""

import random

import pytest

import tunesift
from support.running import run, run_json
from support.variants import abc, book, remembered, walk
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
    "B-4 A4 B-4 C5 C5 C5 C5 F5",
    "B-4-A4-B-4-C5-C5-C5-C5-F5",
    "B- A B- C C C C F",
    "G - F# - G - A - A - A - A - D",
    "GF#GA AAAd",
    "BbABbCCCCF",
    "B♭AB♭c cccf",
    "G2F#G A2AA A2d2",
    "F E♮ F G G G G C",
    "K:F B♮^AB♮^c cccf#",
    "sol fa# sol la la la la re'",
    "G, F#, G, A, A, A, A, D",
    "K:G|GFGA|AAAd",
    "M:C| K:G|GFGA AAAd",
    "8g 8f# 8g 8a 8a 8a 8a 8dd",
    "*M4/4 =1 4.B- 8A 4B- 4c =2 4c 4c 4c 4f 2r",
    [-1, 1, 2, 0, 0, 0, 5],
]


@pytest.mark.parametrize("typed", EXACT)
def test_search_and_find_take_the_same_ways_of_typing(kb, typed):
    hit = tunesift.search(kb, typed)[0]
    assert (hit.id, hit.score, hit.bar, hit.notes) == ("wanted", 1, 2, list(range(3, 11)))
    assert tunesift.find(kb, typed).pattern == "[-1,+1,+2,0,0,0,+5]"


@pytest.mark.parametrize(
    "typed",
    [
        "GFGA AAAd",
        "GFGAAAAD",
        "g f g a a a a d",
        "G4 F4 G4 A4 A4 A4 A4 D5",
        "F2 E2 F2 G2 G2 G2 G2 c2",
    ],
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


@pytest.mark.parametrize(
    ("typed", "read_as"),
    [
        ("G A B- C", "G A B♭ C (note names, in any octave)"),
        ("GABbC", "G A B♭ C (note names, in any octave)"),
        ("dBba g", "D5 B4 B5 A5 G5 (ABC)"),
        ("GFGA-AGd", "G4 F4 G4 A4 G4 D5 (ABC)"),
        ("G A H c", "G4 A4 B4 C5 (note names)"),
        ("G, A, B, c", "G4 A4 B4 C5 (note names)"),
        ("do re mi do'", "C4 D4 E4 C5 (note names)"),
        ("sol, do re", "G3 C4 D4 (note names)"),
        ("4g 8a 8b-", "G4 A4 B♭4 (kern)"),
        ("+2 0 -3", "+2 0 -3 (intervals in semitones)"),
    ],
)
def test_a_search_says_how_it_read_the_notes(kb, typed, read_as):
    assert f"Read as: {read_as}." in run("search", kb, typed).stderr


def test_a_search_names_the_other_reading_that_fits(kb):
    assert tunesift.search(kb, "GFGA AAAd").fits_as.endswith("A4 D5 (ABC with 1 sharp)")
    assert "fits it as: G4 F♯4" in run("search", kb, "GFGA AAAd").stderr
    assert tunesift.search(kb, "K:G GFGA AAAd").fits_as is None


def test_numbers_that_look_like_scale_degrees_get_advice(kb):
    for typed in ("1 2 3 5", "1,2,3,5", "1235"):
        assert "'do re mi sol'" in run("search", kb, typed).stderr
    assert "'do re mib'" in run("search", kb, "1 2 b3").stderr
    for typed in ("+1 +2 +3 +5", "1 2 0 5", "1 2 9"):
        assert "degrees" not in run("search", kb, typed).stderr


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("4g a b", "'a' is no note of kern"), ("4g8a8b", "is kern"), ("K:Q|GABc", "K:Q is no key")],
)
def test_a_refusal_names_the_cause(kb, typed, cause):
    for function in (tunesift.search, tunesift.find):
        with pytest.raises(UsageError, match=cause):
            function(kb, typed)


@pytest.mark.parametrize(
    ("typed", "pattern", "taken", "other"),
    [
        ("G, E C", "[+9,-4]", "G3 E4 C4 (ABC)", "G4 E4 C4"),
        ("G, E, C", "[-3,-4]", "G4 E4 C4", "G3 E3 C4 (ABC)"),
        ("d2 e2 f3 e3", "[+2,+13,-1]", "D2 E2 F3 E3", "D5 E5 F5 E5 (ABC)"),
        ("G4 a4 B4", "[+2,+2]", "G4 A4 B4", "G4 A5 B4 (ABC)"),
        ("C2 C4 C2", "[+24,-24]", "C2 C4 C2", "C4 C4 C4 (ABC)"),
        ("GABbC", "[+2,+1,+2]", "G4 A4 B♭4 C5", "G4 A4 B4 B5 C4 (ABC)"),
    ],
)
def test_find_names_both_readings_of_an_ambiguous_text(kb, caplog, typed, pattern, taken, other):
    assert tunesift.find(kb, typed).pattern == pattern
    assert f"Read as: {taken}" in caplog.text and f"If you mean {other}" in caplog.text


def test_find_is_silent_on_what_is_plain_and_takes_digits_as_lengths_for_rhythm(kb, caplog):
    assert tunesift.find(kb, "G4 D5 G4").pattern == "[+7,-7]"
    assert tunesift.find(kb, "1 2 3").pattern == "[+1,+2,+3]"
    assert not caplog.text
    for typed in ("d2 e2 f4 e3", "4d 4e 2f 4.e"):
        assert tunesift.find(kb, typed, viewpoint="duration-ratio").pattern == "[1:1,2:1,3:4]"


def test_a_whole_tune_scores_one_against_itself_with_or_without_its_repeats(tmp_path):
    places = walk(random.Random(0), 64)
    (file := tmp_path / "book.abc").write_text(
        (twice := abc("twice", places, repeat=True)) + abc("once", places)
    )
    tunesift.add(tmp_path / "kb.ttl", file)
    for asked, count in ((file, 4), (twice, 2)):
        hits = tunesift.search(tmp_path / "kb.ttl", asked)
        assert [hit.score for hit in hits] == [1] * count


def test_a_folder_is_searched_past_a_tune_that_is_too_short(kb, tmp_path):
    (tmp_path / "a.abc").write_text(abc("Stub", [0, 1]))
    (tmp_path / "b.abc").write_text(WANTED)
    done = run("search", kb, tmp_path, "--top", 1)
    assert (done.returncode, "Wanted" in done.stdout) == (0, True)
    assert "Skipped 'Stub': it has only 2 notes" in done.stderr
    with pytest.raises(UsageError, match="3 notes"):
        tunesift.search(kb, tmp_path / "a.abc")
