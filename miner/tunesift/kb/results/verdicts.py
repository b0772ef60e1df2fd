"""Verdicts on recordings. Their three conditions are classes, from which HermiT infers the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import RDF, TS, Literal
from tunesift.kb.results.runs import begin_result, begin_run
from tunesift.model.names import slug
from tunesift.model.results.verdict import Verdict, oddest_first


def verdict_name(title: str) -> str:
    return f"Verdict on {title}"


def write_verdicts(
    kb: KnowledgeBase,
    dimension: str,
    options: Mapping[str, object],
    verdicts: Sequence[Verdict],
    recordings: Mapping[str, str],
    labels: Mapping[str, str],
    digest: str,
) -> None:
    """There is one search at a time, since a recording is either in `GenuineOutlier` or not.
    For the same reason, one that is in several groups has the conditions of its oddest place."""
    graph = kb.graph
    run = begin_run(
        kb, "outliers", TS.OutlierSearch, f"Search for outliers by {dimension}", digest, options
    )
    graph.set_values(
        run,
        {
            TS.dimension: dimension,
            TS.method: str(options.get("method", "default")),
            TS.ofRecordings: True,
        },
    )
    classed = set()
    for verdict in oddest_first(verdicts):
        if not (verdict.judged or verdict.outlier):
            continue
        label = labels.get(verdict.group, "")
        iri = f"{kb.base}verdict_{verdict.id}_{slug(label.removeprefix(kb.base))}"
        begin_result(kb, iri, TS.Verdict, verdict_name(verdict.title), run)
        graph.add(iri, TS.recording, recordings[verdict.id])
        graph.set(iri, TS.group, filter(None, [label]))
        graph.set(iri, TS.resembles, [labels[verdict.resembles]] if verdict.resembles else ())
        graph.set_values(
            iri,
            {TS.className: verdict.group, TS.score: verdict.score, TS.category: verdict.category},
        )
        graph.add(iri, TS.evidence, *map(Literal, verdict.reasons))
        if verdict.id not in classed:
            classed.add(verdict.id)
            holds = {
                TS.CompleteSong: verdict.complete,
                TS.Distinct: verdict.distinct,
                TS.NonAdherent: verdict.non_adherent,
            }
            graph.add(recordings[verdict.id], RDF.type, *filter(holds.get, holds))


def stored_verdicts(kb: KnowledgeBase) -> list[Verdict]:
    """With what a report shows of them."""
    graph, verdicts = kb.graph, []
    for iri in graph.of_type(TS.Verdict):
        recording, category = graph.iri(iri, TS.recording), graph.text(iri, TS.category)
        verdict = Verdict(
            id=graph.text(recording, TS.id),
            file="",
            title=graph.text(recording, TS.title),
            group=graph.text(iri, TS.className),
            score=float(graph.text(iri, TS.score) or 0),
            outlier=bool(category),
            category=category or None,
            reasons=tuple(graph.texts(iri, TS.evidence)),
            form=graph.text(recording, TS.form),
        )
        other = graph.iri(iri, TS.resembles)
        verdicts.append(replace(verdict, resembles=graph.name(other)) if other else verdict)
    return verdicts
