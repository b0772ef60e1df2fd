"""The questions that runs answer, and which of several answers is the latest.

Each distinct question keeps its answer. Where two ask about the same thing, such as one viewpoint
of one dimension and subset, the later one's results have the plain IRIs. The earlier one's are
`ts:superseded`, and their IRIs end in their question's id.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar, cast

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import is_our_property
from tunesift.kb.rdf.terms import PROV, RDF, TS, Anonymous, Literal
from tunesift.kb.results.leftovers import withdraw_result
from tunesift.kb.results.subsets import stored_subset, subset_nodes
from tunesift.model.labels.subset import AGAINST, CLASS
from tunesift.model.questions.question import Question
from tunesift.model.questions.tunes import ANTIPATTERN, BOTH, PATTERN, Comparison

Asked = TypeVar("Asked", bound=Question)


def write_question(graph: Graph, run: str, question: Question) -> None:
    options = json.dumps(question.stored, ensure_ascii=False)
    graph.set_values(run, {TS.questionId: question.id, TS.rank: question.rank, TS.options: options})
    if isinstance(question, Comparison):
        graph.set(run, TS.choice, subset_nodes(question.subset))


def read_question(graph: Graph, run: str, kind: type[Asked]) -> Asked:
    """Raises KeyError, TypeError or ValueError if it is damaged."""
    stored = dict(json.loads(graph.text(run, TS.options)))
    values = {name: tuple(own) if isinstance(own, list) else own for name, own in stored.items()}
    question = kind(**values, id=graph.text(run, TS.questionId), rank=rank_of(graph, run))
    if not isinstance(question, Comparison):
        return question
    return cast(Asked, question.within(stored_subset(graph.objects(run, TS.choice), graph)))


def rank_of(graph: Graph, run: str) -> int:
    text = graph.text(run, TS.rank)
    return int(text) if text.isdecimal() else 0


def ending_of(graph: Graph, run: str) -> str:
    """What sets the IRIs of a run and its results apart from those of a later question."""
    return f"_{graph.text(run, TS.questionId)}"


def run_iri(graph: Graph, plain: str, question: str) -> str:
    """The IRI of a question's run, by its id. The first about a thing gets the `plain` one."""
    own = f"{plain}_{question}"
    is_taken = graph.text(plain, TS.questionId) not in ("", question)
    return own if is_taken or graph.objects(own, TS.questionId) else plain


def _sought(graph: Graph, run: str) -> dict[str, str]:
    """A run's topics, which are traits or kinds of motif, each under a name that all runs share.

    What A favours against B is what B avoids against A, so one side of a contrast has the other's.
    """
    if not (kind := graph.text(run, TS.kind)):
        most, traits = graph.text(run, TS.combined), graph.texts(run, TS.testedTrait)
        sizes = range(1, int(most) + 1) if most in ("2", "3") else [1]
        return {topic: topic for size in sizes for topic in trait_topics(traits, size)}
    sides = [
        dict(node.facts) for node in graph.objects(run, TS.choice) if isinstance(node, Anonymous)
    ]
    classes = {side.get(TS.role): str(side.get(TS.class_)) for side in sides}
    is_mirrored = (
        Literal(AGAINST) in classes and classes[Literal(AGAINST)] < classes[Literal(CLASS)]
    )
    kinds = (PATTERN, ANTIPATTERN)
    names = dict(zip(kinds, reversed(kinds) if is_mirrored else kinds, strict=True))
    return {own: name for own, name in names.items() if kind in (own, BOTH)}


def trait_topics(traits: Sequence[str], size: int) -> list[str]:
    """The topics of these traits, in combinations of this size."""
    return [trait if size == 1 else f"{trait}, among {size}" for trait in traits]


def topics_of(graph: Graph, result: str) -> list[str]:
    """The kind of motif, or the traits, that a result is about."""
    kinds = {TS.PositivePattern: PATTERN, TS.Antipattern: ANTIPATTERN}
    own = [kinds[iri] for iri in graph.iris(result, RDF.type) if iri in kinds]
    traits = graph.texts(result, TS.combinedTrait) or graph.texts(result, TS.trait)
    return own or trait_topics(traits, len(traits))


class Precedence:
    """Which runs and results a later question has superseded, as the graph now stands."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        alike: dict[str, list[str]] = defaultdict(list)
        for run in graph.having(TS.questionId):
            alike[run.removesuffix(ending_of(graph, run))].append(run)
        self._later = {
            run: [other for other in runs if rank_of(graph, other) > rank_of(graph, run)]
            for runs in alike.values()
            for run in runs
        }
        self._sought = {run: _sought(graph, run) for run in self._later}

    def is_superseded(self, run: str, topics: Sequence[str] = ()) -> bool:
        """Whether later runs have sought some `topics` of a run, or else all that it sought."""
        own, later = self._sought[run], self._later[run]
        sought = {own.get(topic, topic) for topic in topics} or {*own.values()}
        return bool(later) and sought <= {
            x for other in later for x in self._sought[other].values()
        }

    def iri_for(self, run: str, plain: str, topics: Sequence[str] = ()) -> str:
        """The IRI of a new result of this run, which is marked if it is superseded already."""
        if not self.is_superseded(run, topics):
            return plain
        self._graph.set_values(iri := plain + ending_of(self._graph, run), {TS.superseded: True})
        return iri

    def settle(self, kb: KnowledgeBase) -> list[str]:
        """Mark and move what has been superseded, or is so no longer. Returns the latter runs."""
        graph, moves, back = kb.graph, [], []
        for run, later in self._later.items():
            was, now = bool(graph.objects(run, TS.superseded)), self.is_superseded(run)
            graph.set_values(run, {TS.superseded: now or None})
            if was and not now:
                back.append(run)
            may_move = later or was or self._sought[run]
            for result in graph.having(PROV.wasGeneratedBy, run) if may_move else ():
                is_superseded = self.is_superseded(run, topics_of(graph, result))
                if is_superseded != bool(graph.objects(result, TS.superseded)):
                    moves.append((is_superseded, result, ending_of(graph, run)))
        # The plain IRIs are cleared before others take them.
        for is_superseded, result, ending in sorted(moves, key=lambda move: not move[0]):
            new = result + ending if is_superseded else result.removesuffix(ending)
            _move(kb, result, new)
            graph.set_values(new, {TS.superseded: is_superseded or None})
        return back


def _move(kb: KnowledgeBase, old: str, new: str) -> None:
    """What a user has written stays with the IRI."""
    source = Graph({old: dict(kb.graph.about(old))})
    withdraw_result(kb.graph, old)
    copy_result(kb, source, old, new)


def copy_result(kb: KnowledgeBase, source: Graph, old: str, new: str) -> None:
    """Say of `new` what tunesift has said of a result or run in `source`, and nothing else."""
    graph, facts = kb.graph, source.about(old)
    graph.discard(new, RDF.type, TS.FormerResult)
    kb.individual(new, *(own for own in map(str, facts[RDF.type]) if own.startswith(TS.iri)))
    graph.set_name(new, source.given_name(old))
    for predicate in filter(is_our_property, [*graph.about(new), *facts]):
        graph.set(new, predicate, facts.get(predicate, ()))
