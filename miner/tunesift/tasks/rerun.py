"""`rerun`: every question whose answer is outdated, asked again; or all, as a check."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from logging import LogRecord
from pathlib import Path
from tempfile import TemporaryDirectory

import tunesift
from tunesift.deposit.checking import copy_knowledge_base, is_deposit
from tunesift.errors import InputError, Message, TunesiftError, UsageError
from tunesift.kb import Index, Outcomes, editing, stored_outcomes
from tunesift.model.questions.keywords import ANSWERS
from tunesift.model.questions.recordings import TrainingQuestion
from tunesift.model.questions.tunes import Comparison
from tunesift.model.results.analysis import Analysis, by_question
from tunesift.support.arguments import PathLike
from tunesift.support.commands import present_command
from tunesift.support.progress import Progress, log, silent
from tunesift.support.tables import Rows


@dataclass(frozen=True)
class Repeated:
    """One run of a `question`. `came` and `went` name results. `error` is why it could not be run,
    and stays outdated. In a check, results that have `changed` stayed with other figures."""

    analysis: str
    settings: str
    came: list[str]
    went: list[str]
    stayed: int
    error: str | None
    question: str
    changed: list[str] = field(default_factory=list)

    @property
    def is_same(self) -> bool:
        return not (self.came or self.went or self.changed or self.error)


def rerun(
    kb: PathLike, *, drop: bool = False, check: bool = False, progress: Progress = silent
) -> Rows[Repeated]:
    """Repeat each analysis that is outdated or needs a new run. With `drop`, forget those whose
    results are withdrawn instead.

        for repeated in tunesift.rerun("kb.ttl"):
            print(repeated.analysis, repeated.came, repeated.went)

    With `check`, every analysis is repeated in a copy, and compared with the stored one. Nothing
    is changed, and `kb` may be a deposit:

        all(repeated.is_same for repeated in tunesift.rerun("deposit.zip", check=True))
    """
    if check and drop:
        raise UsageError(Message("--check changes nothing, so it does not go with --drop"))
    if check:
        return Rows(_checked(Path(kb), progress), Repeated)
    if is_deposit(Path(kb)):
        raise UsageError(Message("is a deposit; give --check, or unpack it to work in it"), kb)
    with editing(kb, is_quiet=True) as workspace:
        workspace.withdraw_stale()
        before = workspace.analyses()
        if drop:
            dropped = [analysis for analysis in before if analysis.is_withdrawn]
            workspace.results.forget(dropped)
            workspace.sweep()
            return Rows((_compared(outdated, {}, None) for outdated in dropped), Repeated)
    del workspace  # Else it would stay in memory beside that of each question.
    present_command().sweeps_last = True
    errors = {
        question: _asked_again(kb, runs, progress)
        for question, runs in by_question(before).items()
        if any(run.state != "current" for run in runs)
    }
    with editing(kb, is_quiet=True) as workspace:
        if errors:
            workspace.sweep()
        after = {analysis.iri: analysis.results for analysis in workspace.results.analyses()}
    repeated = (analysis for analysis in before if analysis.question.id in errors)
    return Rows((_compared(a, after[a.iri], errors[a.question.id]) for a in repeated), Repeated)


def _checked(path: Path, progress: Progress) -> list[Repeated]:
    with TemporaryDirectory() as folder:
        copy = Path(folder, "kb.ttl")
        altered = copy_knowledge_base(path, copy)
        log.addFilter(_is_logged)
        try:
            rows = _repeated_in(copy, progress)
        except InputError as error:
            raise InputError(error.message, path, error.line) from None
        finally:
            log.removeFilter(_is_logged)
            Index(copy).drop_all()
    return [Repeated("files", "", [], [], 0, None, "", altered)] * bool(altered) + rows


def _is_logged(_: LogRecord) -> bool:
    """Nothing is, since what the analyses say would be about the copy."""
    return False


def _repeated_in(copy: Path, progress: Progress) -> list[Repeated]:
    before = stored_outcomes(copy)
    analyses = [own.analysis for own in before.values()]
    if not analyses or any(analysis.is_excerpted for analysis in analyses):
        lack = "is an excerpt, and lacks tunes that its analyses need"
        raise InputError(lack if analyses else "has no analysis to check")
    present_command().sweeps_last = True
    errors = {
        question: _asked_again(copy, runs, progress)
        for question, runs in by_question(analyses).items()
    }
    after = stored_outcomes(copy)
    return [
        _judged(own, after.get(iri), errors[own.analysis.question.id])
        for iri, own in before.items()
    ]


def _judged(before: Outcomes, after: Outcomes | None, error: str | None) -> Repeated:
    run, old = before.analysis, before.results
    # A deposit has no findings about private columns, although it repeats their tests.
    found = after.results.items() if after else ()
    new = {key: own for key, own in found if own.traits <= before.traits}
    if isinstance(run.question, TrainingQuestion):  # Its predictions were asked for one by one.
        old = new = {}
    both = old.keys() & new.keys()
    changed = sorted(old[key].name for key in both if not old[key].agrees_with(new[key]))
    came, went = (sorted(own[key].name for key in own.keys() - both) for own in (new, old))
    if run.is_withdrawn:
        error = "its results are withdrawn, so there is nothing to compare"
    stayed = sum(key != "" and old[key].agrees_with(new[key]) for key in both)
    return Repeated(run.name, run.settings, came, went, stayed, error, run.question.id, changed)


def _asked_again(kb: PathLike, runs: list[Analysis], progress: Progress) -> str | None:
    """Ask a run's whole question, so that its runs share a threshold again. Return any error."""
    gc.collect()  # The last question's knowledge base is still in memory.
    run, question = runs[0], runs[0].question
    if isinstance(question, Comparison):
        # Its runs of a dimension may have been forgotten.
        question = replace(question, by=tuple(sorted({own.dimension for own in runs})))
    try:
        if run.is_behind:
            tunesift.style_update(kb, by=run.dimension, progress=progress)
        else:
            # This imports the answer. Those for recordings need the audio extra.
            getattr(tunesift, question.command.replace(" ", "_"))
            ANSWERS[type(question)](kb, question=question, progress=progress)
    except TunesiftError as error:
        return error.message
    return None


def _compared(before: Analysis, after: Mapping[str, str], error: str | None) -> Repeated:
    old = before.results
    came, went = (
        sorted(ours[key] for key in ours.keys() - theirs.keys())
        for ours, theirs in ((after, old), (old, after))
    )
    stayed = len(old.keys() & after.keys())
    return Repeated(before.name, before.settings, came, went, stayed, error, before.question.id)
