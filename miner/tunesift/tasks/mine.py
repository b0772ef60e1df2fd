"""`mine`: the patterns that each class favours and avoids."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tunesift.arguments import Names, PathLike, as_names
from tunesift.errors import InputError
from tunesift.ingest.rereading import check_sources
from tunesift.kb.file import storage
from tunesift.kb.results.findings import write_run
from tunesift.kb.results.history import stored_analyses
from tunesift.kb.results.motifs import example_tunes
from tunesift.kb.results.suspects import write_families
from tunesift.kb.results.sweeping import sweep
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, Pattern, viewpoint_named
from tunesift.model.results.finding import Finding, Run
from tunesift.parallel import using_cluster
from tunesift.patterns.melodies import Melodies
from tunesift.patterns.mining.search import Search, mine_together
from tunesift.patterns.mining.searches import searches_of
from tunesift.patterns.mining.settings import checked_settings
from tunesift.progress import Progress, log, silent
from tunesift.prose.findings import confounded_sentences
from tunesift.tables import dataframe


@dataclass(frozen=True)
class MineResult:
    """One run for each dimension and viewpoint."""

    runs: list[Run]
    _sources: Mapping[tuple[str, Pattern], Melody] = field(repr=False, compare=False)

    @property
    def findings(self) -> list[Finding]:
        """Every finding, with or without caveats."""
        return [finding for run in self.runs for finding in run.findings]

    def as_records(self) -> list[dict[str, object]]:
        return [finding.as_record() for finding in self.findings]

    def to_dataframe(self) -> Any:
        """Every finding, as a row of a pandas DataFrame."""
        return dataframe(self.as_records())

    def _repr_html_(self) -> str:
        from tunesift.pages.notebook import findings_html

        return findings_html(self.findings, self._sources)


def mine(
    kb: PathLike,
    *,
    by: Names = None,
    viewpoint: Names = None,
    kind: str = "both",
    correction: str = "permutation",
    alpha: float | None = None,
    max_length: int = 16,
    control: Names = None,
    family: str | None = None,
    ignore: Names = None,
    permutations: int = 1000,
    seed: int = 0,
    cluster: str | None = None,
    progress: Progress = silent,
) -> MineResult:
    """Find the maximally general patterns and antipatterns, and store them in `kb`.

    `by` and `viewpoint` are by default genre and place, in `interval` and `duration-ratio`.
    `alpha` is 0.05 for all searches together or, with `correction="none"`, 0.01 for each motif.
    Tunes are compared only with those of the same source, similar length, and the same classes in
    each `control`; `ignore` drops `"source"` or `"length"` from that. Near-copies count once, and
    so do the tunes of each class of the dimension `family`; `family="none"` counts every tune.
    `cluster` is the address of a Dask scheduler for the shuffles.

    The findings replace those of the same dimension and viewpoint:

        tunesift.mine("kb.ttl", by="genre", control="place").findings[0].odds_ratio
    """
    settings = checked_settings(
        kind=kind,
        correction=correction,
        alpha=alpha,
        max_length=max_length,
        permutations=permutations,
        seed=seed,
        control=control,
        family=family,
        ignore=ignore,
    )
    viewpoints = {
        v.name: v for v in map(viewpoint_named, as_names(viewpoint) or DEFAULT_VIEWPOINTS)
    }
    with using_cluster(cluster), _mining(kb, progress) as workspace:
        dimensions, melodies = _dimensions(workspace, as_names(by)), Melodies(workspace)
        searches = searches_of(workspace, melodies, dimensions, list(viewpoints.values()), settings)
        possible = _possible(searches, workspace.kb.path, is_named=bool(viewpoint))
        runs = _stored(workspace, melodies, possible, progress)
    sources = {
        (motif.viewpoint, motif.pattern): workspace.tunes[tune].melody
        for motif, tune in example_tunes(workspace.kb.graph).items()
    }
    return MineResult(runs, sources)


def mine_again(kb: PathLike, runs: Sequence[Run], progress: Progress) -> None:
    """Repeat the searches of one earlier command. With none, only the families are found anew."""
    with _mining(kb, progress) as workspace:
        melodies, searches = Melodies(workspace), []
        for run in runs:
            dimensions, view = (
                _dimensions(workspace, [run.dimension]),
                viewpoint_named(run.viewpoint),
            )
            searches += searches_of(workspace, melodies, dimensions, [view], run.settings)
        _stored(
            workspace, melodies, _possible(searches, workspace.kb.path, is_named=True), progress
        )


@contextmanager
def _mining(kb: PathLike, progress: Progress) -> Iterator[Workspace]:
    progress("Classifying tunes with HermiT", 0, 0)
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        check_sources(workspace)
        workspace.match_patterns(workspace.tunes.iris)
        workspace.withdraw_stale()
        earlier = stored_analyses(opened)
        yield workspace
    workspace.warn_of_withdrawn()
    workspace.warn_of_replaced(earlier)


def _stored(
    workspace: Workspace, melodies: Melodies, searches: list[Search], progress: Progress
) -> list[Run]:
    kb, runs = workspace.kb, []
    for run in mine_together(searches, progress) if searches else ():
        digest = workspace.digest(run.dimension, *run.settings.other_dimensions)
        runs.append(write_run(kb, workspace.store(run.dimension), run, digest))
    members = defaultdict(list)
    for tune, number in melodies.families(workspace.tunes.iris).items():
        members[number].append(tune)
    families = [tunes for tunes in members.values() if len(tunes) > 1]
    write_families(kb, families, workspace.tunes.iris, workspace.digest())
    progress("Storing findings", 0, 0)
    sweep(kb)
    workspace.match_patterns(workspace.tunes.iris)
    for sentence in dict.fromkeys(
        s for run in runs for s in confounded_sentences(run.dimension, run.confounded)
    ):
        log.warning("%s", sentence)
    return runs


def _possible(searches: list[Search], path: Path, *, is_named: bool) -> list[Search]:
    """A viewpoint that no tune has is passed over, unless the user named it."""
    for search in (search for search in searches if not search.features):
        needs = " and ".join(viewpoint_named(search.viewpoint).needs)
        problem = (
            f"{search.viewpoint} needs {needs}, which no tune with a {search.dimension.name} has"
        )
        if is_named:
            raise InputError(problem, path)
        log.warning("Not mined: %s.", problem)
    return [search for search in searches if search.features]


def _dimensions(workspace: Workspace, names: list[str]) -> list[Dimension]:
    path = workspace.kb.path
    wanted = names or workspace.usual_dimensions()
    if not wanted:
        others = (
            f"name one of {', '.join(workspace.stores)} with --by, or " if workspace.stores else ""
        )
        raise InputError(
            f"no tune has a genre or place; {others}give labels with `tunesift add --labels SHEET`",
            path,
        )
    dimensions = list({d.name: d for d in map(workspace.dimension, wanted)}.values())
    usable = [d for d in dimensions if len(set(d.members.values())) > 1]
    for dimension in (d for d in dimensions if d not in usable):
        has = "only one class" if dimension.members else "no labelled tunes"
        problem = f"{dimension.name} has {has}, so there is nothing to compare"
        if names or not usable:
            raise InputError(f"{problem}; add tunes of another class, or choose another --by", path)
        log.warning("Not mined: %s.", problem)
    return usable
