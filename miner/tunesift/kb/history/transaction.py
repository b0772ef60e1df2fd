"""One change to a knowledge base: under its lock, whole or not at all, and as steps of its
history."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tunesift.errors import InputError, Message
from tunesift.kb.document import KnowledgeBase, checked_base
from tunesift.kb.file import storage
from tunesift.kb.file.draft import Draft
from tunesift.kb.file.index import Index
from tunesift.kb.file.storage import FileState
from tunesift.kb.history.log import OUTSIDE, DamageError, Entry, Log, now
from tunesift.kb.history.outside_changes import Arrival, arrival_of
from tunesift.kb.history.summaries import summary_of
from tunesift.kb.rdf.blanks import name_blanks
from tunesift.kb.rdf.display import tell_apart
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.patch import Patch
from tunesift.kb.rdf.terms import Blank
from tunesift.model.names import first_free
from tunesift.support.atomic import file_stamp, replace_file
from tunesift.support.commands import present_command, quoted
from tunesift.support.progress import warn

_LOST = "{}. The knowledge base itself is whole, but the steps that are lost cannot be undone."
_MISSING = (
    "The history, {}, is missing, as it is beside a new copy. Only steps from now on can be undone."
)
_SET_ASIDE = "It is set aside. To get that other file back, run {tunesift undo:{}}."


class Transaction:
    """An open knowledge base with its history. `kb` has any change from outside taken in, which
    `arrival` describes. `notices` are for the user, and `saved` is the digest of the written file.

    `heading` and `details` go into the command's entry. `joined` is a colleague's copy that it
    takes in, and `derived` gives the parts of the index that hold of the new file.
    """

    def __init__(self, path: Path, *, create: bool, base: str | None, thorough: bool) -> None:
        self._stamp, self.notices = file_stamp(path), list[str]()
        text = storage.read(path) if os.path.lexists(path) or not create else b""
        self._file = None if create and (not text or text.isspace()) else FileState(path, text)
        self.kb = self._file.load() if self._file else KnowledgeBase.new(path, base)
        if base and checked_base(base) != self.kb.base:
            raise InputError(
                f"has the base IRI {self.kb.base}, which cannot be changed; use another file", path
            )
        self._stated = "".join(self.kb.source.revisions[:1])
        self.log = Log(path, self.kb.source.digest, self._stated, thorough=thorough)
        self.new: list[tuple[Entry, list[Patch]]] = []
        self.arrival: Arrival | None = None
        self.details: dict[str, Any] = {}
        self.joined: KnowledgeBase | None = None
        self.derived: Callable[[], Mapping[str, object]] = dict
        self._earlier: Path | None = None
        self.saved = self.heading = ""
        self._recorded, self._is_needed, self._writes = Patch(), False, 0
        if not self._file:
            self.kb.complete_schema()
        self.entries = self._usable_entries()

    def _usable_entries(self) -> list[Entry]:
        log, name = self.log, self.log.folder.name
        if not log.entries:
            if log.exists:
                self.notices.append(_LOST.format(f"The history, {name}, is damaged"))
            elif self._stated:
                self.notices.append(_MISSING.format(name))
            return []
        if self._file and self._file.digest != log.entries[-1].digest:
            try:
                self.arrival = arrival_of(self._file, self.kb, log)
            except DamageError:
                self.notices.append(_LOST.format(f"The history, {name}, is damaged"))
                return []
        if not self._file or not (self.arrival or self._file.digest == log.entries[-1].digest):
            path = self.kb.path
            stem = first_free(
                [f"{path.stem}-earlier"], lambda stem: _is_taken(path.with_stem(stem))
            )
            self._earlier = path.with_stem(stem)
            self.notices.append(f"The history, {name}, is that of another file, and is not used.")
            return []
        if log.is_damaged:
            self.notices.append(_LOST.format(f"Part of the history, {name}, is damaged"))
        if self.arrival:
            self.kb = self.arrival.kb
            self.notices += self.arrival.notices
        return list(log.entries)

    def _patch_since_last(self) -> Patch:
        graph = self.kb.graph
        if any(isinstance(subject, Blank) for subject in graph.changed()):
            name_blanks(graph)
        tell_apart(graph, is_rest_apart=self.kb.source.is_plain)
        whole, earlier = Patch.of(graph), self._recorded
        self._recorded, self._writes = whole, len(graph.written)
        return earlier.reversed().then(whole) if earlier else whole

    def _add(self, entry: Entry, patches: list[Patch]) -> None:
        self.entries.append(entry := entry._replace(number=self._next_number(), when=now()))
        self.new.append((entry, patches))

    def _next_number(self) -> int:
        return self.entries[-1].number + 1 if self.entries else 1

    def _next_step(self) -> int:
        return 1 + max((entry.step for entry in self.entries), default=0)

    def record_arrival(self, withdrew: Mapping[str, str], *, has_followed: bool) -> None:
        """Make a step of the change from outside, and of what was done to follow it."""
        arrival = self.arrival
        if not self._file or not (arrival or has_followed):
            return
        patch = self._patch_since_last()
        self._is_needed = bool(arrival and arrival.is_joined)
        if not (arrival and patch):
            self._add(Entry(step=self._next_step() - 1, withdrew=withdrew), [patch])
            return
        summary = self._worded(arrival.heading, patch)
        entry = Entry(step=self._next_step(), command=OUTSIDE, summary=summary)
        if arrival.seen:
            entry = entry._replace(seen=self._stated, seen_from=arrival.base)
        if arrival.revision:
            entry = entry._replace(revision=arrival.revision, is_replacement=True)
        self._add(entry._replace(withdrew=withdrew), [patch, *filter(None, [arrival.seen])])

    def _worded(self, heading: str, patch: Patch) -> str:
        text = summary_of(self.kb.graph, patch) or (
            "changed a few details" if patch else "changed nothing"
        )
        return f"{heading}, and so {text}" if heading else text[0].upper() + text[1:]

    @property
    def has_changes(self) -> bool:
        return bool(self.new) or len(self.kb.graph.written) > self._writes

    def patches(self, entry: Entry) -> list[Patch]:
        unsaved = (patches for own, patches in self.new if own.number == entry.number)
        return next(unsaved, None) or self.log.patches(entry)

    def walk_back(self, earliest: int) -> Iterator[tuple[Entry, Graph]]:
        """Each entry from the latest to this one, with the statements as they were before it. The
        graph is the same each time."""
        graph = self._recorded_graph()
        for entry in reversed([entry for entry in self.entries if entry.number >= earliest]):
            self.patches(entry)[0].reversed().apply(graph)
            yield entry, graph

    def _recorded_graph(self) -> Graph:
        graph = self.kb.graph.copy()
        Patch.of(graph).reversed().then(self._recorded).apply(graph)
        return graph

    def graph_after(self, number: int) -> Graph:
        """The statements as they were after an entry."""
        graphs = [graph for _, graph in self.walk_back(number + 1)]
        return graphs[-1] if graphs else self._recorded_graph()

    def _record_command(self) -> bool:
        """Make a step of the command's own change. Tells whether there is one."""
        if self.saved:
            return False
        if not (patch := self._patch_since_last()) and not self.details.get("undoes"):
            return False
        command, step = present_command(), self._next_step()
        is_going_on = command.steps.get(self.log.folder) == step - 1
        command.steps[self.log.folder] = step = step - is_going_on
        entry = Entry(step=step, command=command.text, creates=not self._file)
        summary = (
            summary_of(self.kb.graph, patch) if is_going_on else self._worded(self.heading, patch)
        )
        entry = entry._replace(summary=summary, **self.details)
        patches = [Patch() if entry.creates else patch]
        if self.joined:
            seen = "".join(self.joined.source.revisions[:1])
            entry = entry._replace(seen=seen, seen_from=self._next_number(), is_merge=True)
            patches.append(Patch.of_meaning(self.kb.graph, self.joined.graph))
        self._add(entry, patches)
        return True

    def save(self) -> None:
        if not (self._record_command() or self._is_needed):
            return
        kb, log, path = self.kb, self.log, self.kb.path
        draft = Draft(kb, self._file, self.joined.source.revisions if self.joined else [])
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError("is read-only", path)
        if len(self.new) < len(self.entries):
            log.tidy()
        else:
            self._begin_history()
        entries = [entry._replace(revision=draft.revision) for entry, _ in self.new[-1:]]
        entries = [*(entry for entry, _ in self.new[:-1]), entries[0]._replace(digest=draft.digest)]
        try:
            for entry, (_, patches) in zip(entries, self.new, strict=True):
                log.propose(entry, patches, kb.graph.prefixes)
            if not self._file:
                log.write_copy(entries[-1], draft.parts)
            # Protégé takes no lock.
            if file_stamp(path) != self._stamp:
                raise InputError(storage.CHANGED, path)
            replace_file(path, *draft.parts)
        except InputError:
            with suppress(InputError, OSError):
                log.tidy() if log.entries else log.erase()
            raise
        with suppress(InputError, OSError):  # Pending entries count too, now.
            log.confirm(entries, draft.parts)
        draft.remember()
        for part, value in self.derived().items():
            Index(path).put(part, draft.digest, value)
        self.saved, self.new, self._is_needed = draft.digest, [], False

    def _begin_history(self) -> None:
        if self._earlier:
            self.log.set_aside(self._earlier)
            self.notices.append(Message(_SET_ASIDE, quoted(str(self._earlier))))
        if self._file:
            self.log.begin(self._file.text(), self._file.digest, self._stated, now())
        else:
            self.log.erase()

    def forget_past(self) -> None:
        """Begin the history anew from the file as it is, and empty its index."""
        text = storage.read(self.kb.path)
        file = FileState(self.kb.path, text)
        revision = "".join(file.catalogue.source.revisions[:1])
        self.log.begin(text, file.digest, revision, now())
        file.index.drop_all()


def _is_taken(kb: Path) -> bool:
    return kb.exists() or storage.history_of(kb).exists()


@contextmanager
def transaction(
    path: Path, *, create: bool = False, base: str | None = None
) -> Iterator[Transaction]:
    """Hold the lock, and save the changes unless an exception ends the block."""
    if not create and not os.path.exists(path):  # noqa: PTH110
        raise storage.missing(path)
    with storage.locked(path):
        opened = Transaction(path, create=create, base=base, thorough=False)
        yield opened
        opened.save()
        if opened.saved:
            warn(opened.notices)
