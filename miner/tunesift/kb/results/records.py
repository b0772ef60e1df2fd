"""Runs and their results as individuals, written and read by their kind's row."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from tunesift.errors import InputError
from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import PROV, RDF, TS, XSD, Literal
from tunesift.kb.results import forms
from tunesift.kb.results.forms import Names
from tunesift.kb.results.kinds import Field, ResultKind
from tunesift.kb.results.leftovers import withdraw_result
from tunesift.kb.results.questions import Precedence, run_iri, write_question
from tunesift.model.names import slug
from tunesift.model.questions.question import Question

Values = Mapping[str, Any]


class StoredRun(NamedTuple):
    """A run as it is read back. Each of its results has a `title` besides its fields."""

    dimension: str
    settings: Values
    results: list[Values]


def runs_of(graph: Graph, kind: ResultKind) -> list[str]:
    """The IRIs of a kind's runs, current and outdated."""
    runs = graph.having(TS.software)
    return sorted(run for run in runs if kind.run.owl_class in graph.objects(run, RDF.type))


def read_values(graph: Graph, iri: str, fields: Mapping[str, Field]) -> dict[str, Any]:
    return {name: form.read(graph.objects(iri, p), graph) for name, (p, form) in fields.items()}


def begin_result(kb: KnowledgeBase, iri: str, result_class: str, name: str, run: str) -> None:
    kb.graph.discard(iri, RDF.type, TS.FormerResult)
    kb.individual(iri, result_class)
    kb.graph.set_name(iri, name)
    kb.graph.add(iri, PROV.wasGeneratedBy, run)


def withdraw_run(kb: KnowledgeBase, kind: ResultKind, run: str) -> None:
    graph = kb.graph
    for result in graph.having(PROV.wasGeneratedBy, run):
        withdraw_result(kb.graph, result)
    if run in graph:
        _clear_item_classes(graph, kind, run)
        of_results = (TS.inputDigest, TS.threshold, TS.needsNewRun, TS.newRival, TS.excerpted)
        graph.set_values(run, {TS.outdated: True, **dict.fromkeys(of_results)})


def _clear_item_classes(graph: Graph, kind: ResultKind, run: str) -> None:
    """Take from recordings the classes that this kind gives, unless the run is superseded."""
    if kind.item_classes and not graph.objects(run, TS.superseded):
        for recording in graph.having(TS.features):
            graph.discard(recording, RDF.type, *kind.item_classes.values())


def title_of(graph: Graph, kind: ResultKind, result: str, dimension: str, values: Values) -> str:
    """A result's name, from its kind's template. Of several items, the first by id names it."""
    titles = {
        name: graph.text(min(items, key=lambda iri: graph.text(iri, TS.id)), TS.title)
        for name, (predicate, form) in kind.fields.items()
        if form in (forms.ITEM, forms.ITEMS) and (items := graph.iris(result, predicate))
    }
    return kind.result.title.format_map({**values, **titles, "dimension": dimension})


class RunWriter:
    """Writes a run of one kind in one dimension, or in none. A result about something that is not
    stored brings its own `key` for its IRI, and its own `title`."""

    def __init__(
        self,
        kb: KnowledgeBase,
        kind: ResultKind,
        store: DimensionStore | None,
        items: Mapping[str, str],
        question: Question,
        settings: Values,
    ) -> None:
        self._kb, self.kind, self._settings = kb, kind, settings
        self._id, self._dimension = (store.id, store.name) if store else ("", "")
        self._names = Names(items, store.individuals() if store else {})
        self._classed: set[str] = set()
        plain = kb.base + kind.run.stem.format_map({**settings, "dimension": self._id})
        self._question, self.iri = question, run_iri(kb.graph, plain, question.id)

    @cached_property
    def _precedence(self) -> Precedence:
        return Precedence(self._kb.graph)

    def result_iri(self, plain: str, topics: Sequence[str] = ()) -> str:
        return self._precedence.iri_for(self.iri, plain, topics)

    def begin(self) -> None:
        """Store the run without results, in place of its question's last one."""
        from importlib.metadata import version

        graph, (run_class, _, title) = self._kb.graph, self.kind.run
        withdraw_run(self._kb, self.kind, self.iri)
        graph.discard(self.iri, RDF.type, TS.FormerResult)
        self._kb.individual(self.iri, run_class)
        graph.set_name(self.iri, title.format_map({**self._settings, "dimension": self._dimension}))
        graph.set_values(
            self.iri,
            {
                TS.software: f"tunesift {version('tunesift')}",
                TS.dimension: self._dimension,
                TS.outdated: None,
                TS.formerResults: None,
            },
        )
        write_question(graph, self.iri, self._question)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        graph.set(self.iri, PROV.endedAtTime, [Literal(now, XSD.dateTime)])
        self._write(self.iri, self.kind.settings, self._settings)
        self._precedence.settle(self._kb)
        _clear_item_classes(graph, self.kind, self.iri)

    def _write(self, iri: str, fields: Mapping[str, Field], values: Values) -> None:
        for name, (predicate, form) in fields.items():
            self._kb.graph.set(iri, predicate, form.write(values.get(name), self._names))

    def iri_of(self, values: Values) -> str:
        ids = {"dimension": self._id}
        for name, (_, form) in self.kind.fields.items():
            if form is forms.LABEL:
                label = self._names.labels.get(values.get(name, ""), "")
                ids[name] = slug(label.removeprefix(self._kb.base))
            elif form is forms.ITEMS:
                ids[name] = min(values[name])
            elif form is forms.ITEM:
                ids[name] = values.get(name) or values.get("key", "")
        return self._kb.base + self.kind.result.stem.format_map({**values, **ids})

    def add(self, values: Values) -> None:
        """Store a result. Of several about one recording, the first gives it its classes."""
        kb, kind, iri = self._kb, self.kind, self.result_iri(self.iri_of(values))
        kb.individual(iri, kind.result.owl_class)
        self._write(iri, kind.fields, {**values, "dimension": self._dimension})
        unstored = {name: values.get("title") for name in kind.fields if not values.get(name)}
        title = title_of(kb.graph, kind, iri, self._dimension, {**values, **unstored})
        begin_result(kb, iri, kind.result.owl_class, title, self.iri)
        is_latest = not kb.graph.objects(iri, TS.superseded)
        if kind.item_classes and is_latest and (item := values["recording"]) not in self._classed:
            self._classed.add(item)
            classes = (owl_class for flag, owl_class in kind.item_classes.items() if values[flag])
            kb.graph.add(self._names.items[item], RDF.type, *classes)


def read_runs(kb: KnowledgeBase, kind: ResultKind) -> list[StoredRun]:
    """The runs of a kind that are neither withdrawn nor superseded."""
    graph = kb.graph
    with reporting_damage(kb, kind):
        return [
            StoredRun(
                graph.text(run, TS.dimension),
                read_values(graph, run, kind.settings),
                [
                    {"title": graph.name(r), **read_values(graph, r, kind.fields)}
                    for r in graph.having(PROV.wasGeneratedBy, run)
                ],
            )
            for run in runs_of(graph, kind)
            if not (graph.objects(run, TS.outdated) or graph.objects(run, TS.superseded))
        ]


@contextmanager
def reporting_damage(kb: KnowledgeBase, kind: ResultKind) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"what is stored of the {kind.name} is damaged; run `tunesift {kind.question.command}`",
            kb.path,
        ) from None
