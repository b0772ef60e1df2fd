"""Opening a knowledge base's file, and replacing it whole or not at all."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tunesift.atomic import replace_file
from tunesift.errors import InputError
from tunesift.kb.document import KnowledgeBase, checked_base
from tunesift.kb.file.migrations import migrate
from tunesift.kb.rdf.comments import with_comments_of
from tunesift.kb.rdf.parsing import parse_rdf
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.progress import log

_MISSING = "there is no such knowledge base; `tunesift add` makes one"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(_MISSING, path) from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", path) from error


def _parsed(data: bytes, path: Path) -> KnowledgeBase:
    # The collector would walk the growing graph again and again, and find nothing to free.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        kb = KnowledgeBase(parse_rdf(data, path), path)
    finally:
        if was_enabled:
            gc.enable()
    kb.complete_schema()
    migrate(kb)
    return kb


def load(path: Path) -> KnowledgeBase:
    """For reading. It needs no lock, since the file is only ever replaced whole."""
    return _parsed(_read(path), path)


@contextmanager
def editing(
    path: Path, *, create: bool = False, base: str | None = None
) -> Iterator[KnowledgeBase]:
    """Hold the lock, and write the changes back unless an exception ends the block."""
    real = path.resolve()
    if not create and not real.exists():
        raise InputError(_MISSING, path)
    with _locked(real, path):
        before = _read(path) if real.exists() or not create else b""
        if before.strip() or not create:
            kb = _parsed(before, path)
            if base and checked_base(base) != kb.base:
                raise InputError(
                    f"has the base IRI {kb.base}, which cannot be changed; use another file", path
                )
        else:
            kb = KnowledgeBase.new(path, base)
            kb.complete_schema()
        unchanged = to_turtle(kb.graph) if before.strip() else b""
        yield kb
        after = to_turtle(kb.graph)
        if after == unchanged:
            return
        # Protégé takes no lock.
        if (_read(path) if real.exists() else b"") != before:
            raise InputError(
                "was changed by another program meanwhile; run the command again", path
            )
        if real.exists() and not os.access(real, os.W_OK):
            raise InputError("is read-only", path)
        replace_file(path, with_comments_of(before, after))


@contextmanager
def _locked(real: Path, path: Path) -> Iterator[None]:
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        try:
            lock.acquire(timeout=2)
        except Timeout:
            log.warning("Waiting for another tunesift command to finish with %s", path)
            lock.acquire()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from error
    try:
        yield
    finally:
        lock.release()
