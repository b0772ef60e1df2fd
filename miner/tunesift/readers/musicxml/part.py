"""One part of a MusicXML score: its staves' notes, and where its signs stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import lcm
from xml.etree.ElementTree import Element

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.readers.musicxml.pitch import Pitches, Spelling
from tunesift.readers.musicxml.shorthand import Shorthand
from tunesift.readers.musicxml.voices import Note, Voices
from tunesift.readers.reading import Reading
from tunesift.readers.score import (
    BREATH,
    CLOSES_SLUR,
    OPENS_SLUR,
    QUARTER,
    Event,
    bar_ticks,
    checked_metre,
    clef_name,
    dotted,
    refuse_if_too_wide,
    rest,
    scaled,
    silence,
)
from tunesift.readers.underlay import NOT_SUNG, sung, syllable
from tunesift.readers.xml.measures import SLASHES, VALUE_TICKS, Measure, Sign, Staff, unread
from tunesift.readers.xml.tree import line_of, number, text_of, whole_number

_SLURS = {"start": OPENS_SLUR, "stop": CLOSES_SLUR}
_BREATHS = frozenset(("breath-mark", "caesura", "end-line", "end-paragraph"))
# The children that are read, or that are known to leave the melody as it is.
_KNOWN_CHILDREN = {
    "measure": "note backup forward direction attributes harmony figured-bass print sound"
    " listening barline grouping link bookmark",
    "note": "grace cue chord pitch unpitched rest duration tie instrument footnote level voice type"
    " dot accidental time-modification stem notehead notehead-text staff beam notations lyric play"
    " listen",
    "pitch": "step alter octave",
    "attributes": "footnote level divisions key time staves part-symbol instruments clef"
    " staff-details transpose for-part directive measure-style",
    "measure-style": "multiple-rest measure-repeat beat-repeat slash",
    "barline": "bar-style footnote level wavy-line segno coda fermata ending repeat",
}
_KNOWN = {parent: frozenset(names.split()) for parent, names in _KNOWN_CHILDREN.items()}


@dataclass(slots=True)
class _Settings:
    """What is in force on one staff."""

    pitches: Pitches
    metre: Metre | None = None
    clef: str | None = None
    opening_clef: str | None = None
    is_drum: bool = False
    is_slashed: bool = False
    shorthand: Shorthand = field(default_factory=Shorthand)


class Part:
    def __init__(
        self, name: str, listed: Element | None, measures: list[Element], spelling: Spelling
    ) -> None:
        self.signs: list[list[Sign]] = []
        self._count = len(measures)
        self._doubts = Reading()
        self._divisions = Fraction(1)
        self._now = self._changes = 0
        self._on_grace: list[tuple[int, str]] = []  # Syllables that pass to the main note.
        self._common = _Settings(Pitches(spelling))  # For a staff that has yet to appear.
        self._settings: dict[str, _Settings] = {}
        self._staves: dict[str, Staff] = {}
        self._lengths: list[int] = []
        self._used: set[str] = set()
        self._on("1")
        for measure in measures:
            self._read(measure)
        names = (name, text_of(listed.find("part-name"))) if listed is not None else (name,)
        is_drum = listed is not None and listed.findtext(".//midi-channel") == "10"
        self.staves = [
            replace(
                self._staves[staff],
                names=tuple(f"{n} staff {staff}" if place else n for n in names if n),
                is_drum=is_drum or self._settings[staff].is_drum,
            )
            for place, staff in enumerate(sorted(self._used))
        ]

    def _on(self, staff: str) -> _Settings:
        if staff not in self._settings:
            refuse_if_too_wide(len(self._settings) + 1, self._count)
            common = self._common
            self._settings[staff] = replace(
                common,
                pitches=replace(common.pitches, in_bar={}),
                shorthand=replace(common.shorthand, beat_spans=[]),
            )
            silence = [
                Measure({"1": rest(length)}, common.metre, common.pitches.key, None)
                for length in self._lengths
            ]
            self._staves[staff] = Staff((), silence, self._doubts)
        return self._settings[staff]

    def _addressed(self, element: Element) -> list[_Settings]:
        """The settings of the staff whose number an element bears, or else of every staff."""
        self._changes += 1
        refuse_if_too_wide(len(self._settings), self._changes)
        staff = element.get("number", "").strip()
        return [self._on(staff)] if staff else [self._common, *self._settings.values()]

    def _read(self, measure: Element) -> None:
        voices = Voices()
        signs = [Sign(measure, 0, False)]
        self._now = 0
        first_sound: int | None = None
        held: dict[str | None, Sign] = {}  # The fermata on each voice's last note.
        for element in self._children(measure, "measure"):
            try:  # `blaming` would slow every note.
                if element.tag == "attributes":
                    self._set(element, voices)
                elif element.tag == "backup":
                    self._now = max(0, self._now - self._duration(element))
                elif element.tag == "forward":
                    self._now += self._duration(element)
                    voices.reach(self._now)
                elif element.tag == "note":
                    if first_sound is None and element.find("pitch") is not None:
                        first_sound = self._now
                    self._add(element, voices)
                    self._hold(element, held)
                elif element.tag in ("barline", "direction", "sound"):
                    signs.append(self._sign(element, first_sound))
                    if element.get("location") == "middle":
                        signs += [held.pop(voice) for voice in [*held]]
            except InputError as error:
                raise InputError(error.message, line=error.line or line_of(element)) from None
        self.signs.append([*signs, *held.values()])
        self._close(voices, is_counted=measure.get("implicit") != "yes")

    def _hold(self, note: Element, held: dict[str | None, Sign]) -> None:
        for notations in note.findall("notations"):
            if (fermata := notations.find("fermata")) is not None:
                held[note.findtext("voice")] = Sign(fermata, self._now, True)
                return
        if held and not any(child.tag in ("rest", "chord", "grace") for child in note):
            held.pop(note.findtext("voice"), None)

    def _children(self, parent: Element, kind: str) -> Iterator[Element]:
        for child in parent:
            if child.tag in _KNOWN[kind]:
                yield child
            else:
                self._doubts.warn(unread(child), line_of(child))

    def _sign(self, element: Element, first_sound: int | None) -> Sign:
        if element.tag == "barline":
            element[:] = self._children(element, "barline")
        offset = int(number(element.findtext("offset"), element, 0) / self._divisions * QUARTER)
        # A small offset only moves the sign clear of a note.
        is_far_on = 0 < bar_ticks(self._on("1").metre) < 2 * offset
        is_late = first_sound is not None and self._now + min(offset, 0) > first_sound
        return Sign(element, self._now, is_late or is_far_on)

    def _close(self, voices: Voices, *, is_counted: bool) -> None:
        full = bar_ticks(self._on("1").metre) if is_counted else 0
        is_open = any(own.shorthand.beat_sign is not None for own in self._settings.values())
        voices.reach(full if is_open else 0)
        layers, length = voices.by_staff(full)
        self._used.update(layers)
        self._lengths.append(length := length or full)
        for name, own in self._settings.items():
            staff = self._staves[name]
            filled = layers.get(name) or {"1": rest(length)}
            staff.measures.append(Measure(filled, own.metre, own.pitches.key, own.opening_clef))
            own.shorthand.fill(staff, length)
            own.pitches.in_bar.clear()
            own.opening_clef = own.clef
        self._common.shorthand = Shorthand()

    def _set(self, attributes: Element, voices: Voices) -> None:
        for element in self._children(attributes, "attributes"):
            if element.tag == "divisions":
                self._divisions = number(element.text, element)
                if self._divisions <= 0:
                    raise InputError("<divisions> must be more than 0")
            elif element.tag == "clef":
                self._set_clef(element)
            elif element.tag == "measure-style":
                self._set_style(element, voices)
            elif element.tag == "time":
                for own in self._addressed(element):
                    own.metre = _metre(element)
            elif element.tag == "key":
                for own in self._addressed(element):
                    own.pitches.set_key(element)
            elif element.tag == "transpose":
                for own in self._addressed(element):
                    own.pitches.set_transposition(element)

    def _set_clef(self, clef: Element) -> None:
        own, sign = self._on(clef.get("number", "1").strip()), text_of(clef.find("sign"))
        line, octaves = whole_number(clef, "line"), whole_number(clef, "clef-octave-change")
        own.is_drum, own.clef = sign == "percussion", clef_name(sign, line, octaves)
        if not self._now or not own.opening_clef:
            own.opening_clef = own.clef

    def _set_style(self, style: Element, voices: Voices) -> None:
        for sign in self._children(style, "measure-style"):
            now = self._now
            for own in self._addressed(style):
                if sign.tag == "measure-repeat":
                    own.shorthand.set_bar_repeat(sign, now)
                elif sign.tag == "beat-repeat":
                    self._now = max(self._now, own.shorthand.set_beat_repeat(sign, now, own.metre))
                    voices.reach(self._now)
                elif sign.tag == "slash":
                    is_for_all = sign.find("except-voice") is None
                    own.is_slashed = sign.get("type") == "start" and is_for_all

    def _duration(self, element: Element) -> int:
        quarters = number(element.findtext("duration"), element, 0) / self._divisions
        ticks = scaled(QUARTER // 960, max(1, round(quarters * 960)), 1) if quarters > 0 else 0
        exact, remainder = divmod(quarters.numerator * QUARTER, quarters.denominator)
        return exact if ticks and not remainder else ticks

    def _add(self, note: Element, voices: Voices) -> None:
        tags = {child.tag for child in self._children(note, "note")}
        staff = (note.findtext("staff") or "1").strip()
        own = self._on(staff)
        if "grace" in tags:
            self._on_grace = self._on_grace or [*_syllables(note)]
            if "accidental" in tags and (pitch := note.find("pitch")) is not None:
                own.pitches.event(note, pitch, 0, Reading())  # Its accidental holds for the bar.
            return
        duration = self._duration(note)
        # <duration> is rounded where <divisions> is too coarse; the note's shape is not.
        written = _written_ticks(note) or duration
        is_rounded = abs(written - duration) * self._divisions < QUARTER
        is_close = is_rounded and 8 * abs(written - duration) < duration
        event = self._event(note, own, written if is_close or not duration else duration)
        if "chord" in tags and voices.latest:
            voices.add_to_chord(event)
        elif event[2]:
            start = self._now
            self._now += duration if is_rounded else event[2]
            is_shown = note.get("print-object") != "no"
            added = Note(start, self._now, event, written if is_rounded else event[2], is_shown)
            voices.add(added, (note.findtext("voice") or "1").strip(), staff)
        elif event[0] is not None:
            self._doubts.warn("a note with no length is left out", line_of(note))
        if tags & {"notations", "lyric"} and any(part.tag in _BREATHS for part in note.iter()):
            voices.flag_latest(BREATH)
        for slur in note.iterfind("notations/slur") if "notations" in tags else ():
            voices.flag_latest(_SLURS.get(slur.get("type", ""), 0))
        if ("lyric" in tags or self._on_grace) and voices.latest:
            syllables, self._on_grace = [*self._on_grace, *_syllables(note)], []
            voices.latest.event = sung(voices.latest.event, syllables)

    def _event(self, note: Element, own: _Settings, ticks: int) -> Event:
        pitch = note.find("pitch")
        if pitch is None or note.find("cue") is not None or note.findtext("notehead") == "slash":
            return silence(ticks)
        if own.is_slashed:
            self._doubts.warn(SLASHES, line_of(note))
            return silence(ticks)
        if note.get("time-only"):
            self._doubts.warn("a note for some passes only is played in all", line_of(note))
        pitch[:] = self._children(pitch, "pitch")
        return own.pitches.event(note, pitch, ticks, self._doubts)


def _syllables(note: Element) -> Iterator[tuple[int, str]]:
    for place, lyric in enumerate(note.findall("lyric"), 1):
        text = " ".join(map(text_of, lyric.findall("text")))
        verse = re.search(r"\d{1,3}$", lyric.get("number", ""), re.ASCII)
        goes_on = any(text_of(own) in ("begin", "middle") for own in lyric.findall("syllabic")[-1:])
        # Makam scores put the names of their instrumental sections among the words.
        is_name = text.isupper() and text[2:] and lyric.get("name", "").strip() == text
        yield (
            int(verse[0]) if verse else place,
            NOT_SUNG if is_name else syllable(text, goes_on=goes_on),
        )


def _written_ticks(note: Element) -> int:
    written = VALUE_TICKS.get(text_of(note.find("type")), 0)
    if written and note.find("dot") is not None:
        written = dotted(written, len(note.findall("dot")))
    if (ratio := note.find("time-modification")) is not None:
        normal, actual = (whole_number(ratio, f"{n}-notes", 1) for n in ("normal", "actual"))
        written = written * normal // actual if actual > 0 and normal > 0 else 0
    return written


def _metre(time: Element) -> Metre | None:
    """The metre of a <time>. One such as 2/4 + 3/8 is counted in its smallest unit."""
    counts, units = (
        [[*map(int, re.findall(r"\d{1,3}", text_of(e), re.ASCII))] for e in time.findall(tag)[:9]]
        for tag in ("beats", "beat-type")
    )
    pairs = [(sum(count), unit[0]) for count, unit in zip(counts, units, strict=False) if unit]
    finest = lcm(*(unit for _, unit in pairs))
    beats = sum(n * finest // unit for n, unit in pairs if finest)
    return checked_metre(beats, finest, is_sign=time.get("symbol") in ("common", "cut"))
