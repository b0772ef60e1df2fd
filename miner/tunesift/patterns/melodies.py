"""What several analyses compute from a collection's melodies. The collection remembers each."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b, sha256
from typing import NamedTuple

from tunesift.model.collection import TuneCollection
from tunesift.model.melody.melody import Melody
from tunesift.patterns.alignment.similarity import interval_text, unrepeated_text


class Profile(NamedTuple):
    """`text` and `unrepeated` are the forms in which a melody is compared. The `lot` is drawn from
    its notes, since names follow labels and change when files are moved."""

    text: str
    unrepeated: str
    notes: int
    lot: bytes
    has_marked_phrases: bool


def _profile(tune: str, melody: Melody) -> Profile:
    texts = f"{melody.pitches}{melody.lengths}", tune
    lot = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return Profile(
        interval_text(melody), unrepeated_text(melody), len(melody), lot, melody.has_marked_phrases
    )


def profiles(collection: TuneCollection) -> Mapping[str, Profile]:
    return collection.derived(
        "profiles", lambda: {t: _profile(t, melody) for t, melody in collection.melodies.items()}
    )


def texts_of(collection: TuneCollection, tunes: Iterable[str]) -> list[str]:
    known = profiles(collection)
    return [known[tune].text for tune in tunes]


def families_among(collection: TuneCollection, tunes: Iterable[str]) -> dict[str, int]:
    """Each tune's family among these tunes alone."""
    ids = sorted(tunes)

    def grouped() -> list[int]:
        from tunesift.patterns.alignment.families import families

        own = list(map(profiles(collection).__getitem__, ids))
        numbers: list[int] = families([p.text for p in own], [p.unrepeated for p in own]).tolist()
        return numbers

    name = f"families-{sha256(' '.join(ids).encode()).hexdigest()[:24]}"
    return dict(zip(ids, collection.derived(name, grouped), strict=True))
