import random

import pytest

import tunesift
from support import experiments
from support.corpora import abc_tune, append_turtle, walk
from support.running import column
from tunesift import InputError, UsageError
from tunesift.tasks.demo import corpus_folder


@pytest.fixture(scope="module")
def tunes():
    return tunesift.notes(corpus_folder("ryansMammoth")).tunes


def mined(folder, tunes):
    return tunesift.mine(experiments.stored(folder / "kb.ttl", tunes), by="genre").findings


def test_what_short_tunes_lack_carries_the_length_caveat(tmp_path, tunes):
    cut = [
        f
        for f in mined(tmp_path, experiments.cut_fifth(tunes, 0))
        if (f.class_label, f.kind) == ("cut", "antipattern")
    ]
    assert len(cut) > 10
    assert all("length" in finding.caveats for finding in cut)


def test_what_twelve_copies_share_carries_the_variants_caveat(tmp_path, tunes):
    findings = mined(tmp_path, experiments.with_copies(tunes, 0))
    assert len(findings) > 10
    assert all(finding.caveats for finding in findings)
    members = column(
        tmp_path / "kb.ttl", "SELECT ?t { ?f a ts:TuneFamily ; ts:hasMember :tune_copy-0, ?t }"
    )
    assert len(members) >= 13


def test_true_motifs_survive_the_checks(tmp_path, tunes):
    shown = {
        (f.kind, f.class_label, f.pattern)
        for f in mined(tmp_path, experiments.with_planted_motifs(tunes, 0))
        if not f.caveats
    }
    assert shown >= {("pattern", "jig", ("+13",)), ("antipattern", "reel", ("+18",))}


def test_a_finding_that_is_only_its_regions_fails_the_control(tmp_path):
    """[+12] marks the North, where most reels are from; [-12] marks reels everywhere."""
    rng, book = random.Random(0), []
    for number in range(200):
        genre = ["reel", "jig"][number % 2]
        place = "North" if (rng.random() < 0.85) == (genre == "reel") else "South"
        notes = walk(rng, 40)
        notes[10:10] = [notes[9], notes[9] + "'" * (place == "North"), "z"]
        notes += ["c", "C" if genre == "reel" else "c"]
        book.append(
            abc_tune(number, " ".join(notes).replace("' z", "' b a g f e d"), R=genre, O=place)
        )
    (tmp_path / "t.abc").write_text("".join(book))
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, tmp_path / "t.abc")
    findings = tunesift.mine(
        kb, by="genre", viewpoint="interval", control="place", kind="pattern"
    ).findings
    controlled = {f.pattern: "place" in f.caveats for f in findings if f.class_label == "reel"}
    assert (controlled["+12",], controlled["-12",]) == (True, False)
    with pytest.raises(UsageError, match="another dimension"):
        tunesift.mine(kb, by="place", control="place")
    append_turtle(kb, ":tune_t-1 ts:hasPlace :label_place_north, :label_place_south .")
    assert tunesift.info(kb).runs == []


def test_every_viewpoint_is_written_back_as_concepts(small):
    from tunesift.music.viewpoints import VIEWPOINTS

    names = [*VIEWPOINTS, "interval+duration-ratio", "contour+scale-degree+metre"]
    runs = tunesift.mine(
        small, by="genre", viewpoint=names, correction="none", alpha=1e-3, max_length=2
    ).runs
    findings = [finding for run in runs for finding in run.findings]
    assert len({finding.viewpoint for finding in findings}) >= 6
    sparql = "SELECT ?c (COUNT(?t) AS ?n) { [] ts:concept ?c OPTIONAL { ?t a ?c } } GROUP BY ?c"
    assert {row["c"]: row["n"] for row in tunesift.query(small, sparql).rows} == {
        f.concept: f.in_class for f in findings
    }
    assert not tunesift.reason(small).differences


def test_tunes_that_lack_what_a_viewpoint_needs_are_left_out_and_counted(tmp_path):
    book = [
        abc_tune(n, "CDE", R=["jig", "reel"][n % 2], M="none" if n < 3 else "4/4", K="none")
        for n in range(10)
    ]
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    (run,) = tunesift.mine(tmp_path / "kb.ttl", viewpoint="metric-position").runs
    assert (run.population, run.left_out) == (7, 3)
    with pytest.raises(InputError, match="needs a key"):
        tunesift.mine(tmp_path / "kb.ttl", viewpoint="scale-degree")
