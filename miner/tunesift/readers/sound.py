"""Audio files, as mono samples at one rate, a few seconds at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from tunesift.errors import InputError
from tunesift.model.origin import Fields
from tunesift.readers.reading import collect_fields

_FRAMES_AT_A_TIME = 2**17
_LOWEST_RATE = 1000
# libsndfile reads what there is of a file that is cut short, and says so only in its log.
_SHORT_CHUNK = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
_UNKNOWN_SIZE = 0x7FFF0000  # What a program writes when it cannot go back to the header.


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Else soundfile seeks after each read, which garbles the next frames of an MP3 file."""
        return False


@contextmanager
def opened_sound(path: Path, rate: int) -> Iterator[tuple[Fields, Iterator[NDArray[np.float32]]]]:
    """The file's tags, and its samples."""
    try:
        if not path.stat().st_size:
            raise InputError("is empty")
        with path.open("rb") as stream, _Stream(stream) as sound:
            if sound.samplerate < _LOWEST_RATE:
                raise InputError(f"has a rate of only {sound.samplerate} Hz")
            tags = collect_fields(
                (name, getattr(sound, name)) for name in ("title", "artist", "genre", "album")
            )
            yield tags, _samples(sound, rate)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"is no audio file, or is damaged or cut short: {error.error_string}"
        ) from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}") from None


def _samples(sound: soundfile.SoundFile, rate: int) -> Iterator[NDArray[np.float32]]:
    resampler = soxr.ResampleStream(sound.samplerate, rate, 1, dtype="float32")
    count = 0
    while len(frames := sound.read(_FRAMES_AT_A_TIME, dtype="float32", always_2d=True)):
        count += len(frames)
        yield resampler.resample_chunk(
            frames @ np.full(sound.channels, 1 / sound.channels, np.float32)
        )
    sizes = _SHORT_CHUNK.search(sound.extra_info)
    # An MP3 file's length is only an estimate unless it has a Xing header.
    is_short = count < (0.9 if sound.format == "MP3" else 1) * sound.frames
    if (
        is_short
        or "end-of-stream" in sound.extra_info
        or (sizes and int(sizes[2]) + 64 < int(sizes[1]) < _UNKNOWN_SIZE)
    ):
        raise InputError(f"is cut short after {count / sound.samplerate:.1f} s")
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
