"""`remove`: tunes out of a knowledge base."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tunesift.kb import storage
from tunesift.kb.generated import sweep
from tunesift.tasks.arguments import PathLike, as_names
from tunesift.tasks.workspace import Workspace, warn_of_withdrawn


@dataclass(frozen=True)
class RemoveResult:
    removed: list[str]
    withdrawn: list[str]
    total: int


def remove(kb: PathLike, ids: str | Iterable[str]) -> RemoveResult:
    """Remove tunes or recordings, with all that is said of them. If an id is unknown, none goes."""
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        removed = list(
            dict.fromkeys(
                name if name in workspace.recordings.iris else workspace.tune_id(name)
                for name in as_names(ids)
            )
        )
        workspace.items.erase(removed)
        withdrawn = workspace.settle([])
        sweep(opened)
    warn_of_withdrawn(withdrawn)
    return RemoveResult(removed, withdrawn, len(workspace.items.iris))
