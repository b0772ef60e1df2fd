"""`notes`: melodies and labels as they are read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tunesift.errors import Notice
from tunesift.music.labels import STANDARD_DIMENSIONS, tune_paths
from tunesift.music.tune import Tune
from tunesift.progress import Progress, silent
from tunesift.readers.reading import ReadOptions
from tunesift.readers.sheet import read_sheet
from tunesift.readers.sheet_matching import match_rows
from tunesift.tasks.arguments import PathLike, as_paths, checked_encoding, label_fields
from tunesift.tasks.identity import with_new_ids
from tunesift.tasks.reading import read_paths, require_fields, with_sheet_fields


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
    options = ReadOptions(voice, checked_encoding(encoding))
    named = label_fields(label)
    sheet = None if labels is None else read_sheet(Path(labels), options.encoding)
    readings = read_paths(as_paths(paths), options, strict=strict, progress=progress).values()
    ids: set[str] = set()
    tunes = [
        tune for reading in readings for tune in with_new_ids(reading.tunes, ids.__contains__, ids)
    ]
    warnings = [notice for reading in readings for notice in reading.warnings]
    if sheet:
        match = match_rows(sheet, tunes, Path())
        tunes = [with_sheet_fields(tune, match.fields.get(tune.id, {})) for tune in tunes]
        warnings += match.doubts + match.unmatched
    require_fields(named, tunes)
    fields = {name: name for name in STANDARD_DIMENSIONS} | named
    return NotesResult(
        tunes, fields, [n for reading in readings for n in reading.skipped], warnings
    )
