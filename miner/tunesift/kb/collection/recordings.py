"""Recordings as individuals. Their features are one list, named by a feature set."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from tunesift.kb.collection.items import ItemStore
from tunesift.kb.rdf.terms import TS
from tunesift.model.form import section_labels
from tunesift.model.recording import Recording, Section

FEATURE_SET_NAME = "Features of recordings"


@cache
def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


class RecordingStore(ItemStore[Recording]):
    noun = "recording"
    item_class = TS.Recording
    marker = TS.features

    def _content_texts(self, iri: str) -> Sequence[str]:
        return [self._graph.text(iri, p) for p in (TS.features, TS.seconds, TS.form)]

    def _parsed(self, iri: str, *, is_whole: bool, **description: Any) -> Recording:
        graph = self._graph
        names = _names(graph.text(graph.iri(iri, TS.featureSet), TS.featureNames))
        features = tuple(map(float, graph.text(iri, TS.features).split()))
        if len(features) != len(names):
            raise ValueError("the features do not fit their set")
        sections = (text.rpartition("@") for text in graph.text(iri, TS.sections).split())
        seconds, speech = graph.text(iri, TS.seconds), graph.text(iri, TS.speechOdds)
        form = tuple(Section(label, float(start)) for label, _, start in sections)
        return Recording(
            feature_names=names,
            features=features,
            seconds=float(seconds) if seconds else None,
            form=form,
            speech_odds=float(speech) if speech else None,
            **description,
        )

    def _describe(self, iri: str, item: Recording) -> None:
        names = json.dumps(item.feature_names, ensure_ascii=False)
        feature_set = f"{self._kb.base}features_{hashlib.sha256(names.encode()).hexdigest()[:10]}"
        if feature_set not in self._graph:
            self._kb.individual(feature_set, TS.FeatureSet)
            self._graph.set_values(feature_set, {TS.featureNames: names})
            self._graph.set_name(feature_set, FEATURE_SET_NAME)
        self._graph.set(iri, TS.featureSet, [feature_set])
        self._graph.set_values(
            iri,
            {
                TS.features: " ".join(map(repr, item.features)),
                TS.form: " ".join(section_labels(item)),
                TS.seconds: item.seconds,
                TS.speechOdds: item.speech_odds,
                TS.tempo: item.feature("tempo"),
                TS.loudness: item.feature("loudness"),
                TS.sections: " ".join(f"{label}@{start!r}" for label, start in item.form),
            },
        )
