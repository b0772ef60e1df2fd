"""`add`: tunes, recordings, labels and taxonomies into a knowledge base."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tunesift.errors import InputError, Notice, UsageError
from tunesift.kb import storage
from tunesift.kb.generated import sweep
from tunesift.kb.shapes import violations
from tunesift.music.labels import field_name
from tunesift.music.recording import Item
from tunesift.music.tune import Tune
from tunesift.parallel import using_cluster
from tunesift.progress import Progress, silent
from tunesift.readers.files import AUDIO_ENDINGS, READERS, printable_path
from tunesift.readers.reading import Reading, ReadOptions, plain_line
from tunesift.readers.sheet import Sheet, read_sheet
from tunesift.readers.sheet_matching import match_rows
from tunesift.tasks.arguments import PathLike, as_paths, checked_encoding, label_fields
from tunesift.tasks.identifiers import keep_identifiers
from tunesift.tasks.identity import with_new_ids, with_stored_ids
from tunesift.tasks.labelling import LabelSummary, label_tunes, read_taxonomy
from tunesift.tasks.performances import tie_performances
from tunesift.tasks.reading import read_paths, with_sheet_fields
from tunesift.tasks.workspace import Workspace, warn_of_withdrawn


@dataclass
class AddResult:
    """Tunes and recordings are given by id; of the `total`, `recordings` are recordings.
    `removed` ones are no longer in their file; `withdrawn` names the
    dimensions whose findings no longer hold."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    rows_without_tune: list[Notice] = field(default_factory=list)
    tunes_without_row: list[str] = field(default_factory=list)
    dimensions: dict[str, LabelSummary] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)
    total: int = 0
    recordings: int = 0


def add(
    kb: PathLike,
    paths: PathLike | Iterable[PathLike] = (),
    *,
    labels: PathLike | None = None,
    label: str | Iterable[str] | Mapping[str, str] | None = None,
    taxonomy: Mapping[str, PathLike] | None = None,
    base: str | None = None,
    title: str | None = None,
    license: str | None = None,
    voice: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    cluster: str | None = None,
    progress: Progress = silent,
) -> AddResult:
    """Add tune files, recordings and folders to the knowledge base `kb`, creating it if need be.

    `labels` is a sheet. `label` makes columns or header fields into dimensions, as `"collector"`
    or `{"source": "S"}`. `taxonomy` maps a dimension to an outline, OWL or SKOS file. With no
    paths, these apply to the tunes that are already stored. `base` begins a new file's IRIs.
    `title` and `license` (an address, or words) describe the collection in reports and exports.
    `cluster` is the address of a Dask scheduler whose workers read the files.
    """
    path, files, named = Path(kb), as_paths(paths), label_fields(label)
    if path.suffix.lower() in (*READERS, *AUDIO_ENDINGS) or path.is_dir():
        raise UsageError(f"name the knowledge base first, as in `tunesift add kb.ttl {path}`")
    if not (files or labels or named or taxonomy or title or license):
        raise UsageError("there is nothing to add; name tune files, a sheet or a taxonomy")
    options = ReadOptions(voice, checked_encoding(encoding))
    sheet = None if labels is None else read_sheet(Path(labels), options.encoding)
    taxonomies = {
        field_name(name): read_taxonomy(name, Path(file), options.encoding)
        for name, file in (taxonomy or {}).items()
    }
    with using_cluster(cluster):
        # A worker has a working folder of its own.
        files = [file.absolute() if cluster else file for file in files]
        readings = read_paths(files, options, strict=strict, progress=progress, recordings=True)
    result = AddResult(
        skipped=[notice for reading in readings.values() for notice in reading.skipped],
        warnings=[notice for reading in readings.values() for notice in reading.warnings],
    )
    progress("Storing tunes", 0, 0)
    with storage.editing(path, create=True, base=base) as opened:
        opened.describe(title and plain_line(title), license and plain_line(license))
        workspace = Workspace(opened)
        folder = path.resolve().parent
        tunes = _identified(workspace, readings, folder, result)
        if sheet:
            tunes = _with_rows(workspace, tunes, sheet, folder, result)
        for tune in tunes:
            if tune.id not in workspace.items.iris:
                result.added.append(tune.id)
            elif _as_stored(tune) == _as_stored(workspace.items[tune.id]):
                result.unchanged.append(tune.id)
                continue
            else:
                result.updated.append(tune.id)
            workspace.items.put(tune)
        result.dimensions = label_tunes(workspace, named, taxonomies)
        keep_identifiers(workspace, workspace.items.all())
        result.warnings += tie_performances(workspace)
        progress("Checking the new data", 0, 0)
        changed = [workspace.items.iris[tune_id] for tune_id in result.added + result.updated]
        if problems := violations(opened, changed):
            raise InputError(f"nothing was added, because {problems[0]}", path)
        result.withdrawn = workspace.settle(result.added + result.updated)
        result.total = len(workspace.items.iris)
        result.recordings = len(workspace.recordings.iris)
    warn_of_withdrawn(result.withdrawn)
    return result


def _as_stored(tune: Item) -> Hashable:
    """What the knowledge base keeps of a tune; RDF has no order for a field's texts."""
    fields = (
        {(n, t) for n, texts in by.items() for t in texts} for by in (tune.header, tune.sheet)
    )
    origin = (tune.source, tune.is_unchecked) if isinstance(tune, Tune) else ()
    return tune.title, tune.number, tune.file, origin, tune.content, *map(frozenset, fields)


def _relative(file: Path, folder: Path) -> str:
    real = file.resolve()
    relative = Path(os.path.relpath(real, folder)) if real.drive == folder.drive else real
    return printable_path(relative).replace(os.sep, "/")


def _contents(tunes: Iterable[Item]) -> Hashable:
    return frozenset(Counter((tune.number, tune.content) for tune in tunes).items())


def _identified(
    workspace: Workspace, readings: Mapping[Path, Reading], folder: Path, result: AddResult
) -> list[Item]:
    """The tunes that were read, each with its id. Those gone from their files are withdrawn."""
    stored: dict[str, list[Item]] = defaultdict(list)
    for tune in workspace.items.all():
        stored[tune.file].append(tune)
    files = {_relative(file, folder): reading for file, reading in readings.items()}
    vanished: dict[Hashable, list[str]] = defaultdict(list)
    for file in stored.keys() - files.keys() if files.keys() - stored.keys() else ():
        if not (folder / file).exists():
            vanished[_contents(stored[file])].append(file)
    tunes: list[Item] = []
    new_ids: set[str] = set()
    for file, reading in files.items():
        before = stored.get(file, [])
        if not before and vanished and (moved := vanished.get(_contents(reading.items))):
            former = max(sorted(moved), key=lambda old: Path(old).name == Path(file).name)
            moved.remove(former)
            before = stored[former]
        known, missing = with_stored_ids([replace(t, file=file) for t in reading.items], before)
        sheets = {tune.id: tune.sheet for tune in before}
        for tune in with_new_ids(known, workspace.items.is_taken, new_ids):
            tunes.append(with_sheet_fields(tune, sheets[tune.id]) if tune.id in sheets else tune)
        for tune in missing:
            _withdraw(workspace, tune, file_has_errors=bool(reading.skipped), result=result)
    if result.removed:
        sweep(workspace.kb)
    return tunes


def _withdraw(
    workspace: Workspace, tune: Item, *, file_has_errors: bool, result: AddResult
) -> None:
    if file_has_errors:
        message = (
            f"{tune.id} stays as it was stored, since it may be a tune that cannot be read now"
        )
        result.warnings.append(Notice(message, tune.file))
        return
    result.removed.append(tune.id)
    if workspace.items.store_of(tune.id).withdraw(
        tune.id, [store.property for store in workspace.stores.values()]
    ):
        message = f"{tune.id} is no longer in the file; your own statements about it are kept"
        result.warnings.append(Notice(message, tune.file))


def _with_rows(
    workspace: Workspace, read: list[Item], sheet: Sheet, folder: Path, result: AddResult
) -> list[Item]:
    """Rows are matched with the tunes just read or, if none were, with all that are stored."""
    tunes = read or workspace.items.all()
    match = match_rows(sheet, tunes, folder)
    if not match.fields:
        problems = [*match.doubts, *match.unmatched]
        example = f" (line {problems[0].line}: {problems[0].message})" if problems else ""
        raise InputError(f"no row matches a tune{example}", sheet.path)
    result.warnings += match.doubts
    result.rows_without_tune = match.unmatched
    result.tunes_without_row = [tune.id for tune in tunes if tune.id not in match.fields]
    return [with_sheet_fields(tune, match.fields.get(tune.id, {})) for tune in tunes]
