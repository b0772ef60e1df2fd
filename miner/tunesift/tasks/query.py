"""`query`: SPARQL, with inferred memberships visible."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from tunesift.errors import InputError, unknown
from tunesift.ingest.source_checks import checked
from tunesift.kb import QueryResult, Snapshot, answer, filling_command, question_of, shipped_queries
from tunesift.model.labels.fields import fold
from tunesift.support.arguments import PathLike
from tunesift.support.commands import quoted
from tunesift.support.progress import Progress, log, silent


def named_queries() -> dict[str, str]:
    """The named queries, each with the question that it answers."""
    return {name: question_of(text) for name, text in shipped_queries().items()}


def query(
    kb: PathLike,
    sparql: PathLike,
    *,
    where: Mapping[str, str] | None = None,
    endpoint: str | None = None,
    contact: str | None = None,
    progress: Progress = silent,
) -> QueryResult:
    """Run a named query, a query file or SPARQL text. Any motif's class has its members, mined or
    not, and notes can be asked for:

        tunesift.query("kb.ttl", "SELECT * { ?tune a :TuneWith_interval_up2_up1 }").rows

    `where` keeps the rows in which each named column has the given value, in any letter case.
    In a federated query, `endpoint` takes Wikidata's place, and `contact` tells it how to reach
    you.
    """
    text, file = _query_text(os.fspath(sparql))
    snapshot = Snapshot(kb, lacks_outdated=True)
    try:
        result = answer(
            snapshot, text, checked, endpoint=endpoint, contact=contact, progress=progress
        )
    except InputError as error:
        raise InputError(error.message, error.file or file, error.line) from None
    columns, wanted = {fold(column): column for column in result.variables}, []
    for name, value in (where or {}).items():
        if fold(name) not in columns:
            raise unknown("column", name, result.variables)
        wanted.append((name if name in result.variables else columns[fold(name)], value))
    # A copy that was changed may be empty for its own conditions.
    is_named = text.split() in (own.split() for own in shipped_queries().values())
    if result.is_empty and is_named and (command := filling_command(text)):
        _tell_how_to_fill(snapshot, command)
    for column, value in wanted:
        kept = result.keeping(lambda row: fold(str(row[column])) == fold(value))  # noqa: B023
        if kept.is_empty and not result.is_empty:
            known = {str(row[column]) for row in result.rows}
            log.warning("Among the rows %s", unknown(column, value, known))
        result = kept
    return result


def _tell_how_to_fill(snapshot: Snapshot, command: str) -> None:
    name = command.removeprefix("tunesift ").partition(" KB")[0]
    needed = set(re.findall(r"--(\w+)", command))
    command = command.replace("KB", quoted(str(snapshot.path)))
    runs = [run for run in snapshot.summary.analyses if run.question.command == name]
    if not runs:
        log.warning("Nothing of this kind is stored yet. To fill it, run: %s", command)
    elif not (runs := [run for run in runs if needed.issubset(run.question.changed)]):
        log.warning("`%s` has been run, but not as this query needs: %s", name, command)
    # Outdated runs have had their own warning, with their own command.
    elif not any(run.is_outdated for run in runs):
        kinds = {run.question.changed.get("kind") for run in runs}
        only = f" with --kind {kinds.pop()}" if len(kinds) == 1 and None not in kinds else ""
        log.warning("`%s` has been run%s, and found nothing of this kind.", name, only)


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
