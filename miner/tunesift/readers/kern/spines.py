"""The records of a Humdrum score, gathered into the bars of its staves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tunesift.errors import InputError, Message
from tunesift.model.melody.melody import Melody
from tunesift.readers.kern import tokens as kern
from tunesift.readers.kern.order import as_expanded, ending_labelled, in_playing_order
from tunesift.readers.kern.staff import Staff, set_staff
from tunesift.readers.leading_voice import choose_voice, top_layer
from tunesift.readers.marks import CODA, FERMATA, SEGNO, marks_in, placed
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading
from tunesift.readers.score import (
    OPENINGS,
    OPENS_PHRASE,
    STEMLESS,
    Bar,
    Event,
    flagged,
    number_bars,
    refuse_if_too_long,
    refuse_if_too_wide,
)
from tunesift.readers.underlay import sung, syllable

_WORD_SPINES = ("**text", "**silbe", "**lyrics", "**lyric", "**syl")


@dataclass(slots=True)
class _Spine:
    """A score's column. `events` are those since its staff last split, joined or ended a bar."""

    staff: Staff | None
    events: list[Event] = field(default_factory=list)
    waiting_marks: int = 0
    has_fermata: bool = False  # On its last note.
    singer: Staff | None = None  # Of a spine of words.

    def add(self, token: str, event: Event | None) -> None:
        marks = kern.phrase_marks(token)
        if event:
            self.has_fermata = ";" in token or (self.has_fermata and event[0] is None)
            marks, self.waiting_marks = marks | self.waiting_marks, 0
            self.events.append(flagged(event, marks) if marks else event)
        elif marks:
            # Whether a grace note begins a phrase or ends one, the next note begins one.
            self.waiting_marks = marks & OPENINGS or OPENS_PHRASE


class Spines:
    def __init__(self, reading: Reading, microtones: Mapping[str, float]) -> None:
        self._reading, self._microtones = reading, microtones
        self._untimed: InputError | None = None  # For the first note with no length.
        self._is_timed = False
        self._is_expanded = False
        self._spines: list[_Spine] = [_Spine(None)]
        self._staves: list[Staff] = []
        self._order: list[str] = []
        self._section = ""  # The last label that is no ending's.
        self._is_in_ending = False
        self._has_begun = False
        self._tokens = 0

    def record(self, tokens: list[str], line: int) -> None:
        if not self._has_begun:
            tokens = " ".join(tokens).split()
            self._spines, self._has_begun = [_Spine(None) for _ in tokens], True
        if len(tokens) != len(self._spines):
            tokens = self._realigned(tokens)
        self._tokens += len(tokens)
        refuse_if_too_long(self._tokens // 20)
        refuse_if_too_wide(len(tokens), len(self._staves) and len(self._staves[0].voice.bars))
        pairs = list(zip(self._spines, tokens, strict=True))
        if tokens[0].startswith("*"):
            self._interpret(pairs, line)
        elif tokens[0].startswith("="):
            self._bar_line(next((token for spine, token in pairs if spine.staff), tokens[0]))
        else:
            words = [(spine.singer, text) for spine, text in pairs if spine.singer]
            for spine, token in pairs:
                if spine.staff and token != ".":
                    verses = [text for singer, text in words if singer is spine.staff]
                    spine.add(token, self._event(token, verses, line))
                    if kern.is_doubtful(token):
                        self._reading.warn(
                            Message("{!r} has no pitch, and gives no note", token[:20]), line
                        )

    def _event(self, token: str, verses: list[str], line: int) -> Event | None:
        event = kern.event(token)
        if not event or event[0] is None:
            return event
        if not event[3] & STEMLESS:
            self._is_timed = True
        elif not self._untimed:
            self._untimed = InputError(f"the note {token[:20]!r} has no duration", line=line)
        if self._microtones:
            more = sum(semitones for sign, semitones in self._microtones.items() if sign in token)
            event = event[0] + more, *event[1:]
        own = [(verse, syllable(text)) for verse, text in enumerate(verses) if text != "."]
        return sung(event, own) if own else event

    def comment(self, line: str) -> None:
        if marks := kern.comment_marks(line):
            self._tokens += len(self._spines) + len(self._staves)
            refuse_if_too_long(self._tokens // 20)
            self._mark(marks)

    def _mark(self, marks: frozenset[str]) -> None:
        has_begun = any(spine.events for spine in self._spines) or any(
            staff.bar.events for staff in self._staves
        )
        for staff in self._staves:
            staff.bar.marks |= placed(marks, is_after_a_note=has_begun)

    def _realigned(self, tokens: list[str]) -> list[str]:
        """A line's cells, where an editor made tabs into spaces or dropped empty last cells."""
        spaced = re.split(r"\t| {2,}", "\t".join(tokens))
        if len(spaced) == len(self._spines):
            return spaced
        missing = self._spines[len(tokens) :]
        if missing and (tokens[0][0] == "=" or not any(spine.staff for spine in missing)):
            return tokens + ["."] * len(missing)
        raise InputError(
            f"the line has {len(tokens)} columns, but there are {len(self._spines)} spines"
        )

    def _gather(self, staves: list[Staff]) -> None:
        layers: dict[int, list[list[Event]]] = {id(staff): [] for staff in staves}
        for spine in self._spines:
            if spine.events and id(spine.staff) in layers:
                layers[id(spine.staff)].append(spine.events)
                spine.events = []
        for staff in staves:
            if not staff.bar.events:
                staff.bar.metre, staff.bar.key = staff.metre, staff.key
            staff.bar.events += top_layer(layers[id(staff)])

    def _end_bar(self) -> None:
        self._gather(self._staves)
        if any(staff.bar.events for staff in self._staves):
            for staff in self._staves:
                staff.voice.bars.append(staff.bar)
                staff.bar = Bar()
        else:
            # Between two bar lines, only a sign that is jumped to belongs with what follows.
            for staff in self._staves:
                if staff.bar.marks and staff.voice.bars:
                    staff.bar.hand_marks_back(staff.voice.bars[-1])

    def _bar_line(self, token: str) -> None:
        for spine in self._spines:
            if spine.staff and (spine.has_fermata or ";" in token):
                spine.staff.bar.marks |= {FERMATA}
                spine.has_fermata = False
        self._end_bar()
        number = kern.bar_number(token)
        for staff in self._staves:
            if staff.voice.bars and re.search(r":[|!]", token):
                staff.voice.bars[-1].passes = 2
            elif staff.voice.bars:
                if re.search(r"==|[|!]{2}", token):
                    staff.voice.bars[-1].closes_ending = staff.bar.opens_section = True
                if ":" not in token:
                    staff.voice.bars[-1].line = kern.bar_line(token) or staff.voice.bars[-1].line
            staff.bar.opens_repeat |= bool(re.search(r"[|!]:", token))
            staff.bar.number = staff.bar.number if number is None else number

    def _begin_section(self, label: str) -> None:
        self._end_bar()
        self._mark(marks_in(label) & {SEGNO, CODA})
        endings = ending_labelled(label, self._section)
        for staff in self._staves:
            staff.bar.section, staff.bar.endings = label, endings
            if self._is_in_ending and staff.voice.bars:
                staff.voice.bars[-1].closes_ending = True
        self._is_in_ending = bool(endings)
        if not endings:
            self._section = label

    def _give_words(self, pairs: list[tuple[_Spine, str]]) -> None:
        """Give words to the staff whose number they bear, or else to the nearest on their left."""
        staves = [(spine.staff, token) for spine, token in pairs if spine.staff]
        numbered = {token: staff for staff, token in staves if token.startswith("*staff")}
        left = staves[0][0] if staves else None
        for spine, token in pairs:
            left = spine.staff or left
            if token.lower() in _WORD_SPINES:
                spine.singer = left
            elif spine.singer:
                spine.singer = numbered.get(token, spine.singer)

    def _interpret(self, pairs: list[tuple[_Spine, str]], line: int) -> None:
        self._is_expanded |= any(token == "*thru" for _, token in pairs)
        label = next((token[2:] for _, token in pairs if token.startswith("*>")), "")
        if label.startswith("["):
            self._order = [name.strip() for name in label.strip("[]").split(",")]
        elif label and "[" not in label:
            self._begin_section(label)
        changing = {id(s.staff): s.staff for s, token in pairs if s.staff and token != "*"}
        self._gather(list(changing.values()))
        spines: list[_Spine] = []
        exchanged = []
        for place, (spine, token) in enumerate(pairs):
            if token == "**kern":
                refuse_if_too_wide(len(self._staves) + 1)
                spine.staff = Staff()
                self._staves.append(spine.staff)
            elif spine.staff and not set_staff(spine.staff, token):
                self._reading.warn(
                    Message("the interpretation {!r} is not followed", token[:30]), line
                )
            if token == "*x":
                exchanged.append(len(spines))
            if token != "*-" and not (token == "*v" and place and pairs[place - 1][1] == "*v"):
                spines.append(spine)
            if token in ("*^", "*+"):
                spines.append(_Spine(spine.staff if token == "*^" else None))
        self._give_words(pairs)
        if len(exchanged) == 2:
            first, second = exchanged
            spines[first], spines[second] = spines[second], spines[first]
        self._spines = spines

    def melody(self, wanted_voice: str | None) -> Melody:
        if not self._staves:
            raise InputError("has no **kern spine")
        if self._untimed and self._is_timed:
            raise self._untimed
        self._end_bar()
        bars = choose_voice([staff.voice for staff in self._staves], wanted_voice).bars
        for staff in self._staves:  # A tempo may stand in any one spine.
            for bar, other in zip(reversed(bars), reversed(staff.voice.bars), strict=False):
                bar.tempo = bar.tempo or other.tempo
        number_bars(bars)
        if self._is_expanded:
            return perform(as_expanded(bars))
        return perform(in_playing_order(bars, self._order, self._reading.warn))
