"""Written pitches that lie between the keys of a piano, as MIDI numbers with cents."""

from collections.abc import Sequence
from math import ceil, floor

from tunesift.model.melody.pitch import natural_pitch
from tunesift.model.melody.tuning import COMMA, turkish_pitch

# The commas that the usual signs stand for in Turkish notation, by their semitones.
_TURKISH = {0: 0, 1: 4, -1: -5, 2: 9, -2: -9, 0.5: 1, -0.5: -1}


def _is_in_commas(alteration: float) -> bool:
    return alteration % 0.5 > 1e-6 and abs(alteration / COMMA - round(alteration / COMMA)) < 1e-6


def pitches_and_cents(
    written: Sequence[float], steps: Sequence[int], *, is_turkish: bool
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Each note's nearest semitone and its distance from that. A quarter tone goes to the natural.
    One sign that counts commas shows that all the signs are Turkish, and the fifths pure."""
    if steps:
        signs = {
            (p, step): p - natural_pitch(step) for p, step in {*zip(written, steps, strict=True)}
        }
        if is_turkish or any(map(_is_in_commas, signs.values())):
            commas = {note: _TURKISH.get(own, round(own / COMMA)) for note, own in signs.items()}
            written = [
                turkish_pitch(note[1], commas[note]) for note in zip(written, steps, strict=True)
            ]
    pitches = tuple(
        ceil(pitch - 0.5) if pitch > natural_pitch(step) else floor(pitch + 0.5)
        for pitch, step in zip(written, steps or [0] * len(written), strict=True)
    )
    cents = tuple(round(100 * (own - pitch)) for own, pitch in zip(written, pitches, strict=True))
    return pitches, cents if any(cents) else ()
