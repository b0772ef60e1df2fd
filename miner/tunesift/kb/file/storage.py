"""A knowledge base's file: its bytes, its pieces, and the lock under which it is replaced."""

import hashlib
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tunesift.errors import InputError, Message
from tunesift.kb.document import KnowledgeBase, Provenance
from tunesift.kb.file import layout
from tunesift.kb.file.index import Index, without_collector
from tunesift.kb.file.layout import Order, Piece
from tunesift.kb.file.piece_cache import PieceCache, Statements, StoredPieces
from tunesift.kb.rdf.blanks import name_blanks
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.support.arguments import HISTORY_ENDING, refuse_sheet_as_kb
from tunesift.support.parallel import map_on_threads
from tunesift.support.progress import log

CHANGED = "was changed by another program meanwhile; run the command again"
_RESTORABLE = "{}. {tunesift undo} puts the file back as tunesift last left it"
_WORTH_STREAMING = 2**26  # Bytes. To hold a larger file takes as long as to digest it.
_CHUNK = 2**18
_CATALOGUE = "state-catalogue"


def history_of(path: Path) -> Path:
    return Path(os.path.realpath(path) + HISTORY_ENDING)


def missing(path: Path) -> InputError:
    if history_of(path).is_dir():
        return InputError(Message(_RESTORABLE, "is gone, but its history is there"), path)
    return InputError(Message("there is no such knowledge base; {tunesift add} makes one"), path)


class Catalogue(NamedTuple):
    """What must be known of a file to read any piece of it."""

    source: Provenance
    prefixes: dict[str, str]
    order: Order
    pieces: Sequence[Piece]


class FileState:
    """A file's bytes at one moment. Reading needs no lock, since it is only ever replaced whole."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self.path, self.index = path, Index(path)
        if data is None and os.path.isfile(path) and path.stat().st_size > _WORTH_STREAMING:  # noqa: PTH113
            self.digest = _digest(partial(_chunks_of_file, path), path.stat().st_size)
        else:
            data = read(path) if data is None else data
            self.digest = digest_of(data)
        self._data = data

    def text(self) -> bytes:
        if self._data is not None:
            return self._data
        if digest_of(data := read(self.path)) != self.digest:
            raise InputError(CHANGED, self.path)
        return data

    @cached_property
    def catalogue(self) -> Catalogue:
        found: Catalogue = self.index.get(_CATALOGUE, self.digest) or self._parsed[0]
        return found

    @cached_property
    def _parsed(self) -> tuple[Catalogue, list[Statements]]:
        try:
            with without_collector():
                catalogue, facts = _catalogued(self.text(), self.digest, self.path)
        except InputError as error:
            if not ((error.line or not self.text().strip()) and history_of(self.path).is_dir()):
                raise
            raise InputError(Message(_RESTORABLE, error.message), error.file, error.line) from None
        by_name = {piece.name: own for piece, own in zip(catalogue.pieces, facts, strict=True)}
        if "catalogue" in vars(self):  # Only pieces were lost, and their names must stay.
            by_name = dict(zip((piece.name for piece in self.catalogue.pieces), facts, strict=True))
            PieceCache(self.index).put_pieces(by_name, ())
        else:
            remember(self.path, catalogue, by_name)
        return catalogue, facts

    @cached_property
    def pieces(self) -> StoredPieces:
        *_, order, pieces = self.catalogue
        stored = StoredPieces(pieces, order, PieceCache(self.index), lambda: self._parsed[1])
        if "_parsed" in vars(self):
            stored.hold(self._parsed[1])
        return stored

    def let_go(self) -> None:
        """Forget the statements that have been read."""
        for name in ("pieces", "_parsed"):
            vars(self).pop(name, None)

    def load(self) -> KnowledgeBase:
        graph = Graph(pieces=self.pieces)
        graph.prefixes = self.catalogue.prefixes
        return KnowledgeBase(graph, self.path, self.catalogue.source)


def remember(
    path: Path,
    catalogue: Catalogue,
    new: dict[str, Statements],
    summarisers: Iterable[Callable[[Graph], object]] = (),
) -> None:
    """Put a file's catalogue in the index, with its `new` pieces by their names."""
    index = Index(path)
    index.drop_state()
    index.put(_CATALOGUE, catalogue.source.digest, catalogue)
    kept = PieceCache(index)
    kept.keep_only({piece.name for piece in catalogue.pieces})
    kept.put_pieces(new, summarisers)


def parsed(text: bytes, path: Path) -> KnowledgeBase:
    """A knowledge base in today's format, read without the index."""
    from tunesift.kb.file.migrations import migrate
    from tunesift.kb.notes.written_notes import strip_notes

    kb = KnowledgeBase(parse_rdf(text, path), path)
    revisions = layout.take_revisions(kb.graph, kb.ontology)
    writes = len(kb.graph.written)
    kb.complete_schema()
    migrate(kb)
    strip_notes(kb)
    name_blanks(kb.graph)
    # Blank nodes that only get their names back change nothing.
    is_as_read = all(not isinstance(subject, str) for subject in kb.graph.written[writes:])
    kb.source = Provenance(is_plain=is_as_read, revisions=revisions)
    return kb


def _catalogued(text: bytes, digest: str, path: Path) -> tuple[Catalogue, list[Statements]]:
    kb = parsed(text, path)
    order, prefixes, revisions = Order(kb.ontology, kb.base), kb.graph.prefixes, kb.source.revisions
    facts: list[Statements] = [
        {subject: kb.graph.about(subject) for subject in piece}
        for piece in order.pieces(kb.graph.facts)
    ]
    if (
        kb.source.is_plain
        and revisions
        and text.startswith(head := layout.head(prefixes, kb.ontology, revisions))
    ):
        first, *texts = layout.split(text)
        pieces = [Piece.of(own, part, order) for own, part in zip(facts, texts, strict=False)]
        is_whole = first == head and len(texts) == len(facts)
        if is_whole and layout.revision_of(prefixes, pieces) == revisions[0]:
            return Catalogue(Provenance(digest, True, revisions), prefixes, order, pieces), facts
    pieces = [Piece.of(own, f"{digest} {n}".encode(), order) for n, own in enumerate(facts)]
    return Catalogue(Provenance(digest, False, revisions), prefixes, order, pieces), facts


def _digest(chunks_between: Callable[[int, int], Iterable[bytes | memoryview]], size: int) -> str:
    """A file's digest. It is most of a query's time on a large one, so both halves go at once."""

    def of_part(ends: tuple[int, int]) -> bytes:
        digest = hashlib.sha256()
        for chunk in chunks_between(*ends):
            digest.update(chunk)
        return digest.digest()

    halves = map_on_threads(of_part, [(0, size // 2), (size // 2, size)])
    return hashlib.sha256(b"".join(halves)).hexdigest()


def digest_of(*parts: bytes | memoryview) -> str:
    """The digest of a file that has these parts, one after another."""
    starts = [*accumulate(map(len, parts), initial=0)]

    def between(start: int, stop: int) -> Iterator[memoryview]:
        for first, part in zip(starts, parts, strict=False):
            yield memoryview(part)[max(start - first, 0) : max(stop - first, 0)]

    return _digest(between, starts[-1])


def _chunks_of_file(path: Path, start: int, stop: int) -> Iterator[bytes]:
    with _opened(path) as stream:
        stream.seek(start)
        for place in range(start, stop, _CHUNK):
            yield stream.read(min(_CHUNK, stop - place))


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    refuse_sheet_as_kb(path)
    try:
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise missing(path) from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", path) from error


def read(path: Path) -> bytes:
    with _opened(path) as stream:
        return stream.read()


def load(path: Path) -> KnowledgeBase:
    return FileState(path).load()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    real = Path(os.path.realpath(path))
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        try:
            lock.acquire(timeout=2)
        except Timeout:
            log.warning("Waiting for another tunesift command to finish with %s", path)
            lock.acquire()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from error
    try:
        yield
    finally:
        lock.release()
