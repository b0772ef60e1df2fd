"""Tunes as individuals."""

from collections.abc import Iterable, Sequence
from functools import cache

from tunesift.kb.collection.items import ItemStore
from tunesift.kb.rdf.graph import Value
from tunesift.kb.rdf.terms import TS
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import Key
from tunesift.model.tune import Tune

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
    TS.offBeat,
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
        melody.is_off_beat or "",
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
    return Melody(
        pitches, onsets, lengths, ticks, steps, starts, numbers, metres, keys, texts[9] == "true"
    )


class TuneStore(ItemStore[Tune]):
    noun = "tune"
    item_class = TS.Tune
    marker = TS.pitches
    content_properties = MELODY_PROPERTIES

    def unchecked(self) -> list[str]:
        """The ids of the tunes that are `is_unchecked`."""
        return [t for t, iri in self.iris.items() if self._graph.objects(iri, TS.unchecked)]

    def content_texts(self, item_id: str) -> list[str]:
        # Stored digests of tunes that keep the beat do not cover that column.
        *columns, off_beat = super().content_texts(item_id)
        return [*columns, off_beat] if off_beat else columns

    def _parsed(self, iri: str) -> Tune:
        graph = self._graph
        return Tune(
            "",
            _parsed_melody([graph.text(iri, p) for p in MELODY_PROPERTIES]),
            source=graph.text(iri, TS.sourceFormat),
            is_unchecked=bool(graph.objects(iri, TS.unchecked)),
        )

    def _describe(self, iri: str, item: Tune) -> None:
        melody = item.melody
        self._graph.set_values(
            iri,
            {
                TS.metre: melody.metre and str(melody.metre),
                TS.key: melody.key and melody.key.name,
                TS.noteCount: len(melody),
                TS.sourceFormat: item.source,
                TS.unchecked: item.is_unchecked or None,
                **dict(zip(MELODY_PROPERTIES, _melody_values(melody), strict=True)),
            },
        )
