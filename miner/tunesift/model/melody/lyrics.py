"""A melody's words: the units that they part its notes into, and how two texts are compared."""

import re
from collections.abc import Hashable, Iterable, Sequence
from textwrap import shorten

from tunesift.model.melody.perdes import bare_letters

# The largest unit that begins at a note. An unsung one belongs to no syllable.
UNSUNG, WITHIN, NEUME, SYLLABLE, WORD = range(-1, 4)
BOUNDARY_NAMES = ("within", "neume", "syllable", "word", "unsung")
GOES_ON = "-"  # Ends a syllable that is not its word's last.
_FIRST_LINE = 60  # Characters.
_RUN, _MOST_WORDS = 4, 200
_ALIKE = str.maketrans({"j": "i", "æ": "e", "œ": "e", "'": "", "’": ""})
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each sign counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def units(boundaries: Sequence[int], size: int) -> list[range]:
    """The notes of each neume, syllable or word."""
    starts = [note for note, own in enumerate(boundaries) if own >= size or own == UNSUNG]
    pairs = zip(starts, [*starts[1:], len(boundaries)], strict=False)
    return [range(start, stop) for start, stop in pairs if boundaries[start] != UNSUNG]


def verse_text(syllables: Iterable[str]) -> str:
    parts = (own[:-1] if own.endswith(GOES_ON) else f"{own} " for own in syllables if own)
    return "".join(parts).strip()


def first_line(text: str) -> str:
    line = text.partition("\n")[0]
    return shorten(line[: 2 * _FIRST_LINE], _FIRST_LINE, placeholder=" …")


def plain_words(text: str) -> list[str]:
    """The words in the form in which they are compared: without case, accents or punctuation, and
    with the spellings of Latin made alike, so that Allelúja is alleluia and cæli is celi."""
    bare = bare_letters(text).translate(_ALIKE).replace("ae", "e").replace("oe", "e")
    return _WORD.findall(bare)


def word_runs(text: str) -> set[Hashable]:
    """The runs of four words by which texts are compared. Alleluias alone make none."""
    words = plain_words(text)[:_MOST_WORDS]
    every = (tuple(words[n : n + _RUN]) for n in range(len(words) - _RUN + 1))
    return {run for run in every if len({*run}) > 2}


def has_words(text: str, wanted: str) -> bool:
    """Whether a text has these words in a row. The last may be only the beginning of one."""
    return f" {' '.join(plain_words(wanted))}" in f" {' '.join(plain_words(text))}"
