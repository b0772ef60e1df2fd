"""How much of each file could not be read, which a paper has to report."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import TS
from tunesift.kb.workspace import Workspace


def unread_entries(kb: KnowledgeBase) -> dict[str, int] | None:
    """The number of skipped entries in each file that had any, or None if nobody has counted."""
    with suppress(AttributeError, TypeError, ValueError):
        stored = json.loads(kb.graph.text(kb.ontology, TS.unread))
        return {file: int(count) for file, count in stored.items()}
    return None


def count_unread(
    workspace: Workspace, counts: Mapping[str, int], is_gone: Callable[[str], bool], *, is_all: bool
) -> None:
    """Store the counts of the files just read. Counting starts only if that `is_all` the files."""
    kb = workspace.document
    if (known := unread_entries(kb)) is not None or is_all:
        every = {file: n for file, n in (known or {}).items() if not is_gone(file)} | {**counts}
        text = json.dumps({f: n for f, n in every.items() if n}, ensure_ascii=False, sort_keys=True)
        kb.graph.set_values(kb.ontology, {TS.unread: text})
