"""`mine`: the patterns that each class favours and avoids."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tunesift import limits
from tunesift.errors import InputError, UsageError
from tunesift.kb import storage
from tunesift.kb.findings import write_run
from tunesift.kb.generated import sweep
from tunesift.music.finding import ANTIPATTERN, PATTERN, Dimension, Finding, Run, Settings
from tunesift.music.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.patterns.mining import mine_dimension
from tunesift.progress import Progress, log, silent
from tunesift.tasks.arguments import PathLike, as_names
from tunesift.tasks.workspace import Workspace, warn_of_withdrawn

_KINDS = {ANTIPATTERN: (ANTIPATTERN,), PATTERN: (PATTERN,), "both": (ANTIPATTERN, PATTERN)}
_DEFAULT_ALPHA = {"permutation": 0.05, "none": 0.01}


@dataclass(frozen=True)
class MineResult:
    """One run for each dimension and viewpoint."""

    runs: list[Run]

    @property
    def findings(self) -> list[Finding]:
        """Every finding, with or without caveats."""
        return [finding for run in self.runs for finding in run.findings]

    def as_records(self) -> list[dict[str, object]]:
        return [finding.as_record() for finding in self.findings]


def mine(
    kb: PathLike,
    *,
    by: str | Iterable[str] | None = None,
    viewpoint: str | Iterable[str] | None = None,
    kind: str = "both",
    correction: str = "permutation",
    alpha: float | None = None,
    max_length: int = 16,
    permutations: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> MineResult:
    """Find the maximally general patterns and antipatterns, and store them in `kb`.

    By default this takes genre and place, in `interval` and `duration-ratio`. `alpha` is 0.05
    for the permutation threshold, and 0.01 with `correction="none"`. The findings replace those
    of the same dimension and viewpoint.
    """
    settings = _settings(kind, correction, alpha, max_length, permutations, seed)
    viewpoints = {
        v.name: v for v in map(viewpoint_named, as_names(viewpoint) or DEFAULT_VIEWPOINTS)
    }
    progress("Classifying tunes with HermiT", 0, 0)
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        workspace.match_patterns(workspace.tunes.iris)
        stale = workspace.withdraw_stale()
        dimensions = _dimensions(workspace, as_names(by))
        runs = []
        for done, (dimension, view) in enumerate(product(dimensions, viewpoints.values())):
            progress(
                f"Mining {dimension.name} by {view.name}", done, len(dimensions) * len(viewpoints)
            )
            sequences = {t: view.features(workspace.tunes[t].melody) for t in dimension.members}
            features = {tune: found for tune, found in sequences.items() if found is not None}
            run = mine_dimension(dimension, view.name, features, settings)
            store = workspace.store(dimension.name)
            runs.append(write_run(opened, store, run, workspace.digest(dimension.name)))
        progress("Storing findings", 0, 0)
        sweep(opened)
        workspace.match_patterns(workspace.tunes.iris)
    warn_of_withdrawn(sorted(set(stale) - {dimension.name for dimension in dimensions}))
    return MineResult(runs)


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
    wanted = names or [name for name in ("genre", "place") if name in workspace.stores]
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
