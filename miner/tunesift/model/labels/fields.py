"""The fields that headers and sheets give a tune, and when two names count as one."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from tunesift.model.labels.numbers import NO_VALUE
from tunesift.model.recording import Item
from tunesift.model.tune import Tune

LabelPath = tuple[str, ...]

PLACE = "place"
STANDARD_DIMENSIONS = ("genre", PLACE, "artist")
# The further fields that are dimensions unasked: a mode only in chant.
OF_CHANT, OF_MAKAM = ("mode",), ("makam", "maqam")
DERIVED_FIELDS = ("metre", "key", "folder", "filename")  # A tune has these without being told.

# A dimension from one of these fields restates the music, and so explains nothing of it.
MUSICAL_FIELDS = (
    *("metre", "time", "time signature"),
    *("key", "key signature", "tonic", "final", "finalis", "mode", "scale", "makam", "maqam"),
)

# The names that formats and people give to the fields that tunesift knows by another.
_FIELD_ALIASES = {
    "genre": ("r", "rhythm", "genres", "agn", "fct", "fkt", "office-part"),
    "place": ("o", "origin", "places", "are", "reg"),
    "artist": ("c", "composer", "artists", "com"),
    "area": ("a",),
    "book": ("b",),
    "discography": ("d",),
    "url": ("f",),
    "group": ("g",),
    "history": ("h",),
    "notes": ("n",),
    "source": ("s",),
    "title": ("t", "otl", "cut"),
    "transcription": ("z",),
    "metre": ("m", "meter"),
    "key": ("k",),
}
_USUAL_NAME = {alias: name for name, aliases in _FIELD_ALIASES.items() for alias in aliases}
_PUNCTUATION = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u200b\u00ad")
_SPACING = re.compile(r"(?<!\d)\s+|\s+(?!\d)|(?<=[^\W\d])\s*[-_]\s*(?=[^\W\d])")


@lru_cache(maxsize=65536)
def fold(text: str) -> str:
    """The form in which texts that differ only in case, spacing or Unicode form are equal."""
    plain = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).casefold()
    return _SPACING.sub("", re.sub(r"\s*-\s*", "-", " ".join(plain.split()))).rstrip(".")


def field_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().strip(" :!").split())


def usual_field(name: str) -> str:
    return _USUAL_NAME.get(name, name)


def field_spellings(text: str) -> set[str]:
    """A field's name as typed, and as formats and people otherwise give it."""
    name = field_name(text)
    return {name, usual_field(name)}


def _field(fields: Mapping[str, tuple[str, ...]], name: str) -> tuple[str, ...]:
    usual = usual_field(name)
    for candidate in (name, usual, *_FIELD_ALIASES.get(usual, ())):
        # A column called "r" or "c" is no genre or composer unless the user says so.
        if candidate in fields and (len(candidate) > 1 or candidate == name):
            return fields[candidate]
    return ()


def field_texts(tune: Item, field: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the sheet says in a field, and what the file does."""
    header = _field(tune.header, field)
    if not header and usual_field(field) in DERIVED_FIELDS:
        files = [
            file.rpartition("/")
            for file in (tune.file.replace("\\", "/"), *(c.file for c in tune.copies))
        ]
        melody = tune.melody if isinstance(tune, Tune) else None
        derived: dict[str, list[object]] = {
            "metre": [None if melody is None else melody.metre],
            "key": [None if melody is None else melody.key and melody.key.name],
            "folder": [folder.rpartition("/")[2] for folder, _, _ in files],
            "filename": [name.rpartition(".")[0] for _, _, name in files],
        }
        header = tuple(dict.fromkeys(map(str, filter(None, derived.get(usual_field(field), ())))))
    return _field(tune.sheet, field), header


def filled_cells(items: Iterable[Item], field: str) -> dict[str, str]:
    """Each item's text in a field, by id. The sheet wins where it gives any."""
    texts = ((item.id, ["; ".join(own) for own in field_texts(item, field)]) for item in items)
    filled = ((item, [text for text in own if fold(text) not in NO_VALUE]) for item, own in texts)
    return {item: own[0] for item, own in filled if own}


def dimension_named(known: Iterable[str], name: str) -> str | None:
    return next((candidate for candidate in known if fold(candidate) == fold(name)), None)


def unasked_dimensions(items: Iterable[Item]) -> list[str]:
    """The fields that become dimensions wherever these items have them."""
    is_chant = any(isinstance(own, Tune) and own.melody.lacks_rhythm for own in items)
    return [*STANDARD_DIMENSIONS, *OF_MAKAM, *(OF_CHANT if is_chant else ())]
