import pytest
import rdflib
from rdflib.compare import isomorphic

import tunesift
from support import owl_api
from support.corpora import abc_tune
from support.running import column
from tunesift import InputError, UsageError
from tunesift.kb.document import schema
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.kb.rdf.terms import RDFS, TS, Literal
from tunesift.kb.rdf.turtle import to_turtle

AWKWARD = r"""
@prefix : <http://example.org/a#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:a :p "1"^^xsd:nonNegativeInteger, "007"^^xsd:integer, 1.50, "é \"q\" \\ \n\t"@ga, true, () ;
   :q ( :a ( 1 2 ) [ :p [] ] ), _:shared, <http://example.org/a#with.dot.>, <urn:x:1> .
:b :q _:shared . _:shared :p _:shared .
_:x :p _:y . _:y :p _:x .
[] :p [ :q :b ] .
"""


def test_a_graph_is_written_as_it_was_read():
    written = to_turtle(parse_rdf(AWKWARD.encode()))
    before, after = (rdflib.Graph().parse(data=t, format="turtle") for t in (AWKWARD, written))
    assert isomorphic(before, after)
    assert b'"007"' in written
    assert to_turtle(parse_rdf(written)) == written


def test_a_comment_of_several_lines_survives_the_owl_api(tmp_path):
    comment = Literal('One\ntwo\r\n\t"three" C:\\new \\u0041 \\\n')
    graph = parse_rdf(b"<urn:x:a> a <http://www.w3.org/2002/07/owl#Class> .")
    graph.add("urn:x:a", RDFS.comment, comment)
    (path := tmp_path / "a.ttl").write_bytes(to_turtle(graph))
    owl_api.resave(path)
    assert parse_rdf(path.read_bytes()).objects("urn:x:a", RDFS.comment) == (comment,)


def test_every_term_of_the_schema_is_documented():
    graph = schema()
    ours = [term for term in graph.facts if term.startswith(TS.iri)]
    assert len(ours) > 50
    assert [
        t for t in ours if not (graph.text(t, RDFS.label) and graph.text(t, RDFS.comment))
    ] == []


def test_the_demo_is_in_owl_2_dl(ryans):
    assert owl_api.dl_violations(ryans.kb) == []


@pytest.mark.parametrize(("ending", "form"), [("rdf", "xml"), ("nt", "nt"), ("jsonld", "json-ld")])
def test_every_export_format_holds_the_same_triples(small, tmp_path, ending, form):
    turtle = rdflib.Graph().parse(tunesift.export(small, tmp_path / "out.ttl"))
    other = rdflib.Graph().parse(tunesift.export(small, tmp_path / f"out.{ending}"), format=form)
    assert isomorphic(turtle, other)


def test_inferred_memberships_are_exported_only_on_request(small, tmp_path):
    dance = rdflib.URIRef("https://example.org/tunes#Tunes_genre_dance")
    for inferred, members in ((False, 0), (True, 70)):
        out = tunesift.export(
            small, tmp_path / "out.ttl", inferred=inferred, base="https://example.org/tunes#"
        )
        assert len(set(rdflib.Graph().parse(out).subjects(rdflib.RDF.type, dance))) == members
        assert "tunes.abc" not in out.read_text("utf-8")
    assert owl_api.dl_violations(out) == []


@pytest.mark.parametrize("name", ["out.txt", "kb.ttl"])
def test_export_refuses_an_unknown_format_and_the_knowledge_base_itself(small, name):
    with pytest.raises(UsageError):
        tunesift.export(small, small.with_name(name))


def test_users_text_stays_text(tmp_path):
    title, genre = 'a" ; a owl:Nothing . <b> {c} """', "../民歌 #1 ?x"
    (tmp_path / "a b#.abc").write_text(abc_tune(1, "CD", T=title, R=genre), "utf-8")
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, tmp_path, base="http://example.org/mine/")
    assert column(kb, "SELECT ?t { ?s ts:title ?t }") == [title]
    assert column(kb, "SELECT ?n { :tune_a-b ts:hasGenre/skos:prefLabel ?n }") == [genre]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<a:a> <a:b> <a:c> .", "not a tunesift knowledge base"),
        ("\n\n:oops", "line 3: is not valid Turtle"),
    ],
)
def test_a_file_that_is_no_knowledge_base_is_left_alone(small, content, message):
    small.write_text(content)
    with pytest.raises(InputError, match=message):
        tunesift.add(small, small.with_name("tunes.abc"))
    assert small.read_text() == content
