"""One pattern, named beforehand, tested in every class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tunesift.model.melody.viewpoints import Pattern
from tunesift.model.results.finding import ANTIPATTERN, PATTERN, Finding
from tunesift.patterns.mining.effects import Tables, odds_ratios
from tunesift.patterns.mining.evenness import is_uneven
from tunesift.patterns.mining.generality import Association
from tunesift.patterns.mining.permutation import Maxima
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.significance import ShuffleTest


def weigh_pattern(searches: Sequence[Search], pattern: Pattern) -> list[list[Finding]]:
    """For each search, the pattern's figures in each class that has tunes, distinctive or not.
    `p_adjusted` allows for the number of classes in all searches."""
    settings = searches[0].settings
    maxima = Maxima(alpha=1, permutations=settings.permutations, seed=settings.seed)
    for search in searches:
        sample = search.sample
        maxima.include(
            search.having([pattern])[:, sample.unit_places], sample.classes, sample.strata
        )
    return [list(_in_each_class(search, pattern, maxima)) for search in searches]


def _in_each_class(search: Search, pattern: Pattern, maxima: Maxima) -> Iterator[Finding]:
    sample, having = search.sample, search.having([pattern])
    if not sample.tunes:
        return
    has, members = having.toarray()[0] > 0, sample.tune_classes.matrix
    of_units = having[:, sample.unit_places]
    test = ShuffleTest(of_units, sample, maxima)
    tables = Tables.of(
        sample.classes.matrix, has[sample.unit_places], sample.strata, rows_are_classes=True
    )
    ways = np.where(tables.summed(tables.excess_and_variance()[0]) < 0, -1, 1)
    controls = [g.compare(members, has, ways, rows_are_classes=True) for g in search.groupings]
    counts, support = (members @ has).tolist(), int(has.sum())
    for number, (odds, *compared) in enumerate(
        zip(odds_ratios(tables).tolist(), *controls, strict=True)
    ):
        if len(sample.tune_classes.members[number]):
            adjusted = test.distinctive(sample.classes.members[number]).p_adjusted
            kind = PATTERN if ways[number] > 0 else ANTIPATTERN
            p = float(adjusted.min(initial=1))
            is_clear = kind == ANTIPATTERN and p <= search.settings.alpha
            uneven = is_clear and bool(
                is_uneven(of_units, sample.classes.mask(number), sample.classes)[0]
            )
            association = Association(kind, number, pattern, p, odds, uneven)
            finding = search.finding(association, counts[number], support)
            yield replace(finding, controls=tuple(c.table for c in compared))
