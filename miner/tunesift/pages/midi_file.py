"""A melody as a MIDI file."""

import io
from math import lcm

from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from tunesift.model.melody.melody import Melody

_USUAL_TICKS, _MOST_TICKS = 480, 32_767
_BEND_TO_A_CENT = 8192 / 200


def midi_of(melody: Melody, title: str) -> bytes:
    quarter = lcm(melody.ticks_per_quarter, _USUAL_TICKS)
    quarter = quarter if quarter <= _MOST_TICKS else _USUAL_TICKS
    events = [(0, MetaMessage("track_name", name=title))]
    for name, origin_of in (("bar lines are", melody.bars_from), ("tempo is", melody.tempo_from)):
        if origin_of != "file" and not melody.lacks_rhythm:
            events.append((0, MetaMessage("marker", text=f"The {name} a guess")))
    # An upbeat is preceded by silence, which is how MIDI shows one.
    origin = melody.downbeats()[0]
    places = [origin, *melody.bar_starts[1:]]
    for bar, metre in melody.metres:
        if metre and metre.unit.bit_count() == 1 and metre.beats < 256:
            sign = MetaMessage("time_signature", numerator=metre.beats, denominator=metre.unit)
            events.append((places[bar] - origin, sign))
    for bar, tempo in melody.tempos:
        events.append(
            (places[bar] - origin, MetaMessage("set_tempo", tempo=bpm2tempo(max(tempo, 4))))
        )
    # Without accents, a file cannot show that its first note is no upbeat.
    accented = (
        set()
        if not melody.keeps_to_bars or melody.bars_from == "unknown"
        else set(melody.downbeats())
    )
    notes = zip(melody.pitches, melody.onsets, melody.lengths, strict=True)
    for place, (pitch, onset, length) in enumerate(notes):
        if melody.cents:
            bend = round(melody.cents[place] * _BEND_TO_A_CENT)
            events.append((onset - origin, Message("pitchwheel", pitch=bend)))
        for text in (verse[place] for verse in melody.verses[:1] if verse[place]):
            events.append((onset - origin, MetaMessage("lyrics", text=text)))
        note = min(max(pitch, 0), 127)
        velocity = 96 if onset in accented else 80
        events.append((onset - origin, Message("note_on", note=note, velocity=velocity)))
        events.append((onset + length - origin, Message("note_off", note=note)))
    track, now = MidiTrack(), 0
    for time, message in sorted(events, key=lambda event: event[0]):
        tick = round(time * quarter / melody.ticks_per_quarter)
        track.append(message.copy(time=tick - now))
        now = tick
    MidiFile(type=0, ticks_per_beat=quarter, charset="utf-8", tracks=[track]).save(
        file=(stream := io.BytesIO())
    )
    return stream.getvalue()
