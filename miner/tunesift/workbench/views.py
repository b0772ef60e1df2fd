"""The workbench's own pages. Each is one function, which gives its template's values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import tunesift
from tunesift.errors import Notice, TunesiftError
from tunesift.kb import listed_steps
from tunesift.model.labels.fields import STANDARD_DIMENSIONS
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, VIEWPOINTS
from tunesift.model.questions.question import Option, options_of
from tunesift.model.questions.tunes import (
    Comparison,
    MotifQuestion,
    PortraitQuestion,
    TraitQuestion,
)
from tunesift.model.titles import nearly_titled
from tunesift.model.transcription import transcription_id
from tunesift.model.tune import Tune
from tunesift.pages.recordings import stripes
from tunesift.pages.scores import Score, excerpt, whole_score
from tunesift.prose import tune_motifs
from tunesift.prose.notices import summed_up
from tunesift.readers.files import has_sound
from tunesift.workbench.calls import Call, near
from tunesift.workbench.fields import Form
from tunesift.workbench.forms import outline_digest
from tunesift.workbench.hints import in_workbench
from tunesift.workbench.picks import picked
from tunesift.workbench.steps import NoSuchPageError, Steps
from tunesift.workbench.uploads import beside
from tunesift.workbench.versions import Missing, Stored

if TYPE_CHECKING:
    from tunesift.tasks.find import FindResult

Values = dict[str, object]
VIEWS: dict[str, Callable[["Visit"], Values]] = {}
_USUAL_HITS, _MOST_HITS = 10, 200
_MOST_ALIGNED = 60
_LINKS_TO_A_PAGE = _STEPS_TO_A_PAGE = 50
# The options for which the page Ask has controls of its own. Any other gets a plain field.
_WITH_CONTROLS = {
    *("by", "class_", "against", "where", "without", "control", "family", "ignore"),
    *("viewpoint", "at", "tonic", "trait", "combine"),
}


@dataclass(frozen=True)
class Visit(Form):
    version: Stored | Missing
    steps: Steps

    @property
    def is_stored(self) -> bool:
        return isinstance(self.version, Stored)

    @property
    def unused_columns(self) -> list[str]:
        """The user's columns that would make good dimensions, those with the fewest values
        first."""
        columns = sorted(tunesift.columns(self.kb), key=lambda own: own.values)
        free = (own for own in columns if own.origin == "sheet" and not own.dimension)
        return [own.name for own in free if 1 < own.values <= own.filled / 4]

    def marking(self, result: "FindResult", tune: str) -> str:
        """The fragment that marks what `find` has found in a tune."""
        site = self.version.site
        found = site.findings.occurrences(tune, result.motif)
        return site.marking(note for notes in found for note in notes)

    def passage(self, tune: str, notes: Sequence[int], first: int = 1) -> Score:
        """The bars with these notes, which are counted from `first`."""
        melody = self.version.site.music.melodies[tune]
        marked = [note - first for note in notes if note - first < len(melody)] or [0]
        return excerpt(melody, range(marked[0], marked[-1] + 1), marked)


def _view(function: Callable[[Visit], Values]) -> Callable[[Visit], Values]:
    VIEWS[f"{function.__name__}.html"] = function
    return function


@_view
def add(visit: Visit) -> Values:
    from tunesift.ingest.labels.retraction import stored_sheets

    version = visit.version
    sheets = []
    if isinstance(version, Stored):
        snapshot = version.snapshot
        sheets = snapshot.of_state("sheets", lambda: stored_sheets(snapshot.workspace))
    return {"copies": near(beside(visit.kb, "files")), "sheets": sheets}


@_view
def dimensions(visit: Visit) -> Values:
    columns = tunesift.columns(visit.kb) if visit.is_stored else []
    return {"columns": columns, "standard": STANDARD_DIMENSIONS, "slips": visit.version.slips}


@_view
def hierarchy(visit: Visit) -> Values:
    name = visit["dimension"]
    if name not in visit.version.site.content.classes:
        raise NoSuchPageError(f"There is no dimension {name!r}.")
    text = tunesift.outline(visit.kb, name)
    return {"dimension": name, "outline": text, "digest": outline_digest(text)}


@_view
def ask(visit: Visit) -> Values:
    runs = visit.version.site.collection.trait_runs
    traits = dict.fromkeys([*TRAITS, *(name for run in runs for name in run.traits)])
    kinds = {
        "portraits pair": PortraitQuestion,
        "motifs ends": MotifQuestion,
        "traits": TraitQuestion,
    }
    rarer: dict[Option, list[str]] = defaultdict(list)
    for what, kind in kinds.items():
        for option in (own for name, own in options_of(kind).items() if name not in _WITH_CONTROLS):
            rarer[option] += what.split()
    shares = visit.version.viewpoint_shares
    usable = {
        name: view for name, view in VIEWPOINTS.items() if shares.get(name) or view.reads_tonic
    }
    usual = [name for name in DEFAULT_VIEWPOINTS if shares.get(name, 0) >= 0.5]
    values: Values = {"viewpoints": usable, "usual": usual, "traits": traits, "rarer": rarer}
    return values | {"lacks_keys": shares.get("scale-degree", 0) < 0.5}


@_view
def compare(visit: Visit) -> Values:
    known = visit.version.site.collection.questions
    comparing = [own for own, runs in known.items() if isinstance(runs[0].question, Comparison)]
    chosen = [own for own in visit.values.get("id", ()) if own in comparing]
    return {
        "ids": comparing,
        "chosen": [*chosen, *(own for own in comparing[::-1] if own not in chosen)][:2],
    }


@_view
def search(visit: Visit) -> Values:
    notes, top = visit["notes"], min(max(visit.number("top", _USUAL_HITS), 1), _MOST_HITS)
    text = visit["text"] or None
    options = {"text": text, "top": None if top == _USUAL_HITS else top}
    call = Call("", "search", [] if text else [notes], options)
    values: Values = {
        "notes": notes,
        "text": text or "",
        "top": top,
        "command": call.command(visit.kb),
    }
    try:
        # As a list, it cannot be taken for the name of a file.
        asked = [] if text else notes.split()
        hits = tunesift.search(visit.kb, asked, text=text, top=top) if asked or text else None
    except TunesiftError as error:
        return values | {"hits": None, "error": in_workbench(error.message)}
    return values | {"hits": hits, "error": "", "has_more": top < _MOST_HITS}


@_view
def align(visit: Visit) -> Values:
    """A tune that is named alone leads its family. A name that fits several offers them."""
    names, version = visit.all("tune"), visit.version
    values: Values = {"names": names, "alignment": None, "error": "", "choices": []}
    if not (names and isinstance(version, Stored)) or visit["choosing"]:
        return values
    tunes: list[str] = []
    try:
        for name in names:
            tunes.append(version.snapshot.tune_id(name, loosely=True))
        tunes = list(dict.fromkeys(tunes))
        family = [] if tunes[1:] else version.site.music.families.relatives_of(tunes[0])
        shown = list(dict.fromkeys([*tunes, *family]))[:_MOST_ALIGNED]
        values["command"] = Call("", "align", [shown]).command(visit.kb)
        return values | {"alignment": tunesift.align(visit.kb, shown), "asked": tunes}
    except TunesiftError as error:
        titles = {own.id: own.title for own in version.site.collection.tunes.values()}
        found = [own for name in names[len(tunes) :][:1] for own in nearly_titled(titles, name)]
        choices = [(own, [*tunes, own, *names[len(tunes) + 1 :]]) for own in found[:_USUAL_HITS]]
        return values | {"error": in_workbench(error.message), "choices": choices}


@_view
def motifs(visit: Visit) -> Values:
    options = {"against": visit["against"] or None, "family": bool(visit["family"])}
    values: Values = {"result": None, "error": "", "words": tune_motifs, **options}
    try:
        if not visit.is_stored or not visit["tune"]:
            raise NoSuchPageError("Open a tune, and follow the link to its motifs.")
        result = tunesift.motifs(
            visit.kb, visit["tune"], against=visit["against"] or None, family=bool(visit["family"])
        )
    except TunesiftError as error:
        return values | {"error": in_workbench(error.message)}
    return values | {
        "result": result,
        "command": Call("", "motifs", [visit["tune"]], options).command(visit.kb),
    }


@_view
def recordings(visit: Visit) -> Values:
    """The list of recordings or, with an id, the page of one."""
    version = visit.version
    if not (visit["id"] and isinstance(version, Stored)):
        return {"chosen": None}
    if not (chosen := version.site.collection.recordings.get(visit["id"])):
        raise NoSuchPageError("There is no such recording. It may have been removed.")
    tune = transcription_id(chosen.id)
    stored = (
        version.snapshot.workspace.items[tune] if tune in version.site.collection.tunes else None
    )
    return {
        "chosen": chosen,
        "tune": stored and tune,
        "heard": stored.heard if isinstance(stored, Tune) else None,
        "has_sound": has_sound(chosen.file),
        "stripes": stripes,
    }


@_view
def links(visit: Visit) -> Values:
    found = sorted(tunesift.links(visit.kb), key=lambda link: link.id) if visit.is_stored else []
    items = [list(own) for _, own in groupby(found, lambda link: link.id)]
    doubted = [own for own in items if any(link.doubt or link.status != "sure" for link in own)]
    shown = [own for own in items if all(link.status == "sure" and not link.doubt for link in own)]
    shown = shown if visit["show"] == "sure" else doubted
    first = visit.number("from", 0)
    return {
        "items": shown[first : first + _LINKS_TO_A_PAGE],
        "counts": (len(doubted), len(items) - len(doubted)),
        "pages": range(0, len(shown), _LINKS_TO_A_PAGE),
        "first": first,
    }


@_view
def export(visit: Visit) -> Values:
    columns = tunesift.columns(visit.kb) if visit.is_stored else []
    return {
        "columns": columns,
        "picked": picked(visit.kb),
        "folder": near(beside(visit.kb, "exports")),
    }


@_view
def history(visit: Visit) -> Values:
    past, notices = listed_steps(visit.kb, thorough=False) if visit.is_stored else ([], [])
    shown = visit.number("last", _STEPS_TO_A_PAGE)
    return {
        "kb": near(visit.kb),
        "past": past[::-1][:shown],
        "earlier": max(len(past) - shown, 0),
        "notices": list(map(in_workbench, notices)),
        "disputes": tunesift.merge(visit.kb).disputes if visit.is_stored else [],
    }


@_view
def result(visit: Visit) -> Values:
    """A step's result, as a part of the page on which it was asked for."""

    def listed(notices: Iterable[Notice]) -> list[str]:
        return list(map(in_workbench, notices))

    own = visit.steps.numbered(visit["n"])
    return {
        "step": own,
        "summed_up": summed_up,
        "worded": listed,
        "near": near,
        "score_of": partial(whole_score, viewpoints=()),
    }


@_view
def step(visit: Visit) -> Values:
    return {"step": visit.steps.numbered(visit["n"])}
