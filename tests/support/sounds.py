"""Made-up music in a few styles, and librosa's way to the paper's features."""

import librosa
import numpy as np
import soundfile
from scipy import signal

from tunesift.audio.signal import frames
from tunesift.audio.signal.frames import RATE

# Notes a second, seconds to fade, and how fast the overtones weaken.
STYLES = {"Air": (1.5, 1.5, 2.5), "Reel": (7, 0.15, 0.7), "March": (3, 0.4, 1.4)}


def music(style, seed, seconds=6, root=60):
    random = np.random.default_rng(seed)
    pace, fade, dullness = np.array(STYLES[style]) * random.uniform(0.9, 1.1, 3)
    time = np.arange(int(RATE / pace))[:, None] / RATE
    overtones = np.arange(1, 7)
    notes = {
        step: (
            np.sin(2 * np.pi * 440 * 2 ** ((root + step - 69) / 12) * overtones * time)
            / overtones**dullness
        ).sum(axis=1)
        * np.exp(-time[:, 0] / fade)
        for step in (0, 2, 4, 7, 9, 12)
    }
    sound = np.concatenate(
        [notes[step] for step in random.choice(list(notes), int(seconds * pace) + 1)]
    )[: int(seconds * RATE)]
    return (0.15 * sound + 0.001 * random.standard_normal(len(sound))).astype(np.float32)


def write_archive(folder, styles=("Air", "Reel"), count=8):
    """Recordings, two by each artist, and their sheet."""
    folder.mkdir(exist_ok=True)
    rows = ["file,genre,artist"]
    for style in styles:
        for number in range(count):
            soundfile.write(folder / f"{style}{number}.wav", music(style, number), RATE)
            rows.append(f"{style}{number}.wav,{style},{style} band {number // 2}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def librosa_mfcc(samples):
    """librosa centres the window in the longer FFT frame, so the sound is shifted to match."""
    margin = (frames.FFT_SIZE - frames.FRAME) // 2
    mel = librosa.feature.melspectrogram(
        y=np.pad(emphasised(samples), margin),
        sr=RATE,
        n_fft=frames.FFT_SIZE,
        win_length=frames.FRAME,
        hop_length=frames.HOP,
        window="hamming",
        center=False,
        n_mels=frames.MELS,
        fmax=frames.HIGHEST_HZ,
    )
    return librosa.feature.mfcc(
        S=librosa.power_to_db(mel + frames.LOG_FLOOR, top_db=None), n_mfcc=frames.CEPSTRA
    ).T


def emphasised(samples):
    return librosa.effects.preemphasis(samples, coef=frames.PRE_EMPHASIS, zi=0)


def windowed(samples):
    framed = librosa.util.frame(
        emphasised(samples), frame_length=frames.FRAME, hop_length=frames.HOP, axis=0
    )
    return framed * signal.get_window("hamming", frames.FRAME).astype(np.float32)


def librosa_features(samples):
    framed = windowed(samples)
    layout = {"frame_length": frames.FRAME, "hop_length": frames.HOP, "center": False}
    return (
        librosa_mfcc(samples),
        frames.lpc_cepstrum(librosa.lpc(framed, order=frames.LPC_ORDER)),
        librosa.feature.rms(y=samples, **layout),
        np.abs(framed).mean(axis=1),
        librosa.feature.zero_crossing_rate(samples, threshold=0.02, **layout),
    )
