"""The thresholds of one question: one for the plain test, and one for each round of rivals."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from scipy import sparse

from tunesift.model.arrays import Floats, Ints
from tunesift.model.questions.tunes import TestedComparison
from tunesift.patterns.mining.sample import Sample
from tunesift.patterns.mining.shuffles import FLOOR, FalseShares, Maxima, tallied
from tunesift.support.parallel import map_on_threads

# Rounds go on side by side while their units times their shuffles stay below this, to bound memory.
_MOST_DEALT = 40_000_000


class Statistic(Protocol):
    """Motifs or traits, each a row, that are tested in the classes of one sample. A `test` is a
    position in the sample's `tests`, and a `number` that of a class."""

    @property
    def sample(self) -> Sample: ...

    def values_of(self, rows: Ints) -> sparse.csr_array:
        """For each of these rows and each unit, 1 if it has the motif or name, or else its rank."""

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        """Show the maxima the deviates of every row and class, in each shuffle."""

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        """The rising rows whose deviates may pass a threshold. No other does."""

    def deviates(self, test: int, number: int, rows: Ints) -> Floats:
        """Each is the weaker of two: with lengths as played, and without repeats. Strata by both
        lengths at once would be too small for either."""


class Thresholds:
    """How far luck goes in all these statistics together.

    The first round of shuffles has each sample's plain test. Each later one has its test within its
    next rival, or its last again. So every threshold covers the whole question.
    """

    def __init__(
        self,
        statistics: Sequence[Statistic],
        question: TestedComparison,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        kind, rounds = FalseShares if question.seeks_leads else Maxima, 1
        rounds += max((len(own.sample.within) for own in statistics), default=0)
        self.rounds = [
            kind(alpha=question.alpha, permutations=question.permutations, seed=question.seed)
            for _ in range(rounds)
        ]

        def show(statistic: Statistic, turn: int) -> None:
            maxima, test = self.rounds[turn], min(turn, len(statistic.sample.within))
            statistic.raise_maxima(test, maxima)
            if isinstance(maxima, FalseShares):
                for number in statistic.sample.tested_in(test):
                    rows = statistic.beyond(test, number, FLOOR)
                    maxima.observed += tallied(statistic.deviates(test, number, rows))

        dealt = question.permutations * max(
            (len(own.sample.units) for own in statistics), default=0
        )
        at_once = max(_MOST_DEALT // max(dealt, 1), 1)
        for first in range(0, rounds, at_once):
            turns = range(rounds)[first : first + at_once]
            for done, statistic in enumerate(statistics):
                progress(first * len(statistics) + done * len(turns), rounds * len(statistics))
                list(map_on_threads(partial(show, statistic), turns, most=2))
            for turn in turns:
                self.rounds[turn].drop_shuffles()
        self.levels = [maxima.threshold for maxima in self.rounds]
