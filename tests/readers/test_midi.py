import io
import random
import struct
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import mido
import pytest

import tunesift
from support import collections, downbeats
from tunesift import InputError
from tunesift.model.melody import traits, viewpoints
from tunesift.readers.abc import read_abc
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
    assert melody(named(TUNE, "Melody"), named(BASS, "Cello"), voice="cello").pitches == (
        55,
        43,
        47,
    )


LOW = [(beat, 1, 55 + beat) for beat in range(4)]


def named(notes, name):
    return track(notes, [mido.UnknownMetaMessage(3, tuple(name.encode()))])


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        *(
            (name, "Strings")
            for name in (
                *("MELODY", "Mélodie", "Melodía (flauta)", "LeadVox", "Vocals", "Gesang", "Sång"),
                *("Lead", "Tune", "Мелодия", "メロディー", "ボーカル", "主旋律", "멜로디"),
            )
        ),
        *(
            ("Vocal", name)
            for name in (
                *("Lead Guitar", "Lead", "Backing Vocals", "Countermelody", "Counter Melody"),
                *("Gegenmelodie", "Voice Oohs", "Vocal 2", "Harmony vox", "Lead 2 (sawtooth)"),
            )
        ),
        ("Melody", "Vocals"),
    ],
)
def test_a_named_melody_wins_over_a_higher_part(lower, higher):
    assert melody(named(TUNE, higher), named(LOW, lower)).pitches == (55, 56, 57, 58)


@pytest.mark.parametrize("name", ["Lead Guitar", "Backing Vocals", "Melodic Tom", "Melodica"])
def test_other_names_leave_it_to_the_highest(name):
    assert melody(track(TUNE), named(LOW, name)).pitches == (72, 74, 76)


def test_the_part_that_the_lyrics_follow_is_the_melody():
    def words(kind, *before):
        texts = [mido.MetaMessage(kind, text="la", time=TICKS * bool(n)) for n in range(4)]
        return mido.MidiTrack([*before, *texts])

    karaoke = words("text", mido.MetaMessage("text", text="@TA song"))
    for tracks in (
        [mido.merge_tracks([words("lyrics"), track(LOW)])],
        [words("lyrics"), track(LOW)],
        [karaoke, track(LOW)],
    ):
        assert melody(track(TUNE), *tracks).pitches == (55, 56, 57, 58)
    assert melody(track(TUNE), words("text"), track(LOW)).pitches == (72, 74, 76)
    assert read_midi(file_of(karaoke, track(LOW)), ReadOptions()).tunes[0].title == "A song"


@pytest.mark.parametrize(("frames", "ticks"), [(24, 20), (30, 16), (29, 16)])
def test_smpte_times_follow_the_tempos(frames, ticks):
    rate = {29: 29.97}.get(frames, frames) * ticks / TICKS
    seconds = [(0, 1, 60), (1, 3, 62), (4, 0.5, 64), (4.5, 0.25, 65)]
    tempos = [
        mido.MetaMessage("set_tempo", tempo=1_000_000),
        mido.MetaMessage("set_tempo", tempo=500_000, time=round(4 * TICKS * rate)),
    ]
    data = file_of(tempos, track([(a * rate, b * rate, pitch) for a, b, pitch in seconds]))
    data = data[:12] + struct.pack("bB", -frames, ticks) + data[14:]
    read = read_midi(data, ReadOptions()).tunes[0].melody
    assert (read.durations, read.tempos) == ([1, 3, 1, 0.5], ((0, 60), (1, 120)))


def test_an_rmid_file_may_hold_other_chunks():
    def chunk(name, content):
        return name + struct.pack("<L", len(content)) + content + b"\0" * (len(content) % 2)

    info = chunk(b"LIST", b"INFO" + chunk(b"ICMT", b"x" * 301) + chunk(b"INAM", b"Air\0"))
    sounds = chunk(b"RIFF", b"DLS " + b"\xff" * 9000)
    data = chunk(b"RIFF", b"RMID" + info + chunk(b"data", file_of(track(TUNE))) + sounds)
    (tune,) = read_midi(data, ReadOptions()).tunes
    assert (tune.title, tune.melody.pitches) == ("Air", (72, 74, 76))


def signature(beats, time=0):
    return mido.MetaMessage("time_signature", numerator=beats, denominator=4, time=time)


def waltz(music, start=0):
    """As notation, and as the notes of a track."""
    text = f"X:1\nM:3/4\nL:1/4\nK:G\n{music}\n"
    written = read_abc(text.encode(), ReadOptions()).tunes[0].melody
    onsets = (start + onset / written.ticks_per_quarter for onset in written.onsets)
    return written, list(zip(onsets, written.durations, written.pitches, strict=True))


WALTZ = "G2B|d2B|c2A|F2D|G2B|d2g|e2F|G2"


@pytest.mark.parametrize(
    ("upbeat", "start", "signs"),
    [
        ("", 0, [signature(3)]),
        ("D|", 0, [signature(3)]),
        ("E/F/|", 0, [signature(3)]),
        ("D|", 2, [signature(3)]),
        ("DE|", 0, [signature(2), signature(3, 2 * TICKS)]),
    ],
)
def test_a_tune_is_barred_as_it_is_written(upbeat, start, signs):
    written, notes = waltz(f"{upbeat}{WALTZ}D|{WALTZ}", start)
    played = melody(signs, track(notes))
    for viewpoint in (viewpoints.metric_position, viewpoints.phrase_bar, viewpoints.metre):
        assert viewpoint(played) == viewpoint(written)


@pytest.mark.parametrize("rest", [0, 1])
def test_accents_show_the_downbeat_of_even_notes(rest):
    even = track([(rest + beat, 1, 60 + beat * 5 % 7) for beat in range(25)], [signature(3)])
    for beat, message in enumerate(m for m in even if m.type == "note_on"):
        message.velocity = 100 if beat % 3 == 1 else 80
    assert viewpoints.metric_position(melody(even))[:3] == ["3", "1", "2"]


def test_unknown_bars_leave_out_only_what_needs_them():
    read = read_midi(file_of([signature(3)], track(waltz("D|G2B|d")[1])), ReadOptions())
    played = read.tunes[0].melody
    assert "bar lines" in read.warnings[0].message
    assert (played.bars_from, played.bar_number(2)) == ("unknown", None)
    assert viewpoints.metric_position(played) is viewpoints.phrase_bar(played) is None
    assert traits.syncopation(played) is None
    assert viewpoints.duration(played)[:2] == ["1", "2"]


def test_a_retuned_channel_is_reported():
    controls = ((101, 0), (100, 2), (6, 66))
    tuning = [mido.Message("control_change", control=c, value=value) for c, value in controls]
    assert "tuning" in read_midi(file_of(track(TUNE, tuning)), ReadOptions()).warnings[0].message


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


def bent(*changes):
    """The cents of four quarter notes, under bends that are given as (quarter, cents)."""
    events = [(at, 1, mido.Message("pitchwheel", pitch=round(40.96 * c))) for at, c in changes]
    for at, pitch in enumerate((69, 71, 72, 71)):
        events += [
            (at, 2, mido.Message("note_on", note=pitch)),
            (at + 1, 0, mido.Message("note_off", note=pitch)),
        ]
    events.sort(key=lambda event: event[:2])
    times = [round(TICKS * event[0]) for event in [(0,), *events]]
    own = melody(
        mido.MidiTrack(
            e[2].copy(time=b - a) for e, a, b in zip(events, times, times[1:], strict=False)
        )
    )
    assert own.pitches == (69, 71, 72, 71)
    return own.cents


def test_a_steady_bend_is_a_microtone_but_no_slide_vibrato_or_tuning_is():
    assert bent((1, -50), (2, 0), (3, -50)) == (0, -50, 0, -50)
    vibrato = [(1 + n / 8, (0, 30, 0, -30)[n % 4]) for n in range(9)]
    assert bent(*vibrato) == ()
    assert bent(*((at, cents - 50) for at, cents in vibrato), (2.01, 0)) == (0, -50, 0, 0)
    assert bent(*((1 + n / 16, -60 + 15 * n) for n in range(5))) == ()
    assert bent(*((1 + n / 10, 12 * n) for n in range(10)), (2, 0)) == ()
    assert bent((0, -32)) == ()


@pytest.mark.parametrize(
    "texts",
    [
        ("Hal-", "le-", "lu-", "jah", "A-", "men"),
        ("\\Hal", "le", "lu", "jah", " A", "men"),
        ("Hal", "le", "lu", "jah ", "A", "men\r"),
    ],
)
def test_lyrics_stand_under_their_notes(texts):
    messages = (
        own
        for pitch, text in enumerate(texts, 60)
        for own in (
            mido.MetaMessage("lyrics", text=text),
            mido.Message("note_on", note=pitch),
            mido.Message("note_off", note=pitch, time=TICKS),
        )
    )
    sung = melody(mido.MidiTrack(messages))
    assert (sung.text, sung.verses[0][2:4]) == ("Hallelujah Amen", ("lu-", "jah"))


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


SUNG = [(beat, 1, 55 + beat % 5) for beat in range(12)]
RUNNING = [(n / 2, 0.5, 80 + n % 3, 1) for n in range(24)]
DOUBLING = [(beat, 1, pitch, 1) for beat in range(12) for pitch in (72, 76, 79)]


def sung(kind="lyrics", text="la", count=12, step=TICKS):
    return mido.MidiTrack(
        mido.MetaMessage(kind, text=text, time=step * bool(n)) for n in range(count)
    )


def merged(*tracks):
    return mido.merge_tracks(tracks)


@pytest.mark.parametrize("piano", [RUNNING, DOUBLING])
@pytest.mark.parametrize(
    "layout",
    [
        pytest.param(lambda p: [track(p), merged(track(SUNG), sung())], id="own track"),
        pytest.param(lambda p: [sung(), track(p), track(SUNG)], id="track of words"),
        pytest.param(lambda p: [sung("text"), track(p), track(SUNG)], id="plain text"),
        pytest.param(lambda p: [merged(track(p), track(SUNG), sung())], id="type 0"),
        pytest.param(lambda p: [sung(count=5), track(p), track(SUNG)], id="first verse"),
        pytest.param(lambda p: [track(p), merged(named(SUNG, "Bass"), sung())], id="a bass"),
        pytest.param(
            lambda p: [merged(track(p), sung(text="Am7")), merged(track(SUNG), sung())],
            id="chord symbols",
        ),
    ],
)
def test_the_words_win_over_a_higher_accompaniment(layout, piano):
    assert list(melody(*layout(piano)).pitches) == [pitch for *_, pitch in SUNG]


def test_words_that_were_left_in_the_accompaniments_track_find_their_singer():
    assert melody(merged(track(DOUBLING), sung()), track(SUNG)).pitches[0] == 55


def test_of_several_singers_the_highest_has_the_melody_though_it_slurs_more():
    soprano = [(n / 2, 0.5, 70 + n % 3) for n in range(24)]
    assert melody(merged(track(soprano), sung()), merged(track(SUNG), sung())).pitches[0] == 70


def bars_signed(*sizes):
    """As MuseScore writes them: a signature wherever a bar's length, in quarters, changes."""
    signs, since = [], 0
    for before, size in zip([None, *sizes], sizes, strict=False):
        if size != before:
            signs.append(signature(size, since * TICKS))
            since = 0
        since += size
    return signs


@pytest.mark.parametrize(
    ("music", "sizes"),
    [
        ("M:4/4\nD|G2AB|G3:|", [1, 4, 3, 1, 4, 3]),
        ("M:4/4\nDE|G2AB|G2AB|G2:|", [2, 4, 4, 2, 2, 4, 4, 2]),
        ("M:4/4\nG2AB|G2AB|G3||D|G2AB|G4|]", [4, 4, 3, 1, 4, 4]),
        ("M:3/4\nD|G2B|G3:|", [1, 3, 3, 1, 3, 3]),
        ("M:4/4\nD|G2AB|G3||D|[M:3/4]G2B|G2B|G2|]", [1, 4, 3, 1, 3, 3, 2]),
        ("M:4/4\nDE|G2AB|[M:2/4]GA|[M:4/4]G2AB|G4|]", [2, 4, 2, 4, 4]),
        ("M:4/4\nD|G2AB|[M:2/4]GA|[M:4/4]G2AB|G4|]", [1, 4, 2, 4, 4]),
        ("M:4/4\nD|G2AB|[M:3/4]G2A|G2B|G3|]", [1, 4, 3, 3, 3]),
    ],
)
def test_a_short_bars_signature_is_no_change_of_metre(music, sizes, tmp_path):
    written, notes = waltz(music)
    (tmp_path / "a.mid").write_bytes(file_of(bars_signed(*sizes), track(notes)))
    read = tunesift.notes(tmp_path / "a.mid")
    played = read.tunes[0].melody
    assert (played.bars_from, read.warnings) == ("file", [])
    assert viewpoints.metric_position(played) == viewpoints.metric_position(written)
    assert viewpoints.metre(played) == viewpoints.metre(written)


def test_musescores_upbeats_keep_their_onsets_and_beats():
    (tune,) = tunesift.notes(Path(__file__).parents[1] / "cases/midi/split-bar-metre.mid").tunes
    assert "".join(viewpoints.metric_position(tune.melody)) == "4134141341"
    assert tune.melody.onsets == (0, 1, 3, 4, 5, 8, 9, 11, 12, 13)
    assert tune.melody.bar_numbers == (0, 1, 2, 2, 3, 4)


def test_musescores_bars_stand_without_an_upbeat():
    controls = [mido.Message("control_change", control=n) for n in (121, 100, 6, 7, 10, 91, 93)]
    opening = [signature(4), *controls, mido.MetaMessage("midi_port")]
    assert melody(track(TUNE, opening)).bars_from == "file"
    assert melody(track(TUNE, opening[:-1])).bars_from == "unknown"


def test_bars_that_shift_halfway_are_not_used():
    def bars_from(music):
        return melody([signature(3)], track(waltz(music)[1])).bars_from

    assert bars_from(f"D|{WALTZ}D|{WALTZ}") == "guessed"
    assert bars_from(f"D|{WALTZ}D|{WALTZ}|{WALTZ}D|{WALTZ}") == "unknown"


@pytest.mark.slow
def test_few_of_the_guesses_that_are_used_are_wrong(data, tmp_path):
    tunes = [tune for name in downbeats.UNSEEN for tune in collections.read(data, name).tunes[::7]]
    used, wrong = downbeats.used_and_wrong(downbeats.verdicts(downbeats.bare(tunes, tmp_path)))
    assert used >= 0.45
    assert wrong <= 0.03
