"""Lists, counts and shares in words."""

from collections.abc import Sequence


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def percent(rate: float) -> str:
    """A share as a whole percentage, but never 0% for some, nor 100% for most."""
    return "<1%" if 0 < rate <= 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def at_the(position: str | None) -> str:
    """The words that follow a motif which is tied to a position, as in " at the phrase end"."""
    return f" at the {position.replace('-', ' ')}" if position else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def class_name(dimension: str, label: str) -> str:
    """A class's name, as in "Mode 5" if it is a bare number."""
    return f"{dimension.capitalize()} {label}" if label.isdecimal() else label


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
