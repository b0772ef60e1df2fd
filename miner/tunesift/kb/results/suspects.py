"""Tune families and suspects. Like findings, they are withdrawn when their input changes."""

from collections.abc import Iterable, Mapping, Sequence

from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, TS, Literal
from tunesift.kb.results.runs import begin_result, begin_run
from tunesift.kb.results.sweeping import sweep, withdraw_result
from tunesift.model.results.suspects import Accuracy, StoredSuspect, Suspects


def family_name(title: str) -> str:
    return f"Family of {title}"


def suspect_name(dimension: str, title: str) -> str:
    return f"Doubt about the {dimension} of {title}"


def _suspect_iri(kb: KnowledgeBase, store: DimensionStore, tune_id: str) -> str:
    return f"{kb.base}suspect_{store.id}_{tune_id}"


def withdraw_suspect(kb: KnowledgeBase, store: DimensionStore, tune_id: str) -> None:
    if (iri := _suspect_iri(kb, store, tune_id)) in kb.graph:
        withdraw_result(kb, iri)
        sweep(kb)


def write_families(
    kb: KnowledgeBase, families: Iterable[Sequence[str]], tunes: Mapping[str, str], digest: str
) -> None:
    """`families` are lists of ids, and `tunes` gives each id's IRI."""
    run = begin_run(
        kb, "families", TS.FamilySearch, "Grouping of near-identical melodies", digest, {}
    )
    for ids in families:
        iri = f"{kb.base}family_{min(ids)}"
        title = kb.graph.text(tunes[min(ids)], TS.title)
        begin_result(kb, iri, TS.TuneFamily, family_name(title), run)
        kb.graph.add(iri, TS.hasMember, *(tunes[tune] for tune in sorted(ids)))


def write_suspects(
    kb: KnowledgeBase,
    store: DimensionStore,
    suspects: Suspects,
    tunes: Mapping[str, str],
    digest: str,
    options: Mapping[str, object],
) -> None:
    graph = kb.graph
    run = begin_run(
        kb,
        f"suspects_{store.id}",
        TS.SuspectSearch,
        f"Search for doubtful {store.name} labels",
        digest,
        options,
    )
    right, largest = suspects.accuracy
    graph.set_values(
        run, {TS.dimension: store.name, TS.modelAccuracy: right, TS.largestShare: largest}
    )
    labels = store.individuals()
    for suspect in suspects:
        iri = _suspect_iri(kb, store, suspect.id)
        begin_result(kb, iri, TS.Suspect, suspect_name(store.name, suspect.title), run)
        graph.add(iri, TS.tune, tunes[suspect.id])
        graph.add(iri, TS.proposedLabel, labels[suspect.proposed.iri])
        graph.add(iri, TS.nearestTune, *(tunes[other.id] for other in suspect.neighbours[:1]))
        graph.set_values(
            iri,
            {
                TS.dimension: store.name,
                TS.doubtedName: suspect.label,
                TS.className: suspect.proposed.label,
                TS.score: suspect.score,
                TS.chance: suspect.chance,
            },
        )
        graph.add(iri, TS.evidence, *map(Literal, suspect.evidence))


def stored_accuracies(kb: KnowledgeBase) -> dict[str, Accuracy]:
    """Of each dimension's current search for suspects."""
    graph = kb.graph
    return {
        graph.text(run, TS.dimension): Accuracy(
            float(graph.text(run, TS.modelAccuracy)), float(graph.text(run, TS.largestShare))
        )
        for run in graph.having(TS.modelAccuracy)
        if not graph.objects(run, TS.outdated)
    }


def stored_suspects(kb: KnowledgeBase) -> list[StoredSuspect]:
    graph = kb.graph
    suspects = [
        StoredSuspect(
            graph.text(iri, TS.dimension),
            graph.text(graph.iri(iri, TS.tune), TS.id),
            graph.text(iri, TS.doubtedName),
            graph.text(iri, TS.className),
            float(graph.text(iri, TS.score)),
            float(chance) if (chance := graph.text(iri, TS.chance)) else None,
            graph.texts(iri, TS.evidence),
            graph.text(graph.iri(iri, TS.nearestTune), TS.id),
        )
        for iri in graph.of_type(TS.Suspect)
        if graph.objects(iri, PROV.wasGeneratedBy)
    ]
    return sorted(suspects, key=lambda suspect: (suspect.dimension, -suspect.score))
