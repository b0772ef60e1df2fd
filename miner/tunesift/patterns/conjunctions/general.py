"""Which conjunctions pass in a class, and are the most general to do so.

A real difference makes thousands pass. So they are judged from the general to the narrow, and none
that a passing one covers is looked at.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.patterns.conjunctions.presence import ConjunctionPresence
from tunesift.patterns.mining.judgement import Judged, judged, together
from tunesift.patterns.mining.thresholds import Thresholds
from tunesift.patterns.mining.variants import SAME_TUNES, correlations

_MOST_COMPARED = 200


class Leads(NamedTuple):
    """For each row, by how much it passes the `plain` threshold in one class and way, and the
    narrowest of those `within` its rivals; else 0. Lengths are taken as played, so a row with a
    lead may still fail, but none without one can pass."""

    plain: Floats
    within: Floats

    @classmethod
    def of(
        cls,
        statistic: ConjunctionPresence,
        thresholds: Thresholds,
        number: int,
        way: int,
        slack: float = 0,
    ) -> "Leads":
        tests = [0, *statistic.sample.rivals_tried(number).values()]
        leads = np.zeros((len(tests), len(statistic.index.novel)))
        for own, test in zip(leads, tests, strict=True):
            level = max(thresholds.levels[test] - slack, 0)
            rows, deviates = statistic.straying(test, number, level)
            own[rows] = np.where(way * deviates > 0, np.maximum(way * deviates - level, 1e-6), 0)
        return cls(leads[0], leads[1:].min(axis=0) if tests[1:] else leads[0])


def judged_rows(
    statistic: ConjunctionPresence,
    thresholds: Thresholds,
    number: int,
    rows: Ints,
    slack: float = 0,
) -> Judged:
    return together(
        judged(statistic, thresholds, number, slack, own) for own in statistic.in_parts(rows)
    )


def most_general(
    statistic: ConjunctionPresence,
    thresholds: Thresholds,
    number: int,
    way: int,
    inherited: Iterable[Judged],
) -> Judged:
    """Those that pass one way, where no more general one does, here or in the wider classes from
    which some are `inherited`. One with a caveat covers only others with one."""
    index, leads = statistic.index, Leads.of(statistic, thresholds, number, way)
    # The last entry answers for "no parent".
    may_pass, may_be_sound, by_any, by_sound = np.zeros((4, len(index) + 1), np.bool_)
    may_pass[index.novel], may_be_sound[index.novel] = leads.plain > 0, leads.within > 0

    def cover(found: Judged) -> None:
        by_any[index.novel[found.rows]] = True
        by_sound[index.novel[found.rows[found.is_sound]]] = True

    for found in inherited:
        cover(found)
    general = []
    for start, stop in (
        pairwise(index.level_starts.tolist()) if may_pass.any() or may_be_sound.any() else ()
    ):
        for covered in (by_any, by_sound):
            covered[start:stop] |= covered[index.parents[:, start:stop]].any(axis=0)
        is_open: Mask = (may_be_sound & ~by_sound | may_pass & ~by_any)[start:stop]
        found = judged_rows(statistic, thresholds, number, index.rows[start:stop][is_open])
        found = found.only((found.way == way) & (found.is_sound | ~by_any[index.novel[found.rows]]))
        cover(found)
        general.append(found)
    return together(general)


def strongest(statistic: ConjunctionPresence, passing: Judged, top: int) -> Judged:
    """The `top` sound rows that pass furthest, and a third as many of the others. A row comes last
    if two stronger ones already mark nearly the same units."""
    order = np.argsort((passing.threshold - passing.deviate).round(9), kind="stable")
    kept, is_sound = list[int](), passing.is_sound[order]
    for places, most in ((order[is_sound], top), (order[~is_sound], -(-top // 3))):
        if len(places) > most:
            has = statistic.values_of(passing.rows[places[:_MOST_COMPARED]]).toarray() > 0
            taken: list[int] = []
            for row, are_alike in enumerate(correlations(has, has) >= SAME_TUNES):
                taken += [row] if are_alike[taken].sum() < 2 else []
            places = np.append(places[taken], np.delete(places, taken))
        kept += places[:most].tolist()
    return passing.only(np.array(sorted(kept), np.int64))
