"""Patterns as people type them."""

import re
from collections.abc import Iterable
from fractions import Fraction
from math import isfinite

from tunesift.errors import UsageError
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.steps import step_text
from tunesift.model.melody.viewpoint import MIXED, FeatureRun, Viewpoint
from tunesift.model.melody.viewpoints import placed_viewpoints, viewpoint_at, viewpoint_named
from tunesift.readers.typed.features import (
    looks_mixed,
    no_feature,
    typed_feature,
    typed_steps,
    typed_words,
)
from tunesift.readers.typed.interpretation import ABC, KERN, OCTAVES, TURKISH, TypedReading
from tunesift.readers.typed.notation import FIELD
from tunesift.readers.typed.notes import typed_notes
from tunesift.support import limits
from tunesift.support.arguments import as_names
from tunesift.support.progress import log

_SIGNS = str.maketrans("−–♭♯", "--b#")
_MIDI_NUMBERS = re.compile(r"\[?(?:(?:3[6-9]|[4-9][0-9]|1[01][0-9])(?:[ ,]+|\]?$)){2,}")
_OF_PITCHES = ("interval", "contour")


def placed_pattern(
    given: str | Iterable[str | float], viewpoint: str | None, at: str | None, tonic: str | None
) -> Pattern:
    """The pattern that is meant by what was typed, with a command's options."""
    named, features = typed_pattern(given, viewpoint or ("scale-degree" if tonic else None))
    (view,) = placed_viewpoints([named.name], as_names(at), tonic)
    pattern = Pattern.of(view.name, features)
    for own in pattern.views if pattern.at else ():
        own.anchored(pattern.at)  # Refuses a position in a phrase for whole phrases.
    return pattern


def typed_pattern(
    given: str | Iterable[str | float], viewpoint_name: str | None
) -> tuple[Viewpoint, FeatureRun]:
    """The viewpoint and features meant by typed features, or by notes that have them. Without a
    viewpoint, ratios such as 3:1 are of durations and numbers are intervals. Gaps, or features of
    several viewpoints, make it mixed."""
    text = given if isinstance(given, str) else ",".join(map(_word, given))
    if viewpoint_name in (None, "interval") and _MIDI_NUMBERS.fullmatch(text):
        viewpoint = viewpoint_named("interval")
        return viewpoint, _as_notes(typed_notes(text), viewpoint)
    try:
        return _as_features(text, viewpoint_name)
    except UsageError as error:
        viewpoint = viewpoint_named(viewpoint_name or "interval")
        if (
            viewpoint.is_per_phrase
            or not re.search("[A-Za-z]", text)
            or looks_mixed(_words_of(text, None))
        ):
            raise
        if viewpoint.is_mixed:
            return typed_pattern(text, None)
        try:
            readings = typed_notes(text)
        except UsageError:
            # Neither intervals nor ratios have letters, so notes were meant.
            if viewpoint.name == "interval" or FIELD.search(text):
                raise
            raise error from None
        if not viewpoint_name and len(readings[0].fragment.pitches) == 1:
            viewpoint = viewpoint_named("pitch")
        return viewpoint, _as_notes(readings, viewpoint)


def _as_notes(readings: list[TypedReading], viewpoint: Viewpoint) -> FeatureRun:
    if viewpoint.name in _OF_PITCHES:
        # A digit after each name is its octave, however odd: scripts rely on that.
        reading, *others = sorted(readings, key=lambda own: own.way != OCTAVES)
    elif notated := [own for own in readings if own.melody or own.way == TURKISH]:
        reading, *others = notated
    else:
        raise UsageError(f"for {viewpoint.name}, type the notes as ABC, as in 'K:G G2 FG A2 d2'")
    notices = []
    if not reading.fragment.has_octaves:
        if -6 in reading.intervals:
            raise UsageError("a tritone may go up or down; give octaves, as in 'F4 B4'")
        reading = reading.with_nearest_octaves()
        notices.append("With no octaves, each note is taken to be the nearest of its name.")
    is_keyed = not viewpoint.bare_name.startswith(("duration", "diatonic", "contour"))
    if reading.way == ABC and reading.lacks_key and is_keyed:
        notices.append("It has no key signature; for one, begin with K:G or the like.")
    if rival := next((own for own in others if own.intervals != reading.intervals), None):
        shown = rival if rival.fragment.has_octaves else rival.with_nearest_octaves()
        remedy = "begin with K:C or its key" if rival.way == ABC else "type those names"
        notices.append(f"If you mean {shown}, {remedy}.")
    if (features := viewpoint.features(reading.as_melody())) is None:
        needs = " and ".join(viewpoint.needs)
        start = "kern as in '*M6/8 *G:'" if reading.way == KERN else "ABC as in 'M:6/8 K:G'"
        raise UsageError(f"{viewpoint.name} needs {needs}; begin the {start}")
    if not 0 < len(features) <= limits.PATTERN_LENGTH or not all(features):
        raise UsageError(f"a pattern has 1 to {limits.PATTERN_LENGTH} features, and no gap")
    if notices or reading.way != OCTAVES:
        log.warning("%s", " ".join([f"Read as: {reading}.", *notices]))
    return tuple(features)


def _words_of(text: str, viewpoint_name: str | None) -> list[list[str]]:
    inside = text.translate(_SIGNS).strip().removeprefix("[").removesuffix("]")
    if viewpoint_name and viewpoint_named(viewpoint_name).bare_name == "phrase-form":
        inside = re.sub(r"(?<=[\w*])(?=[A-Z*])", ",", inside.upper())
    return typed_words(inside)


def _as_features(text: str, viewpoint_name: str | None) -> tuple[Viewpoint, FeatureRun]:
    groups = _words_of(text, viewpoint_name)
    if not 0 < len(groups) <= limits.PATTERN_LENGTH:
        raise UsageError(f"a pattern has 1 to {limits.PATTERN_LENGTH} features, as in [+2,+1]")
    guess = (
        "interval+duration-ratio"
        if "(" in text
        else "duration-ratio"
        if ":" in text
        else "interval"
    )
    named = viewpoint_named(viewpoint_name or guess)
    usual = viewpoint_named(guess) if named.is_mixed else named
    rows = [list(map(typed_feature, group, usual.parts)) for group in groups]
    if usual is named and all(
        len(g) == len(usual.parts) and all(row) for g, row in zip(groups, rows, strict=True)
    ):
        return named, tuple(f"({' '.join(row)})" for row in rows)
    steps = typed_steps(groups, usual)
    names = {step[0][0] if len(step) == 1 else "" for step in steps}
    is_plain = not named.is_mixed and len(names) == 1 and "" not in names
    name = names.pop() if is_plain else MIXED
    features = tuple(step[0][1] if is_plain else step_text(step) for step in steps)
    is_other = is_plain and name != named.bare_name and not looks_mixed(groups)
    if is_other and (viewpoint_name or named.parts):
        raise no_feature(" ".join(groups[0]), named)
    view = viewpoint_named(name).from_final() if named.tonic else viewpoint_named(name)
    return viewpoint_at(view.name, named.at), features


def _word(feature: str | float) -> str:
    """A feature as it would be typed, so that 0.333… becomes 1/3."""
    if isinstance(feature, float) and isfinite(feature):
        return str(Fraction(feature).limit_denominator(200))
    return str(feature)
