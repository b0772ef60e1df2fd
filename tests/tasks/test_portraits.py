import random

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import tunesift
from support import experiments, owl_api
from support.corpora import abc_tune, walk
from support.running import column, run, run_json
from tunesift import UsageError
from tunesift.kb import Snapshot
from tunesift.patterns.portraits.logistic import Units, added_by, area_under_curve, fitted
from tunesift.tasks.demo import corpus_folder

KEYS = {
    *("dimension", "class", "differs", "rank", "kind", "viewpoint", "at", "pattern", "trait"),
    *("words", "class_rate", "background_rate", "auc", "stands_for", "concept", "having"),
}


def test_the_model_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    has = (rng.random((4, 4000)) < 0.4).astype(np.float32)
    inside = rng.random(4000) < 1 / (1 + np.exp(1.5 - 2 * has[0] + has[1]))
    units = Units.of(inside, np.zeros(4000, np.int64), np.ones(4000, np.bool_))
    theirs = LogisticRegression(C=2).fit(has[:2].T, inside, sample_weight=units.weights)
    slopes = fitted(has[:2], units).slopes[1:]
    assert slopes == pytest.approx(theirs.coef_[0], abs=0.01)
    assert area_under_curve(slopes @ has[:2], inside) == pytest.approx(
        roc_auc_score(inside, slopes @ has[:2])
    )
    again, real, *noise = added_by(has, has[:1], units)
    assert real < -8 and max(map(abs, [again, *noise])) < 2.5


def test_the_demo_says_what_marks_each_genre(ryans):
    portraits = {own.class_label: own for own in ryans.portraits.portraits}
    assert (
        portraits["Hornpipe family"].entries[0].words
        == "has a note longer than the one before, any note, then the tonic at a phrase's end"
    )
    assert "short–long–long–short" in " ".join(e.words for e in portraits["Strathspey"].entries)
    for name in ("Reel", "Jig", "Hornpipe", "Strathspey"):
        own = portraits[name]
        assert 2 <= len(own.entries) <= 5 and own.auc > 0.8 and own.differs
        assert "antipattern" in {entry.kind for entry in own.entries}
    assert any(entry.inherited_from == "Jig family" for entry in portraits["Slip jig"].entries)
    assert (portraits["Slide"].entries, portraits["Slide"].differs) == ((), None)
    records = ryans.portraits.as_records()
    assert all(record.keys() >= KEYS for record in records)
    assert [r["rank"] for r in records if r["class"] == "Slide"] == [None]


def test_each_entry_is_a_concept_with_the_tunes_that_it_counts(songs):
    drawn = tunesift.portrait(songs, by="genre", permutations=100)
    assert Snapshot(songs).workspace.results.portraits() == drawn.runs
    entries = [entry for own in drawn.portraits for entry in own.entries]
    assert {bool(entry.motif) for entry in entries} == {True, False}
    count = "SELECT (COUNT(*) AS ?n) {{ ?t a <{}>, :Tunes_genre }}"
    for entry in entries:
        assert column(songs, count.format(entry.concept)) == [entry.in_class]
        assert column(songs, count.format(entry.having)) == [entry.in_class + entry.in_background]
    rows = tunesift.query(songs, "portraits").rows
    assert sorted(row["words"] for row in rows) == sorted(entry.words for entry in entries)
    assert tunesift.reason(songs).differences == []


@pytest.fixture
def planted(tmp_path):
    """Games have one figure of several leaps; laments never fall an octave."""
    rng, book = random.Random(0), []
    for number, genre in enumerate(["game", "lament", "work"] * 50):
        figures = "G c c' g" if rng.random() < (0.85 if genre == "game" else 0.1) else "G G G G"
        falls = "c C" if genre != "lament" and rng.random() < 0.8 else "c c"
        book.append(abc_tune(number, " ".join([*walk(rng, 40), figures, falls, "E"]), R=genre))
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "t.abc")
    return kb


def test_pieces_of_one_figure_are_one_entry(planted):
    game, lament, _ = sorted(
        tunesift.portrait(planted, viewpoint="interval", at="anywhere").portraits
    )
    (figure,) = (entry for entry in game.entries if entry.kind == "pattern")
    assert {"interval [+12]", "interval [-7]"} <= {*figure.stands_for}
    (fall,) = (entry for entry in lament.entries if "interval [-12]" in entry.stands_for)
    assert (fall.kind, fall.class_rate < 0.1) == ("antipattern", True)


def test_portraits_are_stored_like_other_answers(planted, tmp_path):
    first = tunesift.portrait(planted)
    assert owl_api.dl_violations(planted) == tunesift.validate(planted) == []
    assert tunesift.reason(planted).differences == []
    (tmp_path / "t.txt").write_text("Play = game\n")
    tunesift.add(planted, taxonomy={"genre": tmp_path / "t.txt"})
    assert "game with" not in planted.read_text("utf-8")
    tunesift.portrait(planted, viewpoint="contour")
    assert {row["class"] for row in tunesift.query(planted, "portraits").rows} >= {"Play"}
    site = tunesift.report(planted, out=tmp_path / "site").parent
    answers = [file.read_text("utf-8") for file in (site / "answers").iterdir()]
    assert any("A later question" in own and 'class="portrait"' in own for own in answers)
    tunesift.remove(
        planted, question=tunesift.portrait(planted, viewpoint="contour").runs[0].question.id
    )
    words = {e.words for own in first.portraits for e in own.entries}
    assert {row["words"] for row in tunesift.query(planted, "portraits").rows} == words
    tunesift.label(planted, "t-0", {"genre": "work"})
    assert tunesift.query(planted, "portraits").rows == []
    assert "portraits by genre" in {repeated.analysis for repeated in tunesift.rerun(planted)}
    assert run_json("portrait", planted)[0]["differs"] is True
    with pytest.raises(UsageError, match="leave out --correction none"):
        tunesift.portrait(planted, correction="none")


def test_a_small_collection_is_told_what_could_have_been_seen(tmp_path):
    """Classes that each lean a little to their own intervals differ, though no motif shows it."""
    rng, book = random.Random(3), []
    for number in range(60):
        steps = rng.choices([-2, -1, 1, 2], [6, 5, 5, 6] if number % 2 else [5, 6, 6, 5], k=40)
        notes = ["CDEFGAB"[degree % 7] for degree in np.cumsum(steps)]
        book.append(abc_tune(number, " ".join(notes), R="ab"[number % 2], G="xy"[number // 30]))
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "t.abc", label="group")
    result = tunesift.mine(kb, by=["genre", "group"], viewpoint="diatonic-interval")
    assert result.findings == []
    assert [[own.differs for own in result.overall[name]] for name in ("genre", "group")] == [
        [True, True],
        [False, False],
    ]
    assert 0.7 <= result.overall["group"][0].visible_rate <= 0.95
    told = run("mine", kb, "--by", "group").stderr
    assert "would have to be in about" in told and "--correction fdr" in told


def test_leads_are_more_and_are_marked(tmp_path):
    tunes = tunesift.notes(corpus_folder("ryansMammoth")).tunes[::4]
    kb = experiments.stored(tmp_path / "kb.ttl", tunes)
    usual, leads = (
        tunesift.mine(kb, by="genre", correction=name) for name in ("permutation", "fdr")
    )
    assert len(leads.findings) > 1.3 * len(usual.findings) > 0
    assert all("a lead" in f.notes and f.p_adjusted <= 0.05 for f in leads.findings)
    assert tunesift.info(kb).runs == leads.runs
