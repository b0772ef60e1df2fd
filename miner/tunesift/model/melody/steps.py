"""A step of a pattern: what it asks of one note, in none, one or several viewpoints."""

from collections.abc import Callable, Iterable
from functools import cache
from operator import itemgetter

from tunesift.model.melody.viewpoint import END, START, Viewpoint
from tunesift.model.melody.viewpoints import (
    VIEWPOINTS,
    longer_or_shorter,
    step_or_leap,
    viewpoint_named,
)

Constraint = tuple[str, str]  # A viewpoint's name, and the feature that a note must have in it.
Step = tuple[Constraint, ...]
ANY = "*"  # The text of a step that any note fits.

# The viewpoint that says less than each of these, and how its feature follows.
_WIDER: dict[str, tuple[str, Callable[[str], str]]] = {
    "interval": ("step-leap", step_or_leap),
    "step-leap": ("contour", itemgetter(0)),
    "duration-ratio": ("duration-contour", longer_or_shorter),
}


@cache
def implied_by(constraint: Constraint) -> tuple[Constraint, ...]:
    """The weaker constraints that follow from one, the nearest first."""
    name, feature = constraint
    if name not in _WIDER:
        return ()
    wider = _WIDER[name][0], _WIDER[name][1](feature)
    return (wider, *implied_by(wider))


def widest_viewpoint(name: str) -> str:
    """The same for all the viewpoints of which one follows from another."""
    return widest_viewpoint(_WIDER[name][0]) if name in _WIDER else name


def bare(name: str) -> str:
    return viewpoint_named(name).bare_name


def step_of(constraints: Iterable[Constraint], mixed: Viewpoint) -> Step:
    """The one form of a step: in the order of the viewpoints, without what is implied, and with the
    tonic of a pattern that is `mixed` in this way."""
    own = {(bare(name), feature) for name, feature in constraints}
    own.difference_update(*map(implied_by, own))
    return tuple(
        (view.from_final().name if mixed.tonic else name, feature)
        for name, view in VIEWPOINTS.items()
        for feature in sorted(feature for other, feature in own if other == name)
    )


def step_text(step: Step) -> str:
    """As in `interval=+2`, `(scale-degree=1 phrase-place=last)` or `*`."""
    text = " ".join(f"{bare(name)}={feature}" for name, feature in step)
    return f"({text})" if step[1:] else text or ANY


@cache
def stored_step(text: str, mixed: str) -> Step:
    """The inverse of `step_text`, in the named mixed viewpoint."""
    parts = (word.partition("=") for word in text.strip(f"(){ANY}").split())
    return step_of(((name, feature) for name, _, feature in parts), viewpoint_named(mixed))


def is_matchable(steps: Iterable[Step], at: str) -> bool:
    """Whether some steps ask anything, and ask it either of notes or of whole phrases."""
    kinds = {viewpoint_named(name).is_per_phrase for step in steps for name, _ in step}
    return kinds == {False} or (kinds == {True} and at in ("", START, END))
