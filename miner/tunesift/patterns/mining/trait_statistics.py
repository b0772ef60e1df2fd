"""Traits as things to test. A number goes by its ranks, and each name, such as pentatonic, counts
as a motif does."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import floor

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.melody.traits import TRAITS, TraitValues, Value
from tunesift.model.questions.tunes import TestedComparison
from tunesift.model.results.rates import FEWEST_UNITS, Group
from tunesift.model.results.trait_finding import ALL_OF, HIGHER, LOWER, TraitFinding
from tunesift.patterns.mining.groups import Grouping
from tunesift.patterns.mining.judgement import Judged
from tunesift.patterns.mining.ranks import RankTest, best_cut, cliffs_delta, scanned_together
from tunesift.patterns.mining.sample import Circumstances, Sample
from tunesift.patterns.mining.searches import with_phrasing, with_what_is_lacking
from tunesift.patterns.mining.shuffles import Maxima
from tunesift.patterns.mining.significance import Presence
from tunesift.patterns.mining.statistic import weaker
from tunesift.patterns.mining.thresholds import Statistic


class _Ranks:
    """The `Statistic` of traits of numbers. `numbers` has a row of the units' values for each, and
    `lengths` one for each way to count their notes."""

    def __init__(self, numbers: Floats, lengths: Floats, sample: Sample) -> None:
        self.sample, self._numbers, self._lengths = sample, numbers, lengths
        self._places = [
            {number: place for place, number in enumerate(sample.tested_in(test))}
            for test in range(len(sample.tests))
        ]
        self._tests, self._observed = cache(self._rank_tests), cache(self._of_every_class)

    def _rank_tests(self, test: int, which_length: int) -> list[RankTest]:
        strata, lengths = self.sample.tests[test][which_length], self._lengths[which_length]
        members = self.sample.classes.matrix[np.fromiter(self._places[test], np.int64)]
        return [RankTest(own, strata, members, lengths) for own in self._numbers]

    def _of_every_class(self, test: int) -> Floats:
        return weaker(*(np.array([own.deviates() for own in self._tests(test, n)]) for n in (0, 1)))

    def values_of(self, rows: Ints) -> sparse.csr_array:
        return sparse.csr_array(np.array([self._tests(0, 0)[row].scores for row in rows]))

    def raise_maxima(self, test: int, maxima: Maxima) -> None:
        shuffles = maxima.shuffles(self.sample.tests[test].played)
        if self._places[test]:
            maxima.raise_to(scanned_together(self._tests(test, 0), shuffles))

    def beyond(self, test: int, number: int, threshold: float) -> Ints:
        return np.flatnonzero(abs(self._observed(test)[:, self._places[test][number]]) > threshold)

    def deviates(self, test: int, number: int, rows: Ints) -> Floats:
        found: Floats = self._observed(test)[rows, self._places[test][number]]
        return found


@dataclass(frozen=True)
class TraitRows:
    """A statistic, with the trait of each of its rows and, for a trait of names, the name."""

    batch: "Batch"
    statistic: Statistic
    rows: list[tuple[str, str | None]]

    def findings(self, number: int, passing: Judged) -> Iterator[TraitFinding]:
        for place, mark in enumerate(self.marks(number, passing)):
            yield self.batch.finding([mark], number, passing.only(np.array([place])))

    def marks(self, number: int, passing: Judged) -> Iterator[TraitRange]:
        """For each row that has passed in a class: its name, or the range that best tells the class
        from the rest."""
        sample = self.batch.sample
        for row, way, test in zip(*(own.tolist() for own in passing[:3]), strict=True):
            trait, name = self.rows[row]
            if name is None:
                numbers, strata = way * self.batch.numbers[trait], sample.tests[test].played
                cut = best_cut(numbers[sample.unit_places], sample.classes.mask(number), strata)
                yield TraitRange(trait, way * roundest(cut, numbers) + 0, way > 0)
            else:
                yield TraitRange(trait, name)


@dataclass(frozen=True)
class Batch:
    """Traits that are tested in the same strata. Unless they are to be combined, the same tunes
    have them."""

    sample: Sample
    known: Circumstances
    question: TestedComparison
    values: dict[str, Mapping[str, Value]]

    @cached_property
    def _groupings(self) -> list[Grouping]:
        return [Grouping(control, self.sample) for control in self.known.controls]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """Over all the sample's tunes, with NaN for one that lacks the trait."""
        return {
            trait: np.array(list(map(own.get, self.sample.tunes)), np.float64)
            for trait, own in self.values.items()
            if not isinstance(next(iter(own.values())), str)
        }

    @cached_property
    def _names(self) -> dict[str, NDArray[np.object_]]:
        return {
            trait: np.array(list(map(own.get, self.sample.tunes)), object)
            for trait, own in self.values.items()
            if trait not in self.numbers
        }

    def tested(self) -> Iterator[TraitRows]:
        """The traits of numbers, and those names that enough units have."""
        sample = self.sample
        if not sample.tested_in(0):
            return
        if self.numbers:
            numbers = np.array(list(self.numbers.values()))[:, sample.unit_places]
            lengths = np.array([self.known.length[unit] for unit in sample.units], np.float64).T
            ranks = _Ranks(numbers, lengths * sample.allows_for_length, sample)
            yield TraitRows(self, ranks, [(trait, None) for trait in self.numbers])
        pairs = [
            ((trait, str(own[unit])), place)
            for trait, own in self.values.items()
            if trait not in self.numbers
            for place, unit in enumerate(sample.units)
        ]
        counts = Counter(name for name, _ in pairs)
        rows = {n: row for row, n in enumerate(n for n in counts if counts[n] >= FEWEST_UNITS)}
        if rows:
            cells = np.array([(rows[n], place) for n, place in pairs if n in rows], np.int32)
            ones, shape = np.ones(len(cells), np.int8), (len(rows), len(sample.units))
            having = sparse.csr_array((ones, tuple(cells.T)), shape=shape)
            yield TraitRows(self, Presence(having, sample), list(rows))

    def having(self, mark: TraitRange) -> Mask:
        """Which of the sample's tunes lie in a range."""
        if isinstance(mark.value, str):
            has: Mask = self._names[mark.trait] == mark.value
            return has
        numbers = self.numbers[mark.trait]
        return numbers >= mark.value if mark.is_upwards else numbers <= mark.value

    def finding(self, marks: Sequence[TraitRange], number: int, passing: Judged) -> TraitFinding:
        """The finding of the one row that is `passing`: a trait, or a combination of several."""
        sample, inside, way = self.sample, self.sample.tune_classes.mask(number), passing.way[0]
        trait, within = (
            " and ".join(own.trait for own in marks),
            np.all([*map(self.having, marks)], axis=0),
        )
        seen = np.all(
            [list(map(self.values[own.trait].__contains__, sample.tunes)) for own in marks], axis=0
        )
        is_counted, strata = seen[sample.unit_places], sample.tests[passing.test[0]].played
        units, strata = (
            sample.unit_places[is_counted],
            np.unique(strata[is_counted], return_inverse=True)[1],
        )
        is_of_numbers = not marks[1:] and trait in self.numbers
        numbers = self.numbers[trait] if is_of_numbers else within.astype(np.float64)
        middle = np.median if is_of_numbers else np.mean
        size, low, high = cliffs_delta(numbers[units], inside[units], strata)
        tune_class = sample.dimension.classes[number]
        finding = TraitFinding(
            trait,
            ALL_OF.get(len(marks), marks[0].value),
            sample.dimension.name,
            tune_class.label,
            tune_class.iri,
            HIGHER if way > 0 else LOWER,
            float(middle(numbers[inside & seen])),
            float(middle(numbers[~inside & seen])),
            *(size, low, high),
            p_adjusted=float(passing.p_adjusted[0]),
            rates=Group.of(within[seen], inside[seen]),
            combined=tuple(marks) if marks[1:] else (),
            **passing.checks(0, sample),
            is_lead=self.question.seeks_leads,
            subset=str(self.question.subset),
            question=self.question.id,
        )
        having, ways = sparse.csr_array(within[None].astype(np.int32)), np.array([finding.way])
        tables = (next(g.compare(having, inside, ways, seen)).table for g in self._groupings)
        return replace(finding, controls=tuple(tables))


def roundest(cut: float, values: Floats) -> float:
    """The bound with the fewest decimals that has the same values at or above it."""
    below = values[values < cut].max(initial=-np.inf)
    bounds = (floor(cut * 10**places) / 10**places for places in range(5))
    return next((bound for bound in bounds if below < bound <= cut), cut)


def batches_of(
    collection: TuneCollection,
    dimension: Dimension,
    known: Circumstances,
    values: TraitValues,
    question: TestedComparison,
) -> list[Batch]:
    known, everyone = _with_finest_rivals(known), sorted(dimension.members)
    batches: dict[tuple[bool, tuple[str, ...]], Batch] = {}
    for trait, by_tune in values.items():
        tunes = [tune for tune in everyone if tune in by_tune]
        key = trait in TRAITS and TRAITS[trait].reads_phrases, tuple(tunes)
        if tunes and key not in batches:
            allowed = with_phrasing(collection, known) if key[0] else known
            batches[key] = Batch(allowed.sample(dimension, tunes, question), known, question, {})
        if tunes:
            batches[key].values[trait] = by_tune
    return list(batches.values())


def combined_batch(
    collection: TuneCollection, dimension: Dimension, batches: Sequence[Batch]
) -> Batch:
    """All the traits of some batches in one."""
    known, question = batches[0].known, batches[0].question
    values = dict(
        sorted(
            (pair for batch in batches for pair in batch.values.items()), key=lambda pair: pair[0]
        )
    )
    allowed = with_what_is_lacking(known, dimension, [{*own.sample.tunes} for own in batches])
    if any(TRAITS[trait].reads_phrases for trait in values if trait in TRAITS):
        allowed = with_phrasing(collection, allowed)
    tunes = sorted({tune for batch in batches for tune in batch.sample.tunes})
    return Batch(allowed.sample(dimension, tunes, question), known, question, values)


def _with_finest_rivals(known: Circumstances) -> Circumstances:
    """A trait's test is keen enough to feel what differs between small classes that were merged."""
    return replace(known, rivals=[own._replace(groups=own.finest) for own in known.rivals])
