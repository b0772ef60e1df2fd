"""A recording: its features, where it came from, and what its tags and its sheet say of it."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tunesift.model.origin import Copy, Fields, SheetRow
from tunesift.model.tune import Tune


class Section(NamedTuple):
    """Sections that repeat share a label. `start` is in seconds."""

    label: str
    start: float


@dataclass(frozen=True, slots=True)
class Recording:
    """Recordings can be compared if they have the same `feature_names`. `number` names a row of a
    feature table. `speech_odds` is the log of the odds, by its intonation, that it is speech."""

    title: str
    feature_names: tuple[str, ...]
    features: tuple[float, ...]
    seconds: float | None = None
    form: tuple[Section, ...] = ()
    speech_odds: float | None = None
    header: Fields = field(default_factory=dict)
    sheet: Fields = field(default_factory=dict)
    number: str = ""
    file: str = ""
    id: str = ""
    file_digest: str = ""
    copies: tuple[Copy, ...] = ()
    rows: tuple[SheetRow, ...] = ()

    @property
    def content(self) -> tuple[float, ...]:
        return self.features

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.features).encode()).hexdigest()[:12]

    def feature(self, name: str) -> float | None:
        return self.features[self.feature_names.index(name)] if name in self.feature_names else None


Item = Tune | Recording
SomeItem = TypeVar("SomeItem", bound=Item)
