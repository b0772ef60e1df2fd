"""EsAC, the Essen Associative Code: records of `KEY[...]` and `MEL[...]` fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tunesift.errors import InputError, blaming
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import (
    LETTERS,
    MIDDLE_C_STEP,
    Key,
    fifths_of,
    natural_pitch,
    signature_alterations,
)
from tunesift.model.tune import Tune
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading, ReadOptions, collect_fields, plain_line
from tunesift.readers.score import (
    OPENS_PHRASE,
    TIED,
    WHOLE,
    Bar,
    Event,
    bar_ticks,
    checked_metre,
    dotted,
    flagged,
    number_bars,
    refuse_if_too_long,
    scaled,
    ticks_of,
)
from tunesift.readers.text import split_lines

_FIELD_NAMES = {"CUT": "title", "REG": "place", "FCT": "genre", "FKT": "genre"}
_FIELD = re.compile(r"\s*([A-Za-z]{3}) ?\[(.*)")
_KEY = re.compile(r"(\S*?)[\s.]*(\d{1,2})\s+([A-Ha-h])([#b]?)(?![a-z])([^%]*)", re.ASCII)
_TOKEN = re.compile(r"[+-]{0,4}[0-7x^][#b]{0,2}_*\.*|\S")


@dataclass(slots=True)
class _Record:
    """One tune's fields, each with its numbered lines. An unclosed field ends at the next."""

    line: int
    fields: list[tuple[str, list[tuple[int, str]]]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    def lines(self, wanted: str) -> list[tuple[int, str]]:
        return [line for name, lines in self.fields if name == wanted for line in lines]


def read_esac(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading(source="EsAC")
    for record in _records(split_lines(options.decode(data))):
        if record.names & {"KEY", "MEL"}:
            with reading.attempt(record.line):
                reading.tunes.append(_read_tune(record, reading))
    if not (reading.tunes or reading.skipped):
        raise InputError("holds no EsAC record; a record has KEY[...] and MEL[...] fields")
    return reading


def _records(lines: list[str]) -> Iterator[_Record]:
    record = _Record(1)
    is_open = after_blank = False
    heading = ""
    for number, line in enumerate(lines, 1):
        if match := _FIELD.match(line):
            name = match[1].upper()
            has_ended = "MEL" in record.names and (heading or name in ("CUT", "KEY"))
            if has_ended or not record.names:
                yield record
                record = _Record(number, [("collection", [(number, heading.removeprefix("F["))])])
            record.fields.append((name, []))
            record.names.add(name)
            line, heading, is_open = match[2], "", True
        elif line.strip() and after_blank and not line[0].isspace():
            heading, is_open = line.strip(), False
        after_blank = not line.strip()
        if is_open and not after_blank:
            text = line.rstrip().removesuffix(">>").rstrip()
            record.fields[-1][1].append((number, text.removesuffix("]")))
            is_open = not text.endswith("]")
    yield record


def _read_tune(record: _Record, reading: Reading) -> Tune:
    for needed in ("KEY", "MEL"):
        if not record.lines(needed):
            raise InputError(f"the record has no {needed}[...] field")
    line, text = record.lines("KEY")[0]
    key = _KEY.match(text.strip()[:200])
    if not key:
        raise InputError(f"KEY[{text[:40]}] should give id, unit, tonic and metre", line=line)
    letter = key[3].upper().replace("H", "B")
    tonic = fifths_of(letter, {"#": 1, "b": -1, "": 0}[key[4]])
    signs = re.findall(r"(\d{1,2})/(\d{1,2})", key[5], re.ASCII)
    metres = [metre for beats, unit in signs if (metre := checked_metre(int(beats), int(unit)))]
    with blaming(line=line):
        phrases = _phrases(record, scaled(WHOLE, 1, int(key[2])), letter, tonic, reading)
    bars = _bars(phrases, [] if "FREI" in key[5].upper() else metres, Key(tonic, tonic))
    number_bars(bars)
    texts = [
        (_FIELD_NAMES.get(name, name.lower()), " ".join(text for _, text in lines))
        for name, lines in record.fields
        if name not in ("KEY", "MEL")
    ]
    header = collect_fields(texts)
    title = next((plain_line(text) for _, text in record.lines("CUT") if "title" in header), "")
    return Tune(title, perform(bars), header, number=plain_line(key[1]), line=record.line)


def _phrases(
    record: _Record, unit: int, letter: str, tonic: int, reading: Reading
) -> list[list[list[Event]]]:
    """The events of each bar of each phrase. A line is a phrase; two blanks are a bar line."""
    phrases = []
    latest: list[Event] = []
    in_triplet = False
    count = 0
    for number, line in record.lines("MEL"):
        melody, ends, _ = line.partition("//")
        phrase: list[list[Event]] = []
        for bar in re.split(r"\s{2,}|\t", melody.strip()):
            phrase.append([])
            for token in _TOKEN.findall(bar):
                if token in ("(", ")"):
                    in_triplet = token == "("
                    continue
                try:  # `blaming` would slow every note.
                    event = _event(token, unit, in_triplet, letter, tonic)
                except InputError as error:
                    raise InputError(error.message, line=number) from None
                if "x" in token:
                    reading.warn("notes of no pitch (x) are read as rests", number)
                if "^" in token and latest:
                    pitch, step, ticks, *_ = latest[-1]
                    latest[-1], event = (
                        (pitch, step, ticks, TIED, ()),
                        (pitch, step, event[2], 0, ()),
                    )
                latest = phrase[-1]
                latest.append(event)
                count += 1
                refuse_if_too_long(count)
        phrases.append([bar for bar in phrase if bar])
        if ends:
            break
    return phrases


@lru_cache(maxsize=8192)
def _event(token: str, unit: int, in_triplet: bool, letter: str, tonic: int) -> Event:
    sign = token.lstrip("+-")[:1]
    if not sign or sign not in "01234567x^":
        raise InputError(f"{token!r} has no meaning in an EsAC melody")
    ticks = dotted(scaled(unit, 2 ** min(token.count("_"), 40), 1), token.count("."))
    ticks = scaled(ticks, 2, 3) if in_triplet else ticks
    if sign in "0x^":
        return None, 0, ticks, 0, ()
    octaves = token.count("+") - token.count("-")
    step = MIDDLE_C_STEP + LETTERS.index(letter) + int(sign) - 1 + 7 * octaves
    alteration = signature_alterations(tonic)[step % 7] + token.count("#") - token.count("b")
    return natural_pitch(step) + alteration, step, ticks, 0, ()


def _bars(phrases: list[list[list[Event]]], metres: list[Metre], key: Key) -> list[Bar]:
    """The phrases' bars in one list. Only the metre tells whether a bar ends with its line."""
    by_length = {bar_ticks(metre): metre for metre in reversed(metres)}
    bars: list[Bar] = []
    filled = 0
    for phrase in phrases:
        for place, events in enumerate(phrase):
            if place == 0:
                events[0] = flagged(events[0], OPENS_PHRASE)
            ticks = ticks_of(events)
            fits = filled + ticks in by_length or (
                filled not in by_length and filled + ticks < max(by_length, default=0)
            )
            if bars and place == 0 and (fits or not metres):
                bars[-1].events += events
                filled += ticks
            else:
                bars.append(Bar(key=key, events=events))
                filled = ticks
    metre = metres[0] if metres else None
    for bar in bars[1:-1]:
        metre = bar.metre = by_length.get(bar.ticks, metre)
    if bars:
        bars[-1].metre = metre
        bars[0].metre = by_length.get(bars[0].ticks, bars[min(1, len(bars) - 1)].metre)
    return bars
