import random
from collections import Counter

import pytest

import tunesift
from support.corpora import abc_tune
from support.running import counts
from tunesift import InputError, ReasonerError
from tunesift.model.labels.taxonomy import Taxonomy

PREFIXES = """
@prefix : <http://example.org/g#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
OWL = (
    PREFIXES
    + """
:Dance a owl:Class . :Jig rdfs:subClassOf :Dance ; owl:equivalentClass :DoubleJig .
:DoubleJig a owl:Class . :r rdfs:subClassOf :Dance ; rdfs:label "Reel"@en, "Ríl"@ga .
"""
)
SKOS = (
    PREFIXES
    + """
:d skos:prefLabel "Dance" ; skos:narrower :j . :j skos:prefLabel "Jig" ; skos:altLabel "double jig" .
:r skos:prefLabel "Reel" ; skos:altLabel "ríl"@ga ; skos:broader :d .
"""
)
RDF_XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [ <!ENTITY g "http://example.org/g#"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
<owl:Class rdf:about="&g;Jig"><rdfs:label>Jig</rdfs:label><rdfs:label xml:lang="en">double jig</rdfs:label>
  <rdfs:subClassOf rdf:resource="&g;Dance"/></owl:Class>
<owl:Class rdf:about="&g;Reel"><rdfs:label>Reel</rdfs:label><rdfs:label xml:lang="ga">Ríl</rdfs:label>
  <rdfs:subClassOf rdf:resource="&g;Dance"/></owl:Class>
</rdf:RDF>"""
OUTLINE = "Dance\n  Jig = double jig\n  Reel = ríl\n"
EXPECTED = {"Dance": 4, "Jig": 2, "Reel": 2, "air": 1}


def add(folder, name, text, genres=("jig", "Double Jig", "REEL", "ríl", "air")):
    tunes = "".join(abc_tune(number, "CD", R=genre) for number, genre in enumerate(genres))
    (folder / "t.abc").write_text(tunes, "utf-8")
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    tunesift.add(folder / "kb.ttl", folder / "t.abc", taxonomy={"genre": folder / name})
    return folder / "kb.ttl"


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.txt", OUTLINE), ("g.ttl", OWL), ("s.ttl", SKOS), ("g.owl", RDF_XML)],
    ids=["outline", "owl", "skos", "xml"],
)
def test_every_kind_of_taxonomy_gives_the_same_classes(tmp_path, name, text):
    assert counts(add(tmp_path, name, text)) == EXPECTED


def test_a_taxonomys_definitions_reach_the_reasoner_and_leave_with_it(tmp_path):
    union = ":Quick owl:equivalentClass [ a owl:Class ; owl:unionOf (:Jig :Air) ] ; a owl:Class ."
    declared = ":Quick a owl:Class . :Air a owl:Class ."
    assert counts(add(tmp_path, "g.ttl", OWL + declared + union))["Quick"] == 3
    assert counts(add(tmp_path, "g.ttl", OWL + declared))["Quick"] == 0


def test_labels_that_a_taxonomy_calls_disjoint_are_refused(tmp_path):
    disjoint = OWL + "[] a owl:AllDisjointClasses ; owl:members (:Jig :r) ."
    with pytest.raises(ReasonerError, match="cannot be Jig and Reel"):
        add(tmp_path, "g.ttl", disjoint, ["jig, reel"])
    assert not (tmp_path / "kb.ttl").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", "Dance\n  Jig\n    Dance\n", r"g.txt, line 3: .*cycle \(Dance > Jig > Dance\)"),
        ("g.txt", "Dance\n  Jig\nJig\n  Dance\n", "line 4: .*cycle"),
        ("g.ttl", SKOS + ":d skos:broader :r .", "g.ttl: the taxonomy has a cycle"),
        ("g.ttl", OWL + ":Dance rdfs:subClassOf :Jig .", "cycle"),
        ("g.txt", "Jig = port\nReel = port\n", "line 2: 'port' stands for both"),
        ("g.txt", "Dance\n    Jig\n      Slip\n  Reel\n", "line 4: 'Reel' is not indented like"),
        ("g.ttl", PREFIXES, "no OWL classes"),
    ],
    ids=["nested", "apart", "skos", "owl", "synonym", "indent", "empty"],
)
def test_a_faulty_taxonomy_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        add(tmp_path, name, text)


def test_a_new_taxonomy_regroups_merges_and_parts_the_stored_labels(tmp_path):
    kb = add(tmp_path, "g.txt", OUTLINE)
    (tmp_path / "new.txt").write_text(
        "Triple\n  Jig\n  Double jig\nOther = air, reel, ríl\n", "utf-8"
    )
    tunesift.add(kb, taxonomy={"genre": tmp_path / "new.txt"})
    assert counts(kb) == {"Triple": 2, "Jig": 1, "Double jig": 1, "Other": 3}


def test_a_label_may_have_two_parents(tmp_path):
    kb = add(tmp_path, "g.txt", "Dance\n  Jig\n  Reel\nTriple\n  Jig\n", ["jig", "reel"])
    assert counts(kb) == {"Dance": 2, "Triple": 1, "Jig": 1, "Reel": 1}


def test_the_same_paths_keep_their_labels_when_they_are_added_again():
    for seed in range(300):
        rng = random.Random(seed)
        paths = Counter(("Land", *rng.sample("ABCDEF", rng.randint(1, 3))) for _ in range(8))
        taxonomy = Taxonomy()
        first = taxonomy.resolve(paths)
        taxonomy.keep_only(first.values())
        assert Taxonomy(taxonomy.labels).resolve(paths) == first, seed
