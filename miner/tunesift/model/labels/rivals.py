"""Rivals: what else a difference between classes might belong to.

A rival is another dimension, or the books and folders that the tunes came from, whose classes go
with the compared labels beyond chance. The melodies play no part in choosing one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import accumulate
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension
from tunesift.model.questions.tunes import SOURCE, SOURCE_FILE, Comparison

_FEWEST_APART = 10  # Tunes. A smaller class of a rival counts as part of its parent.
_SMALLEST_BOOK = 4  # Tunes.
_FEWEST_JUDGED = 5  # Tunes, in a compared class and outside it.
_BY_CHANCE = 0.05


class Rival(NamedTuple):
    """Each compared tune has a key, which it shares with those of its class: in `groups` once small
    classes are merged upwards, and in `finest` as they were given, if that leaves enough to
    compare."""

    name: str
    groups: Mapping[str, Hashable]
    finest: Mapping[str, Hashable]


def rivals_of(
    collection: TuneCollection, dimension: Dimension, question: Comparison
) -> list[Rival]:
    """The rivals of a dimension that a question does not ignore, and does not allow for already."""
    passed_over = {dimension.name, *question.ignore, *question.control, question.family}
    passed_over.update(collection.musical_dimensions)
    others = (name for name in collection.dimension_names if name not in passed_over)
    possible = [_as_rival(collection.label_dimension(name), dimension) for name in others]
    if {SOURCE, SOURCE_FILE}.isdisjoint(question.ignore):
        books = _books(collection, dimension)
        if not any(_decides(own, books) and _decides(books, own) for _, own, _ in possible):
            name = SOURCE_FILE if SOURCE in collection.dimension_names else SOURCE
            possible.append(Rival(name, books, books))
    controls = [collection.label_dimension(c) for c in question.controls_for(dimension.name)]
    controlled = {t: tuple([own.members.get(t) for own in controls]) for t in dimension.members}
    return [
        rival
        for rival in possible
        if not _decides(controlled, rival.groups) and _goes_with(dimension, rival.groups)
    ]


def _decides(first: Mapping[str, Hashable], second: Mapping[str, Hashable]) -> bool:
    """Whether the tunes that share a key in the first grouping always share one in the second."""
    return len({(key, second[tune]) for tune, key in first.items()}) == len({*first.values()})


def _as_rival(other: Dimension, compared: Dimension) -> Rival:
    labels = {tune: other.members.get(tune, frozenset()) for tune in compared.members}
    sizes = Counter(number for own in labels.values() for number in own)
    small = {n for n, size in sizes.items() if size < _FEWEST_APART and other.classes[n].ancestors}
    merged = {tune: own - small for tune, own in labels.items()}
    alone = sum(size == 1 for size in Counter(labels.values()).values())
    return Rival(other.name, merged, merged if 2 * alone > len(labels) else labels)


def _books(collection: TuneCollection, compared: Dimension) -> dict[str, str]:
    """For each tune its file or, if that has few of them, the nearest folder that has enough."""
    files = {tune: collection.listing[tune].book.replace("\\", "/") for tune in compared.members}
    sizes: Counter[str] = Counter()
    for file, tunes in Counter(files.values()).items():
        for path in _paths(file):
            sizes[path] += tunes
    books = {
        file: max((path for path in _paths(file) if sizes[path] >= _SMALLEST_BOOK), default="")
        for file in {*files.values()}
    }
    return {tune: books[file] for tune, file in files.items()}


def _paths(file: str) -> Iterator[str]:
    return accumulate(file.split("/"), "{}/{}".format)


def _goes_with(dimension: Dimension, groups: Mapping[str, Hashable]) -> bool:
    """Whether any class is spread over the groups more unevenly than chance explains."""
    sizes, total = Counter(groups.values()), len(groups)
    spreads: dict[int, Counter[Hashable]] = defaultdict(Counter)
    pairs = Counter((own, groups[tune]) for tune, own in dimension.members.items())
    for (classes, group), tunes in pairs.items():
        for number in classes:
            spreads[number][group] += tunes
    judged = [s for s in spreads.values() if _FEWEST_JUDGED <= s.total() <= total - _FEWEST_JUDGED]
    least = NormalDist().inv_cdf(1 - _BY_CHANCE / max(len(judged), 1))
    inverses = sum(1 / size for size in sizes.values())
    return any(_unevenness(spread, sizes, total, inverses) > least for spread in judged)


def _unevenness(
    spread: Counter[Hashable], sizes: Counter[Hashable], total: int, inverses: float
) -> float:
    """Pearson's χ² of a class against the groups, as a normal deviate. Most groups may be tiny, so
    it takes Haldane's exact mean and variance. `inverses` is the sum of 1 / size over them."""
    inside, groups = spread.total(), len(sizes)
    outside = total - inside
    squares = sum(tunes**2 / sizes[group] for group, tunes in spread.items())
    statistic = total**2 / (inside * outside) * max(squares - inside**2 / total, 0)
    mean = (groups - 1) * total / (total - 1)
    rows = (total / inside + total / outside - 4) / (total - 2)
    columns = (total * inverses - groups**2) / (total - 2)
    free_rows, free_columns = (total - 2) / (total - 1), mean * (total - groups) / total
    variance = 2 * total / (total - 3) * (free_rows - rows) * (free_columns - columns)
    variance += total**2 / (total - 1) * rows * columns
    if variance < 1e-6:
        return 0.0
    # Wilson and Hilferty's cube root, for a χ² of that mean and variance.
    spread_of_root = variance / (9 * mean**2)
    deviate: float = ((statistic / mean) ** (1 / 3) - 1 + spread_of_root) / sqrt(spread_of_root)
    return deviate
