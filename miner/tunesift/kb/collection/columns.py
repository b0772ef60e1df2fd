"""The columns of a melody. One row says how a column is stored, read and digested."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from operator import lt
from typing import Any, NamedTuple

from tunesift.kb.rdf.graph import Value
from tunesift.kb.rdf.terms import TS
from tunesift.model.melody.lyrics import UNSUNG, WORD
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import Key
from tunesift.model.results.analysis import LYRICS, PHRASES, TONIC, UNDERLAY


class Form(NamedTuple):
    """How a column is written and read. `read` raises ValueError on a damaged text."""

    write: Callable[[Any], Value]
    read: Callable[[str], Any]


class Column(NamedTuple):
    """How one `field` of a melody is stored. One that `is_per_note` has all its values, or none.

    Format 1's columns are digested even when empty. A later one must not be, or its coming would
    outdate every stored result. One that is a `reading` of the notes is digested only for the runs
    that name that reading.
    """

    field: str
    property: str
    form: Form
    is_per_note: bool = False
    is_digested_when_empty: bool = False
    reading: str = ""


_number_text, _number = cache(str), cache(int)


def _changes(write: Callable[[Any], str], read: Callable[[str], Any]) -> Form:
    """Settings that change from bar to bar, as in `0=6/8 16=`."""

    @cache
    def change(text: str) -> tuple[int, Any]:
        bar, setting = text.split("=")
        return int(bar), read(setting) if setting else None

    return Form(
        lambda changes: " ".join(f"{bar}={write(new) if new else ''}" for bar, new in changes),
        lambda text: tuple(map(change, text.split())),
    )


def _metre(text: str) -> Metre:
    beats, unit = map(int, text.split("/"))
    if min(beats, unit) < 1:
        raise ValueError(text)
    return Metre(beats, unit)


def _key_text(key: Key) -> str:
    return f"{key.signature},{'' if key.tonic is None else key.tonic},{key.mode}"


def _key(text: str) -> Key:
    signature, tonic, mode = text.split(",")
    return Key(int(signature), int(tonic) if tonic else None, mode)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split(","))


def _verses_text(verses: Iterable[Iterable[str]]) -> str:
    """A line for each verse, as ABC writes it: `*` is a note with no syllable, and `~` a space."""
    return "\n".join(" ".join(own.replace(" ", "~") or "*" for own in line) for line in verses)


def _verses(text: str) -> tuple[tuple[str, ...], ...]:
    lines = (line.replace("*", "").split(" ") for line in text.splitlines())
    return tuple(tuple([own.replace("~", " ") for own in line]) for line in lines)


def numbers_text(numbers: Iterable[int]) -> str:
    return " ".join(map(_number_text, numbers))


NUMBERS = Form(numbers_text, lambda text: tuple(map(_number, text.split())))
_NUMBER = Form(int, int)
_FLAG = Form(lambda is_set: is_set or "", "true".__eq__)
_ORIGIN = Form(lambda is_marked: "marks" if is_marked else "inferred", "marks".__eq__)
_PERHAPS = Form(lambda n: "" if n is None else n, lambda text: int(text) if text else None)
_first = partial(Column, is_digested_when_empty=True)

COLUMNS = (
    _first("pitches", TS.pitches, NUMBERS, is_per_note=True),
    _first("onsets", TS.onsets, NUMBERS, is_per_note=True),
    _first("lengths", TS.lengths, NUMBERS, is_per_note=True),
    _first("ticks_per_quarter", TS.ticksPerQuarter, _NUMBER),
    _first("steps", TS.staffSteps, NUMBERS, is_per_note=True),
    _first("bar_starts", TS.barStarts, NUMBERS),
    _first("bar_numbers", TS.barNumbers, NUMBERS),
    _first("metres", TS.metreChanges, _changes(str, _metre)),
    _first("keys", TS.keyChanges, _changes(_key_text, _key)),
    Column("is_off_beat", TS.offBeat, _FLAG),
    Column("lacks_downbeat", TS.downbeatUnknown, _FLAG),
    Column("lacks_rhythm", TS.lacksRhythm, _FLAG),
    Column("cents", TS.centOffsets, NUMBERS, is_per_note=True),
    Column("boundaries", TS.wordBoundaries, NUMBERS, is_per_note=True, reading=UNDERLAY),
    Column("verses", TS.verses, Form(_verses_text, _verses), reading=LYRICS),
    Column("text", TS.lyrics, Form(str, str), reading=LYRICS),
    Column("phrases", TS.phraseStarts, NUMBERS, reading=PHRASES),
    Column("has_marked_phrases", TS.phrasesFrom, _ORIGIN, reading=PHRASES),
    Column("sections", TS.sectionStarts, NUMBERS, reading="sections"),
    Column("given_tonic", TS.givenTonic, _PERHAPS, reading=TONIC),
    Column("clefs", TS.clefChanges, _changes(str, str), reading="layout"),
    Column("tempos", TS.tempoChanges, _changes("{:g}".format, float), reading="layout"),
    Column("bar_signs", TS.barSigns, _changes(",".join, _words), reading="layout"),
    Column("slurs", TS.slurs, NUMBERS, reading="layout"),
    Column("has_metre_signs", TS.metreAsSign, _FLAG, reading="layout"),
    Column("has_guessed_bars", TS.barsGuessed, _FLAG, reading="layout"),
    Column("has_guessed_tempo", TS.tempoGuessed, _FLAG, reading="layout"),
)


def melody_values(melody: Melody) -> dict[str, Value]:
    return {c.property: c.form.write(getattr(melody, c.field)) for c in COLUMNS}


def parsed_melody(text_of: Callable[[str], str]) -> Melody:
    """The melody whose texts `text_of` gives by property. Raises ValueError if damaged."""
    melody = Melody(**{c.field: c.form.read(text_of(c.property)) for c in COLUMNS})
    if not (
        all(len(getattr(melody, c.field)) in (0, len(melody)) for c in COLUMNS if c.is_per_note)
        and 0 < len(melody) == len(melody.onsets) == len(melody.lengths)
        and all(len(verse) == len(melody) for verse in melody.verses)
        and all(UNSUNG <= own <= WORD for own in {*melody.boundaries})
        and 0 < len(melody.bar_starts) == len(melody.bar_numbers)
        and min(melody.ticks_per_quarter, *melody.lengths) > 0
        and all(_are_starts(own, len(melody)) for own in (melody.phrases, melody.sections))
    ):
        raise ValueError("the columns do not agree")
    return melody


def _are_starts(notes: Sequence[int], count: int) -> bool:
    return not notes or (notes[0] == 0 and all(map(lt, notes, [*notes[1:], count])))


def melody_outline(text_of: Callable[[str], str]) -> Melody:
    """A stored melody's metres and keys, and whether it lacks rhythm, without its notes."""
    wanted = (c for c in COLUMNS if c.field in ("metres", "keys", "lacks_rhythm"))
    return Melody((), (), (), 1, **{c.field: c.form.read(text_of(c.property)) for c in wanted})


def digested_texts(text_of: Callable[[str], str]) -> Sequence[str]:
    plain = (c for c in COLUMNS if not c.reading)
    return [text for c in plain if (text := text_of(c.property)) or c.is_digested_when_empty]


def reading_properties(reading: str | None = None) -> list[str]:
    """The properties of the columns of one reading of the notes, or of all readings."""
    return [c.property for c in COLUMNS if c.reading and reading in (None, c.reading)]
