"""Patterns as individuals and as description-logic concepts.

`[+2,+1]` is `hasEvent some (Up2 and next some Up1)`, and its tunes are `contains some` of that.
At the end of a tune, its last event is `Up1 and TuneEnd`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import given_parent
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, Term, all_of, some
from tunesift.model.melody.viewpoint import END, PHRASE_END, PHRASE_START, START, Pattern
from tunesift.model.melody.viewpoints import pattern_text, stored_pattern, viewpoint_named

SPELT_OUT = {"+": "up", "-": "down", ":": "to", "/": "over", "#": "sharp", " ": "-", ".": "dot"}


ANCHOR_CLASSES = {
    START: TS.TuneStart,
    END: TS.TuneEnd,
    PHRASE_START: TS.PhraseStart,
    PHRASE_END: TS.PhraseEnd,
}


class Motif(NamedTuple):
    viewpoint: str
    pattern: Pattern
    individual: str
    motif_class: str
    tune_class: str


def iri_word(feature: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda sign: SPELT_OUT.get(sign[0], ""), feature)


def motif_stem(viewpoint: str, pattern: Pattern) -> str:
    return "_".join([viewpoint.replace("+", "-and-").replace(" ", "-"), *map(iri_word, pattern)])


def stored_motifs(graph: Graph) -> dict[str, dict[Pattern, Motif]]:
    """The patterns in the file, by viewpoint."""
    motifs: dict[str, dict[Pattern, Motif]] = defaultdict(dict)
    for iri in graph.having(TS.motifClass):
        viewpoint = graph.text(iri, TS.viewpoint)
        pattern = stored_pattern(graph.text(iri, TS.notation))
        classes = graph.iri(iri, TS.motifClass), graph.iri(iri, TS.tuneClass)
        motifs[viewpoint][pattern] = Motif(viewpoint, pattern, iri, *classes)
    return motifs


def add_motif(kb: KnowledgeBase, viewpoint: str, pattern: Pattern) -> Motif:
    graph = kb.graph
    stem = motif_stem(viewpoint, pattern)
    names = (kb.base + prefix + stem for prefix in ("pattern_", "Motif_", "TuneWith_"))
    motif = Motif(viewpoint, pattern, *names)
    view = viewpoint_named(viewpoint)
    events = [[_event_class(kb, view.name_anywhere, feature)] for feature in pattern]
    if view.at:
        events[0 if view.anchor == START else -1].append(ANCHOR_CLASSES[view.at])
    chain = all_of(*events[-1])
    for classes in reversed(events[:-1]):
        chain = all_of(*classes, some(TS.next, chain))
    notation = pattern_text(pattern)
    name = f"{viewpoint} {notation}"
    kb.individual(motif.individual, TS.Pattern, motif.motif_class)
    graph.set_name(motif.individual, name)
    graph.set_values(
        motif.individual,
        {
            TS.viewpoint: viewpoint,
            TS.notation: notation,
            TS.patternLength: len(pattern),
            TS.example: view.example(pattern),
            TS.position: view.at,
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
    return f"{base}Event_{motif_stem(viewpoint, (feature,))}"


def _event_class(kb: KnowledgeBase, viewpoint: str, feature: str) -> str:
    iri = event_iri(kb.base, viewpoint, feature)
    kb.graph.add(iri, RDF.type, OWL.Class)
    kb.graph.add(iri, RDFS.subClassOf, TS.Event)
    kb.graph.set_name(iri, f"{viewpoint} {feature}")
    kb.graph.set_values(iri, {TS.ofViewpoint: viewpoint})
    return iri


def runs_inside(motifs: Mapping[str, Mapping[Pattern, Motif]]) -> dict[str, list[Motif]]:
    """For each pattern's individual, the stored patterns that are a run inside it, itself too."""
    inside = {}
    for name, by_pattern in motifs.items():
        view = viewpoint_named(name)
        anywhere = motifs.get(view.name_anywhere, {})
        for pattern, motif in by_pattern.items():
            size = len(pattern)
            runs = {pattern[a:b]: None for a in range(size) for b in range(a + 1, size + 1)}
            found = inside[motif.individual] = [anywhere[run] for run in runs if run in anywhere]
            for length in range(1, size + 1) if view.at else ():
                run = pattern[:length] if view.anchor == START else pattern[-length:]
                found += [by_pattern[run]] if run in by_pattern else []
    return inside


def set_contained(
    graph: Graph, contained: Mapping[str, Iterable[str]], replaced: Iterable[str]
) -> None:
    """Give each tune these patterns, in place of any that it has among `replaced`."""
    unwanted: set[Term] = set(replaced)
    for tune, patterns in contained.items():
        kept = [iri for iri in graph.objects(tune, TS.contains) if iri not in unwanted]
        graph.set(tune, TS.contains, [*kept, *patterns])
