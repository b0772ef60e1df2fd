"""SPARQL queries, on an in-memory store."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import pyoxigraph as ox

from tunesift import limits
from tunesift.errors import InputError
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import XSD
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.tables import dataframe

Node = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple | None
_NOT_SYNTAX = re.compile(
    r'''"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<[^<>\s"{}]*>|#[^\n]*''',
    re.DOTALL,
)
_UPDATE = re.compile(
    r"(?<![\w:?$])(insert|delete|load|clear|drop|create|copy|move)\s", re.IGNORECASE
)
_STACK_BYTES = 256 * 2**20  # The parser recurses on each operator, and an overflow is fatal.


@dataclass(frozen=True)
class QueryResult:
    """A SELECT's rows, an ASK's `answer`, or a CONSTRUCT's triples as rows of three."""

    variables: tuple[str, ...]
    nodes: list[tuple[Node, ...]]
    answer: bool | None = None

    @property
    def rows(self) -> list[dict[str, object]]:
        """Each row by variable, with numbers and truth values as Python's own."""
        return [dict(zip(self.variables, map(_value, row), strict=True)) for row in self.nodes]

    def to_dataframe(self) -> Any:
        return dataframe(self.rows, self.variables)

    def as_json(self) -> dict[str, object]:
        """The W3C's SPARQL 1.1 Query Results JSON Format."""
        if self.answer is not None:
            return {"head": {}, "boolean": self.answer}
        bindings = [
            {
                name: _binding(node)
                for name, node in zip(self.variables, row, strict=True)
                if node is not None
            }
            for row in self.nodes
        ]
        return {"head": {"vars": list(self.variables)}, "results": {"bindings": bindings}}


def _text(node: Node) -> str:
    return str(node) if isinstance(node, ox.Triple) else "" if node is None else node.value


def _value(node: Node) -> object:
    if isinstance(node, ox.Literal):
        datatype = node.datatype.value
        try:
            if datatype == XSD.integer:
                return int(node.value)
            if datatype in (XSD.double, XSD.decimal, XSD.float):
                return float(node.value)
        except ValueError:
            return node.value
        if datatype == XSD.boolean:
            return node.value == "true"
    return None if node is None else str(node) if isinstance(node, ox.BlankNode) else _text(node)


def _binding(node: Node) -> dict[str, str]:
    if not isinstance(node, ox.Literal):
        return {"type": "bnode" if isinstance(node, ox.BlankNode) else "uri", "value": _text(node)}
    binding = {"type": "literal", "value": node.value}
    if node.language:
        binding["xml:lang"] = node.language
    elif node.datatype.value != XSD.string:
        binding["datatype"] = node.datatype.value
    return binding


def shipped_queries() -> dict[str, str]:
    entries = sorted(files("tunesift.queries").iterdir(), key=lambda entry: entry.name)
    return {e.name[:-3]: e.read_text("utf-8") for e in entries if e.name.endswith(".rq")}


def question_of(query: str) -> str:
    return query.partition("\n")[0].lstrip("# ")


def make_store(*graphs: Graph) -> ox.Store:
    store = ox.Store()
    for graph in graphs:
        store.load(to_turtle(graph), ox.RdfFormat.TURTLE, lenient=True)
    return store


def refuse_if_too_big(text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise InputError(f"the query passes the limit of {limits.QUERY_CHARACTERS:,} characters")
    depth = 0
    for bracket in re.findall(r"[][(){}]", _NOT_SYNTAX.sub("", text)):
        depth += 1 if bracket in "([{" else -1
        if depth > limits.NESTING:
            raise InputError(f"the query nests deeper than the limit of {limits.NESTING}")


def run_query(store: ox.Store, text: str, prefixes: dict[str, str]) -> QueryResult:
    refuse_if_too_big(text)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        pool = ThreadPoolExecutor(1)
        answer = pool.submit(_answer, store, text, prefixes)
    finally:
        threading.stack_size(usual)
    pool.shutdown(wait=False)
    return answer.result()


def _answer(store: ox.Store, text: str, prefixes: dict[str, str]) -> QueryResult:
    try:
        result = store.query(text, prefixes=prefixes)
        if isinstance(result, ox.QueryBoolean):
            return QueryResult(("answer",), [(ox.Literal(bool(result)),)], bool(result))
        if isinstance(result, ox.QueryTriples):
            triples: list[tuple[Node, ...]] = [(t.subject, t.predicate, t.object) for t in result]
            return QueryResult(("subject", "predicate", "object"), triples)
        return QueryResult(tuple(v.value for v in result.variables), [tuple(row) for row in result])
    except SyntaxError as error:
        raise syntax_error(text, str(error), prefixes) from None
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"the query failed: {error}") from None


def syntax_error(text: str, message: str, prefixes: dict[str, str]) -> InputError:
    syntax = _NOT_SYNTAX.sub(" ", text)
    if _UPDATE.search(syntax):
        return InputError("queries only read; use SELECT, ASK, CONSTRUCT or DESCRIBE")
    declared = {*prefixes, "_", *re.findall(r"(?i)\bprefix\s+([\w.-]*):", syntax)}
    for prefix in re.findall(r"(?<![\w:.-])([A-Za-z][\w.-]{0,60}):", syntax):
        if prefix not in declared:
            return InputError(f"the query uses the prefix {prefix}: but has no PREFIX line for it")
    place = re.match(r"error at (\d+):(\d+): (.*)", message, re.DOTALL)
    if not place:
        return InputError(f"this is not valid SPARQL: {message[:200]}")
    line, column = int(place[1]), int(place[2])
    near = "".join(text.split("\n")[line - 1 : line])[max(column - 30, 0) : column + 20].strip()
    expected = " ".join(place[3].split())
    hint = expected if len(expected) < 100 else "check the brackets, dots and spelling"
    return InputError(f"the SPARQL goes wrong near {near!r} (column {column}): {hint}", line=line)
