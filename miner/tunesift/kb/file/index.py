"""What has been derived from one knowledge base's file, kept in the user's cache.

Each part is stored with a key, a digest of all that it was derived from, and is used only under
that key. So the file stays the only truth, whoever edits it and whenever.
"""

import gc
import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache as cached
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from tunesift.support import cache
from tunesift.support.plain_values import value_from

Derived = TypeVar("Derived")

_ORIGIN = "origin"


@contextmanager
def without_collector() -> Iterator[None]:
    """Pause the garbage collector, which would walk a growing graph again and again in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cached
def program_digest() -> str:
    """A digest of this installation, since another may derive other things from the same file."""
    package = Path(__file__).parents[2]
    sources = [*package.rglob("*.py"), *Path(str(files("tunesift.ontology"))).glob("*.ttl")]
    states = sorted((str(path), (s := path.stat()).st_size, s.st_mtime_ns) for path in sources)
    return sha256(ascii([sys.version, states]).encode()).hexdigest()[:16]


class Index:
    """A file's cached parts. A `view` keeps its own apart, and uses the file's where they fit."""

    def __init__(self, path: Path, view: str = "") -> None:
        self._file = os.fsencode(os.path.realpath(path))
        self._ending = view and f"-{view}"
        self._whole: Index | None = Index(path) if view else None

    def place_of(self, part: str) -> Path | None:
        return cache.entry("index", self._file, part if part == _ORIGIN else part + self._ending)

    def value(self, part: str, key: str, derive: Callable[[], Derived]) -> Derived:
        found: Derived | None = self.get(part, key)
        if found is None:
            self.put(part, key, found := derive())
        return found

    def get(self, part: str, key: str) -> Any:
        """A stored part, or None if it is missing, damaged or stored under another key."""
        stream = io.BytesIO(cache.read(self.place_of(part)) or b"")
        if stream.readline() != _heading(key):
            return self._whole and self._whole.get(part, key)
        with without_collector():
            return value_from(stream)

    def put(self, part: str, key: str, value: object) -> None:
        if origin := self.place_of(_ORIGIN):
            if not origin.exists():
                _drop_orphans(origin.parent)
                cache.write(origin, self._file)
            with without_collector():
                (stream := io.BytesIO()).write(_heading(key))
                pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)
            cache.write(self.place_of(part), stream.getvalue())

    def drop_state(self) -> None:
        """Delete the parts that hold of one state of the file, and cannot follow a change."""
        for place in self.places("state-*"):
            cache.discard(place)

    def drop_all(self) -> None:
        """Delete every part, those of all views too."""
        for place in _matching(self.place_of("*")):
            cache.discard(place)

    def places(self, parts: str) -> list[Path]:
        return [place for place in _matching(self.place_of(parts)) if not cache.is_draft(place)]


def _matching(pattern: Path | None) -> list[Path]:
    """The files that fit a name with one `*`. `Path.glob` is slower in a full cache."""
    if not pattern:
        return []
    start, _, end = pattern.name.partition("*")
    names = os.listdir(pattern.parent)  # noqa: PTH208
    return [pattern.with_name(own) for own in names if own.startswith(start) and own.endswith(end)]


def _heading(key: str) -> bytes:
    return f"{program_digest()} {key}\n".encode()


def _drop_orphans(folder: Path) -> None:
    """Delete what is cached of knowledge bases that no longer exist."""
    for origin in _matching(folder / f"*.{_ORIGIN}"):
        if (file := cache.read(origin)) and not os.path.exists(file):  # noqa: PTH110
            for place in _matching(origin.with_suffix(".*")):
                cache.discard(place)
