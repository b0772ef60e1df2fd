"""Findings about traits, their concepts, and the runs that made them.

"Jigs are narrower" has the concept `Jig and (range some xsd:decimal[<= 14])`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tunesift.kb.collection.trait_properties import declare_trait, stored_value, value_literal
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, XSD, Literal, all_of
from tunesift.kb.results.comparisons import (
    StoredComparison,
    Subjects,
    in_order,
    readings,
    stored_comparisons,
    subset_stem,
    tested_values,
)
from tunesift.kb.results.conditions import Condition, conditions_of
from tunesift.kb.results.figures import (
    read_controls,
    read_counts,
    read_subject,
    write_claim,
    write_counts,
    write_notes,
)
from tunesift.kb.results.findings import concept_name
from tunesift.kb.results.subsets import subset_conditions
from tunesift.model.labels.subset import Subset
from tunesift.model.melody.pattern import iri_word
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.results.analysis import TRAITS
from tunesift.model.results.trait_finding import (
    HIGHER,
    LOWER,
    TraitFinding,
    TraitRun,
    strongest_traits,
)
from tunesift.prose.trait_words import trait_headline

_FIGURES = {
    "in_class": TS.classValue,
    "elsewhere": TS.backgroundValue,
    "effect": TS.effect,
    "effect_low": TS.effectLow,
    "effect_high": TS.effectHigh,
    "p_adjusted": TS.pAdjusted,
}
_LINKS = {HIGHER: TS.higherIn, LOWER: TS.lowerIn}


def trait_run_settings(run: TraitRun) -> dict[str, object]:
    return {
        **tested_values(run),
        "traits": run.traits,
        "combine": run.question.combine if run.question.combine > 1 else None,
        "unlisted": run.unlisted or None,
        "scope": run.question.by,
        "readings": readings(run.question, (), run.traits),
    }


def write_trait_findings(kb: KnowledgeBase, subjects: Subjects, run: TraitRun) -> TraitRun:
    """Store a run's findings. Returns it with their concepts."""
    written = (_write(kb, finding, subjects, run.question.subset) for finding in run.findings)
    return replace(run, findings=tuple(written))


def define_range(
    kb: KnowledgeBase, start: str, marks: Sequence[TraitRange], within: str, subset: Subset
) -> str:
    """Define the tunes `within` a class that lie in some ranges, and return that concept's IRI. It
    begins with `start` and has the ranges, and so never comes to mean other tunes."""
    graph, conditions = kb.graph, [_condition(kb, mark) for mark in marks]
    stems = "_and_".join(_stem(kb, mark) + _ending(mark) for mark in marks)
    concept, terms = (
        f"{kb.base}{start}_{stems}{subset_stem(subset)}",
        [c.as_term() for c in conditions],
    )
    graph.add(concept, RDF.type, OWL.Class)
    graph.add(concept, OWL.equivalentClass, all_of(within, *terms, *subset_conditions(subset)))
    graph.add(concept, TS.ofTrait, *(own.property for own in conditions))
    graph.add(concept, RDFS.subClassOf, within)
    graph.add(concept, TS.class_, within)
    return concept


def _condition(kb: KnowledgeBase, mark: TraitRange) -> Condition:
    facet = XSD.minInclusive if mark.is_upwards else XSD.maxInclusive
    relation = OWL.hasValue if isinstance(mark.value, str) else facet
    return Condition(declare_trait(kb, mark.trait), relation, value_literal(mark.value))


def ranges_of(graph: Graph, concept: str) -> tuple[TraitRange, ...]:
    """The ranges that `define_range` gave a concept."""
    return tuple(
        TraitRange(trait, stored_value(value), relation != XSD.maxInclusive)
        for predicate, relation, value in conditions_of(graph, concept)
        if (trait := graph.text(predicate, TS.traitName))
    )


def _ending(mark: TraitRange) -> str:
    number = iri_word(value_literal(mark.value).text).replace("down", "minus")
    return "" if isinstance(mark.value, str) else f"_{'from' if mark.is_upwards else 'to'}_{number}"


def _stem(kb: KnowledgeBase, mark: TraitRange) -> str:
    stem = declare_trait(kb, mark.trait).removeprefix(kb.base).removeprefix("trait_")
    return f"{stem}_{iri_word(mark.value)}" if isinstance(mark.value, str) else stem


def _write(
    kb: KnowledgeBase, finding: TraitFinding, subjects: Subjects, subset: Subset
) -> TraitFinding:
    graph, subject, marks = kb.graph, subjects[finding.class_iri], finding.conditions
    concept = define_range(kb, f"Trait_{subject.stem}", marks, subject.iri, subset)
    finding = replace(finding, concept=concept)
    stems = (_stem(kb, own) + (_ending(own) if finding.combined else "") for own in marks)
    plain = (
        f"{kb.base}{finding.direction}_{subject.stem}_{'_and_'.join(stems)}{subset_stem(subset)}"
    )
    iri = subjects.begin(plain, TS.TraitFinding, trait_headline(finding), finding)
    graph.add(iri, _LINKS[finding.direction], *subject.label)
    graph.set(iri, TS.combinedTrait, (Literal(own.trait) for own in finding.combined))
    graph.set(iri, TS.traitValue, [value_literal(finding.value)])
    graph.set_values(
        iri,
        {TS.trait: finding.trait, TS.direction: finding.direction, TS.words: finding.words}
        | {p: getattr(finding, name) for name, p in _FIGURES.items()},
    )
    write_counts(graph, iri, finding.rates)
    write_claim(graph, iri, finding)
    name_trait_finding(graph, iri, finding)
    return finding


def name_trait_finding(graph: Graph, iri: str, finding: TraitFinding) -> None:
    write_notes(graph, iri, finding)
    graph.set_name(iri, trait_headline(finding))
    graph.set_name(finding.concept, concept_name(finding.class_label, finding, finding.subset))


def read_trait_finding(graph: Graph, iri: str) -> TraitFinding:
    """A stored finding about a trait. Raises KeyError or ValueError if it is damaged."""
    (value,) = (term for term in graph.objects(iri, TS.traitValue) if isinstance(term, Literal))
    figures: dict[str, Any] = {name: float(graph.text(iri, p)) for name, p in _FIGURES.items()}
    finding = TraitFinding(
        **read_subject(graph, iri),
        **figures,
        trait=graph.text(iri, TS.trait),
        value=stored_value(value),
        direction=graph.text(iri, TS.direction),
        rates=read_counts(graph, iri),
        combined=ranges_of(graph, graph.iri(iri, TS.concept))
        if graph.objects(iri, TS.combinedTrait)
        else (),
    )
    return replace(finding, controls=read_controls(graph, iri, finding.way))


def stored_trait_runs(kb: KnowledgeBase) -> list[TraitRun]:
    """The runs of traits whose findings are in the file."""
    return in_order(stored_comparisons(kb, TRAITS, _read_run))


def _read_run(kb: KnowledgeBase, stored: StoredComparison) -> TraitRun:
    return TraitRun(
        **stored.shared,
        traits=tuple(sorted(stored.values["traits"])),
        unlisted=stored.values["unlisted"] or 0,
        findings=strongest_traits(read_trait_finding(kb.graph, iri) for iri in stored.findings),
    )
