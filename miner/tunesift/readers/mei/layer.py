"""What is written in an MEI layer, in order, with omitted lengths and octaves filled in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tunesift.errors import InputError, blaming
from tunesift.model.melody.pitch import LETTERS, spelt_step
from tunesift.readers.mei.document import Document, edited, identifier
from tunesift.readers.mei.settings import SIGNS, Settings, redefined
from tunesift.readers.score import (
    QUARTER,
    STEMLESS,
    WHOLE,
    Event,
    dotted,
    refuse_if_too_long,
    scaled,
)
from tunesift.readers.underlay import syllable
from tunesift.readers.xml.measures import SLASHES
from tunesift.readers.xml.tree import line_of, number, text_of
from tunesift.support import limits

_LONG_VALUES = {"maxima": 8, "long": 4, "breve": 2}
_MENSURAL_VALUES = {
    "longa": "long", "brevis": "breve", "semibrevis": "1", "minima": "2", "semiminima": "4",
    "fusa": "8", "semifusa": "16",
}  # fmt: skip
_GROUPS = {
    "beam", "tuplet", "bTrem", "fTrem", "ligature", "graceGrp", "syllable", "neume", "uneume",
    "ineume",
}  # fmt: skip
_NOTES = ("note", "nc")
TIMED = {*_NOTES, "chord", "rest", "space"}
WHOLE_BARS = {"mRest", "mSpace", "multiRest", "mRpt", "mRpt2", "multiRpt"}
PART_REPEATS = {"beatRpt", "halfmRpt"}


class Note(NamedTuple):
    element: Element
    name: str
    step: int  # As written.


@dataclass(slots=True)
class Item:
    """A note, chord, rest or sign. Grace notes and most signs last no ticks."""

    element: Element
    settings: Settings
    ticks: int = 0
    names: tuple[str, ...] = ()  # The ids by which others may point at it.
    notes: tuple[Note, ...] = ()
    tuplets: tuple[Fraction, ...] = ()
    default_scale: Fraction | None = None  # From an inherited length to the default one.
    is_elastic: bool = False  # A space of no stated length.
    onset: int = 0
    octaves: int = 0  # Of the line above or below it.
    flags: int = 0
    syllables: list[tuple[int, str]] = field(default_factory=list)
    event: Event | None = None

    def scale(self, ratio: Fraction) -> None:
        with blaming(line=line_of(self.element)):
            self.ticks = scaled(self.ticks, ratio.numerator, ratio.denominator)


@dataclass(slots=True)
class Cell:
    """One staff in one measure, and the settings with which it begins."""

    settings: Settings
    layers: dict[str, list[Item]] = field(default_factory=dict)
    lasting: dict[str, list[Item]] = field(default_factory=dict)  # The items that take time.
    ticks: int = 0  # Of its longest layer.
    last_onset: int = 0  # Of a note or rest.


class _Within(NamedTuple):
    tuplets: tuple[Fraction, ...] = ()
    is_tremolo: bool = False
    is_grace: bool = False
    is_cue: bool = False
    depth: int = 0
    syllables: list[tuple[int, str]] | None = None


class Layer:
    """Reads a layer measure by measure. An omitted value is that of the note before in the bar,
    or else the default, or else that of an earlier bar."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.definition: Element | None = None
        self.settings = Settings()
        self.others: list[Element] = []  # What it holds that is no item.
        self._items: list[Item] = []
        self._in_bar: dict[str, str] = {}
        self._earlier: dict[str, str] = {}

    def read(self, layer: Element, settings: Settings) -> list[Item]:
        self.settings, self.others, self._items, self._in_bar = settings, [], [], {}
        self._add(layer, _Within(is_cue=layer.get("cue") == "true"))
        if self.definition is not None and "trans.semi" in self.definition.attrib:
            semitones = int(number(self.definition.get("trans.semi"), self.definition))
            for item in self._items:
                item.settings = replace(item.settings, semitones=semitones)
        return self._items

    def _add(self, parent: Element, within: _Within) -> None:
        if within.depth > limits.NESTING:
            raise InputError(f"<{parent.tag}> holds a copy of itself", line=line_of(parent))
        for child in edited(parent):
            element = self._document.original(child)
            try:  # `blaming` would slow every note.
                if element.tag in _GROUPS:
                    self._add(element, _entered(within, element))
                elif element.tag in TIMED:
                    self._items.append(self._timed(element, within, is_copy=element is not child))
                elif element.tag in WHOLE_BARS or element.tag in PART_REPEATS:
                    ticks = self._sign_ticks(element)
                    self._items.append(Item(element, self.settings, ticks, (identifier(element),)))
                elif element.tag in (*SIGNS, "staffDef", "scoreDef", "barLine"):
                    if element.tag == "barLine":
                        self._in_bar = {}
                    else:
                        self.settings = redefined(self.settings, element, self._document)
                    self._items.append(Item(element, self.settings, 0, (identifier(element),)))
                else:
                    self.others.append(element)
                refuse_if_too_long(len(self._items))
            except InputError as error:
                raise InputError(error.message, line=error.line or line_of(element)) from None

    def _sign_ticks(self, sign: Element) -> int:
        if sign.tag == "beatRpt":
            beats = number(sign.get("beatdef", sign.get("beatDef")), sign, 1)
            return scaled(self.settings.beat, beats.numerator, beats.denominator)
        if sign.get("dur") and (sign.tag == "halfmRpt" or not self.settings.metre):
            return dotted(self._ticks(sign.get("dur", ""), sign), _dots(sign))
        return (self.settings.full_ticks or WHOLE) // (2 if sign.tag == "halfmRpt" else 1)

    def _default(self, name: str) -> str:
        own = {} if self.definition is None else self.definition.attrib
        if name == "dur":
            return own.get("dur.default", self.settings.length)
        return own.get("oct.default", own.get("octave.default", self.settings.octave))

    def _value(self, name: str, given: str | None) -> str:
        value = (given or "").strip() or self._in_bar.get(name) or self._default(name).strip()
        if value := value or self._earlier.get(name, ""):
            self._in_bar[name] = self._earlier[name] = value
        return value

    def _timed(self, element: Element, within: _Within, *, is_copy: bool) -> Item:
        members = [element] if element.tag in _NOTES else []
        if element.tag == "chord":
            members = [self._document.original(n) for n in edited(element) if n.tag == "note"]
        # A tie or phrase on a note says nothing of its copies.
        names = [identifier(part) for part in ([element] if is_copy else element.iter())]
        item = Item(element, self.settings, names=tuple(filter(None, names)))
        item.syllables = [*_syllables(element)]
        while within.syllables:  # They stand under a group's first note.
            item.syllables.append(within.syllables.pop())
        if element.tag == "nc" or _is_stemless(element):
            item.flags = STEMLESS
        is_grace = within.is_grace or "grace" in element.attrib
        if not (is_grace or (members and all("grace" in note.attrib for note in members))):
            members = [note for note in members if "grace" not in note.attrib]
            self._give_length(item, [element, *members])
            for ratio in within.tuplets:
                item.scale(ratio)
            if within.is_tremolo:
                item.scale(Fraction(1, 2))
            item.tuplets = within.tuplets
        is_cue = within.is_cue or element.get("cue") == "true"
        item.notes = tuple(
            Note(note, identifier(element if is_copy else note), step)
            for note in members
            if (step := self._step(note)) is not None and not (is_cue or note.get("cue") == "true")
        )
        return item

    def _give_length(self, item: Item, parts: list[Element]) -> None:
        element = item.element
        timed = next((part for part in parts if part.get("dur", "").strip()), element)
        given, dots = timed.get("dur", "").strip(), _dots(timed) or _dots(element)
        if not given and (ticks := self._performed_ticks(element)):
            item.ticks = ticks
            return
        item.is_elastic = not given and element.tag == "space"
        length = self._value("dur", given)
        if not length and item.is_elastic:
            return
        if not (length or self.settings.is_drum or item.flags & STEMLESS):
            self._document.warn("a note or rest with no length is read as a quarter note", element)
        plain = self._ticks(length or "4", element)
        item.ticks = dotted(plain, dots)
        if not given and (default := self._default("dur").strip()) not in ("", length):
            item.default_scale = Fraction(self._ticks(default, element), plain)
        if element.get("num") and element.get("numbase"):
            item.scale(tuplet_ratio(element))

    def _performed_ticks(self, element: Element) -> int:
        """The length by a gestural attribute, which serves where none is written."""
        value = element.get("dur.ges", "")
        pulses = element.get("dur.ppq") or (value[:-1] if value.endswith("p") else "")
        if pulses and self.settings.pulses:
            count, per_quarter = number(pulses, element), number(self.settings.pulses, element)
            return scaled(QUARTER, int(count), int(per_quarter)) if count else 0
        if value.isdecimal() or value in _LONG_VALUES:
            dots = int(number(element.get("dots.ges"), element, _dots(element)))
            return dotted(self._ticks(value, element), max(dots, 0))
        return 0

    def _ticks(self, length: str, element: Element) -> int:
        if length in _MENSURAL_VALUES:
            self._document.warn("mensural notes are read as if every division were in two", element)
            length = _MENSURAL_VALUES[length]
        return written_ticks(length, element)

    def _step(self, note: Element) -> int | None:
        if note.get("head.shape") == "slash":
            self._document.warn(SLASHES, note)
            return None
        letter = note.get("pname", note.get("pname.ges", "none")).strip().upper()
        if letter in ("NONE", ""):
            return self._unnamed_step(note)
        if len(letter) != 1 or letter not in LETTERS:
            raise InputError(f"pname is {letter[:20]!r}, and should be one of a to g")
        if octave := self._value("oct", note.get("oct")) or note.get("oct.ges"):
            return 7 * (int(number(octave, note)) + 1) + LETTERS.index(letter)
        if not self.settings.is_drum:
            self._document.warn("a note with no octave is read as lying on the staff", note)
        bottom = self.settings.bottom_line
        return bottom + (LETTERS.index(letter) - bottom) % 7

    def _unnamed_step(self, note: Element) -> int | None:
        if note.get("pnum"):
            signature = self.settings.key.signature if self.settings.key else 0
            return spelt_step(int(number(note.get("pnum"), note)), signature)
        if note.get("loc") and self.settings.clef:
            return self.settings.bottom_line + int(number(note.get("loc"), note))
        if not (self.settings.is_drum or note.get("pname.ges") == "none"):
            self._document.warn("a note with no pitch is read as a rest", note)
        return None


def _entered(within: _Within, group: Element) -> _Within:
    return _Within(
        (*within.tuplets, tuplet_ratio(group)) if group.tag == "tuplet" else within.tuplets,
        within.is_tremolo or group.tag == "fTrem",
        within.is_grace or group.tag == "graceGrp",
        within.is_cue or group.get("cue") == "true",
        within.depth + 1,
        [*_syllables(group)] if group.tag == "syllable" else within.syllables,
    )


def _syllables(element: Element) -> Iterator[tuple[int, str]]:
    verses = [*element.iter("verse"), *element.iter("refrain")] or [element]
    for place, verse in enumerate(verses, 1):
        if parts := [*verse.iter("syl")]:
            goes_on = parts[-1].get("wordpos") in ("i", "m") or parts[-1].get("con") == "d"
            name, text = verse.get("n", "")[:3], " ".join(map(text_of, parts))
            yield int(name) if name.isdecimal() else place, syllable(text, goes_on=goes_on)
    yield from ((1, syllable(part.get("syl", ""))) for part in element.iter() if part.get("syl"))


def _is_stemless(element: Element) -> bool:
    return element.get("stem.visible") == "false" or element.get("stem.len") == "0"


def _dots(element: Element) -> int:
    written = sum(child.tag == "dot" for child in edited(element)) if len(element) else 0
    dots = element.get("dots")
    return max(0, int(number(dots, element, written))) if dots else written


def written_ticks(length: str, element: Element) -> int:
    """The ticks of a `dur`. Several values, as in `4 16`, add up."""
    total = 0
    for value in length.split()[:16] or [""]:
        if value in _LONG_VALUES:
            total += WHOLE * _LONG_VALUES[value]
        else:
            plain = value.rstrip(".")
            ticks = scaled(WHOLE, 1, int(number(plain, element)))
            total += dotted(ticks, len(value) - len(plain))
    return total


def usual_ratio(notes: int) -> Fraction:
    return Fraction(3 if notes in (2, 4) else 2 ** (max(notes, 2).bit_length() - 1), notes)


def tuplet_ratio(element: Element) -> Fraction:
    notes = int(number(element.get("num"), element, 3))
    if notes < 1:
        raise InputError(f"a tuplet of {notes} notes is not possible", line=line_of(element))
    if element.get("numbase", "").strip():
        return Fraction(int(number(element.get("numbase"), element)), notes)
    return usual_ratio(notes)
