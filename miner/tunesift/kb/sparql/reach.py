"""The statements that a query can touch. In doubt, that is all of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tunesift.kb.rdf.terms import RDF, TS
from tunesift.kb.sparql.outline import TRIPLES, Node, flattened, parts

Resolver = Callable[[str], str | None]


class Reach(NamedTuple):
    """`iris` are all that a query names, and `classes` those whose members it asks for. It may also
    ask for the members of findings' concepts, or of any class."""

    iris: frozenset[str]
    classes: frozenset[str]
    has_concepts: bool
    has_any_class: bool
    is_unlimited: bool


def reach_of(body: Sequence[Node], resolved: Resolver, *, takes_any_property: bool) -> Reach:
    groups = (node for node in flattened(body) if node.text == "{")
    triples = [part.nodes for group in groups for part in parts(group) if part.kind == TRIPLES]
    classes = {own for nodes in triples for own in _classes(nodes, resolved)}
    # A path of no steps matches every term that the store has.
    has_empty_path = any(node.text in ("*", "?") for own in triples for node in flattened(own))
    return Reach(
        frozenset(filter(None, (resolved(node.text) for node in flattened(body)))),
        frozenset(filter(None, classes)),
        has_concepts=TS.concept in classes,
        has_any_class=None in classes,
        is_unlimited=takes_any_property or has_empty_path,
    )


def _classes(nodes: Sequence[Node], resolved: Resolver) -> Iterator[str | None]:
    """What follows each `a` in some triples: a class, `ts:concept` for a variable to which these
    triples give a finding's concept, or None for anything else."""
    texts = [".", *(node.text for node in nodes), ".", "."]
    concepts = {
        texts[place + 1]
        for place, text in enumerate(texts)
        if resolved(text) == TS.concept and texts[place - 1] not in ("^", "/", "|")
        if texts[place + 1][0] in "?$"
    }
    for place, text in enumerate(texts):
        if resolved(text) == RDF.type:
            before, _, value, after = texts[place - 1 : place + 3]
            is_plain = before != "^" and after != ","
            yield (TS.concept if value in concepts else resolved(value)) if is_plain else None
    for node in nodes:
        yield from _classes(node.inside, resolved)
