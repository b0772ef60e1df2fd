"""The fields and music lines of one ABC tune, turned into its melody."""

import re

from tunesift.errors import Message
from tunesift.model.melody.melody import Melody
from tunesift.readers.abc import directions, fields
from tunesift.readers.abc.parts import in_playing_order
from tunesift.readers.abc.song_lines import SongLines
from tunesift.readers.abc.staff import Staff, parse_key, parse_staff, semitones
from tunesift.readers.abc.voice import IN_CHORD, NOTE, VoiceState
from tunesift.readers.leading_voice import choose_voice
from tunesift.readers.marks import CODA, FERMATA
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading
from tunesift.readers.score import Bar, Voice, number_bars, refuse_if_too_long, refuse_if_too_wide

_ENDING = r"\d{1,2}(?:[,-]\d{1,2}){0,16}"
_TOKEN = re.compile(
    "|".join(
        [
            NOTE,
            rf"(?:\[\||\.\|(?![|:\]])|:{{0,4}}\||::|:\])[|:\]]{{0,8}}(?:\[?{_ENDING})?",  # Bar line
            r'"[^"]*"?',  # Chord symbol or annotation
            r"\[[A-Za-z]:[^\]]*\]?",  # Inline field
            rf"\[{_ENDING}",
            r"\[[^\[\]|]*\][\d/]*",  # Chord
            r"\{[^{}|]*\}",  # Grace notes
            r"![^!|\[\]:\s]*!|![A-Z][.a-z]+[^!|\[\]]{0,20}!",  # Decoration
            r"[!+](?i:d\.[cs]\.|to|al|da|dal) [ A-Za-z]{3,16}[!+]",
            r"\+[^+|\s]*\+[\d/]*",  # Decoration or chord, in older ABC
            r"\(\d{1,2}(?::\d{0,2}){0,2}",  # Tuplet
            r"[zxZXy][\d/]*",
            r">{1,3}|<{1,3}",
            r"\(&|&\)|&{1,64}",  # Overlay
            r"\S",
        ]
    ),
    re.ASCII,
)
_NOTE_LETTERS = frozenset("ABCDEFGabcdefg")
# Decorations that may be redefined, line breaks, and characters that the standard reserves.
_SILENT = frozenset("HIJKLMNOPQRSTUVWYhijklmnopqrstuvwy.~$\\`#*;?@]\xa0\0\x1a")
_OLD_CHORD = re.compile(rf"\+(?!f+\+)((?:{NOTE}){{2,}})\+([\d/]*)")
_QUOTED = re.compile(r'"[^"]*"?|![^!]*!|\+[^+]*\+|\[[A-Za-z]:[^\]]*\]?')
_PART_NAME = re.compile(r"[a-z]", re.I)
_FIELDS_OF_NO_BEARING = frozenset("rE")
_WORD_OF_PROSE = re.compile(r"[h-tw]")


def is_prose(line: str) -> bool:
    """Whether a line is words typed among the music, whose letters would pass for notes."""
    if "|" in line:
        return False
    bare = _QUOTED.sub("", line) if _WORD_OF_PROSE.search(line) else ""
    return len(_WORD_OF_PROSE.findall(bare)) * 8 > len(bare)


class TuneMusic:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._defaults = VoiceState()
        self._declared: dict[str, list[Staff]] = {}
        self._voices: dict[str, VoiceState] = {}
        self._voice = self._defaults
        self._header_voice: str | None = None
        self._part_order: list[str] | None = None
        self._part_starts: list[tuple[int, str]] = []
        self._labelled_bars: list[int] = []
        self._song_lines = SongLines()
        self._header_tempo = ""
        self._tempos: dict[int, float] = {}  # By bar. One voice's holds for all.
        self._decorations = directions.SYMBOLS
        self._symbols = 0
        self._carried = ""
        self.in_header = True

    def field(self, letter: str, text: str, line: int) -> None:
        if letter == "V":
            self._voice_field(text, line)
        elif letter == "I":
            self._instruction(text, line)
        elif letter == "P":
            self._part(text)
        elif letter == "K":
            self._key(text, line)
        elif letter == "L" and text:
            self._voice.unit = fields.parse_unit(text)
        elif letter == "M":
            self._voice.metre = fields.parse_metre(text)
            self._voice.stamp_bar()
            if not self._voice.metre and not re.match(r"$|none|fre[ei]", text, re.I):
                self._reading.warn(
                    Message("the metre {!r} is not known; it is read as free", text[:20]), line
                )
        elif letter == "Q":
            self._tempo(text)
        elif letter in "w+":
            self._voice.sing(text, is_continued=letter == "+")
        elif letter == "U":
            self._decorations = self._decorations | directions.defined_symbol(text)
        elif letter not in _FIELDS_OF_NO_BEARING and _may_change_melody(letter, text):
            self._reading.warn(
                Message("the field {!r} is not followed", f"{letter}:{text[:30]}"), line
            )

    def _tempo(self, text: str) -> None:
        if self.in_header:
            self._header_tempo = text  # It may count unit lengths, which are not yet known.
        elif tempo := fields.parse_tempo(text, self._voice.unit):
            self._tempos[len(self._voice.bars)] = tempo

    def _check(self, staff: Staff, line: int) -> Staff:
        for setting in staff.unread:
            self._reading.warn(Message("the setting {!r} is not followed", setting[:30]), line)
        return staff

    def _key(self, text: str, line: int) -> None:
        staff = self._check(parse_key(text), line)
        if staff.unknown:
            self._reading.warn(
                Message("{!r} after the key is ignored", " ".join(staff.unknown)), line
            )
        self._voice.set_staff(staff)
        if self.in_header:
            self.in_header = False
            self._select(next(iter(self._declared), "1"))
            self._tempo(self._header_tempo)

    def _voice_field(self, text: str, line: int) -> None:
        name, settings, *_ = *text.split(maxsplit=1), "", ""
        staff = self._check(parse_staff(settings), line)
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

    def _instruction(self, text: str, line: int) -> None:
        match words := text.lower().split():
            case ["propagate-accidentals", "not" | "octave" | "pitch" as scope, *_]:
                for voice in (self._defaults, *self._voices.values()):
                    voice.propagation = scope
            case ["midi", "transpose", number, *_]:
                self._set_staff(Staff(sound=semitones(number)))
            case ["midi", "rtranspose", number, *_]:
                more, sound = semitones(number) or (0, 0), self._voice.sound
                self._set_staff(Staff(sound=(sound[0] + more[0], sound[1] + more[1])))
            case ["midi", "nobarlines"]:
                self._instruction("propagate-accidentals not", line)
            case ["sound" | "shift" | "clef" as name, _, *_]:
                self._set_staff(self._check(parse_staff(f"{name}={text.split()[1]}"), line))
            case [setting, *_] if setting.startswith("octave"):
                self._set_staff(self._check(parse_staff(text), line))
            case ["midi", "channel", "10", *_]:
                if not self.in_header:
                    self._voice.is_drum = True
                elif self._header_voice is not None:
                    self._declared[self._header_voice].append(Staff(is_drum=True))
            case _ if directions.UNFOLLOWED_INSTRUCTION.match(" ".join(words)):
                self._reading.warn(Message("the directive {!r} is not followed", text[:30]), line)

    def _set_staff(self, staff: Staff) -> None:
        if self.in_header and self._header_voice is not None:
            self._declared[self._header_voice].append(staff)
        else:
            self._voice.set_staff(staff)

    def _part(self, text: str) -> None:
        if self.in_header:
            self._part_order = fields.parse_part_order(text)
        elif marks := directions.part_marks(text):
            self._voice.mark(marks)
            if CODA in marks:
                self._labelled_bars.append(len(self._voice.bars) + bool(self._voice.bar.events))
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
        self._song_lines.add(text, len(voice.bars), len(voice.bar.events))
        for token in tokens:
            first = token[0]
            if first in _NOTE_LETTERS:
                voice.note(token)
            elif first == "|":
                voice.bar_line(token)
            elif first in self._decorations:
                self._decorate(self._decorations[first], line)
            elif token not in _SILENT and first != "y":
                self._symbol(token, line)
                voice = self._voice
        voice.settle_marks()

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
        elif token == "(":
            voice.open_slur()
        elif token == ")":
            voice.close_slur()
        elif first in "zx":
            voice.rest(rest)
        elif first in "<>":
            voice.broken_rhythm(token)
        elif first in "ZX":
            voice.bars_of_rest(fields.parse_ratio(rest)[0])
        elif first == '"':
            self._annotate(rest.removesuffix('"'))
        elif token == "(&":
            voice.open_overlay()
        elif token == "&)":
            voice.close_overlay()
        elif first == "&":
            voice.overlay(len(token))
        elif first in "!+":
            if chord := _OLD_CHORD.fullmatch(token):
                voice.chord(chord[1], chord[2])
            else:
                self._decorate(token[1:-1], line)
        elif token == ":" and not voice.bar.events:  # `|:`, divided by a line break.
            voice.bar_line("|:")
        elif token == "2" and voice.bars and voice.bars[-1].passes and not voice.bar.events:
            voice.ending(token)
        elif not rest:
            self._reading.warn(Message("a stray {!r} is ignored", token), line)
        elif first in "^_=":
            voice.note(token)
        elif first == "(":
            voice.tuplet(token)
        elif first in ":." or token.startswith("[|"):
            voice.bar_line(token)
        elif first == "[":
            self._bracket(rest, line)

    def _decorate(self, name: str, line: int) -> None:
        if name in directions.BREATHS:
            self._voice.awaits_breath = True
        elif marks := directions.decoration_marks(name):
            self._voice.mark(marks)
        elif directions.OCTAVE_LINE.match(name):
            self._reading.warn(Message("the octave line {!r} is not played", name[:-1]), line)

    def _annotate(self, text: str) -> None:
        if marks := directions.annotation_marks(text):
            self._voice.mark(marks)

    def _bracket(self, inside: str, line: int) -> None:
        if inside[1:2] == ":":
            self.field(inside[0], inside[2:].rstrip("]").strip(), line)
        elif inside[0].isdigit() and "]" not in inside:
            self._voice.ending(inside)
        else:
            notes, _, length = inside.partition("]")
            for sign in IN_CHORD.findall(notes):
                if sign[0] == '"':
                    self._annotate(sign[1:-1])
                elif sign[0] != "{":
                    self._decorate(sign[1:-1], line)
            self._voice.chord(notes, length)

    def melody(self, wanted_voice: str | None, line: int) -> Melody:
        self.music("", line)
        for state in self._voices.values():
            state.finish()
        voices = [
            Voice((name, state.name) if state.name else (name,), state.bars, state.is_drum)
            for name, state in self._voices.items()
            if state.bars
        ]
        bars = choose_voice(voices, wanted_voice).bars
        self._share_signs(bars)
        if len(voices) == 1:
            bars = self._song_lines.applied(bars)
        number_bars(bars)
        return perform(
            in_playing_order(bars, self._part_order, lambda doubt: self._reading.warn(doubt, line))
        )

    def _share_signs(self, bars: list[Bar]) -> None:
        """Give these bars the parts, tempos and jumps of all voices, since one holds for all."""
        for index in self._labelled_bars:
            if index < len(bars):
                bars[index].opens_section = True
        for index, tempo in self._tempos.items():
            if index < len(bars):
                bars[index].tempo = tempo
        if len(self._voices) > 1:
            marked = {bar.section for bar in bars}
            for index, name in self._part_starts:
                if name not in marked and index < len(bars):
                    bars[index].section = name
            for voice in self._voices.values():
                if len(voice.bars) == len(bars):
                    for bar, other in zip(bars, voice.bars, strict=True):
                        bar.marks |= other.marks


def _may_change_melody(letter: str, text: str) -> bool:
    """Whether a field that is not read might change the notes or their order."""
    if letter == "m":
        return not directions.ORNAMENT_MACRO.match(text)
    if letter == "s":
        signs = (directions.annotation_marks(sign[1:-1]) for sign in IN_CHORD.findall(text))
        return any(marks - {FERMATA} for marks in signs)
    return "|" in text
