"""From the text of a header field or a cell to labels."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache

from tunesift.music.recording import Item
from tunesift.music.tune import Tune

LabelPath = tuple[str, ...]

PLACE = "place"
STANDARD_DIMENSIONS = ("genre", PLACE, "artist")

# The names that formats and people give to the fields that tunesift knows by another.
_FIELD_ALIASES = {
    "genre": ("r", "rhythm", "genres", "agn", "fct", "fkt"),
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
_NO_LABEL = frozenset({"", "n/a", "#n/a", "na", "nan", "none", "null", "unknown"})
_PUNCTUATION = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u200b\u00ad")
_SPACING = re.compile(r"(?<!\d)\s+|\s+(?!\d)|(?<=[^\W\d])\s*[-_]\s*(?=[^\W\d])")
_PATH_STEP = re.compile(r"-?>|›|→")


@lru_cache(maxsize=65536)
def fold(text: str) -> str:
    """The form in which texts that differ only in case, spacing or Unicode form are equal."""
    plain = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).casefold()
    return _SPACING.sub("", re.sub(r"\s*-\s*", "-", " ".join(plain.split()))).rstrip(".")


def field_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().strip(" :!").split())


def field_spellings(text: str) -> set[str]:
    """A field's name as typed, and as formats and people otherwise give it."""
    name = field_name(text)
    return {name, _USUAL_NAME.get(name, name)}


def _tidy(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    for opening, closing in ("[]", "()"):
        if name.count(opening) != name.count(closing):
            name = name.strip(f"{opening}{closing} ")
    if name.count(".") == 1:
        name = name.removesuffix(".")
    if fold(name) in _NO_LABEL or not any(character.isalnum() for character in name):
        return ""
    return name.strip()


def _split(text: str, separators: str) -> list[str]:
    """Split, but not inside brackets."""
    return re.split(rf"[{separators}](?![^()]{{0,200}}\))", text)


def label_paths(
    dimension: str, text: str, *, in_header: bool, is_known: Callable[[str], bool]
) -> list[LabelPath]:
    """The labels in a text, each as a path from broad to narrow.

    Commas part genres, and the levels of a header's place, but not "Sharp, Cecil".
    """
    if is_known(text):
        return [(_tidy(text),)] if _tidy(text) else []
    if dimension == PLACE and in_header and ">" not in text:
        paths = [_split(text, ",;")]
    else:
        items = _split(text, ";|\n")
        if dimension == "genre":
            items = [x for item in items for x in ([item] if is_known(item) else _split(item, ","))]
        paths = [_PATH_STEP.split(item) for item in items]
    tidy = (tuple(filter(None, map(_tidy, path))) for path in paths)
    return list(dict.fromkeys(filter(None, tidy)))


def _field(fields: Mapping[str, tuple[str, ...]], name: str) -> tuple[str, ...]:
    usual = _USUAL_NAME.get(name, name)
    for candidate in (name, usual, *_FIELD_ALIASES.get(usual, ())):
        # A column called "r" or "c" is no genre or composer unless the user says so.
        if candidate in fields and (len(candidate) > 1 or candidate == name):
            return fields[candidate]
    return ()


def field_texts(tune: Item, field: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the sheet says in a field, and what the file does."""
    header = _field(tune.header, field)
    if not header:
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
        header = tuple(
            dict.fromkeys(map(str, filter(None, derived.get(_USUAL_NAME.get(field, field), ()))))
        )
    return _field(tune.sheet, field), header


def tune_paths(
    tune: Item, dimension: str, field: str, is_known: Callable[[str], bool] = lambda _: False
) -> list[LabelPath]:
    """A tune's labels in one dimension. The sheet wins where it gives any."""
    for texts, in_header in zip(field_texts(tune, field), (False, True), strict=True):
        paths = [
            path
            for text in texts
            for path in label_paths(dimension, text, in_header=in_header, is_known=is_known)
        ]
        if paths:
            return list(dict.fromkeys(paths))
    return []
