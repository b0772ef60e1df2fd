"""What is said of each note. To add a property, declare it in the schema and give it a row."""

from collections.abc import Callable, Sequence
from operator import sub

from tunesift.kb.rdf.terms import TS
from tunesift.model.melody import viewpoints
from tunesift.model.melody.examples import spelt_names
from tunesift.model.melody.lyrics import GOES_ON
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import Value

_PLAIN_SIGNS = str.maketrans("♯♭", "#b")


def _names(melody: Melody) -> list[str]:
    return [name.translate(_PLAIN_SIGNS) for name in spelt_names(melody, len(melody))]


def _durations(melody: Melody) -> list[float]:
    lengths = () if melody.is_off_beat else melody.lengths
    return [round(length / melody.ticks_per_quarter, 6) for length in lengths]


def bars_of(melody: Melody) -> list[int]:
    if melody.bars_from == "unknown":
        return []
    bars = zip(melody.bar_numbers, melody.bar_notes(), strict=True)
    return [number for number, notes in bars for _ in notes]


# As with viewpoints, the values line up with the notes at their end. A tune may have none.
NOTE_VALUES: dict[str, Callable[[Melody], Sequence[Value]]] = {
    TS.index: lambda melody: range(1, len(melody) + 1),
    TS.pitch: lambda melody: melody.pitches,
    TS.noteName: _names,
    TS.interval: lambda melody: list(map(sub, melody.pitches[1:], melody.pitches)),
    TS.degree: lambda melody: viewpoints.scale_degree(melody) or (),
    TS.duration: _durations,
    TS.beat: lambda melody: list(map(float, viewpoints.metric_position(melody) or ())),
    TS.bar: bars_of,
    TS.cents: lambda melody: melody.cents,
    TS.syllable: lambda melody: [own.removesuffix(GOES_ON) for v in melody.verses[:1] for own in v],
}
TEXTS = (TS.noteName, TS.degree, TS.syllable)
