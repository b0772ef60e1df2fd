"""A tune's notes and phrases as statements, one property at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from urllib.parse import quote

from tunesift.kb.collection.trait_properties import value_literal
from tunesift.kb.notes.values import NOTE_VALUES, bars_of
from tunesift.kb.rdf.terms import RDF, TS, Term
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.melody import Melody

Statement = tuple[str, str, Term]
_Pairs = Iterable[tuple[str, Term]]

# What the IRIs of built resources begin with, after the base.
NOTE, PHRASE, OCCURRENCE, MELODY, EVENT = BUILT = (
    "note",
    "phrase",
    "occurrence",
    "melody",
    "event",
)

shared_literal = lru_cache(2**14)(value_literal)


class NotedTune:
    """A tune with the IRIs of its parts."""

    def __init__(self, base: str, tune_id: str, iri: str, melody: Melody) -> None:
        self.id, self.iri, self.melody = tune_id, iri, melody
        self._base = base

    def part(self, kind: str, name: object) -> str:
        return f"{self._base}{kind}_{quote(self.id, safe='')}_{name}"

    def parts(self, kind: str, count: int, name: str = "") -> list[str]:
        stem = self.part(kind, name)
        return [f"{stem}{number}" for number in range(1, count + 1)]

    @cached_property
    def notes(self) -> list[str]:
        return self.parts(NOTE, len(self.melody))

    @cached_property
    def phrases(self) -> dict[str, range]:
        spans = self.melody.phrase_notes()
        return dict(zip(self.parts(PHRASE, len(spans)), spans, strict=True))

    @cached_property
    def bars(self) -> list[int]:
        return bars_of(self.melody)


def noted_tunes(base: str, collection: TuneCollection) -> Iterator[NotedTune]:
    for tune, listed in collection.listing.items():
        yield NotedTune(base, tune, listed.iri, collection.melodies[tune])


def _types(tune: NotedTune) -> _Pairs:
    for kind, events in ((TS.Note, tune.notes), (TS.Phrase, [*tune.phrases])):
        yield from ((event, name) for event in events for name in (kind, TS.Event))


def _ends(place: int, tune: NotedTune) -> _Pairs:
    yield tune.iri, tune.notes[place]
    yield from ((phrase, tune.notes[notes[place]]) for phrase, notes in tune.phrases.items())


def _values(predicate: str, tune: NotedTune) -> _Pairs:
    values = NOTE_VALUES[predicate](tune.melody)
    pairs = zip(tune.notes[::-1], values[::-1], strict=False)
    yield from ((note, shared_literal(value)) for note, value in pairs if value != "")
    for number, (phrase, notes) in enumerate(tune.phrases.items(), 1):
        if values and predicate in (TS.index, TS.bar):
            yield phrase, shared_literal(values[notes.start] if predicate == TS.bar else number)


_LAYERS: dict[str, Callable[[NotedTune], _Pairs]] = {
    RDF.type: _types,
    TS.hasEvent: lambda tune: ((tune.iri, note) for note in tune.notes),
    TS.inTune: lambda tune: ((event, tune.iri) for event in (*tune.notes, *tune.phrases)),
    TS.next: lambda tune: (*pairwise(tune.notes), *pairwise(tune.phrases)),
    TS.inPhrase: lambda tune: (
        (tune.notes[note], phrase) for phrase, notes in tune.phrases.items() for note in notes
    ),
    TS.firstNote: partial(_ends, 0),
    TS.lastNote: partial(_ends, -1),
    **{predicate: partial(_values, predicate) for predicate in NOTE_VALUES},
}
NOTE_PROPERTIES = tuple(_LAYERS)


def note_statements(tune: NotedTune, properties: Sequence[str]) -> Iterator[Statement]:
    for predicate in properties:
        yield from ((subject, predicate, value) for subject, value in _LAYERS[predicate](tune))
