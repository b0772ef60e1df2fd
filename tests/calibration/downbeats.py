"""Fits the weights by which a MIDI tune's downbeat is found, and writes them into the package.

They are fitted to notation from music21's corpus, none of which is measured as MIDI.
"""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from support import collections
from tunesift.readers.bar_lengths import uneven_bar
from tunesift.readers.midi import downbeat, downbeat_weights
from tunesift.readers.score import QUARTER, WHOLE

# Every so-manyth tune, so that songs and dances weigh alike.
STRIDES = {"essenFolksong": 2, "ryansMammoth": 1, "oneills1850": 1, "airdsAirs": 1}


def examples():
    """The cues of each possible upbeat, and which is the written one."""
    for name, stride in STRIDES.items():
        for tune in collections.read(None, name).tunes[::stride]:
            melody = tune.melody
            if len(melody.metres) != 1 or not melody.metre or uneven_bar(melody):
                continue
            tick, first = QUARTER // melody.ticks_per_quarter, melody.onsets[0]
            columns = zip(melody.onsets, melody.lengths, melody.pitches, strict=True)
            notes = [downbeat.Note((on - first) * tick, n * tick, p) for on, n, p in columns]
            bar = WHOLE * melody.metre.beats // melody.metre.unit
            upbeat = (melody.downbeats()[0] - first) * tick % bar
            cues = downbeat.cues(notes, melody.metre)
            if upbeat in cues:
                yield list(cues.values()), list(cues).index(upbeat)


def fitted(found):
    rows = np.array([row for own, _ in found for row in own], float)
    sizes = [len(own) for own, _ in found]
    firsts = np.cumsum([0, *sizes[:-1]])
    right = firsts + [place for _, place in found]

    def loss(weights):
        scores = rows @ weights
        totals = np.logaddexp.reduceat(scores, firsts)
        chances = np.exp(scores - np.repeat(totals, sizes))
        gradient = chances @ rows - rows[right].sum(axis=0) + weights
        return totals.sum() - scores[right].sum() + weights @ weights / 2, gradient

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    found = list(examples())
    texts = [f"{weight:.2f}," for weight in fitted(found)]
    lines = "".join(f"    {' '.join(texts[n : n + 12])}\n" for n in range(0, len(texts), 12))
    Path(downbeat_weights.__file__).write_text(
        '"""Written by `tests/calibration/downbeats.py`, in the order of `downbeat.cues`."""\n\n'
        f"WEIGHTS = (\n{lines})  # fmt: skip\n"
    )
    print(f"Fitted to {len(found):,} tunes")
