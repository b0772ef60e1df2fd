"""Clearing away results, and the pattern concepts that nothing needs any more."""

from collections.abc import Iterable, Mapping

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Facts, Graph
from tunesift.kb.rdf.ownership import additions, is_our_property, mentioned
from tunesift.kb.rdf.terms import RDF, TS, Term, mentions
from tunesift.kb.results.motifs import Motif, runs_inside, stored_motifs, wider_events
from tunesift.kb.results.subsets import drop_unused_subsets

_OF_PATTERN_TERMS = (TS.motifClass, TS.ofPattern, TS.ofTrait, TS.ofViewpoint)


def pattern_vocabulary(graph: Graph) -> set[str]:
    """Pattern individuals, event classes, the concepts defined from them, and those of traits."""
    return {iri for mark in _OF_PATTERN_TERMS for iri in graph.having(mark)}


def is_pattern_term(facts: Facts) -> bool:
    return not facts.keys().isdisjoint(_OF_PATTERN_TERMS)


def user_statements(graph: Graph, generated: str) -> list[tuple[str, Term]]:
    ours = {TS.Event, *graph.objects(generated, TS.motifClass), *wider_events(graph, generated)}
    return additions(graph, generated, ours)


def reachable(graph: Graph, roots: Iterable[str], among: set[str]) -> set[str]:
    """The IRIs in `among` that are roots, or to which the descriptions of such IRIs lead."""
    found: set[str] = set()
    waiting = [root for root in roots if root in among]
    while waiting:
        if (iri := waiting.pop()) not in found:
            found.add(iri)
            values = (value for values in graph.about(iri).values() for value in values)
            waiting += [other for value in values for other in mentions(value) if other in among]
    return found


def withdraw_result(graph: Graph, result: str) -> None:
    """Take a result's figures away. `sweep` removes what is left unless a user wrote about it."""
    for predicate in [p for p in graph.about(result) if is_our_property(p)]:
        graph.set(result, predicate, ())
    graph.discard(
        result, RDF.type, *(t for t in graph.iris(result, RDF.type) if t.startswith(TS.iri))
    )
    graph.add(result, RDF.type, TS.FormerResult)


def sweep(kb: KnowledgeBase, *, keeps_concepts: bool = False) -> set[str]:
    """Remove what no current result and no user needs. Returns the IRIs that went.

    To take a pattern away changes every tune that has it, and the next run is likely to bring it
    back. So a correction or an addition `keeps_concepts`, unless a subset is stored, whose concepts
    it may have outdated.
    """
    graph = kb.graph
    candidates = {*graph.of_type(TS.FormerResult)}
    if not keeps_concepts or graph.having(TS.inSubset):
        candidates |= pattern_vocabulary(graph)
    if not candidates:
        return set()
    touched = [iri for iri in candidates if user_statements(graph, iri)]
    needed = reachable(graph, [*touched, *mentioned(graph, skip=candidates)], candidates)
    gone = candidates - needed
    has_patterns = any(graph.objects(iri, TS.motifClass) for iri in gone)
    inside = runs_inside(stored_motifs(graph)) if has_patterns else {}
    for iri in gone:
        graph.remove(iri)
    if not gone.isdisjoint(inside):
        _restate_contained(graph, inside, gone)
    drop_unused_subsets(graph)
    return gone


def _restate_contained(graph: Graph, inside: Mapping[str, list[Motif]], gone: set[str]) -> None:
    """Where a tune's most specific pattern has gone, state the runs inside it that are left."""
    left = {p: {run.individual for run in runs} - gone for p, runs in inside.items()}
    shorter = {p: {run for run in runs if p not in left[run]} for p, runs in left.items()}
    any_left = any(left.values())
    for tune in graph.having(TS.contains):
        if not gone.isdisjoint(stated := graph.iris(tune, TS.contains)):
            kept = [pattern for pattern in stated if pattern not in gone]
            heirs: set[str] = set()
            if any_left:
                heirs.update(*[left.get(p, ()) for p in stated if p in gone])
            if heirs:
                heirs.difference_update(*[shorter.get(p, ()) for p in (*kept, *heirs)])
            graph.set(tune, TS.contains, [*kept, *sorted(heirs)])
