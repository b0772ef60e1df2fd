"""One dimension in one viewpoint, ready to be searched or tested."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Mask
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.matcher import FeaturesIn, Matcher
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoint import FeatureRun, Viewpoint
from tunesift.model.questions.tunes import PATTERN, MotifQuestion
from tunesift.model.results.finding import Finding
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.patterns.index import NovelIndex, build_index
from tunesift.patterns.mining.bounds import least_testable_support
from tunesift.patterns.mining.groups import Grouping
from tunesift.patterns.mining.sample import Circumstances, Sample
from tunesift.patterns.mining.tails import log_factorials, lower_tail, upper_tail


class Association(NamedTuple):
    """A pattern and a class that passed the test. `odds` are the ratio and its interval's ends,
    and `checks` the fields of its finding that say how it fared."""

    kind: str
    tune_class: int
    features: FeatureRun
    p_adjusted: float
    odds: list[float]
    checks: Mapping[str, Any]
    sharper: "Association | None" = None


@dataclass(frozen=True)
class Search:
    """The search of one dimension in one viewpoint. A tune is left out if it has no `features` in
    that, or none in another that is `needed`."""

    dimension: Dimension
    view: Viewpoint
    features_in: FeaturesIn
    circumstances: Circumstances
    question: MotifQuestion
    needed: tuple[Viewpoint, ...] = ()
    _seen: dict[tuple[str, ...], Mask] = field(default_factory=dict, init=False, repr=False)

    @property
    def viewpoint(self) -> str:
        return self.view.name

    @property
    def features(self) -> FeatureTable:
        return self.features_in(self.view)

    @cached_property
    def sample(self) -> Sample:
        tunes = set(self.dimension.members).intersection(
            *(self.features_in(view).rows for view in (self.view, *self.needed))
        )
        return self.circumstances.sample(self.dimension, sorted(tunes), self.question)

    @cached_property
    def groupings(self) -> list[Grouping]:
        return [Grouping(control, self.sample) for control in self.circumstances.controls]

    @cached_property
    def log_factorial(self) -> Floats:
        return log_factorials(len(self.sample.tunes))

    def having(self, patterns: Sequence[Pattern]) -> sparse.csr_array:
        """A row for each pattern, and a column for each of the sample's tunes."""
        return self._matcher.having(patterns)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.sample.tunes, self.features_in)

    def seeing(self, motif: Pattern) -> Mask:
        """Which of the sample's tunes have what a motif needs. For a plain one, all do."""
        if motif.needs not in self._seen:
            self._seen[motif.needs] = self._matcher.seeing(motif.views if motif.mixed else ())
        return self._seen[motif.needs]

    def finding(self, association: Association, count: int, support: int) -> Finding:
        """The finding, where `count` of the class's tunes have the pattern and `support` of all."""
        tune_class = self.dimension.classes[association.tune_class]
        seen = self.seeing(motif := Pattern.of(self.viewpoint, association.features))
        size = int(np.count_nonzero(seen[self.sample.tune_classes.members[association.tune_class]]))
        total = int(np.count_nonzero(seen))
        tail = upper_tail if association.kind == PATTERN else lower_tail
        p_adjusted, ratio, low, high = (
            None if isnan(value) else value for value in (association.p_adjusted, *association.odds)
        )
        return Finding(
            kind=association.kind,
            dimension=self.dimension.name,
            class_label=tune_class.label,
            class_iri=tune_class.iri,
            motif=motif,
            in_class=count,
            class_size=size,
            in_background=support - count,
            background_size=total - size,
            p=tail(count, size, support, self.log_factorial[: total + 1]),
            p_adjusted=p_adjusted,
            odds_ratio=ratio,
            odds_low=low,
            odds_high=high,
            **association.checks,
            is_lead=self.question.seeks_leads,
            subset=str(self.question.subset),
            question=self.question.id,
        )


class Indexes:
    """The indexes of one question's searches. Dimensions that have the same units share them."""

    def __init__(self) -> None:
        self._built: dict[tuple[str, int, tuple[str, ...]], NovelIndex] = {}

    def of(self, search: Search) -> NovelIndex:
        units, least = tuple(search.sample.units), _least_support(search)
        if (key := (search.viewpoint, least, units)) not in self._built:
            corpus, longest = search.features.corpus_of(units), search.question.max_length
            self._built[key] = NovelIndex.of(
                build_index(corpus, min_support=least, max_length=longest)
            )
        return self._built[key]


def _least_support(search: Search) -> int:
    sample, question = search.sample, search.question
    sizes = [len(sample.classes.members[number]) for number in sample.classes.testable]
    if not sizes:
        return len(sample.units) + 1
    if question.is_corrected:
        return FEWEST_UNITS
    return least_testable_support(sizes, question.alpha, search.log_factorial)
