"""Mining, from searches to findings. All searches of one command share one threshold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from tunesift.model.melody.pattern import Pattern
from tunesift.model.results.finding import WAYS, Finding, Run, strongest_first
from tunesift.patterns.index import NovelIndex
from tunesift.patterns.mining.generality import general_associations
from tunesift.patterns.mining.judgement import Judged, judged
from tunesift.patterns.mining.search import Association, Indexes, Search
from tunesift.patterns.mining.significance import PapersTest, Presence
from tunesift.patterns.mining.thresholds import Thresholds
from tunesift.support.parallel import map_on_threads
from tunesift.support.progress import Progress, silent

if TYPE_CHECKING:
    from tunesift.patterns.conjunctions.mixed_search import MixedMotifs


class _PlainMotifs:
    """The runs of one viewpoint's features in a search."""

    def __init__(self, search: Search, index: NovelIndex) -> None:
        self._search, self._index = search, index
        self.statistic = Presence(index.tunes, search.sample)

    def associations(self, thresholds: Thresholds | None) -> tuple[list[Association], int]:
        """The general ones, by the paper's test if there are no thresholds. None is left out."""
        index, sample, question = self._index, self._search.sample, self._search.question
        test: Callable[[int], Judged]
        if thresholds:
            test = partial(judged, self.statistic, thresholds)
        else:
            test = PapersTest(index.tunes, sample, question.alpha).distinctive
        return list(general_associations(index, sample, test, question)) if len(index) else [], 0


def mine_together(searches: Sequence[Search], progress: Progress = silent) -> list[Run]:
    """A run for each of one question's searches."""
    question, thresholds = searches[0].question, None
    progress("Listing the motifs", 0, 0)
    waiting = dict(enumerate(map(partial(_motifs_of, Indexes()), searches)))
    if question.is_corrected:
        shuffling = partial(progress, "Shuffling the labels")
        thresholds = Thresholds([own.statistic for own in waiting.values()], question, shuffling)
    progress("Measuring the findings", 0, 0)
    scope = tuple(sorted((search.dimension.name, search.viewpoint) for search in searches))

    def run(number: int) -> Run:
        # Each search's tables are let go once they have served, since they are large.
        found = _run(searches[number], *waiting.pop(number).associations(thresholds), scope)
        return replace(found, level=thresholds.levels[0] if thresholds else None)

    return list(map_on_threads(run, [*waiting], most=2))


def _motifs_of(indexes: Indexes, search: Search) -> "_PlainMotifs | MixedMotifs":
    if not search.view.is_mixed:
        return _PlainMotifs(search, indexes.of(search))
    from tunesift.patterns.conjunctions.mixed_search import MixedMotifs

    return MixedMotifs(search)


def _run(
    search: Search,
    associations: Sequence[Association],
    unlisted: int,
    scope: tuple[tuple[str, str], ...],
) -> Run:
    sample, question = search.sample, search.question
    return Run(
        dimension=search.dimension.name,
        viewpoint=search.viewpoint,
        question=question,
        population=len(sample.tunes),
        findings=tuple(strongest_first(_findings(search, associations))),
        left_out=len(search.dimension.members) - len(sample.tunes),
        unlisted=unlisted,
        units=len(sample.units),
        strata=int(sample.strata.max(initial=-1)) + 1,
        scope=scope if question.is_corrected else (),
        rivals=tuple(sorted(sample.within)),
        confounded=sample.confounded(),
    )


def _findings(search: Search, associations: Sequence[Association]) -> Iterator[Finding]:
    """The associations as findings, whose counts are of all tunes and not only of units."""
    runs = list({a.features for pair in associations for a in (pair, pair.sharper) if a})
    motifs = {run: Pattern.of(search.viewpoint, run) for run in runs}
    everything = search.having([*motifs.values()])
    row_of = {run: row for row, run in enumerate(runs)}
    alike = groupby(associations, key=lambda a: (a.tune_class, motifs[a.features].needs))
    for (number, _), group in alike:
        found, inside = list(group), search.sample.tune_classes.mask(number)
        seen = search.seeing(motifs[found[0].features])
        longer = [association.sharper or association for association in found]
        having, having_longer = (
            everything[[row_of[a.features] for a in some]] for some in (found, longer)
        )
        own, sharper = (
            map(search.finding, some, (rows @ inside).tolist(), rows.sum(axis=1).tolist())
            for some, rows in ((found, having), (longer, having_longer))
        )
        ways = np.array([WAYS[association.kind] for association in found])
        controls = [grouping.compare(having, inside, ways, seen) for grouping in search.groupings]
        for association, finding, form, *compared in zip(
            found, own, sharper, *controls, strict=True
        ):
            caveats = list(finding.caveats)
            # The default test allows for controls itself. The paper's can only check afterwards.
            if not search.question.is_corrected:
                caveats += [c.table.control for c in compared if c.p > search.question.alpha]
            yield replace(
                finding,
                caveats=tuple(sorted(caveats)),
                controls=tuple(c.table for c in compared),
                sharper=form if association.sharper else None,
            )
