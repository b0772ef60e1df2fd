"""The motifs of one tune or family."""

from dataclasses import dataclass
from typing import NamedTuple

from tunesift.model.melody.pattern import Pattern

REPEATED, RARE, LACKING = "repeated", "rare", "lacking"
MOTIF_COLUMNS = (
    *("kind", "mark", "viewpoint", "at", "pattern", "words", "example", "occurrences"),
    *(
        "background_rate",
        "in_background",
        "background_size",
        "collection_rate",
        "against",
        "places",
    ),
)


class Place(NamedTuple):
    """An occurrence. `bar` is numbered as written, or None; `notes` count as played, from 0."""

    id: str
    bar: int | None
    notes: range


@dataclass(frozen=True)
class TuneMotif:
    """A motif that is `REPEATED` in the tunes, `RARE` outside them, or `LACKING` in them. `mark`
    stands under its notes in a score. It is in `in_background` of the `background_size` tunes that
    they are set `against`, and in the `collection_rate` of all other tunes."""

    kind: str
    mark: str
    motif: Pattern
    example: str
    places: tuple[Place, ...]
    against: str
    in_background: int
    background_size: int
    collection_rate: float | None

    @property
    def viewpoint(self) -> str:
        return self.motif.view.bare_name

    @property
    def at(self) -> str | None:
        return self.motif.at or None

    @property
    def pattern(self) -> str:
        return self.motif.text

    @property
    def words(self) -> str:
        return self.motif.words

    @property
    def occurrences(self) -> int:
        return len(self.places)

    @property
    def background_rate(self) -> float | None:
        return self.in_background / self.background_size if self.background_size else None

    def as_record(self) -> dict[str, object]:
        places = [
            {"id": own.id, "bar": own.bar, "note": own.notes.start + 1} for own in self.places
        ]
        return {name: getattr(self, name) for name in MOTIF_COLUMNS} | {"places": places}
