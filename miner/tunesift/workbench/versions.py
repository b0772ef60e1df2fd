"""The knowledge base as the workbench shows it, which may be before there is one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

import tunesift
from tunesift.errors import InputError, TunesiftError
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.model.results.families import Families
from tunesift.model.results.suspects import StoredSuspect
from tunesift.pages.collection import Collection
from tunesift.pages.site import Site
from tunesift.serving.file_versions import Version
from tunesift.serving.site_data import reviewed
from tunesift.support.memo import Memo
from tunesift.workbench.spellings import Slip, slips_in

PACKAGE = "tunesift.workbench"
# These follow from the file alone, and are made before they are asked for.
LIST_PAGES = ("findings.html", "traits.html", "suspects.html")


class Stored(Version):
    extension = PACKAGE

    def fill_index(self) -> None:
        super().prepare()
        with suppress(TunesiftError):
            _ = self.viewpoint_shares, self.under_review, tunesift.columns(self.snapshot.path)
            tunesift.search(self.snapshot.path, [0, 0])

    def prepare(self) -> None:
        self.fill_index()
        with suppress(TunesiftError):
            self.site.compile()
            _ = self.first_page, *map(self.list_page, LIST_PAGES)
            self.warm_up()

    @cached_property
    def first_page(self) -> str:
        """It is kept in the index, so that a start need not wait for it."""
        stamp, page = self.snapshot.of_state(
            "first-page", lambda: (self.stamp, self._page("index.html"))
        )
        return page.replace(f'data-stamp="{stamp}"', f'data-stamp="{self.stamp}"', 1)

    @cached_property
    def list_page(self) -> Callable[[str], str]:
        return cache(self._page)

    def _page(self, name: str) -> str:
        return self.site.render(name, "", slips=self.slips, under_review=self.under_review)

    def warm_up(self) -> None:
        """Load the code that reads a changed file, so that the first change need not wait."""
        for name in self.snapshot.dimension_names[:1]:
            self.snapshot.workspace.classes(name)

    @cached_property
    def under_review(self) -> list[StoredSuspect]:
        """The suspects of the last search, even those decided or withdrawn since."""
        kept = self.snapshot.of_state("under-review", lambda: reviewed(self.snapshot.workspace))
        by_tune = {own[:2]: own for own in (*kept, *self.site.collection.suspects)}
        return sorted(by_tune.values(), key=lambda own: (own.dimension, -own.score))

    @cached_property
    def slips(self) -> list[Slip]:
        collection = self.site.collection
        pairs = zip(collection.dimensions, collection.recording_dimensions, strict=True)
        return [slip for pair in pairs for slip in slips_in(*pair)]

    @property
    def viewpoint_shares(self) -> Mapping[str, float]:
        """The share of the tunes that have what each viewpoint needs."""
        return self.snapshot.derived("viewpoint-shares", self._viewpoint_shares)

    def _viewpoint_shares(self) -> dict[str, float]:
        melodies = self.snapshot.melodies.values()
        samples = {_kind_of(melody): melody for melody in melodies}
        kinds = Counter(map(_kind_of, melodies))
        return {
            name: sum(n for kind, n in kinds.items() if view.features(samples[kind]))
            / len(melodies)
            for name, view in (VIEWPOINTS.items() if melodies else ())
        }


def _kind_of(melody: Melody) -> tuple[object, ...]:
    """Melodies of one kind have the same viewpoints."""
    has_tonic = melody.given_tonic is not None or (melody.key and melody.key.tonic is not None)
    has = has_tonic, melody.metre, melody.boundaries, melody.steps, melody.cents, melody.phrases[1:]
    return melody.rhythm, melody.lacks_downbeat, len(melody) > 1, *map(bool, has)


class _NoMusic:
    families, memo = Families({}, {}), Memo()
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
    slips: Sequence[Slip] = ()
    viewpoint_shares: Mapping[str, float] = {}

    @property
    def first_page(self) -> str:
        return self.list_page("index.html")

    def list_page(self, name: str) -> str:
        return self.site.render(name, "", slips=(), under_review=())

    @property
    def endpoint(self) -> NoReturn:
        raise InputError("There is nothing to query until something has been added.")

    def prepare(self) -> None:
        """There is nothing to work out."""

    def close(self) -> None:
        """Nor anything to stop."""


def version_of(path: Path) -> Stored | Missing:
    return Stored(path) if path.is_file() and path.stat().st_size else Missing()
