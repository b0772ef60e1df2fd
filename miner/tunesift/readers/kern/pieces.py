"""A Humdrum file: its pieces and their reference records."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tunesift.errors import InputError, Message
from tunesift.model.tune import Tune
from tunesift.readers.kern.spines import Spines
from tunesift.readers.kern.tokens import microtone_signs
from tunesift.readers.reading import Reading, ReadOptions, collect_fields
from tunesift.readers.stated_keys import headed_tune
from tunesift.readers.text import split_lines

_FIELD_NAMES = {"otl": "title", "agn": "genre", "are": "place", "com": "artist"}
_OTHER_TITLES = ("otp", "ota", "xen", "xde", "xfr", "xni")  # Popular, alternative, translated.
_REFERENCE = re.compile(r"!!!\s?([^\s:!][^:]{0,40}):(.*)")

Line = tuple[int, str]


def read_kern(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading(source="kern")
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
    score = Spines(reading, microtone_signs(line for _, line in lines if line[:4] == "!!!R"))
    references, titles = [], []
    for number, line in lines:
        if reference := _REFERENCE.match(line):
            code = re.sub(r"@.*|\d+$", "", reference[1].strip().lower())
            references.append((_FIELD_NAMES.get(code, code), reference[2]))
            if code.startswith("rdf") and "microton" in line and not microtone_signs([line]):
                reading.warn(
                    "a microtone of no stated size is read as the nearest semitone", number
                )
            elif code in _OTHER_TITLES:
                titles.append(("title", reference[2]))
            elif code == "filter" and re.search(r"\b(transpose|myank)\b", reference[2]):
                reading.warn(
                    Message("the filter {!r} is not run", reference[2].strip()[:30]), number
                )
        elif line.startswith("!"):
            score.comment(line)
        else:
            try:
                score.record(re.split("\t+", line.strip()), number)
            except InputError as error:
                raise InputError(error.message, line=number) from None
    header = collect_fields(references + titles)
    return headed_tune(score.melody(options.voice), header, reading, line=lines[0][0])
