"""A line of MIDI notes put into bars, by the file's signatures."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Generic

from tunesift.model.melody.melody import Setting
from tunesift.readers.midi.downbeat import Note, downbeat_of
from tunesift.readers.midi.events import Performance
from tunesift.readers.midi.short_bars import metres_in_force
from tunesift.readers.score import (
    QUARTER,
    TIED,
    WHOLE,
    Bar,
    bar_ticks,
    checked_tempo,
    refuse_if_too_long,
)


def _ticks(time: int, performance: Performance) -> int:
    return round(time * 8 / performance.ticks_per_quarter) * QUARTER // 8


class _Changes(Generic[Setting]):
    """A setting's values over time. The first holds from the start."""

    def __init__(self, settings: Mapping[int, Setting], performance: Performance) -> None:
        by_tick = {_ticks(time, performance): settings[time] for time in sorted(settings)}
        self.times, self.values = list(by_tick), list(by_tick.values())

    def at(self, tick: int) -> Setting | None:
        return self.values[max(bisect_right(self.times, tick) - 1, 0)] if self.values else None

    def next_after(self, tick: int) -> list[int]:
        passed = bisect_right(self.times, tick)
        return self.times[passed : passed + 1]


class Barring:
    """Puts notes into bars. If `upbeat` is None, bar lines are unknown and the file's stand in."""

    def __init__(self, notes: Sequence[Note], performance: Performance) -> None:
        self._notes, self._performance = notes, performance
        self._signatures = signatures = _Changes(performance.metres, performance)
        self._metres = _Changes(performance.metres, performance)
        self._keys = _Changes(performance.keys, performance)
        self._tempos = _Changes(performance.tempos, performance)
        if signatures.times:
            end = max(notes[-1].onset + notes[-1].length, signatures.times[-1])
            times = [0, *signatures.times[1:]]
            self._metres.values = metres_in_force(times, signatures.values, end)
        self.upbeat: int | None = 0
        self.is_guessed = not signatures.times

    def find_upbeat(self, accompaniment: int | None) -> None:
        """Infer the upbeat if none is marked. `accompaniment` is the file's tick of its entry."""
        metres, notes = self._metres, self._notes
        # Whatever marks any short bar would have marked an upbeat.
        is_marked = self._performance.is_from_score or metres.values != self._signatures.values
        if is_marked or not (metre := metres.at(0)):
            return
        bar, change = bar_ticks(metre), metres.next_after(0)
        if notes[0].onset < bar and not (change and change[0] <= bar):
            entry = [] if accompaniment is None else [_ticks(accompaniment, self._performance)]
            signs = [*change, *(time for time in entry if time < bar)]
            within = [note for note in notes if not change or note.onset < change[0]]
            self.upbeat, self.is_guessed = downbeat_of(within, metre, signs)

    def _empty_bars(self) -> Iterator[tuple[Bar, int]]:
        """Endless bars, each with the tick at which it stops. An upbeat is bar 0, and a divided
        bar counts once."""
        now = number = room = 0
        for place in count():
            refuse_if_too_long(place)
            bar = Bar(self._metres.at(now), self._keys.at(now), place=place)
            if microseconds := self._tempos.at(now):
                bar.tempo = checked_tempo(60e6 / microseconds)
            full = bar.full_ticks or WHOLE
            length = (not now and self.upbeat) or bar_ticks(self._signatures.at(now)) or full
            stop = min([now + length, *self._metres.next_after(now)])
            if stop - now <= room:
                room -= stop - now
            elif now or stop >= full:
                number, room = number + 1, full - (stop - now)
            bar.number, now = number, stop
            yield bar, now

    def bars(self) -> list[Bar]:
        empty_bars = self._empty_bars()
        bar, bar_stop = next(empty_bars)
        # Silence before the first note is no rest: the bar is an upbeat.
        now = self._notes[0].onset
        while bar_stop <= now:
            bar, bar_stop = next(empty_bars)
        bars = [bar]
        for onset, length, key, _, cents, text in self._notes:
            # A quarter tone is kept nearer to its own key than to the next.
            pitch = key + cents / 100.1 if abs(cents) == 50 else key + cents / 100 if cents else key
            for sounding, stop in ((None, onset), (pitch, onset + length)):
                while now < stop:
                    if now == bar_stop:
                        bar, bar_stop = next(empty_bars)
                        bars.append(bar)
                    ticks = min(stop, bar_stop) - now
                    words = ((1, text),) if text and now == onset else ()
                    now += ticks
                    bar.events.append((sounding, 0, ticks, TIED if now < stop else 0, words))
        return bars
