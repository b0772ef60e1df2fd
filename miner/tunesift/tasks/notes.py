"""`notes`: melodies and labels as they are read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tunesift.arguments import PathLike, as_paths
from tunesift.errors import Notice
from tunesift.ingest.ids import with_new_ids
from tunesift.ingest.reading import label_fields, read_paths, require_fields
from tunesift.model.labels.fields import STANDARD_DIMENSIONS
from tunesift.model.origin import filled
from tunesift.model.tune import Tune
from tunesift.progress import Progress, silent
from tunesift.readers.files import printable_path
from tunesift.readers.labels import tune_paths
from tunesift.readers.reading import ReadOptions
from tunesift.readers.sheet import read_sheet
from tunesift.readers.sheet_matching import Lookup, match_rows
from tunesift.readers.text import Decoder, checked_encoding


@dataclass(frozen=True)
class NotesResult:
    tunes: list[Tune]
    fields: Mapping[str, str]
    skipped: list[Notice]
    warnings: list[Notice]

    def labels(self, tune: Tune) -> dict[str, list[str]]:
        found = {name: tune_paths(tune, name, field) for name, field in self.fields.items()}
        return {
            name: [" > ".join(path) for path in paths] for name, paths in found.items() if paths
        }

    def as_records(self) -> list[dict[str, object]]:
        return [
            {
                "id": tune.id,
                "file": tune.file,
                "title": tune.title,
                "labels": self.labels(tune),
                "metre": tune.melody.metre and str(tune.melody.metre),
                "key": tune.melody.key and tune.melody.key.name,
                "pitches": list(tune.melody.pitches),
                "durations": [str(duration) for duration in tune.melody.durations],
            }
            for tune in self.tunes
        ]


def notes(
    paths: PathLike | Iterable[PathLike],
    *,
    labels: PathLike | None = None,
    label: str | Iterable[str] | Mapping[str, str] | None = None,
    voice: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> NotesResult:
    """Read tune files and folders without storing anything. The options are those of `add`."""
    options = ReadOptions(voice, Decoder(checked_encoding(encoding)))
    named = label_fields(label)
    sheet = None if labels is None else read_sheet(Path(labels), options.decode)
    readings = read_paths(as_paths(paths), options, strict=strict, progress=progress)
    ids: set[str] = set()
    tunes = [
        tune
        for reading in readings.values()
        for tune in with_new_ids(reading.tunes, ids.__contains__, ids, in_file=len(reading.tunes))
    ]
    warnings = [notice for reading in readings.values() for notice in reading.warnings]
    legacy = {file: reading.legacy for file, reading in readings.items()}
    legacy |= {sheet.path: options.decode.legacy} if sheet else {}
    warnings += [text.notice(printable_path(file)) for file, text in legacy.items() if text]
    if sheet:
        match = match_rows(sheet, tunes, Lookup(tunes, Path(), sheet.path.parent).tunes_for)
        tunes = [replace(tune, sheet=filled(match.fields.get(tune.id, {}))) for tune in tunes]
        warnings += match.doubts + match.unmatched
    require_fields(named, tunes)
    fields = {name: name for name in STANDARD_DIMENSIONS} | named
    return NotesResult(
        tunes, fields, [n for reading in readings.values() for n in reading.skipped], warnings
    )
