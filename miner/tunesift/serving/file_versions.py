"""A knowledge base's site and endpoint, as its file is now."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from tunesift.errors import TunesiftError
from tunesift.ingest.source_checks import checked
from tunesift.kb import Endpoint, Snapshot, shipped_queries, without_collector
from tunesift.pages.site import Site
from tunesift.serving.site_data import StoredMusic, collection_of
from tunesift.support.atomic import file_stamp

_PAUSE = 2  # Seconds after a change, in which the page that shows it has the server to itself.


class Version:
    """The site and the endpoint of one state of the file. `extension` is passed to its `Site`."""

    extension = ""

    def __init__(self, path: Path) -> None:
        self.stamp = file_stamp(path)
        self.snapshot = Snapshot(path)

    @cached_property
    def site(self) -> Site:
        with without_collector():
            collection = collection_of(self.snapshot)
            music = StoredMusic(self.snapshot, collection.trait_runs)
            return Site(collection, music, local_queries(), self.extension, self.stamp)

    @cached_property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.snapshot, checked)

    def prepare(self) -> None:
        """Work out what the pages share, before any is asked for. They report any error."""
        with suppress(TunesiftError):
            self.site.prepare()

    def close(self) -> None:
        if "endpoint" in vars(self):
            self.endpoint.close()


def local_queries() -> dict[str, str]:
    return {name: text for name, text in shipped_queries().items() if "SERVICE" not in text}


class _Following(Protocol):
    def prepare(self) -> None: ...
    def close(self) -> None: ...


Followed = TypeVar("Followed", bound=_Following)


class Follower(Generic[Followed]):
    """Keeps the `version` of a file's present state, and replaces it when the file changes."""

    def __init__(self, path: Path, version_of: Callable[[Path], Followed]) -> None:
        self._path, self._version_of = path, version_of
        self._lock = threading.Lock()
        self.stamp = file_stamp(path)
        self.version = self._opened(0)

    def _opened(self, pause: float) -> Followed:
        version = self._version_of(self._path)

        def prepare() -> None:
            if not pause or self.version is version:
                version.prepare()

        timer = threading.Timer(pause, prepare)
        timer.daemon = True
        timer.start()
        return version

    def current(self) -> Followed:
        with self._lock:
            if (stamp := file_stamp(self._path)) != self.stamp:
                former, self.version = self.version, self._opened(_PAUSE)
                self.stamp = stamp
                threading.Thread(target=former.close, daemon=True).start()
            return self.version
