"""What each stored run has found, in a form in which two runs can be compared."""

from collections.abc import Iterable, Iterator
from math import isclose
from pathlib import Path
from typing import NamedTuple

from tunesift.kb.file.storage import FileState
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import PROV, TS, XSD, Anonymous, Literal, Term
from tunesift.kb.results.analyses import analysis_of
from tunesift.kb.results.kinds import KINDS
from tunesift.kb.results.records import runs_of
from tunesift.model.results.analysis import Analysis

_NUMBERS = (XSD.integer, XSD.decimal, XSD.double)
# What a result says besides its numbers. Its words and examples follow from these.
_STATED = {
    *(TS.concept, TS.kind, TS.caveat, TS.category, TS.confusion, TS.hasMember),
    *(TS.proposedLabel, TS.resembles),
}
_ILLUSTRATING = (TS.evidence, TS.hasNearCopies)
_OF_THE_RUN = (TS.population, TS.units, TS.strata)
_TOLERANCE = 1e-6  # Another processor may round otherwise.
Figure = tuple[tuple[str, ...], str, float]


class Outcome(NamedTuple):
    """One result's `figures`, and the `traits` that it is about."""

    name: str
    figures: list[Figure]
    traits: frozenset[str] = frozenset()

    def agrees_with(self, other: "Outcome") -> bool:
        return len(self.figures) == len(other.figures) and all(
            ours[:2] == theirs[:2] and isclose(ours[2], theirs[2], rel_tol=_TOLERANCE)
            for ours, theirs in zip(self.figures, other.figures, strict=True)
        )


class Outcomes(NamedTuple):
    """A run's results, by a key that no id has a part in but theirs, and the traits it names."""

    analysis: Analysis
    results: dict[object, Outcome]
    traits: set[str]


def stored_outcomes(path: Path) -> dict[str, Outcomes]:
    """Each run by its IRI, just as the file has it, even if its input has changed since."""
    kb = FileState(path).load()
    graph = kb.graph
    return {
        run: Outcomes(
            analysis_of(kb, kind, run, is_behind=False),
            dict(_results(graph, run)),
            {*graph.texts(run, TS.testedTrait)},
        )
        for kind in KINDS
        for run in runs_of(graph, kind)
    }


def _results(graph: Graph, run: str) -> Iterator[tuple[object, Outcome]]:
    counts = ((p, value) for p in _OF_THE_RUN for value in graph.objects(run, p))
    yield "", Outcome("The numbers of tunes compared", sorted(_figures(counts)))
    for result in graph.having(PROV.wasGeneratedBy, run):
        facts = ((p, value) for p, values in graph.about(result).items() for value in values)
        traits = frozenset(t for p in (TS.trait, TS.combinedTrait) for t in graph.texts(result, p))
        key = frozenset(graph.objects(result, TS.hasMember)) or result
        yield key, Outcome(graph.given_name(result), sorted(_figures(facts)), traits)


def _figures(facts: Iterable[tuple[str, Term]], path: tuple[str, ...] = ()) -> Iterator[Figure]:
    for predicate, value in (fact for fact in facts if fact[0] not in _ILLUSTRATING):
        if isinstance(value, Anonymous):
            yield from _figures(value.facts, (*path, predicate))
        elif isinstance(value, Literal) and value.datatype in _NUMBERS:
            yield (*path, predicate), "", float(value.text)
        elif predicate in _STATED:
            yield (*path, predicate), value.text if isinstance(value, Literal) else str(value), 0
