"""The melody of a MIDI file: its top line, put into bars."""

from dataclasses import replace
from statistics import median

from tunesift.errors import InputError
from tunesift.model.tune import Tune
from tunesift.readers.leading_voice import choose_voice
from tunesift.readers.midi.bars import Barring
from tunesift.readers.midi.bends import microtones
from tunesift.readers.midi.downbeat import Note
from tunesift.readers.midi.events import Performance, PlayedNote, read_performance
from tunesift.readers.midi.roles import likeliest_parts
from tunesift.readers.midi.words import syllables_of
from tunesift.readers.midi.written_times import written_lengths, written_onsets
from tunesift.readers.no_rhythm import is_evenly_typed, without_rhythm
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading, ReadOptions, collect_fields
from tunesift.readers.score import Bar, Voice, refuse_if_too_long
from tunesift.support import limits

_CHORD_SPREAD = 0.1  # Quarter notes within which a player's chord is struck.


def read_midi(data: bytes, options: ReadOptions) -> Reading:
    reading = Reading(source="MIDI")
    performance = read_performance(data)
    lines = [_top_line(part.notes, performance.ticks_per_quarter) for part in performance.parts]
    header = collect_fields(("title", _text(title, options)) for title in performance.titles)
    chosen = _melody_part(performance, lines, options)
    line = lines[chosen]
    refuse_if_too_long(len(line))
    cents = dict(zip(line, microtones(line, performance.parts[chosen].bends), strict=True))
    notes, on_the_beat = _written(
        cents, syllables_of(line, performance, options.decode), performance
    )
    if performance.parts[chosen].is_retuned:
        reading.warn(
            "the channel's coarse tuning is left out, so the notes may sound in another key"
        )
    barring = Barring(notes, performance)
    if on_the_beat:
        barring.find_upbeat(_accompaniment_entry(performance, line))
    else:
        reading.warn("the playing does not follow the file's beat, so its rhythm is not mined")
    if barring.upbeat is None:
        reading.warn(
            "the file does not show where the bar lines fall and the notes leave it in doubt, "
            "so the tune's bars and beats are not mined"
        )
    melody = replace(
        perform(barring.bars(), spelt=False),
        is_off_beat=not on_the_beat,
        lacks_downbeat=barring.upbeat is None,
        has_guessed_bars=barring.is_guessed,
    )
    if not performance.metres and on_the_beat and is_evenly_typed(replace(melody, bar_starts=(0,))):
        melody = without_rhythm(melody)
    reading.tunes.append(Tune(header.get("title", ("",))[0], melody, header))
    return reading


def _text(data: bytes, options: ReadOptions) -> str:
    return options.decode(bytes(byte for byte in data[:1000] if byte >= 32))


def _melody_part(
    performance: Performance, lines: list[list[PlayedNote]], options: ReadOptions
) -> int:
    voices = [
        Voice(
            tuple(_text(name, options) for name in reversed(part.names)),
            [Bar(events=[(note.pitch, 0, max(note.stop - note.start, 1), 0, ()) for note in line])],
            part.is_drum,
        )
        for part, line in zip(performance.parts, lines, strict=True)
    ]
    rivals = voices
    if options.voice is None and len(voices) > 1:
        names = [voice.names[::-1] for voice in voices]
        rivals = [voices[place] for place in likeliest_parts(performance, lines, names)]
    chosen = choose_voice(rivals, options.voice)
    return next(place for place, voice in enumerate(voices) if voice is chosen)


def _written(
    cents: dict[PlayedNote, int], words: dict[PlayedNote, str], performance: Performance
) -> tuple[list[Note], bool]:
    """A line's notes in written times, and whether the playing keeps to the beat."""
    line, quarter, tick = [*cents], performance.ticks_per_quarter, performance.resolution
    if max(max(note.start, note.stop) for note in line) > limits.QUARTERS_PER_TUNE * quarter:
        raise InputError(f"the tune is longer than the limit of {limits.QUARTERS_PER_TUNE:,} beats")
    onsets, on_the_beat = written_onsets([note.start / quarter for note in line], tick)
    # Notes too close to part on any grid are an ornament and the note that it leads to.
    by_onset = dict(sorted(zip((max(onset, 0) for onset in onsets), line, strict=True)))
    held = [max(note.stop - note.start, 0) / quarter for note in by_onset.values()]
    lengths = written_lengths(list(by_onset), held, tick)
    return [
        Note(onset, length, note.pitch, note.velocity, cents[note], words.get(note, ""))
        for (onset, note), length in zip(by_onset.items(), lengths, strict=True)
    ], on_the_beat


def _accompaniment_entry(performance: Performance, line: list[PlayedNote]) -> int | None:
    """The time of the first note that does not move with the melody, as a hymn's bass does."""
    spans = {(note.start, note.stop) for note in line}
    notes = (note for part in performance.parts for note in part.notes)
    return min((note.start for note in notes if (note.start, note.stop) not in spans), default=None)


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
    """A top line without the accompaniment that its channel lets through when the melody rests."""
    covered = sorted(note.pitch for note in set(notes) - set(line))
    if 4 * len(covered) < len(notes):
        return line
    ceiling = min(covered[len(covered) * 9 // 10], median(note.pitch for note in line) - 10)
    return [note for note in line if note.pitch > ceiling]
