"""Other spellings of a name: collections typed in ASCII write Österreich as Oesterreich."""

import re
import unicodedata
from collections.abc import Collection
from itertools import combinations

from tunesift.model.labels.links import Item

_LETTERS = {"ae": "ä", "oe": "ö", "ue": "ü", "ss": "ß"}
# The ue of Quelle, Bauer and Feuer is never an ü.
_PAIR = re.compile(r"ae|oe|(?<![aeq])ue|(?<=[aeiouäöü])ss", re.IGNORECASE | re.ASCII)
_IN_ASCII = str.maketrans(
    {letter: pair for pair, letter in _LETTERS.items()} | {"Ä": "Ae", "Ö": "Oe", "Ü": "Ue"}
)
_MOST_PAIRS_TO_COMBINE = 3


def spellings_of(item: Item) -> set[str]:
    return {spelling for name in item.names for spelling in (name, *respellings(name))}


def respellings(name: str) -> set[str]:
    """The name with umlauts and ß for its pairs of letters, and with pairs for its umlauts.

    >>> sorted(respellings("Duesseldorf"))
    ['Dueßeldorf', 'Düsseldorf', 'Düßeldorf']
    """
    name = unicodedata.normalize("NFC", name)
    starts = [pair.start() for pair in _PAIR.finditer(name)]
    choices: list[Collection[int]]
    if len(starts) <= _MOST_PAIRS_TO_COMBINE:
        choices = [some for n in range(len(starts)) for some in combinations(starts, n + 1)]
    else:
        choices = [starts, [start for start in starts if name[start] not in "sS"]]
    return {name.translate(_IN_ASCII), *(_joined(name, some) for some in choices)} - {name}


def _joined(name: str, starts: Collection[int]) -> str:
    def letter(pair: re.Match[str]) -> str:
        if pair.start() not in starts:
            return pair[0]
        small = _LETTERS[pair[0].lower()]
        return small.upper() if pair[0][0].isupper() and small != "ß" else small

    return _PAIR.sub(letter, name)
