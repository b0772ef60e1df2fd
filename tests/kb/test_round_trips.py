"""The file and each kind of export, loaded and saved again as Protégé would."""

import shutil

import pytest

import tunesift
from support import owl_api
from support.corpora import append_turtle
from support.running import counts
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.kb.rdf.terms import OWL, RDFS

SOME = "[ a owl:Restriction ; owl:onProperty {} ; owl:someValuesFrom {} ]"
MOTIF = SOME.format(
    "ts:hasEvent",
    f"[ a owl:Class ; owl:intersectionOf ( ts:TuneStart {SOME.format('ts:next', 'ts:PhraseEnd')} ) ]",
)
MINE = f""":Brief a owl:Class ; rdfs:label "Brief opening" ; owl:equivalentClass {MOTIF} .
    :WithBrief a owl:Class ; owl:equivalentClass {SOME.format("ts:contains", ":Brief")} ."""


def findings(kb):
    return [finding for own in tunesift.info(kb).runs for finding in own.findings]


def motif_class(path):
    graph = parse_rdf(path.read_bytes())
    (iri,) = [iri for iri in graph.having(RDFS.label) if graph.name(iri) == "Brief opening"]
    return graph.objects(iri, OWL.equivalentClass)


@pytest.mark.parametrize(
    "place", [pytest.param(0, marks=pytest.mark.slow), 1], ids=["worked", "sung"]
)
@pytest.mark.slow
def test_the_file_and_every_export_are_in_owl_2_dl_and_come_back_whole(varied, tmp_path, place):
    kb = shutil.copy(varied[place], tmp_path / "kb.ttl")
    append_turtle(kb, MINE)
    finding = next(own for own in findings(kb) if own.dimension == "genre")
    # These jars lack the JSON-LD parser. test_rdf.py shows that it holds the same triples.
    exports = {
        "plain.ttl": {},
        "plain.nt": {},
        "notes.ttl": {"notes": True, "findings": finding.concept},
        "all.owl": {"keep": "all", "base": "https://example.net/elsewhere/"},
        "inferred.ttl": {"inferred": True},
        "class.ttl": {"classes": f"genre={finding.class_label}"},
        "finding.ttl": {"findings": finding.concept},
    }
    if place:  # The kinds of export that differ only in their syntax or extent have been seen.
        exports = {name: exports[name] for name in ("inferred.ttl", "notes.ttl")}
    paths = [kb, *(tunesift.export(kb, tmp_path / name, **own) for name, own in exports.items())]
    copies, faults = owl_api.round_trips(paths)
    assert faults == []
    for path, copy in zip(paths, copies, strict=True):
        assert motif_class(copy) == motif_class(kb) != (), path.name
        assert findings(copy) == findings(path) != [], path.name
    assert counts(copies[0]) == counts(kb)
