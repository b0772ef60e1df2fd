"""Reading tunes and their sheet, as every command that takes files does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tunesift.errors import InputError
from tunesift.music.labels import field_texts
from tunesift.music.tune import Fields, Tune
from tunesift.progress import Progress
from tunesift.readers.files import find_tune_files, read_files
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.tasks.arguments import unknown

_SHOWN = 10


def read_paths(
    paths: Sequence[Path], options: ReadOptions, *, strict: bool, progress: Progress
) -> dict[Path, Reading]:
    """Fails if no tune could be read or, when `strict`, if any could not."""
    files = find_tune_files(paths)
    readings = {}
    for file, reading in zip(files, read_files(files, options), strict=True):
        readings[file] = reading
        progress("Reading tunes", len(readings), len(files))
    skipped = [notice for reading in readings.values() for notice in reading.skipped]
    nothing = files and not any(reading.tunes for reading in readings.values())
    if nothing or (strict and skipped):
        lines = [f"  {notice}" for notice in skipped[:_SHOWN]]
        lines += [f"  and {len(skipped) - _SHOWN} more"] if len(skipped) > _SHOWN else []
        head = "no tune could be read" if nothing else "--strict is given, and tunes were skipped"
        raise InputError("\n".join([f"{head}:", *lines]))
    return readings


def with_sheet_fields(tune: Tune, fields: Fields) -> Tune:
    """The sheet's columns replace those of the same name from earlier sheets."""
    merged = {**tune.sheet, **fields}
    return replace(tune, sheet={name: texts for name, texts in merged.items() if texts})


def require_fields(fields: Mapping[str, str], tunes: Iterable[Tune]) -> None:
    tunes = list(tunes)
    for field in fields.values():
        if not any(any(field_texts(tune, field)) for tune in tunes):
            known = {name for tune in tunes for name in (*tune.header, *tune.sheet)}
            raise unknown("column or header field", field, known | {"folder", "filename"})
