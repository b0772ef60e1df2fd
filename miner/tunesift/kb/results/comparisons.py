"""What the runs and findings of motifs, traits and portraits share, in being stored and read."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, TS, local_name
from tunesift.kb.results.digests import OF_FIELD
from tunesift.kb.results.figures import read_confounded
from tunesift.kb.results.kinds import kind_named
from tunesift.kb.results.questions import read_question, trait_topics
from tunesift.kb.results.records import (
    RunWriter,
    Values,
    begin_result,
    read_values,
    reporting_damage,
    runs_of,
)
from tunesift.model.labels.bounds import COLUMN, TEXT, TRAIT
from tunesift.model.labels.subset import Subset, in_subset
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.names import slug
from tunesift.model.questions.tunes import NO_FAMILIES, PERMUTATION, TestedComparison
from tunesift.model.results.analysis import DECIDED_FAMILIES, LYRICS, PHRASES, TONIC, UNDERLAY
from tunesift.model.results.finding import AnyRun, ComparedDimension, Finding
from tunesift.model.results.trait_finding import TraitFinding


def subset_stem(subset: Subset) -> str:
    return f"_{subset.key}" if subset else ""


def readings(
    question: TestedComparison, viewpoints: Iterable[str], traits: Collection[str]
) -> list[str]:
    """What a run reads of a tune besides its notes."""
    views = list(map(viewpoint_named, viewpoints))
    bounds = question.subset.bounds
    known = [
        TRAITS[name]
        for name in (*traits, *(b.name for b in bounds if b.on == TRAIT))
        if name in TRAITS
    ]
    reads = {
        PHRASES: any(view.reads_phrases for view in views) or any(t.reads_phrases for t in known),
        TONIC: any(view.reads_tonic for view in views) or any(t.reads_tonic for t in known),
        UNDERLAY: any(view.reads_words for view in views) or any(t.reads_words for t in known),
        LYRICS: any(bound.on == TEXT for bound in bounds),
        DECIDED_FAMILIES: question.uses_families,
        **{name: name not in TRAITS for name in traits},
        **{OF_FIELD + bound.name: bound.on == COLUMN for bound in bounds},
    }
    return [name for name, is_read in reads.items() if is_read]


def tested_values(run: ComparedDimension) -> dict[str, object]:
    """What queries see of a run's test. Its question is stored whole besides."""
    question, subset = run.question, run.question.subset
    family = question.family_for(run.dimension)
    return {
        "correction": PERMUTATION,
        **question.values,
        **({} if question.is_corrected else {"permutations": None, "seed": None}),
        "threshold": question.alpha,
        "control": run.controls,
        "rivals": run.rivals,
        "family": [question.family] if family or question.family == NO_FAMILIES else [],
        "subset_by": subset.dimensions,
        "subset_stem": subset_stem(subset),
        "subset_name": in_subset("", subset),
        "population": run.population,
        "units": run.units,
    }


class StoredComparison(NamedTuple):
    """A stored run of motifs, traits or portraits. `shared` has the fields that all kinds have,
    `values` those of its own kind's row, and `findings` their IRIs."""

    iri: str
    shared: dict[str, Any]
    values: Values
    findings: list[str]


def stored_comparisons(
    kb: KnowledgeBase, kind_name: str, read: Callable[[KnowledgeBase, StoredComparison], AnyRun]
) -> Iterator[AnyRun]:
    """The runs of this kind whose findings are in the file."""
    graph, kind = kb.graph, kind_named(kind_name)
    with reporting_damage(kb, kind):
        for iri in (run for run in runs_of(graph, kind) if not graph.objects(run, TS.outdated)):
            values = read_values(graph, iri, kind.settings)
            shared = {
                "dimension": graph.text(iri, TS.dimension),
                "question": read_question(graph, iri, kind.question),
                "population": values["population"] or 0,
                "units": values["units"] or 0,
                "rivals": tuple(sorted([*values["rivals"], *graph.texts(iri, TS.privateRival)])),
                "confounded": read_confounded(graph, iri),
                "is_superseded": bool(graph.objects(iri, TS.superseded)),
                "is_excerpted": bool(graph.objects(iri, TS.excerpted)),
            }
            results = graph.having(PROV.wasGeneratedBy, iri)
            findings = [result for result in results if graph.objects(result, TS.class_)]
            yield read(kb, StoredComparison(iri, shared, values, findings))


def in_order(runs: Iterable[AnyRun]) -> list[AnyRun]:
    """By subset and dimension, with the latest question first."""
    return sorted(
        runs, key=lambda own: (own.question.subset.key, own.dimension, -own.question.rank)
    )


class Subject(NamedTuple):
    """A class as IRIs name it. One that a user has defined has no `label`."""

    iri: str
    stem: str
    label: list[str]


class Subjects:
    """The classes of one dimension, as the findings of one run are about them."""

    def __init__(self, kb: KnowledgeBase, store: DimensionStore, run: RunWriter) -> None:
        self._kb, self._id, self._run = kb, store.id, run
        self._labels = {own.tunes: (key, [own.individual]) for key, own in store.labels.items()}

    def __getitem__(self, iri: str) -> Subject:
        own = f"{slug(local_name(iri))}-{hashlib.sha256(iri.encode()).hexdigest()[:6]}"
        key, label = self._labels.get(iri, (own, []))
        return Subject(iri, f"{self._id}_{key}", label)

    def begin(self, plain: str, owl_class: str, name: str, finding: Finding | TraitFinding) -> str:
        """State what every finding has. Returns its IRI: `plain`, unless it is superseded."""
        graph = self._kb.graph
        if isinstance(finding, Finding):
            topics = [finding.kind]
        else:
            topics = trait_topics(
                [own.trait for own in finding.conditions], len(finding.conditions)
            )
        iri = self._run.result_iri(plain, topics)
        begin_result(self._kb, iri, owl_class, name, self._run.iri)
        graph.add(iri, TS.class_, finding.class_iri)
        graph.add(iri, TS.concept, finding.concept)
        graph.set_values(iri, {TS.dimension: finding.dimension, TS.className: finding.class_label})
        return iri

    def begin_portrait(self, plain: str) -> str:
        """Returns its IRI: `plain`, unless it is superseded."""
        begin_result(self._kb, iri := self._run.result_iri(plain), TS.Portrait, "", self._run.iri)
        return iri
