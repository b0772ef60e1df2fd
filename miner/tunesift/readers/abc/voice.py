"""One ABC voice: the settings in force, and the bars written so far."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, Key, natural_pitch
from tunesift.readers.abc.fields import alteration_of, default_unit, parse_ratio
from tunesift.readers.abc.overlay import Overlay
from tunesift.readers.abc.staff import Interval, Staff
from tunesift.readers.abc.words import Verses
from tunesift.readers.marks import FERMATA, placed
from tunesift.readers.repeats import ending_numbers
from tunesift.readers.score import (
    BREATH,
    CLOSES_SLUR,
    OPENS_SLUR,
    STEMLESS,
    TIED,
    UNMARKED,
    WHOLE,
    Bar,
    Event,
    flagged,
    lasting,
    parted,
    refuse_if_too_long,
    scaled,
    silence,
)

NOTE = r"(?:\^\^|__|=|[_^][\d/]{0,5})?[A-Ga-g][,']*[\d/]*"
_NOTE_PARTS = re.compile(r"(\^\^|__|[=^_]?)([\d/]*)([A-Ga-g])([,']*)([\d/]*)")
_CHORD_NOTE = re.compile(rf"({NOTE})(-?)")
IN_CHORD = re.compile(r'"[^"]*"|![^!]*!|\+[^+]*\+|\{[^{}]*\}')  # What is no note of it.
_TUPLET_TIME = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@lru_cache(maxsize=8192)
def _parse_note(token: str, unit: int) -> tuple[float | None, int, int, int, int]:
    """Written accidental, step, letter, natural pitch and ticks."""
    match = _NOTE_PARTS.fullmatch(token)
    assert match
    sign, fraction, name, octaves, length = match.groups()
    letter = LETTERS.index(name.upper())
    step = MIDDLE_C_STEP + letter + 7 * (name.islower() + octaves.count("'") - octaves.count(","))
    numerator, denominator = parse_ratio(length)
    # A note of length 0 is a stemless one, which takes no time.
    ticks = scaled(unit, numerator, denominator) if numerator else 0
    alteration = alteration_of(sign, fraction) if sign else None
    return alteration, step, letter, natural_pitch(step), ticks


@dataclass(slots=True)
class _Tuplet:
    """An open tuplet: `notes` in the `time` of so many, for the next `left`. `written` has their
    lengths."""

    time: int
    notes: int
    left: int
    is_counted: bool
    written: list[int] = field(default_factory=list)

    @property
    def is_filled(self) -> bool:
        """Whether it is full by length, as in `(3A2B`, whose writer has not counted notes."""
        shortest = min(self.written, default=0)
        return not self.is_counted and 0 < sum(self.written) == self.notes * shortest


@dataclass(slots=True)
class VoiceState:
    metre: Metre | None = None
    unit: int = 0
    key: Key | None = None
    alterations: tuple[float, ...] = (0,) * 7
    propagation: str = "pitch"
    sound: Interval = (0, 0)
    shift: Interval = (0, 0)
    octave: int = 0
    clef_octave: int = 0
    clef: str | None = None
    is_drum: bool = False
    name: str | None = None

    awaits_breath: bool = False  # A decoration stands before its note or bar line.
    bars: list[Bar] = field(default_factory=list)
    bar: Bar = field(default_factory=Bar)
    _overlay: Overlay | None = None
    _bracket: tuple[int, int] | None = None  # The bar and the event at which `(&` stands.
    _fermata: int | None = None  # The event of this bar that bears one.
    _accidentals: dict[int, float] = field(default_factory=dict)
    _latest: list[Event] = field(default_factory=list)  # The list that ends with the last note.
    _shift: tuple[int, int] | None = None
    _broken: tuple[int, int] | None = None
    _tuplets: list[_Tuplet] = field(default_factory=list)
    _slurs: list[tuple[list[Event], int]] = field(default_factory=list)  # Where open ones begin.
    _straddled: set[int] = field(default_factory=set)  # Bars that end within a tuplet.
    _replaced: list[tuple[Bar, slice, list[Event]]] = field(default_factory=list)  # By overlays.
    _verses: Verses | None = None
    _wordless: tuple[int, int] = (0, 0)  # The bar and the event after the last `w:` line.

    def fresh_copy(self) -> "VoiceState":
        """A voice with the same settings and no music."""
        copy = replace(self, bars=[], bar=Bar(clef=self.clef))
        copy._accidentals, copy._latest, copy._tuplets, copy._straddled = {}, [], [], set()
        copy._replaced, copy._slurs = [], []
        copy.unit = self.unit or default_unit(self.metre)
        copy.stamp_bar()
        return copy

    def stamp_bar(self) -> None:
        """Give the current bar the metre and key in force, unless it has begun."""
        if not self.bar.events:
            self.bar.metre = self.metre
            self.bar.key = self.key
            if self.key and self._shift:
                self.bar.key = self.key.transposed(*self._shift)

    def set_staff(self, staff: Staff) -> None:
        if staff.alterations is not None:
            self.key, self.alterations = staff.key, staff.alterations
            self._accidentals.clear()
        self.sound, self.shift = staff.sound or self.sound, staff.shift or self.shift
        if staff.clef:
            self.clef = self.bar.clef = staff.clef
        if staff.octave is not None:
            self.octave = staff.octave
        if staff.clef_octave is not None:
            self.clef_octave = staff.clef_octave
        self.is_drum = self.is_drum or staff.is_drum
        self.name = staff.name or self.name
        octaves = self.octave + self.clef_octave
        semitones = self.sound[0] + self.shift[0] + 12 * octaves
        steps = self.sound[1] + self.shift[1] + 7 * octaves
        self._shift = (semitones, steps) if semitones or steps else None
        self.stamp_bar()

    def _sounding(self, token: str) -> Event:
        alteration, step, letter, natural, ticks = _parse_note(token, self.unit)
        scope = letter if self.propagation == "pitch" else step
        if alteration is None:
            pitch = natural + self._accidentals.get(scope, self.alterations[letter])
        else:
            pitch = natural + alteration
            if self.propagation != "not":
                self._accidentals[scope] = alteration
        if self._shift:
            pitch += self._shift[0]
            step += self._shift[1]
        return pitch, step, ticks, UNMARKED if alteration is None else 0, ()

    def _append(self, event: Event) -> None:
        if not (event[2] or self.metre):  # Only without a metre are stemless notes a melody.
            event = flagged(lasting(event, self.unit), STEMLESS)
        if not (ticks := event[2]):
            return
        if self._broken or self._tuplets:
            if self._broken:
                ticks = scaled(ticks, *self._broken)
                self._broken = None
            for tuplet in self._tuplets:
                tuplet.written.append(event[2])
                ticks = scaled(ticks, tuplet.time, tuplet.notes)
                tuplet.left -= 1
            self._tuplets = [tuplet for tuplet in self._tuplets if tuplet.left > 0]
            event = lasting(event, ticks)
        self._latest = self.bar.events
        self._latest.append(event)
        if self.awaits_breath:
            self._breathe()

    def _breathe(self) -> None:
        self.awaits_breath = False
        if self._latest:
            self._latest[-1] = flagged(self._latest[-1], BREATH)

    def note(self, token: str) -> None:
        event = self._sounding(token)
        if self._broken or self._tuplets or self.awaits_breath or not event[2]:
            self._append(event)
        else:  # Most notes, for which a further call would be a large part of the cost.
            self._latest = self.bar.events
            self._latest.append(event)

    def chord(self, inside: str, length: str) -> None:
        """Add the top note, with the length of the first."""
        notes = [
            (self._sounding(token), tie)
            for token, tie in _CHORD_NOTE.findall(IN_CHORD.sub("", inside))
        ]
        if notes and (first := notes[0][0][2]):
            top, tie = max(notes, key=lambda note: note[0][0] or 0)
            ticks = scaled(first, *parse_ratio(length))
            self._append(flagged(lasting(top, ticks), TIED if tie else 0))

    def rest(self, length: str) -> None:
        numerator, denominator = parse_ratio(length)
        if numerator:
            self._append(silence(scaled(self.unit, numerator, denominator)))

    def bars_of_rest(self, count: int) -> None:
        beats, unit = self.metre or (4, 4)
        refuse_if_too_long(len(self.bars) + count)
        # Bar for bar, so that the other voices' signs find their places.
        while count > 1 and not self.bar.events and not self._overlay:
            self._append(silence(scaled(WHOLE, beats, unit)))
            self.end_bar()
            count -= 1
        self._append(silence(scaled(WHOLE, beats * max(count, 1), unit)))

    def tie(self) -> None:
        if self._latest:
            self._latest[-1] = flagged(self._latest[-1], TIED)

    def open_slur(self) -> None:
        self._slurs.append((self.bar.events, len(self.bar.events)))

    def close_slur(self) -> None:
        events, first = self._slurs.pop() if self._slurs else ([], 0)
        if first < len(events) - (events is self._latest) and self._latest:
            events[first] = flagged(events[first], OPENS_SLUR)
            self._latest[-1] = flagged(self._latest[-1], CLOSES_SLUR)

    def broken_rhythm(self, token: str) -> None:
        if self._latest:
            whole = 2 ** len(token)
            long, short = (2 * whole - 1, whole), (1, whole)
            before, self._broken = (long, short) if token[0] == ">" else (short, long)
            self._latest[-1] = lasting(self._latest[-1], scaled(self._latest[-1][2], *before))

    def tuplet(self, token: str) -> None:
        """Begin `(p:q:r`: p notes in the time of q, for the next r notes."""
        notes, time, span, *_ = [int(part or 0) for part in (token[1:] + "::").split(":")]
        if notes > 1:
            compound = self.metre is not None and self.metre.beats in (6, 9, 12)
            time = time or _TUPLET_TIME.get(notes, 3 if compound else 2)
            left = span or notes
            # Only a tuplet with room for this one holds it; otherwise its notes were miscounted.
            self._tuplets = [outer for outer in self._tuplets[-3:] if outer.left > left]
            self._tuplets.append(_Tuplet(time, notes, left, is_counted=bool(span)))

    def mark(self, marks: frozenset[str]) -> None:
        """Put directions on the current bar. They stand before their note or bar line."""
        if FERMATA in marks:
            self._fermata = len(self.bar.events)
        else:
            self.bar.marks |= placed(marks, is_after_a_note=bool(self.bar.events))

    def sing(self, words: str, *, is_continued: bool = False) -> None:
        """Give a `w:` line's words to the notes since the last one, without their overlays. If
        there are none, it is a further verse."""
        if self._overlay and not self._overlay.is_bracketed:
            self.close_overlay()
        first, skipped = self._wordless
        while self._replaced:
            bar, stretch, own = self._replaced.pop()
            bar.events[stretch] = own
        if (verses := Verses([*self.bars[first:], self.bar], skipped)).notes:
            self._verses, is_continued = verses, False
        if self._verses:
            self._verses.add(words, is_continued=is_continued)
        self._wordless = len(self.bars), len(self.bar.events)

    def open_overlay(self) -> None:
        self.close_overlay()
        self._bracket = len(self.bars), len(self.bar.events)

    def overlay(self, count: int) -> None:
        """Go back to `(&`, or else by so many bar lines."""
        back = count - bool(self.bar.events)
        if overlay := self._overlay:
            overlay.add(self.bar)
            overlay.position = 0 if overlay.is_bracketed else max(overlay.position - count, 0)
        else:
            first, offset = self._bracket or (max(len(self.bars) - back, 0), 0)
            bars = [bar for bar in (*self.bars[first:], self.bar) if bar.events]
            if not bars:
                return
            if self._fermata is not None and self._fermata + 1 >= len(self.bar.events):
                self.bar.marks |= {FERMATA}
            self._overlay = Overlay(bars, self.bar, offset, bool(self._bracket))
        if back or self._bracket:
            self._accidentals.clear()
        self.bar, self._fermata = Bar(), None

    def close_overlay(self) -> None:
        overlay, self._overlay, self._bracket = self._overlay, None, None
        if not overlay:
            return
        written, has_ended_bar = self.bar, overlay.is_spent
        overlay.add(written)
        self._replaced += overlay.merge()
        self.bar = overlay.held
        self.bar.marks |= written.marks if has_ended_bar or not written.events else frozenset()
        self._latest = overlay.bars[-1].events
        if has_ended_bar:
            self.bar_line(overlay.bar_line)
            self.bar.events += written.events

    def end_bar(self) -> None:
        if self.awaits_breath:
            self._breathe()
        if self._overlay:
            self.close_overlay()
        bar = self.bar
        if self._fermata is not None:
            if all(event[0] is None for event in bar.events[self._fermata + 1 :]):
                bar.marks |= {FERMATA}
            self._fermata = None
        if bar.events:
            self.bars.append(bar)
            self.bar = Bar()
            self.stamp_bar()
        else:
            self.settle_marks()

    def settle_marks(self) -> None:
        """Give the bar before them the signs that stand after a bar line with no note to follow."""
        bar = self.bar
        if bar.marks and self.bars and not (bar.events or self._overlay):
            bar.hand_marks_back(self.bars[-1])

    def finish(self) -> None:
        self.end_bar()
        if self.bars:
            self.bars[-1].marks |= placed(self.bar.marks, is_after_a_note=True)
            if any(bar.clef for bar in self.bars):
                self.bars[0].clef = self.bars[0].clef or "G2"
        for index in sorted(self._straddled):
            if index + 1 < len(self.bars):
                _move_bar_line(self.bars[index], self.bars[index + 1], may_be_upbeat=not index)

    def _is_within_overlay(self, token: str) -> bool:
        """Pass a bar line, and tell whether the overlay goes on after it."""
        overlay = self._overlay
        if not overlay or (overlay.is_spent and self.bar.events):
            return False
        is_last = overlay.position + bool(self.bar.events) >= len(overlay.bars)
        if is_last and not overlay.is_bracketed:
            return False
        overlay.add(self.bar)
        overlay.bar_line, self.bar = token, Bar()
        return True

    def bar_line(self, token: str) -> None:
        self._accidentals.clear()
        if self._overlay and self._is_within_overlay(token):
            return
        self.end_bar()
        if self._tuplets:
            self._tuplets = [t for t in self._tuplets if token == "|" and not t.is_filled]
            if self.bars and any(tuplet.written for tuplet in self._tuplets):
                self._straddled.add(len(self.bars) - 1)
        if token == "|":
            return
        signs = token.rstrip("0123456789,-")
        if signs in ("[|]", ".|"):
            if self.bars and not self.bars[-1].closes_section:
                self.bars[-1].line = "dotted" if signs == ".|" else "invisible"
            if token == signs:
                return
        lines = signs.strip(":.")
        closing = len(signs) - len(signs.lstrip(":")) if lines else len(signs) // 2
        opening = len(signs) - len(signs.rstrip(":")) if lines else len(signs) // 2
        if ":" in lines and not opening:
            closing = closing or 1
        numbered = token[len(signs) :]
        if self.bars and closing:
            self.bars[-1].passes = closing + 1
        elif self.bars and len(lines.removesuffix("[") if numbered else lines) > 1:
            self.bars[-1].closes_section = True
            thick = "thick" if lines.startswith("[") else "double"
            self.bars[-1].line = "final" if lines.endswith("]") else thick
        if numbered:
            self.ending(numbered)
        elif opening:
            self.bar.opens_repeat = True

    def ending(self, numbers: str) -> None:
        self.end_bar()
        self.bar.endings = ending_numbers(numbers)

    def begin_part(self, name: str) -> None:
        self.end_bar()
        self.bar.section = name


def _move_bar_line(bar: Bar, following: Bar, *, may_be_upbeat: bool) -> None:
    """Move a bar line within a tuplet into the note that it falls in, where ABC cannot write it."""
    room, events = bar.full_ticks, [*bar.events, *following.events]
    total = bar.ticks + following.ticks
    if may_be_upbeat and bar.ticks < room and total < 2 * room:
        room = total - room
    if 0 < room < total:
        bar.events, following.events = parted(events, [room])
