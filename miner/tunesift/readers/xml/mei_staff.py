"""One MEI staff: its signatures, and the notes of its layers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from xml.etree.ElementTree import Element

from tunesift import limits
from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import (
    LETTERS,
    MODES,
    Key,
    fifths_of,
    natural_pitch,
    signature_alterations,
    steps_spanned,
)
from tunesift.readers.phrase_marks import OPENS_PHRASE, PHRASE_MARKS
from tunesift.readers.reading import MICROTONE, Reading
from tunesift.readers.score import (
    TIED,
    UNMARKED,
    WHOLE,
    Bar,
    Event,
    checked_metre,
    dotted,
    flagged,
    refuse_if_too_long,
    scaled,
    transposed,
)
from tunesift.readers.xml.mei_phrases import marks_by_id
from tunesift.readers.xml.tree import line_of, number, text_of

_SEMITONES = {
    "s": 1,
    "f": -1,
    "ss": 2,
    "x": 2,
    "ff": -2,
    "xs": 3,
    "sx": 3,
    "ts": 3,
    "tf": -3,
    "n": 0,
    "nf": -1,
    "ns": 1,
}
# Microtones, with the semitone that each is rounded to. Any other unknown sign counts as natural.
_MICROTONES = {
    "su": 1,
    "3qs": 1,
    "fd": -1,
    "3qf": -1,
    "bms": 1,
    "kms": 1,
    "bs": 1,
    "bmf": -1,
    "kmf": -1,
    "bf": -1,
}
_LONG_VALUES = {"maxima": 8, "long": 4, "breve": 2}
_ALTERNATIVES = {"app": ("lem",), "choice": ("corr", "reg", "expan"), "subst": ("add",)}
_EDITORIAL = {
    "lem",
    "rdg",
    "corr",
    "sic",
    "reg",
    "orig",
    "expan",
    "abbr",
    "add",
    "supplied",
    "unclear",
    "damage",
    "restore",
}
_GROUPS = {"beam", "tuplet", "bTrem", "fTrem", "ligature"}
_TIMED = {"note", "chord", "rest", "space"}


def identifier(element: Element) -> str:
    return element.get("xml:id", "")


def edited(parent: Element) -> Iterator[Element]:
    """An element's children, with the editor's preferred reading in place of each apparatus."""
    for child in parent:
        if child.tag in _ALTERNATIVES:
            preferred = [option for option in child if option.tag in _ALTERNATIVES[child.tag]]
            for option in (preferred or list(child))[:1]:
                yield from edited(option)
        elif child.tag in _EDITORIAL:
            yield from edited(child)
        else:
            yield child


class Document:
    """What one element says of another: copies, ties, tuplets and phrases."""

    def __init__(self, root: Element, reading: Reading) -> None:
        self.reading = reading
        self.by_id = {
            identifier(element): element for element in root.iter() if identifier(element)
        }
        self.tied = {tie.get("startid", "").lstrip("#") for tie in root.iter("tie")} - {""}
        self.tuplets = {
            span.get("startid", "").lstrip("#"): span for span in root.iter("tupletSpan")
        }
        self.tuplets.pop("", None)
        self.phrase_marks = marks_by_id(root)
        self._visits_left = 20 * limits.NOTES_PER_TUNE

    def original(self, element: Element) -> Element:
        """What an element is a copy of. Copies of copies could multiply, so visits are counted."""
        for _ in range(limits.NESTING):
            source = self.by_id.get(element.get("copyof", element.get("sameas", "")).lstrip("#"))
            if source is None or len(element) or element.get("pname"):
                self._visits_left -= 1 + len(element)
                if self._visits_left < 0:
                    refuse_if_too_long(limits.NOTES_PER_TUNE + 1)
                return element
            element = source
        raise InputError(f"<{element.tag}> is a copy of itself", line=line_of(element))


@dataclass
class Staff:
    document: Document
    metre: Metre | None = None
    key: Key | None = None
    semitones: int = 0
    label: str = ""
    is_drum: bool = False
    length: str = ""
    previous: dict[str, list[Event]] = field(default_factory=dict)
    _has_signature: bool = False
    _accidentals: dict[int, int] = field(default_factory=dict)
    _span: Element | None = None
    _waiting_marks: int = 0

    @property
    def sounding_key(self) -> Key | None:
        return self.key and self.key.transposed(self.semitones, steps_spanned(self.semitones))

    def define(self, definition: Element) -> None:
        """Settings are attributes, such as `meter.count`, or children, such as <meterSig>."""
        said = dict(definition.attrib)
        for child in (definition, *definition):
            prefix = {"keySig": "key", "meterSig": "meter", "clef": "clef"}.get(child.tag)
            said |= {f"{prefix}.{name}": value for name, value in child.attrib.items() if prefix}
        beats = re.findall(r"\d{1,3}", said.get("meter.count", ""), re.ASCII)
        if beats and (unit := re.fullmatch(r"\d{1,3}", said.get("meter.unit", ""), re.ASCII)):
            self.metre = checked_metre(sum(map(int, beats)), int(unit[0]))
        elif "meter.sym" in said:
            self.metre = {"common": Metre(4, 4), "cut": Metre(2, 2)}.get(said["meter.sym"])
        if signs := re.fullmatch(r"([0-7])([sf]?)", said.get("key.sig", said.get("keysig", ""))):
            self._set_key(int(signs[1]) * (-1 if signs[2] == "f" else 1), said)
        if "trans.semi" in said:
            self.semitones = int(number(said["trans.semi"], definition))
        self.is_drum = said.get("clef.shape", "perc" if self.is_drum else "") == "perc"
        self.length = said.get("dur.default", self.length)
        if definition.tag == "staffDef":
            self.label = said.get("label") or text_of(definition.find("label")) or self.label

    def _set_key(self, signature: int, said: dict[str, str]) -> None:
        mode, letter = said.get("key.mode", ""), said.get("key.pname", "")
        if re.fullmatch("[a-g]", letter):
            tonic = fifths_of(letter, _SEMITONES.get(said.get("key.accid", ""), 0))
            self.key = Key(signature, tonic, mode if mode in MODES else "")
        elif (
            self.key
            and mode not in MODES
            and (not self._has_signature or self.key.signature == signature)
        ):
            self.key = self.key._replace(signature=signature)
        else:
            self.key = Key.of_mode(signature, mode)
        self._has_signature = True

    def layers(self, staff: Element) -> dict[str, list[Event]]:
        layers = {}
        for position, layer in enumerate((e for e in edited(staff) if e.tag == "layer"), 1):
            name = layer.get("n", str(position))
            events: list[Event] = []
            self._accidentals = {}
            self._add(events, self.document.original(layer), Fraction(1), name, 0)
            layers[name] = self.previous[name] = events
        return layers

    def _add(
        self, events: list[Event], parent: Element, scale: Fraction, layer: str, depth: int
    ) -> None:
        if depth > limits.NESTING:
            raise InputError(f"<{parent.tag}> holds a copy of itself", line=line_of(parent))
        for child in edited(parent):
            element = self.document.original(child)
            try:
                if element.tag in _GROUPS:
                    factor = Fraction(1, 2) if element.tag == "fTrem" else _ratio(element)
                    self._add(events, element, scale * factor, layer, depth + 1)
                elif element.tag in _TIMED and not element.get("grace"):
                    marks, self._waiting_marks = self._waiting_marks | self._marks(child), 0
                    events.append(flagged(self._event(element, scale), marks))
                elif element.tag in (*_TIMED, "graceGrp"):
                    # Whether a grace note begins a phrase or ends one, the next note begins one.
                    self._waiting_marks |= OPENS_PHRASE if self._marks(child) else 0
                elif element.tag in ("keySig", "meterSig"):
                    self.define(element)
                else:
                    meant = self._shorthand(element, events, layer)
                    events += [(*event[:3], event[3] & ~PHRASE_MARKS) for event in meant]
                refuse_if_too_long(len(events))
            except InputError as error:
                raise InputError(error.message, line=error.line or line_of(element)) from None

    def _marks(self, element: Element) -> int:
        """The phrase marks that point at an element, or at a note in it."""
        marks = 0
        for part in element.iter() if self.document.phrase_marks else ():
            marks |= self.document.phrase_marks.get(identifier(part), 0)
        return marks

    def _shorthand(self, element: Element, events: list[Event], layer: str) -> list[Event]:
        """Whole-bar rests, and the signs that repeat a bar, half a bar or a beat."""
        full = Bar(self.metre).full_ticks or WHOLE
        if element.tag in ("mRest", "mSpace", "multiRest"):
            return [(None, 0, scaled(full, int(number(element.get("num"), element, 1)), 1), 0)]
        if element.tag == "mRpt":
            return self.previous.get(layer, [])
        if element.tag in ("halfmRpt", "beatRpt"):
            beat = WHOLE // (self.metre.unit if self.metre else 4)
            wanted = (
                full // 2
                if element.tag == "halfmRpt"
                else beat * number(element.get("beatdef"), element, 1)
            )
            count = 0
            while wanted > 0 and count < len(events):
                count += 1
                wanted -= events[-count][2]
            return events[len(events) - count :]
        if element.tag in ("mRpt2", "multiRpt"):
            raise InputError(f"<{element.tag}> is not supported; write the repeated bars out")
        return []

    def _event(self, element: Element, scale: Fraction) -> Event:
        notes = [self.document.original(n) for n in edited(element) if n.tag == "note"]
        names = {identifier(part) for part in (element, *notes)}
        timed = next((part for part in (element, *notes) if part.get("dur")), element)
        self.length = timed.get("dur", self.length)
        if self.length in _LONG_VALUES:
            ticks = WHOLE * _LONG_VALUES[self.length]
        else:
            ticks = scaled(WHOLE, 1, int(number(self.length, element)))
        ticks = dotted(
            ticks, max(0, int(number(timed.get("dots"), timed, len(timed.findall("dot")))))
        )
        self._span = next(
            (self.document.tuplets[n] for n in names if n in self.document.tuplets), self._span
        )
        if self._span is not None:
            scale = _ratio(self._span) if scale == 1 else scale
            if self._span.get("endid", "").lstrip("#") in names | {""}:
                self._span = None
        ticks = scaled(ticks, scale.numerator, scale.denominator)
        pitched = [
            n
            for n in (notes or [element])
            if n.tag == "note" and n.get("pname") and not n.get("grace")
        ]
        sounding = [self._note(note, element, ticks) for note in pitched]
        top = max(sounding, key=lambda event: event[0] or 0, default=(None, 0, ticks, 0))
        return transposed(top, self.semitones, steps_spanned(self.semitones))

    def _note(self, note: Element, holder: Element, ticks: int) -> Event:
        letter = note.get("pname", "").upper()
        if len(letter) != 1 or letter not in LETTERS:
            raise InputError(f"pname is {letter[:20]!r}, and should be one of a to g")
        step = 7 * (int(number(note.get("oct.ges", note.get("oct")), note)) + 1) + LETTERS.index(
            letter
        )
        marked = [note, *(child for child in edited(note) if child.tag == "accid")]
        written = next((sign for part in marked if (sign := part.get("accid"))), None)
        sign = next((sign for part in marked if (sign := part.get("accid.ges"))), written)
        if {sign, written} - {None, *_SEMITONES}:
            self.document.reading.warn(MICROTONE, line_of(note))
        if sign:
            alteration = _SEMITONES.get(sign, _MICROTONES.get(sign, 0))
            if written:
                self._accidentals[step] = alteration
        else:
            in_key = signature_alterations(self.key.signature if self.key else 0)[step % 7]
            alteration = self._accidentals.get(step, in_key)
        is_tied = any(
            identifier(part) in self.document.tied or {"i", "m"} & {*part.get("tie", "").split()}
            for part in (note, holder)
        )
        return natural_pitch(step) + alteration, step, ticks, TIED * is_tied + UNMARKED * (not sign)


def _ratio(element: Element) -> Fraction:
    if element.tag not in ("tuplet", "tupletSpan"):
        return Fraction(1)
    notes = int(number(element.get("num"), element, 3))
    time = int(
        number(
            element.get("numbase"),
            element,
            3 if notes in (2, 4) else 2 ** (max(notes, 2).bit_length() - 1),
        )
    )
    if notes < 1:
        raise InputError(f"a tuplet of {notes} notes is not possible")
    return Fraction(time, notes)
