"""Taking a run with its results from another state of a knowledge base."""

from collections.abc import Container, Iterable

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import is_item, is_our_property
from tunesift.kb.rdf.terms import PROV, RDF, TS, Literal, mentions
from tunesift.kb.results.conditions import conditions_of
from tunesift.kb.results.kinds import KINDS, ResultKind
from tunesift.kb.results.leftovers import withdraw_result
from tunesift.kb.results.questions import (
    Precedence,
    copy_result,
    ending_of,
    rank_of,
    run_iri,
    topics_of,
)
from tunesift.kb.results.records import runs_of, withdraw_run
from tunesift.model.results.analysis import FAMILIES


def bring_along(
    graph: Graph, source: Graph, iris: Iterable[str], besides: Container[str]
) -> list[str]:
    """Copy those of these subjects that a graph lacks, and whatever they need in turn, without the
    predicates in `besides`. A result or a run comes without its figures. Returns what came."""
    came, waiting = [], list(iris)
    while waiting:
        if (iri := waiting.pop()) in graph or not (facts := source.about(iri)):
            continue
        graph.put(iri, {p: values for p, values in facts.items() if p not in besides})
        if PROV.wasGeneratedBy in facts or TS.software in facts:
            withdraw_result(graph, iri)
        came.append(iri)
        own = graph.about(iri)
        waiting += [*own, *(iri for values in own.values() for v in values for iri in mentions(v))]
    return came


def own_iri(graph: Graph, source: Graph, run: str) -> str:
    """The IRI that another state's run has, or would have, in a graph."""
    plain = run.removesuffix(ending_of(source, run))
    return run_iri(graph, plain, source.text(run, TS.questionId))


def adopt_run(kb: KnowledgeBase, kind: ResultKind, source: Graph, run: str, rank: int) -> list[str]:
    """Put a run of `source` in the place of its question's own. A question that is new here gets
    this rank. Returns the patterns, classes and properties that came with it."""
    graph, own = kb.graph, own_iri(kb.graph, source, run)
    rank = _rank_for(graph, source.text(run, TS.questionId), rank)
    withdraw_run(kb, kind, own)
    copy_result(kb, source, run, own)
    graph.set_values(own, {TS.rank: rank})
    (precedence := Precedence(graph)).settle(kb)
    written = [own]
    for result in source.having(PROV.wasGeneratedBy, run):
        items = (iri for iri in _named(source, result) if is_item(source.about(iri)))
        if all(is_item(graph.about(iri)) for iri in items):
            is_marked = source.objects(result, TS.superseded)
            plain = result.removesuffix(ending_of(source, run)) if is_marked else result
            iri = precedence.iri_for(own, plain, topics_of(source, result))
            copy_result(kb, source, result, iri)
            graph.set_values(iri, {TS.superseded: iri != plain or None})
            graph.set(iri, PROV.wasGeneratedBy, [own])
            written.append(iri)
    for owl_class in () if graph.objects(own, TS.superseded) else kind.item_classes.values():
        for item in filter(graph.__contains__, source.of_type(owl_class)):
            graph.add(item, RDF.type, owl_class)
    named = {iri for subject in written for iri in _named(graph, subject)}
    traits = {*source.texts(run, TS.testedTrait), *source.texts(run, TS.dependsOn)}
    named.update(p for p in source.having(TS.traitName) if source.text(p, TS.traitName) in traits)
    came = bring_along(graph, source, sorted(i for i in named if not is_item(source.about(i))), ())
    _copy_values(graph, source, [p for p in came if graph.objects(p, TS.traitName)])
    _copy_subset(graph, source, written)
    # The results name classes as the source did, and are renamed from that.
    for iri in source.having(TS.nameInResults):
        if iri in graph:
            graph.set(iri, TS.nameInResults, source.objects(iri, TS.nameInResults))
    return came


class RunChanges:
    """How the runs of one state differ from those of another, question by question."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self._old, self._new = old, new

    def apply(self, kb: KnowledgeBase, *, replaces: bool) -> list[str] | None:
        """Give a knowledge base the runs that are new. If it `replaces`, also those that were made
        again or forgotten, unless it has made them again itself. Returns the terms that came with
        them, or None if no run came."""
        graph, came = kb.graph, None
        old, new, ours = map(_runs_by_question, (self._old, self._new, graph))
        for key in sorted({*old, *new}):
            was, now, own = (
                runs.get(key) and _made(source, runs[key][1])
                for source, runs in ((self._old, old), (self._new, new), (graph, ours))
            )
            # Where only the input has changed, the digests decide.
            is_same = was and now and was[0] == now[0] and (was == now or not (was[1] and now[1]))
            is_ours = own and (not (replaces and was) or own[0] != was[0])
            if is_same or is_ours or (was and not own):
                continue
            if now:
                kind, run = new[key]
                rank = rank_of(self._new, run) if replaces else 1
                came = [*(came or ()), *adopt_run(kb, kind, self._new, run, rank)]
            elif own and (ours[key][0].name != FAMILIES or len(old) - len(new) == 1):
                withdraw_run(kb, *ours[key])
                withdraw_result(graph, ours[key][1])
        Precedence(graph).settle(kb)
        return came


def _runs_by_question(graph: Graph) -> dict[tuple[str, str], tuple[ResultKind, str]]:
    return {
        (graph.text(run, TS.questionId), run.removesuffix(ending_of(graph, run))): (kind, run)
        for kind in KINDS
        for run in runs_of(graph, kind)
    }


def _made(graph: Graph, run: str) -> tuple[str, str]:
    """When a run was made, and the digest of its input unless it is withdrawn."""
    return graph.text(run, PROV.endedAtTime), graph.text(run, TS.inputDigest) or graph.text(
        run, TS.trainedOn
    )


def _named(graph: Graph, subject: str) -> set[str]:
    values = (v for p, own in graph.about(subject).items() if is_our_property(p) for v in own)
    return {iri for value in values for iri in mentions(value)}


def _rank_for(graph: Graph, question: str, wish: int) -> int:
    """The rank of a question. If it is new, those from the wished rank on make room."""
    if same := graph.having(TS.questionId, Literal(question)):
        return rank_of(graph, same[0])
    ranks = {run: rank_of(graph, run) for run in graph.having(TS.questionId)}
    for run, rank in ranks.items() if wish in ranks.values() else ():
        graph.set_values(run, {TS.rank: rank + (rank >= wish)})
    return wish


def _copy_values(graph: Graph, source: Graph, predicates: Iterable[str]) -> None:
    for predicate in predicates:
        for tune in source.having(predicate):
            if is_item(graph.about(tune)):
                graph.set(tune, predicate, source.objects(tune, predicate))


def _copy_subset(graph: Graph, source: Graph, subjects: list[str]) -> None:
    """State again which tunes are in the subset that the results' concepts require."""
    concepts = (iri for subject in subjects for iri in _named(graph, subject))
    conditions = {
        c for iri in concepts if graph.objects(iri, TS.class_) for c in conditions_of(graph, iri)
    }
    for key in {own.value for own in conditions if own.property == TS.inSubset}:
        for tune in graph.having(TS.inSubset, key):
            graph.discard(tune, TS.inSubset, key)
        for tune in source.having(TS.inSubset, key):
            if is_item(graph.about(tune)):
                graph.add(tune, TS.inSubset, key)
