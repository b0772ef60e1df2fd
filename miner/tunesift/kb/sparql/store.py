"""The store that queries run on: the file's statements and the inferred ones, kept on disk."""

import re
import zlib
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from tunesift import cache
from tunesift.kb.file.index import program_digest
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.sparql.queries import QueryResult, StoreError, make_store, run_query

_STORE = "state-store"
_QUICKLY_CHECKED_BYTES = 300 * 10**6


def answer(snapshot: Snapshot, text: str) -> QueryResult:
    """A store on disk that turns out to be damaged is given up, and the query run again."""
    prefixes, state = snapshot.summary.prefixes, snapshot.file
    if folder := state.index.place_of(f"{_STORE}-{state.digest}-{program_digest()}"):
        try:
            if store := _opened(snapshot, folder) or _built(snapshot, folder):
                return run_query(store, text, prefixes)
        except StoreError as error:
            # An outside service that fails is not asked again.
            if "service" in text.lower() and not re.search("Corruption|IO error", error.message):
                raise
            cache.discard(folder)
    return run_query(make_store(query_graph(snapshot)), text, prefixes)


def query_graph(snapshot: Snapshot) -> Graph:
    from tunesift.kb.reasoning.inferred import inferred_graph

    document = snapshot.workspace.document
    return document.graph.joined(inferred_graph(document, snapshot.workspace.entailments))


def _inventory(folder: Path) -> list[tuple[str, int, int, int]]:
    """Oxigraph does not check what it reads, and would answer wrongly from a damaged file.

    No program can write to a file and keep its `ctime`. A failing disk can, so checksums are added
    where they take little time.
    """
    states = {file: file.stat() for file in sorted(folder.iterdir())}
    is_quick = sum(state.st_size for state in states.values()) <= _QUICKLY_CHECKED_BYTES
    return [
        (
            file.name,
            state.st_size,
            state.st_ctime_ns,
            _checksum(file) if is_quick else state.st_mtime_ns,
        )
        for file, state in states.items()
    ]


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**18):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _opened(snapshot: Snapshot, folder: Path) -> ox.Store | None:
    """Only if its files are as they were left."""
    with suppress(OSError, RuntimeError):
        if _inventory(folder) == snapshot.file.index.get(_STORE, folder.name):
            store = ox.Store.read_only(str(folder))
            cache.mark_used(folder)
            return store
    return None


def _built(snapshot: Snapshot, folder: Path) -> ox.Store | None:
    """It is built under another name, so no reader ever meets half of one."""
    index, draft = snapshot.file.index, cache.draft_for(folder)
    try:
        draft.mkdir(0o700)
        _fill(ox.Store(draft), query_graph(snapshot))
        # Another process may have been quicker.
        if store := _opened(snapshot, folder):
            return store
        for earlier in index.places(f"{_STORE}-*"):
            cache.discard(earlier)
        inventory = _inventory(draft.rename(folder))
        index.put(_STORE, folder.name, inventory)
        store = _opened(snapshot, folder)
        cache.make_room(sum(size for _, size, _, _ in inventory))
        return store
    except (OSError, RuntimeError):
        return None
    finally:
        cache.discard(draft)


def _fill(store: ox.Store, graph: Graph) -> None:
    store.bulk_load(to_turtle(graph), ox.RdfFormat.TURTLE, lenient=True)
    store.flush()
