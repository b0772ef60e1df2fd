"""A dimension's classes as arrays over the tunes that are being mined."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Classes:
    """`members` holds each class's tunes, as rising numbers below `total`."""

    total: int
    members: list[NDArray[np.int64]]
    ancestors: Sequence[frozenset[int]]

    @classmethod
    def of(
        cls, memberships: Sequence[frozenset[int]], ancestors: Sequence[frozenset[int]]
    ) -> "Classes":
        members: list[list[int]] = [[] for _ in ancestors]
        for tune, classes in enumerate(memberships):
            for number in classes:
                members[number].append(tune)
        return cls(len(memberships), [np.array(tunes, np.int64) for tunes in members], ancestors)

    @cached_property
    def testable(self) -> list[int]:
        """The classes that have both tunes and a background."""
        return [n for n, tunes in enumerate(self.members) if 0 < len(tunes) < self.total]

    def mask(self, number: int) -> NDArray[np.bool_]:
        inside = np.zeros(self.total, np.bool_)
        inside[self.members[number]] = True
        return inside

    @cached_property
    def top_level(self) -> list[int]:
        """The broadest classes that have tunes; below a single root, its children."""
        remaining = {number for number, tunes in enumerate(self.members) if len(tunes)}
        while True:
            top = sorted(number for number in remaining if not self.ancestors[number] & remaining)
            if len(top) != 1:
                return top
            remaining.remove(top[0])
