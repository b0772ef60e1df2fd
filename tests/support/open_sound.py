"""Openly licensed and synthesised sound, from which the shipped model of sounds is derived."""

import csv
from functools import cache

import numpy as np
import soundfile
import soxr
from scipy import signal

import tunesift
from support import performing
from tunesift.audio.signal.frames import RATE
from tunesift.tasks.demo import corpus_folder

# Each is one game's or album's music, in a Debian package that is unpacked under its own name.
CATALOGUES = (
    "colobot-common-sounds/**/music/*.ogg",
    "drascula-music/**/*.ogg",
    "fillets-ng-data/**/music/*.ogg",
    "fretsonfire-songs-muldjord/**/song.ogg",
    "fretsonfire-songs-sectoid/**/song.ogg",
    "planetblupi-music-ogg/**/*.ogg",
    "warzone2100-music/**/aftermath_soundtrack/*.opus",
    "warzone2100-music/**/legacy_soundtrack/*.opus",
    "xmoto-data/**/Musics/*.ogg",
)
VOICES = (
    "asterisk-core-sounds-en-wav/**/*Allison/*.wav",
    "asterisk-core-sounds-it-wav/**/*Carlo/*.wav",
    "fillets-ng-data-cs/**/cs/*.ogg",
    "fillets-ng-data-nl/**/nl/*.ogg",
)
EFFECTS = "colobot-common-sounds/**/sounds/*.wav"


def load(path, seconds=180):
    with soundfile.SoundFile(path) as sound:
        samples = sound.read(seconds * sound.samplerate, dtype="float32", always_2d=True)
        return soxr.resample(samples.mean(axis=1), sound.samplerate, RATE)


def joined(paths, random, seconds):
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        parts.append(load(paths[random.integers(len(paths))], 10))
    return np.concatenate(parts)


def esc10(folder, folds):
    """Each kind of effect's clips."""
    clips = {}
    with (folder / "labels.csv").open() as sheet:
        for row in csv.DictReader(sheet):
            if int(row["fold"]) in folds:
                clips.setdefault(row["label"], []).append(folder / row["path"])
    return clips


def noise(random, seconds):
    """Hiss or rumble, at times with hum or crackle."""
    size = int(seconds * RATE)
    spectrum = np.fft.rfft(random.standard_normal(size))
    sound = np.fft.irfft(
        spectrum / (np.arange(len(spectrum)) + 20 * seconds) ** random.uniform(0, 1.2), size
    )
    sound /= sound.std()
    if random.random() < 0.3:
        sound += random.uniform(0, 3) * np.sin(
            2 * np.pi * random.choice([50, 60, 100]) * np.arange(size) / RATE
        )
    if random.random() < 0.3:
        sound[random.integers(size, size=int(seconds * 8))] += 15
    return (0.03 * sound).astype(np.float32)


@cache
def _songs():
    tunes = tunesift.notes(corpus_folder("essenFolksong") / "ballad10.abc").tunes
    return [tune.melody for tune in tunes]


def solo(random, seconds):
    """An unaccompanied singer, or at times a player, as folk archives have them."""
    melody, is_sung = _songs()[random.integers(len(_songs()))], random.random() < 0.8
    pace = random.uniform(0.2, 0.6) if is_sung else random.uniform(0.13, 0.4)
    starts, stops, pitches = played = performing.timed(melody, random, pace=pace, seconds=seconds)
    pitches += random.uniform(*(46, 68) if is_sung else (62, 80)) - np.median(pitches)
    pitches += random.normal(0, 0.3 * is_sung, len(pitches))
    stops -= (
        (stops - starts)
        * random.uniform(0, 0.5, len(stops))
        * (random.random(len(stops)) < random.random())
    )
    sound = (performing.sung if is_sung else performing.blown)(played, random)
    return soxr.resample(0.05 * sound, performing.RATE, RATE).astype(np.float32)


def worn(sound, random):
    """As a room, a tape or a telephone would leave it."""
    sound = sound / (sound.std() + 1e-9)
    if random.random() < 0.5:
        room = random.standard_normal(RATE // 2) * np.exp(
            -np.arange(RATE // 2) / (RATE * random.uniform(0.02, 0.12))
        )
        sound = (
            sound
            + random.uniform(0.1, 0.8)
            * signal.fftconvolve(sound, room / np.linalg.norm(room))[: len(sound)]
        )
    if random.random() < 0.5:
        sound = sound + 33 * noise(random, len(sound) // RATE + 1)[
            : len(sound)
        ] * 10 ** random.uniform(-2, -0.6)
    if random.random() < 0.3:
        sound = signal.sosfilt(
            signal.butter(
                6,
                [random.uniform(40, 300), random.uniform(3000, 6000)],
                "band",
                fs=RATE,
                output="sos",
            ),
            sound,
        )
    return (0.05 * sound).astype(np.float32)


def assembled(pieces, random):
    """A song of excerpts in a known order, with each section's start and end. Repeats differ in
    where they begin and in level."""
    order = random.choice(["ABABCB", "ABAB", "ABCABC", "ABACA", "ABCBA", "ABACABA", "ABCD"])
    sources = [pieces[n] for n in random.choice(len(pieces), 4, replace=False)]
    spans = [
        (random.integers(5 * RATE, len(s) - 28 * RATE), random.integers(10, 26) * RATE)
        for s in sources
    ]
    parts = []
    for letter in order:
        (start, size), source = spans["ABCD".index(letter)], sources["ABCD".index(letter)]
        part = source[start + random.integers(RATE) :][:size]
        parts.append(part / part.std() * random.uniform(0.06, 0.1))
    edges = np.cumsum([0, *map(len, parts)]) / RATE
    return (
        np.concatenate(parts).astype(np.float32),
        list(order),
        np.column_stack([edges[:-1], edges[1:]]),
    )
