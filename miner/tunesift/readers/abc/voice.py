"""One ABC voice: the settings in force, and the bars written so far."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, Key, natural_pitch, steps_spanned
from tunesift.readers.abc.fields import Staff, default_unit, parse_ratio, rounded_alteration
from tunesift.readers.phrase_marks import BREATH
from tunesift.readers.repeats import ending_numbers
from tunesift.readers.score import TIED, UNMARKED, WHOLE, Bar, Event, flagged, scaled, top_layer

NOTE = r"(?:\^\^|__|=|[_^][\d/]{0,5})?[A-Ga-g][,']*[\d/]*"
_NOTE_PARTS = re.compile(r"(\^\^|__|[=^_]?)([\d/]*)([A-Ga-g])([,']*)([\d/]*)")
_CHORD_NOTE = re.compile(rf"({NOTE})(-?)")
_NOT_IN_CHORD = re.compile(r'"[^"]*"|![^!]*!|\{[^}]*\}')
_TUPLET_TIME = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@lru_cache(maxsize=8192)
def _parse_note(token: str, unit: int) -> tuple[int | None, int, int, int, int]:
    """Written accidental, step, letter, natural pitch and ticks."""
    match = _NOTE_PARTS.fullmatch(token)
    assert match
    sign, fraction, name, octaves, length = match.groups()
    letter = LETTERS.index(name.upper())
    step = MIDDLE_C_STEP + letter + 7 * (name.islower() + octaves.count("'") - octaves.count(","))
    numerator, denominator = parse_ratio(length)
    # A note of length 0 is a stemless one, which takes no time.
    ticks = scaled(unit, numerator, denominator) if numerator else 0
    alteration = rounded_alteration(sign, fraction) if sign else None
    return alteration, step, letter, natural_pitch(step), ticks


@dataclass(slots=True)
class VoiceState:
    metre: Metre | None = None
    unit: int = 0
    key: Key | None = None
    alterations: tuple[int, ...] = (0,) * 7
    propagation: str = "pitch"
    transpose: int = 0
    octave: int = 0
    clef_octave: int = 0
    is_drum: bool = False
    name: str | None = None

    awaits_breath: bool = False  # A decoration stands before its note or bar line.
    bars: list[Bar] = field(default_factory=list)
    bar: Bar = field(default_factory=Bar)
    _overlaid: list[list[Event]] = field(default_factory=list)
    _accidentals: dict[int, int] = field(default_factory=dict)
    _latest: list[Event] = field(default_factory=list)  # The list that ends with the last note.
    _shift: tuple[int, int] | None = None
    _broken: tuple[int, int] | None = None
    _tuplets: list[list[int]] = field(default_factory=list)  # Time, notes, notes left.

    def fresh_copy(self) -> "VoiceState":
        """A voice with the same settings and no music."""
        copy = replace(
            self, bars=[], bar=Bar(), _overlaid=[], _accidentals={}, _latest=[], _tuplets=[]
        )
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
        if staff.transpose is not None:
            self.transpose = staff.transpose
        if staff.octave is not None:
            self.octave = staff.octave
        if staff.clef_octave is not None:
            self.clef_octave = staff.clef_octave
        self.is_drum = self.is_drum or staff.is_drum
        self.name = staff.name or self.name
        semitones = self.transpose + 12 * (self.octave + self.clef_octave)
        self._shift = (semitones, steps_spanned(semitones)) if semitones else None
        self.stamp_bar()

    def _sounding(self, token: str) -> Event:
        alteration, step, letter, pitch, ticks = _parse_note(token, self.unit)
        scope = letter if self.propagation == "pitch" else step
        if alteration is None:
            pitch += self._accidentals.get(scope, self.alterations[letter])
        else:
            pitch += alteration
            if self.propagation != "not":
                self._accidentals[scope] = alteration
        if self._shift:
            pitch += self._shift[0]
            step += self._shift[1]
        return pitch, step, ticks, UNMARKED if alteration is None else 0

    def _append(self, event: Event) -> None:
        ticks = event[2]
        if not ticks:
            return
        if self._broken or self._tuplets:
            if self._broken:
                ticks = scaled(ticks, *self._broken)
                self._broken = None
            for tuplet in self._tuplets:
                ticks = scaled(ticks, tuplet[0], tuplet[1])
                tuplet[2] -= 1
            self._tuplets = [tuplet for tuplet in self._tuplets if tuplet[2] > 0]
            event = event[0], event[1], ticks, event[3]
        self._latest = self.bar.events
        self._latest.append(event)
        if self.awaits_breath:
            self._breathe()

    def _breathe(self) -> None:
        self.awaits_breath = False
        if self._latest:
            self._latest[-1] = flagged(self._latest[-1], BREATH)

    def note(self, token: str) -> None:
        self._append(self._sounding(token))

    def chord(self, inside: str, length: str) -> None:
        """Add the top note, with the length of the first."""
        notes = [
            (self._sounding(token), tie)
            for token, tie in _CHORD_NOTE.findall(_NOT_IN_CHORD.sub("", inside))
        ]
        if notes and (first := notes[0][0][2]):
            (pitch, step, _, flags), tie = max(notes, key=lambda note: note[0][0] or 0)
            ticks = scaled(first, *parse_ratio(length))
            self._append((pitch, step, ticks, flags | (TIED if tie else 0)))

    def rest(self, length: str) -> None:
        numerator, denominator = parse_ratio(length)
        if numerator:
            self._append((None, 0, scaled(self.unit, numerator, denominator), 0))

    def bars_of_rest(self, count: int) -> None:
        beats, unit = self.metre or (4, 4)
        self._append((None, 0, scaled(WHOLE, beats * max(count, 1), unit), 0))

    def tie(self) -> None:
        if self._latest:
            pitch, step, ticks, flags = self._latest[-1]
            self._latest[-1] = pitch, step, ticks, flags | TIED

    def broken_rhythm(self, token: str) -> None:
        if self._latest:
            whole = 2 ** len(token)
            long, short = (2 * whole - 1, whole), (1, whole)
            before, self._broken = (long, short) if token[0] == ">" else (short, long)
            pitch, step, ticks, flags = self._latest[-1]
            self._latest[-1] = pitch, step, scaled(ticks, *before), flags

    def tuplet(self, token: str) -> None:
        """Begin `(p:q:r`: p notes in the time of q, for the next r notes."""
        notes, time, span, *_ = [int(part or 0) for part in (token[1:] + "::").split(":")]
        if notes > 1:
            compound = self.metre is not None and self.metre.beats in (6, 9, 12)
            time = time or _TUPLET_TIME.get(notes, 3 if compound else 2)
            span = span or notes
            # Only a tuplet with room for this one holds it; otherwise its notes were miscounted.
            self._tuplets = [outer for outer in self._tuplets[-3:] if outer[2] > span]
            self._tuplets.append([time, notes, span])

    def overlay(self) -> None:
        self._overlaid.append(self.bar.events)
        self.bar.events = []

    def end_bar(self) -> None:
        if self.awaits_breath:
            self._breathe()
        if self._overlaid:
            self.bar.events = top_layer([*self._overlaid, self.bar.events])
            self._overlaid = []
        if self.bar.events:
            self.bars.append(self.bar)
            self.bar = Bar()
            self.stamp_bar()

    def bar_line(self, token: str) -> None:
        self.end_bar()
        self._accidentals.clear()
        self._tuplets = []
        if token in ("|", "[|]"):
            return
        signs = token.rstrip("0123456789,-")
        lines = signs.strip(":")
        closing = len(signs) - len(signs.lstrip(":")) if lines else len(signs) // 2
        opening = len(signs) - len(signs.rstrip(":")) if lines else len(signs) // 2
        if ":" in lines and not opening:
            closing = closing or 1
        numbered = token[len(signs) :]
        if self.bars and closing:
            self.bars[-1].passes = closing + 1
        elif self.bars and len(lines.removesuffix("[") if numbered else lines) > 1:
            self.bars[-1].closes_section = True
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
