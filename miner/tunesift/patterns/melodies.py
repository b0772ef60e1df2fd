"""What a test needs to know of each melody. The collection remembers it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tunesift.model.collection import TuneCollection
from tunesift.model.melody.melody import Melody
from tunesift.model.names import lot_of
from tunesift.patterns.alignment.texts import unrepeated_text


class Profile(NamedTuple):
    """`lengths` are in notes, as played and without repeats. The `lot` is drawn from its notes,
    since names follow labels and change when files are moved."""

    lengths: tuple[int, int]
    lot: bytes
    has_marked_phrases: bool


def _profile(tune: str, melody: Melody) -> Profile:
    lot = lot_of(f"{melody.pitches}{melody.lengths}") + lot_of(tune)
    return Profile((len(melody), len(unrepeated_text(melody)) + 1), lot, melody.has_marked_phrases)


def profiles(collection: TuneCollection) -> Mapping[str, Profile]:
    return collection.derived(
        "profiles", lambda: {t: _profile(t, melody) for t, melody in collection.melodies.items()}
    )


def lots(collection: TuneCollection, tunes: Iterable[str]) -> dict[str, bytes]:
    """Equal melodies are told apart by their ids or, in a deposit, by the turns that those gave."""
    known, listing = profiles(collection), collection.listing
    return {
        tune: known[tune].lot[:8] + turn.encode()
        if (turn := listing[tune].turn)
        else known[tune].lot
        for tune in tunes
    }
