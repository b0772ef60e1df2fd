"""Tunes as individuals."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from tunesift.kb.collection.columns import (
    COLUMNS,
    digested_texts,
    melody_outline,
    melody_values,
    numbers_text,
    parsed_melody,
)
from tunesift.kb.collection.items import ItemStore
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import TS
from tunesift.model.collection import ListedTune, ShownTune
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.tonics import with_given_tonic
from tunesift.model.transcription import ID_ENDING, MACHINE, Heard, notes_digest
from tunesift.model.tune import Tune

_HEARD = (TS.heardStarts, TS.heardStops, TS.heardPitches)


class _Outline(NamedTuple):
    digests: dict[str, bytes]
    unphrased: list[str]
    transcribed: int


def _outline(piece: Graph) -> _Outline:
    tunes, predicates = piece.having(TS.pitches), [TS.id, *(c.property for c in COLUMNS)]
    texts = {iri: "\n".join([piece.text(iri, p) for p in predicates]) for iri in tunes}
    return _Outline(
        {iri: hashlib.sha256(text.encode()).digest()[:12] for iri, text in texts.items()},
        [iri for iri in tunes if not piece.objects(iri, TS.phraseStarts)],
        sum(piece.text(iri, TS.sourceFormat) == MACHINE for iri in tunes),
    )


def _listed(piece: Graph) -> list[ListedTune]:
    listed = TS.title, TS.sourceFormat, TS.sourceFile, TS.numberedFile, TS.turn
    return [
        ListedTune(iri, title, source, file, file or book, turn)
        for iri in piece.having(TS.pitches)
        for title, source, file, book, turn in [[piece.text(iri, own) for own in listed]]
    ]


def _headings(piece: Graph) -> dict[str, tuple[Any, ...]]:
    """Each tune's heading by its IRI. Which properties hold titles, a piece cannot tell: so in
    place of the other titles stands whether there may be any."""
    found: dict[str, tuple[Any, ...]] = {}
    for iri in piece.having(TS.pitches):
        text_of, title = partial(piece.text, iri), piece.text(iri, TS.title)
        titles = {own for p in piece.about(iri) if "title" in p for own in piece.texts(iri, p)}
        with suppress(AttributeError, TypeError, ValueError):  # It is reported when it is read.
            outline, size = melody_outline(text_of), len(text_of(TS.pitches).split())
            metre, key = str(outline.metre or ""), (outline.key and outline.key.name) or ""
            found[iri] = title, bool(titles - {title}), text_of(TS.sourceFormat), metre, key, size
    return found


class TuneStore(ItemStore[Tune]):
    noun = "tune"
    item_class = TS.Tune
    marker = TS.pitches

    def unchecked(self) -> list[str]:
        """The ids of the tunes that are `is_unchecked`."""
        return self._ids(self._graph.having(TS.unchecked))

    def _ids(self, iris: Iterable[str]) -> list[str]:
        ids = ((self._graph.text(iri, TS.id), iri) for iri in iris)
        return [tune for tune, iri in ids if self.iris.get(tune) == iri]

    def unphrased(self) -> list[str]:
        """The ids of the tunes that were stored before phrases were."""
        return self._ids(iri for piece in self._graph.gathered(_outline) for iri in piece.unphrased)

    def count_transcribed(self) -> int:
        """How many tunes are as a machine wrote them down."""
        return sum(piece.transcribed for piece in self._graph.gathered(_outline))

    def digest(self) -> str:
        """A digest of every tune's id and melody, in their order."""
        pieces = self._graph.gathered(_outline)
        digests = {iri: digest for piece in pieces for iri, digest in piece.digests.items()}
        return hashlib.sha256(b"".join(map(digests.__getitem__, self.iris.values()))).hexdigest()

    def decided_families(self) -> dict[str, str]:
        tunes = self._ids(self._graph.having(TS.decidedFamily))
        return {t: key for t in tunes if (key := self._graph.text(self.iris[t], TS.decidedFamily))}

    def decide_families(self, texts: Mapping[str, str | None]) -> None:
        """Store each tune's decided family. With None, its melody decides again."""
        for tune, text in texts.items():
            self._graph.set_values(self.iris[tune], {TS.decidedFamily: text})

    def is_transcription(self, tune: str) -> bool:
        return tune.endswith(ID_ENDING) and tune in self.iris

    def is_corrected(self, tune: str) -> bool:
        """Whether a tune is a transcription that is no longer the machine's."""
        return (
            self.is_transcription(tune)
            and self._graph.text(self.iris[tune], TS.sourceFormat) != MACHINE
        )

    def machine_digest(self, tune: str) -> str:
        """The digest of the notes that a machine heard, if the tune is or was a transcription."""
        return self._graph.text(self.iris[tune], TS.heardDigest)

    def put(self, item: Tune) -> None:
        super().put(with_given_tonic(item))

    def listing(self) -> dict[str, ListedTune]:
        known = {own.iri: own for piece in self._graph.gathered(_listed) for own in piece}
        return {tune: known[iri] for tune, iri in self.iris.items()}

    def headings(self) -> dict[str, ShownTune]:
        known = {
            iri: own for piece in self._graph.gathered(_headings) for iri, own in piece.items()
        }
        found = {}
        for tune, iri in self.iris.items():
            title, has_others, *rest = known.get(iri) or ("", True)
            others = self._read(tune, is_whole=False).titles[1:] if has_others else ()
            found[tune] = ShownTune(tune, iri, title, others, *rest)
        return found

    def numbered_words(self) -> dict[str, set[Hashable]]:
        """What a deposit has in place of each tune's runs of words."""
        text, tunes = self._graph.text, self._graph.having(TS.numberedWords)
        return {text(iri, TS.id): {*text(iri, TS.numberedWords).split()} for iri in tunes}

    def with_pitches_of(self, melodies: Iterable[Melody]) -> set[str]:
        """The ids of the tunes that have the pitches of any of these."""
        texts = {numbers_text(melody.pitches) for melody in melodies} if self.iris else ()
        return {t for t, iri in self.iris.items() if self._graph.text(iri, TS.pitches) in texts}

    def melody(self, item_id: str) -> Melody:
        if item_id in self._items:
            return self._items[item_id].melody
        with self._reporting_damage(item_id):
            return parsed_melody(partial(self._graph.text, self.iris[item_id]))

    def _content_texts(self, iri: str) -> Sequence[str]:
        return digested_texts(partial(self._graph.text, iri))

    def _parsed(self, iri: str, *, is_whole: bool, **description: Any) -> Tune:
        text_of = partial(self._graph.text, iri)
        return Tune(
            melody=parsed_melody(text_of) if is_whole else melody_outline(text_of),
            source=text_of(TS.sourceFormat),
            is_unchecked=bool(self._graph.objects(iri, TS.unchecked)),
            heard=_heard(text_of) if is_whole and text_of(TS.transcriptionConfidence) else None,
            **description,
        )

    def _describe(self, iri: str, item: Tune) -> None:
        melody = item.melody
        assert melody.pitches
        texts = [" ".join(map(str, column)) for column in item.heard[:3]] if item.heard else []
        self._graph.set_values(
            iri,
            {
                TS.metre: melody.metre and str(melody.metre),
                TS.key: melody.key and melody.key.name,
                TS.noteCount: len(melody),
                TS.sourceFormat: item.source,
                TS.unchecked: item.is_unchecked or None,
                TS.transcriptionConfidence: item.heard and item.heard.confidence,
                **dict(zip_longest(_HEARD, texts)),
                **({TS.heardDigest: notes_digest(melody)} if item.heard else {}),
                **melody_values(melody),
                **({} if melody.phrases else {TS.phrasesFrom: None}),
            },
        )


def _heard(text_of: Callable[[str], str]) -> Heard:
    starts, stops, pitches = (tuple(map(float, text_of(column).split())) for column in _HEARD)
    return Heard(starts, stops, pitches, float(text_of(TS.transcriptionConfidence)))
