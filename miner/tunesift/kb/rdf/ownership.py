"""Telling what tunesift wrote from what a user added, so that only the former is ever removed."""

from collections.abc import Container

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import (
    OWL,
    PROV,
    RDF,
    RDFS,
    SKOS,
    TS,
    Literal,
    Term,
    mentions,
)

_OUR_TYPES = (OWL.Class, OWL.NamedIndividual, OWL.Thing, SKOS.Concept, PROV.Activity)


def is_our_property(predicate: str) -> bool:
    return predicate.startswith(TS.iri) or predicate in (PROV.wasGeneratedBy, PROV.endedAtTime)


def additions(graph: Graph, subject: str, ours: Container[Term] = ()) -> list[tuple[str, Term]]:
    """A user's statements about something generated. `ours` are values that tunesift gave it."""
    name = Literal(graph.given_name(subject))
    return [
        (predicate, value)
        for predicate, values in graph.facts.get(subject, {}).items()
        if not is_our_property(predicate)
        for value in values
        if not (
            value in ours
            or (predicate in (RDFS.label, SKOS.prefLabel) and value == name)
            or (predicate == OWL.equivalentClass and len(values) == 1)
            or (predicate == RDF.type and (value in _OUR_TYPES or str(value).startswith(TS.iri)))
        )
    ]


def mentioned(graph: Graph, *, skip: Container[Term]) -> set[str]:
    """The IRIs that other subjects than those in `skip` refer to, `ts:contains` aside."""
    found: set[str] = set()
    for subject, facts in graph.facts.items():
        for predicate, values in () if subject in skip else facts.items():
            for value in () if predicate == TS.contains else values:
                if type(value) is str:
                    found.add(value)
                elif type(value) is not Literal:
                    found.update(mentions(value))
    return found
