"""Every option of every question is kept and repeated, and no question destroys another's
answer."""

import inspect
import shlex
from collections import Counter

import numpy as np
import pytest

import tunesift
from support.corpora import append_turtle
from support.running import column, run
from tunesift import InputError
from tunesift.kb.results.kinds import KINDS
from tunesift.model.questions.question import flag_of, options_of
from tunesift.prose.methods import method_sentence

COMPARED = {
    "by": ["genre"], "control": ["tribe"], "family": "none", "ignore": ["length"], "class_": "war",
    "against": "love", "where": ["tribe=Sioux", "tribe=Ute"], "without": ["genre=game"], "alpha": 0.1,
    "permutations": 120, "seed": 3,
}  # fmt: skip
STYLE = {"by": "genre", "classes": ["a", "b"], "kernel": "linear", "scheme": "dag", "seed": 2}
# Between them, the calls of one function set every option to something other than its default.
CALLS = [
    ("mine", {**COMPARED, "viewpoint": ["phrase-degree"], "at": ["end"], "tonic": "final", "kind": "pattern", "max_length": 2, "top": 3}),
    ("mine", {"by": ["tribe"], "correction": "none", "max_length": 1}),
    ("portrait", {**COMPARED, "viewpoint": ["scale-degree"], "at": ["end"], "tonic": "final", "kind": "pattern", "max_length": 2, "correction": "fdr"}),
    ("traits", {**COMPARED, "trait": ["range"], "combine": 2, "top": 3}),
    ("suspects", {"by": "genre", "top": 3}),
    ("families", {}),
    ("style_train", STYLE),
    ("style_evaluate", {**STYLE, "split": "fold", "artists_apart": False}),
    ("outliers", {"by": "genre", "method": "kmeans", "clusters": 2, "min_cluster": 2, "form_share": 0.2}),
]  # fmt: skip
# These need sound. `test_models.py` repeats an analysis that has a model.
OF_SOUND = {"model", "features"}


@pytest.fixture
def recordings(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"r{n},{'ab'[n % 2]},p{n % 6},{n % 3},{120 + rng.normal():.3f},{n % 2 * 5 - 20 + rng.normal():.3f}"
        for n in range(36)
    ]
    (table := tmp_path / "t.csv").write_text(
        "\n".join(["id,genre,artist,fold,tempo,loudness", *rows])
    )
    tunesift.add(tmp_path / "sound.ttl", table)
    return tmp_path / "sound.ttl"


def questions(kb, command):
    return {
        a.question.id: a.question
        for a in tunesift.info(kb).analyses
        if a.question.command == command
    }


@pytest.mark.parametrize("kind", [kind.question for kind in KINDS])
def test_the_calls_set_every_option_and_the_function_takes_each(kind):
    function = kind.command.replace(" ", "_")
    given = {name for called, options in CALLS if called == function for name in options}
    assert given == options_of(kind).keys() - OF_SOUND
    assert (
        options_of(kind).keys() <= inspect.signature(getattr(tunesift, function)).parameters.keys()
    )


@pytest.mark.parametrize(("function", "options"), CALLS)
def test_an_option_survives_storing_and_rerun_and_is_in_the_shown_command(
    songs, recordings, function, options
):
    is_of_tunes = function in ("mine", "portrait", "traits", "suspects", "families")
    kb, command = songs if is_of_tunes else recordings, function.replace("_", " ")
    getattr(tunesift, function)(kb, **options)
    (asked,) = questions(kb, command).values()
    assert asked.changed == {n: tuple(v) if isinstance(v, list) else v for n, v in options.items()}
    tunesift.remove(kb, "s0" if is_of_tunes else "t-r0")
    assert {(r.question, r.error) for r in tunesift.rerun(kb)} >= {(asked.id, None)}
    assert questions(kb, command) == {asked.id: asked}
    line = asked.command_line(kb)
    assert all(flag_of(name)[2:] in line for name in options)
    assert run(*shlex.split(line)[1:]).returncode == 0
    assert questions(kb, command) == {asked.id: asked}


def test_a_caption_names_an_option_that_its_own_words_lack(small):
    (own,) = tunesift.mine(small, by="genre", viewpoint="interval", kind="pattern").runs
    assert method_sentence(own).endswith("It was asked with kind pattern.")


def test_one_trait_leaves_the_others_and_no_row_doubles(songs):
    def rows():
        return Counter(
            (r["class"], r["trait"], r["value"], r["p_adjusted"])
            for r in tunesift.query(songs, "traits").rows
        )

    every, before = tunesift.traits(songs, by="genre"), rows()
    one = tunesift.traits(songs, by="genre", trait="range", permutations=200)
    now = rows()
    assert (
        {row for row in now if row[1] != "range"}
        == {row for row in before if row[1] != "range"}
        != set()
    )
    assert (
        sorted(row[3] for row in now.elements() if row[1] == "range")
        == sorted(f.p_adjusted for f in one.findings)
        != []
    )
    stored = column(songs, "SELECT ?f { ?f a ts:TraitFinding }")
    assert len(stored) == len(every.runs[0].findings) + len(one.runs[0].findings)
    assert all(result.findings[0].question in run("info", songs).stdout for result in (every, one))
    assert run("remove", songs, "--question", one.findings[0].question).returncode == 0
    assert rows() == before
    with pytest.raises(InputError, match="no question 'traits-0'"):
        tunesift.remove(songs, question="traits-0")


def test_a_control_keeps_the_uncontrolled_answer_beside_it(small, tmp_path):
    def latest():
        return {
            f.question
            for own in tunesift.info(small).runs
            if own.viewpoint == "interval"
            for f in own.findings
        }

    finding, (plain,) = ":favours_genre_reel_interval_up12", latest()
    append_turtle(small, f'{finding} rdfs:comment "Mine." .')
    rows = len(tunesift.query(small, "patterns").rows)
    controlled = (
        tunesift.mine(small, by="genre", viewpoint="interval", control="place").runs[0].question.id
    )
    asked = (
        f'SELECT ?id {{ {finding} rdfs:comment "Mine." ; prov:wasGeneratedBy/ts:questionId ?id }}'
    )
    assert column(small, asked) == [*latest()] == [controlled]
    assert column(small, f"SELECT ?is {{ {finding}_{plain} ts:superseded ?is }}") == [True]
    assert len(tunesift.query(small, "patterns").rows) == rows
    assert tunesift.validate(small) == tunesift.reason(small).differences == []
    site = tunesift.report(small, out=tmp_path / "site").parent
    assert plain not in (site / "tables" / "findings.csv").read_text("utf-8")
    page = f"findings/example_genre_reel_interval_up12_{plain}.html"
    assert page in (site / "answers" / f"{plain}.html").read_text("utf-8")
    assert "A later question" in (site / page).read_text("utf-8")
    tunesift.remove(small, "tunes-1")
    assert {(r.came == r.went == [], r.error) for r in tunesift.rerun(small)} == {(True, None)}
    assert latest() == {controlled}
    tunesift.mine(small, by="GENRE", viewpoint=["duration-ratio", "interval"])
    assert column(small, asked) == [plain]
    assert len(questions(small, "mine")) == 2


def test_a_question_supersedes_only_the_kind_of_motif_that_it_sought(songs):
    quick = {"viewpoint": "interval", "permutations": 100}
    tunesift.mine(songs, by="genre", **quick)
    before = [tunesift.query(songs, name).rows for name in ("antipatterns", "patterns")]
    tunesift.mine(songs, by="genre", kind="pattern", **quick)
    assert [tunesift.query(songs, name).rows for name in ("antipatterns", "patterns")] == before
    sound = [f for run in tunesift.info(songs).runs for f in run.findings if not f.caveats]
    assert len(sound) == sum(map(len, before)) > len(before[1])


def test_an_excerpt_does_not_bring_back_what_a_later_question_took_away(songs, tmp_path):
    tunesift.mine(songs, by="genre", viewpoint="interval", correction="none", max_length=2)
    tunesift.mine(songs, by="genre", viewpoint="interval", correction="none", alpha=1e-300)
    part = tunesift.export(songs, tmp_path / "war.ttl", classes="war")
    assert column(songs, 'SELECT ?f { ?f ts:className "war" ; ts:superseded true }')
    assert column(part, "SELECT ?f { ?f ts:pattern [] }") == []


def test_a_question_is_repeated_without_a_dimension_that_has_gone(songs):
    (asked,) = {
        own.question
        for own in tunesift.mine(songs, by=["genre", "tribe"], viewpoint="interval").runs
    }
    tunesift.remove(songs, dimension="tribe")
    assert questions(songs, "mine") == {asked.id: asked}
    tunesift.remove(songs, "s0")
    assert {repeated.error for repeated in tunesift.rerun(songs)} == {None}
    assert questions(songs, "mine")[asked.id].by == ("genre",)


def test_an_outdated_answer_that_is_superseded_is_not_missed(small, tmp_path, caplog):
    tunesift.report(small, out=tmp_path / "site")
    tunesift.remove(small, "tunes-1")
    tunesift.mine(small, by="genre", control="place")
    caplog.clear()
    page = tunesift.report(small, out=tmp_path / "site")
    assert "Withdrawn" not in caplog.text + page.read_text("utf-8")
    assert "outdated" in run("info", small).stdout


def test_two_searches_for_outliers_are_both_kept(recordings):
    def groups():
        return {
            *column(
                recordings,
                "SELECT ?g { ?v a ts:Verdict ; ts:className ?g FILTER NOT EXISTS { ?v ts:superseded true } }",
            )
        }

    tunesift.outliers(recordings, by="genre")
    (first,) = questions(recordings, "outliers")
    tunesift.outliers(recordings, by="artist", method="kmeans")
    assert len(column(recordings, "SELECT ?v { ?v a ts:Verdict ; ts:superseded true }")) == 36
    assert groups().isdisjoint("ab")
    tunesift.remove(recordings, question=questions(recordings, "outliers").keys() - {first})
    tunesift.rerun(recordings)
    assert groups() == {"a", "b"}
