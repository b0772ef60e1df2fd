"""Ids for new tunes, and which stored tune a tune that is read again is."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from tunesift.music.names import first_free, slug
from tunesift.music.recording import Item, SomeItem
from tunesift.music.tune import Tune

# From the surest sign of being the same tune to the least. A number alone is no sign, since
# books are renumbered.
_SAMENESS: tuple[Callable[[Item], Hashable], ...] = (
    lambda tune: (tune.number, tune.title, tune.content),
    lambda tune: (tune.title, tune.content),
    lambda tune: (tune.number, tune.content),
    lambda tune: (tune.number, tune.title),
    lambda tune: tune.melody.pitches if isinstance(tune, Tune) else tune.content,
    lambda tune: tune.title,
)


def with_stored_ids(tunes: Sequence[Item], stored: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """One file's tunes, with the ids of those stored before; and the stored ones not met again."""
    result = list(tunes)
    left = {tune.id: tune for tune in stored}
    for sameness in _SAMENESS if stored else ():
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for tune in reversed(left.values()):
            waiting[sameness(tune)].append(tune.id)
        for place, tune in enumerate(result):
            if not tune.id and (ids := waiting.get(sameness(tune))):
                result[place] = replace(tune, id=left.pop(ids.pop()).id)
    return result, list(left.values())


def with_new_ids(
    tunes: Sequence[SomeItem], is_taken: Callable[[str], bool], given: set[str]
) -> Iterator[SomeItem]:
    """Name each of one file's tunes that has no id. `given` gathers the new ids."""
    for position, tune in enumerate(tunes, 1):
        if not tune.id:
            file = PurePath(tune.file)
            plain = slug(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", file.stem))
            if len(tunes) > 1:
                plain += f"-{slug(tune.number or str(position))}"
            if len(tunes) > 1 and plain in given:
                wishes = [plain, f"{plain}-{slug(tune.title)}", f"{plain}-{position}"]
            else:
                wishes = [plain, f"{slug(file.parent.name or file.suffix)}-{plain}"]
            tune = replace(
                tune, id=first_free(wishes, lambda name: name in given or is_taken(name))
            )
            given.add(tune.id)
        yield tune
