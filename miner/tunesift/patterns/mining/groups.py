"""A comparison repeated within each group of a control, such as each place."""

from collections.abc import Iterator
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.labels.dimension import Dimension, specific_labels
from tunesift.model.results.rates import ByGroup, Group
from tunesift.patterns.mining.effects import Tables
from tunesift.patterns.mining.sample import Sample, numbered

_STILL_CLEAR = 0.05


class Compared(NamedTuple):
    """A comparison group by group, with the `p` of the one-sided Cochran–Mantel–Haenszel test over
    all groups."""

    table: ByGroup
    p: float


class Grouping:
    """A group is the tunes that have one set of the control's labels."""

    def __init__(self, control: Dimension, sample: Sample) -> None:
        self._control, self._sample = control.name, sample
        self._of_tune = numbered(map(control.members.get, sample.tunes))
        self._names = [
            "; ".join(specific_labels(control, sample.tunes[first])) or f"(no {control.name})"
            for first in np.unique(self._of_tune, return_index=True)[1]
        ]
        self._units = sample.unit_places
        groups = self._of_tune[self._units]
        self._strata = numbered(zip(groups.tolist(), sample.strata.tolist(), strict=True))
        self._of_stratum = groups[np.unique(self._strata, return_index=True)[1]]

    def compare(
        self,
        having: sparse.csr_array,
        inside: Mask,
        ways: Ints,
        seen: Mask | None = None,
        *,
        rows_are_classes: bool = False,
    ) -> Iterator[Compared]:
        """For each row of `having`, as `Tables.of` takes it, but over all tunes. Its way is 1 if
        the class is held to have the pattern more often, and -1 if less. If only some tunes could
        be `seen`, the tables are of those."""
        tables = partial(Tables.of, rows_are_classes=rows_are_classes)
        groups_of = (
            self._of_tune if seen is None else np.where(seen, self._of_tune, len(self._names))
        )
        tunes = tables(having, inside, groups_of)
        units = tables(having[:, self._units], inside[self._units], self._strata)
        excess, variance = units.excess_and_variance()
        for row, way in enumerate(ways.tolist()):
            own = slice(*np.searchsorted(tunes.row, [row, row + 1]))
            groups = [
                Group(self._names[group], *counts)
                for group, *counts in zip(
                    *(column[own].tolist() for column in tunes[2:]), strict=True
                )
            ]
            own = slice(*np.searchsorted(units.row, [row, row + 1]))
            sole, p = self._weighed(
                self._of_stratum[units.stratum[own]], way * excess[own], variance[own]
            )
            yield Compared(ByGroup.of(self._control, way, groups, sole), p)

    def _weighed(self, groups: Ints, excess: Floats, variance: Floats) -> tuple[str, float]:
        """The group without which a clear difference is no longer clear, if there is one."""
        p = _one_sided(excess, variance)
        if p > _STILL_CLEAR:
            return "", p
        weightiest = int(np.bincount(groups, excess).argmax())
        rest = groups != weightiest
        is_needed = _one_sided(excess[rest], variance[rest]) > _STILL_CLEAR
        return self._names[weightiest] if is_needed else "", p


def _one_sided(excess: Floats, variance: Floats) -> float:
    return NormalDist().cdf(-excess.sum() / variance.sum() ** 0.5) if len(excess) else 1.0
