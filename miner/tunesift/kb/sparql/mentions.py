"""The terms that a query asks this knowledge base about."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import pyoxigraph as ox

from tunesift.kb.rdf.terms import RDF
from tunesift.kb.sparql.outline import (
    TRIPLES,
    Node,
    flattened,
    may_be_misread,
    outline,
    parts,
    prologue,
    variables,
)
from tunesift.kb.sparql.reach import Reach, reach_of

_SHOWN = 60


class Mention(NamedTuple):
    """A term in a query. `then` is the text after it, and `then_iri` the next token's IRI."""

    iri: str
    text: str
    line: int
    then: str
    then_iri: str | None


class Mentions(NamedTuple):
    """What a query names. With a variable or negation for a property, or DESCRIBE, it
    `takes_any_property`, and so it does if it may have been misread. Nothing gives the `unbound`
    variables a value. `texts` stand in quotes."""

    terms: list[Mention]
    takes_any_property: bool
    has_inverse: bool
    unbound: list[str]
    texts: list[str]
    reach: Reach

    @property
    def iris(self) -> set[str]:
        return {term.iri for term in self.terms}


def mentions_of(text: str, prefixes: Mapping[str, str]) -> Mentions:
    """What a query names. Its text need not be valid."""
    declared = prologue(nodes := outline(text))
    body = nodes[len(declared) :]
    resolved = cache(partial(iri_of, declarations=" ".join(declared), prefixes=prefixes))
    # A template may make up terms.
    if [node.word for node in body[:2]] == ["CONSTRUCT", "{"]:
        body = body[2:]
    terms, line, counted = [], 1, 0
    for node, following in _asked(body):
        if iri := resolved(node.text):
            line, counted = line + text.count("\n", counted, node.start), node.start
            then = text[following.start : following.start + _SHOWN] if following.end else ""
            terms.append(Mention(iri, node.text, line, then, resolved(following.text)))
    is_open = any(map(_has_open_property, (n for n in flattened(body) if n.text == "{")))
    is_open |= any(node.word == "DESCRIBE" for node in body)
    is_open |= may_be_misread(text)
    has_inverse = any(node.text == "^" for node in flattened(body))
    texts = [node.text[1:-1] for node, _ in _asked(body) if node.text.startswith(('"', "'"))]
    unbound = sorted(variables(body) - {*_bound(body)})
    reach = reach_of(body, resolved, takes_any_property=is_open)
    return Mentions(terms, is_open, has_inverse, unbound, texts, reach)


def _bound(nodes: Sequence[Node]) -> Iterator[str]:
    """The variables that get a value somewhere, in whichever scope."""
    every = list(flattened(nodes))
    for node, following in pairwise(every):
        if node.word in ("AS", "VALUES", "GRAPH"):
            yield from variables([following])
    for group in (node for node in every if node.text == "{"):
        for part in parts(group):
            yield from variables(part.nodes) if part.kind == TRIPLES else ()


def iri_of(token: str, declarations: str, prefixes: Mapping[str, str]) -> str | None:
    """The IRI that pyoxigraph reads a token as, after a query's PREFIX and BASE lines."""
    if token == "a":
        return RDF.type
    if ":" not in token and not token.startswith("<"):
        return None
    query = f"{declarations} SELECT ?term {{ VALUES ?term {{ {token} }} }}"
    try:
        (term,), *_ = ox.Store().query(query, prefixes=dict(prefixes))  # type: ignore[misc]
    except (SyntaxError, ValueError):
        return None
    return term.value if isinstance(term, ox.NamedNode) else None


def _asked(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Each token that the query asks about, with the next. A service's terms, functions, datatypes,
    the names of graphs and a term that is only made into a text are left out."""
    nothing, is_outside = Node(" ", 0, 0), False
    padded = [nothing, nothing, *nodes, nothing]
    for earlier, before, node, following in zip(
        padded, padded[1:], nodes, padded[3:], strict=False
    ):
        is_outside |= node.word == "SERVICE"
        is_function = following.text == "(" and following.start == node.end
        is_datatype = earlier.text == before.text == "^"
        if not (
            is_outside or is_function or is_datatype or before.word in ("STR", "FROM", "NAMED")
        ):
            yield node, following
            yield from _asked(node.inside)
        is_outside &= node.text != "{"


def _has_open_property(group: Node) -> bool:
    own = (part.nodes for part in parts(group) if part.kind == TRIPLES)
    return any(map(_has_variable_verb, own))


def _has_variable_verb(nodes: Sequence[Node], opening: str = ".") -> bool:
    """Whether some triples leave a property open. A variable is a property if it neither follows a
    full stop, as a subject does, nor is followed by a mark, as an object is."""
    texts = [opening, *(node.text for node in nodes), "."]
    for before, node, following in zip(texts, nodes, texts[2:], strict=False):
        is_verb = (
            node.text[0] in "?$" and node.text[1:] and before != "." and following not in ".;,"
        )
        if is_verb or node.text == "!" or _has_variable_verb(node.inside, node.text):
            return True
    return False
