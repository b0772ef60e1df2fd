"""Learning from their files what format 1 did not record of tunes: their source and timing."""

from dataclasses import replace

from tunesift.kb import Workspace
from tunesift.progress import log
from tunesift.readers.files import read_files
from tunesift.readers.reading import ReadOptions


def check_sources(workspace: Workspace) -> None:
    folder, tunes = workspace.path.resolve().parent, workspace.tunes
    files = sorted({tunes[tune].file for tune in tunes.unchecked()})
    present = [file for file in files if (folder / file).is_file()]
    readings = read_files([folder / file for file in present], ReadOptions())
    read = {
        (file, replace(tune.melody, is_off_beat=False)): tune
        for file, reading in zip(present, readings, strict=True)
        for tune in reading.tunes
    }
    for tune in map(tunes.__getitem__, tunes.unchecked()):
        if now := read.get((tune.file, tune.melody)):
            tunes.put(replace(tune, melody=now.melody, source=now.source, is_unchecked=False))
    if read:
        workspace.changed()
    if unknown := [tune for tune in tunes.unchecked() if tunes[tune].source == "MIDI"]:
        log.warning(
            "%d MIDI tunes, such as %s, were stored with no record of whether they follow their "
            "file's beat, and their files have moved or changed. They count as following it until "
            "you add them again.",
            len(unknown),
            unknown[0],
        )
