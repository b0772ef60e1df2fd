"""One way to read typed notes."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from tunesift.model.melody.examples import note_name, without_octave
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import natural_pitch, signature_alterations
from tunesift.prose.words import counted

INTERVALS, MIDI, ABC, KERN = "intervals in semitones", "MIDI numbers", "ABC", "kern"
NAMES, OCTAVES, TURKISH = "note names", "note names with octaves", "Turkish notes"
_SIGNATURES = 1, 2, -1, 3, -2, -3, 4, -4, 5, -5  # Commonest first.
_SHOWN = 24


class TypedReading(NamedTuple):
    """Typed notes, read one way. Only ABC and kern give a `melody`. If it `lacks_key`, a signature
    may have been left out."""

    way: str
    fragment: Fragment
    steps: tuple[int, ...] = ()
    melody: Melody | None = None
    lacks_key: bool = False

    @property
    def intervals(self) -> list[float]:
        """The semitones from note to note. Without octaves: the smallest, and a tritone down."""
        found = [after - before for before, after in pairwise(self.fragment.pitches)]
        return found if self.fragment.has_octaves else [(own + 6) % 12 - 6 for own in found]

    def as_melody(self) -> Melody:
        """The melody that was typed, or else its pitches in notes of one length."""
        exact, count = self.fragment.pitches, len(self.fragment.pitches)
        pitches = tuple(map(round, exact))
        cents = tuple(round(100 * (own - round(own))) for own in exact)
        own = Melody(
            pitches, tuple(range(count)), (1,) * count, 1, cents=cents if any(cents) else ()
        )
        return self.melody or own

    def with_nearest_octaves(self) -> "TypedReading":
        written = self.fragment.pitches
        pitches = tuple(accumulate(self.intervals, initial=written[0]))
        moves = zip(self.steps, pitches, written, strict=True)
        steps = tuple(step + 7 * round(new - old) // 12 for step, new, old in moves)
        return self._replace(fragment=Fragment(pitches), steps=steps)

    def without_octaves(self) -> "TypedReading":
        return self._replace(fragment=self.fragment._replace(has_octaves=False))

    def in_other_keys(self) -> Iterator["TypedReading"]:
        """Each different melody that a key signature would give, since people leave those out."""
        given = self.fragment.pitches
        seen = {tuple(pitch - given[0] for pitch in given)}
        for signature in _SIGNATURES if self.lacks_key else ():
            changes = signature_alterations(signature)
            pitches = tuple(
                pitch + changes[step % 7] if pitch == natural_pitch(step) else pitch
                for pitch, step in zip(given, self.steps, strict=True)
            )
            if (shape := tuple(pitch - pitches[0] for pitch in pitches)) not in seen:
                seen.add(shape)
                signs = counted(abs(signature), "sharp" if signature > 0 else "flat")
                fragment = self.fragment._replace(pitches=pitches)
                yield TypedReading(f"{self.way} with {signs}", fragment, self.steps)

    def __str__(self) -> str:
        pitches, _, has_octaves = self.fragment
        if self.way == INTERVALS:
            words = [f"{round(own, 2):+g}" if own else "0" for own in self.intervals]
        else:
            steps, grid = self.steps or [None] * len(pitches), self.as_melody().tuning.grid
            words = [note_name(*own, grid) for own in zip(pitches, steps, strict=True)]
        if not has_octaves:
            words = list(map(without_octave, words))
        shown = " ".join(words[:_SHOWN]) + (" …" if words[_SHOWN:] else "")
        return f"{shown} ({self.way}{'' if has_octaves else ', in any octave'})"
