"""The statements of a file's pieces, and summaries of them, kept in the index piece by piece."""

import io
import pickle
import sqlite3
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from tunesift.kb.file.index import Index, program_digest, without_collector
from tunesift.kb.file.layout import Order, Piece
from tunesift.kb.rdf.graph import Facts, Graph, Summary
from tunesift.kb.rdf.terms import Subject
from tunesift.support import cache
from tunesift.support.plain_values import value_from

Statements = Mapping[Subject, Facts]
_STATEMENTS, _READ_AHEAD = "statements", 6
_TABLE = """
    PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS kept (topic, piece, checksum, data, PRIMARY KEY (topic, piece))
"""


class PieceCache:
    """Values by topic and by a piece's name. What is missing or damaged is left out."""

    def __init__(self, index: Index) -> None:
        self._place = index.place_of("pieces")

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._place or ":memory:")) as database, database:
                yield database
        except (sqlite3.Error, UnicodeDecodeError):
            if self._place:
                cache.discard(self._place)

    def get(self, topic: str, names: Iterable[str]) -> dict[str, Any]:
        found, topic = {}, f"{program_digest()} {topic}"
        query = "SELECT checksum, data FROM kept WHERE topic = ? AND piece = ?"
        if not (self._place and self._place.exists()):
            return {}
        with self._opened() as database, without_collector():
            for name in names:
                for checksum, data in database.execute(query, (topic, name)):
                    if isinstance(data, bytes) and checksum == _checksum(topic, name, data):
                        found[name] = value_from(io.BytesIO(data))
        cache.mark_used(self._place)
        return {name: value for name, value in found.items() if value is not None}

    def put(self, topics: Mapping[str, Mapping[str, object]]) -> None:
        """Keeps each topic's values, by their pieces' names."""
        if not (self._place and any(topics.values())):
            return
        size = 0
        with self._opened() as database, without_collector():
            database.executescript(_TABLE)
            for own, values in topics.items():
                topic = f"{program_digest()} {own}"
                for name, value in values.items():
                    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
                    row = topic, name, _checksum(topic, name, data), data
                    database.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?)", row)
                    size += len(data)
        cache.make_room(size)

    def keep_only(self, names: set[str]) -> None:
        if self._place and self._place.exists():
            with self._opened() as database:
                rows = database.execute("SELECT topic, piece FROM kept").fetchall()
                ours = f"{program_digest()} "
                gone = [r for r in rows if r[1] not in names or not str(r[0]).startswith(ours)]
                database.executemany("DELETE FROM kept WHERE topic = ? AND piece = ?", gone)

    def put_pieces(
        self, pieces: Mapping[str, Statements], summarisers: Iterable[Callable[[Graph], object]]
    ) -> None:
        graphs = {name: Graph(facts) for name, facts in pieces.items()}
        summaries = {_topic(f): {name: f(own) for name, own in graphs.items()} for f in summarisers}
        self.put({_STATEMENTS: pieces, **summaries})


def _checksum(topic: str, name: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32((topic + name).encode()))


def _topic(summarise: Callable[[Graph], object]) -> str:
    return f"{summarise.__module__}.{summarise.__qualname__}"


class StoredPieces:
    """A file's pieces, for a `Graph`. `parsed` gives them all, if the cache has lost any."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        order: Order,
        kept: PieceCache,
        parsed: Callable[[], Sequence[Statements]],
    ) -> None:
        self._pieces, self._order, self._kept, self._parsed = pieces, order, kept, parsed
        self._firsts = [piece.first for piece in pieces]
        self._facts: dict[int, Statements] = {}
        self._summaries: dict[object, dict[int, Any]] = {}

    def __len__(self) -> int:
        return len(self._pieces)

    def number_of(self, subject: Subject) -> int:
        return max(bisect_right(self._firsts, self._order.key(subject)) - 1, 0)

    def hold(self, facts: Iterable[Statements]) -> None:
        self._facts = dict(enumerate(facts)) | self._facts

    def facts(self, number: int) -> Statements:
        if number not in self._facts:
            # To open the cache takes as long as to read a piece, and most are read in turn.
            ahead = _READ_AHEAD if number - 1 in self._facts else 1
            wanted = (n for n in range(len(self))[number : number + ahead] if n not in self._facts)
            names = {self._pieces[n].name: n for n in wanted}
            found = self._kept.get(_STATEMENTS, names)
            self._facts.update({names[name]: facts for name, facts in found.items()})
            if number not in self._facts:
                self.hold(self._parsed())
        return self._facts[number]

    def holding(self, mark: str) -> Iterable[int]:
        return [number for number, piece in enumerate(self._pieces) if mark in piece.marks]

    def summaries(
        self, summarise: Callable[[Graph], Summary], numbers: Iterable[int]
    ) -> dict[int, Summary]:
        known, wanted = self._summaries.setdefault(summarise, {}), list(numbers)
        if names := {self._pieces[number].name: number for number in wanted if number not in known}:
            kept = self._kept.get(_topic(summarise), names)
            new = {
                name: summarise(Graph(self.facts(number)))
                for name, number in names.items()
                if name not in kept
            }
            self._kept.put({_topic(summarise): new})
            known |= {names[name]: summary for name, summary in (kept | new).items()}
        return {number: known[number] for number in wanted}
