"""Humdrum files with `**kern` spines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from tunesift.errors import InputError
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import LETTERS, MIDDLE_C_STEP, MODES, Key, fifths_of, natural_pitch
from tunesift.model.tune import Tune
from tunesift.readers.phrase_marks import (
    CLOSES_ELIDED,
    CLOSES_PHRASE,
    OPENINGS,
    OPENS_ELIDED,
    OPENS_PHRASE,
)
from tunesift.readers.reading import MICROTONE, Reading, ReadOptions, collect_fields
from tunesift.readers.repeats import play_repeats, split_sections
from tunesift.readers.score import (
    TIED,
    WHOLE,
    Bar,
    Event,
    Voice,
    checked_metre,
    choose_voice,
    dotted,
    flagged,
    number_bars,
    perform,
    refuse_if_too_long,
    refuse_if_too_wide,
    scaled,
    top_layer,
)
from tunesift.readers.text import split_lines

_FIELD_NAMES = {"otl": "title", "agn": "genre", "are": "place", "com": "artist"}
_REFERENCE = re.compile(r"!!!\s?([^\s:!][^:]{0,40}):(.*)")
_PITCH = re.compile(r"([A-Ga-g])\1*")
_LENGTH = re.compile(r"(\d{1,6})(?:%(\d{1,6}))?", re.ASCII)
_METRE = re.compile(r"\*M(\d{1,3}(?:\+\d{1,3})*)/(\d{1,3})", re.ASCII)
_TONIC = re.compile(r"\*([A-Ga-g])([#-]?):([a-z]*)")
_DRUM = re.compile(r"\*(clefX|I(drum|bdrum|sdrum|tambn|cymb|perc)|ICperc)")
_BRACE = re.compile(r"&?[{}]")
_BRACE_FLAGS = {"{": OPENS_PHRASE, "}": CLOSES_PHRASE, "&{": OPENS_ELIDED, "&}": CLOSES_ELIDED}
_MODE_WORDS = {name[:3]: name for name in MODES}

Line = tuple[int, str]


def read_kern(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading()
    segments = list(_segments(split_lines(options.decode(data))))
    if not segments:
        raise InputError("has no **kern spine")
    for number, lines in enumerate(segments, 1):
        with reading.attempt(lines[0][0]):
            tune = _read_tune(lines, options, reading)
            reading.tunes.append(replace(tune, number=str(number) if segments[1:] else ""))
    return reading


def _segments(lines: list[str]) -> Iterator[list[Line]]:
    """Each piece of a file, with the reference records before and after it."""
    segment: list[Line] = []
    between: list[Line] = []
    is_open = False
    for number, raw in enumerate(lines, 1):
        line = raw.strip(" ").rstrip()
        is_heading = line.startswith("**") and all(t.startswith("**") for t in line.split())
        if is_heading and not (is_open and "**kern" not in line.split()):
            # A second piece's records begin at its first title or segment mark.
            starts = (
                n for n, (_, text) in enumerate(between) if re.match("!!!(!SEG|OTL|COM)", text)
            )
            cut = next(starts, len(between)) if segment else 0
            if segment:
                yield segment + between[:cut]
            segment, between, is_open = [*between[cut:], (number, line)], [], True
        elif line and (is_open or line.startswith("!!!")):
            (segment if is_open else between).append((number, line))
            is_open = is_open and not all(token == "*-" for token in line.split())
    if segment:
        yield segment + between


def _read_tune(lines: list[Line], options: ReadOptions, reading: Reading) -> Tune:
    score = _Score()
    references = []
    for number, line in lines:
        if reference := _REFERENCE.match(line):
            code = re.sub(r"@.*|\d+$", "", reference[1].strip().lower())
            references.append((_FIELD_NAMES.get(code, code), reference[2]))
            if code.startswith("rdf") and re.search("quarter.?tone|microton", reference[2], re.I):
                reading.warn(MICROTONE, number)
        elif not line.startswith("!"):
            try:
                score.record(re.split("\t+", line.strip()))
            except InputError as error:
                raise InputError(error.message, line=number) from None
    header = collect_fields(references)
    melody = score.melody(options.voice, reading)
    return Tune(header.get("title", ("",))[0], melody, header, line=lines[0][0])


@dataclass(slots=True)
class _Staff:
    voice: Voice = field(default_factory=lambda: Voice((), []))
    bar: Bar = field(default_factory=Bar)
    metre: Metre | None = None
    key: Key | None = None
    has_signature: bool = False


@dataclass(slots=True)
class _Spine:
    """`events` are those since the staff's spines last split, joined or passed a bar line."""

    staff: _Staff | None
    events: list[Event] = field(default_factory=list)
    waiting_marks: int = 0

    def add(self, token: str) -> None:
        event, marks = _event(token), _phrase_marks(token)
        if event:
            marks, self.waiting_marks = marks | self.waiting_marks, 0
            self.events.append(flagged(event, marks) if marks else event)
        elif marks:
            # Whether a grace note begins a phrase or ends one, the next note begins one.
            self.waiting_marks = marks & OPENINGS or OPENS_PHRASE


class _Score:
    def __init__(self) -> None:
        self._spines: list[_Spine] = [_Spine(None)]
        self._staves: list[_Staff] = []
        self._order: list[str] = []
        self._has_begun = False
        self._tokens = 0

    def record(self, tokens: list[str]) -> None:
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
            self._interpret(pairs)
        elif tokens[0].startswith("="):
            self._bar_line(next((token for spine, token in pairs if spine.staff), tokens[0]))
        else:
            for spine, token in pairs:
                if spine.staff:
                    spine.add(token)

    def _realigned(self, tokens: list[str]) -> list[str]:
        """Editors turn tabs into spaces, and drop the empty cells of lyrics at a line's end."""
        spaced = re.split(r"\t| {2,}", "\t".join(tokens))
        if len(spaced) == len(self._spines):
            return spaced
        missing = self._spines[len(tokens) :]
        if missing and (tokens[0][0] == "=" or not any(spine.staff for spine in missing)):
            return tokens + ["."] * len(missing)
        raise InputError(
            f"the line has {len(tokens)} columns, but there are {len(self._spines)} spines"
        )

    def _gather(self, staves: list[_Staff]) -> None:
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

    def _bar_line(self, token: str) -> None:
        self._end_bar()
        number = _LENGTH.search(token)
        for staff in self._staves:
            if staff.voice.bars and re.search(r":[|!]", token):
                staff.voice.bars[-1].passes = 2
            elif staff.voice.bars and re.search(r"==|[|!]{2}", token):
                staff.voice.bars[-1].closes_ending = staff.bar.opens_section = True
            staff.bar.opens_repeat |= bool(re.search(r"[|!]:", token))
            staff.bar.number = int(number[1]) if number else staff.bar.number

    def _interpret(self, pairs: list[tuple[_Spine, str]]) -> None:
        label = next((token[2:] for _, token in pairs if token.startswith("*>")), "")
        if label.startswith("["):
            self._order = [name.strip() for name in label.strip("[]").split(",")]
        elif label and "[" not in label:
            self._end_bar()
            for staff in self._staves:
                staff.bar.section = label
                if label in ("1", "2", "3"):
                    staff.bar.endings = frozenset([int(label)])
        changing = {id(s.staff): s.staff for s, token in pairs if s.staff and token != "*"}
        self._gather(list(changing.values()))
        spines: list[_Spine] = []
        exchanged = []
        for place, (spine, token) in enumerate(pairs):
            if token == "**kern":
                refuse_if_too_wide(len(self._staves) + 1)
                spine.staff = _Staff()
                self._staves.append(spine.staff)
            elif spine.staff:
                _set_staff(spine.staff, token)
            if token == "*x":
                exchanged.append(len(spines))
            if token != "*-" and not (token == "*v" and place and pairs[place - 1][1] == "*v"):
                spines.append(spine)
            if token in ("*^", "*+"):
                spines.append(_Spine(spine.staff if token == "*^" else None))
        if len(exchanged) == 2:
            first, second = exchanged
            spines[first], spines[second] = spines[second], spines[first]
        self._spines = spines

    def melody(self, wanted_voice: str | None, reading: Reading) -> Melody:
        if not self._staves:
            raise InputError("has no **kern spine")
        self._end_bar()
        bars = choose_voice([staff.voice for staff in self._staves], wanted_voice).bars
        number_bars(bars)
        opening, sections = split_sections(bars)
        if missing := sorted(set(self._order) - set(sections)):
            reading.warn(
                f"the expansion list names {missing[0]}, which marks no section; it is ignored"
            )
        if missing or not self._order:
            return perform(play_repeats(bars))
        if unplayed := sorted(set(sections) - set(self._order)):
            reading.warn(f"section {unplayed[0]} is left out, since the expansion list omits it")
        refuse_if_too_long(sum(len(sections[name]) for name in self._order))
        _mark_listed_endings(sections, self._order)
        return perform(opening + [bar for name in self._order for bar in sections[name]])


def _mark_listed_endings(sections: dict[str, list[Bar]], order: list[str]) -> None:
    """In an expansion list, A1 or 1 is an ending of the A before it. Any other is a section."""
    for bars in sections.values():
        bars[0].endings = frozenset()
    for before, name in pairwise(order):
        if re.fullmatch("[1-9]", name.removeprefix(before)) and not before.isdigit():
            sections[name][0].endings = frozenset([int(name[-1])])


def _set_staff(staff: _Staff, token: str) -> None:
    if metre := _METRE.match(token):
        staff.metre = checked_metre(sum(map(int, metre[1].split("+"))), int(metre[2]))
    elif token in ("*MX", "*M?"):
        staff.metre = None
    elif token.startswith("*k["):
        signature = max(-7, min(7, token.count("#") - token.count("-")))
        # A tonic that came before the first signature belongs with it; a later one is stale.
        is_same = staff.key and (not staff.has_signature or staff.key.signature == signature)
        staff.key = (
            staff.key._replace(signature=signature) if staff.key and is_same else Key(signature)
        )
        staff.has_signature = True
    elif named := _TONIC.match(token):
        tonic = fifths_of(named[1], {"#": 1, "-": -1, "": 0}[named[2]])
        mode = _MODE_WORDS.get(named[3][:3], "major" if named[1].isupper() else "minor")
        signature = (
            staff.key.signature if staff.key and staff.has_signature else tonic + MODES[mode]
        )
        staff.key = Key(signature, tonic, mode)
    elif _DRUM.match(token):
        staff.voice.is_drum = True
    elif re.match(r'\*I["a-z]', token) and len(staff.voice.names) < 4:
        staff.voice.names += (token[2:].lstrip('"'),)


@lru_cache(maxsize=8192)
def _phrase_marks(token: str) -> int:
    return sum({_BRACE_FLAGS[brace] for brace in _BRACE.findall(token)})


@lru_cache(maxsize=8192)
def _event(token: str) -> Event | None:
    """A token's top note or its rest. Later notes of a chord take the length of its first."""
    notes = [note for note in token.split() if "q" not in note.lower() and note != "."]
    length = next(filter(None, map(_LENGTH.search, notes)), None)
    if length is None:
        if any(_PITCH.search(note) for note in notes):
            raise InputError(f"the note {token[:20]!r} has no duration")
        return None
    if int(length[1]):
        ticks = scaled(WHOLE, int(length[2] or 1), int(length[1]))
    else:
        ticks = WHOLE * 2 ** len(length[1])
    ticks = dotted(ticks, length.string.count("."))
    sounding = []
    for note in notes:
        if (letters := _PITCH.search(note)) and "r" not in note:
            octaves = len(letters[0]) - 1 if letters[1].islower() else -len(letters[0])
            step = MIDDLE_C_STEP + LETTERS.index(letters[1].upper()) + 7 * octaves
            pitch = natural_pitch(step) + note.count("#") - note.count("-")
            sounding.append((pitch, step, ticks, TIED if "[" in note or "_" in note else 0))
    return max(sounding) if sounding else (None, 0, ticks, 0)
