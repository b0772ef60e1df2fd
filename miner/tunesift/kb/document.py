"""A knowledge base in memory: its graph, its header and its copy of the schema."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from tunesift.errors import InputError, UsageError
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.kb.rdf.terms import DCTERMS, OWL, PREFIXES, RDF, RDFS, TS, Subject

FORMAT_VERSION = 4
SCHEMA_VERSION = f"{TS.iri.rstrip('#')}/{FORMAT_VERSION}"
_ALIGNING = (RDFS.subClassOf, RDFS.subPropertyOf, OWL.disjointWith)
_DESCRIPTION = "A collection of tunes or recordings, with its labels and what was found in it."
DEFAULT_BASE = "https://example.org/tunes#"


@cache
def schema() -> Graph:
    folder = files("tunesift.ontology")
    graph = parse_rdf(
        b"".join((folder / name).read_bytes() for name in ("tunesift.ttl", "alignments.ttl"))
    )
    for ontology in graph.of_type(OWL.Ontology):
        graph.remove(ontology)
    return graph


def is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True


def checked_base(base: str) -> str:
    base = base if base.endswith(("#", "/")) else base + "#"
    if not is_iri(base):
        raise UsageError(f"{base!r} is no base IRI; give one like https://example.org/my-tunes#")
    return base


class Save(NamedTuple):
    """What one write changed in the file with this `digest`. It `is_local` if nothing follows from
    it about other subjects."""

    digest: str
    subjects: Sequence[Subject]
    is_local: bool


class Provenance(NamedTuple):
    """The file that a graph was read from. It `is_plain` if it is just as tunesift wrote it.
    `revisions` are its own and those before it, and `saves` the last small writes that led to
    it."""

    digest: str = ""
    is_plain: bool = False
    revisions: Sequence[str] = ()
    saves: Sequence[Save] = ()

    def saves_since(self, digest: str) -> Sequence[Save] | None:
        """The writes since the file had this digest, or None if they are not known."""
        digests = [*(save.digest for save in self.saves), self.digest]
        found = [place for place, own in enumerate(digests) if own == digest]
        return self.saves[found[-1] :] if found and digest else None


class KnowledgeBase:
    def __init__(self, graph: Graph, path: Path, source: Provenance | None = None) -> None:
        self.graph = graph
        self.source = source or Provenance()
        self.path = path
        headers = graph.having(TS.formatVersion)
        if not headers:
            raise InputError("is not a tunesift knowledge base: it has no ts:formatVersion", path)
        self.ontology = headers[0]
        version = graph.text(self.ontology, TS.formatVersion)
        if version not in map(str, range(1, FORMAT_VERSION + 1)):
            raise InputError(
                f"has format version {version}, and this tunesift reads up to {FORMAT_VERSION}; "
                "install a newer tunesift",
                path,
            )
        self.base = checked_base(graph.text(self.ontology, TS.baseIRI) or self.ontology)
        graph.prefixes = {"": self.base} | PREFIXES | graph.prefixes

    @classmethod
    def new(cls, path: Path, base: str | None = None) -> "KnowledgeBase":
        base = checked_base(base or DEFAULT_BASE)
        graph = Graph()
        graph.add(base.rstrip("#"), RDF.type, OWL.Ontology)
        graph.set_values(base.rstrip("#"), {TS.formatVersion: FORMAT_VERSION, TS.baseIRI: base})
        return cls(graph, path)

    @property
    def title(self) -> str:
        return self.graph.text(self.ontology, DCTERMS.title)

    @property
    def terms(self) -> str:
        """The licence's address, or the terms in words."""
        licence = self.graph.iri(self.ontology, DCTERMS.license)
        return self.graph.text(self.ontology, DCTERMS.rights) or (licence and f"Licence: {licence}")

    @property
    def authors(self) -> list[str]:
        names = self.graph.text(self.ontology, DCTERMS.creator).split(";")
        return [name.strip() for name in names if name.strip()]

    def describe(self, title: str | None, licence: str | None, authors: Sequence[str] = ()) -> None:
        if authors:  # One text, since statements have no order.
            self.graph.set_values(self.ontology, {DCTERMS.creator: "; ".join(authors)})
        if title is not None:
            self.graph.set_values(self.ontology, {DCTERMS.title: title})
        if licence is not None:
            is_address = licence.startswith(("http://", "https://")) and is_iri(licence)
            self.graph.set(self.ontology, DCTERMS.license, [licence] if is_address else ())
            self.graph.set_values(self.ontology, {DCTERMS.rights: None if is_address else licence})

    def complete_schema(self) -> None:
        """Add whatever the file lacks of the schema, and leave what the user has changed."""
        for subject, facts in schema().facts.items():
            for predicate, values in facts.items():
                if predicate in _ALIGNING or not self.graph.objects(subject, predicate):
                    self.graph.add(subject, predicate, *values)
        self.graph.add(self.ontology, DCTERMS.conformsTo, SCHEMA_VERSION)
        if not self.graph.objects(self.ontology, DCTERMS.description):
            self.graph.set_values(self.ontology, {DCTERMS.description: _DESCRIPTION})

    def individual(self, iri: str, *types: str) -> None:
        self.graph.add(iri, RDF.type, OWL.NamedIndividual, *types)
