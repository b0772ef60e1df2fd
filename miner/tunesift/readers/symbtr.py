"""SymbTr's text, the format of Turkish makam music: a table with a row for each note."""

import re
from dataclasses import replace
from functools import lru_cache

from tunesift.errors import InputError
from tunesift.model.melody.pitch import LETTERS, natural_pitch
from tunesift.model.melody.tuning import COMMA, COMMAS, natural_commas, pitch_at, usual_step
from tunesift.model.tune import Tune
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading, ReadOptions, collect_fields
from tunesift.readers.score import (
    QUARTER,
    WHOLE,
    Bar,
    Event,
    checked_metre,
    checked_tempo,
    number_bars,
    parted,
    refuse_if_too_long,
    scaled,
    silence,
    ticks_of,
)
from tunesift.readers.sheets.delimited import SEPARATORS, text_rows
from tunesift.readers.text import split_lines
from tunesift.readers.underlay import NOT_SUNG, syllable

_COLUMNS = ("kod", "notaae", "komaae", "pay", "payda", "ms", "soz1")
_A4 = 305  # In commas.
_GRACE, _USUL = "8", "51"
_NAMED_PARTS = ("makam", "genre", "usul", "title", "artist")


def read_symbtr(data: bytes, options: ReadOptions) -> Reading:
    lines = split_lines(options.decode(data))
    top = next((n for n, line in enumerate(lines) if "komaae" in line.lower()), 0)
    separator = max(SEPARATORS, key=lines[top].count)
    # The corpus itself does not quote its cells, and has quotation marks in its words.
    rows = (
        enumerate((line.split("\t") for line in lines[top:]), 1)
        if separator == "\t" and '"' not in lines[top]
        else text_rows(lines[top:], separator)
    )
    names = [name.strip(' "').lower() for name in next(iter(rows))[1]]
    if lacking := [name for name in _COLUMNS[:5] if name not in names]:
        raise InputError(f"SymbTr's column {lacking[0]} is missing", line=top + 1)
    refuse_if_too_long(len(lines) // 2)
    places = [names.index(name) if name in names else -1 for name in _COLUMNS]
    stretches = [Bar()]  # One for each usul, not yet parted into bars.
    for line, cells in rows:
        *figures, words = (cells[n] if 0 <= n < len(cells) else "" for n in places)
        code, name, commas, beats, unit, time = (own.strip().removesuffix(".0") for own in figures)
        try:
            if code == _USUL:
                stretches.append(Bar(checked_metre(int(beats), int(unit))))
            elif code not in ("", _GRACE) and int(beats or 0) and int(unit or 0):
                _add(stretches[-1], _event(name, commas, beats, unit), time, words)
        except (ValueError, InputError):
            raise InputError(
                "the row's pitch or length is no whole number that a note can have", line=top + line
            ) from None
    bars = [bar for stretch in stretches for bar in _bars(stretch)]
    number_bars(bars)
    return Reading([Tune("", perform(bars, is_turkish=True))], source="SymbTr")


def _add(stretch: Bar, event: Event, milliseconds: str, words: str) -> None:
    if not stretch.tempo and milliseconds.isdecimal() and int(milliseconds[:9]):
        stretch.tempo = checked_tempo(round(60_000 * event[2] / QUARTER / int(milliseconds[:9])))
    # The names of instrumental sections stand among the words, in capitals.
    text = (
        NOT_SUNG
        if words.isupper() and words.strip()[2:]
        else words and syllable(words, goes_on=not words[-1].isspace())
    )
    stretch.events.append((*event[:4], ((1, text),)) if text else event)


@lru_cache(maxsize=8192)
def _event(name: str, commas: str, beats: str, unit: str) -> Event:
    ticks = scaled(WHOLE, int(beats), int(unit))
    if (place := int(commas[:9])) <= 0:
        return silence(ticks)
    if spelt := re.match(r"\s*([A-G])(\d)", name.upper()):
        step = LETTERS.index(spelt[1]) + 7 * (int(spelt[2]) + 1)
    else:
        step = usual_step(pitch_at(place - _A4, COMMAS))
    return natural_pitch(step) + (place - _A4 - natural_commas(step)) * COMMA, step, ticks, 0, ()


def _bars(stretch: Bar) -> list[Bar]:
    full, total = stretch.full_ticks, ticks_of(stretch.events)
    refuse_if_too_long(total // full if full else 0)
    pieces = parted(stretch.events, range(full, total, full) if full else ())
    return [Bar(stretch.metre, None, events, tempo=stretch.tempo) for events in pieces if events]


def with_named_fields(tune: Tune, stem: str) -> Tune:
    """The tune with what a file name of the form makam--form--usul--title--composer says."""
    parts = [part.replace("_", " ") for part in stem.split("--")]
    if len(parts) != len(_NAMED_PARTS):
        return tune
    named = collect_fields(zip(_NAMED_PARTS, parts, strict=True))
    title = tune.title or ", ".join(filter(None, [parts[3].capitalize(), " ".join(parts[:2])]))
    return replace(tune, title=title, header={**tune.header, **named, "title": (title,)})
