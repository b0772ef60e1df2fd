"""A dimension's classes and their tunes, and walking its hierarchy."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

from tunesift.model.labels.natural_order import in_natural_order


@dataclass(frozen=True, slots=True)
class TuneClass:
    """A class of a dimension. `ancestors` are the positions of all classes that strictly contain
    this one. A class that a user has defined is no label."""

    iri: str
    label: str
    ancestors: frozenset[int] = frozenset()
    is_label: bool = True


@dataclass(frozen=True, slots=True)
class Dimension:
    """A hierarchy of classes. `members` has each labelled tune's id, and the positions of all
    the classes that it is in."""

    name: str
    classes: tuple[TuneClass, ...]
    members: Mapping[str, frozenset[int]]


def class_sizes(dimension: Dimension) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for classes, tunes in Counter(dimension.members.values()).items():
        sizes.update(dict.fromkeys(classes, tunes))
    return sizes


def tree_order(dimension: Dimension) -> Iterator[tuple[int, int]]:
    """Each class's position and depth, largest first among siblings that have no natural order.

    A class with several parents comes under each, and its children under the first only.
    """
    classes, sizes = dimension.classes, class_sizes(dimension)
    children: dict[int | None, list[int]] = defaultdict(list)
    for number in sorted(
        range(len(classes)), key=lambda n: (sizes[n], classes[n].label), reverse=True
    ):
        above = classes[number].ancestors
        for parent in above.difference(*(classes[a].ancestors for a in above)) or [None]:
            children[parent].append(number)
    for parent, below in children.items():
        children[parent] = in_natural_order(below, lambda number: classes[number].label)
    waiting = [(number, 0) for number in reversed(children[None])]
    while waiting:
        number, depth = waiting.pop()
        yield number, depth
        waiting += [(child, depth + 1) for child in reversed(children.pop(number, []))]


def restricted(dimension: Dimension, iris: Container[str]) -> Dimension:
    """The dimension with these classes only."""
    kept = {old: c for old, c in enumerate(dimension.classes) if c.iri in iris}
    new = {old: place for place, old in enumerate(kept)}

    @cache
    def renumbered(classes: frozenset[int]) -> frozenset[int]:
        return frozenset(new[old] for old in classes if old in new)

    return Dimension(
        dimension.name,
        tuple(replace(c, ancestors=renumbered(c.ancestors)) for c in kept.values()),
        {tune: renumbered(classes) for tune, classes in dimension.members.items()},
    )


def specific_classes(dimension: Dimension, member: str) -> frozenset[int]:
    """A tune's or recording's classes, less those that lie above another of them."""
    own = dimension.members.get(member, frozenset())
    return own.difference(*(dimension.classes[number].ancestors for number in own))


def specific_labels(dimension: Dimension, member: str) -> list[str]:
    return sorted(dimension.classes[n].label for n in specific_classes(dimension, member))
