"""SPARQL queries and their results."""

import json
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import compress
from typing import Any, TypeVar

import pyoxigraph as ox

from tunesift.errors import InputError
from tunesift.kb.rdf.terms import XSD
from tunesift.kb.sparql.outline import BRACKETS, tokens
from tunesift.kb.sparql.syntax import syntax_error
from tunesift.support import limits
from tunesift.support.tables import dataframe

Done = TypeVar("Done")
# The parser recurses on each operator, and an overflow is fatal. Windows refuses 256 MB or more.
_STACK_BYTES = 255 * 2**20
_FAILURES = (SyntaxError, OSError, RuntimeError, ValueError)
_FILLED_BY = "# Filled by: "
_TRIPLES = "SELECT ?subject ?predicate ?object { ?subject ?predicate ?object } ORDER BY ?subject"


class StoreError(InputError):
    """A store failed on a query that is sound, so it may be damaged."""


@dataclass(frozen=True)
class QueryResult:
    """A SELECT's rows, an ASK's `answer`, or a CONSTRUCT's triples as rows of three."""

    _json: dict[str, Any]

    @property
    def answer(self) -> bool | None:
        return self._json.get("boolean")

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self._json["head"]["vars"]) if self.answer is None else ("answer",)

    @cached_property
    def rows(self) -> list[dict[str, object]]:
        """Each row by variable, with numbers and truth values as Python's own."""
        if self.answer is not None:
            return [{"answer": self.answer}]
        names = self.variables
        return [
            {name: _value(row[name]) if name in row else None for name in names}
            for row in self._json["results"]["bindings"]
        ]

    @property
    def is_empty(self) -> bool:
        return self.answer is None and not self._json["results"]["bindings"]

    @property
    def is_nil(self) -> bool:
        """Whether the result is empty, false, or a count of nothing."""
        if self.answer is not None:
            return not self.answer
        return len(self._json["results"]["bindings"]) < 2 and not any(
            value for row in self.rows for value in row.values()
        )

    def keeping(self, is_wanted: Callable[[dict[str, object]], bool]) -> "QueryResult":
        if self.answer is not None:
            return self
        bindings = compress(self._json["results"]["bindings"], map(is_wanted, self.rows))
        return QueryResult(self._json | {"results": {"bindings": list(bindings)}})

    def to_dataframe(self) -> Any:
        return dataframe(self.rows, self.variables)

    def as_json(self) -> dict[str, Any]:
        """The result in the W3C's SPARQL 1.1 Query Results JSON Format."""
        return self._json


_PARSERS: dict[str | None, Callable[[str], object]] = {
    XSD.integer: int,
    XSD.boolean: "true".__eq__,
    **dict.fromkeys((XSD.double, XSD.decimal, XSD.float), float),
}


def _value(term: dict[str, Any]) -> object:
    text = term["value"]
    if term["type"] == "triple":
        parts = (text[part] for part in ("subject", "predicate", "object"))
        return " ".join(f"<{p['value']}>" if p["type"] == "uri" else str(_value(p)) for p in parts)
    if term["type"] == "bnode":
        return f"_:{text}"
    try:
        return _PARSERS.get(term.get("datatype"), str)(text)
    except ValueError:
        return text


def shipped_queries() -> dict[str, str]:
    entries = sorted(files("tunesift.queries").iterdir(), key=lambda entry: entry.name)
    return {e.name[:-3]: e.read_text("utf-8") for e in entries if e.name.endswith(".rq")}


def question_of(query: str) -> str:
    return query.partition("\n")[0].lstrip("# ")


def filling_command(query: str) -> str | None:
    """The command that stores what a named query lists, from its comments."""
    lines = (line for line in query.splitlines() if line.startswith(_FILLED_BY))
    return next((line.removeprefix(_FILLED_BY) for line in lines), None)


def refuse_if_too_big(text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise InputError(f"the query passes the limit of {limits.QUERY_CHARACTERS:,} characters")
    depth = 0
    for token in tokens(text):
        depth = max(depth + (token.text in BRACKETS) - (token.text in BRACKETS.values()), 0)
        if depth > limits.NESTING:
            raise InputError(f"the query nests deeper than the limit of {limits.NESTING}")


def _with_deep_stack(work: Callable[[], Done]) -> Done:
    usual = threading.stack_size(_STACK_BYTES)
    try:
        pool = ThreadPoolExecutor(1)
        done = pool.submit(work)
    finally:
        threading.stack_size(usual)
    pool.shutdown(wait=False)
    return done.result()


def check_query(text: str, prefixes: Mapping[str, str]) -> None:
    refuse_if_too_big(text)
    if error := _with_deep_stack(lambda: syntax_error(text, prefixes)):
        raise error


def run_query(store: ox.Store, text: str, prefixes: Mapping[str, str]) -> QueryResult:
    """Run a query that has passed `check_query`. A failure raises InputError if the query is at
    fault, and StoreError if the store is."""
    try:
        return _with_deep_stack(lambda: _answer(store, text, prefixes))
    except _FAILURES as error:
        message = f"the query failed: {error}"
    # pyoxigraph raises the same errors for both, but a faulty query fails on an empty store too.
    try:
        _with_deep_stack(lambda: _answer(ox.Store(), text, prefixes))
    except _FAILURES:
        raise InputError(message) from None
    raise StoreError(message)


def _answer(store: ox.Store, text: str, prefixes: Mapping[str, str]) -> QueryResult:
    result = store.query(text, prefixes=dict(prefixes))
    if isinstance(result, ox.QueryTriples):
        triples = ox.Store()
        triples.extend(ox.Quad(*triple) for triple in result)
        return _answer(triples, _TRIPLES, {})
    return QueryResult(json.loads(result.serialize(format=ox.QueryResultsFormat.JSON) or b""))
