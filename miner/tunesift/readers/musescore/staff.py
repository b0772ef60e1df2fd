"""One staff of a MuseScore score: its notes, and where its signs stand."""

import re
from dataclasses import dataclass
from fractions import Fraction
from xml.etree.ElementTree import Element

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import Key, steps_spanned
from tunesift.readers.musescore.pitch import Ottavas, event_of, key_microtones
from tunesift.readers.musescore.signs import TEXTS, VOLTAS, ticks_in
from tunesift.readers.score import (
    BREATH,
    CLOSES_SLUR,
    OPENS_SLUR,
    QUARTER,
    STEMLESS,
    WHOLE,
    Layers,
    bar_ticks,
    checked_metre,
    clef_name,
    dotted,
    flagged,
    refuse_if_too_wide,
    rest,
    scaled,
    silence,
    sounds,
    ticks_of,
    transposed,
)
from tunesift.readers.underlay import sung, syllable
from tunesift.readers.xml.measures import (
    SLASHES,
    VALUE_TICKS,
    Measure,
    Sign,
    Staff,
    unread,
    without_hidden,
)
from tunesift.readers.xml.tree import line_of, number, text_of, whole_number
from tunesift.support import limits

_GRACES = frozenset(("acciaccatura", "appoggiatura", "grace4", "grace16", "grace32")) | {
    f"grace{value}after" for value in (8, 16, 32)
}
_OTTAVAS = ("Ottava", "endOttava")
_BAR_REPEATS = ("RepeatMeasure", "MeasureRepeat")
# The elements that leave the melody as it is. A name in lower case is a mere setting.
_HARMLESS_NAMES = (
    "Ambitus Beam Capo Dynamic Fermata FiguredBass FretDiagram HarpPedalDiagram Harmony Image"
    " PlayCountText PlayTechAnnotation Segment StaffState StaffTypeChange Sticking StringTunings"
    " Symbol FSymbol TremoloBar TripletFeel LayoutBreak MeasureNumber MMRestRange SystemDivider"
)
_HARMLESS = frozenset(_HARMLESS_NAMES.split())
_CLEF = re.compile(r"([GFC])([1-5](?!5m))?_?(?:(8|15)[vm]([ab])(?!p))?", re.I)


@dataclass(slots=True)
class _Struck:
    """A chord or a rest at its place in the measure."""

    element: Element
    voice: str
    start: int
    ticks: int
    has_breath: bool = False


class StaffReader:
    """Fills a staff with its measures. `place` is its number in its part, from 1."""

    def __init__(
        self,
        staff: Staff,
        part: Element,
        place: int,
        definition: Element,
        *,
        has_concert_keys: bool,
    ) -> None:
        self.staff = staff
        self.signs: list[list[Sign]] = []
        self._has_concert_keys = has_concert_keys
        self._shift = _transposition(part.find("Instrument"))
        self._key = self._sounding(Key(0))
        self._clef = _clef(_first_clef(part, place, definition))
        self._in_key: dict[int, Fraction] = {}
        self._metre: Metre | None = None
        self._is_stemless = definition.findtext("StaffType/stemless") == "1" and (
            definition.find("StaffType[@group='pitched']") is not None
        )
        self._stretch = Fraction(1)  # Of a staff with a metre of its own.
        self._coming_metre: Element | None = None
        self._start = 0  # Of the measure, in ticks from the score's start.
        self._division = 1
        self._timed: list[tuple[int, Element]] = []
        self._ottavas = Ottavas()
        self._repeats: dict[int, tuple[int, Element]] = {}

    def read(
        self, measures: list[Element], division: int, timed: list[tuple[int, Element]]
    ) -> None:
        """Read measures. `division` is a quarter in a <tick>; `timed` has lines' ends by tick."""
        self._division, self._timed = division, sorted(timed, key=lambda pair: -pair[0])
        for measure in measures:
            self._read(measure)
        for index, (distance, sign) in sorted(self._repeats.items()):
            if 0 <= index < len(measures):
                self.staff.repeat(index, distance, sign)

    def _read(self, element: Element) -> None:
        if self._coming_metre is not None:
            self._set(self._coming_metre, 0)
        measure = Measure({}, self._metre, self._key, self._clef)
        struck: list[_Struck] = []
        signs = [(element, 0)]
        voices = 0
        for child in element:
            if child.tag == "voice":
                refuse_if_too_wide(voices := voices + 1)
                self._read_voice(
                    child, child.get("name", str(voices)), element, measure, struck, signs
                )
            elif child.tag[:1].isupper() and child.tag not in ("Marker", "Jump", *_HARMLESS):
                self.staff.doubts.warn(unread(child), line_of(child))
        length = self._length(element)
        stop = self._start + int(length / self._stretch)
        while self._timed and self._timed[-1][0] < stop:
            tick, line = self._timed.pop()
            self._add_line(line, self._in_measure(tick), signs)
        self._start = stop
        self._ottavas.enter(len(self.signs))
        measure.metre, measure.layers = self._metre, self._layers(struck, length)
        self.staff.measures.append(measure)
        first = min((one.start for one in struck if one.element.tag == "Chord"), default=length)
        self.signs.append([Sign(sign, tick, tick > first, tick >= length) for sign, tick in signs])

    def _in_measure(self, tick: int) -> int:
        return max(0, int((tick - self._start) * self._stretch))

    def _add_line(self, line: Element, now: int, signs: list[tuple[Element, int]]) -> None:
        if line.get("type", line.tag) in _OTTAVAS:
            self._ottavas.add(line, len(self.signs), now)
        else:
            signs.append((line, now))

    def _length(self, measure: Element) -> int:
        if measure.get("len") is None:
            return bar_ticks(self._metre) or WHOLE
        return _positive(int(ticks_in(measure.get("len"), measure) * self._stretch), measure)

    def _read_voice(
        self,
        voice: Element,
        name: str,
        parent: Element,
        measure: Measure,
        struck: list[_Struck],
        signs: list[tuple[Element, int]],
    ) -> None:
        now = 0
        tuplets: list[tuple[int, int]] = []
        closing = _closing_fermatas(voice)
        for element in voice:
            tag = element.tag
            try:  # `blaming` would slow every note.
                if tag in ("Chord", "Rest"):
                    ticks = self._ticks(element, parent, tuplets)
                    struck.append(_Struck(element, name, now, ticks))
                    now += ticks
                elif tag == "location":
                    distance = ticks_in(element.findtext("fractions"), element)
                    now = max(0, now + int(distance * self._stretch))
                elif tag == "tick":
                    quarters = number(element.text, element) / self._division
                    now = self._in_measure(int(quarters * QUARTER))
                elif tag == "move":
                    now = self._in_measure(self._start + ticks_in(element.text, element))
                elif tag == "Tuplet":
                    tuplets.append(_ratio(element, tuplets))
                elif tag == "endTuplet":
                    del tuplets[-1:]
                elif tag in _BAR_REPEATS:
                    self._add_repeat(element, parent)
                    now = self._length(parent)
                elif tag == "Breath":
                    for latest in struck[-1:]:
                        latest.has_breath = True
                elif tag in VOLTAS or tag in _OTTAVAS:
                    self._add_line(element, now, signs)
                elif tag in ("BarLine", "Tempo", *TEXTS):
                    signs.append((element, now))
                elif element in closing:
                    signs.append((element, now + closing[element]))  # One tick into its note.
                elif tag in ("TimeSig", "KeySig", "Clef", "InstrumentChange"):
                    self._set(element, now)
                    if not now:
                        measure.key, measure.clef = self._key, self._clef
                elif tag not in _HARMLESS:
                    self.staff.doubts.warn(unread(element), line_of(element))
            except InputError as error:
                raise InputError(error.message, line=error.line or line_of(element)) from None

    def _ticks(self, element: Element, measure: Element, tuplets: list[tuple[int, int]]) -> int:
        if _is_grace(element):
            return 0
        value = text_of(element.find("durationType"))
        if duration := element.findtext("duration"):  # As in a tremolo between two notes.
            ticks = _positive(ticks_in(duration, element), element)
        elif value in VALUE_TICKS:
            ticks = dotted(VALUE_TICKS[value], max(0, whole_number(element, "dots")))
        elif element.tag == "Rest" and value in ("measure", ""):
            ticks = self._length(measure)
        else:
            raise InputError(f"<durationType> is {value[:20]!r}, which is no note value")
        return scaled(ticks, *tuplets[-1]) if tuplets else ticks

    def _add_repeat(self, sign: Element, measure: Element) -> None:
        """Note a bar-repeat sign. One for several bars stands in any, and each tells its place."""
        size = min(max(1, whole_number(sign, "subtype", 1)), 4)
        first = len(self.signs) - whole_number(measure, "measureRepeatCount", 1) + 1
        self._repeats.update(dict.fromkeys(range(first, first + size), (size, sign)))

    def _set(self, element: Element, now: int) -> None:
        if element.findtext("isCourtesy") == "1":
            return
        if element.tag == "Clef":
            kinds = ("transposingClefType", "concertClefType", "subtype")
            self._clef = _clef(next(filter(None, map(element.findtext, kinds)), "G"))
        elif element.tag == "InstrumentChange":
            self._shift = _transposition(element.find("Instrument"))
        elif element.tag == "KeySig":
            self._set_key(element)
        elif now:  # The next bar's metre, which before a repeat sign may stand nowhere else.
            self._coming_metre = element
        else:
            self._coming_metre = None
            figures = (whole_number(element, f"sig{x}", None) for x in "ND")
            self._metre = checked_metre(*figures, is_sign=element.findtext("subtype") in ("1", "2"))
            over, under = (max(1, whole_number(element, f"stretch{x}", 1)) for x in "ND")
            self._stretch = Fraction(over, under)

    def _set_key(self, element: Element) -> None:
        is_concert = element.find("concertKey") is not None
        signature = whole_number(element, "concertKey" if is_concert else "accidental")
        key = Key.of_mode(max(-7, min(7, signature)), text_of(element.find("mode")))
        self._key = key if is_concert else self._sounding(key)
        self._in_key = key_microtones(element, signature)

    def _sounding(self, key: Key) -> Key:
        if self._has_concert_keys:
            return key
        key = key.transposed(*self._shift)
        # Past seven sharps or flats, the key is spelt the other way.
        return key.transposed(0, (key.signature > 7) - (key.signature < -7))

    def _layers(self, struck: list[_Struck], length: int) -> Layers:
        layers: Layers = {}
        stops: dict[str, int] = {}
        shown = set()
        in_bar: dict[int, Fraction] = {}
        syllables: list[tuple[int, str]] = []
        for one in sorted(struck, key=lambda one: one.start):
            notes = self._played_notes(one.element)
            heard = [event_of(n, one.ticks, in_bar, self._in_key, self.staff.doubts) for n in notes]
            syllables += map(_syllable, one.element.findall("Lyrics"))
            if not one.ticks:  # A grace note's syllable passes to the main note.
                continue
            event = max(heard, default=silence(one.ticks))
            if octaves := self._ottavas.at(one.start):
                event = transposed(event, 12 * octaves, 7 * octaves)
            if any(note.findtext("visible") != "0" for note in notes):
                shown.add(one.voice)
            if syllables:
                event, syllables = sung(event, syllables), []
            if one.element.findtext("noStem") == "1" or self._is_stemless:
                event = flagged(event, STEMLESS)
            if slurs := _slur_flags(one.element):
                event = flagged(event, slurs)
            events = layers.setdefault(one.voice, [])
            events += rest(one.start - stops.get(one.voice, 0))
            events.append(flagged(event, BREATH) if one.has_breath else event)
            stops[one.voice] = one.start + one.ticks
        filled = {
            name: events + rest(length - ticks_of(events)) if sounds(events) else rest(length)
            for name, events in (layers or {"1": []}).items()
        }
        return without_hidden(filled, shown)

    def _played_notes(self, chord: Element) -> list[Element]:
        """A chord's notes, less slashes and cues, which are notes both silent and small."""
        notes = []
        for note in chord.findall("Note"):
            is_small = "1" in (chord.findtext("small"), note.findtext("small"))
            is_silent = note.findtext("play") == "0"
            if note.findtext("head") == "slash":
                if not is_silent:
                    self.staff.doubts.warn(SLASHES, line_of(note))
            elif not (is_small and is_silent):
                notes.append(note)
        return notes


def _slur_flags(chord: Element) -> int:
    """Version 2 names a slur's ends, and later ones point from each to the other."""
    ends = {own.get("type") for own in chord.findall("Slur")}
    ends.update(e.tag for own in chord.findall("Spanner") if own.get("type") == "Slur" for e in own)
    return (OPENS_SLUR if ends & {"start", "next"} else 0) | (
        CLOSES_SLUR if ends & {"stop", "prev"} else 0
    )


def _syllable(lyrics: Element) -> tuple[int, str]:
    goes_on = text_of(lyrics.find("syllabic")) in ("begin", "middle")
    return whole_number(lyrics, "no"), syllable(text_of(lyrics.find("text")), goes_on=goes_on)


def _closing_fermatas(voice: Element) -> dict[Element, bool]:
    """The fermatas on a bar line or on the last note before one, and whether each is on a note or
    rest. A fermata is written before what it holds."""
    closing = {}
    notes_to_line, is_on_line = 0, True
    for element in reversed(voice):
        if element.tag == "BarLine":
            notes_to_line, is_on_line = 0, True
        elif element.tag in ("Chord", "Rest") and not _is_grace(element):
            notes_to_line, is_on_line = notes_to_line + (element.tag == "Chord"), False
        elif element.tag == "Fermata" and notes_to_line <= 1:
            closing[element] = not is_on_line
    return closing


def _is_grace(chord: Element) -> bool:
    return any(child.tag in _GRACES for child in chord)


def _positive(ticks: int, element: Element) -> int:
    if ticks <= 0:
        raise InputError(f"<{element.tag}> must be longer than 0", line=line_of(element))
    return ticks


def _ratio(tuplet: Element, outer: list[tuple[int, int]]) -> tuple[int, int]:
    """What a tuplet does to lengths, together with those that it lies in."""
    if len(outer) >= limits.NESTING:
        raise InputError(f"nests tuplets deeper than the limit of {limits.NESTING}")
    normal, actual = outer[-1] if outer else (1, 1)
    return (
        normal * whole_number(tuplet, "normalNotes", None),
        actual * whole_number(tuplet, "actualNotes", None),
    )


def _transposition(instrument: Element | None) -> tuple[int, int]:
    if instrument is None:
        return 0, 0
    semitones = whole_number(instrument, "transposeChromatic")
    steps = whole_number(instrument, "transposeDiatonic")
    return semitones, steps if abs(7 * semitones - 12 * steps) <= 12 else steps_spanned(semitones)


def _first_clef(part: Element, place: int, definition: Element) -> str:
    """The name of the clef that a staff begins with: its own, or else its instrument's."""
    own = [definition.find(tag) for tag in ("defaultTransposingClef", "defaultClef")]
    usual = [
        clef
        for tag in ("transposingClef", "clef")
        for clef in part.iterfind(f"Instrument/{tag}")
        if clef.get("staff", "1") == str(place)
    ]
    return next(filter(None, map(text_of, own + usual)), "G")


def _clef(name: str) -> str | None:
    found = _CLEF.match(name.strip())
    if not found:
        return None
    sign, line, size, direction = found.groups("")
    octaves = {"8": 1, "15": 2}.get(size, 0) * (-1 if direction.lower() == "b" else 1)
    return clef_name(sign, int(line or 0), octaves)
