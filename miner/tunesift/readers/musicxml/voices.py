"""The notes of one MusicXML measure, which come in any order, sorted into voices.

Places are counted in the file's own durations, since <backup> and <forward> are. Those may be
rounded, so the length of an event may differ from them.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from tunesift.readers.score import (
    BREATH,
    QUARTER,
    SLURS,
    SUNG,
    Event,
    Layers,
    flagged,
    lasting,
    refuse_if_too_wide,
    rest,
    ticks_of,
)
from tunesift.readers.xml.measures import without_hidden

_NEAR = QUARTER // 48


@dataclass(slots=True)
class Note:
    start: int
    stop: int
    event: Event
    by_shape: int  # Its length if the duration is only a coarse rounding of the note's value.
    is_shown: bool


class Voices:
    def __init__(self) -> None:
        self.latest: Note | None = None
        self._notes: dict[str, list[Note]] = {}
        self._staff_of: dict[str, str] = {}
        self._reach = 0

    def add(self, note: Note, voice: str, staff: str) -> None:
        while voice in self._notes and not self._continues(voice, note, staff):
            voice += "+"  # Two voices under one number.
        self._staff_of.setdefault(voice, staff)
        self._notes.setdefault(voice, []).append(note)
        refuse_if_too_wide(len(self._notes))
        self.latest = note

    def _continues(self, voice: str, note: Note, staff: str) -> bool:
        last = self._notes[voice][-1]
        is_in_place = staff == self._staff_of[voice] or last is self.latest
        return is_in_place and last.stop <= note.start + _NEAR

    def add_to_chord(self, event: Event) -> None:
        if self.latest and (event[0] or 0) > ((old := self.latest.event)[0] or 0):
            flags = event[3] | old[3] & (BREATH | SUNG | SLURS)
            self.latest.event = event[0], event[1], old[2], flags, old[4]

    def flag_latest(self, flags: int) -> None:
        if self.latest:
            self.latest.event = flagged(self.latest.event, flags)

    def reach(self, tick: int) -> None:
        """Make the measure at least this long."""
        self._reach = max(self._reach, tick)

    def by_staff(self, full: int) -> tuple[dict[str, Layers], int]:
        """Each voice with rests in its gaps, and the length that they all have."""
        lines = {voice: _line(notes, full) for voice, notes in self._notes.items()}
        longest = max([self._reach, *map(ticks_of, lines.values())])
        self._join_interlocking(lines, full)
        staves: dict[str, Layers] = defaultdict(dict)
        for voice, events in lines.items():
            gap = longest - ticks_of(events)
            staves[self._staff_of[voice]][voice] = events + rest(gap if gap > _NEAR else 0)
        shown = {
            voice
            for voice, notes in self._notes.items()
            if any(note.is_shown and note.event[0] is not None for note in notes)
        }
        return {s: without_hidden(own, shown & own.keys()) for s, own in staves.items()}, longest

    def _join_interlocking(self, lines: Layers, full: int) -> None:
        """Put notes that are written over a rest of their own voice in its place."""
        numbered: dict[tuple[str, str], list[str]] = defaultdict(list)
        for voice in lines:
            numbered[voice.rstrip("+"), self._staff_of[voice]].append(voice)
        for first, *others in numbered.values():
            if others:
                notes = [note for voice in (first, *others) for note in self._notes[voice]]
                notes = sorted((n for n in notes if n.event[0] is not None), key=lambda n: n.start)
                if all(a.stop <= b.start + _NEAR for a, b in pairwise(notes)):
                    self._notes[first], lines[first] = notes, _line(notes, full)
                    for voice in others:
                        del lines[voice]


def _line(notes: list[Note], full: int) -> list[Event]:
    events: list[Event] = []
    by_shape: list[Event] = []
    stop = 0
    for note in notes:
        gap = rest(note.start - stop) if note.start - stop > _NEAR else []
        events += [*gap, note.event]
        by_shape += [*gap, lasting(note.event, note.by_shape)]
        stop = note.stop
    return by_shape if ticks_of(events) != full == ticks_of(by_shape) else events
