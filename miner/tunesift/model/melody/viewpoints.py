"""The viewpoints. To add one, write one function under `@_viewpoint`; users read its docstring."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise, repeat
from math import gcd
from operator import sub
from typing import Any

from tunesift.errors import Message, UsageError
from tunesift.model.melody import examples
from tunesift.model.melody.beats import has_beat, metred_bars
from tunesift.model.melody.lyrics import BOUNDARY_NAMES, SYLLABLE, units
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.phrase_shapes import CONTOURS, contour_of, form_letters, phrase_pitches
from tunesift.model.melody.tuning import (
    DEGREE_FORM,
    INTERVAL_FORM,
    SEMITONES,
    degree_name,
    interval_name,
    pitch_feature,
    semitones_in,
    tonic_place,
)
from tunesift.model.melody.viewpoint import (
    A_TONIC,
    ANYWHERE,
    FINAL,
    MIXED,
    POSITIONS,
    WORDS_UNDER,
    FeatureRun,
    Features,
    Viewpoint,
    name_and_position,
)

VIEWPOINTS: dict[str, Viewpoint] = {}
DEFAULT_VIEWPOINTS = ("interval", "duration-ratio")
_BEAT = "timing that follows a beat"
_DOWNBEAT = "a known downbeat"


def _viewpoint(
    form: str,
    example: Callable[[FeatureRun], str] = " ".join,
    *,
    notes_before: int = 0,
    needs: Sequence[str] = (),
    is_per_phrase: bool = False,
    needs_phrases: bool = False,
) -> Callable[[Features], Features]:
    def register(features: Features) -> Features:
        name = features.__name__.replace("_", "-")
        VIEWPOINTS[name] = Viewpoint(
            name,
            features,
            form,
            example,
            notes_before,
            tuple(needs),
            is_per_phrase=is_per_phrase,
            needs_phrases=needs_phrases,
            meaning=" ".join((features.__doc__ or "").split()),
        )
        return features

    return register


@cache
def _ordinal(steps: int) -> str:
    size = abs(steps) + 1
    ending = "th" if size // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(size % 10, "th")
    return f"{'+' if steps > 0 else '-'}{size}{ending}" if steps else "0"


@cache
def _ratio(length: int, before: int) -> str:
    common = gcd(length, before)
    return f"{length // common}:{before // common}"


@cache
def _quarters(length: int, ticks_per_quarter: int) -> str:
    return str(Fraction(length, ticks_per_quarter))


@cache
def _beat(units: int, ticks_per_whole: int) -> str:
    return f"{1 + units / ticks_per_whole:.2f}".rstrip("0").rstrip(".")


@cache
def step_or_leap(interval: str) -> str:
    return (
        interval
        if interval == "0"
        else interval[0] + ("leap" if abs(semitones_in(interval)) > 2.5 else "step")
    )


@cache
def longer_or_shorter(ratio: str) -> str:
    length, before = map(int, ratio.split(":"))
    return "longer" if length > before else "shorter" if length < before else "equal"


@_viewpoint(INTERVAL_FORM, examples.of_intervals, notes_before=1)
def interval(melody: Melody) -> list[str]:
    """The step from the note before, in semitones, in any key."""
    grid, places = melody.tuning
    sizes = map(sub, places[1:], places)
    return list(
        map(interval_name, sizes) if grid == SEMITONES else map(interval_name, sizes, repeat(grid))
    )


@_viewpoint(r"[1-9]\d*:[1-9]\d*", examples.of_ratios, notes_before=1, needs=[_BEAT])
def duration_ratio(melody: Melody) -> list[str] | None:
    """A note's duration over that of the note before, at any speed."""
    return None if melody.is_off_beat else list(map(_ratio, melody.lengths[1:], melody.lengths))


@_viewpoint(r"[+0-]", examples.of_contour, notes_before=1)
def contour(melody: Melody) -> list[str]:
    """Up, down or the same from the note before."""
    places = melody.tuning.places
    return ["+" if new > old else "-" if new < old else "0" for old, new in pairwise(places)]


@_viewpoint(
    r"0|[+-][1-9]\d?(st|nd|rd|th)",
    examples.of_diatonic_intervals,
    notes_before=1,
    needs=["spelt notes"],
)
def diatonic_interval(melody: Melody) -> list[str] | None:
    """The step on the staff, so that a major and a minor third are alike."""
    return list(map(_ordinal, map(sub, melody.steps[1:], melody.steps))) if melody.steps else None


@_viewpoint(DEGREE_FORM, examples.of_degrees, needs=[A_TONIC])
def scale_degree(melody: Melody) -> list[str] | None:
    """Semitones above the tonic in force, named as degrees of the major scale."""
    tuning, tonics, degrees = melody.tuning, melody.tonics(), list[str]()
    if None in tonics:
        return None
    origins = {own: tonic_place(tuning, melody.pitches, own or 0) for own in {*tonics}}
    for tonic, notes in zip(tonics, melody.bar_notes(), strict=True):
        grid, origin = tuning.grid, origins[tonic]
        degrees += [
            degree_name(own - origin, grid) for own in tuning.places[notes.start : notes.stop]
        ]
    return degrees


@_viewpoint(r"[1-9]\d*(/[1-9]\d*)?", examples.of_durations, needs=[_BEAT])
def duration(melody: Melody) -> list[str] | None:
    """In quarter notes."""
    if melody.is_off_beat:
        return None
    return [_quarters(length, melody.ticks_per_quarter) for length in melody.lengths]


@_viewpoint(r"[1-9]\d*(\.\d\d?)?", examples.of_positions, needs=["a metre", _BEAT, _DOWNBEAT])
def metric_position(melody: Melody) -> list[str] | None:
    """The beat on which a note begins, counted in the metre's unit: 1 to 6 in 6/8."""
    if not melody.keeps_to_bars:
        return None
    whole = 4 * melody.ticks_per_quarter
    beats: list[str] = []
    bars = zip(melody.each_bar(melody.metres), melody.bar_notes(), melody.downbeats(), strict=True)
    for metre, notes, downbeat in bars:
        if metre is None:
            return None
        full = metre.beats * whole
        beats += [_beat((melody.onsets[n] - downbeat) * metre.unit % full, whole) for n in notes]
    return beats


@_viewpoint(r"[1-9]\d*/[1-9]\d*", needs=["a metre"])
def metre(melody: Melody) -> list[str] | None:
    """The time signature in force."""
    bars = list(zip(melody.each_bar(melody.metres), melody.bar_notes(), strict=True))
    if any(signature is None for signature, _ in bars):
        return None
    return [name for signature, notes in bars for name in [str(signature)] * len(notes)]


@_viewpoint(
    r"[1-8]",
    lambda bars: f"in bar {', '.join(dict.fromkeys(bars))} of 8",
    needs=["a metre", _BEAT, _DOWNBEAT],
)
def phrase_bar(melody: Melody) -> list[str] | None:
    """The bar's place in a phrase of eight, counted from the first full bar as played."""
    if melody.metre is None or not melody.keeps_to_bars:
        return None
    downbeats = melody.downbeats()
    order = {downbeat: place for place, downbeat in enumerate(dict.fromkeys(downbeats))}
    upbeat = downbeats[0] < melody.bar_starts[0]
    bars = zip(downbeats, melody.bar_notes(), strict=True)
    return [str((order[downbeat] - upbeat) % 8 + 1) for downbeat, notes in bars for _ in notes]


@_viewpoint(r"[a-g][#b]*(-[a-z]+)?", needs=["a key with its tonic"])
def key(melody: Melody) -> list[str] | None:
    """The key in force, as in `bb-major`."""
    names: list[str] = []
    for signed, notes in zip(melody.each_bar(melody.keys), melody.bar_notes(), strict=True):
        if signed is None or signed.name is None:
            return None
        names += [signed.name.lower().replace(" ", "-")] * len(notes)
    return names


@_viewpoint(r"\d{1,3}(?:[+-](?:0\.5|[12]c))?", lambda own: " ".join(map(examples.pitch_name, own)))
def pitch(melody: Melody) -> list[str]:
    """The MIDI number."""
    grid, places = melody.tuning
    return [pitch_feature(place, grid) for place in places]


@_viewpoint(r"0|[+-]step|[+-]leap", examples.of_steps_and_leaps, notes_before=1)
def step_leap(melody: Melody) -> list[str]:
    """A step of up to a tone or a wider leap, up or down."""
    return list(map(step_or_leap, interval(melody) or ()))


@_viewpoint("longer|shorter|equal", examples.of_length_changes, notes_before=1, needs=[_BEAT])
def duration_contour(melody: Melody) -> list[str] | None:
    """Longer than the note before, shorter or equal."""
    ratios = duration_ratio(melody)
    return None if ratios is None else list(map(longer_or_shorter, ratios))


@_viewpoint("strong|weak|off", ", ".join, needs=["a metre", _BEAT, _DOWNBEAT])
def beat_strength(melody: Melody) -> list[str] | None:
    """Strong on a bar's first beat, weak on another, and off between beats. 6/8 has two beats."""
    if not has_beat(melody):
        return None
    strengths = []
    for notes, downbeat, scale, levels in metred_bars(melody):
        starts = (melody.onsets[note] * scale - downbeat for note in notes)
        strengths += [
            "off" if n % levels[-1] else "weak" if n % levels[0] else "strong" for n in starts
        ]
    return strengths


@_viewpoint("first|inner|last", ", ".join, needs_phrases=True)
def phrase_place(melody: Melody) -> list[str]:
    """Whether it is the first note of a phrase, the last or an inner one."""
    places = ["inner"] * len(melody)
    for notes in melody.phrase_notes():
        places[notes[0]], places[notes[-1]] = "first", "last"
    return places


@_viewpoint("opening|middle|close", ", ".join)
def tune_place(melody: Melody) -> list[str]:
    """Whether it is in the first quarter of the tune's notes, the last quarter or the middle."""
    quarter = len(melody) // 4
    return ["opening"] * quarter + ["middle"] * (len(melody) - 2 * quarter) + ["close"] * quarter


@_viewpoint(r"\d{1,5}", ", ".join, needs=[WORDS_UNDER])
def notes_per_syllable(melody: Melody) -> list[str] | None:
    """How many notes its syllable has, or 0 if it is not sung."""
    counts = ["0"] * len(melody.boundaries)
    for notes in units(melody.boundaries, SYLLABLE):
        counts[notes.start : notes.stop] = [_quarters(len(notes), 1)] * len(notes)
    return counts or None


@_viewpoint("|".join(BOUNDARY_NAMES), ", ".join, needs=[WORDS_UNDER])
def boundary(melody: Melody) -> list[str] | None:
    """Whether a word, a later syllable or a later neume begins on it, or it lies within one."""
    return list(map(BOUNDARY_NAMES.__getitem__, melody.boundaries)) or None


@_viewpoint(DEGREE_FORM, examples.of_cadences, needs=[A_TONIC], is_per_phrase=True)
def phrase_degree(melody: Melody) -> list[str] | None:
    """The scale degree on which it ends."""
    degrees = scale_degree(melody)
    return [degrees[notes[-1]] for notes in melody.phrase_notes()] if degrees else None


@_viewpoint("|".join(CONTOURS), ", ".join, is_per_phrase=True)
def phrase_contour(melody: Melody) -> list[str]:
    """Its shape, from its first note, its inner notes and its last."""
    return list(map(contour_of, phrase_pitches(melody)))


@_viewpoint(r"[1-9]\d*", lambda sizes: f"{' + '.join(sizes)} notes", is_per_phrase=True)
def phrase_length(melody: Melody) -> list[str]:
    """Its number of notes."""
    return [str(len(notes)) for notes in melody.phrase_notes()]


@_viewpoint(r"[A-Z]\d*", "".join, is_per_phrase=True)
def phrase_form(melody: Melody) -> list[str]:
    """A letter, which it shares with the phrases that are like it."""
    return form_letters(melody)


@cache
def _joined(*features: str) -> str:
    return f"({' '.join(features)})"


def link(sequences: Sequence[Sequence[str] | None]) -> list[str] | None:
    """Several viewpoints' features of one melody, taken together."""
    present = [sequence for sequence in sequences if sequence is not None]
    if len(present) < len(sequences):
        return None
    shortest = min(map(len, present))
    return list(map(_joined, *(sequence[len(sequence) - shortest :] for sequence in present)))


def _linked(parts: tuple[Viewpoint, ...]) -> Viewpoint:
    def example(pattern: FeatureRun) -> str:
        columns = zip(*(feature[1:-1].split() for feature in pattern), strict=True)
        shown = {part.name: part.example(own) for part, own in zip(parts, columns, strict=True)}
        if "pitch" in shown:  # Degrees would be shown in another key.
            shown.pop("scale-degree", None)
        return "; ".join(shown.values())

    if len({part.is_per_phrase for part in parts}) > 1:
        whole = next(part.name for part in parts if part.is_per_phrase)
        raise UsageError(
            f"{whole} has a feature for each phrase, and links only with others that do"
        )
    return Viewpoint(
        name="+".join(part.name for part in parts),
        features=lambda melody: link([part.features(melody) for part in parts]),
        form=r"\(" + " ".join(f"({part.form})" for part in parts) + r"\)",
        example=example,
        notes_before=max(part.notes_before for part in parts),
        needs=tuple(dict.fromkeys(need for part in parts for need in part.needs)),
        parts=parts,
        is_per_phrase=parts[0].is_per_phrase,
        needs_phrases=any(part.needs_phrases for part in parts),
    )


@cache
def viewpoint_named(name: str) -> Viewpoint:
    """Names joined by `+` give a linked viewpoint, whose parts stand in the order defined here."""
    anywhere, at = name_and_position(name)
    if at:
        return viewpoint_named(anywhere).anchored(at)
    if name.endswith(f" from {FINAL}") and " at " not in name:
        return viewpoint_named(name.removesuffix(f" from {FINAL}")).from_final()
    names = {"-".join(re.split(r"[\s_-]+", part.strip().lower())) for part in name.split("+")}
    if names == {MIXED}:
        # Whether a class differs at all is then judged by its intervals.
        return replace(VIEWPOINTS["interval"], name=MIXED, needs_phrases=True, meaning="")
    if MIXED in names:
        raise UsageError(f"{MIXED} links viewpoints by itself; give it alone")
    if unknown := sorted(names - VIEWPOINTS.keys()):
        raise UsageError(
            f"there is no viewpoint {unknown[0]!r}; choose from {', '.join(VIEWPOINTS)}, "
            f"or {MIXED}; or link several, as in interval+duration-ratio"
        )
    parts = tuple(viewpoint for known, viewpoint in VIEWPOINTS.items() if known in names)
    return _linked(parts) if parts[1:] else parts[0]


def viewpoint_at(name: str, at: str) -> Viewpoint:
    """The named viewpoint at a position, or anywhere if that is empty."""
    return viewpoint_named(f"{name} at {at}" if at else name)


def _position_named(name: str) -> str:
    position = "-".join(re.split(r"[\s_-]+", name.strip().lower()))
    if position not in (*POSITIONS, ANYWHERE):
        raise UsageError(f"--at is one of {', '.join(POSITIONS)} or {ANYWHERE}, not {name!r}")
    return position


def counts_from_final(tonic: str | None) -> bool:
    if tonic is not None and tonic.strip().lower() != FINAL:
        raise UsageError(
            f"--tonic takes only {FINAL}, not {tonic!r}; to give each tune its own, add a sheet "
            "with a column headed tonic"
        )
    return tonic is not None


def placed_viewpoints(
    names: Iterable[str], at: Iterable[str], tonic: str | None
) -> list[Viewpoint]:
    """Each viewpoint at each position, as a command's options name them."""
    views, positions = list(map(viewpoint_named, names)), list(map(_position_named, at))
    if any(view.at for view in views) and (positions or tonic):
        raise UsageError("give the position with --at, and not in the viewpoint's name")
    if counts_from_final(tonic):
        views = [view.from_final() for view in views]
        if not any(view.tonic for view in views):
            raise UsageError(
                Message("{--tonic} is for {--viewpoint:scale-degree}, phrase-degree or mixed")
            )
    placed = (
        view if position == ANYWHERE else view.anchored(position)
        for view in views
        for position in positions or [ANYWHERE]
    )
    return list({view.name: view for view in placed}.values())


def viewpoint_options(views: Iterable[Viewpoint]) -> dict[str, Any]:
    """The plainest options from which `placed_viewpoints` gives just these."""
    views = sorted(views, key=lambda view: view.name)
    names = [view.name for view in views]
    bare = tuple(dict.fromkeys(view.bare_name for view in views))
    at = tuple(sorted({view.at or ANYWHERE for view in views}))
    tonic = max(view.tonic for view in views) or None
    with suppress(UsageError):
        if sorted(view.name for view in placed_viewpoints(bare, at, tonic)) == names:
            is_usual = {*bare} == {*usual_viewpoints(tonic)}
            at = () if at == (ANYWHERE,) else at
            return {"viewpoint": () if is_usual else bare, "at": at, "tonic": tonic}
    return {"viewpoint": tuple(names), "at": (), "tonic": None}


def usual_viewpoints(tonic: str | None, *, has_rhythm: bool = True) -> Sequence[str]:
    if tonic:
        return ["scale-degree"]
    return DEFAULT_VIEWPOINTS if has_rhythm else ("interval", "scale-degree")


def pattern_text(features: FeatureRun) -> str:
    return f"[{','.join(features)}]"


def stored_pattern(text: str) -> FeatureRun:
    """The inverse of `pattern_text`."""
    return tuple(text[1:-1].split(","))
