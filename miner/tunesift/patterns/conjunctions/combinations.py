"""Combinations of traits that say more than their parts.

Those of the same traits, in the same directions, are of one *shape*, and differ only in their cuts.
Only a shape's strongest can be a finding. It must pass further than any combination of fewer of its
conditions, and each condition must pass again among the tunes that meet the others.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.melody.mixed_space import MOST_CONDITIONS, least_support
from tunesift.model.questions.tunes import TraitQuestion
from tunesift.model.results.trait_finding import TraitFinding
from tunesift.patterns.conjunctions.general import Leads, judged_rows, strongest
from tunesift.patterns.conjunctions.listing import NONE, list_conjunctions
from tunesift.patterns.conjunctions.presence import ConjunctionPresence
from tunesift.patterns.conjunctions.trait_conditions import trait_conditions
from tunesift.patterns.mining.judgement import Judged
from tunesift.patterns.mining.sample import numbered, totals
from tunesift.patterns.mining.statistic import deviates_of_margins
from tunesift.patterns.mining.thresholds import Thresholds
from tunesift.patterns.mining.trait_statistics import Batch

_CELLS_AT_ONCE = 2**22


class Combinations:
    def __init__(self, batch: Batch, question: TraitQuestion) -> None:
        self._batch, self._sample, self._top = batch, batch.sample, question.top
        units = len(batch.sample.units)
        least = least_support(units) if batch.sample.tested_in(0) else units + 1
        self.marks, windows, conditions = trait_conditions(batch, least)
        index = list_conjunctions(windows, conditions, units, least=least, most=question.combine)
        self.statistic, self.members = (
            ConjunctionPresence(index, batch.sample),
            index.members[index.novel],
        )
        # The last row stands for no condition, which every unit meets.
        self._meeting = np.ones((len(self.marks) + 1, units), np.bool_)
        for number, mark in enumerate(self.marks[1:], 1):
            self._meeting[number] = batch.having(mark)[batch.sample.unit_places]
        kinds = (
            (m.trait, m.value if isinstance(m.value, str) else m.is_upwards) for m in self.marks
        )
        self._kinds = np.append(numbered(kinds), 0)

    def findings(self, thresholds: Thresholds) -> tuple[list[TraitFinding], int]:
        """Each class's strongest, and how many sound ones are left out. A shape that a wider class
        has is not repeated, unless only that one's has a caveat."""
        classes, found, unlisted = self._sample.classes.described, list[TraitFinding](), 0
        kept: dict[tuple[int, int], Judged] = {}
        for number in sorted(self._sample.tested_in(0), key=lambda n: len(classes[n].ancestors)):
            for way in (1, -1):
                own = kept[number, way] = self._productive(thresholds, number, way)
                for above in (kept[n, way] for n in classes[number].ancestors if (n, way) in kept):
                    shapes, wider = (self._shapes(self.members[some.rows]) for some in (own, above))
                    is_new = own.is_sound & ~np.isin(shapes, wider[above.is_sound])
                    own = own.only(is_new | ~np.isin(shapes, wider))
                listed = strongest(self.statistic, own, self._top)
                unlisted += int(own.is_sound.sum() - listed.is_sound.sum())
                found += self._as_findings(number, listed)
        return found, unlisted

    def _as_findings(self, number: int, listed: Judged) -> Iterator[TraitFinding]:
        for place, members in enumerate(self.members[listed.rows].tolist()):
            marks = [self.marks[own] for own in members if own != NONE]
            yield self._batch.finding(marks, number, listed.only(np.array([place])))

    def _shapes(self, members: Ints) -> Ints:
        shapes: Ints = self._kinds[members] @ len(self._kinds) ** np.arange(members.shape[1])
        return shapes

    def _productive(self, thresholds: Thresholds, number: int, way: int) -> Judged:
        leads = Leads.of(self.statistic, thresholds, number, way)
        # Whatever may be sound comes before all that may not.
        strength = np.where(
            leads.within > 0, leads.within + leads.plain.max(initial=0), leads.plain
        )
        found = judged_rows(
            self.statistic,
            thresholds,
            number,
            self._best_of_shapes(strength.round(4) + 1e-4 * (strength > 0)),
        )
        found = found.only(found.way == way)
        parts = np.array_split(
            np.arange(len(found.rows)),
            len(found.rows) * len(self._sample.units) // _CELLS_AT_ONCE + 1,
        )
        return found.only(
            np.concatenate([self._each_adds(found.only(own), number) for own in parts])
        )

    def _best_of_shapes(self, strength: Floats) -> Ints:
        """The rows that are the strongest of their shape, and stronger than any of its parts."""
        rows = np.flatnonzero(strength)
        rows = rows[np.lexsort((self.statistic.index.novel[rows], -strength[rows]))]
        shapes, firsts = np.unique(self._shapes(self.members[rows]), return_index=True)
        best, members = rows[firsts], self.members[rows[firsts]]
        is_kept = members[:, 1] != NONE
        for size in range(1, MOST_CONDITIONS):
            for part in map(list, combinations(range(MOST_CONDITIONS), size)):
                wanted = self._shapes(members[:, part])
                places = np.minimum(np.searchsorted(shapes, wanted), len(shapes) - 1)
                is_part = (shapes[places] == wanted) & (wanted != shapes)
                is_kept &= ~is_part | (strength[best] > strength[best[places]])
        return np.sort(best[is_kept])

    def _each_adds(self, passing: Judged, number: int) -> Mask:
        """Whether each condition passes among the units that meet the others, in the row's test."""
        adds, inside = np.ones(len(passing.rows), np.bool_), self._sample.classes.mask(number)
        for place in range(MOST_CONDITIONS):
            for test in np.unique(passing.test).tolist():
                members = self.members[passing.rows]
                (own,) = np.nonzero(adds & (passing.test == test) & (members[:, place] != NONE))
                others = np.logical_and.reduce(
                    self._meeting[np.delete(members[own], place, axis=1)], 1
                )
                whole = others & self._meeting[members[own, place]]
                found = _deviates_among(others, whole, inside, self._sample.tests[test].played)
                adds[own] = passing.way[own] * found > passing.threshold[own]
        return adds


def _deviates_among(among: Mask, having: Mask, inside: Mask, strata: Ints) -> Floats:
    """The deviate of each row of `having`, where only the units of that row of `among` count."""
    units, size, support = (
        totals(sparse.csr_array(own), strata).toarray() for own in (among, among & inside, having)
    )
    is_mixed = (size > 0) & (size < units)
    expected = support * size / np.maximum(units, 1)
    excess = (having & inside).sum(axis=1) - expected.sum(axis=1)
    return deviates_of_margins(
        excess, *((own * is_mixed).sum(axis=1) for own in (expected, size, support, units))
    )
