"""The notes and signatures of a MIDI file, in its own ticks."""

import io
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, takewhile
from typing import Any, NamedTuple

from mido.midifiles import midifiles

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import Key
from tunesift.readers.midi.container import read_container
from tunesift.readers.score import checked_metre

_TEXT, _TRACK_NAME, _INSTRUMENT, _LYRIC = 0x01, 0x03, 0x04, 0x05
_PORT, _TEMPO, _METRE, _KEY = 0x21, 0x51, 0x58, 0x59
_DRUM_CHANNEL = 9
_FULL_BEND, _USUAL_RANGE = 8192, 200  # The range is in cents.
_META, _SYSTEM_EXCLUSIVE = 0xFF, (0xF0, 0xF7)
_USUAL_TEMPO = 500_000
_FINE_TICKS = 9600  # To a quarter note, for times that were counted in seconds.
_DATA_ENTRY, _FINE_ENTRY, _PARAMETER_CONTROLS = 6, 38, range(98, 102)
_BEND_RANGE = {101: 0, 100: 0}
_COARSE_TUNING, _IN_TUNE = {101: 0, 100: 2}, 64
# MuseScore does not sign its files, but opens each channel with these controls and then its port.
_MUSESCORE_CONTROLS = [121, 7, 10, 91, 93]
_CHORD_SYMBOL = re.compile(rb"[A-H][#b]?(?:m|maj|min|dim|aug|sus|add|[-+#b()M\d])*(?:/[A-H][#b]?)?")
_SYLLABLE = re.compile(rb"[^\d\s:=]{1,12}")
_FEWEST_UNDECLARED = 8  # Syllables in plain text, where the file does not say that it is karaoke.


class PlayedNote(NamedTuple):
    start: int
    stop: int
    pitch: int
    velocity: int


class Bend(NamedTuple):
    time: int
    cents: float


@dataclass(slots=True)
class Part:
    """The notes of one channel in one track."""

    track: int
    names: tuple[bytes, ...]  # The track's and its instrument's.
    is_drum: bool
    notes: list[PlayedNote]
    is_retuned: bool = False
    bends: Sequence[Bend] = ()


@dataclass(slots=True)
class Performance:
    """What a MIDI file holds. `resolution` is the file's finest step, in quarter notes. `tempos`
    are in microseconds a quarter note. `syllables` are the lyrics, by track and time. A file
    `is_from_score` if a notation program wrote it that keeps the score's bars."""

    ticks_per_quarter: int
    resolution: float
    titles: list[bytes] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    metres: dict[int, Metre] = field(default_factory=dict)
    keys: dict[int, Key] = field(default_factory=dict)
    tempos: dict[int, int] = field(default_factory=dict)
    syllables: dict[int, dict[int, bytes]] = field(default_factory=dict)
    is_from_score: bool = False


class _Meta(NamedTuple):
    """A meta message. mido's own refuse a whole file over one odd value, and drop the time that an
    unknown one takes."""

    kind: int
    data: bytes
    time: int
    type: str = "meta"


_Timed = list[tuple[int, Any]]


def read_performance(data: bytes) -> Performance:
    container = read_container(data)
    tracks = [_messages(chunk, number) for number, chunk in enumerate(container.tracks, 1)]
    if quarter := container.ticks_per_quarter:
        performance = Performance(quarter, 1 / quarter)
    else:
        tracks, resolution = _in_beats(tracks, container.ticks_per_second)
        performance = Performance(_FINE_TICKS, resolution)
    metas = [[(now, m) for now, m in track if m.type == "meta"] for track in tracks]
    texts = [m.data for track in metas for _, m in track if m.kind == _TEXT]
    # A karaoke file has its title and its lyrics as plain text.
    is_karaoke = any(text.startswith((b"@K", b"@T")) for text in texts)
    performance.titles += [_first_text(track, _TRACK_NAME) for track in metas[:1]]
    performance.titles += [container.title, *[t[2:] for t in texts if t.startswith(b"@T")][:1]]
    for number, (track, own) in enumerate(zip(tracks, metas, strict=True)):
        names = (_first_text(own, _TRACK_NAME), _first_text(own, _INSTRUMENT))
        performance.parts += _parts(track, number, tuple(filter(None, names)))
        for now, message in own:
            _add_setting(performance, now, message)
        if syllables := _syllables(own, is_karaoke=is_karaoke):
            performance.syllables[number] = syllables
    performance.is_from_score = any(map(_is_by_musescore, tracks))
    return performance


def _syllables(metas: _Timed, *, is_karaoke: bool) -> dict[int, bytes]:
    """A track's words, by their times. Chord symbols and remarks come as the same kinds of
    event."""
    for kind in (_LYRIC, _TEXT):
        texts = [(now, m.data.strip(b"\0 \t\r\n/\\")) for now, m in metas if m.kind == kind]
        words = {now: text for now, text in texts if text[:1] not in (b"", b"@", b"%")}
        chords = sum(bool(_CHORD_SYMBOL.fullmatch(text)) for text in words.values())
        short = sum(bool(_SYLLABLE.fullmatch(text)) for text in words.values())
        is_sung = kind == _LYRIC or is_karaoke or short >= max(_FEWEST_UNDECLARED, 0.8 * len(words))
        if is_sung and chords < 0.8 * len(words):
            typed = {
                n: m.data for n, m in metas if m.kind == kind and m.data.strip(b"\0 \t\r\n/\\")
            }
            return {now: typed[now].replace(b"\0", b"") for now in words}
    return {}


def _is_by_musescore(track: _Timed) -> bool:
    opening = [message for _, message in takewhile(lambda timed: not timed[0], track)]
    controls = [m.control for m in opening if m.type == "control_change"]
    controls = [own for own in controls if own not in (_DATA_ENTRY, *_PARAMETER_CONTROLS)]
    has_port = any(m.type == "meta" and m.kind == _PORT for m in opening)
    return has_port and controls[: len(_MUSESCORE_CONTROLS)] == _MUSESCORE_CONTROLS


def _first_text(metas: _Timed, kind: int) -> bytes:
    return next(filter(None, (m.data.strip(b"\0 ") for _, m in metas if m.kind == kind)), b"")


def _tempo(message: Any) -> int:
    is_tempo = message.type == "meta" and message.kind == _TEMPO
    return int.from_bytes(message.data[:3]) if is_tempo else 0


def _in_beats(tracks: list[_Timed], ticks_per_second: float) -> tuple[list[_Timed], float]:
    """Turn SMPTE times into `_FINE_TICKS` by the file's tempos. Also gives their resolution."""
    tempos = {0: _USUAL_TEMPO} | {now: t for own in tracks for now, m in own if (t := _tempo(m))}
    times = sorted(tempos)
    rates = [1e6 / (tempos[time] * ticks_per_second) for time in times]
    spans = ((b - a) * rate for (a, b), rate in zip(pairwise(times), rates, strict=False))
    quarters = list(accumulate(spans, initial=0.0))

    def converted(now: int) -> int:
        last = bisect_right(times, now) - 1
        return round(_FINE_TICKS * (quarters[last] + (now - times[last]) * rates[last]))

    return [[(converted(now), message) for now, message in own] for own in tracks], max(rates)


def _messages(chunk: bytes, number: int) -> _Timed:
    try:
        messages = list(_events(io.BytesIO(chunk)))
    except EOFError as error:
        raise InputError(f"track {number} is cut short") from error
    except (OSError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"track {number} is damaged: {error}") from error
    times = list(accumulate(message.time for message in messages))
    if times and times[-1] >= 2**53:
        raise InputError(f"track {number} is damaged: it has an impossible time")
    return list(zip(times, messages, strict=True))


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
            running = status if status < 0xF0 else running
            yield midifiles.read_message(stream, status, [], time, clip=True)
        elif running is None:
            raise ValueError("its first message has no status")
        else:
            yield midifiles.read_message(stream, running, [status], time, clip=True)


def _parts(messages: _Timed, track: int, names: tuple[bytes, ...]) -> list[Part]:
    sounding: dict[tuple[int, int], deque[PlayedNote]] = defaultdict(deque)
    notes: dict[int, list[PlayedNote]] = defaultdict(list)
    bends: dict[int, list[Bend]] = defaultdict(list)
    ranges: dict[int, int] = defaultdict(lambda: _USUAL_RANGE)
    parameters: dict[int, dict[int, int]] = defaultdict(dict)
    retuned = set()
    for now, message in messages:
        if message.type == "note_on" and message.velocity:
            note = PlayedNote(now, -1, message.note, message.velocity)
            sounding[message.channel, message.note].append(note)
        elif message.type in ("note_on", "note_off"):
            if waiting := sounding[message.channel, message.note]:
                start, _, *rest = waiting.popleft()
                notes[message.channel].append(PlayedNote._make((start, now, *rest)))
        elif message.type == "pitchwheel":
            cents = message.pitch * ranges[message.channel] / _FULL_BEND
            bends[message.channel].append(Bend(now, cents))
        elif message.type == "control_change":
            chosen = parameters[message.channel]
            if message.control in _COARSE_TUNING:
                chosen[message.control] = message.value
            elif message.control in _PARAMETER_CONTROLS:
                chosen.clear()
            elif message.control == _DATA_ENTRY and chosen == _BEND_RANGE:
                ranges[message.channel] = 100 * message.value
            elif message.control == _FINE_ENTRY and chosen == _BEND_RANGE:
                ranges[message.channel] += message.value - ranges[message.channel] % 100
            elif message.control == _DATA_ENTRY and chosen == _COARSE_TUNING:
                retuned |= {message.channel} if message.value != _IN_TUNE else set()
    for (channel, _), waiting in sounding.items():
        # A note that is never released has no known length; it yields to the next.
        notes[channel] += waiting
    return [
        Part(track, names, channel == _DRUM_CHANNEL, played, channel in retuned, bends[channel])
        for channel in sorted(notes)
        if (played := sorted(note for note in notes[channel] if note.stop != note.start))
    ]


def _add_setting(performance: Performance, now: int, message: _Meta) -> None:
    if len(message.data) < 2:
        return
    if tempo := _tempo(message):
        performance.tempos[now] = tempo
    first, second = message.data[:2]
    if message.kind == _METRE and (metre := checked_metre(first, 2**second)):
        performance.metres[now] = metre
    sharps = first - 256 if first > 127 else first
    if message.kind == _KEY and abs(sharps) <= 7 and second <= 1:
        performance.keys[now] = Key.of_mode(sharps, "minor" if second else "major")
