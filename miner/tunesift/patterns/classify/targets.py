"""Which classes a classifier tells apart, and how tunes are dealt into folds."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunesift.errors import InputError
from tunesift.model.arrays import Ints
from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.support import limits
from tunesift.support.progress import log

FOLDS = 10
_ENOUGH_TUNES = 10
_FEWEST_TUNES = 3
_USUAL_CLASSES = 30


@dataclass(frozen=True)
class Targets:
    """The classes to tell apart, and their tunes. `own[t, c]`: class c is among tune t's most
    specific. `allowed[t, c]`: c does not contradict its labels, since it is one of them, or above
    or below one."""

    classes: list[TuneClass]
    tunes: list[str]
    own: NDArray[np.bool_]
    allowed: NDArray[np.bool_]

    @property
    def trainable(self) -> Ints:
        return np.flatnonzero(self.own.any(axis=1))


def choose_targets(
    dimension: Dimension, *, largest: int | None = None, order: Callable[[str], Any] = str
) -> Targets:
    """The most specific classes with enough tunes; the tunes of a smaller one pass to its parent.

    Ten are enough, or three in a collection that has no two classes of ten. More are asked for
    while there are over 30 classes, unless that would lose most of their tunes at once, as it does
    where all are of a size. With `largest`, only that many classes and their tunes are kept.
    """
    label_sets = Counter(dimension.members.values())
    fewest = (
        _ENOUGH_TUNES if len(_pools(dimension, label_sets, _ENOUGH_TUNES)) > 1 else _FEWEST_TUNES
    )
    pools = _pools(dimension, label_sets, fewest)

    def tunes_in(pools: Mapping[int, set[frozenset[int]]]) -> int:
        return sum(label_sets[labels] for labels in set[frozenset[int]]().union(*pools.values()))

    while len(pools) > _USUAL_CLASSES:
        fewest += 1 + fewest // 4
        fewer = _pools(dimension, label_sets, fewest)
        if len(fewer) < 2 or 2 * tunes_in(fewer) < tunes_in(pools):
            break
        pools = fewer
    sizes = {number: sum(label_sets[labels] for labels in pool) for number, pool in pools.items()}
    chosen = sorted(pools, key=lambda n: (-sizes[n], dimension.classes[n].label))[:largest]
    if len(chosen) < 2:
        raise InputError(
            f"{dimension.name} needs two classes of at least {_FEWEST_TUNES} tunes each to compare"
        )
    if len(chosen) > _USUAL_CLASSES:
        many = f"{dimension.name} has {len(chosen):,} classes of about one size"
        advice = "put them under broader classes"
        if len(chosen) * sum(sizes[number] for number in chosen) > limits.LEARNT_PAIRS:
            raise InputError(f"{many}, which are too many to learn; {advice}")
        log.warning("Since %s, learning them may take minutes. To be quicker, %s.", many, advice)
    above = [tune_class.ancestors for tune_class in dimension.classes]
    rows = {}
    for labels in label_sets:
        specific = labels.difference(*(above[number] for number in labels))
        own = [labels in pools[number] for number in chosen]
        allowed = [number in labels or bool(specific & above[number]) for number in chosen]
        rows[labels] = own, allowed
    tunes = sorted(
        (t for t, labels in dimension.members.items() if any(rows[labels][largest is None])),
        key=order,
    )
    table = np.array([rows[dimension.members[tune]] for tune in tunes], np.bool_)
    return Targets(
        [dimension.classes[number] for number in chosen], tunes, table[:, 0], table[:, 1]
    )


def _pools(
    dimension: Dimension, label_sets: Counter[frozenset[int]], fewest: int
) -> dict[int, set[frozenset[int]]]:
    """For each class that is large enough, the sets of labels whose tunes it takes."""
    waiting: dict[int, set[frozenset[int]]] = {n: set() for n in range(len(dimension.classes))}
    for labels in label_sets:
        for number in labels:
            waiting[number].add(labels)
    pools = {}
    for number in sorted(waiting, key=lambda n: -len(dimension.classes[n].ancestors)):
        if sum(label_sets[labels] for labels in waiting[number]) >= fewest:
            pools[number] = waiting[number]
            for ancestor in dimension.classes[number].ancestors:
                waiting[ancestor] -= pools[number]
    return pools


def deal_folds(targets: Targets, family: Mapping[str, str], seed: int, count: int = FOLDS) -> Ints:
    """Each tune's fold. A family stays together, and each class is spread evenly."""
    families, firsts, place = np.unique(
        [family[tune] for tune in targets.tunes], return_index=True, return_inverse=True
    )
    shuffled = np.random.default_rng(seed).permutation(len(families))
    order = shuffled[np.argsort(targets.own.argmax(axis=1)[firsts][shuffled], kind="stable")]
    fold = np.empty(len(families), np.int64)
    fold[order] = np.arange(len(families)) % count
    return fold[place]
