"""A run's subset as statements. Its tunes say that they are in it, since OWL could not conclude
from a missing label that a tune is outside a class."""

from collections.abc import Iterable

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, TS, Anonymous, Literal, Term, anonymous
from tunesift.kb.results.conditions import Condition, conditions_of
from tunesift.model.labels.bounds import stored_bound
from tunesift.model.labels.subset import Choice, Subset


def subset_nodes(subset: Subset) -> list[Anonymous]:
    bounds = [{TS.role: own.role, TS.bound: str(own), TS.boundOn: own.on} for own in subset.bounds]
    return [anonymous((p, Literal(text)) for p, text in own.items()) for own in bounds] + [
        anonymous(
            [
                (TS.role, Literal(choice.role)),
                (TS.dimension, Literal(choice.dimension)),
                (TS.className, Literal(choice.label)),
                (TS.class_, choice.iri),
            ]
        )
        for choice in subset.choices
    ]


def stored_subset(nodes: Iterable[Term], graph: Graph) -> Subset:
    """A subset under its classes' present names. Raises KeyError or ValueError if damaged."""
    choices, bounds = set(), []
    for facts in (dict(node.facts) for node in nodes if isinstance(node, Anonymous)):
        texts = {p: value.text for p, value in facts.items() if isinstance(value, Literal)}
        if TS.bound in texts:
            bounds.append(stored_bound(texts[TS.role], texts[TS.bound], texts[TS.boundOn]))
            continue
        iri = str(facts[TS.class_])
        name = graph.text(iri, TS.nameInResults) or texts[TS.className]
        choices.add(Choice(texts[TS.role], texts[TS.dimension], name, iri))
    return Subset.of(choices, bounds)


def subset_conditions(subset: Subset) -> list[Term]:
    """The condition, if any, that a subset adds to the definition of a finding's concept."""
    return [Condition(TS.inSubset, OWL.hasValue, Literal(subset.key)).as_term()] if subset else []


def state_subset(graph: Graph, subset: Subset, tunes: Iterable[str]) -> None:
    key = Literal(subset.key)
    for tune in graph.having(TS.inSubset, key):
        graph.discard(tune, TS.inSubset, key)
    for tune in tunes:
        graph.add(tune, TS.inSubset, key)


def drop_unused_subsets(graph: Graph) -> None:
    if tunes := graph.having(TS.inSubset):
        conditions = (
            c for concept in graph.having(TS.class_) for c in conditions_of(graph, concept)
        )
        used = {condition.value for condition in conditions if condition.property == TS.inSubset}
        for tune in tunes:
            graph.set(tune, TS.inSubset, [k for k in graph.objects(tune, TS.inSubset) if k in used])
