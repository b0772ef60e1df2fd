"""`mine`: the patterns that each class favours and avoids."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tunesift.errors import InputError, Message
from tunesift.ingest.analysis_workspace import analysing, store_runs
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import placed_viewpoints, usual_viewpoints, viewpoint_options
from tunesift.model.questions.keywords import with_keywords
from tunesift.model.questions.tunes import BOTH, MotifQuestion
from tunesift.model.results.finding import FINDING_COLUMNS, Finding, Run
from tunesift.model.results.portrait import Portrait, largest_first
from tunesift.patterns.mining.overall import overall_differences, with_set_aside
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.searches import asked_of, searches_of
from tunesift.patterns.mining.variants import as_figures
from tunesift.prose.findings import lacking_sentence
from tunesift.support.arguments import PathLike
from tunesift.support.parallel import using_cluster
from tunesift.support.progress import Progress, log, silent
from tunesift.support.tables import dataframe

if TYPE_CHECKING:
    from tunesift.pages.motifs import Example


@dataclass(frozen=True)
class MineResult:
    """What `mine` found: one run for each dimension and viewpoint. For a dimension without a sound
    finding, `overall` says of its larger classes whether they differ at all."""

    runs: list[Run]
    overall: Mapping[str, Sequence[Portrait]]
    _melodies: Mapping[str, Melody] = field(repr=False, compare=False)
    _dimensions: Mapping[str, Dimension] = field(repr=False, compare=False)

    @property
    def findings(self) -> list[Finding]:
        """Every finding, with or without caveats."""
        return [finding for run in self.runs for finding in run.findings]

    def as_records(self) -> list[dict[str, object]]:
        return [finding.as_record() for finding in self.findings]

    def to_dataframe(self) -> Any:
        """Every finding, as a row of a pandas DataFrame."""
        return dataframe(self.as_records(), FINDING_COLUMNS)

    def _repr_html_(self) -> str:
        from tunesift.pages.notebook import findings_html

        return findings_html(self.findings, self._examples())

    def latex_pictures(self) -> Callable[[Finding], tuple[str, str] | None]:
        """For a finding: the commonest form of its motif as a TikZ picture, and its caption."""
        from tunesift.pages.motifs import latex_picture

        example_of = self._examples()
        return lambda finding: latex_picture(example_of(finding), finding.class_label)

    def _examples(self) -> "Callable[[Finding], Example | None]":
        from tunesift.pages.motifs import Examples

        features_in = cache(partial(FeatureTable.of_melodies, self._melodies))
        examples = Examples(self._melodies.__getitem__, features_in)
        return lambda finding: examples.in_dimension(finding, self._dimensions[finding.dimension])


@with_keywords
def mine(
    kb: PathLike,
    question: MotifQuestion,
    *,
    cluster: str | None = None,
    progress: Progress = silent,
) -> MineResult:
    """Find the maximally general patterns and antipatterns, and store them in `kb`.

    `by` and `viewpoint` are by default genre and place, in `interval` and `duration-ratio`. Chant
    is compared by mode too, and in `scale-degree` in place of rhythm. `at` keeps to motifs at the
    `"start"` or `"end"` of a tune, or at a `"phrase-start"`, `"phrase-end"`, `"word-start"` or
    `"word-end"`; among several, `"anywhere"` is the default's name. `tonic="final"` counts scale
    degrees from each tune's last note, and makes `scale-degree` the default viewpoint. `where`
    keeps to some classes and `without` leaves some out, as in `{"place": "Clare"}`. `class_` tests
    that class alone: `against` one other, or else against the rest. `alpha` is 0.05 for all
    searches together or, with `correction="none"`, 0.01 for each motif. `correction="fdr"` gives
    leads, of which that share may be false. Tunes are compared only with those of the same source,
    similar length, and the same classes in each `control`. A finding must also hold within any
    other dimension, or book, that goes with the labels. `ignore` drops `"source"`, `"length"` or a
    dimension from all that. A tune family counts once, and so do the tunes of each class of the
    dimension `family`; `family="none"` counts every tune. `cluster` is the address of a Dask
    scheduler for the shuffles.

    Each distinct question keeps its answer, and queries give the latest for each viewpoint:

        tunesift.mine("kb.ttl", by="genre", control="place").findings[0].odds_ratio
    """
    names, is_new = question.viewpoint or usual_viewpoints(question.tonic), not question.id
    viewpoints = placed_viewpoints(names, question.at, question.tonic)
    with using_cluster(cluster), analysing(kb, progress) as workspace:
        if is_new and not (question.viewpoint or workspace.has_rhythm()):
            names = usual_viewpoints(question.tonic, has_rhythm=False)
            viewpoints = placed_viewpoints(names, question.at, question.tonic)
        asked, dimensions = asked_of(workspace, question)
        asked = workspace.results.asked(replace(asked, **viewpoint_options(viewpoints)))
        searches = searches_of(workspace, dimensions, viewpoints, asked)
        searches = _possible(searches, workspace.path, is_named=is_new and bool(question.viewpoint))
        runs = mine_together(searches, progress)
        overall = {own.name: _overall(own, searches, runs) for own in dimensions}
        runs = [as_figures(workspace, *pair) for pair in zip(searches, runs, strict=True)]
        progress("Storing findings", 0, 0)
        runs = store_runs(workspace, runs)
        workspace.match_patterns()
        return MineResult(runs, overall, workspace.melodies, {own.name: own for own in dimensions})


def _overall(dimension: Dimension, searches: list[Search], runs: list[Run]) -> Sequence[Portrait]:
    own = [run for run in runs if run.dimension == dimension.name]
    findings = [finding for run in own for finding in run.findings]
    if (
        not own
        or own[0].level is None
        or own[0].question.kind != BOTH
        or not all(f.caveats for f in findings)
    ):
        return ()
    tested = [search for search in searches if search.dimension is dimension]
    classes = range(len(dimension.classes))
    return largest_first(
        with_set_aside(p, {c for f in findings if f.class_iri == p.class_iri for c in f.caveats})
        for p in overall_differences(tested, classes, own[0].level).values()
    )


def _possible(searches: list[Search], path: Path, *, is_named: bool) -> list[Search]:
    """The searches that have tunes. One without any is an error if the user named its viewpoint."""
    possible = [search for search in searches if search.sample.tunes]
    for search in (search for search in searches if not search.sample.tunes):
        problem = lacking_sentence(search.viewpoint, f"tune with a {search.dimension.name}")
        if is_named or not possible:
            raise InputError(problem, path)
        log.warning(Message("Not mined: {}.", problem))
    return possible
