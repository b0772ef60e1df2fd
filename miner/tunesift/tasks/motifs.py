"""`motifs`: what one tune or family is built from, what is rare in it, and what it lacks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np

from tunesift.errors import InputError, UsageError
from tunesift.ingest.source_checks import checked_collection
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.selection import class_named
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.own_forms import form_of
from tunesift.model.melody.pattern import Pattern
from tunesift.model.results.tune_motifs import (
    LACKING,
    MOTIF_COLUMNS,
    RARE,
    REPEATED,
    Place,
    TuneMotif,
)
from tunesift.patterns.alignment.texts import unrepeated_notes
from tunesift.patterns.kinship import counted_once, families_of
from tunesift.patterns.melodies import profiles
from tunesift.patterns.mining.variants import own_forms
from tunesift.patterns.single.repeated import repeated_motifs
from tunesift.patterns.single.unusual import FEWEST_COMPARED, lacking_motifs, rare_motifs
from tunesift.support.arguments import PathLike
from tunesift.support.atomic import replace_file
from tunesift.support.tables import dataframe

COLLECTION = "the collection"
_FAMILY = "family_"
_MOST_MEMBERS = 60


@dataclass(frozen=True)
class MotifsResult:
    """The `motifs` of some `tunes`, whose titles are by id. They were set `against` a class, or the
    collection, in which `compared` tunes of other families were counted."""

    tunes: Mapping[str, str]
    against: str
    compared: int
    motifs: list[TuneMotif]
    _melodies: Mapping[str, Melody] = field(repr=False, compare=False)

    @property
    def is_compared(self) -> bool:
        """Whether there were tunes enough to tell what is rare or lacking."""
        return self.compared >= FEWEST_COMPARED

    def as_records(self) -> list[dict[str, object]]:
        return [motif.as_record() for motif in self.motifs]

    def to_dataframe(self) -> Any:
        return dataframe(self.as_records(), MOTIF_COLUMNS)

    def svg(self, tune: str | None = None) -> str:
        """The score of one of the tunes, or of the first, with each motif's mark under its
        notes."""
        from tunesift.pages.tune_motifs import marked_svg

        tune = tune or next(iter(self.tunes))
        return marked_svg(self._melodies[tune], tune, self.motifs)

    def _repr_html_(self) -> str:
        from tunesift.pages.notebook import tune_motifs_html

        return tune_motifs_html(self.motifs, self.svg())


def motifs(
    kb: PathLike,
    tune: str,
    *,
    against: str | None = None,
    family: bool = False,
    score: PathLike | None = None,
) -> MotifsResult:
    """Find the few motifs that a stored tune is built from, those of its motifs that are rare, and
    those that it lacks although such tunes nearly always have them. Nothing is stored.

    `tune` is an id or a title. With `family`, the motifs are those that its family shares.
    `against` is a class, as in `"genre=Reel"`, or `"all"`. By default it is the narrowest of the
    tune's own classes that is large enough. `score` names an SVG file for the marked score.

        tunesift.motifs("kb.ttl", "empress-clog", against="genre=Reel").to_dataframe()
    """
    if score is not None and Path(score).suffix.lower() != ".svg":
        raise UsageError(f"the score is written as SVG; name it {Path(score).stem}.svg")
    collection = checked_collection(kb)
    named = tune.rpartition("#")[2].lstrip(":")
    is_family = named.startswith(_FAMILY) and named.removeprefix(_FAMILY) in collection.listing
    tunes = [collection.tune_id(named.removeprefix(_FAMILY) if is_family else tune, loosely=True)]
    if family or is_family:
        tunes = [*dict.fromkeys([*tunes, *families_of(collection).relatives_of(tunes[0])])]
        if not tunes[1:]:
            raise InputError(
                f"{tunes[0]} has no relatives; ask for the tune alone", collection.path
            )
    melodies = {own: collection.melodies[own] for own in tunes[:_MOST_MEMBERS]}
    comparison = _Comparison(collection, melodies, against)
    titles = {own: collection.listing[own].title for own in melodies}
    result = MotifsResult(
        titles, comparison.name, len(comparison.counted), [*comparison.motifs()], melodies
    )
    if score is not None:
        replace_file(Path(score), result.svg().encode())
    return result


class _Comparison:
    """Some tunes beside the others. Their own family is left out, and each other family is counted
    once in deciding what is unusual. The rates are of all tunes."""

    def __init__(
        self, collection: TuneCollection, melodies: Mapping[str, Melody], against: str | None
    ) -> None:
        self._collection, self._melodies = collection, melodies
        self._family = counted_once(collection)
        own = {self._family[tune] for tune in melodies}
        self._others = [tune for tune in collection.listing if self._family[tune] not in own]
        self.name, inside = self._class(against)
        self._inside = np.array([tune in inside for tune in self._others], np.bool_)
        self.counted = self._once([tune for tune in self._others if tune in inside])
        self._matcher = Matcher(self._others, collection.features)

    def _once(self, tunes: Sequence[str]) -> list[str]:
        known = profiles(self._collection)
        by_lot = sorted(tunes, key=lambda tune: known[tune].lot, reverse=True)
        return sorted({self._family[tune]: tune for tune in by_lot}.values())

    def _class(self, against: str | None) -> tuple[str, set[str]]:
        collection = self._collection
        if against is not None and against.strip().lower() not in ("all", "collection"):
            return class_named(collection, against)
        for name in () if against else collection.usual_dimensions() or collection.dimension_names:
            dimension = collection.label_dimension(name)
            shared = frozenset.intersection(
                *(dimension.members.get(t, frozenset()) for t in self._melodies)
            )
            classes = {
                n: {t for t in self._others if n in dimension.members.get(t, ())} for n in shared
            }
            for number in sorted(
                shared, key=lambda n: (len(classes[n]), -len(dimension.classes[n].ancestors))
            ):
                if len({self._family[tune] for tune in classes[number]}) >= FEWEST_COMPARED:
                    return dimension.classes[number].label, classes[number]
        return COLLECTION, {*self._others}

    def motifs(self) -> Iterator[TuneMotif]:
        melodies, features = self._melodies, self._collection.features
        for mark, (motif, places) in zip(ascii_lowercase, repeated_motifs(melodies), strict=False):
            yield self._described(REPEATED, mark, motif, places)
        written = {tune: {*unrepeated_notes(melody)} for tune, melody in melodies.items()}
        for number, motif in enumerate(rare_motifs(melodies, self.counted, features), 1):
            found = Matcher.of_melodies(melodies).occurrences(motif).items()
            every = [(tune, start) for tune, starts in found for start in starts]
            once = [
                (t, s)
                for t, s in every
                if not written[t].isdisjoint(motif.notes(melodies[t], s)[1:])
            ]
            yield self._described(RARE, str(number), motif, once or every[:1])
        for motif in lacking_motifs([*melodies], self.counted, features):
            yield self._described(LACKING, "", motif, [])

    def _described(
        self, kind: str, mark: str, motif: Pattern, starts: Sequence[tuple[str, int]]
    ) -> TuneMotif:
        melodies, inside = self._melodies, self._inside
        seen, has = (
            self._matcher.seeing(motif.views),
            self._matcher.having([motif]).toarray()[0] > 0,
        )
        if starts:
            example = form_of(motif, melodies[starts[0][0]], starts[0][1])
        else:
            (example,) = own_forms(self._collection, self._others, [(motif, inside)])
        places = (
            Place(t, melodies[t].bar_number(s), motif.notes(melodies[t], s)) for t, s in starts
        )
        return TuneMotif(
            *(kind, mark, motif, example.text, tuple(places), self.name),
            in_background=int((has & inside).sum()),
            background_size=int((seen & inside).sum()),
            collection_rate=float(has.sum() / seen.sum()) if seen.any() else None,
        )
