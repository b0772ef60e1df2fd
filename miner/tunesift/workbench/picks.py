"""The findings that a user has picked for a paper while reading. They are kept by their concepts,
which outlast a new run, in a file beside the knowledge base."""

import threading
from pathlib import Path

from tunesift.support.atomic import replace_file
from tunesift.workbench.uploads import beside

_lock = threading.Lock()


def _file(kb: Path) -> Path:
    return beside(kb, "files") / "picked.txt"


def picked(kb: Path) -> list[str]:
    return _file(kb).read_text("utf-8", "replace").split() if _file(kb).is_file() else []


def pick(kb: Path, concept: str, *, is_wanted: bool) -> None:
    with _lock:
        kept = [own for own in picked(kb) if own != concept] + concept.split()[:is_wanted]
        replace_file(_file(kb), "".join(f"{own}\n" for own in kept).encode())
