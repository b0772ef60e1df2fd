"""The maximally general distinctive pairs of a pattern and a class."""

from collections.abc import Iterator, Sequence
from functools import cache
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
    bounds = cache(lambda size: critical_counts(size, supports, threshold, log_factorial))
    general: dict[tuple[str, int], Ints] = {}
    nothing = np.empty(0, np.int64)
    # An ancestor has fewer ancestors than its descendants, so it is searched before them.
    for number in sorted(classes.testable, key=lambda number: len(classes.ancestors[number])):
        members = classes.members[number]
        too_few, too_many = bounds(len(members))
        if too_few.max(initial=-1) < 0 and (too_many > np.minimum(supports, len(members))).all():
            continue
        occurrences = by_tune[:, members].indices
        if too_few.max() < 0 and len(occurrences) < len(novel):
            # In a small class nothing can be too rare, so only the patterns that it has matter.
            rows, counts = np.unique(occurrences, return_counts=True)
            patterns, places = novel[rows], support_place[rows]
        else:
            patterns, places = novel, support_place
            counts = np.bincount(occurrences, minlength=len(novel))
        for kind in kinds:
            is_anti = kind == ANTIPATTERN
            distinctive = np.flatnonzero(
                counts <= too_few[places] if is_anti else counts >= too_many[places]
            )
            if not len(distinctive):
                continue
            inherited = [general.get((kind, above), nothing) for above in classes.ancestors[number]]
            found = distinctive[_is_most_general(index, patterns[distinctive], inherited)]
            general[kind, number] = patterns[found]
            tail = lower_tail if is_anti else upper_tail
            for pattern, count in zip(
                patterns[found].tolist(), counts[found].tolist(), strict=True
            ):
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
