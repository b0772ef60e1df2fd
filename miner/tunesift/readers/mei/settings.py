"""What is in force on an MEI staff: metre, key, clef, transposition and default values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from tunesift.errors import Message
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import (
    LETTERS,
    MODES,
    Key,
    fifths_of,
    signature_alterations,
    steps_spanned,
)
from tunesift.model.melody.tuning import COMMA
from tunesift.readers.mei.document import Document, edited
from tunesift.readers.score import (
    COMMON_TIME,
    CUT_TIME,
    WHOLE,
    bar_ticks,
    checked_metre,
    clef_name,
    nearest_semitone,
)
from tunesift.readers.xml.tree import number, text_of

_SEMITONES = {
    "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3, "n": 0,
    "nf": -1, "ns": 1,
}  # fmt: skip
_COMMAS = {"bms": 8, "kms": 5, "bs": 4, "ks": 1, "kf": -1, "bf": -4, "kmf": -5, "bmf": -8}
_MICROTONES = {sign: commas * COMMA for sign, commas in _COMMAS.items()} | {
    "1qs": 0.5, "sd": 0.5, "nu": 0.5, "sori": 0.5, "su": 1.5, "3qs": 1.5, "xd": 1.5, "xu": 2.5,
    "5qs": 2.5, "1qf": -0.5, "fu": -0.5, "nd": -0.5, "koron": -0.5, "fd": -1.5, "3qf": -1.5,
    "ffu": -1.5, "ffd": -2.5, "5qf": -2.5,
}  # fmt: skip
SIGNS = {
    "keySig": "key", "meterSig": "meter", "meterSigGrp": "", "clef": "clef", "clefGrp": "",
}  # fmt: skip
_CLEF_STEPS = {"G": 39, "F": 31, "C": 35}
_SIGNATURES = {tuple(signature_alterations(fifths)): fifths for fifths in range(-12, 13)}
OCTAVES = {"8": 1, "15": 2, "22": 3}


@dataclass(frozen=True, slots=True)
class Settings:
    metre: Metre | None = None
    key: Key | None = None
    alterations: tuple[float, ...] | None = None  # Of C to B, once a signature is given.
    clef: str | None = None
    bottom_line: int = 37  # Its step, in this clef.
    semitones: int = 0
    label: str = ""
    is_drum: bool = False
    length: str = ""
    octave: str = ""
    pulses: str = ""  # In a quarter note.

    @property
    def sounding_key(self) -> Key | None:
        return self.key and self.key.transposed(self.semitones, steps_spanned(self.semitones))

    @property
    def beat(self) -> int:
        return WHOLE // (self.metre.unit if self.metre else 4)

    @property
    def full_ticks(self) -> int:
        return bar_ticks(self.metre)


def alteration_of(sign: str, element: Element, document: Document) -> float:
    if sign not in _SEMITONES and sign not in _MICROTONES:
        document.warn(Message("an unknown accidental is read as a natural: {}", sign[:60]), element)
    return _SEMITONES.get(sign, _MICROTONES.get(sign, 0))


def redefined(old: Settings, definition: Element, document: Document) -> Settings:
    """The settings after a definition's attributes (`meter.count`) and children (<meterSig>)."""
    said = {} if definition.tag in SIGNS else dict(definition.attrib)
    signs = [definition] if definition.tag in SIGNS else list(edited(definition))
    document.spend(1 + len(signs) + len(said) // 10)
    accidentals: list[Element] = []
    for sign in (document.original(sign) for sign in signs if sign.tag in SIGNS):
        document.spend(len(sign))
        said |= _attributes(sign)
        accidentals += [part for part in edited(sign) if part.tag == "keyAccid"]
    if {"num.default", "numbase.default"} & said.keys():
        document.warn("a default length that is given as a ratio is not read", definition)
    new = _with_key(_with_clef(old, said), said, accidentals, definition, document)
    is_staff = definition.tag == "staffDef"
    label = said.get("label") or text_of(definition.find("label")) if is_staff else ""
    return replace(
        new,
        metre=_metre(said, old.metre),
        semitones=int(number(said.get("trans.semi"), definition, old.semitones)),
        label=label or old.label,
        length=said.get("dur.default", old.length),
        octave=said.get("oct.default", said.get("octave.default", old.octave)),
        pulses=said.get("ppq", old.pulses),
    )


def _attributes(sign: Element) -> dict[str, str]:
    """A sign's attributes, named as on a <staffDef>."""
    if prefix := SIGNS[sign.tag]:
        return {f"{prefix}.{name}": value for name, value in sign.attrib.items()}
    members = [_attributes(part) for part in edited(sign) if part.tag in SIGNS]
    if sign.tag == "clefGrp" or sign.get("func") == "interchanging" or len(members) < 2:
        return members[0] if members else {}
    metres = [metre for said in members if (metre := _metre(said, None))]
    if sign.get("func") != "mixed" or not metres:
        return {"meter.sym": "open"}  # The bars differ in length.
    unit = max(metre.unit for metre in metres)
    beats = sum(metre.beats * unit // metre.unit for metre in metres)
    return {"meter.count": str(beats), "meter.unit": str(unit)}


def _metre(said: Mapping[str, str], old: Metre | None) -> Metre | None:
    beats = re.findall(r"\d{1,3}", said.get("meter.count", ""), re.ASCII)
    unit = re.fullmatch(r"\d{1,3}", said.get("meter.unit", "").strip(), re.ASCII)
    if beats and unit:
        return checked_metre(sum(map(int, beats)), int(unit[0]), is_sign="meter.sym" in said)
    if "meter.sym" in said:
        return {"common": COMMON_TIME, "cut": CUT_TIME}.get(said["meter.sym"])
    if old and (beats or unit):
        return checked_metre(sum(map(int, beats)) or old.beats, int(unit[0]) if unit else old.unit)
    return old


def _with_clef(old: Settings, said: Mapping[str, str]) -> Settings:
    if not (shape := said.get("clef.shape")):
        return old
    octaves = OCTAVES.get(said.get("clef.dis", ""), 0)
    octaves *= 1 if said.get("clef.dis.place") == "above" else -1
    if shape == "GG":
        shape, octaves = "G", -1
    line = re.fullmatch("[1-5]", said.get("clef.line", ""))
    name = clef_name(shape, int(line[0]) if line else None, octaves)
    bottom = _CLEF_STEPS[shape] + 7 * octaves - 2 * (int(name[1]) - 1) if name else old.bottom_line
    return replace(old, clef=name, bottom_line=bottom, is_drum=shape == "perc")


def _with_key(
    old: Settings,
    said: Mapping[str, str],
    accidentals: list[Element],
    definition: Element,
    document: Document,
) -> Settings:
    text = said.get("key.sig", said.get("keysig", "")).strip()
    count = re.fullmatch(r"([0-9]|1[0-2])([sf]?)", text)
    listed = re.findall(r"([a-g])[0-9]([a-z0-9]*)", said.get("key.sig.mixed", ""))
    for accidental in accidentals:
        letter = accidental.get("pname", "").lower()
        if len(letter) != 1 or letter not in "abcdefg":
            step = old.bottom_line + int(number(accidental.get("loc"), accidental))
            letter = LETTERS[step % 7]
        listed.append((letter, accidental.get("accid", "")))
    if not (count or listed):
        if text:
            document.warn(Message("the key signature {!r} is not read", text[:20]), definition)
        return old
    signature = int(count[1]) * (-1 if count[2] == "f" else 1) if count else 0
    alterations: list[float] = [*signature_alterations(signature)]
    for letter, sign in listed:
        alterations[LETTERS.index(letter.upper())] = alteration_of(
            sign or "n", definition, document
        )
    # An unusual signature is stored as the usual one with the same balance of sharps and flats.
    whole = tuple(map(nearest_semitone, alterations))
    signature = _SIGNATURES.get(whole, max(-7, min(sum(whole), 7)))
    return replace(old, key=_key(old, signature, said), alterations=tuple(alterations))


def _key(old: Settings, signature: int, said: Mapping[str, str]) -> Key:
    mode, letter = said.get("key.mode", ""), said.get("key.pname", "")
    if re.fullmatch("[a-g]", letter):
        tonic = fifths_of(letter, _SEMITONES.get(said.get("key.accid", ""), 0))
        return Key(signature, tonic, mode if mode in MODES else "")
    if old.key and mode not in MODES and (not old.alterations or old.key.signature == signature):
        return old.key._replace(signature=signature)
    return Key.of_mode(signature, mode)
