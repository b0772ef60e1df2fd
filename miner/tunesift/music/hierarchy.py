"""Walking a dimension's hierarchy."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tunesift.music.finding import Dimension


def class_sizes(dimension: Dimension) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for classes, tunes in Counter(dimension.members.values()).items():
        sizes.update(dict.fromkeys(classes, tunes))
    return sizes


def tree_order(dimension: Dimension) -> Iterator[tuple[int, int]]:
    """Each class's position and depth, largest first among siblings.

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
    waiting = [(number, 0) for number in reversed(children[None])]
    while waiting:
        number, depth = waiting.pop()
        yield number, depth
        waiting += [(child, depth + 1) for child in reversed(children.pop(number, []))]
