"""Stored analyses in words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tunesift.errors import InputError, Message
from tunesift.model.questions.question import Question
from tunesift.model.results.analysis import Analysis
from tunesift.model.transcription import MACHINE
from tunesift.prose.findings import EXCERPT
from tunesift.prose.words import counted, listed
from tunesift.support.commands import quoted

ANY_CAUSE = "tunes, classes or families"  # A run does not record why it was withdrawn.


def named_together(analyses: Iterable[Analysis]) -> str:
    """Name some analyses, as in "the findings by genre and place and the families"."""
    return kinds_named((analysis.kind, analysis.dimension) for analysis in analyses)


def kinds_named(runs: Iterable[tuple[str, str]]) -> str:
    """Name some analyses, each given by its kind and its dimension."""
    dimensions: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, dimension in runs:
        dimensions[kind][dimension] = None
    return listed(
        [f"the {k} by {listed([*by])}" if any(by) else f"the {k}" for k, by in dimensions.items()]
    )


class Withdrawal(Message):
    """The news that stored results no longer hold."""


def _pointing_to_rerun(state: str, analyses: Sequence[Analysis], kb: Path) -> list[str]:
    kind = Withdrawal if all(analysis.is_withdrawn for analysis in analyses) else Message
    text = "{}: {}. {tunesift rerun:{}} repeats each with its own settings."
    return [kind(text, state, named_together(analyses), quoted(str(kb)))] if analyses else []


def withdrawal_notices(analyses: Iterable[Analysis], kb: Path, cause: str = ANY_CAUSE) -> list[str]:
    withdrawn = [analysis for analysis in analyses if analysis.is_missed]
    return _pointing_to_rerun(f"Withdrawn, because {cause} have changed", withdrawn, kb)


def revival_notices(analyses: Sequence[Analysis]) -> list[str]:
    names = named_together(analyses)
    return [f"Back again, since all that they rest on is as it was: {names}."] if analyses else []


def refuse_while_withdrawn(analyses: Iterable[Analysis], kb: Path, earlier: Path) -> None:
    """Raise an error if a report or export would replace an `earlier` one and lack results."""
    if withdrawn := [analysis for analysis in analyses if analysis.is_missed]:
        text = (
            "is left as it was, since the new one would lack {}, which are withdrawn. Run "
            "{tunesift rerun:{}} first, or give --force"
        )
        raise InputError(Message(text, named_together(withdrawn), quoted(str(kb))), earlier)


def earlier_test_notices(analyses: Iterable[Analysis], kb: Path) -> list[str]:
    state = "From an earlier test, which overstates its evidence, and in need of a new run"
    shown = [own for own in analyses if own.needs_new_run and not own.is_superseded]
    return _pointing_to_rerun(state, shown, kb)


def new_rival_state(analyses: Iterable[Analysis]) -> str:
    names = sorted({name for analysis in analyses for name in analysis.new_rivals})
    return f"Made without allowing for the {listed(names)}, which may explain a difference"


def new_rival_notices(analyses: Iterable[Analysis], kb: Path) -> list[str]:
    lacking = [own for own in analyses if own.new_rivals and not own.needs_new_run]
    return _pointing_to_rerun(new_rival_state(lacking), lacking, kb)


def excerpt_notices(analyses: Iterable[Analysis]) -> list[str]:
    return [EXCERPT] if any(analysis.is_excerpted for analysis in analyses) else []


def machine_notices(sources: Iterable[str]) -> list[str]:
    """A notice of how many tunes a machine wrote down, if any, given each tune's source."""
    counts = Counter(sources)
    text = (
        f"Machine transcriptions, which nobody has checked: {counts[MACHINE]:,} of "
        f"{counted(counts.total(), 'tune')}."
    )
    return [text] if counts[MACHINE] else []


def replacement_notice(name: str, old: Question, kb: Path) -> str:
    return (
        f"This replaces the {name} that had other settings. To have those back: "
        f"`{old.command_line(kb)}`"
    )
