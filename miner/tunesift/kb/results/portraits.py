"""Portraits as individuals. Each entry is a nested node that names two concepts: the class's tunes
that have its motif or trait, and all the tunes that do."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import TS, Anonymous, Literal, Term, anonymous, literal, local_name
from tunesift.kb.results.comparisons import (
    StoredComparison,
    Subjects,
    in_order,
    readings,
    stored_comparisons,
    subset_stem,
    tested_values,
)
from tunesift.kb.results.figures import COUNTS
from tunesift.kb.results.findings import concept_name, define_concept
from tunesift.kb.results.motifs import add_motif, read_pattern
from tunesift.kb.results.trait_concepts import define_range, ranges_of
from tunesift.model.labels.subset import Subset, in_subset
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.questions.tunes import ANTIPATTERN, PATTERN
from tunesift.model.results.analysis import PORTRAITS
from tunesift.model.results.portrait import Entry, Portrait, PortraitRun, largest_first

_MEASURES = {"p_adjusted": TS.pAdjusted, "auc": TS.auc}
_TEXTS = {"example": TS.example, "inherited_from": TS.inheritedFrom, "note_values": TS.noteValues}
_LISTS = {
    "stands_for": TS.standsFor,
    "holds_within": TS.holdsWithin,
    "confounded_with": TS.confoundedWith,
}
_CONCEPTS = {"concept": TS.entryConcept, "having": TS.having}
# These follow from the others, and are stored for queries.
_DERIVED = {"words": TS.words, "class_rate": TS.classRate, "background_rate": TS.backgroundRate}
_DIRECTIONS = {PATTERN: "more often", ANTIPATTERN: "less often"}


def portrait_settings(run: PortraitRun) -> dict[str, object]:
    return {
        **tested_values(run),
        "viewpoints": run.viewpoints,
        "traits": run.traits,
        "readings": readings(run.question, run.viewpoints, run.traits),
    }


def write_portraits(kb: KnowledgeBase, subjects: Subjects, run: PortraitRun) -> PortraitRun:
    """Store a run's portraits. Returns it with its entries' concepts."""
    graph, subset, written = kb.graph, run.question.subset, []
    for portrait in run.portraits:
        subject, label = subjects[portrait.class_iri], portrait.class_label
        entries = []
        for entry in portrait.entries:
            if isinstance(mark := entry.mark, Pattern):
                having = (motif := add_motif(kb, mark)).tune_class
                concept = define_concept(kb, entry.kind, motif, subject, label, subset)
            else:
                having = define_range(kb, "TuneWith", [mark], TS.Tune, Subset())
                graph.set_name(having, f"With {mark.name}")
                concept = define_range(kb, f"Trait_{subject.stem}", [mark], subject.iri, subset)
            entries.append(replace(entry, concept=concept, having=having))
        written.append(portrait := portrait._replace(entries=tuple(entries)))
        iri = subjects.begin_portrait(f"{kb.base}portrait_{subject.stem}{subset_stem(subset)}")
        graph.add(iri, TS.class_, subject.iri)
        graph.add(iri, TS.portraitOf, *subject.label)
        graph.set_values(
            iri,
            {TS.dimension: run.dimension, TS.className: label, TS.subset: str(subset)}
            | {TS.classSize: portrait.class_size, TS.differs: portrait.differs}
            | {TS.visibleRate: portrait.visible_rate, TS.auc: portrait.auc},
        )
        graph.set(iri, TS.whyNoEntries, map(Literal, portrait.set_aside))
        graph.set(iri, TS.entry, (_node(place, own) for place, own in enumerate(entries, 1)))
        name_portrait(graph, iri, portrait)
    return replace(run, portraits=tuple(written))


def _node(place: int, entry: Entry) -> Anonymous:
    single = COUNTS | _MEASURES | _TEXTS | _DERIVED
    values = [(p, getattr(entry, name)) for name, p in single.items()]
    values += [(p, text) for name, p in _LISTS.items() for text in getattr(entry, name)]
    values += [(TS.placeInPortrait, place), (TS.tendency, _DIRECTIONS[entry.kind])]
    values += [(TS.note, "; ".join(entry.notes)), (TS.lead, entry.is_lead or None)]
    facts: list[tuple[str, Term]] = [(p, literal(v)) for p, v in values if v not in ("", None)]
    return anonymous([*facts, *((p, getattr(entry, name)) for name, p in _CONCEPTS.items())])


def name_portrait(graph: Graph, iri: str, portrait: Portrait) -> None:
    subset = graph.text(iri, TS.subset)
    graph.set_name(iri, in_subset(f"Portrait of {portrait.class_label}", subset))
    for entry in portrait.entries:
        graph.set_name(entry.concept, concept_name(portrait.class_label, entry.mark, subset))


def entry_names(graph: Graph, iri: str) -> Iterator[tuple[str, str]]:
    """For each entry of a portrait, a key that lasts and a name."""
    for node in (own for own in graph.objects(iri, TS.entry) if isinstance(own, Anonymous)):
        facts = {p: own.text if isinstance(own, Literal) else str(own) for p, own in node.facts}
        name = f"{graph.text(iri, TS.className)}: {facts.get(TS.words)}"
        yield local_name(facts.get(TS.entryConcept, "")), name


def entry_concepts(graph: Graph) -> Iterator[Term]:
    """The concepts that any portrait's entries name."""
    nodes = (node for iri in graph.having(TS.entry) for node in graph.objects(iri, TS.entry))
    facts = (fact for node in nodes if isinstance(node, Anonymous) for fact in node.facts)
    return (value for predicate, value in facts if predicate in _CONCEPTS.values())


def read_portrait(graph: Graph, iri: str) -> Portrait:
    """Raises KeyError or ValueError if it is damaged."""
    nodes = (node for node in graph.objects(iri, TS.entry) if isinstance(node, Anonymous))
    entries = sorted((_read_entry(graph, node) for node in nodes), key=lambda pair: pair[0])
    differs, visible = graph.text(iri, TS.differs), graph.text(iri, TS.visibleRate)
    return Portrait(
        graph.text(iri, TS.className),
        graph.iri(iri, TS.class_),
        int(graph.text(iri, TS.classSize)),
        differs in ("true", "1") if differs else None,
        float(visible) if visible else None,
        tuple(entry for _, entry in entries),
        tuple(sorted(graph.texts(iri, TS.whyNoEntries))),
    )


def _read_entry(graph: Graph, node: Anonymous) -> tuple[int, Entry]:
    every = defaultdict(list)
    for predicate, value in node.facts:
        every[predicate].append(value.text if isinstance(value, Literal) else str(value))
    first = {predicate: own[0] for predicate, own in every.items()}
    fields: dict[str, Any] = {
        **{name: int(first[p]) for name, p in COUNTS.items()},
        **{name: float(first[p]) for name, p in _MEASURES.items() if p in first},
        "is_lead": TS.lead in first,
        **{name: first.get(p, "") for name, p in (_TEXTS | _CONCEPTS).items()},
        **{name: tuple(sorted(every[p])) for name, p in _LISTS.items()},
    }
    kind = PATTERN if first[TS.tendency] == _DIRECTIONS[PATTERN] else ANTIPATTERN
    return int(first[TS.placeInPortrait]), Entry(kind, _mark(graph, first[TS.having]), **fields)


def _mark(graph: Graph, having: str) -> Pattern | TraitRange:
    if pattern := graph.iri(having, TS.ofPattern):
        return read_pattern(graph, pattern)
    (mark,) = ranges_of(graph, having)
    return mark


def stored_portraits(kb: KnowledgeBase) -> list[PortraitRun]:
    """The runs whose portraits are in the file, superseded ones too."""
    return in_order(stored_comparisons(kb, PORTRAITS, _read_run))


def _read_run(kb: KnowledgeBase, stored: StoredComparison) -> PortraitRun:
    return PortraitRun(
        **stored.shared,
        viewpoints=tuple(sorted(stored.values["viewpoints"])),
        traits=tuple(sorted(stored.values["traits"])),
        portraits=largest_first(read_portrait(kb.graph, iri) for iri in stored.findings),
    )
