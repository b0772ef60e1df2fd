"""`remove`: tunes out of a knowledge base."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tunesift.errors import InputError, UsageError, unknown
from tunesift.ingest.disk import Disk
from tunesift.ingest.identity.removals import remember_removed
from tunesift.ingest.labels.retraction import retract, stored_name, stored_sheets
from tunesift.ingest.recordings.transcriptions import pairs_in
from tunesift.kb import Workspace, editing, keep_identity
from tunesift.model.labels.fields import field_texts, fold
from tunesift.model.results.analysis import Analysis, by_question
from tunesift.support.arguments import PathLike, as_names
from tunesift.support.tables import dataframe


@dataclass(frozen=True)
class RemoveResult:
    """What was removed. The `spared` hold a user's work, and the `updated` lost a sheet's cells."""

    removed: list[str]
    withdrawn: list[str]
    total: int
    spared: list[str]
    updated: list[str] = field(default_factory=list)

    def to_dataframe(self) -> Any:
        """Each `id` with its `outcome`, which is removed, spared or updated."""
        outcomes = dict.fromkeys(self.removed, "removed") | dict.fromkeys(self.spared, "spared")
        outcomes = dict.fromkeys(self.updated, "updated") | outcomes
        records = [{"id": item, "outcome": outcome} for item, outcome in outcomes.items()]
        return dataframe(records, ("id", "outcome"))


def remove(
    kb: PathLike,
    ids: str | Iterable[str] = (),
    *,
    gone: bool = False,
    dimension: str | None = None,
    sheet: PathLike | None = None,
    question: str | Iterable[str] | None = None,
) -> RemoveResult:
    """Remove tunes or recordings, with all that is said of them. If an id is unknown, none goes.
    Those that you name stay out when their files are added again, until `add` is told to `restore`.

    `gone` adds those that have left their files or whose files no longer exist, unless they have
    your notes, links or corrections. On the same terms, a recording's transcription goes with it.
    `dimension` names one that you made, to remove with its labels and analyses. Its column stays.
    `sheet` takes back all that this sheet said, even if its file is gone: its labels and other
    cells, its decisions or, if it is a table of features, its recordings.
    `question` has the ids, as `info` lists them, of questions to forget with their answers.
    """
    if not (gone or as_names(ids) or dimension or sheet or question):
        raise UsageError(
            "name the tunes to remove, or give --gone, --dimension, --sheet or --question"
        )
    with editing(kb) as workspace:
        keep_identity(workspace)
        workspace.results.forget(_runs_of(workspace, as_names(question)))
        name = stored_name(Path(sheet), stored_sheets(workspace), Path(kb)) if sheet else None
        updated = retract(workspace, name) if name else []
        if dimension:
            workspace.remove_dimension(workspace.store(dimension))
        named = [workspace.item_id(name, absent=True) for name in as_names(ids)]
        missing = _gone(workspace) if gone else []
        missing += (
            [own.id for own in workspace.recordings.all() if own.file == name] if name else []
        )
        missing += [t for r, t in pairs_in(workspace) if r in named]
        spared = workspace.items.worked_on(missing) | _overruled(workspace, missing)
        spared = spared.union(filter(workspace.tunes.is_corrected, missing)) - {*named}
        removed = [item for item in dict.fromkeys(named + missing) if item not in spared]
        remember_removed(workspace, named)
        workspace.items.erase(removed)
        withdrawn = workspace.settle([item for item in updated if item in workspace.items.iris])
        workspace.sweep()
    return RemoveResult(removed, withdrawn, len(workspace.items.iris), sorted(spared), updated)


def _runs_of(workspace: Workspace, questions: list[str]) -> list[Analysis]:
    stored = by_question(workspace.results.analyses()) if questions else {}
    wanted = dict.fromkeys(question.strip().lower() for question in questions)
    for question in (question for question in wanted if question not in stored):
        raise unknown("question", question, stored, workspace.path)
    return [run for question in wanted for run in stored[question]]


def _overruled(workspace: Workspace, ids: list[str]) -> set[str]:
    """The ids, among these and the absent, of the items whose header a sheet corrects."""
    inventory = workspace.items
    items = [*inventory.all_absent(), *(inventory[i] for i in ids if i in inventory.iris)]
    return {
        item.id
        for item in (items if ids else ())
        for store in workspace.stores.values()
        for sheet, header in [field_texts(item, store.field())]
        if sheet and header and {*map(fold, sheet)} != {*map(fold, header)}
    }


def _gone(workspace: Workspace) -> list[str]:
    disk, stored = Disk(workspace.path), workspace.items.described()
    fileless = [
        item.id
        for item in stored
        if disk.is_gone(item.file) and all(disk.is_gone(copy.file) for copy in item.copies)
    ]
    if stored and len(fileless) == len(stored):
        raise InputError(
            "none of its files is there, so it has probably moved; add them from where they are",
            workspace.path,
        )
    return [*workspace.items.absent, *fileless]
