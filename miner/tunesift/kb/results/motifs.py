"""Patterns as individuals and as description-logic concepts.

`[+2,+1]` is `hasEvent some (Up2 and next some Up1)`, and its tunes are `contains some` of that.
At the end of a tune, its last event is `Up1 and TuneEnd`. A gap is any `Event`.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import given_parent
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, Term, all_of, some
from tunesift.kb.results.motif_names import EVENT, motif_named
from tunesift.model.melody.lineages import lineages
from tunesift.model.melody.pattern import OPENING_NOTE, Pattern
from tunesift.model.melody.steps import Constraint, implied_by
from tunesift.model.melody.viewpoint import (
    END,
    PHRASE_END,
    PHRASE_START,
    START,
    WORD_END,
    WORD_START,
)

ANCHOR_CLASSES = {
    START: TS.TuneStart,
    END: TS.TuneEnd,
    PHRASE_START: TS.PhraseStart,
    PHRASE_END: TS.PhraseEnd,
    WORD_START: TS.WordStart,
    WORD_END: TS.WordEnd,
    OPENING_NOTE: TS.OpeningNote,
}


class Motif(NamedTuple):
    """A pattern with the IRIs of its individual, its class, and the class of its tunes."""

    pattern: Pattern
    individual: str
    motif_class: str
    tune_class: str


def stored_motifs(graph: Graph) -> dict[Pattern, Motif]:
    motifs = {}
    for iri in graph.having(TS.motifClass):
        pattern = read_pattern(graph, iri)
        classes = graph.iri(iri, TS.motifClass), graph.iri(iri, TS.tuneClass)
        motifs[pattern] = Motif(pattern, iri, *classes)
    return motifs


def read_pattern(graph: Graph, iri: str) -> Pattern:
    return Pattern.stored(graph.text(iri, TS.viewpoint), graph.text(iri, TS.notation))


def add_motif(kb: KnowledgeBase, pattern: Pattern) -> Motif:
    graph, name, stem = kb.graph, pattern.name, pattern.stem
    motif = Motif(pattern, *(kb.base + kind + stem for kind in ("pattern_", "Motif_", "TuneWith_")))
    events = [
        [ANCHOR_CLASSES[own] if isinstance(own, str) else event_class(kb, own) for own in event]
        for event in pattern.events
    ]
    chain = all_of(*events[-1] or [TS.Event])
    for classes in reversed(events[:-1]):
        chain = all_of(*classes, some(TS.next, chain))
    kb.individual(motif.individual, TS.Pattern, motif.motif_class)
    graph.set_name(motif.individual, name)
    graph.set_values(
        motif.individual,
        {
            TS.viewpoint: pattern.viewpoint,
            TS.notation: pattern.text,
            TS.patternLength: len(pattern),
            TS.example: pattern.example,
            TS.position: pattern.at,
        },
    )
    graph.add(motif.individual, TS.motifClass, motif.motif_class)
    graph.add(motif.individual, TS.tuneClass, motif.tune_class)
    define(graph, motif.motif_class, f"Motif {name}", some(TS.hasEvent, chain), motif)
    define(graph, motif.tune_class, f"With {name}", some(TS.contains, motif.motif_class), motif)
    return motif


def define(graph: Graph, iri: str, name: str, definition: Term, motif: Motif) -> None:
    graph.add(iri, RDF.type, OWL.Class)
    graph.set_name(iri, name)
    graph.add(iri, OWL.equivalentClass, definition)
    graph.add(iri, TS.ofPattern, motif.individual)
    graph.add(iri, RDFS.subClassOf, given_parent(graph, iri))


def event_iri(base: str, viewpoint: str, feature: str) -> str:
    return f"{base}Event_{Pattern.of(viewpoint, [feature]).stem}"


def event_class(kb: KnowledgeBase, constraint: Constraint) -> str:
    """Declare the class of the events with one feature, under those of the features that it
    implies."""
    viewpoint, feature = constraint
    iri = event_iri(kb.base, viewpoint, feature)
    kb.graph.add(iri, RDF.type, OWL.Class)
    wider = (event_class(kb, own) for own in implied_by(constraint)[:1])
    kb.graph.add(iri, RDFS.subClassOf, TS.Event, *wider)
    kb.graph.set_name(iri, f"{viewpoint} {feature}")
    kb.graph.set_values(iri, {TS.ofViewpoint: viewpoint})
    return iri


def wider_events(graph: Graph, iri: str) -> list[str]:
    """The class that tunesift states above that of a feature, if there is one."""
    base = iri.rpartition(f"{EVENT}_")[0]
    named = graph.objects(iri, TS.ofViewpoint) and motif_named(iri.removeprefix(base))
    wider = implied_by(named.pattern.steps[0][0]) if named else ()
    return [event_iri(base, *own) for own in wider[:1]]


def runs_inside(motifs: Mapping[Pattern, Motif]) -> dict[str, list[Motif]]:
    """For each pattern's individual, the stored patterns that follow from it, itself too."""
    return {motifs[p].individual: [motifs[r] for r in runs] for p, runs in lineages(motifs).items()}


def set_contained(
    graph: Graph, contained: Mapping[str, Iterable[str]], replaced: Iterable[str]
) -> None:
    """Give each tune these patterns, in place of any that it has among `replaced`."""
    unwanted: set[Term] = set(replaced)
    for tune, patterns in contained.items():
        kept = [iri for iri in graph.objects(tune, TS.contains) if iri not in unwanted]
        graph.set(tune, TS.contains, [*kept, *patterns])
