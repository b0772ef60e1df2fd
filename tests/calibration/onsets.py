"""Rebuilds `miner/tunesift/audio/transcription/onsets.npz`, from synthesised sound alone.

Needs torch, and Debian's fluidsynth and timgm6mb-soundfont. The tunes are Essen's and O'Neill's.
"""

from pathlib import Path

import numpy as np
import soxr
import torch
from joblib import Parallel, delayed

import tunesift
from support.performing import RATE, blown, in_a_room, rendered, sung, timed, wander
from tunesift.audio.transcription.network import STRIDES, cues_of
from tunesift.audio.transcription.track import FRAME, track_of
from tunesift.tasks.demo import corpus_folder

TARGET = Path(__file__).parents[2] / "miner/tunesift/audio/transcription/onsets.npz"
CLIPS, SECONDS, WIDTH, STEPS, CUT = 1400, 12, 32, 5000, 256
PROGRAMS = (0, 15, 20, 21, 22, 23, 24, 25, 40, 41, 46, 56, 65, 68, 71, 72, 73, 74, 75, 78, 105, 110)


def example(melody, seed):
    """Even seeds are sung. Returns each frame's cues, and then the four right answers."""
    random = np.random.default_rng(seed)
    is_sung = seed % 2 == 0
    pace = np.exp(random.uniform(*np.log([0.18, 0.7] if is_sung else [0.1, 0.35])))
    first = random.integers(len(melody) // 3)
    starts, stops, pitches = played = timed(
        melody, random, pace=pace, jitter=pace / 12, first=first, seconds=SECONDS
    )
    pitches += random.uniform(*(46, 70) if is_sung else (60, 84)) - np.median(pitches)
    pitches += random.normal(0, 0.2 if is_sung else 0.06, len(pitches))
    pitches += 0.2 * wander(random, len(pitches), 20)
    breathes = (stops - starts > 1.4 * pace) & (random.random(len(starts)) < 0.3)
    stops -= breathes * (stops - starts) * random.uniform(0.25, 0.5, len(starts))
    if seed % 4 == 3:
        sound = rendered(played, random, random.choice(PROGRAMS), "TimGM6mb.sf2")
    else:
        sound = (sung if is_sung else blown)(played, random)
    echo, noise = random.uniform(-28, -6 if is_sung else 0), random.uniform(-45, -12)
    sound = in_a_room(sound, random, echo=echo, seconds=random.uniform(0.2, 1.4), noise=noise)
    if random.random() < 0.25:
        sound = soxr.resample(soxr.resample(sound, RATE, 8000), 8000, RATE)
    track = track_of([sound])
    times = np.arange(len(track.pitch)) * FRAME
    note = np.maximum(np.searchsorted(starts, times, "right") - 1, 0)
    sounding = (times >= starts[0]) & (times < stops[note])
    onset = np.exp(-0.5 * (np.abs(times[:, None] - starts).min(axis=1) / (1.2 * FRAME)) ** 2)
    on_pitch = [
        sounding & (np.abs(own - pitches[note]) < 0.5) for own in (track.pitch, track.fresh_pitch)
    ]
    return np.column_stack([cues_of(track), onset, sounding, *on_pitch]).astype(np.float32)


def examples():
    songs, dances = (
        [tune.melody for tune in tunesift.notes(corpus_folder(name)).tunes if len(tune.melody) > 30]
        for name in ("essenFolksong", "oneills1850")
    )
    random = np.random.default_rng(0)
    chosen = [own[random.integers(len(own))] for own in [songs, dances] * (CLIPS // 2)]
    return np.vstack(Parallel(-1)(delayed(example)(m, n) for n, m in enumerate(chosen)))


def trained(rows):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rows, conv = torch.from_numpy(rows), torch.nn.Conv1d
    entry, leave = conv(rows.shape[1] - 4, WIDTH, 1, bias=False), conv(WIDTH, 4, 1)
    layers = [conv(WIDTH, WIDTH, 3, padding=stride, dilation=stride) for stride in STRIDES]
    optimiser = torch.optim.AdamW(torch.nn.ModuleList([entry, *layers, leave]).parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = rows[torch.randint(len(rows) - CUT, (24, 1)) + torch.arange(CUT)].transpose(1, 2)
        # Real sound is less tidy, so no cue may be trusted exactly.
        cues = batch[:, :-4] * (1 + 0.2 * torch.randn(len(batch), rows.shape[1] - 4, 1))
        state = entry(cues + 0.04 * torch.randn_like(cues))
        for layer in layers:
            state = state + layer(state).relu()
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            leave(state), batch[:, -4:], reduction="none"
        )
        optimiser.zero_grad()
        (losses.mean((0, 2)) @ torch.tensor([1, 0.3, 0.3, 0.2])).backward()
        optimiser.step()
        schedule.step()
    weights = {
        "entry": entry.weight[..., 0].T,
        "taps": torch.stack([layer.weight.permute(2, 1, 0) for layer in layers]),
        "biases": torch.stack([layer.bias for layer in layers]),
        "exit": leave.weight[..., 0].T,
        "exit_bias": leave.bias,
    }
    return {name: own.detach().numpy().astype(np.float16) for name, own in weights.items()}


if __name__ == "__main__":
    np.savez_compressed(TARGET, **trained(examples()))
