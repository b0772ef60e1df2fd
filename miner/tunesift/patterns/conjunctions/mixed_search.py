"""The search for mixed motifs, from a sample to the strongest general ones."""

from collections.abc import Sequence

import numpy as np

from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.mixed_space import MOST_NOTES, least_support, searched_viewpoints
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.results.finding import WAYS
from tunesift.patterns.conjunctions.general import Leads, judged_rows, most_general, strongest
from tunesift.patterns.conjunctions.mixed_motifs import mixed_index
from tunesift.patterns.conjunctions.presence import ConjunctionPresence
from tunesift.patterns.mining.generality import measured, sharpest_around
from tunesift.patterns.mining.judgement import Judged, together
from tunesift.patterns.mining.search import Association, Search
from tunesift.patterns.mining.thresholds import Thresholds


class MixedMotifs:
    """Those of one search, in the usual space unless other `views` or a `least` support narrow
    it."""

    def __init__(self, search: Search, views: Sequence[Viewpoint] = (), least: int = 0) -> None:
        sample, self._question = search.sample, search.question
        least = max(least, least_support(len(sample.units))) if sample.tested_in(0) else 2**31
        self.index = mixed_index(
            Matcher(sample.units, search.features_in),
            search.view,
            views or searched_viewpoints(search.view),
            min(search.question.max_length, MOST_NOTES),
            least,
        )
        self.statistic = ConjunctionPresence(self.index, sample)

    def associations(self, thresholds: Thresholds | None) -> tuple[list[Association], int]:
        """Each class's strongest general motifs of each kind, and how many sound ones are left
        out."""
        assert thresholds
        sample, question = self.statistic.sample, self._question
        classes, found, unlisted = sample.classes.described, list[Association](), 0
        general: dict[tuple[int, int], Judged] = {}
        for number in sorted(sample.tested_in(0), key=lambda n: len(classes[n].ancestors)):
            for way in map(WAYS.__getitem__, question.kinds):
                above = (general[n, way] for n in classes[number].ancestors if (n, way) in general)
                own = most_general(self.statistic, thresholds, number, way, above)
                if len(own.rows):
                    general[number, way], listed = own, strongest(self.statistic, own, question.top)
                    unlisted += int(own.is_sound.sum() - listed.is_sound.sum())
                    both = together([listed, self._sharper(thresholds, number, listed)])
                    is_listed = np.isin(both.rows, listed.rows)
                    found += measured(self.index, sample, number, both, is_listed, question)
        return found, unlisted

    def _sharper(self, thresholds: Thresholds, number: int, listed: Judged) -> Judged:
        """For each listed motif, the narrower one that passes furthest, if that is sound."""
        way = int(listed.way[0])
        leads = Leads.of(self.statistic, thresholds, number, way).within
        rows = np.union1d(np.flatnonzero(leads), listed.rows)
        best = rows[sharpest_around(self.index, self.index.novel[rows], leads[rows])]
        others = np.setdiff1d(best[np.searchsorted(rows, listed.rows)], listed.rows)
        found = judged_rows(self.statistic, thresholds, number, others)
        return found.only(found.is_sound & (found.way == way))
