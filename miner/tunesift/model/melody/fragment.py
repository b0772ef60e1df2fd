"""A few notes to search for."""

from typing import NamedTuple


class Fragment(NamedTuple):
    """Unless it `has_octaves`, any pitch may lie in another. `onsets` are empty if it has no
    rhythm."""

    pitches: tuple[float, ...]
    onsets: tuple[int, ...] = ()
    has_octaves: bool = True
