"""Parting a Latin word into as many syllables as its melody has, as the chant books do."""

import re
from functools import lru_cache
from itertools import combinations, pairwise

from tunesift.model.melody.perdes import bare_letters

_VOWELS = tuple("aeiouyæœ")
# What a syllable may begin with, inside a word.
_ONSET = re.compile(r"(?:[cpt]h|[bcdfgpt])r|(?:[cp]h|[bcfgp])l|[cpt]h|gn|[qg]u|.")
_BEFORE_A_GLIDE = ("", "h", "ad", "con", "in", "ob", "sub")  # As in iam, hierusalem and adiuva.
_MOST_DOUBTS = 8


def _doubts(word: str) -> dict[int, bool]:
    """The vowels that may have no syllable of their own, and whether they usually have none."""
    found: dict[int, bool] = {}
    for place, letter in enumerate(word):
        start, rest = word[:place], word[place + 1 :]
        is_after_vowel = start.endswith(_VOWELS) and not found.get(place - 1)
        if letter in "iy" and (rest.startswith(_VOWELS) or (not start and rest.startswith("h"))):
            found[place] = is_after_vowel or start in _BEFORE_A_GLIDE
        elif letter == "u" and rest.startswith(_VOWELS):
            found[place] = start.endswith(("q", "ng")) or not start or start[-1] in "aeo"
        elif letter in _VOWELS and is_after_vowel:
            found[place] = start[-1] + letter in ("ae", "oe", "au")
    return found


@lru_cache(maxsize=65536)
def syllables(word: str, count: int = 0) -> tuple[str, ...]:
    """The word's syllables. Given their `count`, it is read in the likeliest way that has so many,
    if any has."""
    bare = "".join((bare_letters(sign) or "-")[0] for sign in word)
    doubts = _doubts(bare)
    silent = {place for place, is_silent in doubts.items() if is_silent}
    vowels = [place for place, letter in enumerate(bare) if letter in _VOWELS]
    lacking = count and count - len(vowels) + len(silent)
    others = [place for place in doubts if doubts[place] == (lacking > 0)][:_MOST_DOUBTS]
    others.sort(key=lambda place: bare[:place].endswith("q"))
    silent ^= {*next(combinations(others, abs(lacking)), ())}
    nuclei = [place for place in vowels if place not in silent]
    cuts = [_cut(bare, before, after) for before, after in pairwise(nuclei)]
    return tuple(word[start:stop] for start, stop in pairwise([0, *cuts, len(word)]))


def _cut(word: str, before: int, after: int) -> int:
    """Where the syllable of the vowel `after` begins."""
    start = before + 1
    if start + 1 < after and word[start] in (*_VOWELS, "x"):
        start += 1
    return next((n for n in range(start, after) if _ONSET.fullmatch(word, n, after)), after)
