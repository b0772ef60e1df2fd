"""The maximally general distinctive pairs of a pattern and a class, each with its sharpest form."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.melody.viewpoint import FeatureRun
from tunesift.model.questions.tunes import MotifQuestion
from tunesift.model.results.claim import UNEVEN
from tunesift.model.results.finding import WAYS
from tunesift.patterns.index import NovelIndex, NumberedPatterns
from tunesift.patterns.mining.effects import cautious_ends, picked_odds
from tunesift.patterns.mining.evenness import UNEVEN_P, evenness
from tunesift.patterns.mining.judgement import Judged
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.search import Association
from tunesift.patterns.mining.tails import ROUNDING


class Motifs(Protocol):
    """Motifs, numbered from the general to the narrow, as a `NovelIndex` has them."""

    @property
    def level_starts(self) -> Ints: ...
    @property
    def novel(self) -> Ints: ...
    @property
    def parents(self) -> Iterable[Ints]: ...
    def __len__(self) -> int: ...
    def having(self, numbers: Ints) -> sparse.csr_array: ...
    def pattern(self, number: int) -> FeatureRun: ...


def general_associations(
    index: NovelIndex, sample: Sample, test: Callable[[int], Judged], question: MotifQuestion
) -> Iterator[Association]:
    """The most general distinctive pairs of a pattern and a class. `test` gives what passes in a
    class, as rows of the index's novel patterns.

    A pair with a caveat covers only others with one, except in the paper's test.
    """
    classes = sample.classes
    general: dict[tuple[str, int], tuple[Ints, Mask]] = {}
    # An ancestor has fewer ancestors than its descendants, so it is searched before them.
    for number in sorted(classes.testable, key=lambda n: len(classes.described[n].ancestors)):
        distinctive = test(number)
        for kind in question.kinds if len(distinctive.rows) else ():
            passing = distinctive.only(distinctive.way == WAYS[kind])
            if not len(patterns := index.novel[passing.rows]):
                continue
            ancestors = classes.described[number].ancestors
            above = [general[kind, a] for a in ancestors if (kind, a) in general]
            is_general = is_most_general(index, patterns, [found for found, _ in above])
            if not (sound := passing.is_sound).all() or not all(own.all() for _, own in above):
                inherited = [found[is_sound] for found, is_sound in above]
                is_general[sound] = is_most_general(index, patterns[sound], inherited)
            general[kind, number] = patterns[is_general], sound[is_general]
            if is_general.any():
                yield from measured(index, sample, number, passing, is_general, question)


def measured(
    index: Motifs,
    sample: Sample,
    number: int,
    passing: Judged,
    is_general: Mask,
    question: MotifQuestion,
) -> Iterator[Association]:
    """The general ones among a class's pairs of one kind, each with its sharpest sound form."""
    patterns, way, sound = index.novel[passing.rows], int(passing.way[0]), passing.is_sound
    kind, having = next(kind for kind, own in WAYS.items() if own == way), index.having(patterns)
    even = evenness(having, sample.classes.mask(number), sample.classes) if way < 0 else None
    if even is not None and not question.is_corrected:
        sound = even > UNEVEN_P
    odds = picked_odds(having, sample, number, passing)
    strength = cautious_ends(odds, way)
    sharpest = sharpest_around(index, patterns, np.where(sound, strength, 0))

    def association(row: int) -> Association:
        checks = passing.checks(row, sample)
        if even is not None:
            checks["p_even"] = float(even[row])
        if not (sound[row] or question.is_corrected):
            checks["caveats"] = (UNEVEN,)
        features, p = index.pattern(patterns[row]), float(passing.p_adjusted[row])
        return Association(kind, number, features, p, odds[row].tolist(), checks)

    for row in np.flatnonzero(is_general).tolist():
        best = sharpest[row]
        is_sharper = sound[best] and strength[best] > strength[row] * (1 + ROUNDING)
        sharper = association(best)._replace(checks={}) if is_sharper else None
        yield association(row)._replace(sharper=sharper)


def is_most_general(index: NumberedPatterns, distinctive: Ints, inherited: list[Ints]) -> Mask:
    """Which patterns are not inherited, and have no distinctive or inherited run inside them."""
    covered = np.zeros(len(index) + 1, np.bool_)  # The last entry answers for "no pattern", -1.
    for patterns in inherited:
        covered[patterns] = True
    is_inherited = covered[distinctive]
    covered[distinctive] = True
    for start, stop in pairwise(index.level_starts[1:]):
        if stop > distinctive.max(initial=-1):
            break
        covered[start:stop] |= covered[index.prefix[start:stop]] | covered[index.suffix[start:stop]]
    general: Mask = ~(
        is_inherited | covered[index.prefix[distinctive]] | covered[index.suffix[distinctive]]
    )
    return general


def sharpest_around(index: Motifs, patterns: Ints, strength: Floats) -> Ints:
    """For each of these patterns, the row of the strongest that has it inside or is itself.
    Of equally strong ones, that is the shortest."""
    weakest_first = np.lexsort((-patterns, strength.round(9)))
    rank = np.full(len(index) + 1, -1, np.int64)
    rank[patterns[weakest_first]] = np.arange(len(patterns))
    last = patterns.max()
    for start, stop in reversed(list(pairwise(index.level_starts[1:]))):
        if start <= last:
            reached = start + np.flatnonzero(rank[start:stop] >= 0)
            for shorter in index.parents:
                np.maximum.at(rank, shorter[reached], rank[reached])
    return weakest_first[rank[patterns]]
