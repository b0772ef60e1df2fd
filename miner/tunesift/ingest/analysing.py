"""Opening a knowledge base for an analysis whose results are stored in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from tunesift.arguments import PathLike
from tunesift.ingest.rereading import check_sources
from tunesift.kb import Workspace, editing
from tunesift.model.labels.selection import kept_tunes
from tunesift.model.labels.subset import Subset
from tunesift.progress import Progress, warn
from tunesift.prose.analyses import machine_notices


@contextmanager
def analysing(kb: PathLike, progress: Progress) -> Iterator[Workspace]:
    progress("Classifying tunes with HermiT", 0, 0)
    with editing(kb) as workspace:
        check_sources(workspace)
        workspace.withdraw_stale()
        warn(machine_notices(tune.source for tune in workspace.listing.values()))
        yield workspace


def store_subset(workspace: Workspace, subset: Subset) -> None:
    if subset:
        workspace.results.state_subset(subset, kept_tunes(workspace, subset))
