"""What `portrait` prints."""

from collections.abc import Sequence

from tunesift.cli.output.terminal import print_heading, print_lines, print_records, tell
from tunesift.model.questions.tunes import PATTERN
from tunesift.model.results.portrait import PORTRAIT_COLUMNS, Entry, Portrait, PortraitRun
from tunesift.prose import portraits as words
from tunesift.prose.words import class_name, counted, listed
from tunesift.tasks.portrait import PortraitResult

_MOST_SHOWN, _BROADEST_SHOWN, _MOST_NAMED = 30, 4, 8


def print_portraits(result: PortraitResult, output: str) -> None:
    if output != "table":
        print_records(output, result.as_records(), PORTRAIT_COLUMNS)
        return
    tell(words.LEGEND)
    for run in result.runs:
        every = [portrait for portrait, _ in result.in_order(run)]
        tested = [own for own in every if own.differs is not None or own.set_aside]
        largest = {own.class_iri for own in sorted(tested, key=_precedence)[:_MOST_SHOWN]}
        _print_run(run, [own for own in tested if own.class_iri in largest])
        if more := len(tested) - len(largest):
            tell(f"\n--format csv has {counted(more, 'more class')}, and so has the report.")
        if untested := [own.class_label for own in every if own not in tested]:
            if untested[_MOST_NAMED + 1 :]:
                untested[_MOST_NAMED:] = [counted(len(untested) - _MOST_NAMED, "other")]
            print_heading(f"\nNot tested, for having few comparable tunes: {listed(untested)}.")
    if not result.runs[0].question.seeks_leads and any(p.visible_rate for p in result.portraits):
        tell("\n--correction fdr lowers the threshold, and gives leads to check in other tunes.")
    for run in result.runs:
        tell(f"\n{words.portrait_method(run)}")


def print_broadest(result: PortraitResult) -> None:
    """The portraits of each dimension's few largest classes, at the top of its hierarchy."""
    tell(words.LEGEND)
    for run in result.runs:
        drawn = [(own, depth) for own, depth in result.in_order(run) if own.entries]
        top = min((depth for _, depth in drawn), default=0)
        _print_run(run, [own for own, depth in drawn if depth == top][:_BROADEST_SHOWN])


def _precedence(portrait: Portrait) -> tuple[bool, int]:
    return not portrait.entries, -portrait.class_size


def _print_run(run: PortraitRun, portraits: Sequence[Portrait]) -> None:
    print_heading(f"\n{words.portraits_title(run)}")
    for portrait in portraits:
        label = portrait.class_label
        label = class_name(run.dimension, label)
        named = f"\n{label}, {counted(portrait.class_size, 'tune')}"
        if not portrait.entries:
            print_heading(named)
            print_lines([words.blank_sentence(portrait)])
            continue
        print_heading(f"{named}: {words.told_apart(portrait)}")
        print_lines(
            filter(None, [*map(_line, portrait.entries), words.confounded_sentence(portrait)])
        )


def _line(entry: Entry) -> str:
    """An entry with its example, unless its words have given the note values already."""
    line = f"{'▲' if entry.kind == PATTERN else '▼'} {entry.words} ({words.shares(entry)})"
    line = ", ".join(filter(None, [line, words.entry_remark(entry)]))
    return f"{line}: {entry.example}" if entry.example and not entry.note_values else line
