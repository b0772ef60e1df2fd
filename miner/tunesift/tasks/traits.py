"""`traits`: the measures of whole tunes in which each class differs from the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tunesift.errors import InputError
from tunesift.ingest.analysis_workspace import analysing, store_runs
from tunesift.ingest.labels.measures import chosen_traits
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.traits import TRAITS, TraitValues
from tunesift.model.questions.keywords import with_keywords
from tunesift.model.questions.tunes import TraitQuestion
from tunesift.model.results.trait_finding import TRAIT_COLUMNS, TraitFinding, TraitRun
from tunesift.patterns.mining.searches import asked_of
from tunesift.patterns.mining.trait_comparison import compare_traits
from tunesift.prose.words import listed
from tunesift.support.arguments import PathLike
from tunesift.support.parallel import using_cluster
from tunesift.support.progress import Progress, log, silent
from tunesift.support.tables import dataframe


@dataclass(frozen=True)
class TraitsResult:
    """What `traits` found: one run for each dimension. `values` has each trait's value by tune id,
    for the tunes that were compared."""

    runs: list[TraitRun]
    values: TraitValues = field(repr=False)
    _dimensions: Mapping[str, Dimension] = field(repr=False, compare=False)

    @property
    def findings(self) -> list[TraitFinding]:
        """Those without a caveat. Each run has the others too."""
        return [finding for run in self.runs for finding in run.shown()]

    def as_records(self) -> list[dict[str, object]]:
        return [finding.as_record() for finding in self.findings]

    def to_dataframe(self) -> Any:
        """Each of those findings, as a row of a pandas DataFrame. `tunesift.table` has the
        tunes' values."""
        return dataframe(self.as_records(), TRAIT_COLUMNS)

    def _repr_html_(self) -> str:
        from tunesift.pages.notebook import traits_html

        return traits_html(self.runs, self._dimensions, self.values)


_OF_SOME_REPERTOIRES = ("final", "notes-per-syllable")  # Nobody misses them in dance tunes.


@with_keywords
def traits(
    kb: PathLike,
    question: TraitQuestion,
    *,
    cluster: str | None = None,
    progress: Progress = silent,
) -> TraitsResult:
    """Find the traits, such as range or scale type, in which each class differs from the rest, and
    store them in `kb` with every tune's values.

    `trait` names those to test; by default all, and each column of numbers in a sheet. With
    `combine`, conditions on up to so many traits are tried together too. The other options are as
    in `mine`. Each distinct question keeps its answer, and queries give the latest for each trait:

        tunesift.traits("kb.ttl", class_="Game", control="tribe").findings[0].effect
    """
    with using_cluster(cluster), analysing(kb, progress) as workspace:
        question, dimensions = asked_of(workspace, question)
        progress("Measuring the tunes", 0, 0)
        values = chosen_traits(workspace, question.trait)
        named = tuple(sorted(values)) if question.trait else ()
        question = workspace.results.asked(replace(question, trait=named))
        compared = _of_compared_tunes(values, dimensions)
        for name in (name for name in values if name not in compared):
            if named:
                raise InputError(f"none of the tunes to compare has a {name}", workspace.path)
            if name not in _OF_SOME_REPERTOIRES:
                log.warning("Not compared, since none of the tunes has it: %s.", name)
        runs = compare_traits(workspace, dimensions, values, question, progress)
        progress("Storing findings", 0, 0)
        workspace.state_traits(values)
        if columns := [name for name in named if name not in TRAITS]:
            log.warning("Reports and exports will have each tune's %s.", listed(columns))
        runs = store_runs(workspace, runs)
    return TraitsResult(runs, compared, {dimension.name: dimension for dimension in dimensions})


def _of_compared_tunes(values: TraitValues, dimensions: Sequence[Dimension]) -> TraitValues:
    """The values of these dimensions' tunes, for the traits that any of them has."""
    tunes = set[str]().union(*(dimension.members for dimension in dimensions))
    compared = {name: {t: v for t, v in own.items() if t in tunes} for name, own in values.items()}
    return {name: own for name, own in compared.items() if own}
