"""The entailments and digests of a knowledge base, carried from each state to the next."""

from collections.abc import Callable, Mapping
from functools import cached_property

from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file.index import Index
from tunesift.kb.reasoning.dimensions import placing
from tunesift.kb.reasoning.entailments import Entailments, entail
from tunesift.kb.results.digests import Digests, Input, Placing

_ENTAILED, _SUMS = "state-entailed", "state-sums"


class Derivations:
    """Starts from what the index has of the file, and follows the changes to the graph."""

    def __init__(
        self, kb: KnowledgeBase, stores: Mapping[str, DimensionStore], index: Index
    ) -> None:
        self._kb, self._stores, self._index, self._file = kb, stores, index, kb.source.digest
        self._latest: tuple[Entailments, int] | None = None
        self._placed: tuple[Entailments, tuple[Placing | None, Placing]] | None = None

    @cached_property
    def _of_file(self) -> Entailments | None:
        found: Entailments | None = self._index.get(_ENTAILED, self._file) if self._file else None
        return found

    @cached_property
    def _digests(self) -> Digests:
        sums = self._file and self._index.get(_SUMS, self._file)
        return Digests(self._kb, self._stores, sums or {}, self._placings)

    def _updated(self) -> Entailments | None:
        graph = self._kb.graph
        if self._latest:
            return self._latest[0].updated(graph, {*graph.written[self._latest[1] :]})
        return self._of_file and self._of_file.updated(graph, graph.changed())

    def entailments(self) -> Entailments:
        if not (found := self._updated()):
            found = entail(self._kb, self._index)
            if self._file and not self._kb.graph.changed():
                self._index.put(_ENTAILED, self._file, found)
                self._of_file = found
        self._latest = found, len(self._kb.graph.written)
        return found

    def _placings(self) -> tuple[Placing | None, Placing]:
        now, then = self._latest[0] if self._latest else self.entailments(), self._of_file
        if not self._placed or self._placed[0] is not now:
            is_near = then and now.agrees_with(then, self._kb.graph.changed)
            earlier = placing(self._kb, then) if then and is_near else None
            self._placed = now, (earlier, placing(self._kb, now))
        return self._placed[1]

    def digest(self, read: Input) -> str:
        """The digest of a run's input, by the entailments that were last asked for."""
        known = len(self._digests.sums)
        found = self._digests.of(read)
        if self._file and len(self._digests.sums) > known:
            self._index.put(_SUMS, self._file, self._digests.sums)
        return found

    def for_save(self) -> Callable[[], dict[str, object]]:
        """A function that gives the parts of the index that hold of the saved graph, if they are
        quickly told. What it starts from is read now, since saving drops that."""
        _ = self._of_file, self._digests
        return self._parts

    def _parts(self) -> dict[str, object]:
        if not (found := self._updated()):
            return {}
        self._latest = found, len(self._kb.graph.written)
        return {_ENTAILED: found, _SUMS: self._digests.present_sums()}
