"""`mine`: the patterns that each class favours and avoids."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from tunesift import limits
from tunesift.errors import InputError, UsageError
from tunesift.kb import storage
from tunesift.kb.analyses import write_families
from tunesift.kb.findings import write_run
from tunesift.kb.generated import sweep
from tunesift.kb.motifs import example_tunes
from tunesift.music.finding import ANTIPATTERN, PATTERN, Dimension, Finding, Run, Settings
from tunesift.music.melody import Melody
from tunesift.music.viewpoints import DEFAULT_VIEWPOINTS, Pattern, viewpoint_named
from tunesift.parallel import using_cluster
from tunesift.patterns.mining import Confounders, mine_dimension
from tunesift.progress import Progress, log, silent
from tunesift.tables import dataframe
from tunesift.tasks.arguments import PathLike, as_names
from tunesift.tasks.melodies import Melodies
from tunesift.tasks.workspace import Workspace, warn_of_withdrawn

_KINDS = {ANTIPATTERN: (ANTIPATTERN,), PATTERN: (PATTERN,), "both": (ANTIPATTERN, PATTERN)}
_DEFAULT_ALPHA = {"permutation": 0.05, "none": 0.01}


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
    by: str | Iterable[str] | None = None,
    viewpoint: str | Iterable[str] | None = None,
    kind: str = "both",
    correction: str = "permutation",
    alpha: float | None = None,
    max_length: int = 16,
    control: str | Iterable[str] | None = None,
    permutations: int = 1000,
    seed: int = 0,
    cluster: str | None = None,
    progress: Progress = silent,
) -> MineResult:
    """Find the maximally general patterns and antipatterns, and store them in `kb`.

    By default this takes genre and place, in `interval` and `duration-ratio`. `alpha` is 0.05
    for the permutation threshold, and 0.01 with `correction="none"`. `control` names dimensions
    within whose classes each finding is checked again. The findings replace those of the same
    dimension and viewpoint. `cluster` is the address of a Dask scheduler for the shuffles.
    """
    settings = _settings(kind, correction, alpha, max_length, permutations, seed)
    viewpoints = {
        v.name: v for v in map(viewpoint_named, as_names(viewpoint) or DEFAULT_VIEWPOINTS)
    }
    progress("Classifying tunes with HermiT", 0, 0)
    with using_cluster(cluster), storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        workspace.match_patterns(workspace.tunes.iris)
        stale = workspace.withdraw_stale()
        dimensions = _dimensions(workspace, as_names(by))
        controls = sorted({workspace.store(name).name for name in as_names(control)})
        if [dimension.name for dimension in dimensions] == controls[:1] == controls:
            raise UsageError(
                f"--control must name another dimension than {controls[0]}, which is mined"
            )
        melodies = Melodies(workspace)
        runs = []
        for done, (dimension, view) in enumerate(product(dimensions, viewpoints.values())):
            progress(
                f"Mining {dimension.name} by {view.name}", done, len(dimensions) * len(viewpoints)
            )
            others = tuple(name for name in controls if name != dimension.name)
            confounders = Confounders(
                melodies.families(dimension.members),
                {name: workspace.dimension(name).members for name in others},
            )
            features = melodies.features(view, dimension.members)
            if not features:
                raise InputError(
                    f"{view.name} needs {view.needs}, which no tune with a {dimension.name} has",
                    opened.path,
                )
            run = mine_dimension(
                dimension, view.name, features, replace(settings, controls=others), confounders
            )
            digest = workspace.digest(dimension.name, *others)
            runs.append(write_run(opened, workspace.store(dimension.name), run, digest))
        members = defaultdict(list)
        for tune, family in melodies.families(workspace.tunes.iris).items():
            members[family].append(tune)
        families = [tunes for tunes in members.values() if len(tunes) > 1]
        write_families(opened, families, workspace.tunes.iris, workspace.digest())
        progress("Storing findings", 0, 0)
        sweep(opened)
        workspace.match_patterns(workspace.tunes.iris)
    warn_of_withdrawn(sorted(set(stale) - {dimension.name for dimension in dimensions}))
    sources = {
        (motif.viewpoint, motif.pattern): workspace.tunes[tune].melody
        for motif, tune in example_tunes(opened.graph).items()
    }
    return MineResult(runs, sources)


def _settings(
    kind: str, correction: str, alpha: float | None, max_length: int, permutations: int, seed: int
) -> Settings:
    for option, value, allowed in (
        ("kind", kind, _KINDS),
        ("correction", correction, _DEFAULT_ALPHA),
    ):
        if value not in allowed:
            raise UsageError(f"--{option} is one of {', '.join(allowed)}, not {value!r}")
    alpha = _DEFAULT_ALPHA[correction] if alpha is None else alpha
    if not 0 < alpha < 1:
        raise UsageError(f"--alpha lies between 0 and 1, as in 0.05; {alpha} does not")
    for option, number, least, most in (
        ("max-length", max_length, 1, limits.PATTERN_LENGTH),
        ("permutations", permutations, 1, limits.PERMUTATIONS),
        ("seed", seed, 0, 2**63),
    ):
        if not least <= number <= most:
            raise UsageError(f"--{option} lies between {least} and {most:,}; {number} does not")
    if correction == "permutation" and alpha * permutations < 1 - 1e-9:
        raise UsageError(
            f"{permutations:,} shuffles cannot measure an --alpha of {alpha:g}; "
            f"give --permutations {round(10 / alpha)}"
        )
    return Settings(_KINDS[kind], correction, alpha, max_length, permutations, seed)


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
