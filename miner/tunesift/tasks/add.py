"""`add`: tunes, recordings, labels and taxonomies into a knowledge base."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.add_result import AddResult
from tunesift.ingest.addition import Addition
from tunesift.ingest.disk import Disk
from tunesift.ingest.identity.placement import join
from tunesift.ingest.identity.removals import Removals
from tunesift.ingest.input_files import label_fields, unused_sheets
from tunesift.ingest.labels.assignment import count_labels, label_tunes
from tunesift.ingest.labels.decision_sheets import is_decision_sheet
from tunesift.ingest.labels.identifiers import keep_identifiers
from tunesift.ingest.labels.measures import restate_measures, unread_tonics
from tunesift.ingest.labels.retraction import stored_sheets
from tunesift.ingest.python_input import folder_beside, saved_in
from tunesift.ingest.recordings.performances import naming_tunes, tie_performances
from tunesift.ingest.recordings.transcriptions import (
    pairs_in,
)
from tunesift.ingest.sources import Sources
from tunesift.kb import editing, keep_identity
from tunesift.model.transcription import RELIABLE
from tunesift.readers.files import AUDIO_ENDINGS, READERS, sheets_in, unread_files
from tunesift.readers.reading import ReadOptions, plain_line
from tunesift.readers.text import Decoder, checked_encoding
from tunesift.support.arguments import (
    SHEET_ENDINGS,
    DataFrame,
    Music,
    PathLike,
    as_music,
    as_names,
    is_knowledge_base,
    refuse_sheet_as_kb,
)
from tunesift.support.parallel import using_cluster
from tunesift.support.progress import Progress, silent


def add(
    kb: PathLike,
    paths: Music | Iterable[Music] = (),
    *,
    labels: PathLike | DataFrame | None = None,
    tab: str | Iterable[str] | None = None,
    key: str | None = None,
    label: str | Iterable[str] | Mapping[str, str] | None = None,
    taxonomy: Mapping[str, PathLike] | None = None,
    same: Mapping[str, str] | None = None,
    restore: str | Iterable[str] = (),
    base: str | None = None,
    title: str | None = None,
    license: str | None = None,
    transcribe: bool = False,
    min_confidence: float | None = None,
    voice: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    cluster: str | None = None,
    progress: Progress = silent,
) -> AddResult:
    """Add tune files, recordings and folders to the knowledge base `kb`, creating it if need be.

    `labels` is a sheet. `label` makes columns or header fields into dimensions, as `"collector"` or
    `{"source": "S"}`; `{"decade": "year in decades"}` makes one of ranges. `taxonomy` maps a
    dimension to an outline, OWL or SKOS file. With no paths, these apply to the tunes that are
    already stored. `same` answers the result's `questions`, as `{new: old}`. `base` begins a new
    file's IRIs. `title` and `license` (an address, or words) describe the collection in reports and
    exports. `encoding` is for text that is not Unicode, and is remembered. `cluster` is the address
    of a Dask scheduler whose workers read the files.

    Of a workbook, every visible tab is read, or else those named in `tab`. Tabs that contradict
    each other are refused unless they are named; then the last counts. `key` names the column that
    says which tune a row is about, where its heading or its texts do not show that.

    A tune that you have removed stays out, unless `restore` has its id or title, or is `"all"`.

    `transcribe` makes a tune of each recording of one voice or instrument, unless its confidence is
    below `min_confidence`, which is 0.5 by default.

    `paths` may hold music21 streams, and `labels` may be a pandas DataFrame. They are saved as
    files in a folder beside `kb`:

        tunesift.add("kb.ttl", [jig, reel], labels=pandas.DataFrame({"genre": ["Jig", "Reel"]}))
    """
    arguments = dict(locals())
    path, music = Path(kb), as_music(paths)
    files = [each for each in music if isinstance(each, Path)]
    refuse_sheet_as_kb(path)
    if tab and labels is None and not any(file.suffix.lower() in SHEET_ENDINGS for file in files):
        raise UsageError(
            Message("{--tab} names a tab of the workbook that is given with {--labels}")
        )
    if key and labels is None:
        raise UsageError(
            Message("{--key} names a column of the sheet that is given with {--labels}")
        )
    if path.suffix.lower() in (*READERS, *AUDIO_ENDINGS) or path.is_dir():
        raise UsageError(f"name the knowledge base first, as in `tunesift add kb.ttl {path}`")
    for other in filter(is_knowledge_base, files):
        text = "is RDF, not a tune file; add the files that its tunes came from, or give it as {}"
        raise InputError(Message(text, Message("{--taxonomy:NAME=FILE}")), other)
    options = ReadOptions(voice, Decoder(checked_encoding(encoding)), tuple(as_names(tab)))
    if len(files) < len(music) or isinstance(labels, DataFrame):
        with saved_in(
            folder_beside(path), music, labels, options, strict=strict, progress=progress
        ) as saved:
            arguments.update(paths=saved.files, labels=saved.sheet)
            if str(saved.sheet) in saved.origins:  # It is a copy, which has no tabs.
                arguments["tab"] = None
            result = add(**arguments)
        result.skipped += saved.skipped
        return result
    named = label_fields(label)
    if min_confidence is not None and not (transcribe and 0 <= min_confidence <= 1):
        raise UsageError(Message("--min-confidence lies from 0 to 1, and goes with {--transcribe}"))
    least = (RELIABLE if min_confidence is None else min_confidence) if transcribe else None
    if not (files or labels or named or taxonomy or same or title or license or transcribe):
        raise UsageError("there is nothing to add; name tune files, a sheet or a taxonomy")
    with using_cluster(cluster):
        sources = Sources(
            # A worker has a working folder of its own.
            [file.absolute() if cluster else file for file in files],
            None if labels is None else Path(labels),
            {name: Path(file) for name, file in (taxonomy or {}).items()},
            options,
            strict=strict,
            progress=progress,
            key=key or "",
        )
        if transcribe:
            sources.hear(path)
    progress("Storing tunes", 0, 0)
    with editing(path, create=True, base=base) as workspace:
        workspace.describe(title and plain_line(title), license and plain_line(license))
        keep_identity(workspace)
        disk = Disk(path)
        with workspace.encodings() as encodings:
            result = AddResult(
                encodings=sources.recall(encodings, disk), not_read=unread_files(files)
            )
        former_titles = {item: workspace.items.title(item) for item in workspace.items.iris}
        result.updated += join(workspace, same or {})
        performing = naming_tunes(workspace)
        addition = Addition(
            workspace, sources, disk, Removals(workspace, as_names(restore)), result
        )
        addition.store(least, progress)
        keep_identity(workspace)
        workspace.items.tie_transcriptions(pairs_in(workspace))
        result.dimensions = label_tunes(workspace, named, sources.taxonomies)
        stored = workspace.items.described()
        if sources.sheet and is_decision_sheet(sources.sheet):
            addition.decide(sources.sheet, stored)
        addition.count_unread(stored)
        if sheets := sheets_in(files):
            used = [*files, *sources.tables, *map(disk.path, stored_sheets(workspace))]
            result.unused_sheets = unused_sheets(sheets, used)
        count_labels(workspace, result.dimensions)
        keep_identifiers(workspace, stored)
        result.warnings += tie_performances(workspace, performing)
        progress("Checking the new data", 0, 0)
        changed = result.added + result.updated + result.restored
        if problems := workspace.violations(changed):
            raise InputError(f"nothing was added, because {problems[0]}", path)
        restate_measures(workspace)
        result.warnings += unread_tonics(map(workspace.items.__getitem__, changed))
        # New dimensions or hierarchies change the classes, so few concepts would serve again.
        result.withdrawn = workspace.settle(changed, keeps_concepts=not (named or taxonomy))
        retitled = {
            i.id: former_titles[i.id] for i in stored if former_titles.get(i.id, i.title) != i.title
        }
        workspace.retitle(retitled)
        result.gone_files = dict(Counter(i.file for i in stored if files and disk.is_gone(i.file)))
        result.total = len(workspace.items.iris)
        result.recordings = len(workspace.recordings.iris)
    return result
