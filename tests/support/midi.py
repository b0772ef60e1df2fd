"""Melodies written as MIDI files."""

import mido

from tunesift.model.melody.melody import Melody, Metre


def write_midi(path, melody, timing=lambda quarters: quarters, metre=None):
    """`timing` gives the time at which a written time is played."""
    track, now = mido.MidiTrack(), 0
    if metre:
        track.append(
            mido.MetaMessage("time_signature", numerator=metre.beats, denominator=metre.unit)
        )
    for pitch, onset, length in zip(melody.pitches, melody.onsets, melody.lengths, strict=True):
        for message, written in (("note_on", onset), ("note_off", onset + length)):
            time = max(round(480 * timing(written / melody.ticks_per_quarter)), now)
            track.append(mido.Message(message, note=pitch, time=time - now))
            now = time
    path.parent.mkdir(exist_ok=True)
    mido.MidiFile(tracks=[track]).save(path)


def write_free_and_strict(folder):
    """One melody, played off the file's beat and on it."""
    melody = Melody(tuple(60 + n * 5 % 12 for n in range(60)), tuple(range(60)), (1,) * 60, 2)
    write_midi(folder / "free.mid", melody, lambda quarters: 0.774 * quarters)
    write_midi(folder / "strict.mid", melody, metre=Metre(4, 4))
    return folder / "free.mid", folder / "strict.mid"
