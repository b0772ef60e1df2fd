"""The melody of a MIDI file: its top line, put into bars."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from tunesift import limits
from tunesift.errors import InputError
from tunesift.model.tune import Tune
from tunesift.readers.midi.events import Part, Performance, PlayedNote, read_performance
from tunesift.readers.midi.timing import written_lengths, written_onsets
from tunesift.readers.reading import MICROTONE, Reading, ReadOptions, collect_fields
from tunesift.readers.score import (
    QUARTER,
    TIED,
    WHOLE,
    Bar,
    Voice,
    choose_voice,
    perform,
    refuse_if_too_long,
)

_CHORD_SPREAD = 0.1  # Quarter notes within which a player's chord is struck.


def read_midi(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading()
    performance = read_performance(data)
    quarter = performance.ticks_per_quarter
    lines = [_top_line(part.notes, quarter) for part in performance.parts]
    header = collect_fields([("title", _text(performance.title, options))])
    voices = [
        _as_voice(part, line, options) for part, line in zip(performance.parts, lines, strict=True)
    ]
    line = lines[voices.index(choose_voice(voices, options.voice))]
    refuse_if_too_long(len(line))
    if max(max(note.start, note.stop) for note in line) > limits.QUARTERS_PER_TUNE * quarter:
        raise InputError(f"the tune is longer than the limit of {limits.QUARTERS_PER_TUNE:,} beats")
    onsets, on_the_beat = written_onsets([note.start / quarter for note in line], 1 / quarter)
    # Notes too close to part on any grid are an ornament and the note that it leads to.
    by_onset = dict(sorted(zip((max(onset, 0) for onset in onsets), line, strict=True)))
    held = [max(note.stop - note.start, 0) / quarter for note in by_onset.values()]
    lengths = written_lengths(list(by_onset), held, 1 / quarter)
    notes = [
        (onset, length, note.pitch)
        for (onset, note), length in zip(by_onset.items(), lengths, strict=True)
    ]
    if any(note.is_bent for note in line):
        reading.warn(f"pitch bends are left out, so {MICROTONE}")
    if not on_the_beat:
        reading.warn("the playing does not follow the file's beat, so its rhythm is not mined")
    melody = replace(
        perform(_in_bars(notes, performance), spelt=False), is_off_beat=not on_the_beat
    )
    reading.tunes.append(Tune(header.get("title", ("",))[0], melody, header))
    return reading


def _text(data: bytes, options: ReadOptions) -> str:
    return options.decode(bytes(byte for byte in data[:1000] if byte >= 32))


def _as_voice(part: Part, line: list[PlayedNote], options: ReadOptions) -> Voice:
    bar = Bar(events=[(note.pitch, 0, max(note.stop - note.start, 1), 0) for note in line])
    return Voice((_text(part.name, options),) if part.name else (), [bar], part.is_drum)


def _top_line(notes: list[PlayedNote], quarter: int) -> list[PlayedNote]:
    """Leave out each note that is struck with a higher one, or while a higher one holds."""
    line: list[PlayedNote] = []
    for note in notes:
        if line:
            last = line[-1]
            shorter = min(last.stop - last.start, note.stop - note.start)
            overlap = min(last.stop, note.stop) - note.start
            together = shorter > 0 and overlap > 0.8 * shorter
            is_chord = note.start == last.start or (
                together and note.start - last.start <= _CHORD_SPREAD * quarter
            )
            if (is_chord or together) and note.pitch < last.pitch:
                continue
            if is_chord:
                line.pop()
        line.append(note)
    return _without_accompaniment(line, notes)


def _without_accompaniment(line: list[PlayedNote], notes: list[PlayedNote]) -> list[PlayedNote]:
    """Where one channel holds both, the accompaniment is uppermost whenever the melody rests."""
    covered = sorted(note.pitch for note in set(notes) - set(line))
    if 4 * len(covered) < len(notes):
        return line
    ceiling = min(covered[len(covered) * 9 // 10], median(note.pitch for note in line) - 10)
    return [note for note in line if note.pitch > ceiling]


def _empty_bars(performance: Performance) -> Iterator[tuple[Bar, int]]:
    """Endless bars by the file's signatures, each with the tick at which it stops."""
    quarter = performance.ticks_per_quarter
    metre_times, key_times = sorted(performance.metres), sorted(performance.keys)
    metre_ticks = [round(time * 8 / quarter) * QUARTER // 8 for time in metre_times]
    key_ticks = [round(time * 8 / quarter) * QUARTER // 8 for time in key_times]
    now = number = 0
    while True:
        number += 1
        refuse_if_too_long(number)
        bar = Bar(number=number, place=number)
        passed = bisect_right(metre_ticks, now)
        if metre_times:
            bar.metre = performance.metres[metre_times[max(passed - 1, 0)]]
        if key_times:
            bar.key = performance.keys[key_times[max(bisect_right(key_ticks, now) - 1, 0)]]
        now = min([now + (bar.full_ticks or WHOLE), *metre_ticks[passed : passed + 1]])
        yield bar, now


def _in_bars(notes: list[tuple[int, int, int]], performance: Performance) -> list[Bar]:
    empty_bars = _empty_bars(performance)
    bar, bar_stop = next(empty_bars)
    # Silence before the first note is no rest: the bar is an upbeat.
    now = notes[0][0]
    while bar_stop <= now:
        bar, bar_stop = next(empty_bars)
    bars = [bar]
    for onset, length, pitch in notes:
        for sounding, stop in ((None, onset), (pitch, onset + length)):
            while now < stop:
                if now == bar_stop:
                    bar, bar_stop = next(empty_bars)
                    bars.append(bar)
                ticks = min(stop, bar_stop) - now
                now += ticks
                bar.events.append((sounding, 0, ticks, TIED if now < stop else 0))
    return bars
