import random
import shutil

import pytest
from scipy.stats import hypergeom

import tunesift
from support import experiments, owl_api
from support.corpora import abc_tune, append_turtle, walk
from support.latex import assert_compiles
from support.running import counts, run, run_json
from tunesift import InputError
from tunesift.tasks.demo import corpus_folder


def test_a_wrong_label_is_the_first_suspect_and_stays_unchanged(small, tmp_path):
    (tmp_path / "s.csv").write_text("id,genre\ntunes-50,slide\n")
    tunesift.add(small, labels=tmp_path / "s.csv")
    before = counts(small)
    first = tunesift.suspects(small)[0]
    assert (first.id, first.label, first.proposed.label) == ("tunes-50", "Slide", "Reel")
    assert first.motifs
    assert "tunes-50" not in {neighbour.id for neighbour in first.neighbours}
    assert counts(small) == before
    assert tunesift.query(small, "suspects").rows[0]["id"] == "tunes-50"
    assert owl_api.dl_violations(small) == []
    tunesift.remove(small, "tunes-2")
    assert tunesift.query(small, "suspects").rows == []


def test_a_rule_is_cited_without_the_tune_itself(small, tmp_path):
    (tmp_path / "genres.txt").write_text("Jig = slide\nReel\n")
    tunesift.add(small, taxonomy={"genre": tmp_path / "genres.txt"})
    (suspect,) = [s for s in tunesift.suspects(small, top=70) if s.id == "tunes-1"]
    assert (
        "Jig avoids interval [+12] (up an octave, as in F4 F5), found in 0 of its other 39 tunes"
        in suspect.evidence[0]
    )


def test_a_model_that_knows_nothing_says_so_and_doubts_nothing(tmp_path):
    rng = random.Random(0)
    book = [abc_tune(n, " ".join(walk(rng, 40)), R=rng.choice("abcd")) for n in range(300)]
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    found = tunesift.suspects(tmp_path / "kb.ttl", top=5)
    assert found.accuracy.right < 0.35
    assert found[0].chance < 0.1
    done = run("suspects", tmp_path / "kb.ttl")
    assert (done.stdout, f"gives {found.accuracy.right:.0%} of tunes" in done.stderr) == ("", True)


@pytest.mark.slow
def test_planted_wrong_labels_are_found_in_ryans(tmp_path):
    tunes, wrong = experiments.mislabelled(tunesift.notes(corpus_folder("ryansMammoth")).tunes, 0)
    suspects = tunesift.suspects(experiments.stored(tmp_path / "kb.ttl", tunes), top=30)
    assert len(wrong & {suspect.id for suspect in suspects}) >= 17  # The baseline finds 15.
    assert sum(s.chance for s in suspects) == pytest.approx(
        sum(s.id in wrong for s in suspects), abs=5
    )


def test_similar_ignores_key_and_repeats(small, tmp_path):
    notes = "".join(walk(random.Random(5), 32))
    bars = "|".join(notes[start : start + 8] for start in range(0, 32, 8))
    (tmp_path / "a.abc").write_text(abc_tune(1, f"|:{bars}:|", T="Original", R="jig"))
    (tmp_path / "b.abc").write_text(abc_tune(1, bars, K="C transpose=3"))
    tunesift.add(small, tmp_path / "a.abc")
    first, second = tunesift.similar(small, tmp_path / "b.abc", top=2)
    assert (first.id, first.similarity, first.labels) == ("a", 1.0, {"genre": ["Jig"]})
    assert (
        tunesift.similar(small, "original")[0].id == tunesift.similar(small, "a")[0].id == second.id
    )
    with pytest.raises(InputError, match="no tune with the id"):
        tunesift.similar(small, "nothing like it")


def test_find_gives_each_occurrence_and_each_classs_test(small, tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "|:C8|D4 d4:|"))
    tunesift.add(small, tmp_path / "a.abc")
    result = tunesift.find(small, "D4 D5", by="genre")
    assert [(o.bar, o.note) for o in result.occurrences if o.id == "a"] == [(2, 2), (2, 5)]
    rows = {row.label: row for row in result.classes}
    assert (rows["Reel"].in_class, rows["Reel"].direction, rows["Jig"].direction) == (
        29,
        "more",
        "fewer",
    )
    assert rows["Reel"].p == pytest.approx(hypergeom.sf(28, 70, 30, 30))
    assert rows["Jig"].p == pytest.approx(hypergeom.cdf(1, 70, 20, 30))


def test_classify_labels_new_tunes_with_reasons(small, tmp_path):
    notes = walk(random.Random(9), 40)
    notes[20:20] = [notes[19], notes[19] + "'"]
    (tmp_path / "new.abc").write_text(
        abc_tune(1, " ".join(notes)) + abc_tune(2, "C", K="none", M="none")
    )
    reel, bare = run_json("classify", small, tmp_path / "new.abc")
    assert reel["label"] == "Reel"
    assert sum(reel["scores"].values()) == pytest.approx(1)
    assert reel["speaks_for"]
    assert bare["scores"].keys() == {"Jig", "Slide", "Reel"}


def test_evaluation_learns_nothing_from_copies_with_random_labels(tmp_path):
    rng = random.Random(0)
    pairs = [(" ".join(walk(rng, 40)), rng.choice(["jig", "reel"])) for _ in range(60)]
    (tmp_path / "t.abc").write_text(
        "".join(abc_tune(n, notes, R=genre) for n, (notes, genre) in enumerate(pairs * 3))
    )
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    evaluation = tunesift.evaluate_classifier(tmp_path / "kb.ttl")
    assert evaluation.folds["t-0"] == evaluation.folds["t-60"] == evaluation.folds["t-120"]
    assert evaluation.accuracy < 0.7


@pytest.mark.slow
def test_the_classifier_beats_the_baseline_on_ryans(ryans):
    evaluation = tunesift.evaluate_classifier(ryans.kb, largest=5)
    assert evaluation.accuracy > experiments.baseline_accuracy(ryans.kb, evaluation.folds, 5)


def test_the_commands_print_tables(small):
    assert "perhaps" in run("suspects", small, "--top", "2").stdout
    assert run_json("suspects", small, "--top", "2")[0].keys() == {
        "id",
        "title",
        "first_line",
        "dimension",
        "label",
        "proposed",
        "score",
        "chance",
        "model_accuracy",
        "evidence",
    }
    assert "genre: " in run("similar", small, "tunes-1").stdout
    assert "interval [-2,-2]" in run("find", small, "-2,-2").stdout
    assert "95% interval" in run("classify", small, "--evaluate").stdout
    assert run("classify", small).returncode == 2


def test_latex_keeps_a_label_as_text(small, tmp_path):
    append_turtle(
        small,
        r':Odd owl:equivalentClass [ a owl:Class ; owl:unionOf (:Tunes_genre_jig :Tunes_genre_slide) ] ; a owl:Class ; rdfs:label "[50% \\input{x} & $_#^~]" .',
    )
    latex = run(
        "mine", small, "--by", "genre", "--format", "latex", "--all", "--correction", "none"
    ).stdout
    assert r"{[50\% \textbackslash{}input\{x\} \& \$\_\#" in latex
    assert "no correction" in latex
    if shutil.which("pdflatex"):
        assert_compiles(latex, tmp_path)
