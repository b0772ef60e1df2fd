"""The sounding pitch of a MuseScore note.

<pitch> is at concert pitch already, but leaves out an ottava and any accidental other than the
usual sharps and flats.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from xml.etree.ElementTree import Element

from tunesift.errors import Message
from tunesift.model.melody.pitch import natural_pitch, spelt_step
from tunesift.readers.musescore.signs import far_end
from tunesift.readers.reading import Reading
from tunesift.readers.score import TIED, UNMARKED, Event, as_number
from tunesift.readers.xml.accidentals import semitones_of
from tunesift.readers.xml.tree import line_of, number, text_of, whole_number

_TPC_OF_C = 14  # A "tonal pitch class" counts fifths.
_OTTAVAS = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2, "22ma": 3, "22mb": -3}
_OTTAVAS |= {str(place): octaves for place, octaves in enumerate(_OTTAVAS.values())}
_MOST_CENTS_OF_A_TEMPERAMENT = 20
_TOP_LINE = 3  # F.


class Ottavas:
    """The octave lines of one staff. One in any voice moves the whole staff."""

    def __init__(self) -> None:
        self._coming: dict[int, list[tuple[int, bool, int]]] = defaultdict(list)
        self._changes = [(0, False, 0)]

    def add(self, spanner: Element, index: int, tick: int) -> None:
        """Note a line. A <Spanner> says where it ends; a bare <Ottava> lasts to an <endOttava>."""
        ottava, end = next(spanner.iter("Ottava"), None), far_end(spanner, index, tick)
        if spanner.tag == "endOttava":
            self._coming[index].append((tick, False, 0))
        elif ottava is not None and (ottava is spanner or (end and end > (index, tick))):
            octaves = _OTTAVAS.get(text_of(ottava.find("subtype")), 1)
            self._coming[index].append((tick, True, octaves))
            if end:
                self._coming[end[0]].append((max(0, end[1]), False, 0))

    def enter(self, index: int) -> None:
        """Go on to a measure, once the lines that begin in it are added."""
        self._changes = [(-1, False, self._changes[-1][2]), *sorted(self._coming.pop(index, ()))]

    def at(self, tick: int) -> int:
        return self._changes[bisect_right(self._changes, tick, key=lambda c: c[0]) - 1][2]


def event_of(
    note: Element,
    ticks: int,
    in_bar: dict[int, Fraction],
    in_key: Mapping[int, Fraction],
    doubts: Reading,
) -> Event:
    """A note as it sounds. Updates `in_bar`, what the bar's unusual accidentals add to steps.
    `in_key` has what those of the signature add to letters."""
    pitch = whole_number(note, "pitch", None)
    step = _step(pitch, whole_number(note, "tpc", -99) - _TPC_OF_C)
    flags = TIED if _is_tied_on(note) else 0
    if (sign := note.find("Accidental")) is not None:
        name = text_of(sign.find("subtype"))
        shown = semitones_of(name)
        if shown is None:
            doubts.warn(
                Message("an unknown accidental is read as a natural: {}", name[:60]), line_of(sign)
            )
        written = whole_number(note, "tpc2", whole_number(note, "tpc")) - _TPC_OF_C
        # Under an unusual accidental, the note is stored as a natural.
        in_bar[step] = shown if shown and -1 <= written <= 5 else Fraction(0)
    elif note.find("Spanner[@type='Tie']/prev") is not None:
        flags |= UNMARKED
    extra = in_bar.get(step, in_key.get(step % 7) if pitch == natural_pitch(step) else None)
    # Arab music writes a quarter tone with a sign that means four commas in Turkey.
    if abs(tuning := _detuning(note)) == Fraction(1, 2) or not extra:
        extra = tuning
    return pitch + as_number(extra), step, ticks, flags, ()


def key_microtones(key: Element, signature: int) -> dict[int, Fraction]:
    """What a custom key signature's unusual signs add to each letter, C being 0. MuseScore 4 gives
    a sign's degree in the key, and earlier versions its height on a treble staff."""
    found = {}
    for sign in (*key.findall("CustDef"), *key.findall("KeySym")):
        shown, place = semitones_of(text_of(sign.find("sym"))), sign.find("def")
        if place is not None:
            letter = int(number(place.get("degree"), place, 0)) + 4 * signature
        elif (place := sign.find("pos")) is not None:
            letter = _TOP_LINE - round(2 * number(place.get("y"), place, 0))
        if place is not None and shown and shown.denominator > 1:
            found[letter % 7] = shown
    return found


def _step(pitch: int, fifths: int) -> int:
    alteration = (fifths + 1) // 7
    step = (pitch - alteration) // 12 * 7 + fifths * 4 % 7
    is_right = abs(alteration) <= 3 and natural_pitch(step) + alteration == pitch
    return step if is_right else spelt_step(pitch, 0)


def _is_tied_on(note: Element) -> bool:
    """Whether a note is tied to the next. A partial tie leads over a repeat sign or a jump."""
    partial = (tie.findtext("partialSpannerDirection") for tie in note.findall("PartialTie"))
    has_partial = any(direction != "incoming" for direction in partial)
    return has_partial or any(
        line.get("type") == "Tie" and line.find("next") is not None
        for line in note.findall("Spanner")
    )


def _detuning(note: Element) -> Fraction:
    whole_cents = text_of(note.find("tuning")).partition(".")[0]
    digits = whole_cents.removeprefix("-")
    cents = int(whole_cents) if digits.isdecimal() and len(digits) < 5 else 0
    return Fraction(cents if abs(cents) > _MOST_CENTS_OF_A_TEMPERAMENT else 0, 100)
