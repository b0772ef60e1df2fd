"""Answering queries in a process of their own, so that one can be stopped at a time limit."""

import io
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, NamedTuple

import pyoxigraph as ox

from tunesift import limits
from tunesift.errors import InputError
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.sparql.answering import Completion, Preparer
from tunesift.kb.sparql.doubts import Doubts
from tunesift.kb.sparql.queries import QueryResult, check_query, refuse_if_too_big
from tunesift.kb.sparql.store import Source
from tunesift.progress import silent

# From the most preferred to the least.
_SOLUTION_TYPES = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/csv": ox.QueryResultsFormat.CSV,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
}
_GRAPH_TYPES = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/ld+json": ox.RdfFormat.JSON_LD,
    "application/json": ox.RdfFormat.JSON_LD,
    "application/xml": ox.RdfFormat.RDF_XML,
}
_Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([46][1-9a-fA-F]|[57][0-9aA])")


class Question(NamedTuple):
    query: str
    accept: str = ""
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()


class Answer(NamedTuple):
    """`status` is HTTP's."""

    status: int
    body: bytes
    media_type: str = "text/plain"
    warnings: Sequence[str] = ()


class Endpoint:
    def __init__(self, snapshot: Snapshot, complete: Completion) -> None:
        self._preparer = Preparer(snapshot, complete, silent)
        # A client may ask for the default graph by the ontology's IRI.
        self._setup = self._preparer.prefixes, snapshot.workspace.document.ontology
        self._worker: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, question: Question, seconds: float) -> Answer:
        """The time limit leaves out what has to be built first."""
        with self._lock:
            try:
                refuse_if_too_big(question.query)
                doubts = self._preparer.doubts(question.query)
                with self._preparer.source(question.query) as source:
                    return self._answered(question, source, doubts, seconds)
            except InputError as error:
                return Answer(400, str(error).encode())

    def _answered(
        self, question: Question, source: Source, doubts: Doubts, seconds: float
    ) -> Answer:
        try:
            if self._worker is None:
                command = [sys.executable, "-P", "-c", f"import {__name__} as m; m.work()"]
                pipe = subprocess.PIPE
                self._worker = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
                )
                _exchange(self._worker, self._setup)
            _exchange(self._worker, source)
            timer = threading.Timer(seconds, self._worker.kill)
            timer.start()
            try:
                answer = _exchange(self._worker, (question, doubts))
            finally:
                timer.cancel()
            assert isinstance(answer, Answer)
            return answer
        except (OSError, EOFError, pickle.UnpicklingError):
            self._stop()
            message = (
                f"The query was stopped: it needs more than {seconds:g} s, or too much memory."
            )
            return Answer(503, message.encode())

    def _stop(self) -> None:
        if self._worker:
            with suppress(OSError), self._worker as worker:
                worker.kill()
            self._worker = None

    def close(self) -> None:
        with self._lock:
            self._stop()
            self._preparer.stores.close()


def _send(stream: IO[bytes], value: object) -> None:
    pickle.dump(value, stream)
    stream.flush()


def _exchange(worker: "subprocess.Popen[bytes]", value: object) -> object:
    assert worker.stdin
    assert worker.stdout
    _send(worker.stdin, value)
    return pickle.load(worker.stdout)


def work() -> None:
    """The worker's loop. It ends when the server closes its input."""
    prefixes, name = pickle.load(sys.stdin.buffer)
    _send(sys.stdout.buffer, None)
    loaded, store = None, ox.Store()
    with suppress(EOFError):
        while True:
            source = pickle.load(sys.stdin.buffer)
            _limit_memory(limits.QUERY_BYTES + 40 * sum(map(len, source.turtle)))
            # A folder may have been built anew under the same name.
            if source.folder or source != loaded:
                loaded, store = source, source.opened()
            _send(sys.stdout.buffer, None)
            question, doubts = pickle.load(sys.stdin.buffer)
            try:
                answer = _answer(store, question, doubts, prefixes, name)
            except (InputError, OSError, RuntimeError, ValueError) as error:
                answer = Answer(400, str(error).encode())
            _send(sys.stdout.buffer, answer)


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (size if most < 0 else min(size, most), most))


def _calls_out(query: str, prefixes: dict[str, str]) -> bool:
    """Whether SERVICE occurs as a keyword: the parser itself tells, once the word is misspelt."""

    def misspelt(text: str) -> str:
        return re.sub(
            "(?i)(servic)e", r"\1x", _ESCAPED_LETTER.sub(lambda m: chr(int(m[1], 16)), text)
        )

    if "servicx" not in misspelt(query).lower():
        return False
    try:
        check_query(misspelt(query), {misspelt(name): iri for name, iri in prefixes.items()})
    except InputError:
        return True
    return False


def negotiated(accept: str, offered: Sequence[str]) -> str | None:
    """By RFC 9110: the most specific range that matches a type gives its quality."""
    qualities = {}
    for item in (accept.strip() or "*/*").lower().split(","):
        quality = re.search(r";\s*q\s*=\s*(\d?\.?\d+)", item)
        qualities[item.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0

    def rank(media_type: str) -> tuple[float, bool]:
        ranges = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((qualities[r] for r in ranges if r in qualities), 0.0), media_type in qualities

    best = max(offered, key=rank)
    return best if rank(best)[0] else None


class _LimitedOutput(io.BytesIO):
    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self.tell() > limits.ANSWER_BYTES:
            raise OSError(
                f"the answer passes the limit of {limits.ANSWER_BYTES // 2**20} MB; add a LIMIT"
            )
        return super().write(data)


def _answer(
    store: ox.Store, question: Question, doubts: Doubts, prefixes: dict[str, str], name: str
) -> Answer:
    check_query(question.query, prefixes)
    if _calls_out(question.query, prefixes):
        return Answer(403, b"This endpoint makes no requests: leave out SERVICE.")
    has_dataset = bool(question.default_graphs or question.named_graphs)
    default = [
        ox.DefaultGraph() if iri == name else ox.NamedNode(iri) for iri in question.default_graphs
    ]
    named = [ox.NamedNode(iri) for iri in question.named_graphs]

    def run() -> _Result:
        return store.query(
            question.query,
            prefixes=prefixes,
            default_graph=list(default) if has_dataset else None,
            named_graphs=list(named) if has_dataset else None,
        )

    warnings = doubts.warnings()
    if doubts.missing or doubts.hints:
        opening = _opening(run())
        warnings = doubts.warnings(is_empty=opening.is_empty, is_nil=opening.is_nil)
    return _serialised(run(), question)._replace(warnings=warnings)


def _opening(result: _Result) -> QueryResult:
    """Enough of a result to tell whether it found anything."""
    if isinstance(result, ox.QueryBoolean):
        return QueryResult({"boolean": bool(result)})
    rows = [
        {
            str(place): {"type": "literal", "value": term.value, "datatype": term.datatype.value}
            if isinstance(term, ox.Literal)
            else {"type": "uri", "value": str(term)}
            for place, term in enumerate(row)
            if term is not None
        }
        for row in islice(result, 2)
    ]
    return QueryResult({"head": {"vars": [*chain(*rows)]}, "results": {"bindings": rows}})


def _serialised(result: _Result, question: Question) -> Answer:
    offered = list(_GRAPH_TYPES if isinstance(result, ox.QueryTriples) else _SOLUTION_TYPES)
    media_type = negotiated(question.accept, offered)
    if media_type is None:
        return Answer(406, f"This query's answer comes as {', '.join(offered)}.".encode())
    output = _LimitedOutput()
    if isinstance(result, ox.QueryTriples):
        result.serialize(output, _GRAPH_TYPES[media_type])
        return Answer(200, output.getvalue(), media_type)
    result.serialize(output, _SOLUTION_TYPES[media_type])
    # Clients know the results formats by their own names only.
    return Answer(200, output.getvalue(), _SOLUTION_TYPES[media_type].media_type.partition(";")[0])
