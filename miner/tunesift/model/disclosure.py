"""What a report or an export gives away, and what it holds back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# What `keep` takes besides the names of dimensions and fields.
ALL, IDS, LYRICS = "all", "ids", "lyrics"


@dataclass
class Disclosure:
    """`classes` lists what is published by name in each dimension, the largest class first, and
    `numbered` how many of its classes have a number in their place. `renamed` counts the items
    whose id or title had private words, and the fields `with_paths` held a local path. A deposit
    has `stand_ins` for some private things. `unread` counts the entries that could not be read, if
    that is known. A collection with the placeholder base is published under its `own_base`."""

    tunes: int = 0
    recordings: int = 0
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    fields: Sequence[str] = ()
    bounds: Sequence[str] = ()
    numbered: Mapping[str, int] = field(default_factory=dict)
    renamed: int = 0
    with_lyrics: int = 0
    lyrics_left_out: int = 0
    dimensions_left_out: Sequence[str] = ()
    header_left_out: Sequence[str] = ()
    sheet_left_out: Sequence[str] = ()
    with_paths: Sequence[str] = ()
    absent: Sequence[str] = ()
    stand_ins: Sequence[str] = ()
    unread: int | None = None
    has_removed: bool = False
    own_base: str = ""
