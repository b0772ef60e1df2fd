"""The tunes that a question keeps to, and the two classes that it may set against each other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from tunesift.model.labels.bounds import DIMENSION, Bound
from tunesift.model.names import slug

CLASS, AGAINST, WHERE, WITHOUT = ROLES = ("class", "against", "where", "without")


class Choice(NamedTuple):
    """A class, with the option that named it."""

    role: str
    dimension: str
    label: str
    iri: str


@dataclass(frozen=True, slots=True)
class Subset:
    """A tune is kept if, in each dimension, it is in one of the classes `WHERE`, and if it is in
    none of those `WITHOUT`. It must meet all the bounds `WHERE`, and none `WITHOUT`. With neither,
    that is every tune."""

    choices: tuple[Choice, ...] = ()
    bounds: tuple[Bound, ...] = ()

    @classmethod
    def of(cls, choices: "set[Choice]", bounds: Iterable[Bound] = ()) -> "Subset":
        ordered = sorted(choices, key=lambda c: (ROLES.index(c.role), c.dimension, c.iri))
        return cls(tuple(ordered), tuple(sorted({*bounds})))

    def __bool__(self) -> bool:
        return bool(self.choices or self.bounds)

    @property
    def dimensions(self) -> list[str]:
        """Those by which tunes are kept or left out."""
        chosen = (c.dimension for c in self.choices if c.role in (WHERE, WITHOUT))
        return [*chosen, *(bound.name for bound in self.bounds if bound.on == DIMENSION)]

    def chosen(self, role: str) -> list[Choice]:
        return [choice for choice in self.choices if choice.role == role]

    @property
    def key(self) -> str:
        """The subset's name in IRIs. It outlasts new names for the classes and a new base, and is
        the same from either side of a contrast."""
        is_contrast = bool(self.chosen(AGAINST))
        roles = {CLASS: "of", AGAINST: "of"} if is_contrast else {}
        names = sorted(
            f"{roles.get(c.role, c.role)} {re.split('[#/]', c.iri)[-1]}" for c in self.choices
        )
        text = " ".join([*names, *(f"{b.role} {b}" for b in self.bounds)]).replace("Tunes_", "")
        return text and f"{slug(text)}-{sha256(text.encode()).hexdigest()[:6]}"

    @property
    def options(self) -> dict[str, object]:
        """The keywords that name it."""
        options: dict[str, object] = {
            {CLASS: "class_", AGAINST: AGAINST}[c.role]: c.label
            for c in self.choices
            if c.role in (CLASS, AGAINST)
        }
        for role in (WHERE, WITHOUT):
            texts = [f"{c.dimension}={c.label}" for c in self.chosen(role)]
            if texts := texts + [bound.typed for bound in self.bounds if bound.role == role]:
                options[role] = texts
        return options

    def __str__(self) -> str:
        """The subset in words, as in "War against Love, where tribe is Sioux or Ute"."""
        pair = [c.label for c in self.choices if c.role in (CLASS, AGAINST)]
        parts = [" against ".join([*pair, "the rest"][:2])] if pair else []
        for role, form in ((WHERE, "where {} is {}"), (WITHOUT, "without {} {}")):
            chosen = self.chosen(role)
            parts += [
                form.format(name, " or ".join(c.label for c in chosen if c.dimension == name))
                for name in dict.fromkeys(c.dimension for c in chosen)
            ]
            bounds = [str(bound) for bound in self.bounds if bound.role == role]
            parts += (
                [f"{role} {(' and ' if role == WHERE else ' or ').join(bounds)}"] if bounds else []
            )
        return ", ".join(parts)


def in_subset(text: str, subset: object) -> str:
    return f"{text} ({subset})" if subset else text
