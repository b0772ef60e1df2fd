"""Standard MIDI files of types 0 and 1."""

from tunesift.readers.midi.melody import read_midi

__all__ = ["read_midi"]
