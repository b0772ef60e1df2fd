"""The maximally general distinctive pairs of a pattern and a class."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tunesift.music.finding import ANTIPATTERN
from tunesift.patterns.classes import Classes
from tunesift.patterns.index import Ints, PatternIndex
from tunesift.patterns.tails import critical_counts, log_factorials, lower_tail, upper_tail


class Association(NamedTuple):
    kind: str
    pattern: int
    tune_class: int
    in_class: int
    p: float


def general_associations(
    index: PatternIndex, classes: Classes, *, threshold: float, kinds: Sequence[str]
) -> Iterator[Association]:
    log_factorial = log_factorials(classes.total)
    novel = np.flatnonzero(index.is_novel())
    by_tune = index.tunes[novel].tocsc()
    supports, support_place = np.unique(index.support[novel], return_inverse=True)
    general: dict[tuple[str, int], Ints] = {}
    nothing = np.empty(0, np.int64)
    # An ancestor has fewer ancestors than its descendants, so it is searched before them.
    for number in sorted(classes.testable, key=lambda number: len(classes.ancestors[number])):
        members = classes.members[number]
        counts = np.bincount(by_tune[:, members].indices, minlength=len(novel))
        too_few, too_many = critical_counts(len(members), supports, threshold, log_factorial)
        for kind in kinds:
            is_anti = kind == ANTIPATTERN
            distinctive = np.flatnonzero(
                counts <= too_few[support_place] if is_anti else counts >= too_many[support_place]
            )
            if not len(distinctive):
                continue
            inherited = [general.get((kind, above), nothing) for above in classes.ancestors[number]]
            found = distinctive[_is_most_general(index, novel[distinctive], inherited)]
            general[kind, number] = novel[found]
            tail = lower_tail if is_anti else upper_tail
            for pattern, count in zip(novel[found].tolist(), counts[found].tolist(), strict=True):
                p = tail(count, len(members), index.support[pattern], log_factorial)
                yield Association(kind, pattern, number, count, p)


def _is_most_general(
    index: PatternIndex, distinctive: Ints, inherited: list[Ints]
) -> NDArray[np.bool_]:
    """Which patterns are not inherited, and have no distinctive or inherited run inside them."""
    covered = np.zeros(len(index) + 1, np.bool_)  # The last entry answers for "no pattern", -1.
    for patterns in inherited:
        covered[patterns] = True
    is_inherited = covered[distinctive]
    covered[distinctive] = True
    for start, stop in zip(index.level_starts[1:], index.level_starts[2:], strict=False):
        if stop > distinctive[-1]:
            break
        covered[start:stop] |= covered[index.prefix[start:stop]] | covered[index.suffix[start:stop]]
    general: NDArray[np.bool_] = ~(
        is_inherited | covered[index.prefix[distinctive]] | covered[index.suffix[distinctive]]
    )
    return general
