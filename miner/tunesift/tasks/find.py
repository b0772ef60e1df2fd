"""`find`: where a typed pattern occurs, and how each class stands to it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tunesift.music.finding import Dimension
from tunesift.music.hierarchy import tree_order
from tunesift.music.typed import typed_pattern
from tunesift.music.viewpoints import pattern_text
from tunesift.patterns.matching import starts_of
from tunesift.patterns.tails import log_factorials, lower_tail, upper_tail
from tunesift.tasks.arguments import PathLike, as_names
from tunesift.tasks.melodies import Melodies
from tunesift.tasks.workspace import Workspace


@dataclass(frozen=True)
class Occurrence:
    """`bar` is numbered as written; `note` counts the notes as played, from 1."""

    id: str
    title: str
    bar: int
    note: int


@dataclass(frozen=True)
class ClassCount:
    """`p` is the chance of a count at least this far from `expected`, in its `direction`."""

    dimension: str
    label: str
    in_class: int
    class_size: int
    in_background: int
    background_size: int
    expected: float
    direction: str
    p: float


@dataclass(frozen=True)
class FindResult:
    """`left_out` tunes lack what the viewpoint needs."""

    viewpoint: str
    pattern: str
    example: str
    occurrences: list[Occurrence]
    classes: list[ClassCount]
    left_out: int


def find(
    kb: PathLike,
    pattern: str,
    *,
    viewpoint: str | None = None,
    by: str | Iterable[str] | None = None,
) -> FindResult:
    """Look for a pattern such as `"[+2,+1]"`, `"3:1,1:3"` or `"G4 A4 Bb4"`.

    The p-values suit one hypothesis that was made beforehand: they are not corrected.
    """
    view, wanted = typed_pattern(pattern, viewpoint)
    workspace = Workspace.for_reading(kb)
    features = Melodies(workspace).features(view, workspace.tunes.iris)
    occurrences = []
    for tune_id, sequence in features.items():
        tune = workspace.tunes[tune_id]
        for start in starts_of(wanted, sequence):
            bar = tune.melody.bar_numbers[tune.melody.bar_index(start)]
            occurrences.append(Occurrence(tune_id, tune.title, bar, start + 1))
    having = {occurrence.id for occurrence in occurrences}
    names = as_names(by) or workspace.usual_dimensions() or list(workspace.stores)
    classes = [
        row for name in names for row in _counts(workspace.dimension(name), set(features), having)
    ]
    left_out = len(workspace.tunes.iris) - len(features)
    return FindResult(
        view.name, pattern_text(wanted), view.example(wanted), occurrences, classes, left_out
    )


def _counts(dimension: Dimension, usable: set[str], having: set[str]) -> list[ClassCount]:
    population = usable & dimension.members.keys()
    sizes, counts = (
        Counter(number for tune in tunes for number in dimension.members[tune])
        for tunes in (population, population & having)
    )
    total, support = len(population), len(population & having)
    table = log_factorials(total)
    rows = []
    for number in dict(tree_order(dimension)):
        if size := sizes[number]:
            count, expected = counts[number], support * size / total
            direction, tail = ("fewer", lower_tail) if count < expected else ("more", upper_tail)
            label = dimension.classes[number].label
            figures = count, size, support - count, total - size, expected
            rows.append(
                ClassCount(
                    dimension.name, label, *figures, direction, tail(count, size, support, table)
                )
            )
    return rows
