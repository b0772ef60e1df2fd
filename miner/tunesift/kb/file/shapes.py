"""Checking data against the SHACL shapes in `ontology/shapes.ttl`."""

import logging
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import RDF, RDFS, TS, XSD, Literal, Term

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
    chosen += graph.having(TS.kindClass)
    if subjects is not None and not _checked(graph, _one_of_each_sort(graph, chosen)):
        return []
    return _checked(graph, chosen)


def _one_of_each_sort(graph: Graph, subjects: Iterable[str]) -> list[str]:
    """pyshacl takes a millisecond for each subject, and new tunes are nearly all alike to it.

    The shapes of tunes, recordings and labels see only how many values there are, whether a text
    is empty, above 0 or matches their patterns, and which of the schema's classes an IRI is in.
    """
    from rdflib import SH

    patterns: dict[str, list[re.Pattern[str]]] = {path: [] for path in _paths() - {RDF.type}}
    for shape, pattern in _shapes().subject_objects(SH.pattern):
        patterns[str(_shapes().value(shape, SH.path))].append(re.compile(str(pattern)))

    @cache
    def classes(types: tuple[Term, ...]) -> frozenset[str]:
        found = graph.closure((iri for iri in types if isinstance(iri, str)), RDFS.subClassOf)
        return frozenset(known for known in found if known.startswith(TS.iri))

    def sort_of(term: Term, path: str = "") -> Hashable:
        if isinstance(term, Literal):
            matches = [bool(pattern.search(term.text)) for pattern in patterns[path]]
            return term.datatype, term.language, bool(term.text), term.text[:1] in "-0", *matches
        return classes(tuple(graph.objects(term, RDF.type))) if isinstance(term, str) else None

    def signature(subject: str) -> Hashable:
        facts = graph.facts[subject].items()
        sorts = ((p, *[sort_of(v, p) for v in values]) for p, values in facts if p in patterns)
        return sort_of(subject), *sorts

    return list({signature(subject): subject for subject in subjects}.values())


@cache
def _paths() -> frozenset[str]:
    from rdflib import SH

    return frozenset({RDF.type, RDFS.subClassOf, *map(str, _shapes().objects(None, SH.path))})


def _checked(graph: Graph, subjects: list[str]) -> list[Violation]:
    import pyshacl
    from rdflib import SH

    logging.getLogger("rdflib.term").setLevel(logging.ERROR)  # It logs each ill-typed literal.
    data = _data_graph(graph, subjects)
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
    """Only what the shapes look at, from these subjects on, since rdflib is slow to fill."""
    import rdflib

    @cache
    def node(term: Term) -> "rdflib.term.Node":
        if isinstance(term, Literal):
            datatype = None if term.language or term.datatype == XSD.string else term.datatype
            return rdflib.Literal(term.text, term.language or None, datatype)
        return rdflib.URIRef(term) if isinstance(term, str) else rdflib.BNode()

    data = rdflib.Graph()
    waiting, seen = list(dict.fromkeys(subjects)), set(subjects)
    for subject in waiting:
        for predicate, values in graph.facts.get(subject, {}).items():
            for value in values if predicate in _paths() else ():
                data.add((node(subject), node(predicate), node(value)))
                if isinstance(value, str) and value not in seen:
                    seen.add(value)
                    waiting.append(value)
    return data
