"""Writing every note into an export, so that a reasoner can derive the motifs from notes alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby, pairwise

from tunesift.errors import InputError
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.notes.occurrences import Occurrences
from tunesift.kb.notes.resources import (
    EVENT,
    MELODY,
    NOTE_PROPERTIES,
    NotedTune,
    Statement,
    note_statements,
    noted_tunes,
)
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, RDF, TS, Term
from tunesift.kb.results.motifs import ANCHOR_CLASSES, event_iri, stored_motifs
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoint import START, Viewpoint, stretches
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.support import limits


def add_notes(kb: KnowledgeBase, collection: TuneCollection) -> None:
    """Add every note and phrase to the graph, and the occurrences of the stored motifs."""
    if (count := sum(map(len, collection.melodies.values()))) > limits.EXPORTED_NOTES:
        raise InputError(
            f"has {count:,} notes, and --notes writes up to {limits.EXPORTED_NOTES:,}; "
            "cut out a part with --class or --finding",
            kb.path,
        )
    motifs = stored_motifs(kb.graph)
    matcher = Matcher(list(collection.listing), collection.features)
    occurrences = Occurrences(matcher, motifs.values())
    features = _Features(kb, motifs)
    for tune in noted_tunes(kb.base, collection):
        own = note_statements(tune, NOTE_PROPERTIES)
        _add(kb.graph, chain(own, features.statements(tune), occurrences.statements(tune)))


def _add(graph: Graph, statements: Iterator[Statement]) -> None:
    facts: dict[str, dict[str, list[Term]]] = {}
    for subject, predicate, value in statements:
        own = facts.setdefault(subject, {RDF.type: [OWL.NamedIndividual]})
        own.setdefault(predicate, []).append(value)
    for subject, own in facts.items():
        for predicate, values in own.items():
            graph.add(subject, predicate, *values)


class _Features:
    """Puts events into the classes that the stored motifs are made of."""

    def __init__(self, kb: KnowledgeBase, patterns: Iterable[Pattern]) -> None:
        self._kb = kb
        self._longest: dict[str, int] = {}
        self._mixed_at: dict[str, list[Pattern]] = {}
        for pattern in sorted(patterns, key=len):
            if not pattern.at:
                self._longest |= {view.name: 0 for view in pattern.views}
            elif pattern.mixed:
                kind = "phrases" if pattern.is_per_phrase else "notes"
                self._mixed_at.setdefault(f"mixed-{kind}-at-{pattern.at}", []).append(pattern)
            else:
                self._longest[pattern.viewpoint] = len(pattern)
        self._event_class = cache(partial(event_iri, kb.base))

    def statements(self, tune: NotedTune) -> Iterator[Statement]:
        yield tune.iri, TS.contains, tune.iri
        for view in map(viewpoint_named, self._longest):
            features = view.features(tune.melody) or ()
            if view.at:
                yield from self._anchored(tune, view, features)
            elif view.is_per_phrase:
                yield from self._typed(view, [*tune.phrases], features)
                yield from _melody(tune, "phrases", [next(iter(tune.phrases))])
            else:
                yield from self._typed(view, tune.notes[view.notes_before :], features)
        for stem, patterns in self._mixed_at.items():
            yield from self._mixed(tune, stem, patterns)

    def _typed(
        self, view: Viewpoint, events: Sequence[str], features: Sequence[str]
    ) -> Iterator[Statement]:
        for event, feature in zip(events, features, strict=False):
            if (iri := self._event_class(view.name_anywhere, feature)) in self._kb.graph:
                yield event, RDF.type, iri

    def _anchored(
        self, tune: NotedTune, view: Viewpoint, features: Sequence[str]
    ) -> Iterator[Statement]:
        """Events for a viewpoint at a position. Notes cannot serve: which one begins a tune depends
        on the viewpoint, and `next` leads from a phrase's last note into the following phrase."""
        stem, size, firsts = view.stem, self._longest[view.name], []
        spans = ([*own] for is_stretch, own in groupby(features, bool) if is_stretch)
        for number, stretch in enumerate(spans, 1):
            edge = stretch[:size] if view.anchor == START else stretch[-size:]
            events = tune.parts(EVENT, len(edge), f"{stem}_{number}_")
            yield from _linked(events, view.at)
            yield from self._typed(view, events, edge)
            firsts.append(events[0])
        yield from _melody(tune, stem, firsts) if firsts else ()

    def _mixed(
        self, tune: NotedTune, stem: str, patterns: Sequence[Pattern]
    ) -> Iterator[Statement]:
        """As `_anchored`, with an event for each note or phrase, in all the viewpoints at once."""
        melody, at, firsts = tune.melody, patterns[0].at, []
        size = max(len(pattern) + pattern.notes_before for pattern in patterns)
        spans = [range(len(tune.phrases))] if patterns[0].is_per_phrase else stretches(melody, at)
        views = {view: view.features(melody) or () for own in patterns for view in own.views}
        for number, stretch in enumerate(spans, 1):
            edge = stretch[:size] if at.endswith(START) else stretch[-size:]
            events = tune.parts(EVENT, len(edge), f"{stem}_{number}_")
            yield from _linked(events, at)
            if at.endswith(START):
                yield events[0], RDF.type, TS.OpeningNote
            for view, features in views.items():
                lead = view.notes_before
                own = features[edge.start : edge.stop - lead]
                yield from self._typed(view, events[lead:], own)
            firsts.append(events[0])
        yield from _melody(tune, stem, firsts) if firsts else ()


def _linked(events: Sequence[str], at: str) -> Iterator[Statement]:
    yield events[0 if at.endswith(START) else -1], RDF.type, ANCHOR_CLASSES[at]
    yield from ((event, RDF.type, TS.Event) for event in events)
    yield from ((event, TS.next, following) for event, following in pairwise(events))


def _melody(tune: NotedTune, name: str, firsts: Sequence[str]) -> Iterator[Statement]:
    melody = tune.part(MELODY, name)
    yield tune.iri, TS.contains, melody
    yield melody, RDF.type, TS.Melody
    yield from ((melody, TS.hasEvent, event) for event in firsts)
