"""`query`: SPARQL, with inferred memberships visible."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.errors import InputError, UsageError, unknown
from tunesift.kb.document import is_iri
from tunesift.kb.rdf.terms import SKOS
from tunesift.kb.reasoning.inferred import inferred_graph
from tunesift.kb.sparql.queries import (
    QueryResult,
    make_store,
    question_of,
    run_query,
    shipped_queries,
)
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.fields import fold
from tunesift.model.labels.links import WIKIDATA_ENDPOINT
from tunesift.progress import log
from tunesift.readers.text import read_text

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
    workspace = Workspace.for_reading(kb)
    workspace.warn_of_outdated()
    graph = workspace.kb.graph
    store = make_store(graph, inferred_graph(workspace.kb, workspace.entailments))
    try:
        result = run_query(store, _federated(text, workspace, endpoint), graph.prefixes)
    except InputError as error:
        raise InputError(error.message, file, error.line) from None
    for column, wanted in (where or {}).items():
        if column not in result.variables:
            raise unknown("column", column, result.variables)
        rows = zip(result.nodes, result.rows, strict=True)
        kept = [nodes for nodes, row in rows if fold(str(row[column])) == fold(wanted)]
        result = replace(result, nodes=kept)
    return result


def _query_text(given: str) -> tuple[str, Path | None]:
    # Unlike `Path.is_file`, this does not raise for a text that is too long to be a file's name.
    if os.path.isfile(given):  # noqa: PTH113
        return read_text(Path(given)), Path(given)
    named = shipped_queries()
    if (name := given.strip().lower().replace("_", "-").removesuffix(".rq")) in named:
        return named[name], None
    if re.search(r"[\s{]", given.strip()) and not given.endswith((".rq", ".sparql")):
        return given, None
    raise unknown("query file or named query", given, named)


def _federated(text: str, workspace: Workspace, endpoint: str | None) -> str:
    """Fill in `VALUES ?x { UNDEF } # linked NAME`. Without it the store would ask the service for
    everything, and join afterwards."""
    if endpoint and not is_iri(endpoint):
        raise UsageError(f"--endpoint is a web address, and {endpoint!r} is none")
    for marker in _LINKED.finditer(text):
        labels = (
            workspace.stores[marker[1]].labels.values() if marker[1] in workspace.stores else ()
        )
        items = sorted(
            {
                m
                for iris in labels
                for m in workspace.kb.graph.iris(iris.individual, SKOS.exactMatch)
            }
        )
        text = text.replace(marker[0], f"{{ {' '.join(f'<{item}>' for item in items)} }}")
        if not items:
            log.warning(
                "No %s is linked yet, so there is nothing to ask; run `tunesift link`.", marker[1]
            )
            text = text.replace(f"SERVICE {_WIKIDATA}", "")
    return text.replace(_WIKIDATA, f"<{endpoint}>") if endpoint else text
