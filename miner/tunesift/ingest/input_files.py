"""Reading tunes and their sheet, as every command that takes files does."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from tunesift.errors import InputError, Message, Notice, UsageError, unknown
from tunesift.ingest.recordings.feature_cache import listen
from tunesift.model.labels.fields import field_name, field_texts
from tunesift.model.recording import Item
from tunesift.readers.files import (
    AUDIO_ENDINGS,
    READERS,
    find_files,
    has_sound,
    printable_path,
    read_files,
    table_reader,
)
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.sheets.feature_table import read_feature_table
from tunesift.support.arguments import SHEET_ENDINGS, as_names
from tunesift.support.progress import Progress

_SHOWN = 10


def read_paths(
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    strict: bool,
    progress: Progress,
    tunes: bool = True,
    recordings: bool = False,
    transcribe: bool = False,
) -> dict[Path, Reading]:
    """Read files. Fails if nothing could be read or, when `strict`, if anything could not.

    A table is taken for features only if it is named, since folders hold sheets of labels too.
    Where only tunes are wanted, a recording is transcribed if it is named, or with `transcribe`.
    """
    audio = AUDIO_ENDINGS if recordings or transcribe else ()
    files = find_files(paths, (*(READERS if tunes else ()), *audio))
    tables = [file for file in files if recordings and file.suffix.lower() in SHEET_ENDINGS]
    tables = [file for file in tables if not (tunes and table_reader(file))]
    read = {
        file: read_feature_table(file, options.decode.encoding, options.tabs) for file in tables
    }
    if not recordings and (sung := list(filter(has_sound, files))):
        from tunesift.ingest.recordings.transcription_cache import as_reading, hear

        read |= {file: as_reading(file, own) for file, own in hear(sung, progress).items()}
    sounds = [f for f in files if f not in read and (f.suffix.lower() in audio or not tunes)]
    scores = [f for f in files if tunes and f not in read and f.suffix.lower() not in audio]
    for task, own, results in (
        ("Reading tunes", scores, partial(read_files, options=options)),
        ("Listening to recordings", sounds, listen),
    ):
        for done, reading in enumerate(results(own) if own else (), 1):
            read[own[done - 1]] = reading
            progress(task, done, len(own))
    readings = {file: read[file] for file in files}
    skipped = [notice for reading in readings.values() for notice in reading.skipped]
    nothing = files and not any(reading.items for reading in readings.values())
    if nothing or (strict and skipped):
        noun = "tune" if scores else "recording"
        head = "no {} could be read:" if nothing else "--strict is given, and {}s were skipped:"
        lines: list[object] = [*skipped[:_SHOWN]]
        lines += [f"and {len(skipped) - _SHOWN} more"] if len(skipped) > _SHOWN else []
        raise InputError(Message(head + "\n  {}" * len(lines), noun, *lines))
    return readings


def unused_sheets(sheets: Iterable[Path], used: Iterable[Path]) -> list[Notice]:
    message = Message(
        "was not read; give a sheet with {--labels}, and a table of audio features by its name"
    )
    known = {file.resolve() for file in used}
    return [Notice(message, printable_path(file)) for file in sheets if file.resolve() not in known]


def require_fields(fields: Mapping[str, str], tunes: Iterable[Item]) -> None:
    tunes = list(tunes)
    for field in fields.values():
        if not any(any(field_texts(tune, field)) for tune in tunes):
            if field == "folder":
                raise InputError("no file lies in a folder of its own, so folders give no labels")
            known = {name for tune in tunes for name in (*tune.header, *tune.sheet)}
            raise unknown("column or header field", field, known | {"folder", "filename"})


def label_fields(label: str | Iterable[str] | Mapping[str, str] | None) -> dict[str, str]:
    """Each dimension's field, from a mapping or from texts of the form NAME or NAME=FIELD."""
    if isinstance(label, Mapping):
        pairs = list(label.items())
    else:
        pairs = [
            (name, field or name) for name, _, field in (t.partition("=") for t in as_names(label))
        ]
    if not all(field_name(name) and field_name(field) for name, field in pairs):
        raise UsageError(Message("{--label} takes NAME or NAME=FIELD, as in collector or source=S"))
    return {field_name(name): field_name(field) for name, field in pairs}
