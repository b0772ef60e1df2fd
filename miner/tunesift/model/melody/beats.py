"""Where notes fall against the beat."""

from collections.abc import Iterator
from typing import NamedTuple

from tunesift.model.melody.melody import Melody, Metre


class MetredBar(NamedTuple):
    """Times are multiplied by `scale`, which makes all of them whole numbers. `levels` are the
    lengths of the bar, of its halves if it has four beats, and of a beat."""

    notes: range
    downbeat: int
    scale: int
    levels: tuple[int, ...]


def _levels(metre: Metre, whole: int) -> tuple[int, ...]:
    """A beat of 6/8, 9/8 or 12/8 is three eighths."""
    beats = metre.beats // 3 if metre.beats > 3 and metre.beats % 3 == 0 else metre.beats
    bar = metre.beats * whole
    return (bar, bar // 2, bar // 4) if beats == 4 else (bar, bar // beats)


def has_beat(melody: Melody) -> bool:
    return melody.keeps_to_bars and all(melody.each_bar(melody.metres))


def metred_bars(melody: Melody) -> Iterator[MetredBar]:
    whole = 4 * melody.ticks_per_quarter
    bars = zip(melody.each_bar(melody.metres), melody.bar_notes(), melody.downbeats(), strict=True)
    for metre, notes, downbeat in bars:
        if metre:
            yield MetredBar(notes, downbeat * metre.unit, metre.unit, _levels(metre, whole))
