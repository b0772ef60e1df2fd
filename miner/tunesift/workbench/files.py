"""The only files on disk that are served: the collection's recordings, the knowledge base, and what
a step has just exported."""

import shutil
import wave
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZipFile

from starlette.responses import FileResponse, Response

from tunesift.audio.extra import require_audio
from tunesift.errors import InputError
from tunesift.ingest.disk import Disk
from tunesift.manuscript.parts import figures_folder
from tunesift.pages.collection import ShownRecording
from tunesift.readers.files import has_sound
from tunesift.support.atomic import replace_file
from tunesift.workbench.steps import DONE, NoSuchPageError, Step
from tunesift.workbench.uploads import Inbox

# What every browser plays. The rest is decoded.
_PLAYED = {".mp3": "audio/mpeg", ".flac": "audio/flac", ".m4a": "audio/mp4"}
_PLAYED |= dict.fromkeys((".ogg", ".oga", ".opus"), "audio/ogg")
_RATE, _WAVE_RATE, _WAVE_BARS = 44_100, 4000, 900


def _file_of(kb: Path, recording: ShownRecording) -> Path:
    """A recording's file, only if it is the one that was added: a knowledge base can name any."""
    disk = Disk(kb)
    file = disk.path(recording.file)
    if not (has_sound(file) and file.is_file()):
        raise NoSuchPageError("Its file has moved, or is no sound. Add it from where it is now.")
    if not recording.file_digest or disk.digest(recording.file) != recording.file_digest:
        raise NoSuchPageError("Its file has changed since it was added. Add it again to hear it.")
    return file


def sound_response(kb: Path, recording: ShownRecording, inbox: Inbox, *, decoded: bool) -> Response:
    file = _file_of(kb, recording)
    if not decoded and (media_type := _PLAYED.get(file.suffix.lower())):
        return FileResponse(file, media_type=media_type)
    return _decoded(file, inbox.place("sounds", recording.file_digest))


def sung_response(step: Step, inbox: Inbox) -> Response:
    """The recording that a search was made with."""
    if not (step.call.function == "search" and step.delivery):
        raise NoSuchPageError("That step has no recording.")
    file = step.delivery.folder / min(step.delivery.files)
    return _decoded(file, inbox.place("sung", str(step.number)))


def wave_response(kb: Path, recording: ShownRecording, inbox: Inbox) -> Response:
    """A picture of how loud a recording is from its start to its end."""
    file, picture = _file_of(kb, recording), inbox.place("waves", recording.file_digest)
    if not picture.exists():
        replace_file(picture, _wave(file).encode())
    return FileResponse(picture, media_type="image/svg+xml")


def _wave(file: Path) -> str:
    require_audio()
    import numpy as np

    from tunesift.readers.sound import opened_sound

    with opened_sound(file, _WAVE_RATE) as (_, blocks):
        samples = np.concatenate(
            [
                np.zeros(1, np.float16),
                *(np.abs(own, dtype=np.float32).astype(np.float16) for own in blocks),
            ]
        )
    peaks = [float(own.max(initial=0)) for own in np.array_split(samples, _WAVE_BARS)]
    heights = (max(round(100 * own / (max(peaks) or 1)), 1) for own in peaks)
    path = "".join(f"M{x}.5 {(100 - own) / 2}v{own}" for x, own in enumerate(heights))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WAVE_BARS} 100" '
        f'preserveAspectRatio="none"><path d="{path}" stroke="#6f9c97"/></svg>'
    )


def _decoded(file: Path, copy: Path) -> Response:
    if not copy.exists():
        _decode(file, copy)
    return FileResponse(copy, media_type="audio/wav")


def _decode(file: Path, target: Path) -> None:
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
