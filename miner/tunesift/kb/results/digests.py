"""Digests of what a run depended on, which tell when it is outdated.

A digest is a sum with one term for each tune. So after a change to a few tunes, their old terms are
taken from the last sum and their new ones added.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import NamedTuple

from tunesift.kb.collection.columns import reading_properties
from tunesift.kb.collection.items import field_properties
from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.collection.recordings import RecordingStore
from tunesift.kb.collection.trait_properties import trait_properties
from tunesift.kb.collection.tunes import TuneStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Facts, Graph
from tunesift.kb.rdf.ownership import is_item
from tunesift.kb.rdf.terms import TS, Subject
from tunesift.model.results.analysis import DECIDED_FAMILIES

DIGEST_LENGTH = 40
_MOST_CHANGED = 1000
OF_FIELD = "The field "  # Begins the reading of a column or header field as it is written.
# A text for the classes of a dimension that an item is in, or None if it has no label there.
Placing = Callable[[DimensionStore, str], str | None]


class Input(NamedTuple):
    """The contents of the first dimension's tunes or `recordings` (of all, if there is none), and
    their classes in each dimension. `readings` name columns of the melody, traits that a sheet
    gave, fields, or a user's families."""

    dimensions: tuple[str, ...]
    recordings: bool
    readings: tuple[str, ...]


def properties_read(graph: Graph, readings: Iterable[str]) -> list[str]:
    others = trait_properties(graph) | {DECIDED_FAMILIES: TS.decidedFamily}
    properties: list[str] = []
    for name in readings:
        if name.startswith(OF_FIELD):
            properties += (
                own.get(name.removeprefix(OF_FIELD), "") for own in field_properties(graph).values()
            )
        else:
            properties += reading_properties(name) or [others.get(name, "")]
    return properties


class Digests:
    """A knowledge base's digests as it changes. `sums` are those of the file that it was read from.
    `placings` gives items' classes then and now; the first is None if the classes have changed."""

    def __init__(
        self,
        kb: KnowledgeBase,
        stores: Mapping[str, DimensionStore],
        sums: dict[Input, int],
        placings: Callable[[], tuple[Placing | None, Placing]],
    ) -> None:
        self._kb, self._stores, self.sums, self._placings = kb, stores, sums, placings
        self._latest: dict[Input, int] = {}
        self._changed: tuple[int, list[Subject]] = 0, []

    def of(self, read: Input) -> str:
        change = self._change(read)
        if change is not None and read in self.sums:
            total = self.sums[read] + change
        else:
            total = self._sum(read, self._kb.graph, self._placings_for(read)[1])
            if change is not None:
                self.sums[read] = total - change
        self._latest[read] = total
        return f"{total % 16**DIGEST_LENGTH:0{DIGEST_LENGTH}x}"

    def present_sums(self) -> dict[Input, int]:
        """The sums that are known or have been asked for, as they are now."""
        known = {**self.sums, **self._latest}
        for read in (read for read in known if self._stores.keys() >= {*read.dimensions}):
            if read in self._latest or self._change(read) is not None:
                self.of(read)
        return {
            read: own
            for read, own in self._latest.items()
            if self._stores.keys() >= {*read.dimensions}
        }

    def _placings_for(self, read: Input) -> tuple[Placing | None, Placing]:
        return self._placings() if read.dimensions else (_nowhere, _nowhere)

    def _change(self, read: Input) -> int | None:
        graph, (then, now) = self._kb.graph, self._placings_for(read)
        if self._changed[0] != len(graph.written):
            differing = (
                s for s in graph.changed() if _read(graph.earlier(s)) != _read(graph.about(s))
            )
            self._changed = len(graph.written), list(differing)
        items = self._changed[1]
        if then is None or len(items) > _MOST_CHANGED:
            return None
        old, new = (
            Graph({s: of(s) for s in items if of(s)}) for of in (graph.earlier, graph.about)
        )
        return self._sum(read, new, now) - self._sum(read, old, then)

    def _sum(self, read: Input, graph: Graph, placing: Placing) -> int:
        part = copy(self._kb)
        part.graph = graph
        items = (RecordingStore if read.recordings else TuneStore)(part, {})
        properties = properties_read(self._kb.graph, read.readings)
        stores = [self._stores[name] for name in read.dimensions]
        total = 0
        for item, iri in items.iris.items():
            classes = [placing(store, iri) for store in stores]
            if not classes or classes[0] is not None:
                texts = items.texts(item, properties) if properties else b""
                term = hashlib.sha256(items.content(item) + texts + repr(classes).encode())
                total += int.from_bytes(term.digest()[: DIGEST_LENGTH // 2])
        return total


def _nowhere(store: DimensionStore, item: str) -> None:
    return None


def _read(facts: Facts) -> Facts:
    """What a digest may read of a subject."""
    return (
        {p: own for p, own in facts.items() if p not in (TS.contains, TS.inSubset)}
        if is_item(facts)
        else {}
    )
