"""The sound of audio and video files, as mono samples at one rate, a few seconds at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
import soxr
from av import AudioFrame, AudioResampler, AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from tunesift.errors import InputError
from tunesift.model.origin import Fields
from tunesift.readers.reading import collect_fields
from tunesift.readers.sound_length import is_cut_short

Samples = NDArray[np.float32]

_FRAMES_AT_A_TIME = 2**17
_LOWEST_RATE = 1000
_TAGS = ("title", "artist", "genre", "album")
# FFmpeg goes by a file's content, and would follow a playlist to other files or to the network.
_FORMATS = "aac,aiff,amr,ape,asf,au,avi,caf,flac,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
_ONLY_THIS_FILE = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
# A tag between two joined files, or a last frame that is half there, is no damage.
_SHARE_OF_BAD_PACKETS, _FEW_BAD_PACKETS = 0.01, 3


@contextmanager
def opened_sound(path: Path, rate: int) -> Iterator[tuple[Fields, Iterator[Samples]]]:
    """The file's tags, and its samples."""
    try:
        if not path.stat().st_size:
            raise InputError("is empty")
        with (
            path.open("rb") as file,
            av.open(file, "r", options=_ONLY_THIS_FILE, metadata_errors="replace") as container,
        ):
            stream = container.streams.best("audio")
            if not isinstance(stream, AudioStream):
                raise InputError("has no sound")
            given = {k.lower(): v for k, v in (stream.metadata | container.metadata).items()}
            tags = collect_fields((name, given.get(name, "")) for name in _TAGS)
            yield tags, _samples(_frames(path, container, stream), rate)
    except av.FFmpegError as error:
        raise InputError(
            f"is no audio file, or is damaged or cut short: {error.strerror}"
        ) from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}") from None


def _frames(path: Path, container: InputContainer, stream: AudioStream) -> Iterator[AudioFrame]:
    seconds, packets, bad, first_byte = 0.0, 0, 0, None
    for packet in container.demux(stream):
        packets += 1
        first_byte = packet.pos if first_byte is None else first_byte
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            bad += 1
            continue
        for frame in frames:
            if frame.rate < _LOWEST_RATE:
                raise InputError(f"has a rate of only {frame.rate} Hz")
            seconds += frame.samples / frame.rate
            yield frame
    if is_cut_short(path, container, stream, seconds, first_byte or 0):
        raise InputError(f"is cut short after {seconds:.1f} s")
    if not seconds or bad > max(_FEW_BAD_PACKETS, _SHARE_OF_BAD_PACKETS * packets):
        raise InputError(f"is no audio file, or is damaged: {seconds:.1f} s of it can be decoded")


def _samples(frames: Iterable[AudioFrame], rate: int) -> Iterator[Samples]:
    """Files that were joined may differ in rate and channels."""
    for (own_rate, channels, *_), alike in groupby(
        frames,
        lambda frame: (frame.rate, frame.layout.nb_channels, frame.layout.name, frame.format.name),
    ):
        as_floats = AudioResampler(format="flt", frame_size=_FRAMES_AT_A_TIME)
        resampler = soxr.ResampleStream(own_rate, rate, 1, dtype="float32")
        weights = np.full(channels, 1 / channels, np.float32)
        for frame in chain(alike, [None]):
            if frame:
                frame.pts = None
            for batch in as_floats.resample(frame):
                yield resampler.resample_chunk(batch.to_ndarray().reshape(-1, channels) @ weights)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
