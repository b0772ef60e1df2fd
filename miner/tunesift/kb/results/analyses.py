"""The analyses that a knowledge base remembers, current or outdated."""

import json
from collections.abc import Callable

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import PROV, TS, local_name
from tunesift.kb.results import forms
from tunesift.kb.results.kinds import ResultKind
from tunesift.kb.results.portraits import entry_names
from tunesift.kb.results.questions import read_question
from tunesift.kb.results.records import reporting_damage
from tunesift.model.questions.tunes import NO_FAMILIES
from tunesift.model.results.analysis import PORTRAITS, Analysis

# Gives a digest of these dimensions' contents, over recordings or else tunes, and with these
# readings of them; or None if a dimension is gone.
Digest = Callable[[tuple[str, ...], bool, tuple[str, ...]], str | None]


def digest_property(kind: ResultKind) -> str:
    return TS.trainedOn if kind.is_kept else TS.inputDigest


def present_digest(graph: Graph, kind: ResultKind, run: str, digest: Digest) -> str | None:
    others = (
        name
        for predicate, form in kind.settings.values()
        if form is forms.DIMENSIONS
        for name in sorted(graph.texts(run, predicate))
        if name != NO_FAMILIES
    )
    readings = tuple(sorted(graph.texts(run, TS.dependsOn)))
    return digest((*graph.texts(run, TS.dimension), *others), kind.of_recordings, readings)


def listed_results(graph: Graph, kind: ResultKind, run: str) -> dict[str, str]:
    """The names of a run's results, by a key that lasts."""
    ending = f"_{graph.text(run, TS.questionId)}"
    if kind.name == PORTRAITS:
        portraits = graph.having(PROV.wasGeneratedBy, run)
        return {key: name for iri in portraits for key, name in entry_names(graph, iri)}
    return {
        local_name(result).removesuffix(ending): graph.given_name(result)
        for result in (graph.having(PROV.wasGeneratedBy, run) if kind.is_listed else ())
        if not graph.objects(result, TS.caveat)
        and (not kind.shown_if or graph.objects(result, kind.fields[kind.shown_if].property))
    }


def analysis_of(kb: KnowledgeBase, kind: ResultKind, run: str, *, is_behind: bool) -> Analysis:
    graph = kb.graph
    with reporting_damage(kb, kind):
        return Analysis(
            iri=run,
            kind=kind.name,
            question=read_question(graph, run, kind.question),
            dimension=graph.text(run, TS.dimension),
            viewpoint=graph.text(run, TS.viewpoint),
            date=graph.text(run, PROV.endedAtTime)[:10],
            is_withdrawn=bool(graph.objects(run, TS.outdated)),
            software=graph.text(run, TS.software),
            is_behind=is_behind,
            needs_new_run=bool(graph.objects(run, TS.needsNewRun)),
            new_rivals=tuple(sorted(graph.texts(run, TS.newRival))),
            is_superseded=bool(graph.objects(run, TS.superseded)),
            is_excerpted=bool(graph.objects(run, TS.excerpted)),
            results=listed_results(graph, kind, run)
            or json.loads(graph.text(run, TS.formerResults) or "{}"),
        )
