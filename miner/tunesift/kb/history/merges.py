"""Joining a colleague's copy of a knowledge base, and settling what the two disagree on."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from tunesift.errors import InputError, Message, UsageError
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file import storage
from tunesift.kb.history import topics
from tunesift.kb.history.claims import Claims
from tunesift.kb.history.edits import Edit, changing
from tunesift.kb.history.joins import Join
from tunesift.kb.history.log import DamageError
from tunesift.kb.history.other_copies import fitted, keep_dimensions_in_use
from tunesift.kb.history.transaction import Transaction
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.patch import Patch
from tunesift.kb.rdf.terms import TS
from tunesift.kb.results.adoption import RunChanges
from tunesift.model.results.dispute import Dispute
from tunesift.support.progress import warn
from tunesift.support.seals import is_untouched

_NO_BASE = (
    "{} shares no known revision with {}, so all that either has is kept. What only one of you has "
    "removed is there again."
)


def merge_copies(path: Path, other: Path) -> tuple[str, list[Dispute]]:
    """Returns the summary of the step, which is empty if nothing was new, and the open disputes."""
    text = storage.read(other)
    if path.exists() and path.samefile(other):
        raise UsageError("give two different files: yours, and then the copy to join to it")
    if is_untouched(text):
        cause = "is an export, which lacks what is private; ask for the knowledge base itself"
        raise InputError(cause, other)
    theirs = storage.parsed(text, other)
    with changing(path) as edit:
        opened, kb = edit.opened, edit.opened.kb
        if (shared := _shared_state(opened, theirs.source.revisions)) is None:
            warn([_NO_BASE.format(other, path)])
            (empty := KnowledgeBase.new(path, kb.base)).complete_schema()
            shared = empty.graph, None
        base, opened.details["shared"] = shared
        opened.joined = theirs = fitted(theirs, kb, base)
        warn(keep_dimensions_in_use(kb.graph, base, theirs.graph))
        opened.heading = f"Joined {other.name}"
        join = Join(kb.graph, base, theirs.graph, other.name)
        join.apply(Patch.of_meaning(base, theirs.graph))
        join.keep_claims()
        edit.follow_join(join.items, RunChanges(base, theirs.graph).apply(kb, replaces=False))
    last = opened.entries[-1] if opened.saved else None
    return last.summary if last and last.is_merge else "", Claims(kb.graph).disputes()


def _shared_state(opened: Transaction, revisions: Sequence[str]) -> tuple[Graph, int | None] | None:
    """All that both copies have had, and the last entry of ours that the other has had."""
    stated = opened.kb.source.revisions
    if not opened.entries:
        return (opened.kb.graph.copy(), None) if stated and stated[0] in revisions else None
    entries = [entry for entry in opened.entries if entry.revision in stated]
    # A revision to which a later step returned says nothing of what the other copy has seen since.
    first: dict[str | None, int] = {}
    for entry in entries:
        first.setdefault(entry.revision, entry.number)
        first.setdefault(entry.seen if entry.is_merge else None, -1)
    own = max((first[r] for r in revisions if first.get(r, -1) >= 0), default=None)
    merges = [e for e in entries if e.is_merge and e.seen in revisions and e.number > (own or -1)]
    with suppress(DamageError):
        if not merges:
            return None if own is None else (opened.graph_after(own), own)
        last = merges[-1]
        opened.patches(last)[1].apply(seen := opened.graph_after(last.number))
        if (
            own is not None
            and last.shared is not None
            and own > last.shared >= opened.entries[0].number
        ):
            # Each has joined the other's copy at once, so they have had more of ours too.
            then, now = opened.graph_after(last.shared), opened.graph_after(own)
            Join(seen, then, now, "").apply(Patch.of_meaning(then, now))
        return seen, own
    return None


def open_disputes(path: Path) -> list[Dispute]:
    return Claims(storage.load(path).graph).disputes()


def settle_disputes(
    path: Path, taken: Collection[int] | None, kept: Collection[int] | None
) -> tuple[str, list[Dispute]]:
    """Take some claims, and keep what stands against others, by their numbers. None means all
    the rest. Returns the summary of the step, and the disputes that are still open."""
    with changing(path) as edit:
        graph = edit.opened.kb.graph
        claims = Claims(graph)
        numbers = [dispute.number for dispute in claims.disputes()]
        for number in sorted({*(taken or ()), *(kept or ())} - {*numbers}):
            raise UsageError(
                Message("there is no disagreement {}; {tunesift merge} KB lists them", number)
            )
        taken = {*numbers} - {*(kept or ())} if taken is None else taken
        kept = {*numbers} - {*taken} if kept is None else kept
        writes = len(graph.written)
        for number in kept:
            claims.settle(number, is_taken=False)
        topics_taken = [claims.settle(number, is_taken=True).topic for number in sorted(taken)]
        _remove(edit, [str(own.subject) for own in topics_taken if own.kind == topics.REMOVAL])
        erased = edit.workspace.items.erased
        edit.follow_join([str(subject) for subject in dict.fromkeys(graph.written[writes:])])
        edit.workspace.items.erased = erased
    summary = edit.opened.entries[-1].summary if edit.opened.saved else ""
    return summary, Claims(graph).disputes()


def _remove(edit: Edit, iris: Sequence[str]) -> None:
    ids = (edit.opened.kb.graph.text(iri, TS.id) for iri in iris)
    edit.workspace.items.erase([own for own in ids if own in edit.workspace.items.iris])
