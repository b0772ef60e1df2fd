"""A query that goes wrong says where, and an empty answer says why."""

import random
import re

import pytest

import tunesift
from support.corpora import abc_tune
from support.running import column
from tunesift import InputError
from tunesift.kb.rdf.terms import PREFIXES
from tunesift.kb.sparql.mentions import mentions_of
from tunesift.kb.sparql.outline import tokens
from tunesift.kb.sparql.queries import check_query, filling_command, shipped_queries


@pytest.mark.parametrize(
    ("marked", "line", "words"),
    [
        (
            "SELECT * {\n ?t a ts:Tune▸\n ?t ts:title ?x\n ?t ts:id ?y }",
            2,
            "a full stop is missing",
        ),
        ("SELECT * {\n ?t a ts:Tune▸\n ts:title ?x }", 2, "a semicolon is missing"),
        ("SELECT * {\n ?t a ts:Tune ▸.\n ts:title ?x }", 2, "where a semicolon belongs"),
        ('SELECT * {\n ?t ts:title ▸"Foo .\n ?t ts:id "x" }', 2, "has no partner"),
        ("SELECT * { ?t ts:title ▸“Foo” }", 1, "curly"),
        ("SELECT * {\n ?t a ts:Tune .\n OPTIONAL ▸{ ?t ts:key ?k\n}", 3, "a } is missing"),
        ("SELECT * { ?a ts:key ?b }▸}", 1, "closes nothing"),
        ("SELECT * ▸WERE { ?t a ts:Tune }", 1, "did you mean WHERE"),
        ("SELECT ▸title { ?t ts:title ?title }", 1, "needs a ?"),
        ("SELECT ▸COUNT(?t) AS ?n { ?t a [] }", 1, "round brackets"),
        ("▸SELECT ?k (COUNT(?t) AS ?n) { ?t ts:key ?k }", 1, "GROUP BY"),
        ("ASK { FILTER(1 < 2 ▸AND 2 < 3) }", 1, "&& for AND"),
        ("ASK { FILTER(1 ▸== 2) }", 1, "one ="),
        ("SELECT * { ?a ?b ?c } ORDER▸ ?a", 1, "BY is missing"),
        ("SELECT * { ?a ▸foaf:name ?b }", 1, "prefix foaf:"),
        ("ASK { SERVICE <urn:x> {\n?a ?b ?c▸\n?d ?e ?f } }", 2, "a full stop is missing"),
        ("SELECT ?t ▸COUNT(?x) { ?t ?p ?x } GROUP BY ?t", 1, "(COUNT(?x) AS ?result)"),
        ("SELECT * { ?a ?b ?c } ORDER BY ?a ▸DESC", 1, "DESC(?x)"),
        ("SELECT * { ?a ts:degree▸ #4 }", 1, "begins a comment"),
        ("▸DELETE WHERE { ?a ?b ?c }", 1, "only read"),
    ],
)
def test_a_syntax_error_is_pointed_at(marked, line, words):
    with pytest.raises(InputError, match=re.escape(words)) as raised:
        check_query(marked.replace("▸", ""), PREFIXES)
    assert raised.value.line == line
    assert raised.value.message.partition(" ▸ in: ")[2][-8:] in " ".join(marked.split())
    assert re.search(r".?▸.?", marked.replace("\n", " "))[0].strip() in raised.value.message


def test_a_mark_dropped_from_a_named_query_is_mostly_found_on_its_line():
    rng, verdicts = random.Random(0), []
    for text in shipped_queries().values():
        marks = [token for token in tokens(text) if token.text in ".;"]
        for mark in rng.sample(marks, min(len(marks), 3)):
            try:
                check_query(text[: mark.start] + text[mark.end :], {})
            except InputError as error:
                verdicts.append(error.line == text.count("\n", 0, mark.start) + 1)
    assert (len(verdicts) > 50, sum(verdicts) / len(verdicts) >= 0.95) == (True, True)


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("?t ts:hasgenre ?g", "did you mean ts:hasGenre?"),
        ("?t ts:hasTribe ?g", "did you mean :has"),
        ("?t ts:hasSinger ?g", "the nearest is"),
        ("?t a ts:Tune OPTIONAL { ?t ts:titel ?g }", "did you mean ts:title?"),
        ("?t a :War", ":Tunes_genre_war"),
        ("?t :range ?r", "did you mean :trait_range?"),
        ("?t a :TuneWith_interval_2", "is written like :TuneWith_interval_"),
        ("?t a :TuneWith_intervals_up2", "comes a viewpoint"),
        (":note_s1_999 ts:pitch ?p", "its notes go from 1 to"),
        ("?t a :TuneWith_duration-ratio_1:3", "to for :"),
        ("?t a ts:TuneWith_interval_up2", "did you mean :TuneWith_interval_up2?"),
        ("?t a :Tunes_genre_jig", "choose from :Tunes_genre_game, :Tunes_genre_love"),
        ("?t <https://w3id.org/tunesift#Title> ?g", "did you mean ts:title?"),
    ],
)
def test_a_term_that_does_not_exist_is_named_with_the_nearest(songs, pattern, advice):
    with pytest.raises(InputError, match=f"line 2: .*{re.escape(advice)}"):
        tunesift.query(songs, f"SELECT *\n{{ {pattern} }}")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("SELECT (COUNT(*) AS ?n) { ?t a :Tunes_genre_waltz }", "there is no :Tunes_genre_waltz"),
        ("SELECT ?t { ?t a ts:Tune OPTIONAL { ?t :column_age ?x } }", "there is no :column_age"),
        ("SELECT * { ?t rdfs:lable ?x }", "did you mean rdfs:label?"),
        ("PREFIX : <http://other.example/> ASK { ?t a :Tunes_genre_war }", "did you mean"),
        ("SELECT * { ?n ts:degree 5 }", 'write "5", in quotes'),
        ('SELECT * { ?t ts:hasGenre "War" }', "not to its name"),
        ("SELECT * { ?t a :Motif_interval_up2 ; ts:title ?x }", "are in :TuneWith_interval_up2"),
        ("SELECT * { ?t a :TuneWith_duration_2over4 }", "No tune has the duration 2over4"),
        ("SELECT * { ?t ts:contains :TuneWith_interval_up2 }", "as in ?tune a :TuneWith"),
        ("SELECT * { ?n ts:duration 1.0 }", "only as 1,"),
        ("SELECT * { ?t ts:firstNote/ts:interval 5 ; a ts:Tune }", "its second note"),
        ("SELECT * { ?n ts:degree ?d FILTER(?d = 5) }", "as a text"),
        ("SELECT ?titel { ?t ts:title ?title }", "gives ?titel a value"),
        ("suspects", "To fill it, run: tunesift suspects "),
    ],
)
def test_an_answer_that_may_mislead_comes_with_a_warning(songs, caplog, text, warning):
    tunesift.query(songs, text)
    assert warning in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "CONSTRUCT { ?t :madeUp ts:madeUp } { ?t a ts:Tune }",
        "SELECT * { ?c a owl:Class FILTER(STRSTARTS(STR(?c), STR(:Tunes_))) } # ts:nothing",
        'SELECT * { ?t ts:title ?x FILTER(?x != "ts:nothing"^^xsd:string && xsd:integer("1") = 1) }',
        "BASE <https://example.org/tunes> SELECT * { ?t a <#Tunes_genre_war>.}",
    ],
)
def test_a_sound_query_gets_no_warning(songs, caplog, text):
    tunesift.query(songs, text)
    assert caplog.text == ""


def test_tunes_that_a_viewpoint_cannot_see_are_counted(tmp_path, caplog):
    (tmp_path / "a.abc").write_text(abc_tune(1, "CDE") + abc_tune(2, "CDF", K="none"))
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "a.abc")
    assert len(column(kb, "SELECT ?t { ?t a :TuneWith_scale-degree_1_2 }")) == 1
    assert "No scale-degree is known for 1 tune" in caplog.text


def test_an_empty_named_query_tells_a_run_that_found_nothing_from_none(small, caplog):
    assert tunesift.query(small, "by-group").rows == []
    assert "`mine` has been run" in caplog.text
    assert "--control NAME" in caplog.text
    assert tunesift.query(small, "tunes", where={"id": "tunes-700"}).rows == []
    assert "did you mean tunes-70" in caplog.text


@pytest.mark.parametrize("name", shipped_queries())
def test_a_named_query_binds_each_of_its_variables(name):
    assert mentions_of(shipped_queries()[name], PREFIXES).unbound == []


def test_every_named_query_says_what_fills_it():
    commands = {name: filling_command(text) for name, text in shipped_queries().items()}
    assert [name for name, command in commands.items() if not command] == []
