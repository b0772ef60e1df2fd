"""Learning from their files what earlier formats did not record of tunes: their source, timing,
bar lines and phrases."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from tunesift.kb import Snapshot
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import metric_position
from tunesift.model.tune import Tune
from tunesift.support.arguments import PathLike
from tunesift.support.progress import log

if TYPE_CHECKING:
    from tunesift.kb import Workspace
_WITH_MARKS = ("kern", "EsAC", "MEI")


def checked_collection(kb: PathLike) -> TuneCollection:
    """A knowledge base's tunes, completed from their files, for a command that only reads."""
    return checked(Snapshot(kb))


def checked(snapshot: Snapshot) -> TuneCollection:
    if not (snapshot.summary.has_unchecked or snapshot.summary.has_unphrased):
        return snapshot
    check_sources(snapshot.workspace)
    return snapshot.workspace


def check_sources(workspace: "Workspace") -> None:
    tunes = workspace.tunes
    stored = [tunes[tune] for tune in dict.fromkeys([*tunes.unchecked(), *tunes.unphrased()])]
    if not stored:
        return
    from tunesift.model.melody.inferred_phrases import with_phrases

    read = _as_read_now(workspace, stored)
    for tune in (tune for tune in stored if tune.id in read):
        now = read[tune.id]
        tunes.put(replace(tune, melody=now.melody, source=now.source, is_unchecked=False))
    lost = [tune for tune in stored if tune.id not in read and not tune.melody.phrases]
    for tune, melody in zip(lost, with_phrases([tune.melody for tune in lost]), strict=True):
        tunes.put(replace(tune, melody=melody))
    if read or lost:
        workspace.rematch_notes([tune.id for tune in stored])
        workspace.changed()
    _warn(
        [tune for tune in tunes.unchecked() if tunes[tune].source == "MIDI"],
        "MIDI tunes, such as %s, were stored with no record of whether they follow their file's "
        "beat and bars, and their files have moved or changed. Their rhythm and their guessed bar "
        "lines are used",
    )
    _warn(
        [tune.id for tune in lost if tune.source in _WITH_MARKS],
        "tunes, such as %s, were stored without their phrase marks, and their files have moved or "
        "changed. Their phrases are inferred",
    )


def _as_read_now(workspace: "Workspace", stored: list[Tune]) -> dict[str, Tune]:
    """By id, the stored tunes whose files still hold their notes, as those files tell them."""
    from tunesift.readers.files import read_files
    from tunesift.readers.reading import ReadOptions

    folder = workspace.path.resolve().parent
    files = [file for file in sorted({tune.file for tune in stored}) if (folder / file).is_file()]
    readings = read_files([folder / file for file in files], ReadOptions())
    held: dict[tuple[str, frozenset[int]], list[Tune]] = defaultdict(list)
    for file, reading in zip(files, readings, strict=True):
        for tune in reading.tunes:
            held[file, frozenset(tune.melody.pitches)].append(tune)
    found = {}
    for tune in stored:
        alike = held.get((tune.file, frozenset(tune.melody.pitches)), [])
        for now in sorted(alike, key=lambda t: (t.number != tune.number, t.melody != tune.melody)):
            if melody := _informed(tune.melody, now.melody):
                found[tune.id] = replace(now, melody=melody)
                break
    return found


def _informed(stored: Melody, now: Melody) -> Melody | None:
    """The stored notes, with what their file tells. They may have been barred or repeated in
    another way than now, and stay so until they are added again, since results rest on them."""
    if now in (stored, replace(stored, is_off_beat=True)):
        return now
    phrases, sections = now.phrases, now.sections
    if (stored.pitches, stored.durations) != (now.pitches, now.durations):
        before, after = _written_places(stored), _written_places(now)
        if set(before) != set(after):
            return None
        phrases, sections = (_carried(own, after, before) for own in (phrases, sections))
    if not now.steps:  # Only MIDI leaves its bars in doubt.
        is_alike = metric_position(replace(stored, lacks_downbeat=False)) == metric_position(now)
        stored = replace(
            stored,
            lacks_downbeat=now.lacks_downbeat or not (is_alike or now.is_off_beat),
            has_guessed_bars=now.has_guessed_bars,
        )
    return replace(
        stored,
        is_off_beat=now.is_off_beat,
        phrases=phrases,
        has_marked_phrases=now.has_marked_phrases,
        sections=sections,
    )


def _written_places(melody: Melody) -> list[Hashable]:
    """Something for each note that is the same whenever its bar is played."""
    bars = zip(melody.bar_numbers, melody.bar_notes(), strict=True)
    return [
        (number, pitches, place)
        for number, notes in bars
        for pitches in [melody.pitches[notes.start : notes.stop]]
        for place in range(len(notes))
    ]


def _carried(
    starts: tuple[int, ...], source: list[Hashable], target: list[Hashable]
) -> tuple[int, ...]:
    marked = {source[note] for note in starts}
    return tuple(note for note, place in enumerate(target) if not note or place in marked)


def _warn(tunes: list[str], message: str) -> None:
    if tunes:
        log.warning(f"%d {message} until you add them again.", len(tunes), tunes[0])
