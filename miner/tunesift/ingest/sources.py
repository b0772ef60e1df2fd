"""Reading all that `add` is given, each file in the encoding that is remembered for it."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tunesift.errors import InputError, Message, Notice
from tunesift.ingest.disk import Disk
from tunesift.ingest.input_files import read_paths
from tunesift.ingest.labels.assignment import read_taxonomy
from tunesift.ingest.labels.decision_sheets import is_decision_sheet
from tunesift.kb import Encodings, RdfTaxonomy, Snapshot
from tunesift.model.labels.fields import field_name
from tunesift.model.transcription import Transcription
from tunesift.readers.files import has_sound, printable_path
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.sheets.sheet import Sheet, read_labels
from tunesift.readers.text import Decoder, LegacyText
from tunesift.support.progress import Progress


def _of_one_kind(sheet: Sheet) -> Sheet:
    kinds = {is_decision_sheet(Sheet(sheet.path, own)): tab for tab, own in sheet.tabs.items()}
    if len(kinds) > 1:
        text = (
            "the tab {!r} lists suspects and {!r} gives labels; give one kind at a time, "
            "with {--tab}"
        )
        raise InputError(Message(text, kinds[True], kinds[False]), sheet.path)
    return sheet


class Sources:
    """The files given to `add`, read before locking, since recordings may take hours."""

    def __init__(
        self,
        paths: Sequence[Path],
        sheet: Path | None,
        taxonomies: Mapping[str, Path],
        options: ReadOptions,
        *,
        strict: bool,
        progress: Progress,
        key: str = "",
    ) -> None:
        self.key = key
        self._sheet_path, self._taxonomy_paths = sheet, taxonomies
        encoding = options.decode.encoding
        self._options, self._encoding, self._progress = options, encoding, progress
        self._legacy: dict[Path, LegacyText | None] = {}
        self.sheet: Sheet | None = None
        self.taxonomies: dict[str, RdfTaxonomy] = {}
        self.readings: dict[Path, Reading] = {}
        self.heard: dict[Path, Transcription | str] = {}
        self.tables = {*taxonomies.values(), *filter(None, [sheet])}
        self._read_tables(self.tables, encoding)
        self._read_music(paths, encoding, strict=strict)

    def _read_tables(self, wanted: Container[Path], encoding: str | None) -> None:
        if self._sheet_path and self._sheet_path in wanted:
            decoder = Decoder(encoding)
            sheet = read_labels(self._sheet_path, decoder, self._options.tabs, self.key)
            self.sheet = _of_one_kind(sheet)
            self._legacy[self._sheet_path] = decoder.legacy
        for name, path in self._taxonomy_paths.items():
            if path in wanted:
                self.taxonomies[field_name(name)] = read_taxonomy(
                    name, path, decoder := Decoder(encoding)
                )
                self._legacy[path] = decoder.legacy

    def _read_music(self, paths: Sequence[Path], encoding: str | None, *, strict: bool) -> None:
        # With a sheet of labels, the tabs that are named are that sheet's.
        tabs = () if self._sheet_path else self._options.tabs
        options = replace(self._options, decode=Decoder(encoding), tabs=tabs)
        readings = read_paths(
            paths, options, strict=strict, progress=self._progress, recordings=True
        )
        self.readings |= readings
        self._legacy |= {path: reading.legacy for path, reading in readings.items()}

    def hear(self, kb: Path) -> None:
        """Transcribe the recordings that were read or, if no file was, all that are stored."""
        from tunesift.ingest.recordings.transcription_cache import hear

        files = [path.resolve() for path, reading in self.readings.items() if reading.recordings]
        if not self.readings:
            files = [Disk(kb).path(own.file) for own in Snapshot(kb).workspace.recordings.all()]
        if not (sounds := list(filter(has_sound, files))):
            raise InputError(
                Message("{--transcribe} needs audio or video files, and there are none")
            )
        self.heard = hear(sounds, self._progress)

    def recall(self, encodings: Encodings, disk: Disk) -> list[Notice]:
        """Read again what is remembered in another encoding, and remember what was taken now.

        Returns a notice for each file that is not Unicode.
        """
        taken = {path: text.encoding for path, text in self._legacy.items() if text}
        names = {path: disk.name_of(path) for path in taken}
        digests = {path: disk.digest(name) for path, name in names.items()}
        remembered = {path: encodings.of(names[path], digests[path]) for path in taken}
        chosen = set(encodings.chosen)
        if self._encoding:
            # An encoding that was named for a file gives way only if no other file can be meant.
            settled = [p for p in taken if digests[p] in chosen and remembered[p] != self._encoding]
            remembered = {path: remembered[path] for path in settled if len(settled) < len(taken)}
            encodings.chosen = sorted(chosen.union(digests.values()))
        again = defaultdict(list)
        for path, encoding in remembered.items():
            if encoding not in (None, taken[path]):
                again[encoding].append(path)
        for encoding, paths in again.items():
            self._read_tables(paths, encoding)
            self._read_music(
                [path for path in paths if path in self.readings], encoding, strict=False
            )
        encodings.latest = self._encoding or encodings.latest
        texts = {path: text for path in names if (text := self._legacy[path])}
        encodings.files |= {names[p]: (text.encoding, digests[p]) for p, text in texts.items()}
        return [text.notice(printable_path(path)) for path, text in texts.items()]
