"""Checking data against the SHACL shapes in `ontology/shapes.ttl`."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from tunesift.kb.base import KnowledgeBase
from tunesift.kb.graph import Graph
from tunesift.kb.terms import RDF, RDFS, TS, XSD, Literal, Term

if TYPE_CHECKING:
    import rdflib


@dataclass(frozen=True, order=True)
class Violation:
    subject: str
    iri: str
    message: str

    def __str__(self) -> str:
        return f"{self.subject} {self.message}"


@cache
def _shapes() -> "rdflib.Graph":
    import rdflib

    text = files("tunesift.ontology").joinpath("shapes.ttl").read_text("utf-8")
    return rdflib.Graph().parse(data=text, format="turtle")


def violations(kb: KnowledgeBase, subjects: Iterable[str] | None = None) -> list[Violation]:
    """Check these subjects and the labels that they have, or else everything."""
    graph = kb.graph
    chosen = [s for s in graph.facts if isinstance(s, str)] if subjects is None else list(subjects)
    if not chosen:
        return []
    import pyshacl
    from rdflib import SH

    logging.getLogger("rdflib.term").setLevel(logging.ERROR)  # It logs each ill-typed literal.
    data = _data_graph(
        graph, [*chosen, *graph.having(TS.kindClass), *graph.having(RDFS.subClassOf)]
    )
    _, report, _ = pyshacl.validate(data, shacl_graph=_shapes(), inference="none", inplace=True)
    found = set()
    for result, focus in report.subject_objects(SH.focusNode):
        iri = str(focus)
        own_id = graph.text(iri, TS.id)
        name = repr(graph.text(iri, TS.title) or graph.name(iri)) + (
            f" ({own_id})" if own_id else ""
        )
        found.add(Violation(name, iri, str(report.value(result, SH.resultMessage))))
    return sorted(found)


def _data_graph(graph: Graph, subjects: list[str]) -> "rdflib.Graph":
    """Only what the shapes look at, since rdflib is slow to fill."""
    import rdflib

    wanted = {RDF.type, RDFS.subClassOf, *map(str, _shapes().objects(None, rdflib.SH.path))}

    @cache
    def node(term: Term) -> "rdflib.term.Node":
        if isinstance(term, Literal):
            datatype = None if term.language or term.datatype == XSD.string else term.datatype
            return rdflib.Literal(term.text, term.language or None, datatype)
        return rdflib.URIRef(term) if isinstance(term, str) else rdflib.BNode()

    data = rdflib.Graph()
    for subject in dict.fromkeys(subjects):
        for predicate, values in graph.facts[subject].items():
            for value in values if predicate in wanted else ():
                data.add((node(subject), node(predicate), node(value)))
    return data
