"""How often a classifier is right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from tunesift.support.tables import dataframe_of

Confusion = dict[str, dict[str, int]]
Members = dict[str, dict[str, list[str]]]  # The ids that a confusion matrix counts.
_Z = 1.959964


@dataclass(frozen=True)
class Evaluation:
    """`confusion[label][predicted]` counts tunes or recordings; `folds` gives each one's fold.
    `interval` is Wilson's at 95%, and `baseline` the largest class's share. `weighted_f` is the
    mean of the classes' F scores, each weighted by its size."""

    dimension: str
    tested: int
    accuracy: float
    interval: tuple[float, float]
    baseline: float
    confusion: Confusion
    method: str
    folds: Mapping[str, int] = field(default_factory=dict)
    weighted_f: float = 0

    @classmethod
    def of(cls, dimension: str, confusion: Confusion, method: str) -> "Evaluation":
        sizes = [sum(row.values()) for row in confusion.values()]
        total = sum(sizes)
        right = sum(row.get(label, 0) for label, row in confusion.items())
        centre = (right + _Z**2 / 2) / (total + _Z**2)
        reach = _Z * sqrt(right * (total - right) / total + _Z**2 / 4) / (total + _Z**2)
        interval = max(centre - reach, 0.0), min(centre + reach, 1.0)
        named = {label: sum(row.get(label, 0) for row in confusion.values()) for label in confusion}
        scores = (
            size * 2 * row.get(label, 0) / max(size + named[label], 1)
            for size, (label, row) in zip(sizes, confusion.items(), strict=True)
        )
        figures = right / total, interval, max(sizes) / total
        return cls(dimension, total, *figures, confusion, method, weighted_f=sum(scores) / total)

    def to_dataframe(self) -> Any:
        """One row."""
        return dataframe_of(Evaluation, [self])
