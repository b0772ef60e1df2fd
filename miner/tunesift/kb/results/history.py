"""The analyses that a knowledge base remembers, current or outdated."""

import json

from tunesift.errors import InputError
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, RDF, TS
from tunesift.kb.results.findings import read_run
from tunesift.kb.results.runs import result_names
from tunesift.kb.results.sweeping import withdraw_result
from tunesift.model.results import analysis
from tunesift.model.results.analysis import Analysis, mining_options

_KINDS = {
    TS.MiningRun: analysis.FINDINGS,
    TS.FamilySearch: analysis.FAMILIES,
    TS.SuspectSearch: analysis.SUSPECTS,
    TS.OutlierSearch: analysis.OUTLIERS,
    TS.StyleModel: analysis.STYLE_MODEL,
    TS.StyleEvaluation: analysis.STYLE_EVALUATION,
}


def stored_analyses(kb: KnowledgeBase) -> list[Analysis]:
    """In an order in which they can be run again."""
    graph, results = kb.graph, result_names(kb.graph)
    runs = sorted(graph.having(TS.software))
    try:
        return [
            Analysis(
                iri=run,
                kind=kind,
                dimension=graph.text(run, TS.dimension),
                options=_options(kb, run, kind),
                date=graph.text(run, PROV.endedAtTime)[:10],
                is_outdated=bool(graph.objects(run, TS.outdated)),
                needs_new_run=bool(graph.objects(run, TS.needsNewRun)),
                results=results.get(run) or json.loads(graph.text(run, TS.formerResults) or "{}"),
            )
            for run_class, kind in _KINDS.items()
            for run in runs
            if run_class in graph.objects(run, RDF.type)
        ]
    except (KeyError, ValueError):
        raise InputError(
            "the settings of a run are damaged; run that analysis again", kb.path
        ) from None


def _options(kb: KnowledgeBase, run: str, kind: str) -> dict[str, object] | None:
    if kind == analysis.FINDINGS:
        mined = read_run(kb, run, ())
        return mining_options(mined.viewpoint, mined.settings)
    text = kb.graph.text(run, TS.options)
    return json.loads(text) if text else None


def forget(kb: KnowledgeBase, run: str) -> None:
    """An outdated run leaves the file, but for what a user wrote about it."""
    withdraw_result(kb, run)
