"""Classes that may be one, spelt in two ways."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tunesift.model.labels.dimension import Dimension, class_sizes
from tunesift.model.titles import title_words

_SHORTEST, _LONG = 4, 10  # Letters. A long word may have two slips.
_MOST_CLASSES = 5000
_NUMBERING = re.compile(r"\d+|.|[ivx]+")


class Slip(NamedTuple):
    """The class `name` may be a slip for the larger `heir`. Each has so many tunes or
    recordings."""

    dimension: str
    name: str
    size: int
    heir: str
    heir_size: int


def _plain(name: str) -> str:
    return " ".join(sorted(title_words(name)))


def _is_slip(name: str, heir: str, *, is_rare: bool) -> bool:
    """Two large classes that differ in a letter are seldom one, as polka and polska are not."""
    if name.removesuffix("s") == heir.removesuffix("s"):
        return True
    pairs = [
        own for own in zip_longest(name.split(), heir.split(), fillvalue="") if own[0] != own[1]
    ]
    if not is_rare or len(pairs) != 1 or any(map(_NUMBERING.fullmatch, pairs[0])):
        return False
    shorter, longer = sorted(map(len, pairs[0]))
    return OSA.distance(*pairs[0]) <= (longer >= _SHORTEST) + (shorter >= _LONG)


@lru_cache(maxsize=16)
def _near(names: tuple[str, ...]) -> list[tuple[int, int]]:
    distances = process.cdist(names, names, scorer=OSA.distance, score_cutoff=2, dtype="int8")
    return [
        (own, other) for own, other in zip(*(distances <= 2).nonzero(), strict=True) if other < own
    ]


def slips_in(tunes: Dimension, recordings: Dimension) -> Iterator[Slip]:
    classes, sizes = tunes.classes, class_sizes(tunes) + class_sizes(recordings)
    wider = set[int]().union(*(own.ancestors for own in classes))
    order: Sequence[int] = [n for n, _ in sizes.most_common(_MOST_CLASSES) if classes[n].is_label]
    names, told = tuple(_plain(classes[n].label) for n in order), set[int]()
    for smaller, larger in _near(names):
        own, heir = order[smaller], order[larger]
        is_beside = classes[own].ancestors in (classes[heir].ancestors, frozenset())
        is_rare = sizes[own] <= max(sizes[heir] / 4, 1)
        is_free = own not in wider and not told & {own, heir}
        if (
            is_beside
            and is_free
            and names[smaller]
            and _is_slip(names[smaller], names[larger], is_rare=is_rare)
        ):
            told.add(own)
            yield Slip(tunes.name, classes[own].label, sizes[own], classes[heir].label, sizes[heir])
