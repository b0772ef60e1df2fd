"""What to make of a file that is not as tunesift last left it."""

from collections.abc import Sequence
from typing import NamedTuple

from tunesift.errors import Message
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file.storage import FileState, digest_of
from tunesift.kb.history.log import Entry, Log
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.patch import Patch
from tunesift.prose.words import counted
from tunesift.support.commands import quoted

_STALE = (
    "{} was saved by a program that had opened it before {}. Your changes there are joined with "
    "{}, and nothing is lost. Reload the file in that program before you go on."
)
_REPLACED = (
    "{} has been replaced by another copy, which lacks {} of yours. To join the two, copy the file "
    "to another name, run {tunesift undo:{} {}}, and {tunesift merge} that copy."
)


class Arrival(NamedTuple):
    """A change from outside. `kb` is the latest recorded state with that change made to it. `seen`
    leads to an edited file from the entry `base`. If it `is_joined` with later steps, the `items`
    may have changed. A file that is as some tunesift wrote it has its `revision`."""

    kb: KnowledgeBase
    heading: str
    notices: Sequence[str] = ()
    base: int | None = None
    seen: Patch = Patch()
    is_joined: bool = False
    items: Sequence[str] = ()
    revision: str = ""


def is_stale(file: FileState, log: Log) -> bool:
    """Whether a file was edited from a revision that is no longer the latest."""
    source = file.catalogue.source
    stated = "".join(source.revisions[:1])
    known = [entry for entry in log.entries if entry.digest or entry.revision]
    if source.is_plain or not known or known[-1].revision == stated:
        return False
    if all(entry.revision != stated for entry in known):
        return False
    # Git may have changed the line ends of a copy that it put back.
    digests = {file.digest, digest_of(file.text().replace(b"\r\n", b"\n"))}
    return all(entry.digest not in digests for entry in known)


def arrival_of(file: FileState, saved: KnowledgeBase, log: Log) -> Arrival | None:
    """None if the history is that of another file. Raises DamageError if it cannot be read."""
    revisions = saved.source.revisions or [""]
    by_revision = {entry.revision: entry for entry in log.entries if entry.digest or entry.revision}
    if (shared := next((by_revision[r] for r in revisions if r in by_revision), None)) is None:
        return None
    graph = log.latest_graph()
    if not shared.revision and not _is_kin(_graph_after(graph, log, shared), saved):
        return None
    graph.prefixes = graph.prefixes | saved.graph.prefixes
    later = len({entry.step for entry in log.entries if entry.step > shared.step})

    def as_kb() -> KnowledgeBase:
        return KnowledgeBase(graph, file.path, saved.source._replace(is_plain=False, digest=""))

    if is_stale(file, log):
        from tunesift.kb.history.joins import Join

        opened = _graph_after(graph, log, shared)
        base, patch = _nearest_base(opened, saved.graph, log, shared.revision, graph)
        join = Join(graph, base, saved.graph, "the copy that was saved in another program")
        join.apply(patch)
        join.keep_claims()
        steps = counted(later, "step") if later > 1 else "step"
        since = [e for e in reversed(log.entries) if e.number > shared.number]
        held = (own for e in since for own in (e.revision, e.is_merge and e.seen) if own)
        saved.source = saved.source._replace(revisions=[*held, *saved.source.revisions])
        notice = Message(_STALE, file.path, f"your last {steps}", "those" if later > 1 else "that")
        seen = Patch.of_meaning(opened, saved.graph)
        heading = "Saved from an older copy"
        return Arrival(as_kb(), heading, [notice], shared.number, seen, True, join.items)
    (patch := Patch.of_meaning(graph, saved.graph)).apply(graph)
    revision = revisions[0] if saved.source.is_plain else ""
    if shared.revision != revisions[0]:
        undo = quoted(str(file.path)), 1 + max(entry.step for entry in log.entries)
        notices = [Message(_REPLACED, file.path, counted(later, "step"), *undo)] if later else []
        return Arrival(as_kb(), "Put another copy in its place", notices, revision=revision)
    if later or saved.source.is_plain:
        return Arrival(as_kb(), "Put an earlier copy back", revision=revision)
    return Arrival(as_kb(), "Saved the file", (), shared.number, patch)


def _is_kin(base: Graph, saved: KnowledgeBase) -> bool:
    """Whether a file that states no revision has most of an earlier state's own subjects."""
    own = [s for s in base.facts if isinstance(s, str) and s.startswith(saved.base)]
    return 2 * sum(subject in saved.graph for subject in own) > len(own)


def _graph_after(latest: Graph, log: Log, wanted: Entry) -> Graph:
    graph = latest.copy()
    for entry in reversed([entry for entry in log.entries if entry.number > wanted.number]):
        log.patches(entry)[0].reversed().apply(graph)
    return graph


def _nearest_base(
    opened: Graph, saved: Graph, log: Log, revision: str, latest: Graph
) -> tuple[Graph, Patch]:
    """What a stale copy was before its last edits, and those edits.

    A program that stays open states the same revision in each save. If the file is nearer to its
    last such save than to that revision, it goes on from there.
    """
    bases = [opened]
    numbers = {entry.number: entry for entry in log.entries}
    earlier = [
        e for e in log.entries if e.seen == revision and e.seen_from in numbers and not e.is_merge
    ]
    for entry in earlier[-3:]:
        bases.insert(0, base := _graph_after(latest, log, numbers[entry.seen_from or 0]))
        log.patches(entry)[1].apply(base)
    return min(((base, Patch.of_meaning(base, saved)) for base in bases), key=lambda b: b[1].size)
