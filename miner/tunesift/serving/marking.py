"""From a row of a query's answer to its tune's page, with the motif marked."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain

from tunesift.errors import TunesiftError
from tunesift.kb import motif_named
from tunesift.model.melody.pattern import Pattern
from tunesift.pages.site import Site

NAME = "marked"


def marked_address(site: Site, query: Mapping[str, str]) -> str:
    """The query has a tune's `page`, and a `motif`: its class's name, a finding's page or, with a
    `viewpoint`, its notation."""
    pages = {f"{page}.html": tune for tune, page in site.content.tune_pages.items()}
    if (page := query.get("page", "")) not in pages:
        return "tunes.html"
    with suppress(TunesiftError, KeyError, ValueError):
        if motif := _motif(site, query.get("motif", ""), query.get("viewpoint", "")):
            return page + site.marking(chain(*site.findings.occurrences(pages[page], motif)))
    return page


def _motif(site: Site, name: str, viewpoint: str) -> Pattern | None:
    if viewpoint:
        return Pattern.of(viewpoint, name.removeprefix("[").removesuffix("]").split(","))
    for entry in (own for own in site.content.findings if f"{own.page}.html" == name):
        return entry.motif
    named = motif_named(name)
    return named.pattern if named else None
