"""Combinations of traits as conjunctions: a tune is one window, and a slot is one cut of a
trait."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tunesift.model.arrays import Floats
from tunesift.model.melody.trait_words import TraitRange
from tunesift.patterns.conjunctions.listing import NONE, Conditions, Windows
from tunesift.patterns.mining.trait_statistics import Batch, roundest

_FEW_VALUES = 8  # Such a trait is cut between each two.
_COMMON_EXTREME = 0.05  # A share of the units. So many may have a lowest value, such as no leaps.


def _cuts(values: Floats) -> Floats:
    """The values above which a trait of numbers is cut: its quartiles, and beside a common
    extreme."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _FEW_VALUES:
        return distinct[:-1]
    below = counts.cumsum()[:-1] / len(values)
    places = [int(abs(below - share).argmin()) for share in (0.25, 0.5, 0.75)]
    places += [
        place
        for place, own in ((0, counts[0]), (-2, counts[-1]))
        if own >= _COMMON_EXTREME * len(values)
    ]
    return np.unique(distinct[places])


def _slots(batch: Batch, least: int) -> Iterator[list[TraitRange]]:
    """Sets of conditions of which a tune meets at most one."""
    for trait, by_tune in batch.values.items():
        if trait not in batch.numbers:
            names = [str(by_tune[unit]) for unit in batch.sample.units if unit in by_tune]
            yield [
                TraitRange(trait, name)
                for name, own in groupby(sorted(names))
                if len([*own]) >= least
            ]
            continue
        every, counted = batch.numbers[trait], batch.numbers[trait][batch.sample.unit_places]
        every = every[~np.isnan(every)]
        for cut in _cuts(counted[~np.isnan(counted)]).tolist():
            at_most, at_least = (
                -roundest(-cut, -every) + 0,
                roundest(float(every[every > cut].min()), every),
            )
            yield [TraitRange(trait, at_most, is_upwards=False), TraitRange(trait, at_least)]


def trait_conditions(batch: Batch, least: int) -> tuple[list[TraitRange], Windows, Conditions]:
    """The range of each condition, by its number, and the units as `list_conjunctions` takes them.
    A name needs at `least` so many units."""
    slots, units = list(_slots(batch, least)), batch.sample.unit_places
    marks, places = [TraitRange("", "")], [NONE]
    cells = np.zeros((len(units), len(slots)), np.uint16)
    for place, slot in enumerate(slots):
        for mark in slot:
            cells[batch.having(mark)[units], place] = len(marks)
            marks.append(mark)
            places.append(place)
    after = {mark.trait: place + 1 for mark, place in zip(marks, places, strict=True)}
    wider = [
        sorted(
            (n for n, other in enumerate(marks) if _is_wider(other, mark)),
            key=lambda n: abs(n - number),
        )
        for number, mark in enumerate(marks)
    ]
    conditions = Conditions(
        np.array(places),
        np.array([after[mark.trait] for mark in marks]),
        np.array([[*own, NONE][0] for own in wider]),
        np.array(list(map(len, wider))),
    )
    numbers = np.arange(len(units))
    return (
        marks,
        Windows(cells.ravel(), numbers * len(slots), numbers, np.zeros(len(slots), np.int64)),
        conditions,
    )


def _is_wider(first: TraitRange, second: TraitRange) -> bool:
    is_alike = (first.trait, first.is_upwards) == (second.trait, second.is_upwards)
    return is_alike and first != second and first.holds(second.value)
