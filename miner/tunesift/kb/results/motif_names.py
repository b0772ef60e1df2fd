"""Reading a motif back from the name of its class, so that any motif can be asked for."""

import re
from typing import NamedTuple

from tunesift.errors import UsageError
from tunesift.model.melody.pattern import AND_WORD, ANY_WORD, SPELT_OUT, Pattern
from tunesift.model.melody.steps import ANY, is_matchable, step_text
from tunesift.model.melody.viewpoint import FINAL, POSITIONS, Viewpoint
from tunesift.model.melody.viewpoints import VIEWPOINTS, viewpoint_at
from tunesift.support import limits

EVENT, PATTERN, MOTIF, TUNE_WITH = KINDS = ("Event", "pattern", "Motif", "TuneWith")
_VIEWPOINT = re.compile(rf"(.*?)(?:-(from-{FINAL}))?(?:-at-({'|'.join(POSITIONS)}))?")


class MotifName(NamedTuple):
    """What the name of a class or individual says. An `EVENT` has a pattern of one feature."""

    kind: str
    pattern: Pattern


def tune_class_name(pattern: Pattern) -> str:
    return f"{TUNE_WITH}_{pattern.stem}"


def motif_named(name: str) -> MotifName | None:
    """The motif of a name that a run would give, such as `TuneWith_interval_up2`, or else None."""
    kind, _, stem = name.partition("_")
    viewpoint, *words = stem.split("_")
    view = viewpoint_in(viewpoint) if kind in KINDS else None
    if view is None or not 0 < len(words) <= limits.PATTERN_LENGTH:
        return None
    if kind == EVENT and (view.at or view.is_mixed or words[1:]):
        return None
    if not all(features := [_feature(view, word) for word in words]):
        return None
    pattern = Pattern.of(view.name, features)
    is_possible = is_matchable(pattern.steps, view.at) and pattern.stem == stem
    return MotifName(kind, pattern) if is_possible else None


def viewpoint_in(word: str) -> Viewpoint | None:
    parts = _VIEWPOINT.fullmatch(word)
    assert parts
    name = parts[1].replace("-and-", "+")
    try:
        return viewpoint_at(f"{name} from {FINAL}" if parts[2] else name, parts[3] or "")
    except UsageError:
        return None


def _feature(view: Viewpoint, word: str) -> str:
    """The feature that a word of an IRI spells, or an empty text if there is none."""
    if view.is_mixed:
        return ANY if word == ANY_WORD else _step(word)
    if view.parts:
        words = word.split("-")
        own = list(map(_feature, view.parts, words))
        return f"({' '.join(own)})" if all(own) and len(words) == len(view.parts) else ""
    for sign, spelling in SPELT_OUT.items():
        word = word.replace(spelling, sign) if spelling.isalpha() else word
    return word if re.fullmatch(view.form, word) else ""


def _step(word: str) -> str:
    named = (own.rpartition("-") for own in word.split(AND_WORD))
    step = tuple(
        (name, _feature(VIEWPOINTS[name], own) if name in VIEWPOINTS else "")
        for name, _, own in named
    )
    return step_text(step) if all(feature for _, feature in step) else ""
