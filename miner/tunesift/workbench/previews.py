"""Parts of pages that follow a form while it is filled in. Each is one function, which gives its
template's values."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from math import lcm

from tunesift.errors import Notice, TunesiftError, UsageError
from tunesift.model.melody.examples import plainest_durations, plainest_pitches
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.pages.motifs import Example
from tunesift.pages.scores import typed_score
from tunesift.prose.disclosure import disclosure_notices
from tunesift.readers.files import has_sound
from tunesift.readers.pattern import placed_pattern
from tunesift.readers.typed.interpretation import INTERVALS
from tunesift.readers.typed.notes import typed_notes
from tunesift.workbench import staging
from tunesift.workbench.hints import in_workbench
from tunesift.workbench.views import Values, Visit

PREVIEWS: dict[str, Callable[[Visit], Values]] = {}
_NOTE_NAMES = re.compile(r"([A-G][#b♯♭]?\d[ ,]*)+")
_OF_PITCHES = ("interval", "contour", "pitch")
_SAMPLE = 3000  # Tunes in which to look for an example.


def _preview(function: Callable[[Visit], Values]) -> Callable[[Visit], Values]:
    PREVIEWS[f"previews/{function.__name__}.html"] = function
    return function


def _lined(notices: Iterable[Notice]) -> list[str]:
    return [in_workbench(replace(own, file=None)) for own in notices]


@_preview
def files(visit: Visit) -> Values:
    staged, tabs = visit.staged, visit.all("tab")
    sounds = sum(map(has_sound, staged.music))
    values: Values = {"staged": staged, "sounds": sounds, "NO_SHEET": staging.NO_SHEET}
    if not staged.sheet:
        return values
    file = staged.tables[staged.sheet]
    known = staging.tab_names(file)
    tabs = [tab for tab in tabs if tab in known]
    columns = staging.column_names(file, tabs)
    key = visit["key"] if visit["key"] in columns else ""
    values |= {"tabs": known, "columns": columns, "matching": None, "problem": "", "lined": _lined}
    try:
        options = {name: visit[name] for name in ("voice", "encoding")}
        return values | {"matching": staging.matching(visit.kb, staged, tabs, key, options)}
    except TunesiftError as error:
        error.file = error.file and staged.sheet
        return values | {"problem": in_workbench(error)}


def _typed_melody(text: str) -> Melody:
    reading = typed_notes(text)[0]
    if reading.way == INTERVALS:
        shape = [*accumulate(reading.intervals, initial=0.0)]
        first = plainest_pitches([*map(round, reading.intervals)])[0]
        reading = reading._replace(fragment=Fragment(tuple(first + own for own in shape)))
    reading = reading if reading.fragment.has_octaves else reading.with_nearest_octaves()
    return reading.melody or replace(reading.as_melody(), steps=reading.steps, is_off_beat=True)


def _rhythm(lengths: list[Fraction]) -> Melody:
    quarter = lcm(*(own.denominator for own in lengths))
    ticks = tuple(int(own * quarter) for own in lengths)
    return Melody((71,) * len(ticks), (0, *accumulate(ticks[:-1])), ticks, quarter)


def _own_melody(text: str, pattern: Pattern) -> Melody | None:
    """The motif's notes, if they follow from what was typed."""
    kind = pattern.view.bare_name
    if kind == "duration-ratio":
        return _rhythm(plainest_durations(pattern.features))
    if kind == "duration":
        return _rhythm([*map(Fraction, pattern.features)])
    with suppress(UsageError):
        if kind in ("interval", "pitch") or (not pattern.mixed and typed_notes(text)[0].melody):
            return _typed_melody(text)
    return None


def _can_take(text: str, viewpoint: str) -> bool:
    """Note names have no rhythm, although A4 would also be ABC for a long note."""
    try:
        placed_pattern(text, viewpoint, None, None)
    except TunesiftError:
        return False
    return not _NOTE_NAMES.fullmatch(text) or viewpoint in _OF_PITCHES


@_preview
def motif(visit: Visit) -> Values:
    """A typed motif is drawn as it is. One that fixes no notes is drawn from a tune that has it."""
    if not (text := visit["pattern"]):
        return {"pattern": None}
    kind = visit["its-viewpoint"] if _can_take(text, visit["its-viewpoint"] or "interval") else ""
    pattern = placed_pattern(text, kind or None, None, (kind and visit["tonic"]) or None)
    site, kinds = visit.version.site, [name for name in VIEWPOINTS if _can_take(text, name)]
    if melody := _own_melody(text, pattern):
        shows_pitch = not pattern.view.bare_name.startswith("duration")
        return {
            "pattern": pattern,
            "score": typed_score(melody, shows_pitch=shows_pitch),
            "tune": "",
            "kinds": kinds,
        }
    tunes = site.content.by_title[:: len(site.collection.tunes) // _SAMPLE + 1]
    found: Example | None = site.findings.examples.commonest(pattern, tunes, is_inside=True)
    score = found and visit.passage(found.tune, found.notes, 0)
    return {"pattern": pattern, "score": score, "tune": found and found.tune, "kinds": kinds}


@_preview
def notes(visit: Visit) -> Values:
    return {"score": visit["notes"] and typed_score(_typed_melody(visit["notes"]))}


@_preview
def published(visit: Visit) -> Values:
    from tunesift.kb import Choice, PublicView, Snapshot

    ending = visit["ending"]
    choice = Choice(visit.all("keep"), is_repeatable=ending == ".zip")
    told = PublicView(Snapshot(visit.kb), choice).disclosure
    has_own = ending not in ("", ".docx", ".tex")
    return {"lines": [*map(in_workbench, disclosure_notices(told, has_own_statements=has_own))]}
