"""From a query's text to its answer: what it needs is built first, and what it lacks is named."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property, lru_cache

import pyoxigraph as ox

from tunesift.kb.notes.resources import Statement
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.sparql.doubts import Doubts, doubts_about
from tunesift.kb.sparql.mentions import Mentions, mentions_of
from tunesift.kb.sparql.needs import Needs, needs_of
from tunesift.kb.sparql.parts import Partition
from tunesift.kb.sparql.queries import QueryResult, StoreError, check_query, run_query
from tunesift.kb.sparql.store import Holding, Source, Stores
from tunesift.kb.sparql.vocabulary import vocabulary_of
from tunesift.model.collection import TuneCollection
from tunesift.support.progress import Progress, silent, warn

# Gives the tunes with all that analyses read of them, which an old file may lack.
Completion = Callable[[Snapshot], TuneCollection]


class Preparer:
    """Finds the doubts about queries on one state of a file, and builds the stores they need."""

    def __init__(self, snapshot: Snapshot, complete: Completion, progress: Progress) -> None:
        self._snapshot, self._collection = snapshot, cache(lambda: complete(snapshot))
        self._vocabulary = snapshot.of_state(
            "vocabulary", lambda: vocabulary_of(snapshot.workspace.document)
        )
        self.prefixes = snapshot.summary.prefixes
        self.stores = Stores(snapshot, self._collection, progress)
        self._read = lru_cache(1)(self._parsed)

    @cached_property
    def _partition(self) -> Partition:
        def made() -> Partition:
            from tunesift.kb.sparql.statements import partition_of

            return partition_of(self._snapshot.workspace)

        return self._snapshot.of_state("partition", made)

    def _parsed(self, text: str) -> tuple[Mentions, Needs]:
        mentioned = mentions_of(text, self.prefixes)
        return mentioned, needs_of(mentioned, self._vocabulary)

    def doubts(self, text: str) -> Doubts:
        mentioned, needs = self._read(text)
        collection = self._collection() if needs.iris or needs.note_properties else self._snapshot
        return doubts_about(mentioned, needs, self._vocabulary, collection)

    @contextmanager
    def source(self, text: str) -> Iterator[Source]:
        mentioned, needs = self._read(text)

        def added() -> Iterable[Statement]:
            from tunesift.kb.sparql.supplements import supplements

            return supplements(needs, self._vocabulary, self._snapshot, self._collection())

        is_needed = needs.motifs or needs.traits or needs.event_classes or needs.occurrences
        wanted = Holding(self._partition.reached_by(mentioned.reach), needs.note_properties)
        with self.stores.source(wanted, added if is_needed else None) as source:
            yield source


def answer(
    snapshot: Snapshot,
    text: str,
    complete: Completion,
    *,
    endpoint: str | None = None,
    contact: str | None = None,
    progress: Progress = silent,
) -> QueryResult:
    """Run a query, and warn of what may mislead. `endpoint` and `contact` are for SERVICE."""
    check_query(text, snapshot.summary.prefixes)
    preparer = Preparer(snapshot, complete, progress)
    doubts = preparer.doubts(text)
    doubts.warnings()  # An impossible term is refused before anything is built.
    with closing(preparer.stores), ExitStack() as stack:

        @cache
        def store() -> ox.Store:
            return stack.enter_context(preparer.source(text)).opened()

        def run(query: str) -> QueryResult:
            try:
                return run_query(store(), query, preparer.prefixes)
            # The last two come from a store that cannot be opened.
            except (StoreError, OSError, RuntimeError):
                preparer.stores.give_up()
                store.cache_clear()
                return run_query(store(), query, preparer.prefixes)

        local = text
        if endpoint or contact or "service" in text.lower():  # The web client is slow to import.
            from tunesift.kb.sparql.federation import federated

            local = federated(
                text, run, prefixes=preparer.prefixes, endpoint=endpoint, contact=contact
            )
        result = run(local)
    warn(doubts.warnings(is_empty=result.is_empty, is_nil=result.is_nil))
    return result
