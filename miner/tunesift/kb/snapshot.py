"""A knowledge base as it stands, for commands that only read it.

Each thing that is asked of it comes from the index if it can, so that the file is parsed, and
HermiT asked, only the first time.
"""

import gc
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tunesift.errors import InputError, Message
from tunesift.kb.file.index import Index
from tunesift.kb.file.storage import FileState
from tunesift.kb.rdf.terms import TS
from tunesift.model.collection import Derived, ListedTune, TuneCollection
from tunesift.model.labels.bounds import Bound
from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.melody import Melody
from tunesift.model.results.analysis import Analysis
from tunesift.model.results.finding import Run
from tunesift.prose.analyses import (
    earlier_test_notices,
    excerpt_notices,
    new_rival_notices,
    withdrawal_notices,
)
from tunesift.prose.words import counted
from tunesift.support.arguments import PathLike
from tunesift.support.progress import warn

if TYPE_CHECKING:
    from tunesift.kb.workspace import Workspace

_DISPUTED = "{} with another copy still to settle. See {tunesift merge}."


class Summary(NamedTuple):
    """All that is needed before a query. `withdrawn` are the runs that an edit in another program
    has outdated."""

    base: str
    title: str
    terms: str
    authors: list[str]
    prefixes: dict[str, str]
    dimension_names: list[str]
    musical_dimensions: list[str]
    tunes: int
    recordings: int
    transcriptions: int
    has_unchecked: bool
    has_unphrased: bool
    melodies_digest: str
    decided_families: Mapping[str, str]
    analyses: list[Analysis]
    withdrawn: set[str]
    warnings: list[str]
    disputes: int


def _caught_up(file: FileState) -> FileState:
    """A file that was saved from a stale copy lacks the latest steps until it is joined."""
    if file.catalogue.source.is_plain:
        return file
    from tunesift.kb.history.log import Log
    from tunesift.kb.history.outside_changes import is_stale

    if not is_stale(file, Log(file.path, file.digest, "")):
        return file
    from tunesift.kb.history.edits import editing

    try:
        with editing(file.path):
            pass
    except InputError as error:
        warn([f"{error}. It was saved from an older copy, and is read without your latest steps."])
    return FileState(file.path)


class Snapshot(TuneCollection):
    """A knowledge base to read. Results that an edit in another program has outdated are left out,
    with a warning. A command whose answer `lacks_outdated` results warns of those that were
    withdrawn earlier too."""

    def __init__(self, path: PathLike, *, lacks_outdated: bool = False) -> None:
        file = _caught_up(FileState(Path(path)))
        self._begin(file, file.index)
        summary = self.summary
        meant = [a for a in summary.analyses if lacks_outdated or a.iri in summary.withdrawn]
        warn(summary.warnings)
        warn(withdrawal_notices(meant, self.path))
        warn(earlier_test_notices(summary.analyses, self.path))
        warn(new_rival_notices(summary.analyses, self.path))
        warn(excerpt_notices(summary.analyses))
        if summary.disputes:
            warn([Message(_DISPUTED, counted(summary.disputes, "disagreement"))])

    def _begin(self, file: FileState, index: Index, choices: str = "") -> None:
        """Set what is read. `choices` is all that this depends on besides the file."""
        self.path, self.file, self.index = file.path, file, index
        self._state = file.digest + choices
        self._derived: dict[str, Any] = {}

    @cached_property
    def summary(self) -> Summary:
        return self.of_state("summary", self._summarised)

    @property
    def workspace(self) -> "Workspace":
        """The whole knowledge base, in memory. What is changed there is not saved."""
        return self._loaded

    @cached_property
    def _loaded(self) -> "Workspace":
        from tunesift.kb.workspace import Workspace

        workspace = Workspace(self.file.load())
        workspace.follow_edits()
        workspace.withdraw_stale()
        return workspace

    def let_go(self) -> None:
        """Free the memory of the workspace. It is loaded again if it is needed."""
        self.file.let_go()
        if vars(self).pop("_loaded", None):
            gc.collect()

    def of_state(self, part: str, derive: Callable[[], Derived]) -> Derived:
        """A value that holds until the file changes."""
        return self._indexed(f"state-{part}", self._state, derive)

    def derived(self, name: str, derive: Callable[[], Derived]) -> Derived:
        return self._indexed(name, self.summary.melodies_digest, derive)

    def _indexed(self, part: str, key: str, derive: Callable[[], Derived]) -> Derived:
        if part not in self._derived:
            self._derived[part] = self.index.value(part, key, derive)
        found: Derived = self._derived[part]
        return found

    def _summarised(self) -> Summary:
        workspace, graph = self.workspace, self.workspace.document.graph
        return Summary(
            base=workspace.base,
            title=workspace.title,
            terms=workspace.terms,
            authors=workspace.authors,
            prefixes=graph.prefixes,
            dimension_names=workspace.dimension_names,
            musical_dimensions=workspace.musical_dimensions,
            tunes=len(workspace.tunes.iris),
            recordings=len(workspace.recordings.iris),
            transcriptions=workspace.tunes.count_transcribed(),
            has_unchecked=bool(workspace.tunes.unchecked()),
            has_unphrased=bool(workspace.tunes.unphrased()),
            melodies_digest=workspace.melodies_digest,
            decided_families=workspace.decided_families,
            analyses=workspace.analyses(),
            withdrawn=workspace.results.withdrawn,
            warnings=workspace.warnings,
            disputes=sum(len(graph.objects(iri, TS.claim)) for iri in graph.having(TS.claim)),
        )

    @property
    def dimension_names(self) -> list[str]:
        return self.summary.dimension_names

    @property
    def musical_dimensions(self) -> list[str]:
        return self.summary.musical_dimensions

    @property
    def ranged_dimensions(self) -> Mapping[str, str]:
        return self.of_state("ranged", lambda: self.workspace.ranged_dimensions)

    @property
    def field_names(self) -> list[str]:
        return self.of_state("fields", lambda: self.workspace.field_names)

    def cells(self, field: str) -> Mapping[str, str]:
        if field not in self.field_names:
            return {}
        return self.of_state(
            f"cells-{self.field_names.index(field)}", lambda: self.workspace.cells(field)
        )

    def stated_to_meet(self, bound: Bound) -> set[str]:
        return self.workspace.stated_to_meet(bound)

    @property
    def listing(self) -> Mapping[str, ListedTune]:
        return self.of_state("listing", lambda: self.workspace.listing)

    @property
    def absent(self) -> Mapping[str, str]:
        return self.of_state("absent", lambda: self.workspace.absent)

    @property
    def decided_families(self) -> Mapping[str, str]:
        return self.summary.decided_families

    @property
    def melodies(self) -> Mapping[str, Melody]:
        return self.derived("melodies", lambda: self.workspace.melodies)

    def dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        number = self.dimension_names.index(self.dimension_name(name))
        return self.of_state(
            f"dimension-{number}-{'recordings' if recordings else 'tunes'}",
            lambda: self.workspace.dimension(name, recordings=recordings),
        )

    def findings(self, *, superseded: bool = False) -> list[Run]:
        """The mining runs with their latest findings, or else with their `superseded` ones."""
        runs = self.of_state("findings", lambda: self.workspace.results.findings())
        return [
            replace(run, findings=own)
            for run in runs
            for own in [tuple(f for f in run.findings if f.is_superseded == superseded)]
            if own or run.is_superseded == superseded
        ]
