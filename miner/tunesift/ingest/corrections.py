"""Scores that were written out from a transcription, and come back corrected.

Such a file has the transcription's id in its name or title. It is matched by that, since a
correction may change any number of notes.
"""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from rapidfuzz.distance.Levenshtein import normalized_similarity

from tunesift.errors import Notice
from tunesift.ingest.disk import Disk
from tunesift.kb import Workspace
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.names import slug
from tunesift.model.recording import Item
from tunesift.model.transcription import ID_ENDING, MACHINE, notes_digest, spans_of
from tunesift.model.tune import Tune

_IN_A_TITLE = re.compile(rf"\[([a-z0-9-]+{ID_ENDING})\]")
_SAME_RHYTHM = 0.8


@dataclass
class Corrections:
    """`tunes` have the ids of those that they replace. `claimed` are the ids that any entry named,
    and `others` the entries that named none."""

    tunes: list[Tune] = field(default_factory=list)
    claimed: set[str] = field(default_factory=set)
    others: list[Item] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def marked_title(tune: Tune) -> str:
    """For a file that is written out. Notation programs keep little but the title."""
    if not tune.id.endswith(ID_ENDING):
        return tune.title
    return f"{tune.title} [{tune.id}]"


def corrections_among(workspace: Workspace, entries: Sequence[Item], disk: Disk) -> Corrections:
    """Of several files for one transcription, the latest counts."""
    inventory, result = workspace.items, Corrections()
    known = {t: workspace.tunes[t] for t in workspace.tunes.iris if t.endswith(ID_ENDING)}
    known = {t: tune for t, tune in known.items() if workspace.tunes.machine_digest(t)}
    claims: dict[str, list[Tune]] = defaultdict(list)
    for entry in entries:
        if known and isinstance(entry, Tune) and (named := _named_by(entry, known)):
            claims[named].append(entry)
        else:
            result.others.append(entry)
    for tune_id, own in claims.items():
        old, machine_s = known[tune_id], inventory.tunes.machine_digest(tune_id)
        rivals = [entry for entry in own if notes_digest(entry.melody) != machine_s]
        if old.source != MACHINE and all(entry.file != old.file for entry in own):
            rivals += [] if disk.is_gone(old.file) else [old]
        result.claimed.add(tune_id)
        if not rivals:
            message = "has the machine's notes unchanged, so it is no correction"
            result.warnings.append(Notice(message, own[0].file))
            continue
        latest, *earlier = sorted(rivals, key=lambda tune: -disk.changed_at(tune.file))
        melody = _with_doubts_of(old.melody, latest.melody)
        result.tunes.append(replace(latest, id=tune_id, melody=melody, rows=old.rows))
        result.warnings += [
            Notice(f"is passed over, since {latest.file} is a later correction", tune.file)
            for tune in earlier
            if tune is not old and tune.melody != latest.melody
        ]
    return result


def _named_by(entry: Tune, known: Container[str]) -> str | None:
    stem = slug(PurePosixPath(entry.file).stem)
    names = [*_IN_A_TITLE.findall(" ".join([entry.title, *entry.header.get("title", ())]))]
    names += [stem[: found.end()] for found in re.finditer(rf"{ID_ENDING}\b", stem)]
    return next((name for name in names if name in known), None)


def _with_doubts_of(old: Melody, new: Melody) -> Melody:
    """A file makes the machine's guesses look certain. They stay guesses until they are changed."""
    if old.is_off_beat and normalized_similarity(spans_of(old), spans_of(new)) >= _SAME_RHYTHM:
        new = replace(new, is_off_beat=True)
    is_as_written = new.metre in (None, Metre(4, 4)) and not new.metres[1:]
    if old.lacks_downbeat and is_as_written and new.downbeats()[0] == new.onsets[0]:
        new = replace(new, metres=(), lacks_downbeat=True)
    return new
