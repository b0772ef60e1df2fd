"""The knowledge base as the workbench shows it, which may be before there is one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import tunesift
from tunesift.errors import InputError, TunesiftError
from tunesift.model.results.families import Families
from tunesift.model.results.suspects import StoredSuspect
from tunesift.pages.collection import Collection
from tunesift.pages.site import Site
from tunesift.serving.file_versions import Version
from tunesift.serving.site_data import reviewed

PACKAGE = "tunesift.workbench"


class Stored(Version):
    extension = PACKAGE

    def prepare(self) -> None:
        super().prepare()
        with suppress(TunesiftError):
            _ = self.under_review
            tunesift.search(self.snapshot.path, [0, 0])

    @cached_property
    def under_review(self) -> list[StoredSuspect]:
        """The suspects of the last search, even those decided or withdrawn since."""
        kept = self.snapshot.of_state("under-review", lambda: reviewed(self.snapshot.workspace))
        by_tune = {own[:2]: own for own in (*kept, *self.site.collection.suspects)}
        return sorted(by_tune.values(), key=lambda own: (own.dimension, -own.score))


class _NoMusic:
    families = Families({}, {})
    melodies: Mapping[Any, Any] = {}
    neighbours = traits = having = melodies

    def lacking(self, views: object) -> NoReturn:
        raise KeyError(views)

    def features(self, view: object) -> NoReturn:
        raise KeyError(view)

    def aligned(self, tunes: Sequence[str]) -> NoReturn:
        raise KeyError(tunes)


class Missing:
    site = Site(Collection(title="New collection"), _NoMusic(), extension=PACKAGE)
    under_review: Sequence[StoredSuspect] = ()

    @property
    def endpoint(self) -> NoReturn:
        raise InputError("There is nothing to query until something has been added.")

    def prepare(self) -> None:
        """There is nothing to work out."""

    def close(self) -> None:
        """Nor anything to stop."""


def version_of(path: Path) -> Stored | Missing:
    return Stored(path) if path.is_file() and path.stat().st_size else Missing()
