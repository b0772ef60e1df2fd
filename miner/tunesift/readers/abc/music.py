"""The fields and music lines of one ABC tune, turned into its melody."""

import re

from tunesift.model.melody.melody import Melody
from tunesift.readers.abc import fields
from tunesift.readers.abc.voice import NOTE, VoiceState
from tunesift.readers.phrase_marks import OPENS_PHRASE
from tunesift.readers.reading import MICROTONE, Reading
from tunesift.readers.repeats import play_parts, play_repeats, split_sections
from tunesift.readers.score import (
    Bar,
    Event,
    Voice,
    choose_voice,
    flagged,
    number_bars,
    perform,
    refuse_if_too_long,
    refuse_if_too_wide,
)

_ENDING = r"\d{1,2}(?:[,-]\d{1,2}){0,16}"
_TOKEN = re.compile(
    "|".join(
        [
            NOTE,
            rf"(?:\[\||:{{0,4}}\||::|:\])[|:\]]{{0,8}}(?:\[?{_ENDING})?",  # Bar line
            r'"[^"]*"?',  # Chord symbol or annotation
            r"\[[A-Za-z]:[^\]]*\]?",  # Inline field
            rf"\[{_ENDING}",
            r"\[[^\[\]|]*\][\d/]*",  # Chord
            r"\{[^{}|]*\}",  # Grace notes
            r"![^!|\[\]:\s]*!|![A-Z][.a-z]+[^!|\[\]]{0,20}!",  # Decoration
            r"\+[^+|\s]*\+[\d/]*",  # Decoration or chord, in older ABC
            r"\(\d{1,2}(?::\d{0,2}){0,2}",  # Tuplet
            r"[zxZXy][\d/]*",
            r">{1,3}|<{1,3}",
            r"[^\s()]",
        ]
    ),
    re.ASCII,
)
_NOTE_LETTERS = frozenset("ABCDEFGabcdefg")
# Decorations that may be redefined, line breaks, and characters that the standard reserves.
_SILENT = frozenset('HIJKLMNOPQRSTUVWYhijklmnopqrstuvwy.~"$\\`#*;?@]\xa0\0\x1a')
_OLD_CHORD = re.compile(rf"\+(?!f+\+)((?:{NOTE}){{2,}})\+([\d/]*)")
_MICROTONE = re.compile(r"[_^][\d/]+[A-Ga-g]")
_QUOTED = re.compile(r'"[^"]*"?|![^!]*!|\+[^+]*\+|\[[A-Za-z]:[^\]]*\]?')
_BREATHS = frozenset(("breath", "shortphrase", "mediumphrase", "longphrase"))
# As converted from EsAC, where a line is a phrase: bare notes, and no bar line at either end.
_PHRASE_LINE = re.compile(r"(?!\|)(?!.*\|\|)[A-Ga-gz^_=,'\d/() |-]+(?<!\|)", re.ASCII)
# `P:` is also used to print directions over the staff.
_PART_NAME = re.compile(r"(?!fine|d\.? ?[cs]\b|da capo|dal segno)[a-z]", re.I)
_WORD_OF_PROSE = re.compile(r"[h-tw]")


def is_prose(line: str) -> bool:
    """Words that were typed among the music. Their letters would pass for notes."""
    if "|" in line:
        return False
    bare = _QUOTED.sub("", line) if _WORD_OF_PROSE.search(line) else ""
    return len(_WORD_OF_PROSE.findall(bare)) * 8 > len(bare)


class TuneMusic:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._defaults = VoiceState()
        self._declared: dict[str, list[fields.Staff]] = {}
        self._voices: dict[str, VoiceState] = {}
        self._voice = self._defaults
        self._header_voice: str | None = None
        self._part_order: list[str] | None = None
        self._part_starts: list[tuple[int, str]] = []
        self._labelled_bars: list[int] = []
        # Where each line's first event goes; None once a line is unlike a phrase.
        self._line_starts: list[tuple[list[Event], int]] | None = []
        self._symbols = 0
        self._carried = ""
        self.in_header = True

    def field(self, letter: str, text: str, line: int) -> None:
        if letter == "V":
            self._voice_field(text)
        elif letter == "I":
            self._instruction(text.lower().split())
        elif letter == "P":
            self._part(text)
        elif letter == "K":
            self._key(text, line)
        elif letter == "L" and text:
            self._voice.unit = fields.parse_unit(text)
        elif letter == "M":
            self._voice.metre = fields.parse_metre(text)
            self._voice.stamp_bar()

    def _key(self, text: str, line: int) -> None:
        staff = fields.parse_key(text)
        if staff.has_microtone:
            self._reading.warn(MICROTONE, line)
        if staff.unknown:
            self._reading.warn(f"{' '.join(staff.unknown)!r} after the key is ignored", line)
        self._voice.set_staff(staff)
        if self.in_header:
            self.in_header = False
            self._select(next(iter(self._declared), "1"))

    def _voice_field(self, text: str) -> None:
        name, _, settings = text.partition(" ")
        staff = fields.parse_staff(settings)
        if self.in_header:
            self._declared.setdefault(name, []).append(staff)
            self._header_voice = name
        else:
            self._select(name)
            self._voice.set_staff(staff)

    def _select(self, name: str) -> None:
        if name not in self._voices:
            refuse_if_too_wide(len(self._voices) + 1)
            self._voices[name] = self._defaults.fresh_copy()
            for staff in self._declared.get(name, ()):
                self._voices[name].set_staff(staff)
        self._voice = self._voices[name]

    def _instruction(self, words: list[str]) -> None:
        match words:
            case ["propagate-accidentals", "not" | "octave" | "pitch" as scope, *_]:
                for voice in (self._defaults, *self._voices.values()):
                    voice.propagation = scope
            case ["midi", "transpose", semitones, *_]:
                self._voice.set_staff(fields.Staff(transpose=fields.whole_number(semitones)))
            case ["midi", "channel", "10", *_]:
                if not self.in_header:
                    self._voice.is_drum = True
                elif self._header_voice is not None:
                    self._declared[self._header_voice].append(fields.Staff(is_drum=True))

    def _part(self, text: str) -> None:
        if self.in_header:
            self._part_order = fields.parse_part_order(text)
        elif self._part_order and re.match(r"[A-Z](?![A-Za-z])", text):
            self._voice.begin_part(text[0])
            # A part is marked in one voice and holds for all.
            self._part_starts.append((len(self._voice.bars), text[0]))
        elif _PART_NAME.match(text):
            self._labelled_bars.append(len(self._voice.bars) + bool(self._voice.bar.events))

    def music(self, text: str, line: int) -> None:
        if "=" in text:
            text = self._unquoted(text)
        elif self._carried:
            text, self._carried = self._carried + text, ""
        tokens = _TOKEN.findall(text)
        self._symbols += len(tokens)
        refuse_if_too_long(self._symbols // 10)
        voice = self._voice
        if self._line_starts is not None and text:
            # Only a tune that begins on the downbeat has a bar line before a line's notes.
            if _PHRASE_LINE.fullmatch(text if self._line_starts else text.removeprefix("|")):
                self._line_starts.append((voice.bar.events, len(voice.bar.events)))
            else:
                self._line_starts = None
        for token in tokens:
            first = token[0]
            if first in _NOTE_LETTERS:
                voice.note(token)
            elif first == "|":
                voice.bar_line(token)
            elif first not in _SILENT:
                self._symbol(token, line)
                voice = self._voice

    def _unquoted(self, text: str) -> str:
        """Undo e-mail's quoted-printable form, in which `=3Df` would pass for a D and an f."""
        whole = self._carried + text.removesuffix("=").replace("=20", " ").replace("=3D", "=")
        self._carried = whole if text.endswith("=") and len(whole) < 1000 else ""
        return "" if self._carried else whole

    def _symbol(self, token: str, line: int) -> None:
        voice = self._voice
        first, rest = token[0], token[1:]
        if first == "-":
            voice.tie()
        elif first in "zx":
            voice.rest(rest)
        elif first in "<>":
            voice.broken_rhythm(token)
        elif first in "ZX":
            voice.bars_of_rest(fields.parse_ratio(rest)[0])
        elif first == "&":
            voice.overlay()
        elif first in "!+":
            if token[1:-1] in _BREATHS:
                voice.awaits_breath = True
            elif chord := _OLD_CHORD.fullmatch(token):
                voice.chord(chord[1], chord[2])
        elif token == ":" and not voice.bar.events:  # `|:`, divided by a line break.
            voice.bar_line("|:")
        elif token == "2" and voice.bars and voice.bars[-1].passes and not voice.bar.events:
            voice.ending(token)
        elif not rest:
            self._reading.warn(f"a stray {token!r} is ignored", line)
        elif first in "^_=":
            self._warn_of_microtone(token, line)
            voice.note(token)
        elif first == "(":
            voice.tuplet(token)
        elif first == ":" or token.startswith("[|"):
            voice.bar_line(token)
        elif first == "[":
            self._bracket(rest, line)

    def _bracket(self, inside: str, line: int) -> None:
        if inside[1:2] == ":":
            self.field(inside[0], inside[2:].rstrip("]").strip(), line)
        elif inside[0].isdigit() and "]" not in inside:
            self._voice.ending(inside)
        else:
            notes, _, length = inside.partition("]")
            self._warn_of_microtone(notes, line)
            self._voice.chord(notes, length)

    def _warn_of_microtone(self, notes: str, line: int) -> None:
        if _MICROTONE.search(notes):
            self._reading.warn(MICROTONE, line)

    def melody(self, wanted_voice: str | None, line: int) -> Melody:
        self.music("", line)
        for state in self._voices.values():
            state.end_bar()
        voices = [
            Voice((name, state.name) if state.name else (name,), state.bars, state.is_drum)
            for name, state in self._voices.items()
            if state.bars
        ]
        bars = choose_voice(voices, wanted_voice).bars
        number_bars(bars)
        for index in self._labelled_bars:
            if index < len(bars):
                bars[index].opens_section = True
        if self._line_starts and self._line_starts[1:] and len(voices) == 1:
            for events, first in self._line_starts:
                if first < len(events):
                    events[first] = flagged(events[first], OPENS_PHRASE)
        return perform(self._in_playing_order(bars, line))

    def _in_playing_order(self, bars: list[Bar], line: int) -> list[Bar]:
        if not self._part_order:
            return play_repeats(bars)
        if len(self._voices) > 1:
            marked = {bar.section for bar in bars}
            for index, name in self._part_starts:
                if name not in marked and index < len(bars):
                    bars[index].section = name
        opening, parts = split_sections(bars)
        missing = sorted(set(self._part_order) - set(parts))
        if missing == [self._part_order[0]] and opening and parts:
            return play_parts([], {missing[0]: opening, **parts}, self._part_order)
        if missing:
            self._reading.warn(
                f"P: orders part {missing[0]}, which is not marked; the tune is played as written",
                line,
            )
            return play_repeats(bars)
        return play_parts(opening, parts, self._part_order)
