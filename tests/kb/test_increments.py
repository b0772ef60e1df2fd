"""HermiT's answer to a small change equals its answer to the whole."""

import random

import pytest

from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, all_of, some
from tunesift.kb.reasoning.entailments import Entailments
from tunesift.kb.reasoning.hermit import inferred_edges
from tunesift.kb.reasoning.increments import concluded


def label(number, parent):
    kind, tunes = f"x:K{number}", f"x:T{number}"
    return [
        (kind, RDF.type, OWL.Class),
        (tunes, RDF.type, OWL.Class),
        (kind, RDFS.subClassOf, f"x:K{parent}" if number else TS.Genre),
        (tunes, OWL.equivalentClass, some(TS.hasGenre, kind)),
    ]


def tune(name, *labels):
    return [(name, RDF.type, OWL.Class), *((name, RDFS.subClassOf, f"x:T{n}") for n in labels)]


def superclasses(triples, edges):
    classes = {subject for subject, _, value in triples if value == OWL.Class}
    parents = {}
    for below, above in edges:
        parents.setdefault(below, set()).add(above)
    found = {c: Entailments(parents, {}, classes).superclasses(c) for c in classes}
    return {c: {OWL.Nothing} if OWL.Nothing in above else above for c, above in found.items()}


@pytest.mark.parametrize("seed", range(2))
def test_new_labels_and_tunes_are_asked_about_alone_and_anything_else_in_full(seed):
    rng, asked = random.Random(seed), []
    base = [(TS.hasGenre, RDF.type, OWL.ObjectProperty), (TS.Genre, RDF.type, OWL.Class)]
    base += [triple for n in range(40) for triple in label(n, rng.randrange(max(n, 1)))]
    base += [
        ("x:Both", RDF.type, OWL.Class),
        ("x:Both", OWL.equivalentClass, all_of("x:T38", "x:T39")),
        ("x:T36", OWL.disjointWith, "x:T37"),
    ]

    def ask(triples):
        asked.append(len(triples))
        return inferred_edges(triples)

    earlier = concluded([*base, *label(50, 3), *tune("x:old", 50, 7)], None, ask)
    grown = [*base, *label(40, 38), *label(41, 40), *tune("x:a", 41, 39), *tune("x:b", 36, 37)]
    for triples, is_small in (
        (grown, True),
        ([*grown, ("x:K39", RDFS.subClassOf, "x:K38")], False),
    ):
        earlier = concluded(triples, earlier, ask)
        assert (asked[-1] < len(triples)) == is_small
        found = superclasses(triples, earlier.edges)
        assert found == superclasses(triples, inferred_edges(triples))
        assert ("x:Both" in found["x:a"], found["x:b"]) == (True, {OWL.Nothing})
