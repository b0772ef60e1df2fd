"""The public view as an RDF file, described in VoID."""

from datetime import date
from importlib.metadata import version
from pathlib import Path

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file.formats import format_of, serialised
from tunesift.kb.notes.export import add_notes
from tunesift.kb.public.view import PublicView
from tunesift.kb.rdf.display import tell_apart
from tunesift.kb.rdf.terms import DCTERMS, PROV, SKOS, TS, VOID, XSD, Blank, Literal
from tunesift.kb.reasoning.inferred import inferred_graph


def export_of(view: PublicView, target: Path, *, inferred: bool, notes: bool) -> bytes:
    """An export, in the format of its file's ending. The view is changed on the way, and cannot be
    used again."""
    workspace = view.workspace
    kb = workspace.document
    if inferred:
        kb.graph = kb.graph.joined(inferred_graph(kb, workspace.entailments))
    _describe_dataset(kb)
    tell_apart(kb.graph)
    if notes:
        add_notes(kb, workspace)
    return serialised(kb.graph, format_of(target))


def _describe_dataset(kb: KnowledgeBase) -> None:
    graph, dataset = kb.graph, f"{kb.base}dataset"
    kb.individual(dataset, VOID.Dataset)
    graph.set_name(dataset, "This dataset")
    for predicate in (DCTERMS.title, DCTERMS.creator, DCTERMS.license, DCTERMS.rights):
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
