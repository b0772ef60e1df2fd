"""A mixed motif in a musician's words, step by step."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from tunesift.model.melody.motif_words import (
    BEATS,
    PLACES,
    VERBS,
    as_long,
    feature_words,
    number_word,
)
from tunesift.model.melody.steps import Step, bare
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.melody.viewpoints import viewpoint_named

_MOVES = ("interval", "diatonic-interval", "step-leap", "contour")
_PITCHES = ("scale-degree", "pitch")
_IN_PHRASE = {
    "first": "at a phrase's start",
    "inner": "within a phrase",
    "last": "at a phrase's end",
}


def _length(own: dict[str, str], *, is_first: bool = False) -> str:
    """Takes the words for a note's length out of a step's features. A first note is set against
    one that has not been named."""
    ratio, change = own.pop("duration-ratio", ""), own.pop("duration-contour", "")
    if "duration" in own and not (ratio or change):
        return feature_words("duration", own.pop("duration")).replace("the note", "a note of the")
    if ratio == "1:1" or change == "equal":
        return "a note as long as the one before" if is_first else "a note of the same length"
    if ratio:
        words = f"a note {as_long(Fraction(ratio.replace(':', '/')))}"
        return f"{words} as the one before" if is_first else words
    return change and (f"a note {change} than the one before" if is_first else f"a {change} note")


def without_reminders(words: str) -> str:
    """A motif's words without "the one before", which makes them longer but no harder to read."""
    plain = words.replace("as long as the one before", "of the same length")
    return plain.replace(" than the one before", "").replace(" as the one before", "")


def _step_words(step: Step, *, is_first: bool) -> str:
    """As in "up a tone to a longer note on the tonic at a phrase's end"."""
    own = {bare(name): feature for name, feature in step}
    if viewpoint_named(step[0][0]).is_per_phrase:
        return " and ".join(feature_words(*pair) for pair in own.items())
    moves = [(name, own.pop(name)) for name in _MOVES if name in own]
    move = " and ".join(feature_words(*pair) for pair in moves if pair[1] != "0")
    if moves and not move:
        move = "the same pitch again"
    pitch = " and ".join(feature_words(name, own.pop(name)) for name in _PITCHES if name in own)
    note = " on ".join(filter(None, [_length(own, is_first=is_first and not move), pitch]))
    places = [BEATS.get(own.pop("beat-strength", "")), _IN_PHRASE.get(own.pop("phrase-place", ""))]
    places += [f"as {feature_words(*pair)}" for pair in own.items()]
    link = " to " if move.startswith(("up", "down")) else " as "
    return " ".join(filter(None, [link.join(filter(None, [move, note])) or "a note", *places]))


def _figure(steps: Sequence[Step]) -> str:
    is_per_phrase = any(viewpoint_named(name).is_per_phrase for own in steps for name, _ in own)
    noun, words = "phrase" if is_per_phrase else "note", list[str]()
    if not steps[0]:  # The gap stands for an interval if the step after it does.
        first = next(filter(None, steps))
        steps = [*[()] * max(viewpoint_named(name).notes_before for name, _ in first), *steps]
    for is_fixed, run in groupby(steps, bool):
        own = list(run)
        gap = f"any {number_word(len(own))} {noun}s" if own[1:] else f"any {noun}"
        said = (_step_words(step, is_first=not (words or n)) for n, step in enumerate(own))
        words += [*said] if is_fixed else [gap]
    if words[1:]:
        words[-1] = f"then {words[-1]}"
    if any(viewpoint_named(name).tonic for step in steps for name, _ in step):
        words.append("counted from the last note")
    return ", ".join(words)


def mixed_words(steps: Sequence[Step], view: Viewpoint) -> str:
    """As in "up a tone, any note, then the tonic at a phrase's end"."""
    return ", ".join(filter(None, [_figure(steps), PLACES.get(view.at)]))


def mixed_habit(steps: Sequence[Step], view: Viewpoint) -> str:
    """What a tune with the motif does, as in "goes up a tone, any note, then down"."""
    figure = _figure(steps)
    return f"{VERBS[view.at][figure.startswith(('up', 'down'))]} {figure}"


def short_words(step: Step) -> list[str]:
    """What a step fixes, in a few words for each feature, to stand under its note."""
    return [_short(bare(name), feature) for name, feature in step] or ["any"]


def _short(name: str, feature: str) -> str:
    if name in _MOVES and feature == "0":
        return "same pitch"
    if name == "duration-ratio":
        return _length({name: feature}).removeprefix("a note ").removeprefix("of the ")
    if name == "phrase-place":
        return {"first": "phrase start", "inner": "in a phrase", "last": "phrase end"}[feature]
    if name == "beat-strength":
        return BEATS[feature].removeprefix("on the ").removeprefix("on a ")
    return (
        feature if name == "duration-contour" else feature_words(name, feature).removeprefix("the ")
    )
