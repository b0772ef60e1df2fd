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
from tunesift.kb import Workspace, editing
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, Pattern, viewpoint_named
from tunesift.model.results.analysis import FAMILIES
from tunesift.model.results.finding import Finding, Run
from tunesift.parallel import using_cluster
from tunesift.patterns.melodies import families_among
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.search import Search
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
        dimensions = _dimensions(workspace, as_names(by))
        searches = searches_of(workspace, dimensions, list(viewpoints.values()), settings)
        possible = _possible(searches, workspace.path, is_named=bool(viewpoint))
        return MineResult(_stored(workspace, possible, progress), workspace.example_melodies())


def mine_again(kb: PathLike, runs: Sequence[Run], progress: Progress) -> None:
    """Repeat the searches of one earlier command. With none, only the families are found anew."""
    with _mining(kb, progress) as workspace:
        searches = []
        for run in runs:
            dimensions, view = (
                _dimensions(workspace, [run.dimension]),
                viewpoint_named(run.viewpoint),
            )
            searches += searches_of(workspace, dimensions, [view], run.settings)
        _stored(workspace, _possible(searches, workspace.path, is_named=True), progress)


@contextmanager
def _mining(kb: PathLike, progress: Progress) -> Iterator[Workspace]:
    progress("Classifying tunes with HermiT", 0, 0)
    with editing(kb) as workspace:
        check_sources(workspace)
        workspace.withdraw_stale()
        yield workspace


def _stored(workspace: Workspace, searches: list[Search], progress: Progress) -> list[Run]:
    runs = list(
        map(workspace.results.write_findings, mine_together(searches, progress) if searches else ())
    )
    members = defaultdict(list)
    for tune, number in families_among(workspace, workspace.tunes.iris).items():
        members[number].append(tune)
    families = ({"members": tunes} for tunes in members.values() if len(tunes) > 1)
    workspace.results.write(FAMILIES, "", families, options={})
    progress("Storing findings", 0, 0)
    workspace.sweep()
    workspace.match_patterns()
    for sentence in dict.fromkeys(
        s for run in runs for s in confounded_sentences(run.dimension, run.confounded)
    ):
        log.warning("%s", sentence)
    return runs


def _possible(searches: list[Search], path: Path, *, is_named: bool) -> list[Search]:
    """A viewpoint that no tune has is passed over, unless the user named it."""
    for search in (search for search in searches if not search.sample.tunes):
        needs = " and ".join(viewpoint_named(search.viewpoint).needs)
        problem = (
            f"{search.viewpoint} needs {needs}, which no tune with a {search.dimension.name} has"
        )
        if is_named:
            raise InputError(problem, path)
        log.warning("Not mined: %s.", problem)
    return [search for search in searches if search.sample.tunes]


def _dimensions(workspace: Workspace, names: list[str]) -> list[Dimension]:
    path = workspace.path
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
