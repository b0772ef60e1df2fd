"""What a finding's concept asks of a tune's data properties: one value, or a range of them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import (
    OWL,
    RDF,
    RDFS,
    TS,
    XSD,
    Anonymous,
    Items,
    Literal,
    Term,
    anonymous,
    restriction,
    some,
)


class Condition(NamedTuple):
    """A value or a limit. `relation` is `owl:hasValue`, `xsd:minInclusive` or `maxInclusive`."""

    property: str
    relation: str
    value: Literal

    def as_term(self) -> Term:
        if self.relation == OWL.hasValue:
            return restriction(*self)
        facets = Items((anonymous([(self.relation, self.value)]),))
        datatype = [(RDF.type, RDFS.Datatype), (OWL.onDatatype, XSD.decimal)]
        return some(self.property, anonymous([*datatype, (OWL.withRestrictions, facets)]))

    def holds(self, values: tuple[Term, ...]) -> bool:
        """Whether a tune with these values of the property meets it."""
        if self.relation == OWL.hasValue:
            return self.value in values
        way = 1 if self.relation == XSD.minInclusive else -1
        with suppress(ValueError):
            numbers = (float(value.text) for value in values if isinstance(value, Literal))
            return any(way * number >= way * float(self.value.text) for number in numbers)
        return False


def _members(term: Term | None, predicate: str) -> tuple[Term, ...]:
    items = dict(term.facts).get(predicate) if isinstance(term, Anonymous) else None
    return items.items if isinstance(items, Items) else ()


def conditions_of(graph: Graph, concept: str) -> Iterator[Condition]:
    """The conditions in the definition that tunesift gave a concept, which names its class."""
    definitions = (
        _members(d, OWL.intersectionOf) for d in graph.objects(concept, OWL.equivalentClass)
    )
    own = next((parts for parts in definitions if graph.iri(concept, TS.class_) in parts), ())
    for facts in (dict(part.facts) for part in own if isinstance(part, Anonymous)):
        facets = _members(facts.get(OWL.someValuesFrom), OWL.withRestrictions)
        limits = [fact for facet in facets if isinstance(facet, Anonymous) for fact in facet.facts]
        for relation, value in (*facts.items(), *limits):
            if isinstance(value, Literal):
                yield Condition(str(facts.get(OWL.onProperty)), relation, value)
