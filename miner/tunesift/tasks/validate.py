"""`validate`: is the knowledge base well-formed and consistent?"""

from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.kb import Snapshot, Violation, problems_in


def validate(kb: PathLike) -> list[Violation]:
    """What breaks the SHACL shapes or, failing that, what cannot be decoded or is inconsistent."""
    if problems := problems_in(Path(kb)):
        return problems
    Snapshot(kb)  # It warns of what an edit has outdated.
    return []
