"""A tune: its melody, where it came from, and what its file and its sheet say of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tunesift.music.melody import Melody

Fields = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Tune:
    """`number` is the file's own name for the tune, such as ABC's `X:`; `id` is tunesift's.

    `source` is the file's format. An old knowledge base may lack whether a melody is off the beat;
    then its timing `is_unchecked`.
    """

    title: str
    melody: Melody
    header: Fields = field(default_factory=dict)
    sheet: Fields = field(default_factory=dict)
    number: str = ""
    file: str = ""
    line: int | None = None
    id: str = ""
    source: str = ""
    is_unchecked: bool = False

    @property
    def content(self) -> Melody:
        return self.melody
