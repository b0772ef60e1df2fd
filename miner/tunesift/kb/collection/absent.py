"""Tunes and recordings that have left their files.

All that tunesift knew of one is packed into a single text, which no query or reasoner sees, until
its melody comes back. A user's own statements about it stay where they are.
"""

import json
from collections.abc import Container

from tunesift.errors import InputError, Message
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.spellings import spellings
from tunesift.kb.rdf.terms import CONDITIONS, RDF, RDFS, TS, Literal, Term

_ITEM_CLASSES = (TS.Tune, TS.Recording)
_NOT_PACKED = (TS.labelDecision,)


def absent_iris(kb: KnowledgeBase) -> dict[str, str]:
    """The IRIs of the items that have left their files, by id."""
    return {kb.graph.text(iri, TS.formerId): iri for iri in kb.graph.having(TS.formerId)}


def set_aside(kb: KnowledgeBase, iri: str, ours: Container[str], labels: Container[str]) -> None:
    """Pack an item away. `ours` are the properties of its fields, traits and `labels`."""
    graph = kb.graph
    graph.set(iri, TS.contains, ())
    # Its label is all that is left to show its title.
    title, *qualified = spellings(iri, graph.text(iri, TS.title))
    names = graph.objects(iri, RDFS.label)
    graph.set(iri, RDFS.label, [title if own in qualified else own for own in names])
    packed = {
        predicate: values
        for predicate, values in graph.about(iri).items()
        if predicate in ours or predicate.startswith(TS.iri)
        if predicate not in _NOT_PACKED and all(isinstance(v, str | Literal) for v in values)
    }
    item_id = graph.text(iri, TS.id)
    # Named here, its labels are not cleared away as unused.
    graph.add(
        iri,
        TS.keptLabel,
        *(value for p, values in packed.items() if p in labels for value in values),
    )
    for predicate in packed:
        graph.set(iri, predicate, ())
    graph.discard(iri, RDF.type, *_ITEM_CLASSES, *CONDITIONS)
    graph.add(iri, RDF.type, TS.AbsentItem)
    graph.set_values(
        iri, {TS.formerId: item_id, TS.setAside: json.dumps(packed, ensure_ascii=False)}
    )


def unpack(kb: KnowledgeBase, iri: str, into: Graph) -> None:
    """Add an absent item's packed statements to a graph. Format 1 packed none."""
    try:
        for predicate, values in json.loads(kb.graph.text(iri, TS.setAside) or "{}").items():
            terms: list[Term] = [v if isinstance(v, str) else Literal(*v) for v in values]
            into.add(iri, predicate, *terms)
    except (AttributeError, TypeError, ValueError):
        item_id = kb.graph.text(iri, TS.formerId)
        raise InputError(
            Message("what was kept of {} is damaged; use {tunesift remove} on it", item_id), kb.path
        ) from None


def bring_back(kb: KnowledgeBase, iri: str) -> None:
    """Unpack an absent item in place. Its class returns when it is next put in its store."""
    graph = kb.graph
    unpack(kb, iri, graph)
    graph.discard(iri, RDF.type, TS.AbsentItem)
    for predicate in (TS.formerId, TS.setAside, TS.keptLabel):
        graph.set(iri, predicate, ())
