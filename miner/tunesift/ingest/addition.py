"""Storing the tunes, recordings and sheet that `add` has read."""

from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from pathlib import Path

from tunesift.errors import InputError, Message, Notice
from tunesift.ingest.add_result import AddResult, KeptOut
from tunesift.ingest.disk import Disk
from tunesift.ingest.identity.placement import place
from tunesift.ingest.identity.removals import Removals
from tunesift.ingest.labels.decision_sheets import decide_from_sheet, is_decision_sheet
from tunesift.ingest.labels.sheets import apply_sheet
from tunesift.ingest.recordings.transcriptions import (
    describe_transcriptions,
    is_machine_made,
    transcribed,
)
from tunesift.ingest.sources import Sources
from tunesift.kb import Workspace, count_unread
from tunesift.model.melody.melody import Melody
from tunesift.model.recording import Item, Recording
from tunesift.model.transcription import ID_ENDING, transcription_id
from tunesift.model.tune import Tune
from tunesift.readers.sheets.key_columns import with_key
from tunesift.readers.sheets.row_matches import Lookup, without_tune
from tunesift.readers.sheets.sheet import Sheet
from tunesift.readers.sheets.tabs import joined_rows
from tunesift.support.progress import Progress

# What a melody shows besides its notes. Its tonic follows from the sheet.
_UNCOMPARED = attrgetter(
    *(f.name for f in fields(Melody) if f.init and not f.compare and f.name != "given_tonic")
)


@dataclass
class Addition:
    """One run of `add` on an open knowledge base. What it does is recorded in `result`."""

    workspace: Workspace
    sources: Sources
    disk: Disk
    removals: Removals
    result: AddResult

    def store(self, least_confidence: float | None, progress: Progress) -> None:
        """Store what was read, with its rows. A `least_confidence` asks for transcriptions."""
        result, sheet = self.result, self.sources.sheet
        readings = {self.disk.name_of(file): own for file, own in self.sources.readings.items()}
        result.skipped = [notice for reading in readings.values() for notice in reading.skipped]
        result.warnings = [notice for reading in readings.values() for notice in reading.warnings]
        items = place(self.workspace, readings, self.disk, self.removals, result)
        read = {
            i for i, own in items.items() if any(f.file in readings for f in (own, *own.copies))
        }
        corrected = [i for i in items if i.endswith(ID_ENDING) and not is_machine_made(items[i])]
        recordings = [item for item in items.values() if isinstance(item, Recording)]
        if not readings and least_confidence is not None:
            recordings = self.workspace.recordings.all()
        uncorrected = [own for own in recordings if transcription_id(own.id) not in corrected]
        items |= self._transcriptions(uncorrected, least_confidence, progress)
        read.update(result.transcribed if readings else ())
        self.removals.check_restored()
        result.kept_out = [KeptOut(own.id, own.title, own.file) for own in self.removals.kept_out]
        if sheet and not is_decision_sheet(sheet):
            self._apply_rows(sheet, items, read)
        describe_transcriptions(self.workspace, items)
        self._put(items.values(), read if readings else items)
        result.corrected = [tune for tune in corrected if tune not in result.unchanged]

    def _transcriptions(
        self, recordings: list[Recording], least: float | None, progress: Progress
    ) -> dict[str, Tune]:
        result, heard = self.result, self.sources.heard
        made = transcribed(
            self.workspace, recordings, heard, self.disk, least_confidence=least, progress=progress
        )
        tunes = {tune.id: tune for tune in self.removals.admitted(made.tunes)}
        self.workspace.items.set_aside(made.dropped)
        result.removed += made.dropped
        result.not_transcribed, result.transcribed = made.unreliable, list(tunes)
        result.without_beat = [tune.id for tune in tunes.values() if tune.melody.is_off_beat]
        return tunes

    def _lookup(self, items: list[Item], sheet: Sheet) -> Lookup:
        return Lookup(items, self.disk.folder, sheet.path.parent)

    def _apply_rows(self, sheet: Sheet, items: dict[str, Item], read: Container[str]) -> None:
        """Rows are matched with the tunes just read or, if none were, with all that are stored."""
        inventory, disk, result = self.workspace.items, self.disk, self.result
        meant = [items[i] for i in items if i in read] or [
            *{**{item.id: item for item in inventory.described()}, **items}.values()
        ]
        name, lookup = disk.name_of(sheet.path), self._lookup(meant, sheet)
        sheet = with_key(sheet, lookup, self.sources.key)
        applied = apply_sheet(sheet, name, meant, inventory.all_absent(), lookup, disk.is_gone)
        match = applied.match
        # A sheet whose last row has been deleted is empty on purpose.
        if not (match.fields or match.disputed) and (sheet.rows or not applied.emptied):
            problems = [n for n in (*match.doubts, *match.unmatched) if n.line]
            example = f" (line {problems[0].line}: {problems[0].message})" if problems else ""
            raise InputError(f"no row matches a tune{example}", sheet.path)
        result.warnings += match.doubts
        result.rows_without_tune = self._unexplained(sheet, match.unmatched)
        result.emptied, result.tunes_with_row = applied.emptied, len(match.fields)
        result.tunes_without_row = [
            own.id for own in meant if not (own.id in match.fields or own.id.endswith(ID_ENDING))
        ]
        for before, item in zip(meant, applied.items, strict=True):
            if item != before:
                items[item.id] = inventory.completed(item)
            elif item.id not in items and not self.sources.readings:
                result.unchanged.append(item.id)

    def _unexplained(self, sheet: Sheet, unmatched: list[Notice]) -> list[Notice]:
        """The rows with no tune, less those of tunes that were removed. Nothing names such a tune
        unless its file is read, so a sheet that comes alone can only be given the doubt."""
        if self.workspace.items.removed and not self.sources.readings:
            text = "{}, which is as it should be if you removed it"
            return [replace(own, message=Message(text, own.message)) for own in unmatched]
        lookup = self._lookup(self.removals.kept_out, sheet)
        rows = sheet.rows if self.removals.kept_out else []
        theirs = {without_tune(sheet, row) for row in rows if lookup.tunes_for(row)[0]}
        return [notice for notice in unmatched if notice not in theirs]

    def _put(self, items: Iterable[Item], given: Container[str]) -> None:
        """Store the items that differ. Only one that was `given` is reported as unchanged."""
        inventory, result = self.workspace.items, self.result
        for item in items:
            if item.id not in inventory.iris:
                (result.restored if item.id in inventory.absent else result.added).append(item.id)
            elif _as_shown(item) != _as_shown(stored := inventory[item.id]):
                result.updated.append(item.id)
            else:
                if item.id in given:
                    result.unchanged.append(item.id)
                if _bookkeeping(item) == _bookkeeping(stored):
                    continue
            inventory.put(item)

    def count_unread(self, stored: list[Item]) -> None:
        name_of, readings = self.disk.name_of, self.sources.readings
        counts = {name_of(file): len(own.skipped) for file, own in readings.items()}
        counts |= {name_of(Path(own.file)): 1 for own in self.result.not_read if own.file}
        is_all = bool(readings) and all(item.file in counts for item in stored)
        count_unread(self.workspace, counts, self.disk.is_gone, is_all=is_all)

    def decide(self, sheet: Sheet, stored: list[Item]) -> None:
        """Follow the decisions that a user has filled into a sheet of suspects."""
        workspace, result, lookup = self.workspace, self.result, self._lookup(stored, sheet)
        sheet = with_key(sheet, lookup, self.sources.key)
        workspace.changed()
        rows, disputes = joined_rows(sheet), lookup.disputes(sheet.rows)
        left_out = [sheet.notice(disputes[r.name].message, r) for r in rows if r.name in disputes]
        if left_out and len(left_out) == len(rows):
            raise InputError(left_out[0].message, sheet.path, left_out[0].line)
        result.warnings += sheet.doubts + left_out
        agreed = replace(sheet, rows=[row for row in rows if row.name not in disputes])
        result.decisions, result.rows_without_tune = decide_from_sheet(
            workspace, agreed, lookup, [item.id for item in stored]
        )
        for change in result.decisions:
            labels = workspace.labels(workspace.store(change.dimension))
            labels.note_sheet(workspace.items.iris[change.id], self.disk.name_of(sheet.path))
        workspace.sweep()


def _bookkeeping(item: Item) -> object:
    return item.file_digest, item.copies, item.rows


def _as_shown(tune: Item) -> Hashable:
    """What a user sees of a stored tune; RDF has no order for a field's texts."""
    texts = ({(n, t) for n, texts in by.items() for t in texts} for by in (tune.header, tune.sheet))
    origin: Hashable = tune.speech_odds if isinstance(tune, Recording) else ()
    if isinstance(tune, Tune):
        origin = tune.source, tune.is_unchecked, tune.heard, *_UNCOMPARED(tune.melody)
    return tune.title, tune.number, tune.file, origin, tune.content, *map(frozenset, texts)
