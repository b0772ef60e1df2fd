"""The title, authors and licence that are given with an export or a paper, and remembered."""

from collections.abc import Iterable
from typing import NamedTuple

from tunesift.errors import InputError
from tunesift.kb import Snapshot, editing
from tunesift.readers.reading import plain_line
from tunesift.support.arguments import PathLike, as_names
from tunesift.support.progress import log


class Description(NamedTuple):
    title: str | None
    licence: str | None
    authors: list[str]

    @classmethod
    def of(
        cls, title: str | None, licence: str | None, authors: str | Iterable[str] | None
    ) -> "Description":
        names = (plain_line(name) for own in as_names(authors) for name in own.split(";"))
        texts = (plain_line(own or "") or None for own in (title, licence))
        return cls(next(texts), next(texts), [*filter(None, names)])

    def remember(self, kb: PathLike) -> None:
        """Store it. A licence that is already stored stays, since one export may have its own."""
        if not any(self):
            return
        stored = stored_description(kb)
        new = self._replace(licence=None if stored.licence else self.licence)
        if any(ours and ours != theirs for ours, theirs in zip(new, stored, strict=True)):
            try:
                with editing(kb, is_quiet=True) as workspace:
                    workspace.describe(*new)
            except InputError as error:
                log.warning("The title, authors and licence are not remembered: %s", error)


def stored_description(kb: PathLike) -> Description:
    summary = Snapshot(kb).summary
    return Description(summary.title or None, summary.terms or None, summary.authors)
