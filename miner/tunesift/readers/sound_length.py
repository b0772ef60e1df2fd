"""Whether an audio file ends before it says that it does.

FFmpeg decodes what there is. Where it cannot trust a stated length, it reports a guess in its
place.
"""

import re
from pathlib import Path

import av
from av.audio import AudioStream
from av.container import InputContainer

_UNKNOWN_SIZE = 0x7FFF0000  # What a program writes when it cannot go back to the header.
_SPARE_BYTES, _SPARE_SECONDS = 64, 0.25
_LONGEST_MP3_FRAME, _LONGEST_OGG_PAGE = 2900, 65307
# With the flags for a count of frames and a count of bytes.
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
_LAST_OGG_PAGE = 4
_STATING_SECONDS = ("aiff", "ape", "flac", "matroska", "mov", "wv")


def is_cut_short(
    path: Path, container: InputContainer, stream: AudioStream, seconds: float, first_byte: int
) -> bool:
    """`seconds` were decoded, from packets that begin at `first_byte`."""
    kind, size = container.format.name.partition(",")[0], path.stat().st_size
    if kind in ("wav", "avi"):
        head = _bytes(path, 0, 8)
        stated = int.from_bytes(head[4:], "little") if head.startswith(b"RIFF") else 0
        return size + _SPARE_BYTES < stated < _UNKNOWN_SIZE
    if kind == "mp3":
        xing = _XING.search(_bytes(path, first_byte - _LONGEST_MP3_FRAME, first_byte))
        return xing is not None and size < 0.9 * int.from_bytes(xing[1])
    if kind == "ogg":
        page = _bytes(path, size - _LONGEST_OGG_PAGE, size).rpartition(b"OggS\0")[2]
        return not (page and page[0] & _LAST_OGG_PAGE)
    return kind in _STATING_SECONDS and seconds + _SPARE_SECONDS < _stated_seconds(
        container, stream
    )


def _bytes(path: Path, start: int, stop: int) -> bytes:
    with path.open("rb") as file:
        return file.read(stop - file.seek(max(start, 0)))


def _stated_seconds(container: InputContainer, stream: AudioStream) -> float:
    """A film may be longer than its sound."""
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0
