"""`rerun`: every outdated analysis again, with its own settings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import tunesift
from tunesift.arguments import PathLike
from tunesift.errors import TunesiftError
from tunesift.kb.file import storage
from tunesift.kb.results.findings import read_run
from tunesift.kb.results.history import forget, stored_analyses
from tunesift.kb.results.sweeping import sweep
from tunesift.kb.workspace import Workspace
from tunesift.model.results import analysis
from tunesift.model.results.analysis import Analysis
from tunesift.model.results.finding import Run
from tunesift.progress import Progress, silent
from tunesift.tasks.mine import mine_again

_FUNCTIONS = {
    analysis.SUSPECTS: "suspects",
    analysis.OUTLIERS: "outliers",
    analysis.STYLE_EVALUATION: "style_evaluate",
}


@dataclass(frozen=True)
class Repeated:
    """`came` and `went` name results. `error` is why it could not be run, and stays outdated."""

    analysis: str
    settings: str
    came: list[str]
    went: list[str]
    stayed: int
    error: str | None = None


def rerun(kb: PathLike, *, drop: bool = False, progress: Progress = silent) -> list[Repeated]:
    """Repeat each analysis that is outdated or needs a new run. With `drop`, forget those whose
    results are withdrawn instead.

        for repeated in tunesift.rerun("kb.ttl"):
            print(repeated.analysis, repeated.came, repeated.went)
    """
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        workspace.withdraw_stale()
        before = workspace.analyses()
        if drop:
            dropped = [a for a in before if a.is_outdated and a.kind != analysis.STYLE_MODEL]
            for outdated in dropped:
                forget(opened, outdated.iri)
            sweep(opened)
            return [_compared(outdated, {}, None) for outdated in dropped]
        mined = {a.iri: read_run(opened, a.iri, ()) for a in before if a.kind == analysis.FINDINGS}
    errors: dict[str, str | None] = {}
    for analyses, job in _jobs(kb, before, mined, progress):
        try:
            job()
            errors |= dict.fromkeys((a.iri for a in analyses), None)
        except TunesiftError as error:
            errors |= dict.fromkeys((a.iri for a in analyses), error.message)
    after = {a.iri: a.results for a in stored_analyses(storage.load(Path(kb)))} if errors else {}
    return [_compared(a, after[a.iri], errors[a.iri]) for a in before if a.iri in errors]


def _jobs(
    kb: PathLike, analyses: Sequence[Analysis], mined: dict[str, Run], progress: Progress
) -> Iterator[tuple[list[Analysis], Callable[[], object]]]:
    """Searches that shared a threshold are repeated together, so that they share one again."""
    commands = defaultdict(list)
    for one in analyses:
        if run := mined.get(one.iri):
            commands[run.scope, replace(run.settings, controls=(), family="")].append(one)
    for own in commands.values():
        if any(one.state != "current" for one in own):
            yield own, partial(mine_again, kb, [mined[one.iri] for one in own], progress)
    for one in (one for one in analyses if one.state != "current"):
        if one.kind == analysis.FAMILIES:
            yield [one], partial(mine_again, kb, [], progress)
        elif one.kind == analysis.STYLE_MODEL:
            yield [one], partial(_call, "style_update", kb, by=one.dimension)
        elif one.kind in _FUNCTIONS:
            options = {"by": one.dimension, "progress": progress, **(one.options or {})}
            yield [one], partial(_call, _FUNCTIONS[one.kind], kb, **options)


def _call(function: str, kb: PathLike, **options: object) -> object:
    """Looked up late, since those for recordings need the audio extra."""
    return getattr(tunesift, function)(kb, **options)


def _compared(before: Analysis, after: Mapping[str, str], error: str | None) -> Repeated:
    old = before.results
    came, went = (
        sorted(ours[key] for key in ours.keys() - theirs.keys())
        for ours, theirs in ((after, old), (old, after))
    )
    return Repeated(before.name, before.settings, came, went, len(old.keys() & after.keys()), error)
