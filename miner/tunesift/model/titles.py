"""When two spellings may be of one title."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from rapidfuzz.distance import OSA

from tunesift.model.labels.fields import fold

_ARTICLES = ("the", "a", "an")
_NUMBERING = re.compile(r"\d+|.|[ivx]+")
_LIKENESS = 0.7


@lru_cache(maxsize=65536)
def title_words(title: str) -> tuple[str, ...]:
    """A title's words without case, accents, and an article at its start or after a last comma."""
    plain = re.sub(r"[\u0300-\u036f'’`]", "", unicodedata.normalize("NFKD", title.casefold()))
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r", *(the|an?)\s*$", "", plain))
    return tuple(words[1:] if words[1:] and words[0] in _ARTICLES else words)


def are_alike(one: str, other: str) -> bool:
    """Whether the shorter title's words are all in the longer, slips aside. Numbers must agree."""
    fewer, more = sorted((title_words(one), title_words(other)), key=len)
    if "".join(fewer) == "".join(more):
        return True
    return bool(fewer) and all(any(_is_slip(word, own) for own in more) for word in fewer)


def titled(titles: Mapping[str, str], wanted: str) -> list[str]:
    """The keys of the titles that are this one, but for case, accents, articles and punctuation."""
    exact = [key for key, own in titles.items() if fold(own) == fold(wanted)]
    words = "".join(title_words(wanted))
    return exact or [k for k, own in titles.items() if words and "".join(title_words(own)) == words]


def nearly_titled(titles: Mapping[str, str], wanted: str) -> list[str]:
    """The keys of the titles that have all these words or, if none has, all but for slips."""
    words = title_words(wanted)
    found = [key for key, own in titles.items() if words and {*words} <= {*title_words(own)}]
    return found or [
        key
        for key, own in titles.items()
        if len(title_words(own)) >= len(words) and are_alike(wanted, own)
    ]


def _is_slip(word: str, other: str) -> bool:
    if _NUMBERING.fullmatch(word):
        return word == other
    return OSA.normalized_similarity(word, other) >= _LIKENESS
