"""`query`: SPARQL, with inferred memberships visible."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.errors import InputError, UsageError, unknown
from tunesift.kb import (
    QueryResult,
    Snapshot,
    answer,
    is_iri,
    question_of,
    shipped_queries,
)
from tunesift.model.labels.fields import fold
from tunesift.model.labels.links import WIKIDATA_ENDPOINT
from tunesift.progress import log

_LINKED = re.compile(r"\{ UNDEF \} # linked (\w+)")
_WIKIDATA = f"<{WIKIDATA_ENDPOINT}>"


def named_queries() -> dict[str, str]:
    """The named queries, each with the question that it answers."""
    return {name: question_of(text) for name, text in shipped_queries().items()}


def query(
    kb: PathLike,
    sparql: PathLike,
    *,
    where: Mapping[str, str] | None = None,
    endpoint: str | None = None,
) -> QueryResult:
    """Run a named query, a query file or SPARQL text.

    `where` keeps the rows in which each named column has the given value, in any letter case.
    `endpoint` takes Wikidata's place in a federated query.
    """
    text, file = _query_text(os.fspath(sparql))
    snapshot = Snapshot(kb, lacks_outdated=True)
    try:
        result = answer(snapshot, _federated(text, snapshot.summary.linked, endpoint))
    except InputError as error:
        raise InputError(error.message, file, error.line) from None
    wanted = {column: fold(value) for column, value in (where or {}).items()}
    for column in wanted.keys() - result.variables:
        raise unknown("column", column, result.variables)
    if not wanted:
        return result
    return result.keeping(lambda row: all(fold(str(row[c])) == text for c, text in wanted.items()))


def _query_text(given: str) -> tuple[str, Path | None]:
    # Unlike `Path.is_file`, this does not raise for a text that is too long to be a file's name.
    if os.path.isfile(given):  # noqa: PTH113
        from tunesift.readers.text import read_text

        return read_text(Path(given)), Path(given)
    named = shipped_queries()
    if (name := given.strip().lower().replace("_", "-").removesuffix(".rq")) in named:
        return named[name], None
    if re.search(r"[\s{]", given.strip()) and not given.endswith((".rq", ".sparql")):
        return given, None
    raise unknown("query file or named query", given, named)


def _federated(text: str, linked: Mapping[str, list[str]], endpoint: str | None) -> str:
    """Fill in `VALUES ?x { UNDEF } # linked NAME`. Without it the store would ask the service for
    everything, and join afterwards."""
    if endpoint and not is_iri(endpoint):
        raise UsageError(f"--endpoint is a web address, and {endpoint!r} is none")
    for marker in _LINKED.finditer(text):
        items = linked.get(marker[1], [])
        text = text.replace(marker[0], f"{{ {' '.join(f'<{item}>' for item in items)} }}")
        if not items:
            log.warning(
                "No %s is linked yet, so there is nothing to ask; run `tunesift link`.", marker[1]
            )
            text = text.replace(f"SERVICE {_WIKIDATA}", "")
    return text.replace(_WIKIDATA, f"<{endpoint}>") if endpoint else text
