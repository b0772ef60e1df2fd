"""The stated and the inferred statements in some parts of a knowledge base, as Turtle."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import chain

from tunesift.kb.rdf.graph import Facts, Graph
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, Literal, Subject, Term
from tunesift.kb.rdf.turtle import Spellings, prefix_lines
from tunesift.kb.reasoning.inferred import inferred_graph
from tunesift.kb.results.motifs import stored_motifs
from tunesift.kb.sparql.parts import CONCEPTS, CORE, LABELS, MOTIFS, Partition
from tunesift.kb.workspace import Workspace

# Oxigraph holds a whole text's statements in memory as it loads them.
_STATEMENTS_AT_ONCE = 100_000
_NAMED = frozenset([str, Literal])


def partition_of(workspace: Workspace) -> Partition:
    graph, entailments = workspace.document.graph, workspace.entailments
    items = workspace.items.iris.values()
    stated = {graph.objects(item, RDF.type) for item in items}
    labels = set[Term]().union(*stated, *{*map(entailments.types, items)})
    of_class = {iri: LABELS for iri in labels if isinstance(iri, str)} | _matched_classes(graph)
    concepts = (iri for own in graph.having(TS.concept) for iri in graph.iris(own, TS.concept))
    declared = graph.of_type(OWL.ObjectProperty) + graph.of_type(OWL.DatatypeProperty)
    properties = frozenset(graph.closure(declared, RDFS.subPropertyOf)).union(
        *map(graph.about, items)
    )
    return Partition(
        properties - {RDF.type}, of_class, frozenset(of_class.get(own, CORE) for own in concepts)
    )


def _matched_classes(graph: Graph) -> dict[str, str]:
    """The classes whose tunes follow from matching, each with its part."""
    concepts = dict.fromkeys(graph.having(TS.ofPattern) + graph.having(TS.ofTrait), CONCEPTS)
    return concepts | {motif.tune_class: MOTIFS for motif in stored_motifs(graph).values()}


def turtle_of(
    workspace: Workspace,
    is_wanted: Callable[[str], bool],
    among: Collection[str] | None = None,
    blanks: Collection[Subject] = (),
) -> Iterator[bytes]:
    """Texts with the parts that are wanted, of all subjects or else of those `among` these and of
    some `blanks`."""
    kb, graph = workspace.document, workspace.document.graph
    items = dict.fromkeys(workspace.items.iris.values())
    if among is None and not is_wanted(CORE):
        among = items
    matched, is_wanted = _matched_classes(graph), cache(is_wanted)
    is_class_wanted = cache(lambda iri: is_wanted(matched.get(iri, LABELS)))
    spellings, head = Spellings(graph.prefixes), prefix_lines(graph.prefixes)
    is_matched = is_wanted(CONCEPTS) or is_wanted(MOTIFS)
    graphs = (
        graph.facts if among is None else {own: graph.about(own) for own in (*among, *blanks)},
        inferred_graph(kb, workspace.entailments, among, is_matched=is_matched).facts,
    )
    if is_wanted(CORE):
        core = (
            {s: _with_blanks(own) if s in items else own for s, own in g.items()} for g in graphs
        )
        yield head + b"".join(spellings.blocks({s: f for s, f in g.items() if f}) for g in core)
    batch, size = list[bytes](), 0
    for subject, facts in (pair for own in graphs for pair in own.items() if pair[0] in items):
        wanted = {
            predicate: kept
            for predicate, values in facts.items()
            if predicate == RDF.type or is_wanted(predicate)
            if _NAMED.issuperset(map(type, values))
            if (kept := (*filter(is_class_wanted, values),) if predicate == RDF.type else values)
        }
        if wanted:
            batch.append(spellings.blocks({subject: wanted}))
        if (size := size + sum(map(len, wanted.values()))) > _STATEMENTS_AT_ONCE:
            yield head + b"".join(batch)
            batch, size = [], 0
    if batch:
        yield head + b"".join(batch)


def _with_blanks(facts: Facts) -> Facts:
    if _NAMED.issuperset(map(type, chain.from_iterable(facts.values()))):
        return {}
    return {p: values for p, values in facts.items() if not _NAMED.issuperset(map(type, values))}
