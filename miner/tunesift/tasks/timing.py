"""Learning from their files whether MIDI tunes of a format 1 knowledge base keep the beat."""

from dataclasses import replace

from tunesift.progress import log
from tunesift.readers.files import read_files
from tunesift.readers.reading import ReadOptions
from tunesift.tasks.workspace import Workspace


def check_timing(workspace: Workspace) -> None:
    folder = workspace.kb.path.resolve().parent
    unchecked = [workspace.tunes[tune] for tune in workspace.tunes.unchecked()]
    present = [tune for tune in unchecked if (folder / tune.file).is_file()]
    readings = read_files([folder / tune.file for tune in present], ReadOptions())
    for tune, reading in zip(present, readings, strict=True):
        for read in reading.tunes:
            if replace(read.melody, is_off_beat=False) == tune.melody:
                workspace.tunes.put(replace(tune, melody=read.melody, is_unchecked=False))
    if unknown := workspace.tunes.unchecked():
        log.warning(
            "%d MIDI tunes, such as %s, were stored with no record of whether they follow their "
            "file's beat, and their files have moved or changed. They count as following it until "
            "you add them again.",
            len(unknown),
            unknown[0],
        )
