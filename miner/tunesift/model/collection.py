"""A collection as the analyses see it, wherever it is stored."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tunesift.errors import InputError, unknown
from tunesift.model.labels.bounds import COLUMN, TEXT, TRAIT, Bound
from tunesift.model.labels.dimension import Dimension, restricted, specific_labels
from tunesift.model.labels.fields import OF_CHANT, OF_MAKAM, dimension_named
from tunesift.model.labels.natural_order import numbers_in
from tunesift.model.labels.numbers import Measure, numbers_or_years
from tunesift.model.melody.lyrics import has_words
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import TraitValues, trait_values
from tunesift.model.melody.viewpoint import Viewpoint

if TYPE_CHECKING:
    from tunesift.model.melody.corpus import FeatureTable

Derived = TypeVar("Derived")
_SUGGESTED = 5


class ListedTune(NamedTuple):
    """A tune without its notes. `source` is its file's format. A deposit has no `file`, but a
    `book` that stands for it, and a `turn` among tunes with the same notes."""

    iri: str
    title: str
    source: str
    file: str
    book: str
    turn: str


class ShownTune(NamedTuple):
    """What a page's list says of a tune."""

    id: str
    iri: str
    title: str
    other_titles: Sequence[str]
    source: str
    metre: str
    key: str
    notes: int


class TuneCollection(ABC):
    """Tunes are given by id."""

    path: Path

    @property
    @abstractmethod
    def dimension_names(self) -> list[str]: ...

    @property
    @abstractmethod
    def musical_dimensions(self) -> list[str]:
        """The names of the dimensions that are made from the music itself, such as its metre."""

    @property
    @abstractmethod
    def ranged_dimensions(self) -> Mapping[str, str]:
        """The dimensions whose classes are ranges of numbers, each with its field."""

    @property
    @abstractmethod
    def field_names(self) -> list[str]:
        """The names of the sheets' columns and the files' header fields."""

    @abstractmethod
    def cells(self, field: str) -> Mapping[str, str]:
        """Each tune's text in a column or header field, if it has any."""

    @abstractmethod
    def stated_to_meet(self, bound: Bound) -> set[str]:
        """The tunes that an export, which may lack their numbers, says meet a bound."""

    @property
    @abstractmethod
    def listing(self) -> Mapping[str, ListedTune]: ...

    @property
    @abstractmethod
    def absent(self) -> Mapping[str, str]:
        """The IRIs of the tunes and recordings that have left their files."""

    @property
    @abstractmethod
    def melodies(self) -> Mapping[str, Melody]: ...

    @property
    @abstractmethod
    def decided_families(self) -> Mapping[str, str]:
        """For the tunes whose family a user has decided, a key that its members share."""

    @abstractmethod
    def dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        """The named dimension, whose members are the tunes, or else the recordings."""

    @abstractmethod
    def derived(self, name: str, derive: Callable[[], Derived]) -> Derived:
        """A value that follows from the ids and melodies alone, and so need be derived once."""

    def of_notes(self, name: str, derive: Callable[[], Derived]) -> Derived:
        """A value that follows from the set of melodies, whatever their ids."""
        return self.derived(name, derive)

    def dimension_name(self, name: str | None) -> str:
        """A dimension's name as it is stored. With no name, it is the mode of chant or the makam,
        or else genre or the first that there is."""
        name = name or [*self._modal_dimensions(), *self.dimension_names, "genre"][0]
        if (known := dimension_named(self.dimension_names, name)) is None:
            raise unknown("dimension", name, self.dimension_names, self.path)
        return known

    def usual_dimensions(self) -> list[str]:
        names = (*self._modal_dimensions(), "genre", "place")
        return [name for name in names if name in self.dimension_names]

    def _modal_dimensions(self) -> list[str]:
        """The dimensions of mode or makam, in a collection that is mostly of chant or makam."""
        names = [name for name in (*OF_CHANT, *OF_MAKAM) if name in self.dimension_names]
        return [name for name in names if name in OF_MAKAM or not self.has_rhythm()]

    def has_rhythm(self) -> bool:
        """Whether at least half of the tunes are written with one."""
        return 2 * self._kinds()["lacks_rhythm"] <= len(self.listing)

    def is_modal(self) -> bool:
        """Whether most tunes are chant or makam."""
        return 2 * self._kinds()["is_modal"] > len(self.listing)

    def _kinds(self) -> Counter[str]:
        names = "lacks_rhythm", "is_modal"
        return self.derived(
            "kinds",
            lambda: Counter(n for m in self.melodies.values() for n in names if getattr(m, n)),
        )

    def label_dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        """A dimension without the classes that a user has defined."""
        dimension = self.dimension(name, recordings=recordings)
        labels = {c.iri for c in dimension.classes if c.is_label}
        return dimension if len(labels) == len(dimension.classes) else restricted(dimension, labels)

    def features(self, viewpoint: Viewpoint) -> "FeatureTable":
        from tunesift.model.melody.corpus import FeatureTable

        return self.derived(
            f"features-{viewpoint.name.replace(' ', '-')}",
            lambda: FeatureTable.of_melodies(self.melodies, viewpoint),
        )

    def tunes_with(self, viewpoints: Iterable[Viewpoint]) -> set[str]:
        """The tunes that have all that these viewpoints need."""
        tables = (self.features(view).rows for view in viewpoints if view.needs)
        return set(self.listing).intersection(*tables)

    def traits(self) -> TraitValues:
        return self.derived("traits", lambda: trait_values(self.melodies))

    def texts(self) -> Mapping[str, str]:
        """The words of each tune that has any."""
        return self.derived(
            "texts", lambda: {t: m.text for t, m in self.melodies.items() if m.text}
        )

    def numbers(self, bound: Bound) -> Measure:
        """The numbers that a bound is on."""
        if bound.on == TRAIT:
            values = self.traits()[bound.name].items()
            return Measure({t: own for t, own in values if not isinstance(own, str)}, {}, "")
        if bound.on == COLUMN:
            return numbers_or_years(self.cells(bound.name))
        dimension = self.label_dimension(bound.name)
        labels = {t: "; ".join(specific_labels(dimension, t)) for t in dimension.members}
        if (measure := numbers_or_years(labels)).values:
            return measure
        named = numbers_in(labels)
        return Measure(named, {t: own for t, own in labels.items() if t not in named}, "")

    def tunes_meeting(self, bound: Bound) -> set[str]:
        if bound.on == TEXT:
            having = {tune for tune, text in self.texts().items() if has_words(text, bound.name)}
            return having or self.stated_to_meet(bound)
        is_known = bound.on == TRAIT or (bound.on == COLUMN and bound.name in self.field_names)
        if not is_known and (stated := self.stated_to_meet(bound)):
            return stated
        return {tune for tune, number in self.numbers(bound).values.items() if bound.holds(number)}

    def tune_id(self, name: str, *, loosely: bool = False) -> str:
        """The id of the tune that has this id, IRI or title. `loosely`, a part of the title will
        do, or one with a slip, if it fits no other."""
        iris = {tune: listed.iri for tune, listed in self.listing.items()}
        return self._id_among(iris, name, lambda tune: self.listing[tune].title, loosely=loosely)

    def _id_among(
        self,
        iris: Mapping[str, str],
        name: str,
        title_of: Callable[[str], str] | None,
        *,
        loosely: bool = False,
    ) -> str:
        wanted = name.strip().lower()
        if wanted not in iris:
            wanted = next((item for item, iri in iris.items() if iri.lower() == wanted), wanted)
        if wanted in iris:
            return wanted
        from tunesift.model.titles import nearly_titled, titled

        titles = {item: title_of(item) for item in iris} if title_of else {}
        if (found := titled(titles, name))[1:]:
            raise InputError(f"several tunes have that title; give one of {', '.join(found)}")
        if not found and wanted in self.absent:
            raise InputError(f"{wanted} has left its file; add the file that has it now", self.path)
        near = found or nearly_titled(titles, name)
        if found or (loosely and len(near) == 1):
            return near[0]
        if near:
            some = " or ".join(f"{item} ({titles[item]})" for item in near[:_SUGGESTED])
            more = f", or one of {len(near) - _SUGGESTED:,} more" if near[_SUGGESTED:] else ""
            raise InputError(f"there is no tune {name!r}; did you mean {some}{more}?", self.path)
        raise unknown("tune with the id", name, iris, self.path)
