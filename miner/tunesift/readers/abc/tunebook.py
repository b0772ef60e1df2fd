"""An ABC file: its header, its tunes, and the free text between them."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tunesift.errors import InputError
from tunesift.model.tune import Tune
from tunesift.readers.abc.fields import plain_text
from tunesift.readers.abc.music import TuneMusic, is_prose
from tunesift.readers.reading import Reading, ReadOptions, collect_fields, plain_line
from tunesift.readers.text import split_lines
from tunesift.readers.underlay import with_text

FIELD_NAMES = {
    "A": "area",
    "B": "book",
    "C": "artist",
    "D": "discography",
    "F": "url",
    "G": "group",
    "H": "history",
    "N": "notes",
    "O": "place",
    "R": "genre",
    "S": "source",
    "T": "title",
    "Z": "transcription",
}

_MUSIC = ""
_FIELD = re.compile(r"([A-Za-z+]) ?:(.*)")
_COMMENT = re.compile(r"(?<!\\)%.*")
_SEAM = re.compile(r"(?<=[|\]:]) ?X: ?\d+\s*$")
_CHARSET = re.compile(rb"(?:%%|I:) ?abc-charset +([\w-]+)")
_BARS_OF_MUSIC = re.compile(r"""[A-Ga-gz\d/,'^_=()<>~.\- ]{3,}:?\|""")
_MISTYPED_LETTERS = {"x": "X", "t": "T", "k": "K", "l": "L"}

# Number of the line, letter of the field (`_MUSIC` for any other line), and its text.
_Line = tuple[int, str, str]


@dataclass(slots=True)
class _Block:
    """Lines that belong together: a tune, the file's header, or free text."""

    lines: list[_Line] = field(default_factory=list)
    numbered: bool = False
    has_key: bool = False
    has_music: bool = False
    double_spaced: bool = False


def read_abc(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading(source="ABC")
    shared: list[_Line] = []
    in_preamble = True
    for block in _blocks(split_lines(options.decode(data, _declared_charset(data)))):
        line = block.lines[0][0]
        if block.numbered and all(letter in ("X", "I") for _, letter, _ in block.lines):
            continue
        if block.numbered or (block.has_key and block.has_music):
            in_preamble = False
            with reading.attempt(line):
                reading.tunes.append(_read_tune(shared, block.lines, options, reading))
        elif music := next((n for n, letter, text in block.lines if _is_music(letter, text)), 0):
            reading.warn("music outside a tune is left out: an empty line ends a tune", music)
        elif in_preamble:
            shared += [entry for entry in block.lines if entry[1] not in (_MUSIC, *"TKPV")]
            del shared[1000:]
    if in_preamble:
        raise InputError("holds no ABC tune; a tune has X: and K: lines, then its notes")
    return reading


def _declared_charset(data: bytes) -> str | None:
    """The ISO 8859 character set that the file names, as the standard allows, if any."""
    match = _CHARSET.search(data, 0, 4096)
    name = match[1].decode().lower() if match else ""
    if re.fullmatch(r"iso-8859-([2-9]|10)", name):
        return codecs.lookup(name).name
    return None


def _is_music(letter: str, text: str) -> bool:
    return letter == _MUSIC and "|" in text and bool(_BARS_OF_MUSIC.search(text[:200]))


def _numbered(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        # Joining files that lack a last line break leaves `X:` at the end of a line of music.
        if "X:" in line and (seam := _SEAM.search(line)):
            yield number, line[: seam.start()].strip()
            yield number, seam[0].strip()
        else:
            yield number, line.strip()


def _blocks(lines: list[str]) -> Iterator[_Block]:
    block = _Block()
    in_typeset_text = False
    blanks = 0
    for number, text in _numbered(lines):
        if not text:
            blanks += 1
            continue
        if text.startswith(("%%begin", "%%end")):
            in_typeset_text = text.startswith("%%begin")
        letter, text = _classified(text)
        in_typeset_text = in_typeset_text and letter != "X"
        if in_typeset_text or not (letter or text):
            blanks = 0 if block.double_spaced else blanks
            continue
        if blanks and block.numbered and not block.has_key and letter != "X":
            block.double_spaced = True
        finished = block.has_music or not (block.numbered or block.has_key)
        if letter == "X" or (finished and blanks > block.double_spaced):
            if block.lines:
                yield block
            block = _Block(numbered=letter == "X")
        blanks = 0
        block.lines.append((number, letter, text))
        block.has_key = block.has_key or letter == "K"
        block.has_music = block.has_music or (block.has_key and letter == _MUSIC)
    if block.lines:
        yield block


def _classified(line: str) -> tuple[str, str]:
    if "%" in line:
        if line.startswith("%%"):
            line = "I:" + line[2:]
        line = _COMMENT.sub("", line).rstrip()
    match = _FIELD.match(line) if ":" in line[:3] else None
    # A line of music may begin with a note and a repeat sign, as in `A:|`.
    if not match or (match[1] in "ABCDEFGabcdefgz" and match[2].startswith(("|", ":"))):
        return _MUSIC, line
    return _MISTYPED_LETTERS.get(match[1], match[1]), match[2].strip()


def _read_tune(
    shared: list[_Line], lines: list[_Line], options: ReadOptions, reading: Reading
) -> Tune:
    music = TuneMusic(reading)
    own_letters = {letter for _, letter, _ in lines} - {"I"}
    texts: list[tuple[str, list[str]]] = []
    continued: list[str] = []
    tune_number = last_letter = ""
    words: list[list[str]] = []
    for line, letter, text in [entry for entry in shared if entry[1] not in own_letters] + lines:
        try:
            last_letter = last_letter if letter == "+" else letter
            if letter == "+" and last_letter == "w":
                music.field(letter, text, line)
            elif letter == "+" or (letter == _MUSIC and music.in_header):
                if music.in_header and "K" not in own_letters and _is_music(letter, text):
                    raise InputError("the notes begin before any K: line, so their key is unknown")
                continued.append(text)
            elif letter == _MUSIC:
                if is_prose(text):
                    reading.warn("a line of words among the notes is ignored", line)
                else:
                    music.music(text, line)
            else:
                continued = [text]
                if letter == "X":
                    tune_number = text
                elif letter == "W":
                    words.append(continued)
                elif letter in FIELD_NAMES:
                    texts.append((FIELD_NAMES[letter], continued))
                else:
                    music.field(letter, text, line)
        except InputError as error:
            raise InputError(error.message, line=line) from error
    if music.in_header:
        raise InputError("the tune has no K: line")
    header = collect_fields((name, plain_text(" ".join(parts))) for name, parts in texts)
    melody = music.melody(options.voice, lines[0][0])
    return Tune(
        title=header.get("title", ("",))[0],
        melody=with_text(melody, (plain_text(" ".join(parts)) for parts in words)),
        header=header,
        number=plain_line(tune_number),
        line=lines[0][0],
    )
