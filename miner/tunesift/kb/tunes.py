"""Tunes as individuals."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from tunesift.errors import InputError
from tunesift.kb.base import KnowledgeBase
from tunesift.kb.graph import Value
from tunesift.kb.terms import OWL, RDF, RDFS, TS, Blank, Literal, Term
from tunesift.music.melody import Melody, Metre
from tunesift.music.names import first_free, slug
from tunesift.music.pitch import Key
from tunesift.music.tune import Fields, Tune

MELODY_PROPERTIES = (
    TS.pitches,
    TS.onsets,
    TS.lengths,
    TS.ticksPerQuarter,
    TS.staffSteps,
    TS.barStarts,
    TS.barNumbers,
    TS.metreChanges,
    TS.keyChanges,
)
_number_text = cache(str)
_number = cache(int)


def _joined(numbers: Iterable[int]) -> str:
    return " ".join(map(_number_text, numbers))


def _key_text(key: Key | None) -> str:
    return f"{key.signature},{'' if key.tonic is None else key.tonic},{key.mode}" if key else ""


def _melody_values(melody: Melody) -> list[Value]:
    return [
        _joined(melody.pitches),
        _joined(melody.onsets),
        _joined(melody.lengths),
        melody.ticks_per_quarter,
        _joined(melody.steps),
        _joined(melody.bar_starts),
        _joined(melody.bar_numbers),
        " ".join(f"{bar}={metre or ''}" for bar, metre in melody.metres),
        " ".join(f"{bar}={_key_text(key)}" for bar, key in melody.keys),
    ]


@cache
def _metre_change(text: str) -> tuple[int, Metre | None]:
    bar, metre = text.split("=")
    if not metre:
        return int(bar), None
    beats, unit = map(int, metre.split("/"))
    if min(beats, unit) < 1:
        raise ValueError(text)
    return int(bar), Metre(beats, unit)


@cache
def _key_change(text: str) -> tuple[int, Key | None]:
    bar, key = text.split("=")
    if not key:
        return int(bar), None
    signature, tonic, mode = key.split(",")
    return int(bar), Key(int(signature), int(tonic) if tonic else None, mode)


def _parsed_melody(texts: Sequence[str]) -> Melody:
    pitches, onsets, lengths, (ticks,), steps, starts, numbers = (
        tuple(map(_number, text.split())) for text in texts[:7]
    )
    if not (
        0 < len(pitches) == len(onsets) == len(lengths)
        and len(steps) in (0, len(pitches))
        and 0 < len(starts) == len(numbers)
        and min(ticks, *lengths) > 0
    ):
        raise ValueError("the columns do not agree")
    metres = tuple(map(_metre_change, texts[7].split()))
    keys = tuple(map(_key_change, texts[8].split()))
    return Melody(pitches, onsets, lengths, ticks, steps, starts, numbers, metres, keys)


class TuneStore:
    """The tunes of a knowledge base, by id."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._graph = kb.graph
        self.iris: dict[str, str] = {}
        # A tune that a user has described without its notes is none of tunesift's.
        for iri in kb.graph.having(TS.pitches):
            tune_id = kb.graph.text(iri, TS.id)
            if not tune_id or tune_id in self.iris:
                raise InputError(f"the tune <{iri}> needs a ts:id of its own", kb.path)
            self.iris[tune_id] = iri
        self._tunes: dict[str, Tune] = {}

    @cached_property
    def _field_properties(self) -> dict[str, dict[str, str]]:
        """For the header and for the sheet, each field's property by its name."""
        graph = self._graph
        return {
            source: {graph.given_name(p): p for p in graph.having(RDFS.subPropertyOf, source)}
            for source in (TS.headerField, TS.sheetField)
        }

    def is_taken(self, tune_id: str) -> bool:
        return tune_id in self.iris or f"{self._kb.base}tune_{tune_id}" in self._graph

    def title(self, tune_id: str) -> str:
        return self._graph.text(self.iris[tune_id], TS.title)

    def all(self) -> list[Tune]:
        return [self[tune_id] for tune_id in self.iris]

    def __getitem__(self, tune_id: str) -> Tune:
        if tune_id not in self._tunes:
            self._tunes[tune_id] = self._read(tune_id)
        return self._tunes[tune_id]

    def _read(self, tune_id: str) -> Tune:
        iri, graph = self.iris[tune_id], self._graph
        try:
            melody = _parsed_melody([graph.text(iri, p) for p in MELODY_PROPERTIES])
        except ValueError:
            raise InputError(
                f"the stored notes of the tune {tune_id} are damaged; "
                f"`tunesift remove` it and add its file again",
                self._kb.path,
            ) from None
        facts = graph.facts[iri]
        header, sheet = (
            {name: tuple(graph.texts(iri, p)) for name, p in properties.items() if p in facts}
            for properties in self._field_properties.values()
        )
        return Tune(
            title=graph.text(iri, TS.title),
            melody=melody,
            header=header,
            sheet=sheet,
            number=graph.text(iri, TS.number),
            file=graph.text(iri, TS.sourceFile),
            id=tune_id,
        )

    def put(self, tune: Tune) -> None:
        """Add a tune, or update what its file and sheet say; all else about it stays."""
        iri = self.iris.setdefault(tune.id, f"{self._kb.base}tune_{tune.id}")
        melody = tune.melody
        self._kb.individual(iri, TS.Tune)
        self._graph.set_name(iri, tune.title, recorded_in=TS.title)
        self._graph.set_values(
            iri,
            {
                TS.id: tune.id,
                TS.number: tune.number,
                TS.sourceFile: tune.file,
                TS.metre: melody.metre and str(melody.metre),
                TS.key: melody.key and melody.key.name,
                TS.noteCount: len(melody),
                **dict(zip(MELODY_PROPERTIES, _melody_values(melody), strict=True)),
            },
        )
        self._put_fields(iri, TS.headerField, "header", tune.header)
        self._put_fields(iri, TS.sheetField, "sheet", tune.sheet)
        self._tunes[tune.id] = tune

    def _put_fields(self, iri: str, source: str, stem: str, fields: Fields) -> None:
        properties = self._field_properties[source]
        for name in fields:
            if name not in properties:
                wish = f"{self._kb.base}{stem}_{slug(name)}"
                new = properties[name] = first_free([wish], self._graph.__contains__)
                self._graph.add(new, RDF.type, OWL.AnnotationProperty)
                self._graph.add(new, RDFS.subPropertyOf, source)
                self._graph.set_name(new, name)
        facts = self._graph.facts[iri]
        for name, predicate in properties.items():
            if name in fields or predicate in facts:
                self._graph.set(iri, predicate, map(Literal, fields.get(name, ())))

    def withdraw(self, tune_id: str, label_properties: Iterable[str]) -> bool:
        """Remove what tunesift wrote of a tune. Tells whether a user's own statements remain."""
        iri, graph = self.iris.pop(tune_id), self._graph
        self._tunes.pop(tune_id, None)
        title = graph.text(iri, TS.title)
        graph.set_name(iri, None, recorded_in=TS.title)
        graph.discard(iri, RDF.type, TS.Tune, OWL.NamedIndividual)
        ours = {
            *label_properties,
            *(p for by in self._field_properties.values() for p in by.values()),
        }
        for predicate in list(graph.facts[iri]):
            if predicate in ours or predicate.startswith(TS.iri):
                graph.set(iri, predicate, ())
        if iri not in graph:
            return False
        self._kb.individual(iri, TS.FormerResult)
        graph.add(iri, RDFS.label, Literal(title))
        return True

    def erase(self, tune_ids: Iterable[str]) -> None:
        """Remove tunes with every statement about them, a user's own too."""
        gone: set[Term] = {self.iris.pop(tune_id) for tune_id in tune_ids}
        self._tunes.clear()
        graph = self._graph
        for subject, facts in list(graph.facts.items()):
            links = [p for p, values in facts.items() if not gone.isdisjoint(values)]
            if subject in gone or (links and isinstance(subject, Blank)):
                del graph.facts[subject]
            else:
                for predicate in links:
                    graph.discard(subject, predicate, *gone)
