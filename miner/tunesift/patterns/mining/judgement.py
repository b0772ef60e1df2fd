"""Whose habit a difference is: the class's, a rival's, or that of one other class."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.results.claim import UNEVEN
from tunesift.patterns.mining.mirrors import NO_CLASS, mirrored_classes
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.thresholds import Statistic, Thresholds


class Judged(NamedTuple):
    """The rows in which one class is distinctive, rising. Their `way` is 1 for too many or too
    high, and -1 for too few or too low.

    A row's figures are those of one `test`: the rival's that it passes most narrowly, if it passes
    all, and else the plain one. `fails` has a column for each of the rivals that could be `tried`.
    `against` is the class that it mirrors, if any.
    """

    rows: Ints
    way: Ints
    test: Ints
    deviate: Floats
    threshold: Floats
    p_adjusted: Floats
    against: Ints
    fails: Mask
    tried: tuple[str, ...] = ()

    @property
    def is_sound(self) -> Mask:
        sound: Mask = ~self.fails.any(axis=1) & (self.against == NO_CLASS)
        return sound

    @property
    def passes(self) -> Mask:
        """Whether each passes its true threshold, and not only one that was slackened."""
        return self.deviate > self.threshold

    def only(self, kept: Mask | Ints) -> "Judged":
        return self._replace(**{name: getattr(self, name)[kept] for name in self._fields[:-1]})

    def checks(self, place: int, sample: Sample) -> dict[str, Any]:
        """How the row in this place fared, as fields of a `Claim`."""
        failed = [name for name, fails in zip(self.tried, self.fails[place], strict=True) if fails]
        against = int(self.against[place])
        is_mirror = against != NO_CLASS
        return {
            "caveats": tuple(sorted([*failed, UNEVEN] if is_mirror else failed)),
            "holds_within": tuple(sorted({*self.tried} - {*failed})),
            "confounded_with": tuple(sorted(sample.within.keys() - {*self.tried})),
            "mainly_against": sample.dimension.classes[against].label if is_mirror else None,
        }


def unchecked(rows: Ints, way: Ints) -> Judged:
    """Rows that a test with no shuffles has picked."""
    zeros, unknown = np.zeros(len(rows), np.int64), np.full(len(rows), np.nan)
    fails = np.zeros((len(rows), 0), np.bool_)
    return Judged(rows, way, zeros, unknown, unknown, unknown, zeros + NO_CLASS, fails)


NOTHING = unchecked(np.empty(0, np.int64), np.empty(0, np.int64))


def together(parts: Iterable[Judged]) -> Judged:
    """What has passed in one class, from several judgements of different rows."""
    if not (found := [part for part in parts if len(part.rows)]):
        return NOTHING
    *columns, tried = zip(*found, strict=True)
    whole = Judged._make([*map(np.concatenate, columns), tried[0]])
    return whole.only(np.argsort(whole.rows))


def judged(
    statistic: Statistic,
    thresholds: Thresholds,
    number: int,
    slack: float = 0,
    rows: Ints | None = None,
) -> Judged:
    """What passes in one class: within every rival that the class can be told from, or else in the
    plain test. With `slack`, the thresholds are that much lower. With `rows`, only those are
    tried."""
    sample = statistic.sample
    if number not in sample.tested_in(0):
        return NOTHING
    tried = sample.rivals_tried(number)
    tests = np.array([0, *tried.values()])
    levels = np.maximum(np.array(thresholds.levels)[tests] - slack, 0)
    if rows is None:
        found = map(statistic.beyond, tests[:2].tolist(), repeat(number), levels)
        rows = np.unique(np.concatenate([*found]))
    if not len(rows):
        return NOTHING
    deviates = np.column_stack([statistic.deviates(test, number, rows) for test in tests])
    # A rival may hide a difference as well as feign one, and then the plain test points wrongly.
    needed, every = slice(1 if tried else 0, None), np.arange(len(rows))
    way = np.sign(deviates[:, needed][:, 0])
    holds = (way[:, None] * deviates > levels)[:, needed].all(axis=1)
    way = np.where(holds, way, np.sign(deviates[:, 0])).astype(np.int64)
    margins = way[:, None] * deviates - levels
    narrowest = np.where(holds, needed.start + margins[:, needed].argmin(axis=1), 0)
    deviate, test = np.abs(deviates[every, narrowest]), tests[narrowest]
    adjusted = np.column_stack([thresholds.rounds[own].adjusted(deviate) for own in tests])
    passing = Judged(
        *(rows, way, test, deviate, np.array(thresholds.levels)[test]),
        p_adjusted=adjusted[every, narrowest],
        against=np.full(len(rows), NO_CLASS),
        fails=margins[:, 1:] <= 0,
        tried=tuple(tried),
    ).only(holds | (margins[:, 0] > 0))
    for own in np.unique(passing.test).tolist():
        places = passing.test == own
        passing.against[places] = mirrored_classes(
            statistic.values_of(passing.rows[places]),
            passing.way[places],
            sample.classes,
            number,
            sample.tests[own].played,
        )
    return passing
