"""Testing traits as motifs are tested: on one tune of each family, within strata, and under one
threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.traits import TraitValues
from tunesift.model.questions.tunes import TraitQuestion
from tunesift.model.results.finding import LEFT_OUT
from tunesift.model.results.trait_finding import TraitFinding, TraitRun, strongest_traits
from tunesift.patterns.mining.judgement import judged
from tunesift.patterns.mining.searches import comparisons
from tunesift.patterns.mining.thresholds import Statistic, Thresholds
from tunesift.patterns.mining.trait_statistics import Batch, TraitRows, batches_of, combined_batch
from tunesift.support.progress import Progress, silent

if TYPE_CHECKING:
    from tunesift.patterns.conjunctions.combinations import Combinations


def compare_traits(
    collection: TuneCollection,
    dimensions: Sequence[Dimension],
    values: TraitValues,
    question: TraitQuestion,
    progress: Progress = silent,
) -> list[TraitRun]:
    """A run for each dimension."""
    batches = [
        batches_of(collection, dimension, known, values, question)
        for dimension, known in comparisons(collection, dimensions, question)
    ]
    tested = [[rows for batch in own for rows in batch.tested()] for own in batches]
    statistics: list[Statistic] = [rows.statistic for own in tested for rows in own]
    combined = {
        number: _combinations(combined_batch(collection, dimensions[number], own), question)
        for number, own in enumerate(batches)
        if own and question.combine > 1
    }
    statistics += [own.statistic for own in combined.values()]
    thresholds = Thresholds(statistics, question, partial(progress, "Comparing traits"))
    runs = []
    for number, dimension in enumerate(dimensions):
        findings, unlisted = (
            combined[number].findings(thresholds) if number in combined else ([], 0)
        )
        findings += [f for some in tested[number] for f in _general(some, thresholds)]
        runs.append(
            replace(_run(dimension, question, batches[number], findings), unlisted=unlisted)
        )
    return runs


def _combinations(batch: Batch, question: TraitQuestion) -> "Combinations":
    from tunesift.patterns.conjunctions.combinations import Combinations

    return Combinations(batch, question)


def _general(traits: TraitRows, thresholds: Thresholds) -> Iterator[TraitFinding]:
    """A class is left out where a wider one differs in the same way, unless its whole interval lies
    beyond that one's effect. A finding with a caveat hides none that is sound."""
    classes, found = traits.statistic.sample.classes, {}
    for number in classes.testable:
        passing = judged(traits.statistic, thresholds, number)
        for row, finding in zip(passing.rows, traits.findings(number, passing), strict=True):
            found[row, finding.direction, number] = finding
    for (row, direction, number), finding in found.items():
        wider = (found.get((row, direction, n)) for n in classes.described[number].ancestors)
        hiding = (other for other in wider if other and (finding.caveats or not other.caveats))
        if all(finding.strength > abs(other.effect) for other in hiding):
            yield finding


def _run(
    dimension: Dimension,
    question: TraitQuestion,
    batches: list[Batch],
    findings: list[TraitFinding],
) -> TraitRun:
    widest = max((len(batch.sample.tunes) for batch in batches), default=0)
    return TraitRun(
        dimension=dimension.name,
        traits=tuple(sorted(trait for batch in batches for trait in batch.values)),
        question=question,
        population=len(dimension.members),
        findings=strongest_traits(findings),
        units=max((len(batch.sample.units) for batch in batches), default=0),
        rivals=tuple(sorted({name for batch in batches for name in batch.sample.within})),
        confounded=tuple(
            sorted(
                {
                    entry
                    for batch in batches
                    for entry in batch.sample.confounded()
                    if len(batch.sample.tunes) == widest or entry.cause.kind == LEFT_OUT
                }
            )
        ),
    )
