"""A condition on a tune's numbers or words, such as `year<1920` or `text~love`, as a part of a
subset."""

import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

from tunesift.errors import UsageError
from tunesift.model.melody.lyrics import plain_words

TRAIT, COLUMN, DIMENSION, TEXT = "trait", "column", "dimension", "text"
HAS = "~"
_RELATIONS = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
    "=": operator.eq,
    "≠": operator.ne,
}
_SPELLINGS = {"<=": "≤", "=<": "≤", ">=": "≥", "=>": "≥", "==": "=", "!=": "≠", "<>": "≠"}
_TURNED = str.maketrans("<≤>≥", ">≥<≤")
_SIGN = re.compile(rf"\s*({'|'.join([*_SPELLINGS, *_RELATIONS])})\s*")
_NUMBER = re.compile(r"[+−-]?(?:\d{1,15}(?:[.,]\d{1,15})?|\.\d{1,15})%?")
_SPAN = re.compile(r"(.+?)\s*=\s*(\d+(?:\.\d+)?)\s*(?:\.\.|–|-| to )\s*(\d+(?:\.\d+)?)")


class Bound(NamedTuple):
    """`role` is the option that gave it, and it is `on` a `TRAIT`, a `COLUMN` (or header field), or
    the labels of a `DIMENSION`. One on the `TEXT` has the words that it asks for as its `name`."""

    role: str
    name: str
    limit: float
    relation: str
    on: str = ""

    def holds(self, number: float) -> bool:
        return bool(_RELATIONS[self.relation](number, self.limit))

    def __str__(self) -> str:
        if self.on == TEXT:
            return f"{TEXT} {HAS} {self.name}"
        return f"{self.name} {self.relation} {self.limit:.15g}"

    @property
    def typed(self) -> str:
        if self.on == TEXT:
            return f"{TEXT}{HAS}{self.name}"
        sign = next((s for s, own in _SPELLINGS.items() if own == self.relation), self.relation)
        return f"{self.name}{sign}{self.limit:.15g}"


def stored_bound(role: str, text: str, on: str) -> Bound:
    """The bound that has this `str`. Raises ValueError if it is damaged."""
    if on == TEXT:
        return Bound(role, text.partition(HAS)[2].strip(), 0, HAS, on)
    name, relation, limit = text.rsplit(" ", 2)
    if relation not in _RELATIONS:
        raise ValueError(text)
    return Bound(role, name, float(limit), relation, on)


def typed_bounds(role: str, text: str) -> Iterator[Bound]:
    """The bounds in `text~love`, `year<1920`, `1900<=year<1920` or `year=1900..1919`. Any other
    text has none."""
    if asked := re.fullmatch(rf"(?is)\s*(?:text|lyrics|words)\s*{HAS}(.*)", text):
        if not plain_words(asked[1]):
            raise UsageError(f"give some words after {HAS}, as in text{HAS}alleluia")
        yield Bound(role, " ".join(asked[1].lower().split()).strip("\"'"), 0, HAS, TEXT)
        return
    if (span := _SPAN.fullmatch(text.strip())) and float(span[2]) <= float(span[3]):
        text = f"{span[2]}<={span[1]}<={span[3]}"
    parts = _SIGN.split(text.strip())
    for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        relation = _SPELLINGS.get(sign, sign)
        if _NUMBER.fullmatch(left) and not _NUMBER.fullmatch(right):
            left, relation, right = right, relation.translate(_TURNED), left
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", right):
            raise UsageError(
                f"{right} may have a decimal mark or a thousands separator; write it otherwise"
            )
        if _NUMBER.fullmatch(right):
            number = float(right.rstrip("%").replace(",", ".").replace("−", "-"))
            yield Bound(role, left, number, relation, "%" * right.endswith("%"))
        elif sign != "=":
            raise UsageError(
                f"{right!r} in {text!r} is no number; write as in year<1920. Dates are compared "
                "by their years"
            )
