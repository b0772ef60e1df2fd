"""A sheet of chants: one in each row, with its melody in Volpiano."""

import re
from collections import Counter
from pathlib import Path

from tunesift.errors import InputError, Message
from tunesift.model.labels.fields import fold
from tunesift.model.melody.lyrics import first_line
from tunesift.model.tune import Tune
from tunesift.readers.chant.notes import DIFFERENTIA
from tunesift.readers.chant.volpiano import volpiano_melody
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.sheets.header import VOLPIANO
from tunesift.readers.sheets.sheet import parse_sheet

# The manuscript's spelling comes first, since the melody's hyphens follow it.
_TEXTS = (
    "text.*(manuscript|ms)|(manuscript|ms).*text",
    "fulltext",
    "(?<!con)text[eo]?$|lyrics|words",
)


def read_chant_sheet(data: bytes, options: ReadOptions) -> Reading:
    sheet = parse_sheet(data, Path(), options.decode, options.tabs)
    reading = Reading(source="Volpiano", skipped=sheet.problems, warnings=sheet.doubts)
    cells = ((name, texts[0]) for row in sheet.rows for name, texts in row.fields.items())
    found = Counter(name for name, text in cells if VOLPIANO.match(text)).most_common(1)
    if not found:
        raise InputError(
            "has no column of Volpiano; a melody there begins with its clef, as 1--- does"
        )
    letters = {name: "".join(filter(str.isalpha, fold(name))) for name in sheet.columns}
    column = found[0][0]
    texts = [name for form in _TEXTS for name, own in letters.items() if re.search(form, own)]
    rows = [row for row in sheet.rows if column in row.fields]
    for row in rows:
        with reading.attempt(row.line):
            header = {name: own for name, own in row.fields.items() if name not in (column, *texts)}
            text = next((row.fields[name][0] for name in texts if name in row.fields), "")
            melody, differentia = volpiano_melody(row.fields[column][0].replace("; ", ""), text)
            title = row.keys.get("title") or header.get("incipit", ("",))[0]
            header |= {"title": (title,)} if title else {}
            title = title or first_line(melody.text)
            header = ({DIFFERENTIA: (differentia,)} if differentia else {}) | header
            number = row.keys.get("id", "")
            reading.tunes.append(Tune(title, melody, header, number=number, line=row.line))
    if empty := len(sheet.rows) - len(rows):
        reading.warn(Message("rows with no melody are left out: {:,}", empty))
    return reading
