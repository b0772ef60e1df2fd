"""Whether a file is well-formed and consistent."""

from pathlib import Path

from tunesift.errors import TunesiftError
from tunesift.kb.file import storage
from tunesift.kb.file.shapes import Violation, violations
from tunesift.kb.workspace import Workspace


def problems_in(path: Path) -> list[Violation]:
    """What breaks the SHACL shapes or, failing that, what cannot be decoded or is inconsistent."""
    opened = storage.load(path)
    if found := violations(opened):
        return found
    try:
        workspace = Workspace(opened)
        workspace.items.all()
        workspace.items.all_absent()
        _ = workspace.entailments
    except TunesiftError as error:
        return [Violation("the knowledge base", opened.ontology, error.message)]
    return []
