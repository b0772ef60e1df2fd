"""A table of ready-made features: a row for each recording, a numeric column for each feature."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tunesift.errors import InputError, Message
from tunesift.model.labels.numbers import decimal_mark, parse_number
from tunesift.model.recording import Recording
from tunesift.readers.files import A_SHEET, READERS, printable_path
from tunesift.readers.reading import Reading
from tunesift.readers.sheets.sheet import Row, Sheet, read_sheet
from tunesift.readers.sheets.tabs import joined_rows
from tunesift.readers.text import Decoder

# Numbers that describe the row and not the sound. Learning from them would flatter any model.
_NO_FEATURE = re.compile(
    r"key|mode|time.signature|.*fade.*|.*confidence|length|"
    r"duration|seconds|year|fold|split|index|label|class|"
    r"genre|artist|album|track|(.*[ _-])?(id|number|rate)(?<!crossing.rate)"
)
# What programs that measure sound call their results. A catalogue may give a tempo too.
_OF_SOUND = re.compile(
    r"mfcc|lpc|cepstr|chroma(?!tic)|spectr|centroid|roll.?off|bandwidth|flatness|flux|crossing|"
    r"tonnetz|timbre|loudness|lufs|energy|danceab|acousticness|speechiness|valence|embedding|"
    r"(?<![a-z])(zcr|rmse?|mel|feat(ure)?|emb)(?![a-z])"
)
_TEMPO = re.compile(r"tempo|bpm")
_TIMES = re.compile(r"\d+\.\d+([|; ]+\d+\.\d+){2,}")
_MANY_MEASURES = 6
_ROWS_FOR_KIND = 500
_ROWS_FOR_HABITS = 30
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")
_USUAL_NAMES = {"artist_name": "artist", "artist name": "artist"}


def _is_summary(row: Row) -> bool:
    """Whether a row is a total. That names no artist or anything else, as a song "Total" would."""
    words = [
        text
        for text in (*row.keys.values(), *(t for own in row.fields.values() for t in own))
        if re.search(r"[^\W\d]{2}", text)
    ]
    return len(words) == 1 and words[0].lower().strip(": ") in _SUMMARIES


def _shifted_rows(numbers: Mapping[str, Sequence[float | None]]) -> set[int]:
    """Rows in which many numbers break their column's habits, in sign, wholeness or size."""
    breaks: Counter[int] = Counter()
    for column in numbers.values():
        values = {row: value for row, value in enumerate(column) if value is not None}
        if len(values) < _ROWS_FOR_HABITS:
            continue
        few = max(1, len(values) // 500)
        reach = 5 * sorted(map(abs, values.values()))[-few - 1]
        kinds = (
            {row for row, value in values.items() if value < 0},
            {row for row, value in values.items() if value > 0},
            {row for row, value in values.items() if value % 1},
            {row for row, value in values.items() if abs(value) > reach},
        )
        breaks.update({row for rows in kinds if len(rows) <= few for row in rows})
    return {row for row, count in breaks.items() if count >= max(3, len(numbers) / 4)}


class _Columns(NamedTuple):
    """A table as numbers. `cells` has every column, and `numbers` those that mostly are such.
    `features` names those of them that do not merely describe the row."""

    cells: dict[str, list[float | None]]
    numbers: dict[str, list[float | None]]
    features: tuple[str, ...]


def _columns(rows: Sequence[Row], names: Sequence[str]) -> _Columns:
    texts_of = {name: [row.fields.get(name, ("",))[0] for row in rows] for name in names}
    mark = decimal_mark(text for own in texts_of.values() for text in own[:1000])
    cells = {name: [parse_number(text, mark) for text in own] for name, own in texts_of.items()}
    numbers = {name: own for name, own in cells.items() if own.count(None) < 0.5 * len(own)}
    return _Columns(cells, numbers, tuple(n for n in numbers if not _NO_FEATURE.fullmatch(n)))


def _measures_sound(sheet: Sheet, tab: str) -> bool:
    """Whether a tab plainly holds audio features: by its columns' names, many columns of fractions,
    or the times of each recording's sections. A catalogue has numbers too."""
    rows = [row for row in sheet.rows if row.tab == tab][:_ROWS_FOR_KIND]
    if any(Path(row.keys.get("file", "")).suffix.lower() in READERS for row in rows):
        return False
    _, numbers, features = _columns(rows, sheet.tabs[tab])
    named = {name for name in features if _OF_SOUND.search(name)}
    if named and len(named.union(filter(_TEMPO.search, features))) > 1:
        return True
    fractions = (sum(bool(value and value % 1) for value in numbers[name]) for name in features)
    if sum(2 * count > len(rows) for count in fractions) >= _MANY_MEASURES:
        return True
    timed = [row for row in rows if any(_TIMES.fullmatch(own[0]) for own in row.fields.values())]
    return bool(features) and 2 * len(timed) > len(rows)


def _feature_sheet(path: Path, decoder: Decoder, tabs: Sequence[str]) -> Sheet:
    try:
        sheet = read_sheet(path, decoder, tabs, as_shown=False)
    except InputError as error:
        message = Message("{}. If it is a sheet of labels, give it with {--labels}", error.message)
        raise InputError(message, path, error.line) from None
    sheet.rows = [row for row in sheet.rows if not _is_summary(row)]
    if not any(_measures_sound(sheet, tab) for tab in sheet.tabs):
        raise InputError(
            Message(
                "is no tune file. It looks like {}. A table is taken for audio features if two of"
                " its columns of numbers are named for them, such as mfcc 1, loudness or feature "
                "1",
                A_SHEET,
            ),
            path,
        )
    return sheet


def read_feature_table(path: Path, encoding: str | None, tabs: Sequence[str] = ()) -> Reading:
    decoder = Decoder(encoding)
    sheet, file = _feature_sheet(path, decoder, tabs), printable_path(path)
    rows = joined_rows(sheet)
    cells, numbers, names = _columns(rows, sheet.columns)
    if not names:
        raise InputError(
            Message("has features in only a few of its rows; choose its tabs with {--tab}"), path
        )
    reading = Reading(skipped=list(sheet.problems), warnings=sheet.doubts, legacy=decoder.legacy)
    shifted = _shifted_rows(numbers)
    for position, row in enumerate(rows):
        values = [numbers[name][position] for name in names]
        texts = {
            _USUAL_NAMES.get(name, name): own
            for name, own in row.fields.items()
            if name not in names
        }
        own_name = (
            Path(row.keys.get("file", "")).stem
            or row.keys.get("id")
            or texts.get("song_id", ("",))[0]
        )
        title = row.keys.get("title") or own_name or f"Row {position + 1}"
        if position in shifted:
            message = "the numbers of this row do not fit their columns. Are cells shifted?"
            reading.skipped.append(replace(sheet.notice(message, row), file=file))
            continue
        if None in values:
            column = names[values.index(None)]
            found = row.fields.get(column, ("",))[0]
            message = Message(
                "{!r} has {!r} as its {}: no number. Are cells shifted?", title, found, column
            )
            reading.skipped.append(replace(sheet.notice(message, row), file=file))
            continue
        seconds = next((cells[n][position] for n in ("duration", "seconds") if n in cells), None)
        features = tuple(value for value in values if value is not None)
        reading.recordings.append(
            Recording(title, names, features, seconds, header=texts, number=own_name, file=file)
        )
    return reading
