"""The notes and signatures of a MIDI file, in its own ticks."""

import io
import re
import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mido.midifiles import midifiles

from tunesift import limits
from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import Key
from tunesift.readers.score import checked_metre

_TRACK_NAME, _METRE, _KEY = 0x03, 0x58, 0x59
_DRUM_CHANNEL = 9
_AUDIBLE_BEND = 820  # A fifth of a semitone, at the usual range of two.
_ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{8192}")
_META, _SYSTEM_EXCLUSIVE = 0xFF, (0xF0, 0xF7)


class PlayedNote(NamedTuple):
    start: int
    stop: int
    pitch: int
    is_bent: bool


@dataclass(slots=True)
class Part:
    """The notes of one channel in one track."""

    name: bytes
    is_drum: bool
    notes: list[PlayedNote]


@dataclass(slots=True)
class Performance:
    ticks_per_quarter: int
    title: bytes = b""
    parts: list[Part] = field(default_factory=list)
    metres: dict[int, Metre] = field(default_factory=dict)
    keys: dict[int, Key] = field(default_factory=dict)


class _Meta(NamedTuple):
    """mido's own meta messages refuse a whole file over one odd value, and drop the time that an
    unknown one takes."""

    kind: int
    data: bytes
    time: int
    type: str = "meta"


def read_performance(data: bytes) -> Performance:
    if len(data) > limits.MIDI_BYTES:
        raise InputError(f"is larger than the limit of {limits.MIDI_BYTES // 2**20} MB for MIDI")
    start = data.find(b"MThd", 0, 256)  # RIFF and MacBinary put a wrapper before it.
    if start < 0 or len(data) < start + 14 or _ENDLESS_NUMBER.search(data):
        raise InputError("is not a MIDI file")
    kind, promised, division = struct.unpack_from(">HHh", data, start + 8)
    if division <= 0:
        raise InputError("counts time in SMPTE frames, not beats; export it again with a tempo")
    chunks = list(_track_chunks(data, start))
    if len(chunks) < promised:
        raise InputError(f"is cut short: it has {len(chunks)} of its {promised} tracks")
    if kind == 2 and len(chunks) > 1:
        raise InputError("is MIDI type 2, with separate pieces; save each as type 0 or 1")
    performance = Performance(division)
    for number, chunk in enumerate(chunks, 1):
        name = _add_track(performance, _messages(chunk, number))
        if number == 1:
            performance.title = name
    return performance


def _track_chunks(data: bytes, position: int) -> Iterator[bytes]:
    while position + 8 <= len(data):
        name, size = struct.unpack_from(">4sL", data, position)
        if name == b"MTrk":
            yield data[position : position + 8 + size]
        position += 8 + size


def _messages(chunk: bytes, number: int) -> Any:
    try:
        return list(_events(io.BytesIO(chunk)))
    except EOFError as error:
        raise InputError(f"track {number} is cut short") from error
    except (OSError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"track {number} is damaged: {error}") from error


def _events(stream: io.BytesIO) -> Iterator[Any]:
    """A track's messages, as mido decodes them. One that has no status repeats the last."""
    _, size = midifiles.read_chunk_header(stream)
    end, running = stream.tell() + size, None
    while stream.tell() != end:
        time, status = midifiles.read_variable_int(stream), midifiles.read_byte(stream)
        if status == _META or status in _SYSTEM_EXCLUSIVE:
            kind = midifiles.read_byte(stream) if status == _META else status
            data = midifiles.read_bytes(stream, midifiles.read_variable_int(stream))
            yield _Meta(kind, bytes(data), time)
        elif status >= 0x80:
            yield midifiles.read_message(stream, running := status, [], time, clip=True)
        elif running is None:
            raise ValueError("its first message has no status")
        else:
            yield midifiles.read_message(stream, running, [status], time, clip=True)


def _add_track(performance: Performance, messages: Any) -> bytes:
    name = b""
    now = 0
    sounding: dict[tuple[int, int], deque[tuple[int, bool]]] = defaultdict(deque)
    notes: dict[int, list[PlayedNote]] = defaultdict(list)
    bends: dict[int, int] = defaultdict(int)
    for message in messages:
        now += message.time
        if message.type == "note_on" and message.velocity:
            is_bent = abs(bends[message.channel]) >= _AUDIBLE_BEND
            sounding[message.channel, message.note].append((now, is_bent))
        elif message.type in ("note_on", "note_off"):
            if waiting := sounding[message.channel, message.note]:
                start, is_bent = waiting.popleft()
                notes[message.channel].append(PlayedNote(start, now, message.note, is_bent))
        elif message.type == "pitchwheel":
            bends[message.channel] = message.pitch
        elif message.type == "meta" and message.kind == _TRACK_NAME:
            name = name or message.data.strip(b"\0 ")
        elif message.type == "meta" and len(message.data) >= 2:
            _add_signature(performance, now, message)
    for (channel, pitch), waiting in sounding.items():
        # A note that is never released has no known length; it yields to the next.
        notes[channel] += [PlayedNote(start, -1, pitch, is_bent) for start, is_bent in waiting]
    for channel in sorted(notes):
        if played := sorted(note for note in notes[channel] if note.stop != note.start):
            performance.parts.append(Part(name, channel == _DRUM_CHANNEL, played))
    return name


def _add_signature(performance: Performance, now: int, message: _Meta) -> None:
    first, second = message.data[:2]
    if message.kind == _METRE and (metre := checked_metre(first, 2**second)):
        performance.metres[now] = metre
    sharps = first - 256 if first > 127 else first
    if message.kind == _KEY and abs(sharps) <= 7 and second <= 1:
        performance.keys[now] = Key.of_mode(sharps, "minor" if second else "major")
