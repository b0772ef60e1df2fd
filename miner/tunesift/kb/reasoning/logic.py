"""The part of a knowledge base that bears on which classes things are in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from tunesift.kb.document import KnowledgeBase, schema
from tunesift.kb.notes.note_conditions import UnmatchableError
from tunesift.kb.notes.own_classes import event_test_of, match_classes, restrictions_in
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import (
    BUILT_IN,
    OWL,
    RDF,
    RDFS,
    SKOS,
    TS,
    Anonymous,
    Subject,
    Term,
    mentions,
)
from tunesift.kb.reasoning.hermit import Triple
from tunesift.kb.results.leftovers import (
    is_pattern_term,
    pattern_vocabulary,
    reachable,
    user_statements,
)
from tunesift.kb.results.motifs import runs_inside, stored_motifs

_REMARKS = {
    RDFS.label,
    RDFS.comment,
    RDFS.seeAlso,
    RDFS.isDefinedBy,
    OWL.deprecated,
    OWL.versionInfo,
}
_NOT_LOGICAL = {OWL.Ontology, OWL.AnnotationProperty, OWL.Axiom, OWL.Annotation}
_DECLARATIONS = {OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, RDFS.Class, RDF.Property}
_BETWEEN_INDIVIDUALS = {OWL.sameAs, OWL.differentFrom}
_OF_PATTERNS = {
    TS.Pattern,
    TS.notation,
    TS.patternLength,
    TS.hasEvent,
    TS.next,
    TS.Event,
    TS.contains,
}
_Stated = dict[str, Sequence[Term]]


@dataclass(frozen=True)
class Logic:
    """What HermiT is asked about. `assertions` has each individual's types and the facts that some
    axiom uses. `used` is every IRI in an axiom that is no declaration and not in the schema. It
    `has_concepts` if the classes of motifs or traits bear on it, or would if there were any."""

    axioms: list[Triple]
    assertions: Mapping[str, Mapping[str, Sequence[Term]]]
    used: set[str]
    has_concepts: bool = False


class Terminology(NamedTuple):
    """What must stay as it is, for one individual's types to be found without the others'. `fixed`
    has a checksum for each subject that has axioms, is named in one, or is pointed at."""

    used: set[str]
    fixed: Mapping[Subject, int]

    @classmethod
    def of(cls, graph: Graph, logic: Logic) -> "Terminology":
        subjects = {*logic.used, *(axiom[0] for axiom in logic.axioms)}
        subjects.update(iri for facts in logic.assertions.values() for iri in _pointed_at(facts))
        remarks, kept = _remarks(graph), _kept(logic.used)
        return cls(
            logic.used, {s: _checksum(*_logic_of(graph, s, remarks, kept)) for s in subjects}
        )

    def asserted(
        self, graph: Graph, subjects: Iterable[Subject]
    ) -> "tuple[Terminology, dict[str, _Stated]] | None":
        """The assertions about these subjects and what they point at, after the terminology that
        holds from now on. None if anything has changed that others depend on."""
        remarks, kept, fixed = _remarks(graph), _kept(self.used), dict(self.fixed)
        assertions: dict[str, _Stated] = {}
        seen, waiting = set[Subject](), list(subjects)
        while waiting:
            if (subject := waiting.pop()) in seen:
                continue
            seen.add(subject)
            if is_pattern_term(graph.about(subject)):
                if subject in fixed or _has_own_axioms(graph, str(subject), remarks):
                    return None
                continue
            axioms, facts = _logic_of(graph, subject, remarks, kept)
            axioms = _without_idle_traits(axioms, graph, self.used)
            if _checksum(axioms, facts) != fixed[subject] if subject in fixed else axioms:
                return None
            if facts is not None:
                types = (iri for value in facts.get(RDF.type, ()) for iri in mentions(value))
                is_plain = all(iri in self.used or iri in schema() for iri in types)
                if not is_plain or not _BETWEEN_INDIVIDUALS.isdisjoint(facts):
                    return None
                assertions[str(subject)] = facts
                for other in _pointed_at(facts):
                    fixed.setdefault(other, _checksum(*_logic_of(graph, other, remarks, kept)))
                    waiting.append(other)
        return Terminology(self.used, fixed), assertions


def _logic_of(
    graph: Graph, subject: Subject, remarks: set[str], kept: set[str]
) -> tuple[list[Triple], _Stated | None]:
    """One subject's axioms, and its assertions if it is an individual."""
    axioms: list[Triple] = []
    stated: dict[str, _Stated] = {}
    _sort_statements(graph, subject, remarks, axioms, stated)
    own = ({p: values for p, values in facts.items() if p in kept} for facts in stated.values())
    return axioms, next(own, None)


def _checksum(axioms: list[Triple], facts: _Stated | None) -> int:
    pairs = [(p, value) for p, values in (facts or {}).items() for value in values]
    return crc32(ascii([facts is None, *sorted(map(repr, [*axioms, *pairs]))]).encode())


def _pointed_at(facts: Mapping[str, Sequence[Term]]) -> list[str]:
    return [v for p, values in facts.items() if p != RDF.type for v in values if isinstance(v, str)]


def _remarks(graph: Graph) -> set[str]:
    return _REMARKS | {*graph.of_type(OWL.AnnotationProperty)}


def _kept(used: set[str]) -> set[str]:
    return used | {RDF.type} | _BETWEEN_INDIVIDUALS


def _has_own_axioms(graph: Graph, generated: str, remarks: set[str]) -> bool:
    return any(predicate not in remarks for predicate, _ in user_statements(graph, generated))


def logical_part(kb: KnowledgeBase, *, with_patterns: bool) -> Logic:
    """The axioms and assertions. Unless `with_patterns`, a pattern stays only if a user's axiom
    refers to it."""
    graph = kb.graph
    remarks = _remarks(graph)
    generated = set() if with_patterns else pattern_vocabulary(graph)
    axioms: list[Triple] = []
    stated: dict[str, _Stated] = {}
    for subject in graph.facts:
        if subject not in generated:
            _sort_statements(graph, subject, remarks, axioms, stated)
    used = _used_by(axioms, stated)
    matches, wanted = match_classes(graph), set[str]()
    if generated:
        touched = [iri for iri in generated if _has_own_axioms(graph, iri, remarks)]
        wanted = reachable(graph, [*used, *touched, *_admitted(kb, matches)], generated)
        if _looks_inside_patterns(used, generated, graph, axioms, matches):
            wanted = generated
        for subject in wanted:
            _sort_statements(graph, subject, remarks, axioms, stated)
        used = _used_by(axioms, stated)
        if TS.contains in used and wanted != generated:
            _restate_contained(graph, stated, generated - wanted)
    kept, axioms = _kept(used), _without_idle_traits(axioms, graph, used)
    assertions = {
        individual: {predicate: values for predicate, values in facts.items() if predicate in kept}
        for individual, facts in stated.items()
    }
    axioms.sort(key=lambda axiom: (str(axiom[0]), axiom[1]))
    return Logic(
        axioms, assertions, used, bool(with_patterns or wanted or matches or used & _OF_PATTERNS)
    )


def _without_idle_traits(axioms: list[Triple], graph: Graph, used: set[str]) -> list[Triple]:
    """The axioms, less the declarations of traits that no other axiom uses. So storing a trait
    gives HermiT nothing new to ask about."""
    return [
        (subject, predicate, value)
        for subject, predicate, value in axioms
        if value != OWL.DatatypeProperty
        or subject in used
        or not graph.objects(subject, TS.traitName)
    ]


def _sort_statements(
    graph: Graph,
    subject: Subject,
    remarks: set[str],
    axioms: list[Triple],
    stated: dict[str, _Stated],
) -> None:
    facts = graph.about(subject)
    types = facts.get(RDF.type, ())
    if not _NOT_LOGICAL.isdisjoint(types):
        return
    if not isinstance(subject, str):
        axioms += [
            (subject, p, v) for p, values in facts.items() if p not in remarks for v in values
        ]
        return
    asserted: _Stated = {}
    for predicate, values in facts.items():
        if predicate in remarks:
            continue
        if predicate == RDF.type:
            kinds = [v for v in values if isinstance(v, str) and v.startswith(BUILT_IN)]
            axioms += [
                (subject, predicate, k) for k in kinds if k not in (OWL.NamedIndividual, OWL.Thing)
            ]
            if len(kinds) < len(values) or OWL.NamedIndividual in kinds:
                # That a label is a concept follows from its kind, and would cost a representative.
                if TS.kindClass in facts:
                    kinds.append(SKOS.Concept)
                asserted[predicate] = [value for value in values if value not in kinds]
        elif predicate.startswith(BUILT_IN) and predicate not in _BETWEEN_INDIVIDUALS:
            axioms += [(subject, predicate, value) for value in values]
        else:
            asserted[predicate] = values
    if asserted and (RDF.type in asserted or _DECLARATIONS.isdisjoint(types)):
        stated[subject] = asserted


def _used_by(axioms: list[Triple], stated: dict[str, _Stated]) -> set[str]:
    standard = schema()
    used: set[str] = set()
    for subject, predicate, value in axioms:
        is_declaration = predicate == RDF.type and value in _DECLARATIONS
        if not is_declaration and value not in standard.objects(subject, predicate):
            used.update(mentions(subject), [predicate], mentions(value))
    for value in {value for facts in stated.values() for value in facts.get(RDF.type, ())}:
        used.update(mentions(value))
    return used


def _admitted(kb: KnowledgeBase, matches: Mapping[str, Anonymous]) -> Iterator[str]:
    """The patterns that have the events which some user's `hasEvent some …` asks for."""
    graph, tests = kb.graph, []
    for expression in matches.values():
        with suppress(UnmatchableError):
            tests.append(event_test_of(graph, kb.base, expression))
    for pattern in graph.having(TS.motifClass) if tests else ():
        definitions = graph.objects(graph.iri(pattern, TS.motifClass), OWL.equivalentClass)
        events = {iri for definition in definitions for iri in mentions(definition)}
        if any(test.admits(events) for test in tests):
            yield pattern


def _looks_inside_patterns(
    used: set[str],
    generated: set[str],
    graph: Graph,
    axioms: list[Triple],
    matches: Mapping[str, Anonymous],
) -> bool:
    """Whether a user's axiom can hold of patterns that it neither names nor admits."""
    if {TS.Pattern, TS.notation, TS.patternLength} & used:
        return True
    if matches:
        found = {own for _, _, value in axioms for own in restrictions_in(value)}
        return any(
            (OWL.onProperty, TS.hasEvent) in own.facts for own in found - {*matches.values()}
        )
    named = used & generated
    return (
        bool({TS.hasEvent, TS.next, TS.Event} & used)
        or any(TS.Event in graph.objects(iri, RDFS.subClassOf) for iri in named)
        or (TS.contains in used and not named)
    )


def _restate_contained(graph: Graph, stated: dict[str, _Stated], absent: set[str]) -> None:
    """Replace each absent pattern in a tune by the runs inside it that are present."""
    present = {
        pattern: [run.individual for run in runs if run.individual not in absent]
        for pattern, runs in runs_inside(stored_motifs(graph)).items()
    }
    for facts in stated.values():
        if TS.contains in facts:
            runs = {run for p in facts[TS.contains] for run in present.get(str(p), [str(p)])}
            facts[TS.contains] = [*sorted(runs)]
