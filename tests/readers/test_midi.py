import io
import random
from fractions import Fraction
from itertools import accumulate

import mido
import pytest

from tunesift import InputError
from tunesift.readers.midi.melody import read_midi
from tunesift.readers.reading import ReadOptions

TICKS = 480


def track(notes, extra=()):
    """Notes are (start, length, pitch) in quarters, with a channel if it is not the first."""
    events = [(0, 0, message) for message in extra]
    for start, length, pitch, *channel in notes:
        common = {"note": pitch, "channel": channel[0] if channel else 0}
        events.append((round(start * TICKS), 2, mido.Message("note_on", **common)))
        events.append((round((start + length) * TICKS), 1, mido.Message("note_off", **common)))
    events.sort(key=lambda event: event[:2])
    times = [0, *(event[0] for event in events)]
    return mido.MidiTrack(
        m.copy(time=t - before) for (t, _, m), before in zip(events, times, strict=False)
    )


def file_of(*tracks):
    stream = io.BytesIO()
    mido.MidiFile(type=int(len(tracks) > 1), ticks_per_beat=TICKS, tracks=tracks).save(file=stream)
    return stream.getvalue()


def melody(*tracks, **options):
    return read_midi(file_of(*tracks), ReadOptions(**options)).tunes[0].melody


TUNE = [(0, 1, 72), (1, 1, 74), (2, 2, 76)]
BASS = [(0, 2, 48, 1), (0, 2, 55, 1), (2, 1, 43, 1), (3, 1, 47, 1)]
DRUMS = [(beat, 0.5, 81, 9) for beat in range(4)]


def test_the_melody_is_the_highest_line_and_never_a_drum():
    one_channel = [note[:3] for note in TUNE + BASS]
    for tracks in (
        [track(BASS), track(DRUMS), track(TUNE)],
        [track(TUNE + BASS + DRUMS)],
        [track(one_channel)],
    ):
        assert melody(*tracks).pitches == (72, 74, 76)
        assert melody(*tracks).durations == [1, 1, 2]


def test_an_accompaniment_does_not_fill_the_melodys_rests():
    tune = [(bar * 4 + beat, 0.95, 72 + beat) for bar in range(4) for beat in range(3)]
    chords = [(beat, 0.9, pitch) for beat in range(16) for pitch in (48, 52, 55)]
    assert melody(track(tune + chords)).pitches == (72, 73, 74) * 4


def test_another_track_can_be_named():
    named = track(BASS, [mido.MetaMessage("track_name", name="Cello")])
    assert melody(track(TUNE), named, voice="cello").pitches == (55, 43, 47)


def test_a_rest_is_no_part_of_the_note_before_it():
    notes = [(0, 0.75, 60), (1, 1, 62), (2, 3.5, 64), (6, 1, 65), (7, 1, 67), (8, 1, 69)]
    assert melody(track(notes)).durations == [0.75, 1, 3.5, 1, 1, 1]


RHYTHMS = [["1"], ["1/2", "1/2"], ["3/4", "1/4"], ["1/3"] * 3, ["2"], ["3/2", "1/2"], ["1/4"] * 4]


@pytest.mark.parametrize("gate", [0.7, 0.8, 0.95, 1.0, 1.1])
@pytest.mark.parametrize("jitter", [0, 0.01, 0.03])
def test_played_timing_gives_the_written_durations(gate, jitter):
    rng = random.Random(3)
    written = [Fraction(text) for _ in range(60) for text in rng.choice(RHYTHMS)] + [Fraction(2)]
    notes = [
        (1 + start + rng.uniform(-jitter, jitter), length * gate, 60 + place * 5 % 12)
        for place, (start, length) in enumerate(
            zip(accumulate(written, initial=0), written, strict=False)
        )
    ]
    read = read_midi(file_of(track(notes)), ReadOptions())
    assert read.tunes[0].melody.durations == written
    assert not read.warnings


def test_playing_that_ignores_the_beat_is_reported():
    notes = [(place * 0.387, 0.38, 60 + place % 5) for place in range(200)]
    read = read_midi(file_of(track(notes)), ReadOptions())
    assert len(read.tunes[0].melody) == 200
    assert "beat" in read.warnings[0].message


def test_signatures_are_read_and_not_guessed():
    signs = [
        mido.MetaMessage("time_signature", numerator=6, denominator=8),
        mido.MetaMessage("key_signature", key="Gm"),
    ]
    signed, bare = melody(track(TUNE, signs)), melody(track(TUNE))
    assert (str(signed.metre), signed.key.name) == ("6/8", "G minor")
    assert (bare.metre, bare.key) == (None, None)


def test_a_bent_note_is_reported():
    bent = track(TUNE, [mido.Message("pitchwheel", pitch=2048)])
    assert "microtone" in read_midi(file_of(bent), ReadOptions()).warnings[0].message


def test_an_unknown_meta_event_keeps_its_time():
    notes = track([(0, 1, 60)])
    notes += [mido.UnknownMetaMessage(0x60, (1,), time=TICKS), *track([(0, 1, 62)])]
    assert melody(notes).onsets == (0, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"RIFF....WAVE", "not a MIDI file"),
        (file_of(track(TUNE))[:-9], "cut short"),
        (file_of(track(DRUMS)), "only drums"),
        (file_of(track([])), "no notes"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_midi(data, ReadOptions())
