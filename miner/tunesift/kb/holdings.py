"""Tunes and recordings together, as `add` and `remove` see them. They share one set of ids."""

from collections import ChainMap
from collections.abc import Iterable, Mapping

from tunesift.kb.base import KnowledgeBase
from tunesift.kb.generated import withdraw_result
from tunesift.kb.items import field_properties
from tunesift.kb.recordings import RecordingStore
from tunesift.kb.terms import TS
from tunesift.kb.tunes import TuneStore
from tunesift.music.recording import Item, Recording


class Holdings:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        properties = field_properties(kb)
        self.tunes = TuneStore(kb, properties)
        self.recordings = RecordingStore(kb, properties)
        self.iris: Mapping[str, str] = ChainMap(self.tunes.iris, self.recordings.iris)

    def store_of(self, item_id: str) -> TuneStore | RecordingStore:
        return self.tunes if item_id in self.tunes.iris else self.recordings

    def __getitem__(self, item_id: str) -> Item:
        return self.store_of(item_id)[item_id]

    def all(self) -> list[Item]:
        return [*self.tunes.all(), *self.recordings.all()]

    def is_taken(self, item_id: str) -> bool:
        return self.tunes.is_taken(item_id) or self.recordings.is_taken(item_id)

    def put(self, item: Item) -> None:
        if isinstance(item, Recording):
            self.recordings.put(item)
        else:
            self.tunes.put(item)

    def erase(self, item_ids: Iterable[str]) -> None:
        item_ids, graph = list(item_ids), self._kb.graph
        gone = {self.iris[item_id] for item_id in item_ids}
        for result in graph.having(TS.recording):
            if graph.iri(result, TS.recording) in gone:
                withdraw_result(self._kb, result)
        for store in (self.tunes, self.recordings):
            if own := [item_id for item_id in item_ids if item_id in store.iris]:
                store.erase(own)
