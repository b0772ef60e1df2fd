"""Runs: the activities that made results, each with a digest of what it depended on."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from tunesift.kb.collection.recordings import RecordingStore
from tunesift.kb.collection.tunes import TuneStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import CONDITIONS, PROV, RDF, TS, XSD, Literal, local_name
from tunesift.kb.results.sweeping import withdraw_result
from tunesift.model.labels.dimension import Dimension


def input_digest(
    kb: KnowledgeBase, tunes: TuneStore | RecordingStore, dimensions: Sequence[Dimension]
) -> str:
    """Covers the contents of the first dimension's tunes (of all tunes, if none is given), and
    the classes that each dimension puts them in."""
    digest = hashlib.sha256()
    population = sorted(dimensions[0].members if dimensions else tunes.iris)
    for tune_id in population:
        digest.update("\n".join([tune_id, *tunes.content_texts(tune_id)]).encode())
    for dimension in dimensions:
        names = [tune_class.iri.removeprefix(kb.base) for tune_class in dimension.classes]
        memberships = [dimension.members.get(tune_id, frozenset()) for tune_id in population]
        in_use = set[int]().union(*set(memberships))
        above = {number: dimension.classes[number].ancestors for number in in_use}
        texts = {
            classes: " ".join(sorted(names[number] for number in classes))
            for classes in {*memberships, *above.values()}
        }
        hierarchy = sorted(f"{names[number]} < {texts[its]}" for number, its in above.items())
        digest.update("\n".join([*map(texts.__getitem__, memberships), *hierarchy]).encode())
    return digest.hexdigest()[:32]


def begin_run(
    kb: KnowledgeBase,
    stem: str,
    run_class: str,
    name: str,
    digest: str | None,
    options: Mapping[str, object] | None = None,
) -> str:
    """Start a run in place of the last one of this name. Returns its IRI.

    `options` are the keywords that would repeat it, besides its dimension.
    """
    iri = f"{kb.base}run_{stem}"
    withdraw_run(kb, iri)
    kb.individual(iri, run_class)
    kb.graph.set_name(iri, name)
    software = f"tunesift {version('tunesift')}"
    kb.graph.set_values(
        iri,
        {
            TS.software: software,
            TS.inputDigest: digest,
            TS.outdated: None,
            TS.formerResults: None,
            TS.options: None if options is None else json.dumps(options, ensure_ascii=False),
        },
    )
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    kb.graph.set(iri, PROV.endedAtTime, [Literal(now, XSD.dateTime)])
    return iri


def begin_result(kb: KnowledgeBase, iri: str, result_class: str, name: str, run: str) -> None:
    kb.graph.discard(iri, RDF.type, TS.FormerResult)
    kb.individual(iri, result_class)
    kb.graph.set_name(iri, name)
    kb.graph.add(iri, PROV.wasGeneratedBy, run)


def result_names(graph: Graph) -> dict[str, dict[str, str]]:
    """For each run, the names of the results that tables show, by a key that lasts."""
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for result in graph.having(PROV.wasGeneratedBy):
        types = graph.objects(result, RDF.type)
        is_plain = TS.Verdict in types and not graph.objects(result, TS.category)
        if not (is_plain or TS.Prediction in types or graph.objects(result, TS.caveat)):
            names[graph.iri(result, PROV.wasGeneratedBy)][local_name(result)] = graph.given_name(
                result
            )
    return names


def withdraw_outdated(kb: KnowledgeBase, runs: Sequence[str]) -> None:
    """Each keeps its settings, and the names of its results to compare the next ones with."""
    names = result_names(kb.graph) if runs else {}
    for run in runs:
        withdraw_run(kb, run)
        kb.graph.set_values(
            run, {TS.formerResults: json.dumps(names.get(run, {}), ensure_ascii=False)}
        )


def withdraw_run(kb: KnowledgeBase, run: str) -> None:
    for result in kb.graph.having(PROV.wasGeneratedBy, run):
        withdraw_result(kb, result)
    if TS.OutlierSearch in kb.graph.objects(run, RDF.type):
        for recording in kb.graph.having(TS.features):
            kb.graph.discard(recording, RDF.type, *CONDITIONS)
    if run in kb.graph:
        kb.graph.set_values(
            run, {TS.outdated: True, TS.inputDigest: None, TS.threshold: None, TS.needsNewRun: None}
        )
