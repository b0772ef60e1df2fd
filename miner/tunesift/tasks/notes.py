"""`notes`: melodies and labels as they are read, or as they are stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tunesift.errors import Notice, UsageError, unknown
from tunesift.ingest.identity.new_ids import with_new_ids
from tunesift.ingest.input_files import label_fields, read_paths, require_fields, unused_sheets
from tunesift.model.labels.dimension import specific_labels
from tunesift.model.labels.fields import fold, unasked_dimensions
from tunesift.model.melody.lyrics import GOES_ON
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.tonics import tonic_name, with_given_tonic
from tunesift.model.origin import filled
from tunesift.model.tune import Tune
from tunesift.prose.notices import summed_up
from tunesift.readers.files import printable_path, sheets_in, unread_files
from tunesift.readers.labels import tune_paths
from tunesift.readers.reading import ReadOptions
from tunesift.readers.sheets.key_columns import with_key
from tunesift.readers.sheets.row_matches import Lookup, match_rows
from tunesift.readers.sheets.sheet import read_labels
from tunesift.readers.text import Decoder, checked_encoding
from tunesift.support.arguments import (
    DataFrame,
    Music,
    PathLike,
    as_music,
    as_names,
    is_knowledge_base,
)
from tunesift.support.progress import Progress, silent, warn
from tunesift.support.tables import dataframe

Labels = dict[str, list[str]]
_COLUMNS = (
    "id", "file", "title", "labels", "metre", "key", "tonic", "pitches", "durations",
    "onsets", "phrases", "phrases_from", "sections", "titles", "clef", "tempo", "bar_signs",
    "bars_from", "tempo_from", "rhythm", "cents", "syllables", "text",
    "source", "confidence", "start_seconds", "stop_seconds", "heard_pitches",
)  # fmt: skip


@dataclass(frozen=True)
class NotesResult:
    """Tunes as they were read. Their labels are from each dimension's field, or `stored_labels`."""

    tunes: list[Tune]
    fields: Mapping[str, str]
    skipped: list[Notice]
    warnings: list[Notice]
    stored_labels: Mapping[str, Labels] | None = None

    def labels(self, tune: Tune) -> Labels:
        if self.stored_labels is not None:
            return self.stored_labels.get(tune.id, {})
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
                "tonic": tonic_name(tune.melody),
                "pitches": list(tune.melody.pitches),
                "durations": _in_quarters(tune.melody.lengths, tune.melody),
                "onsets": _in_quarters(tune.melody.onsets, tune.melody),
                "phrases": list(tune.melody.phrases),
                "phrases_from": tune.melody.phrases_from,
                "sections": list(tune.melody.sections),
                "titles": tune.titles,
                "clef": next((clef for _, clef in tune.melody.clefs), None),
                "tempo": next((tempo for _, tempo in tune.melody.tempos), None),
                "bar_signs": {str(bar): list(signs) for bar, signs in tune.melody.bar_signs},
                "bars_from": tune.melody.bars_from,
                "tempo_from": tune.melody.tempo_from,
                "rhythm": tune.melody.rhythm,
                "cents": list(tune.melody.cents) or None,
                "syllables": _syllables(tune.melody),
                "text": tune.melody.text or None,
                "source": tune.source,
                "confidence": tune.heard and tune.heard.confidence,
                "start_seconds": tune.heard and list(tune.heard.starts),
                "stop_seconds": tune.heard and list(tune.heard.stops),
                "heard_pitches": tune.heard and list(tune.heard.pitches),
            }
            for tune in self.tunes
        ]

    def to_dataframe(self) -> Any:
        return dataframe(self.as_records(), _COLUMNS)


def _syllables(melody: Melody) -> list[str | None] | None:
    return [own.removesuffix(GOES_ON) or None for v in melody.verses[:1] for own in v] or None


def _in_quarters(ticks: Iterable[int], melody: Melody) -> list[str]:
    return [_fraction_text(each, melody.ticks_per_quarter) for each in ticks]


@lru_cache(maxsize=65536)
def _fraction_text(numerator: int, denominator: int) -> str:
    return str(Fraction(numerator, denominator))


def notes(
    paths: Music | Iterable[Music],
    *,
    tune: str | Iterable[str] | None = None,
    labels: PathLike | DataFrame | None = None,
    tab: str | Iterable[str] | None = None,
    label: str | Iterable[str] | Mapping[str, str] | None = None,
    transcribe: bool = False,
    voice: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> NotesResult:
    """Read tune files, folders and music21 streams without storing anything, or else the tunes of
    one knowledge base with their stored labels.

    `tune` keeps to these ids or titles. A recording that is named is transcribed, and with
    `transcribe` so are those in folders. The other options are those of `add`.

        tunesift.notes("kb.ttl", tune="empress-clog").tunes[0].to_music21()
    """
    music, wanted = as_music(paths), None if tune is None else as_names(tune)
    files = [each for each in music if isinstance(each, Path)]
    if any(map(is_knowledge_base, files)):
        if len(music) > 1:
            raise UsageError("name either tune files or one knowledge base")
        if labels is not None or label or voice:
            raise UsageError(
                "a knowledge base's tunes are shown as they are stored; "
                "--labels, --label and --voice are for tune files"
            )
        return _stored(files[0], wanted)
    options = ReadOptions(voice, Decoder(checked_encoding(encoding)), tuple(as_names(tab)))
    read = partial(_read, label=label, transcribe=transcribe, strict=strict, progress=progress)
    if len(files) < len(music) or isinstance(labels, DataFrame):
        from tunesift.ingest.python_input import saved_in

        with (
            TemporaryDirectory() as folder,
            saved_in(
                Path(folder), music, labels, options, strict=strict, progress=progress
            ) as saved,
        ):
            if str(saved.sheet) in saved.origins:  # It is a copy, which has no tabs.
                options = replace(options, tabs=())
            result = read(saved.files, saved.sheet, options=options)
        result = NotesResult(
            [replace(own, file=saved.origins.get(own.file, own.file)) for own in result.tunes],
            result.fields,
            [*saved.skipped, *map(saved.as_given, result.skipped)],
            list(map(saved.as_given, result.warnings)),
        )
    else:
        result = read(files, labels, options=options)
    return result if wanted is None else replace(result, tunes=_named(result.tunes, wanted))


def _stored(kb: Path, wanted: Sequence[str] | None) -> NotesResult:
    from tunesift.ingest.source_checks import check_sources
    from tunesift.kb import Snapshot

    snapshot = Snapshot(kb)
    ids = (
        snapshot.listing
        if wanted is None
        else dict.fromkeys(snapshot.tune_id(own, loosely=True) for own in wanted)
    )
    check_sources(snapshot.workspace)
    dimensions = list(map(snapshot.label_dimension, snapshot.dimension_names))
    labels = {
        tune: {d.name: own for d in dimensions if (own := specific_labels(d, tune))} for tune in ids
    }
    return NotesResult([snapshot.workspace.tunes[tune] for tune in ids], {}, [], [], labels)


def asked_about(
    music: Music, voice: str | None, encoding: str | None, *, transcribe: bool = False
) -> list[Tune]:
    """The tunes of a file or stream, for a command that logs what reading it had to say."""
    read = notes(music, voice=voice, encoding=encoding, transcribe=transcribe)
    # Each unreliable recording is named, since its results are to be doubted.
    most = len(read.tunes) if any(tune.heard for tune in read.tunes) else 0
    warn((*read.skipped, *summed_up(read.warnings, max(most, 3))))
    return read.tunes


def _named(tunes: Sequence[Tune], names: Sequence[str]) -> list[Tune]:
    by_id = {tune.id: tune for tune in tunes}
    found: dict[str, Tune] = {}
    for name in names:
        titled = (tune for tune in tunes if fold(tune.title) == fold(name))
        own = [by_id[key]] if (key := name.strip().lower()) in by_id else list(titled)
        if not own:
            raise unknown("tune with the id", name, by_id)
        found |= {tune.id: tune for tune in own}
    return list(found.values())


def _read(
    files: Sequence[Path],
    labels: PathLike | None,
    *,
    label: str | Iterable[str] | Mapping[str, str] | None,
    transcribe: bool,
    options: ReadOptions,
    strict: bool,
    progress: Progress,
) -> NotesResult:
    named = label_fields(label)
    sheet = None if labels is None else read_labels(Path(labels), options.decode, options.tabs)
    readings = read_paths(files, options, strict=strict, progress=progress, transcribe=transcribe)
    ids: set[str] = set()
    tunes = [
        tune
        for reading in readings.values()
        for tune in with_new_ids(reading.tunes, ids.__contains__, ids, in_file=len(reading.tunes))
    ]
    warnings = [notice for reading in readings.values() for notice in reading.warnings]
    warnings += unread_files(files) + unused_sheets(sheets_in(files), [sheet.path] if sheet else [])
    legacy = {file: reading.legacy for file, reading in readings.items()}
    legacy |= {sheet.path: options.decode.legacy} if sheet else {}
    warnings += [text.notice(printable_path(file)) for file, text in legacy.items() if text]
    if sheet:
        lookup = Lookup(tunes, Path(), sheet.path.parent)
        sheet = with_key(sheet, lookup)
        match = match_rows(sheet, tunes, lookup.tunes_for, lookup.disputes(sheet.rows))
        tunes = [
            with_given_tonic(replace(t, sheet=filled(match.fields.get(t.id, {})))) for t in tunes
        ]
        warnings += match.doubts + match.unmatched
    require_fields(named, tunes)
    fields = {name: name for name in unasked_dimensions(tunes)} | named
    return NotesResult(
        tunes, fields, [n for reading in readings.values() for n in reading.skipped], warnings
    )
