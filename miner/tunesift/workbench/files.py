"""The only files on disk that are served: the collection's recordings, the knowledge base, and what
a step has just exported."""

import shutil
import wave
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZipFile

from starlette.responses import FileResponse, Response

from tunesift.errors import InputError
from tunesift.ingest.disk import Disk
from tunesift.manuscript.parts import figures_folder
from tunesift.pages.collection import ShownRecording
from tunesift.readers.files import has_sound
from tunesift.workbench.steps import DONE, NoSuchPageError, Step
from tunesift.workbench.uploads import Inbox

# What every browser plays. The rest is decoded.
_PLAYED = {".mp3": "audio/mpeg", ".flac": "audio/flac", ".m4a": "audio/mp4"}
_PLAYED |= dict.fromkeys((".ogg", ".oga", ".opus"), "audio/ogg")
_RATE = 44_100


def sound_response(kb: Path, recording: ShownRecording, inbox: Inbox, *, decoded: bool) -> Response:
    """A recording's sound, only if its file is the one added: a knowledge base can name any."""
    disk = Disk(kb)
    file = disk.path(recording.file)
    if not (has_sound(file) and file.is_file()):
        raise NoSuchPageError("Its file has moved, or is no sound. Add it from where it is now.")
    if not recording.file_digest or disk.digest(recording.file) != recording.file_digest:
        raise NoSuchPageError("Its file has changed since it was added. Add it again to hear it.")
    if not decoded and (media_type := _PLAYED.get(file.suffix.lower())):
        return FileResponse(file, media_type=media_type)
    if not (copy := inbox.place("sounds", recording.file_digest)).exists():
        _decode(file, copy)
    return FileResponse(copy, media_type="audio/wav")


def _decode(file: Path, target: Path) -> None:
    from tunesift.audio.extra import require_audio

    require_audio()
    from tunesift.readers.sound import opened_sound

    target.parent.mkdir(exist_ok=True)
    with (
        opened_sound(file, _RATE) as (_, blocks),
        NamedTemporaryFile(dir=target.parent, delete=False) as draft,
        wave.open(draft, "wb") as sound,
    ):
        sound.setparams((1, 2, _RATE, 0, "NONE", ""))
        for block in blocks:
            sound.writeframes((block.clip(-1, 1) * 32767).astype("<i2").tobytes())
    Path(draft.name).replace(target)


def download_response(step: Step, inbox: Inbox, *, with_figures: bool) -> Response:
    if step.state != DONE or step.call.function not in ("export", "report", "paper"):
        raise NoSuchPageError("That step has made no file.")
    if not (file := Path(step.result)).is_file():
        raise InputError("has been moved or deleted since", file)
    if step.call.function == "report":
        stem = inbox.place("downloads", f"report{step.number}")
        site = shutil.make_archive(str(stem), "zip", file.parent.parent, file.parent.name)
        return FileResponse(site, filename="report.zip")
    if step.call.function == "paper" and with_figures:
        with ZipFile(archive := inbox.place("downloads", f"paper{step.number}.zip"), "w") as packed:
            for own in (file, *figures_folder(file).glob("[!.]*")):
                packed.write(own, own.relative_to(file.parent))
        return FileResponse(archive, filename=f"{file.stem}.zip")
    return FileResponse(file, filename=file.name, media_type="application/octet-stream")
