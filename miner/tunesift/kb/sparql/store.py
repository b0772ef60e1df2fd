"""The stores that queries run on, kept on disk: one with the file's statements and the inferred
ones, and one that has notes too. Each holds as much as queries have asked for. After a small change
they are patched, not built again."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from tunesift.kb.file.index import program_digest
from tunesift.kb.notes.resources import Statement, note_statements, noted_tunes
from tunesift.kb.rdf.turtle import statements_as_turtle
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.sparql.parts import EVERYTHING, Parts, has
from tunesift.model.collection import TuneCollection
from tunesift.support import cache
from tunesift.support.parallel import alongside
from tunesift.support.progress import Progress

_PLAIN, _WITH_NOTES = "store", "notes-store"
_QUICKLY_CHECKED_BYTES = 300 * 10**6
_LINES_IN_A_CHUNK = 10**6
_Fill = Callable[[ox.Store], None]
_Inventory = list[tuple[str, int, int, int]]


class Source(NamedTuple):
    """A store's folder or, where there is no room for one, its statements."""

    folder: Path | None
    turtle: Sequence[bytes] = ()

    def opened(self) -> ox.Store:
        if self.folder:
            return ox.Store.read_only(str(self.folder))
        store = ox.Store()
        for text in self.turtle:
            store.load(text, ox.RdfFormat.TURTLE, lenient=True)
        return store


class Holding(NamedTuple):
    """What a store holds, or a query needs."""

    parts: Parts = frozenset()
    note_properties: tuple[str, ...] = ()

    def __or__(self, other: "Holding") -> "Holding":
        parts = self.parts | other.parts
        properties = sorted({*self.note_properties, *other.note_properties})
        return Holding(parts & {EVERYTHING} or parts, tuple(properties))


class _Record(NamedTuple):
    """A kept store: the digests of its file and of its melodies, and what it holds."""

    file: str
    melodies: str
    holding: Holding
    inventory: _Inventory


class _Kept(NamedTuple):
    folder: Path
    record: _Record


class Stores:
    """Finds or builds the stores of one state of a file. Close it when its queries are done; only
    then may the cache drop what it built."""

    def __init__(
        self, snapshot: Snapshot, collection: Callable[[], TuneCollection], progress: Progress
    ) -> None:
        self._snapshot, self._collection, self._progress = snapshot, collection, progress
        self._index = snapshot.file.index
        self._digest = snapshot.file.digest
        self._bytes_added = 0
        self._is_given_up = False

    def close(self) -> None:
        if self._bytes_added:
            cache.make_room(self._bytes_added)

    def give_up(self) -> None:
        """Discard the kept stores, one of which is damaged, and work in memory from now on."""
        self._is_given_up = True
        for folder in (*self._index.places(f"{_PLAIN}-*"), *self._index.places(f"{_WITH_NOTES}-*")):
            cache.discard(folder)

    @contextmanager
    def source(
        self, wanted: Holding, supplements: Callable[[], Iterable[Statement]] | None
    ) -> Iterator[Source]:
        """A store for one query. The supplements go into a copy, so no later query sees them."""
        kept = None if self._is_given_up else self._holding(wanted)
        if kept and not supplements:
            yield Source(kept.folder)
            return
        added = supplements or tuple
        draft = kept and cache.draft_for(kept.folder)
        try:
            if kept and draft and _filled(draft, kept.folder, _loading(lambda: _chunks(added()))):
                yield Source(draft)
            else:
                yield Source(None, [*self._lacking(Holding(), wanted), *_chunks(added())])
        finally:
            if draft:
                cache.discard(draft)

    def _lacking(self, held: Holding, wanted: Holding) -> Iterator[bytes]:
        """Turtle with all that is wanted and not yet held."""
        from tunesift.kb.sparql.statements import turtle_of

        if (held | wanted).parts != held.parts:
            yield from turtle_of(
                self._snapshot.workspace, lambda p: has(wanted.parts, p) and not has(held.parts, p)
            )
        yield from _chunks(
            self._notes([p for p in wanted.note_properties if p not in held.note_properties])
        )

    def _notes(self, properties: Sequence[str]) -> Iterator[Statement]:
        if properties:
            from tunesift.kb.sparql.supplements import refuse_if_too_many

            collection = self._collection()
            refuse_if_too_many(sum(map(len, collection.melodies.values())), "notes")
            for done, tune in enumerate(noted_tunes(self._snapshot.summary.base, collection)):
                self._progress("Building the notes, once", done, len(collection.listing))
                yield from note_statements(tune, properties)

    def _holding(self, wanted: Holding) -> _Kept | None:
        kind = _WITH_NOTES if wanted.note_properties else _PLAIN
        earlier = self._current(kind)
        held = earlier.record.holding if earlier else Holding()
        if held | wanted == held:
            return earlier
        return self._built(
            kind, earlier, held | wanted, _loading(lambda: self._lacking(held, wanted))
        )

    def _current(self, kind: str) -> _Kept | None:
        """The kept store of this kind, patched if it is that of an earlier state."""
        record: _Record | None = self._index.get(kind, "")
        if not record or record.file == self._digest:
            return record and self._found(kind, record)
        parts, properties = record.holding
        if properties and record.melodies != self._snapshot.summary.melodies_digest:
            return None
        from tunesift.kb.sparql.store_patches import patch_since

        entailed = self._index.get(f"entailed-{kind}", record.file)
        patch = entailed and patch_since(record.file, entailed, self._snapshot.workspace, parts)
        if not (patch and (earlier := self._found(kind, record))):
            return None
        fill = partial(patch.apply, keeps_notes=bool(properties))
        return self._built(kind, earlier, record.holding, fill)

    def _found(self, kind: str, record: _Record) -> _Kept | None:
        """A kept store, if its files are as they were left."""
        with suppress(OSError):
            folder = self._place(kind, record.file, record.holding)
            if folder and _inventory(folder) == record.inventory:
                cache.mark_used(folder)
                return _Kept(folder, record)
        return None

    def _place(self, kind: str, digest: str, holding: Holding) -> Path | None:
        which = ascii([digest, program_digest(), sorted(holding.parts), holding.note_properties])
        return self._index.place_of(f"{kind}-{sha256(which.encode()).hexdigest()[:24]}")

    def _built(self, kind: str, start: _Kept | None, holding: Holding, fill: _Fill) -> _Kept | None:
        """Build a store and keep it in the place of the one that it starts from. It has another
        name until it is whole, so none reads half."""
        if not (folder := self._place(kind, self._digest, holding)):
            return None
        draft, checked = cache.draft_for(folder), start.record.inventory if start else []
        try:
            if not _filled(draft, start.folder if start else None, fill, shares_tables=True):
                return None
            # Another process may have been quicker.
            other: _Record | None = self._index.get(kind, "")
            is_enough = (
                other and other.file == self._digest and other.holding | holding == other.holding
            )
            if other and is_enough and (found := self._found(kind, other)):
                return found
            for earlier in self._index.places(f"{kind}-*"):
                # Renamed first, so that no other process copies half of it.
                with suppress(OSError):
                    cache.discard(earlier.rename(cache.draft_for(earlier)))
            inventory = _inventory(draft.rename(folder), checked)
            melodies, workspace = self._snapshot.summary.melodies_digest, self._snapshot.workspace
            if not workspace.document.graph.changed():
                self._index.put(f"entailed-{kind}", self._digest, workspace.entailments)
            self._index.put(kind, "", record := _Record(self._digest, melodies, holding, inventory))
            now, before = (sum(size for _, size, _, _ in own) for own in (inventory, checked))
            self._bytes_added += max(now - before, 0)
            return _Kept(folder, record)
        except OSError:
            return None
        finally:
            cache.discard(draft)


def _chunks(statements: Iterable[Statement]) -> Iterator[bytes]:
    rest = iter(statements)
    while text := statements_as_turtle(islice(rest, _LINES_IN_A_CHUNK)):
        yield text


def _loading(texts: Callable[[], Iterable[bytes]]) -> _Fill:
    def fill(store: ox.Store) -> None:
        load = partial(store.bulk_load, format=ox.RdfFormat.TURTLE, lenient=True)
        alongside(load, texts())

    return fill


def _filled(folder: Path, start: Path | None, fill: _Fill, *, shares_tables: bool = False) -> bool:
    """Whether a store could be made there, from a copy of another. RocksDB never changes a table
    once it is written, so a store that takes the other's place `shares_tables` with it."""
    try:
        folder.mkdir(0o700)
        for file in start.iterdir() if start else ():
            if file.name.startswith("LOG"):  # A diary, of which each opening adds one.
                continue
            with suppress(OSError):  # Not every disk has hard links.
                if shares_tables and file.suffix == ".sst":
                    os.link(file, folder / file.name)
                    continue
            shutil.copyfile(file, folder / file.name)
        store = ox.Store(folder)
        fill(store)
        store.flush()
    except (OSError, RuntimeError):
        return False
    return True


def _inventory(folder: Path, checked: _Inventory | None = None) -> _Inventory:
    """What shows a change to a store's files, from which Oxigraph would answer wrongly.

    No program can write to a file and keep its `ctime`. A failing disk can, so checksums are added
    where they take little time.
    """
    states = {file: file.stat() for file in sorted(folder.iterdir())}
    is_quick = sum(state.st_size for state in states.values()) <= _QUICKLY_CHECKED_BYTES
    known = {(name, size): own for name, size, _, own in checked or () if name.endswith(".sst")}
    return [
        (
            file.name,
            state.st_size,
            state.st_ctime_ns,
            (known.get((file.name, state.st_size)) or _checksum(file))
            if is_quick
            else state.st_mtime_ns,
        )
        for file, state in states.items()
    ]


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**18):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
