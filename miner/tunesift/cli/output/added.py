"""What `add` says."""

from collections import Counter
from pathlib import Path

from tunesift.cli.output.terminal import tell, tell_list, tell_notices
from tunesift.ingest.add_result import AddResult
from tunesift.ingest.labels.assignment import LabelSummary
from tunesift.prose.words import counted
from tunesift.support.commands import quoted

_COUNTED = ("updated", "restored", "unchanged", "removed", "kept_out", "skipped", "not_read")


def tell_added(result: AddResult, kb: Path) -> None:
    noun = {result.total: "recording", 0: "tune"}.get(result.recordings, "item")
    tell_list("Skipped", result.skipped, everything=True)
    tell_notices("In formats that are not read", result.not_read, most_listed=1)
    tell_notices("Warnings", result.warnings)
    tell_list("Not transcribed, and so not mined", result.not_transcribed, everything=True)
    tell_list("Not Unicode", result.encodings)
    _tell_whereabouts(result, quoted(str(kb)), noun)
    tell_notices("Sheets in the folders", result.unused_sheets)
    tell_list(f"Rows with no {noun}", result.rows_without_tune)
    if result.tunes_with_row >= len(result.tunes_without_row):
        tell_list(f"{noun.title()}s with no row", result.tunes_without_row)
    else:
        of_all = counted(result.tunes_with_row + len(result.tunes_without_row), noun)
        tell(f"The sheet has rows for {result.tunes_with_row:,} of {of_all}.")
    tell_list("Lost what the sheet no longer says of them", result.emptied)
    tell_list("Corrected transcriptions", result.corrected)
    tell_list("Decided", list(map(str, result.decisions)))
    for name, summary in result.dimensions.items():
        _tell_labels(name, summary, noun)
    counts = {key.replace("_", " "): len(getattr(result, key)) for key in _COUNTED}
    others = "".join(f", {count:,} {key}" for key, count in counts.items() if count)
    tell(
        f"{counted(len(result.added), noun)} added{others}. {kb} holds {result.total:,}.",
        style="bold",
    )
    if made := len(result.transcribed):
        free = len(result.without_beat)
        tell(
            f"  {counted(made, 'machine transcription')} of these recordings"
            + (f", {free:,} with no steady beat and so no rhythm to mine" if free else "")
            + f". To check or correct them: tunesift scores {quoted(str(kb))} FOLDER"
        )
    for name, summary in result.dimensions.items():
        tell(
            f"  {name}: {counted(summary.labelled, noun)} under {counted(summary.labels, 'label')}"
        )
    if not result.dimensions:
        tell(
            f"No {noun} has a label yet. Give a sheet with --labels, or name a column with --label."
        )


def _tell_whereabouts(result: AddResult, kb: str, noun: str) -> None:
    moves = Counter((move.before, move.after) for move in result.moved)
    tell_list("Moved", [f"{old} → {new} ({counted(n, noun)})" for (old, new), n in moves.items()])
    tell_list(
        "Exact duplicates, stored once",
        [
            f"{copy.file}{f', number {copy.number},' if copy.number else ''} is {copy.id}"
            for copy in result.duplicates
        ],
    )
    tell_list(
        "One melody twice, stored apart; `tunesift remove` either if it is no entry of its own",
        [
            f"{t.id} {'is an exact duplicate' if t.is_exact else 'has the notes'} of {t.other}"
            for t in result.same_melody
        ],
    )
    tell_list(
        "No longer in their files; your work on them is kept in case they return", result.removed
    )
    tell_list(
        f"Stored files that are gone; their {noun}s stay until `tunesift remove {kb} --gone`",
        [f"{file} ({counted(count, noun)})" for file, count in result.gone_files.items()],
    )
    tell_list(
        "Kept out, since you removed or replaced them; to bring one back, repeat this command "
        "with --restore ID",
        [f"{own.id}: {own.title}, in {own.file}" for own in result.kept_out],
    )
    tell_list(
        "To decide; until then your work stays with the earlier melody",
        [
            ("Both count now. " if q.both_count else "")
            + f"If {q.new} is {q.old}, changed: tunesift add {kb} --same {q.new}={q.old}"
            for q in result.questions
        ],
        everything=True,
    )


def _tell_labels(name: str, summary: LabelSummary, noun: str) -> None:
    tell_list(
        f"Labels outside the taxonomy of {name}",
        [
            f"{label.name} ({counted(label.tunes, noun)})"
            + (f": did you mean {' or '.join(label.near)}?" if label.near else "")
            for label in summary.unlisted
        ],
    )
    tell_list(
        f"Names that fit several labels of {name}; give their path, as in A > B", summary.ambiguous
    )
    tell_list(
        f"Conflicting paths in {name}; each {noun} keeps its own until you settle it",
        summary.conflicts,
    )
    tell_list(
        f"Your decision on the {name} stands, though the file or sheet now gives another; "
        "`tunesift label --undo` takes it back",
        summary.overruled,
    )
