"""The pitch of a MusicXML note. <alter> gives it, but some programs write only the signs."""

from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from itertools import islice
from xml.etree.ElementTree import Element

from tunesift.errors import InputError, Message
from tunesift.model.melody.pitch import (
    LETTERS,
    Key,
    natural_pitch,
    signature_alterations,
    steps_spanned,
)
from tunesift.readers.reading import Reading
from tunesift.readers.score import (
    STEMLESS,
    TIED,
    UNMARKED,
    Event,
    as_number,
    nearest_semitone,
    transposed,
)
from tunesift.readers.xml.accidentals import semitones_of
from tunesift.readers.xml.tree import line_of, number, text_of, whole_number

_SIGNATURES = {tuple(signature_alterations(fifths)): fifths for fifths in range(-7, 8)}


class Spelling(Enum):
    """What a note means that has neither <alter> nor <accidental>."""

    NATURAL = auto()  # As the standard says.
    DOUBTFUL = auto()  # The same, but the file does not show that its writer knew of <alter>.
    BY_SIGNS = auto()  # The key and the bar's earlier accidentals hold, as in print.

    @classmethod
    def of(cls, root: Element) -> "Spelling":
        if next(root.iter("alter"), None) is not None:
            return cls.NATURAL
        has_signs = any(_shown(sign) for sign in root.iter("accidental"))
        has_own_key = next(root.iter("key-step"), None) is not None
        return cls.BY_SIGNS if has_signs or has_own_key else cls.DOUBTFUL


@dataclass(slots=True)
class Pitches:
    """What bears on the pitches of one staff."""

    spelling: Spelling
    written_key: Key | None = None
    by_key: tuple[Fraction | int, ...] = (0,) * 7
    shift: tuple[int, int] = (0, 0)
    in_bar: dict[int, Fraction | int] = field(default_factory=dict)

    @property
    def key(self) -> Key | None:
        return self.written_key and self.written_key.transposed(*self.shift)

    def set_key(self, key: Element) -> None:
        signature = max(-12, min(12, whole_number(key, "fifths")))
        by_key: list[Fraction | int] = [*signature_alterations(signature)]
        letter = None
        for element in key:
            if element.tag == "key-step":
                letter = _letter(element)
            elif letter is not None and element.tag == "key-alter":
                by_key[letter] = number(element.text, element, 0)
            elif letter is not None and element.tag == "key-accidental":
                # The sign comes last and wins, since makam scores give <key-alter> in commas.
                by_key[letter] = _shown(element) or by_key[letter]
        if letter is not None:
            signature = _SIGNATURES.get(tuple(nearest_semitone(a) for a in by_key), 0)
        self.written_key = Key.of_mode(signature, text_of(key.find("mode")).lower())
        self.by_key = tuple(by_key)

    def set_transposition(self, transpose: Element) -> None:
        semitones, steps, octaves = (
            whole_number(transpose, name) for name in ("chromatic", "diatonic", "octave-change")
        )
        if not steps or abs(7 * semitones - 12 * steps) > 12:
            steps = steps_spanned(semitones)
        self.shift = semitones + 12 * octaves, steps + 7 * octaves

    def event(self, note: Element, pitch: Element, ticks: int, doubts: Reading) -> Event:
        letter = _letter(pitch.find("step"))
        step = 7 * (whole_number(pitch, "octave", None) + 1) + letter
        ties = {tie.get("type") for tie in (*note.iter("tie"), *note.iter("tied"))}
        flags = TIED if ties & {"start", "continue"} else 0
        alteration: Fraction | int = 0
        if alter := pitch.findtext("alter", "").strip():
            alteration = self._by_sign(note, step, number(alter, pitch))
        elif (sign := note.find("accidental")) is not None:
            if (shown := _shown(sign)) is None and text_of(sign):
                name = sign.get("smufl", text_of(sign))[:60]
                doubts.warn(
                    Message("an unknown accidental is read as a natural: {}", name), line_of(sign)
                )
            alteration = self.in_bar[step] = shown or 0
        elif self.spelling is Spelling.BY_SIGNS:
            alteration = self.in_bar.get(step, self.by_key[letter])
            flags |= UNMARKED
        elif ties & {"stop", "continue"}:
            flags |= UNMARKED
        elif self.spelling is Spelling.DOUBTFUL and self.in_bar.get(step, self.by_key[letter]):
            doubts.warn("no note has an <alter>, so the key signature alters none", line_of(note))
            self.spelling = Spelling.NATURAL
        flags |= STEMLESS if note.findtext("stem") == "none" else 0
        sounding = natural_pitch(step) + as_number(alteration)
        return transposed((sounding, step, ticks, flags, ()), *self.shift)

    def _by_sign(self, note: Element, step: int, alter: Fraction) -> Fraction | int:
        """An <alter>, or else the microtone that is printed, if a program has rounded it."""
        if (sign := note.find("accidental")) is not None:
            self.in_bar[step] = _shown(sign) or 0
        shown = self.in_bar.get(step, self.by_key[step % 7])
        is_rounded = shown.denominator > 1 and alter.denominator == 1
        return shown if is_rounded and nearest_semitone(shown) == alter else alter


def is_turkish(root: Element) -> bool:
    """Whether a score names its makam, or has a signature that counts commas."""
    signs = zip(root.iter("key-alter"), root.iter("key-accidental"), strict=False)
    return any(
        text_of(words).startswith("Makam:") for words in islice(root.iter("words"), 9)
    ) or any(
        (shown := _shown(sign)) and abs(number(alter.text, alter, 0)) >= 2 * abs(shown)
        for alter, sign in signs
    )


def _shown(accidental: Element) -> Fraction | None:
    named = semitones_of(text_of(accidental))
    return semitones_of(accidental.get("smufl", "")) if named is None else named


def _letter(step: Element | None) -> int:
    letter = text_of(step).upper()
    if len(letter) != 1 or letter not in LETTERS:
        tag = "step" if step is None else step.tag
        raise InputError(f"<{tag}> is {letter[:20]!r}, and should be one of A to G")
    return LETTERS.index(letter)
