"""What a test needs to know of each melody. The collection remembers it."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from tunesift.model.collection import TuneCollection
from tunesift.model.melody.melody import Melody
from tunesift.patterns.alignment.texts import unrepeated_text


class Profile(NamedTuple):
    """`lengths` are in notes, as played and without repeats. The `lot` is drawn from its notes,
    since names follow labels and change when files are moved."""

    lengths: tuple[int, int]
    lot: bytes
    has_marked_phrases: bool


def _profile(tune: str, melody: Melody) -> Profile:
    texts = f"{melody.pitches}{melody.lengths}", tune
    lot = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return Profile((len(melody), len(unrepeated_text(melody)) + 1), lot, melody.has_marked_phrases)


def profiles(collection: TuneCollection) -> Mapping[str, Profile]:
    return collection.derived(
        "profiles", lambda: {t: _profile(t, melody) for t, melody in collection.melodies.items()}
    )
