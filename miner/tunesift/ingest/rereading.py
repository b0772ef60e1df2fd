"""Learning from their files what earlier formats did not record of tunes: their source, timing
and phrases."""

from dataclasses import replace

from tunesift.arguments import PathLike
from tunesift.kb import Snapshot, Workspace
from tunesift.model.collection import TuneCollection
from tunesift.model.tune import Tune
from tunesift.progress import log

_WITH_MARKS = ("kern", "EsAC", "MEI")


def checked_collection(kb: PathLike) -> TuneCollection:
    """For a command that only reads."""
    return checked(Snapshot(kb))


def checked(snapshot: Snapshot) -> TuneCollection:
    if not (snapshot.summary.has_unchecked or snapshot.summary.has_unphrased):
        return snapshot
    check_sources(snapshot.workspace)
    return snapshot.workspace


def check_sources(workspace: Workspace) -> None:
    tunes = workspace.tunes
    stored = [tunes[tune] for tune in dict.fromkeys([*tunes.unchecked(), *tunes.unphrased()])]
    if not stored:
        return
    from tunesift.model.melody.phrasing import with_phrases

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
        "beat, and their files have moved or changed. They count as following it",
    )
    _warn(
        [tune.id for tune in lost if tune.source in _WITH_MARKS],
        "tunes, such as %s, were stored without their phrase marks, and their files have moved or "
        "changed. Their phrases are inferred",
    )


def _as_read_now(workspace: Workspace, stored: list[Tune]) -> dict[str, Tune]:
    """By id, those whose files still hold their notes."""
    from tunesift.readers.files import read_files
    from tunesift.readers.reading import ReadOptions

    folder = workspace.path.resolve().parent
    files = [file for file in sorted({tune.file for tune in stored}) if (folder / file).is_file()]
    readings = read_files([folder / file for file in files], ReadOptions())
    read = {
        (file, number, melody): tune
        for file, reading in zip(files, readings, strict=True)
        for tune in reading.tunes
        for number in (tune.number, None)
        for melody in {tune.melody, replace(tune.melody, is_off_beat=False)}
    }
    return {
        tune.id: now
        for tune in stored
        for number in (None, tune.number)
        if (now := read.get((tune.file, number, tune.melody)))
    }


def _warn(tunes: list[str], message: str) -> None:
    if tunes:
        log.warning(f"%d {message} until you add them again.", len(tunes), tunes[0])
