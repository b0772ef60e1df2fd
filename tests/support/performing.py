"""Synthesised singing and playing, of which every note's time and pitch are known."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
from scipy import signal

RATE = 16_000
SOUND_FONTS = Path("/usr/share/sounds/sf2")
_TABLE = 512


class Played(NamedTuple):
    """In seconds, and MIDI numbers with fractions."""

    starts: np.ndarray
    stops: np.ndarray
    pitches: np.ndarray


def wander(random, size, period):
    """Smooth noise of deviation about 1, which turns every `period` steps."""
    knots = random.standard_normal(int(size / period) + 3)
    place = np.arange(size) / period
    whole, ease = place.astype(int), (1 - np.cos(np.pi * (place % 1))) / 2
    return knots[whole] * (1 - ease) + knots[whole + 1] * ease


def timed(melody, random, *, pace, drift=0.06, jitter=0.008, first=0, seconds=np.inf):
    """`pace` is the median seconds from note to note, from which the tempo drifts by `drift`."""
    onsets, lengths = np.array(melody.onsets[first:]), np.array(melody.lengths[first:])
    spans = np.append(np.diff(onsets), lengths[-1])
    scale = pace / np.median(spans) * np.exp(drift * wander(random, len(spans), 24))
    taken = np.maximum(spans * scale, 0.06)
    starts = 0.3 + np.cumsum([0, *taken[:-1]])
    starts += np.clip(random.normal(0, jitter, len(starts)), -0.3, 0.3) * np.minimum(
        np.minimum(taken, np.roll(taken, 1)) / (6 * jitter + 1e-9), 1
    )
    stops = starts + np.append(np.diff(starts), taken[-1]) * np.minimum(lengths / spans, 1)
    kept = stops < seconds
    return Played(starts[kept], stops[kept], np.array(melody.pitches[first:], float)[kept])


def _timbre(random, hertz, formants):
    """One period of a sound."""
    harmonics = np.arange(1, min(int(7000 / hertz), _TABLE // 4) + 1)
    gains = formants(harmonics * hertz) * random.lognormal(0, 0.15, len(harmonics))
    phases = np.exp(1j * harmonics**2 * 0.3)
    wave = np.fft.irfft(np.r_[0, gains * phases], _TABLE)
    return wave / wave.std()


def _vowel(random, tilt, *, is_closed=False):
    centres = random.uniform([280, 900, 2300], [850, 2200, 3200])
    if is_closed:
        centres[0], tilt = random.uniform(200, 330), tilt + random.uniform(0.2, 1)
    return lambda hertz: (
        hertz**-tilt * (0.25 + sum(2 / (1 + ((hertz - c) / (60 + c / 12)) ** 2) for c in centres))
    )


def _smoothed(values, seconds):
    window = signal.windows.hann(max(int(seconds * RATE), 1) | 1) + 1e-6
    padded = np.pad(values, len(window) // 2, "edge")
    return signal.oaconvolve(padded, window / window.sum(), "valid")


def _sounded(random, curve, loudness, timbres, hiss):
    """`timbres` are pairs of a first sample and the formants that hold from there."""
    hertz = 440 * 2 ** ((curve - 69) / 12)
    phase = (np.cumsum(hertz / RATE) % 1 * _TABLE).astype(int)
    sound, fade = np.zeros(len(curve)), int(random.uniform(0.004, 0.025) * RATE)
    for (first, formants), (stop, _) in zip(timbres, [*timbres[1:], (len(curve), 0)], strict=True):
        span = np.arange(max(first - fade, 0), min(stop + fade, len(curve)))
        if stop > first and len(span):
            window = np.clip(np.minimum(span - first, stop - span) / (2 * fade) + 0.5, 0, 1)
            table = _timbre(random, np.median(hertz[span]), formants)
            sound[span] += window * table[phase[span]]
    breath = signal.lfilter([1, random.uniform(-0.9, 0.9)], 1, random.standard_normal(len(curve)))
    return sound * loudness + breath * (hiss + loudness * 10 ** random.uniform(-2.2, -0.8))


def sung(played, random, *, vibrato=None, slides=None, syllabic=None):
    """With words or hummed; with scoops, slides and `vibrato` (in semitones to either side)."""
    starts, stops, pitches = played
    size = int((stops[-1] + 0.4) * RATE)
    vibrato = (
        random.choice([0, 0.15, 0.3, 0.6, 1]) * random.random() if vibrato is None else vibrato
    )
    slides = random.uniform(0.03, 0.2) if slides is None else slides
    syllabic = random.uniform(0.3, 1) if syllabic is None else syllabic
    tilt, closure, scooping = random.uniform(0.5, 1.8), random.random(), random.uniform(0, 0.8)
    steps, bends = np.full(size, pitches[0]), np.zeros(size)
    loudness, hiss, swing = np.zeros(size), np.zeros(size), np.zeros(size)
    timbres = [(0, _vowel(random, tilt))]
    for n, (start, stop, pitch) in enumerate(zip(starts, stops, pitches, strict=True)):
        a, b = int(start * RATE), int(stop * RATE)
        since, gain = np.arange(b - a) / RATE, random.lognormal(0, 0.25)
        is_fresh = not n or start - stops[n - 1] > 0.05
        steps[a - is_fresh * RATE // 25 : b + RATE // 2] = pitch
        loudness[a:b] = gain * np.exp(-since * random.uniform(-0.4, 1.6) / max(stop - start, 0.6))
        swing[a:b] = np.clip((since - random.uniform(0, 0.25)) / 0.15, 0.2, 1)
        bends[a:b] += np.linspace(-1, 1, b - a) * random.normal(0, 0.15)
        is_syllable = is_fresh or abs(pitch - pitches[n - 1]) < 0.7 or random.random() < syllabic
        if random.random() < scooping * (0.3 + 0.7 * is_syllable):
            lasting = min(random.uniform(0.04, 0.22), (stop - start) / 2)
            bends[a:b] += random.normal(-1.5, 1.5) * np.maximum(1 - since / lasting, 0) ** 1.5
        if is_syllable:
            room = 0.4 * (start - starts[n - 1]) if n else 0.2
            c = a - int(min(random.uniform(0.035, 0.14), room) * RATE)
            if random.random() < closure:
                loudness[c:a] *= random.uniform(0, 0.1)
                hiss[random.integers(c, a) : a] = gain * 10 ** random.uniform(-2, -0.4)
            else:
                loudness[c:a] = gain * random.uniform(0.15, 0.65) * (not is_fresh or n % 2)
                timbres.append((c, _vowel(random, tilt, is_closed=True)))
            bends[c:a] -= random.exponential(0.7)
            timbres.append((a, _vowel(random, tilt)))
        if stop - start > 0.3 and random.random() < 0.5:
            # A diphthong or a closing consonant, which is no new note.
            turn = a + int((b - a) * random.uniform(0.3, 0.6))
            timbres.append((turn, _vowel(random, tilt, is_closed=random.random() < 0.4)))
            loudness[turn - RATE // 20 : turn] *= random.uniform(0.8, 1)
            loudness[turn:b] *= random.uniform(0.6, 1.25)
        if (n + 1 == len(starts) or starts[n + 1] - stop > 0.05) and random.random() < 0.5:
            fall = np.exp((since - since[-1]) / random.uniform(0.02, 0.08))
            bends[a:b] -= random.uniform(-0.5, 3) * fall
            bends[b : b + RATE // 25] = bends[b - 1]
    speed = random.uniform(4.8, 7.2) * (1 + 0.06 * wander(random, size, RATE / 3))
    curve = (
        _smoothed(steps, slides)
        + _smoothed(bends, 0.04)
        + vibrato * _smoothed(swing, 0.1) * np.sin(2 * np.pi * np.cumsum(speed) / RATE)
        + random.uniform(0.03, 0.2) * wander(random, size, RATE / random.uniform(6, 14))
    )
    loudness = _smoothed(loudness, random.uniform(0.02, 0.07))
    loudness *= np.exp(random.uniform(0.03, 0.2) * wander(random, size, RATE / 9))
    return _sounded(random, curve, loudness, timbres, _smoothed(hiss, 0.01))


def blown(played, random):
    """As on a flute or pipes: mostly slurred, with grace notes that part notes of one pitch."""
    starts, stops, pitches = played
    size = int((stops[-1] + 0.4) * RATE)
    curve, loudness, timbres = np.full(size, pitches[0]), np.zeros(size), []
    tonguing, gracing, tilt = random.random() ** 2, random.uniform(0, 0.4), random.uniform(0.6, 2.5)
    colours = {pitch: _vowel(random, tilt) for pitch in np.unique(pitches.round())}
    for n, (start, stop, pitch) in enumerate(zip(starts, stops, pitches, strict=True)):
        a, b = int(start * RATE), int(stop * RATE)
        curve[a : b + RATE // 2], loudness[a:b] = pitch, random.lognormal(0, 0.3)
        is_again, is_long = n and abs(pitch - pitches[n - 1]) < 0.7, stop - start > 0.09
        if is_long and random.random() < (1 - tonguing if is_again else gracing):
            curve[a : a + int(random.uniform(0.015, 0.045) * RATE)] += random.choice([-2, 2, 3, 5])
        elif is_again or random.random() < tonguing:
            loudness[a - int(random.uniform(0.015, 0.035) * RATE) : a] *= random.uniform(0, 0.4)
        elif is_long and random.random() < 0.05:
            curve[a:b] -= random.uniform(0.5, 1.5) * np.exp(-np.arange(b - a) / RATE / 0.05)
        timbres.append((a, colours[pitch.round()]))
    curve = _smoothed(curve, random.uniform(0.004, 0.04)) + 0.06 * wander(random, size, RATE / 8)
    loudness = _smoothed(loudness, random.uniform(0.01, 0.05))
    loudness *= np.exp(random.uniform(0.03, 0.25) * wander(random, size, RATE / 7))
    return _sounded(random, curve, loudness, timbres, 0)


def rendered(played, random, program, font):
    """By FluidSynth, on one of General MIDI's instruments. Each note has the next channel, so that
    its bend leaves the last one's echo alone."""
    events, held = [], random.uniform(0.8, 1)
    following = [*played.pitches[1:].round(), 0]
    for n, (start, stop, pitch) in enumerate(zip(*played, strict=True)):
        note = {"channel": n % 8, "note": round(pitch)}
        bend = round((pitch - round(pitch)) * 4096)
        share = min(held, 0.85) if following[n] == round(pitch) else held
        events += [
            (start, mido.Message("pitchwheel", channel=n % 8, pitch=bend)),
            (start, mido.Message("note_on", velocity=int(random.integers(75, 110)), **note)),
            (start + (stop - start) * share, mido.Message("note_off", **note)),
        ]
    track = mido.MidiTrack(
        mido.Message("program_change", channel=n, program=int(program)) for n in range(8)
    )
    now = 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        track.append(message.copy(time=round(seconds * 1000) - now))
        now = round(seconds * 1000)
    with tempfile.TemporaryDirectory() as folder:
        midi, raw = Path(folder, "tune.mid"), Path(folder, "tune.raw")
        mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(midi)
        options = f"-niq -R0 -C0 -r{RATE} -Traw -Ofloat -o synth.dynamic-sample-loading=1 -F"
        command = ["fluidsynth", *options.split(), raw, SOUND_FONTS / font, midi]
        subprocess.run(command, check=True, capture_output=True)
        sound = np.fromfile(raw, np.float32).reshape(-1, 2).mean(axis=1)
    return sound[: int((played.stops[-1] + 0.4) * RATE)]


def in_a_room(sound, random, *, echo, seconds, noise):
    """`echo` and `noise` are in dB against the sound, and the echo falls by 60 dB in `seconds`."""
    sound, size = sound / sound.std(), int(seconds * RATE)
    room = random.standard_normal(size) * 10 ** (-3 * np.arange(size) / size)
    room[: RATE // 100] = 0
    room *= 10 ** (echo / 20) / np.linalg.norm(room)
    hiss = signal.lfilter([1], [1, -random.uniform(0, 0.97)], random.standard_normal(len(sound)))
    sound = sound + signal.oaconvolve(sound, room)[: len(sound)]
    return (0.05 * (sound + hiss / hiss.std() * 10 ** (noise / 20))).astype(np.float32)
