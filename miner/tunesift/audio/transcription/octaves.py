"""Mending notes that were tracked in the wrong octave, as a flute's upper ones often are."""

import numpy as np

from tunesift.model.arrays import Floats

_OCTAVES = np.array([0, 12, -12])
_HOLLOW = -11  # dB of odd harmonics, below which the octave above is likelier.
# In nats: for another octave than was tracked, and for each semitone of a leap beyond the usual.
_SHIFT, _LEAP, _USUAL_LEAP = 6.0, 0.35, 5


def in_their_octaves(pitches: Floats, oddness: Floats) -> Floats:
    """The likeliest octaves, given the harmonics and that far leaps are rare."""
    candidates = pitches[:, None] + _OCTAVES
    raising = np.clip((oddness - _HOLLOW) / 3, -3, _SHIFT)
    costs = np.column_stack([np.zeros(len(pitches)), raising, np.full(len(pitches), _SHIFT)])
    sources = np.zeros(costs.shape, np.int64)
    for note in range(1, len(pitches)):
        leaps = np.abs(candidates[note, :, None] - candidates[note - 1])
        options = costs[note - 1] + _LEAP * np.maximum(leaps - _USUAL_LEAP, 0)
        sources[note] = options.argmin(axis=1)
        costs[note] += options.min(axis=1)
    chosen = costs.argmin(axis=1)
    for note in range(len(pitches) - 1, 0, -1):
        chosen[note - 1] = sources[note, chosen[note]]
    return np.asarray(pitches + _OCTAVES[chosen])
