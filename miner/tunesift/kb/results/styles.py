"""Style models, their predictions and their evaluations. Models are JSON, never pickles."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from tunesift.errors import InputError
from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import TS
from tunesift.kb.results.runs import begin_result, begin_run
from tunesift.model.recording import Recording
from tunesift.model.results.evaluation import Evaluation

MODEL_FORMAT = 1


def write_model(
    kb: KnowledgeBase,
    store: DimensionStore,
    data: Mapping[str, object],
    digest: str,
    options: Mapping[str, object] | None,
) -> None:
    """A model is not withdrawn when recordings change, since `style update` starts from it.
    With no `options`, it keeps those of its training."""
    earlier = kb.graph.text(f"{kb.base}run_style_{store.id}", TS.options)
    run = begin_run(
        kb, f"style_{store.id}", TS.StyleModel, f"Style model of {store.name}", None, options
    )
    if options is None:
        kb.graph.set_values(run, {TS.options: earlier})
    text = json.dumps({"format": MODEL_FORMAT, **data}, separators=(",", ":"))
    kb.graph.set_values(run, {TS.dimension: store.name, TS.modelData: text, TS.trainedOn: digest})


def stored_model(kb: KnowledgeBase, store: DimensionStore) -> Any:
    text = kb.graph.text(f"{kb.base}run_style_{store.id}", TS.modelData)
    try:
        data = json.loads(text)
        version = data["format"]
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"has no style model of {store.name}; run `tunesift style train`", kb.path
        ) from None
    if version != MODEL_FORMAT:
        raise InputError(
            f"its style model has format version {version}; install a newer tunesift", kb.path
        )
    return data


def write_prediction(
    kb: KnowledgeBase,
    store: DimensionStore,
    recording: Recording,
    iri: str | None,
    label: str,
    score: float,
) -> None:
    """`iri` is the recording's, if it is stored. No label of the recording itself is touched."""
    stem = (
        recording.id if iri else hashlib.sha256(repr(recording.features).encode()).hexdigest()[:12]
    )
    prediction, graph = f"{kb.base}prediction_{store.id}_{stem}", kb.graph
    begin_result(kb, prediction, TS.Prediction, recording.title, f"{kb.base}run_style_{store.id}")
    graph.set(prediction, TS.recording, [iri] if iri else ())
    graph.set(prediction, TS.predictedLabel, [label])
    graph.set_values(prediction, {TS.dimension: store.name, TS.score: score})


def write_evaluation(
    kb: KnowledgeBase,
    store: DimensionStore,
    evaluation: Evaluation,
    digest: str,
    options: Mapping[str, object],
) -> None:
    run = begin_run(
        kb,
        f"evaluation_{store.id}",
        TS.StyleEvaluation,
        f"Evaluation of the style model of {store.name}",
        digest,
        options,
    )
    kb.graph.set_values(run, {TS.dimension: store.name, TS.ofRecordings: True})
    result = f"{kb.base}accuracy_{store.id}"
    begin_result(kb, result, TS.Accuracy, f"Accuracy by {store.name}", run)
    kb.graph.set_values(
        result,
        {
            TS.dimension: store.name,
            TS.score: evaluation.accuracy,
            TS.confusion: json.dumps(evaluation.confusion, ensure_ascii=False),
            TS.evidence: evaluation.method,
        },
    )


def stored_evaluations(kb: KnowledgeBase) -> list[Evaluation]:
    graph = kb.graph
    return [
        Evaluation.of(
            graph.text(iri, TS.dimension),
            json.loads(graph.text(iri, TS.confusion)),
            graph.text(iri, TS.evidence),
        )
        for iri in graph.having(TS.confusion)
    ]
