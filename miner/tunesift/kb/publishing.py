"""Making a graph fit to publish: described in VoID, and free of local paths."""

import re
from datetime import date
from importlib.metadata import version

from tunesift.kb.base import KnowledgeBase
from tunesift.kb.graph import Graph
from tunesift.kb.terms import DCTERMS, OWL, PROV, RDFS, SKOS, TS, VOID, XSD, Blank, Literal, Term

_LOCAL_PATH = re.compile(
    r"(?:^|[\s\"'(=])(?:file:/|[A-Za-z]:\\|\\\\\w|~/|/(?:home|Users|Volumes|mnt|tmp)/)|^/\w+/\S*\.\w+$"
)


def drop_local_paths(graph: Graph) -> None:
    """Source files, header and sheet fields that hold a path, and references to `file:` IRIs."""
    fields = {
        p
        for source in (TS.headerField, TS.sheetField)
        for p in graph.having(RDFS.subPropertyOf, source)
    }

    def is_local(predicate: str, value: Term) -> bool:
        if isinstance(value, Literal):
            return predicate == TS.sourceFile or (
                predicate in fields and bool(_LOCAL_PATH.search(value.text))
            )
        return isinstance(value, str) and value.startswith("file:")

    for subject, predicate, value in [t for t in graph.triples() if is_local(*t[1:])]:
        if isinstance(subject, Blank) and predicate == OWL.annotatedTarget:
            graph.facts.pop(subject, None)
        else:
            graph.discard(subject, predicate, value)


def describe_dataset(kb: KnowledgeBase) -> None:
    graph, dataset = kb.graph, f"{kb.base}dataset"
    kb.individual(dataset, VOID.Dataset)
    for predicate in (DCTERMS.title, DCTERMS.license, DCTERMS.rights):
        graph.set(dataset, predicate, graph.objects(kb.ontology, predicate))
    graph.set(dataset, DCTERMS.issued, [Literal(date.today().isoformat(), XSD.date)])
    graph.set_values(
        dataset,
        {
            VOID.uriSpace: kb.base,
            VOID.entities: len(graph.of_type(TS.Tune)),
            DCTERMS.provenance: f"Read and mined with tunesift {version('tunesift')}.",
        },
    )
    graph.set(dataset, VOID.vocabulary, [TS.iri, SKOS.iri, PROV.iri])
    graph.set(dataset, PROV.wasInfluencedBy, graph.having(TS.inputDigest))
    sources = {
        text
        for note in graph.facts
        if isinstance(note, Blank)
        for text in graph.texts(note, DCTERMS.source)
    }
    graph.set(dataset, DCTERMS.source, map(Literal, sorted(sources)))


def rebased(kb: KnowledgeBase, base: str) -> Graph:
    def rename(iri: str) -> str:
        if iri == kb.ontology:
            return base.rstrip("#")
        return base + iri.removeprefix(kb.base) if iri.startswith(kb.base) else iri

    kb.graph.set_values(kb.ontology, {TS.baseIRI: base})
    kb.graph.set_values(f"{kb.base}dataset", {VOID.uriSpace: base})
    graph = kb.graph.renamed(rename)
    graph.prefixes = {name: base if iri == kb.base else iri for name, iri in graph.prefixes.items()}
    return graph
