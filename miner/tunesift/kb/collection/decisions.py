"""A user's decision on a tune's label in one dimension. It is a nested node on the tune."""

from typing import NamedTuple

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import DCTERMS, TS, XSD, Anonymous, Literal, Term, anonymous

CONFIRMED, CORRECTED = "confirmed", "corrected"


class Decision(NamedTuple):
    """Labels are individuals. `otherwise` are those that the tune would have without it."""

    date: str
    labels: frozenset[str]
    otherwise: frozenset[str]

    @property
    def outcome(self) -> str:
        return CONFIRMED if self.labels == self.otherwise else CORRECTED


def _node_of(graph: Graph, tune: str, dimension: str) -> Anonymous | None:
    mark = TS.dimension, Literal(dimension)
    nodes = graph.objects(tune, TS.labelDecision)
    return next(
        (node for node in nodes if isinstance(node, Anonymous) and mark in node.facts), None
    )


def decision_of(graph: Graph, tune: str, dimension: str) -> Decision | None:
    if (node := _node_of(graph, tune, dimension)) is None:
        return None
    dates = (
        value.text for p, value in node.facts if p == DCTERMS.date and isinstance(value, Literal)
    )
    labels, otherwise = (
        frozenset(value for p, value in node.facts if p == wanted and isinstance(value, str))
        for wanted in (TS.decidedLabel, TS.formerLabel)
    )
    return Decision(next(dates, ""), labels, otherwise)


def set_decision(graph: Graph, tune: str, dimension: str, decision: Decision | None) -> None:
    """What a user has added to the earlier node stays on the new one."""
    if decision == decision_of(graph, tune, dimension):
        return
    remarks: list[tuple[str, Term]] = []
    if earlier := _node_of(graph, tune, dimension):
        graph.discard(tune, TS.labelDecision, earlier)
        remarks = [
            (p, v) for p, v in earlier.facts if not p.startswith(TS.iri) and p != DCTERMS.date
        ]
    if decision:
        facts: list[tuple[str, Term]] = [
            (TS.dimension, Literal(dimension)),
            (TS.outcome, Literal(decision.outcome)),
            (DCTERMS.date, Literal(decision.date, XSD.date)),
            *((TS.decidedLabel, label) for label in decision.labels),
            *((TS.formerLabel, label) for label in decision.otherwise),
        ]
        graph.add(tune, TS.labelDecision, anonymous([*facts, *remarks]))
