"""Which candidates become a portrait's entries, and how well they tell the class apart."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats, Ints, Mask, Singles
from tunesift.patterns.mining.variants import correlations
from tunesift.patterns.portraits.logistic import Units, added_by, area_under_curve, fitted

MOST_ENTRIES, _FOLDS = 5, 5
_CLEAR = 2.0  # The deviate that a further entry must add.
_WORTH_SAYING = 0.01  # That deviate's square, as a share of the units.
_PLAIN_SHARE = 0.05  # Of what a candidate tells by itself, in what it adds.
_ENOUGH_TO_LEAD = 0.2
_NEARLY_SAME, _NEARLY_AS_GOOD = 0.8, 0.8

# For a row, the rows that mark some of the very same notes. No two such are both entries.
Overlapping = Callable[[int], Mask]


class Pool(NamedTuple):
    """The candidates for one class. `has` has a row of 0 and 1 for each, over the units, and `way`
    is 1 if the class has it more often, else -1. It passes the test if its `lead`, its deviate over
    the threshold, is above 1; that is infinite if it is inherited. It `is_plain` if its two rates
    differ visibly. Its `ease` of naming is at most 1, and of two that mark nearly the same tunes,
    the one with more `wholeness` is shown. One that `is_defining` comes first, unless it tells far
    less than the best."""

    has: Singles
    way: Ints
    lead: Floats
    is_avoided: Mask
    is_plain: Mask
    ease: Floats
    wholeness: Floats
    is_defining: Mask


def _alone(pool: Pool, units: Units) -> Floats:
    return np.maximum(pool.way * added_by(pool.has, pool.has[:0], units), 0)


def _chosen(
    pool: Pool, units: Units, alone: Floats, is_open: Mask, overlapping: Overlapping
) -> list[int]:
    chosen: list[int] = []
    rows, adds = np.flatnonzero(is_open), alone[is_open]
    pool, alone = Pool._make(column[rows] for column in pool), alone[rows]
    is_open, least = (
        np.ones(len(rows), np.bool_),
        max(_CLEAR, (_WORTH_SAYING * units.weights.sum()) ** 0.5),
    )
    while len(chosen) < MOST_ENTRIES and is_open.any():
        if chosen:
            adds = np.maximum(pool.way * added_by(pool.has, pool.has[chosen], units), 0)
        wanted = is_open & ((adds >= least) & pool.is_plain | (not chosen))
        avoided = is_open & pool.is_avoided & (not pool.is_avoided[chosen].any())
        if avoided.any() and (len(chosen) == MOST_ENTRIES - 1 or not wanted.any()):
            wanted = avoided
        if not wanted.any():
            break
        worth = np.where(wanted, (adds**2 + _PLAIN_SHARE * alone**2) * pool.ease + 1e-9, 0)
        if not chosen and (worth * pool.is_defining).max() >= _ENOUGH_TO_LEAD * worth.max():
            worth *= pool.is_defining
        near = np.flatnonzero(worth >= _NEARLY_AS_GOOD * worth.max())
        best = int(worth.argmax())
        alike = correlations(pool.has[[best]] > 0, pool.has[near] > 0)[0] >= _NEARLY_SAME
        near = np.append(near[alike & (pool.way[near] == pool.way[best])], best)
        chosen.append(int(near[np.lexsort((-worth[near], -pool.wholeness[near]))[0]]))
        is_open[near] = False
        is_open &= ~overlapping(int(rows[chosen[-1]]))[rows]
    return [int(rows[place]) for place in chosen]


def choose(
    pool: Pool, inside: Mask, strata: Ints, overlapping: Overlapping
) -> list[tuple[int, float]]:
    """The entries' rows, each with the AUC of the entries up to it. That is cross-validated: each
    fold screens the candidates and chooses among them again, without its own units."""
    everything = Units.of(inside, strata, np.ones(len(inside), np.bool_))
    alone = _alone(pool, everything)
    if not (chosen := _chosen(pool, everything, alone, pool.lead > 1, overlapping)):
        return []
    count = min(_FOLDS, int(inside.sum()), int((~inside).sum()))
    folds = np.where(inside, inside.cumsum(), (~inside).cumsum()) % count
    areas = np.full((count, len(chosen)), 0.5)
    for fold in range(count):
        known, held = Units.of(inside, strata, folds != fold), folds == fold
        own = _alone(pool, known)
        lead = np.where(np.isinf(pool.lead), 2, np.minimum(pool.lead, 1e9) * own / (alone + 1e-9))
        # A portrait is judged only where there is one, so a fold draws one in any case.
        is_open = lead > 1 if lead.max() > 1 else lead >= _NEARLY_AS_GOOD * lead.max()
        rows = _chosen(pool, known, own, is_open, overlapping)
        unstratified = known._replace(strata=np.zeros_like(strata))
        for size in range(1, len(rows[: len(chosen)]) + 1):
            # The last figure is that of the fold's whole portrait.
            entries = pool.has[rows[:size] if size < len(chosen) else rows]
            scores = fitted(entries, unstratified).slopes[1:] @ entries[:, held]
            areas[fold, size - 1 :] = area_under_curve(scores, inside[held])
    return list(zip(chosen, areas.mean(axis=0).tolist(), strict=True))
