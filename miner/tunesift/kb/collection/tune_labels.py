"""Tunes' labels in one dimension: as files and sheets give them, and as users decide."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import date

from tunesift.kb.collection.decisions import Decision, decision_of, set_decision
from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.rdf.graph import Graph, renamed_term
from tunesift.kb.rdf.terms import OWL, TS, Blank, Literal


class TuneLabels:
    """Tunes are given by IRI, and labels by key."""

    def __init__(self, graph: Graph, store: DimensionStore) -> None:
        self._graph, self._store = graph, store
        self._prefix = f"{store.id}/"

    def _individuals(self, keys: Iterable[str]) -> frozenset[str]:
        labels = self._store.labels
        return frozenset(labels[key].individual for key in keys if key in labels)

    def _given(self, tune: str) -> set[str]:
        texts = self._graph.texts(tune, TS.givenLabel)
        return {text.removeprefix(self._prefix) for text in texts if text.startswith(self._prefix)}

    def _present(self, tune: str) -> frozenset[str]:
        return frozenset(self._graph.iris(tune, self._store.property))

    def decision(self, tune: str) -> Decision | None:
        return decision_of(self._graph, tune, self._store.name)

    def is_decided(self, tune: str) -> bool:
        """Whether it still has the labels that a user decided on."""
        decision = self.decision(tune)
        return decision is not None and decision.labels == self._present(tune)

    def is_corrected(self, tune: str) -> bool:
        """By a decision, or in another program."""
        return bool(self.decision(tune)) or self._present(tune) != self._individuals(
            self._given(tune)
        )

    def relabel(self, tune: str, keys: Iterable[str]) -> bool:
        """Apply what has changed in the labels that a tune's file and sheet give it.

        Tells whether a decision has overruled that change.
        """
        graph, old, new = self._graph, self._given(tune), set(keys)
        if new == old:
            return False
        others = [t for t in graph.texts(tune, TS.givenLabel) if not t.startswith(self._prefix)]
        graph.set(
            tune, TS.givenLabel, map(Literal, sorted(others + [self._prefix + key for key in new]))
        )
        dropped, gained = self._individuals(old - new), self._individuals(new - old)
        given, present = self._individuals(old), self._present(tune)
        if not (self.decision(tune) or given <= present or present == self._individuals(new)):
            # A label was taken away in another program, which is as much a decision.
            set_decision(
                graph, tune, self._store.name, Decision(date.today().isoformat(), present, given)
            )
        if decision := self.decision(tune):
            otherwise = (decision.otherwise - dropped) | gained
            set_decision(graph, tune, self._store.name, decision._replace(otherwise=otherwise))
            return otherwise not in (decision.labels, decision.otherwise) and bool(otherwise)
        graph.discard(tune, self._store.property, *dropped)
        graph.add(tune, self._store.property, *sorted(gained))
        return False

    def decide(self, tune: str, keys: Iterable[str] | None) -> Decision:
        """Give a tune these labels, or with None confirm those that it has."""
        labels = self._present(tune) if keys is None else self._individuals(keys)
        earlier = self.decision(tune)
        if earlier and earlier.labels == labels == self._present(tune):
            return earlier
        decision = Decision(
            date.today().isoformat(), labels, earlier.otherwise if earlier else self._present(tune)
        )
        self._graph.set(tune, self._store.property, sorted(labels))
        set_decision(self._graph, tune, self._store.name, decision)
        return decision

    def undo(self, tune: str) -> bool:
        """Tells whether there was a decision to take back."""
        if decision := self.decision(tune):
            self._graph.set(tune, self._store.property, sorted(decision.otherwise))
            set_decision(self._graph, tune, self._store.name, None)
        return decision is not None

    def note_row(self, tune: str, row: str, word: str) -> str:
        """Record what a row of a sheet of suspects says. Returns what it last said."""
        key = f"{self._prefix}{hashlib.sha256(row.encode()).hexdigest()[:8]}="
        earlier = [t for t in self._graph.texts(tune, TS.decidedBySheet) if t.startswith(key)]
        self._graph.discard(tune, TS.decidedBySheet, *map(Literal, earlier))
        self._graph.add(tune, TS.decidedBySheet, Literal(key + word))
        return "".join(earlier[:1]).removeprefix(key)

    def hand_over(self, giver: str, taker: str) -> None:
        """Pass a correction on to a tune that has none."""
        if self.is_corrected(giver) and not self.is_corrected(taker):
            if decision := self.decision(giver):
                set_decision(
                    self._graph,
                    taker,
                    self._store.name,
                    decision._replace(otherwise=self._present(taker)),
                )
            self._graph.set(taker, self._store.property, sorted(self._present(giver)))

    def merge(self, heirs: Mapping[str, str]) -> None:
        """Corrections, decisions and remarks on them follow labels that are now synonyms."""
        graph, labels = self._graph, self._store.labels
        iris = {labels[old].individual: labels[new].individual for old, new in heirs.items()}
        texts = {
            Literal(self._prefix + old): Literal(self._prefix + new) for old, new in heirs.items()
        }
        for subject, facts in list(graph.facts.items()) if heirs else ():
            predicates = [self._store.property, TS.labelDecision]
            if (
                isinstance(subject, Blank)
                and graph.iri(subject, OWL.annotatedProperty) in predicates
            ):
                predicates.append(OWL.annotatedTarget)
            for predicate in facts.keys() & predicates:
                graph.set(
                    subject,
                    predicate,
                    [renamed_term(v, lambda iri: iris.get(iri, iri)) for v in facts[predicate]],
                )
            given = graph.objects(subject, TS.givenLabel)
            graph.set(
                subject,
                TS.givenLabel,
                [texts.get(v, v) if isinstance(v, Literal) else v for v in given],
            )
