"""A store with only the parts that a query reaches answers as one with everything does."""

import pyoxigraph as ox
import pytest

import tunesift
from support.corpora import append_turtle
from tunesift.kb import Snapshot, shipped_queries
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.kb.reasoning.inferred import inferred_graph
from tunesift.kb.sparql.answers import Preparer
from tunesift.kb.sparql.mentions import mentions_of
from tunesift.kb.sparql.parts import has
from tunesift.kb.sparql.statements import partition_of, turtle_of
from tunesift.support.progress import silent

PATTERNS = (
    "?s ts:title ?o",
    "?s <https://w3id.org/tunesift#id> ?o",
    "?s mo:genre ?o",
    "?s ^ts:hasGenre/ts:title ?o",
    "?s (ts:id|ts:title) ?o",
    "?s ts:hasGenre/skos:broader* ?o",
    "?s ts:performs? ?o",
    "?s !ts:title ?o FILTER isIRI(?s) FILTER isIRI(?o)",
    "?s a ts:Tune",
    "?s ts:noteCount ?n FILTER(?n<200&&(?n>5||?n=3)) ?s a ts:Tune",
    "?s ts:noteCount ?n FILTER((?n<200)&&?n>5) ?s ?p ?o",
    "?s a ts:Tune, ?o",
    "?o ^a ?s FILTER isIRI(?s) FILTER isIRI(?o)",
    "?s a [ rdfs:label ?o ]",
    "?s a/rdfs:subClassOf ts:Item",
    "?f ts:concept ?o . ?s a ?o",
    "?s a ?o FILTER isIRI(?s) OPTIONAL { ?f ts:concept ?o }",
    "?s a ?o . ?f ts:pattern/ts:tuneClass|ts:concept ?o",
    "?f ts:concept [] . ?p ts:tuneClass ?o . ?s a ?o",
    "?s ts:contains [ ts:notation ?o ]",
    "?s ts:id [] BIND (STR(EXISTS { ?s ts:contains [] }) AS ?o)",
    "?s ts:id [] FILTER NOT EXISTS { ?s ts:hasGenre [] }",
)


def loaded(texts):
    store = ox.Store()
    for text in texts:
        store.load(text, ox.RdfFormat.TURTLE, lenient=True)
    return store


def rows(store, query, prefixes):
    """GROUP_CONCAT joins in any order, so each row's characters are sorted."""
    found = store.query(query, prefixes=prefixes)
    return sorted(sorted(str([*row])) for row in found)


@pytest.mark.parametrize("which", [0, 1])
def test_the_parts_that_a_query_reaches_give_its_whole_answer(varied, which):
    workspace = Snapshot(varied[which]).workspace
    graph, partition = workspace.document.graph, partition_of(workspace)
    whole = loaded(
        [to_turtle(graph.joined(inferred_graph(workspace.document, workspace.entailments)))]
    )
    one_of_each = {part: iri for iri, part in partition.of_class.items()}
    patterns = (*PATTERNS, *(f"?s a <{iri}>" for iri in one_of_each.values()))
    named = (text for text in shipped_queries().values() if "SERVICE" not in text)
    stores, answered = {}, 0
    for query in (
        *(
            f"SELECT ?s ?o {{ {own} FILTER (isIRI(?s) && !isBlank(COALESCE(?o, 0))) }}"
            for own in patterns
        ),
        *named,
    ):
        parts = partition.reached_by(mentions_of(query, graph.prefixes).reach)
        if parts not in stores:
            stores[parts] = loaded(turtle_of(workspace, lambda part, parts=parts: has(parts, part)))
        expected = rows(whole, query, graph.prefixes)
        assert rows(stores[parts], query, graph.prefixes) == expected, query
        answered += bool(expected)
    assert len(one_of_each) == 3
    assert answered > 25
    assert min(map(len, stores.values())) < len(whole) == max(map(len, stores.values()))


def test_a_store_that_grows_and_is_patched_ends_with_each_statement_once(small):
    append_turtle(
        small, ':tune_tunes-1 rdfs:seeAlso [ rdfs:label "A note" ], <https://example.org/a> .'
    )
    tunesift.label(small, "tunes-3", {"genre": "Slide"})
    for step, pattern in enumerate(
        ("?s ts:title ?o", "?s rdfs:seeAlso ?o", "?s a ts:Tune", "?s a ?o")
    ):
        assert tunesift.query(small, f"SELECT ?s {{ {pattern} }}").rows
        tunesift.label(small, "tunes-1", {"genre": "Reel" if step % 2 else "Slide"})
    workspace = (snapshot := Snapshot(small)).workspace
    whole = workspace.document.graph.joined(
        inferred_graph(workspace.document, workspace.entailments)
    )
    with Preparer(snapshot, lambda own: own, silent).source("ASK { ?s ?p ?o }") as source:
        assert len(source.opened()) == len(loaded([to_turtle(whole)]))


def test_names_with_combining_marks_are_read_whole(small, caplog):
    append_turtle(
        small,
        ':राग a owl:Class . :ताल a owl:DatatypeProperty . :tune_tunes-1 a :राग ; :ताल "tin" .',
    )
    assert tunesift.query(small, "SELECT ?ताल { [] a :राग ; :ताल ?ताल }").rows == [{"ताल": "tin"}]
    assert "there is no" not in caplog.text
