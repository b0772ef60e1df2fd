"""The workbench's own pages. Each is one function, which gives its template's values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import tunesift
from tunesift.errors import Notice, TunesiftError
from tunesift.kb import listed_steps
from tunesift.model.labels.fields import DERIVED_FIELDS, STANDARD_DIMENSIONS
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, VIEWPOINTS
from tunesift.model.questions.question import Option, options_of
from tunesift.model.questions.tunes import MotifQuestion, PortraitQuestion, TraitQuestion
from tunesift.pages.scores import Score, excerpt
from tunesift.prose import tune_motifs
from tunesift.prose.notices import summed_up
from tunesift.support.arguments import SHEET_ENDINGS
from tunesift.workbench.calls import Call, near
from tunesift.workbench.forms import outline_digest
from tunesift.workbench.hints import in_workbench
from tunesift.workbench.steps import NoSuchPageError, Steps
from tunesift.workbench.uploads import beside
from tunesift.workbench.versions import Missing, Stored

if TYPE_CHECKING:
    from tunesift.tasks.find import FindResult

Values = dict[str, object]
VIEWS: dict[str, Callable[["Visit"], Values]] = {}
_USUAL_HITS, _MOST_HITS = 10, 200
_LINKS_TO_A_PAGE = _STEPS_TO_A_PAGE = 50
# The options for which the page Ask has controls of its own. Any other gets a plain field.
_WITH_CONTROLS = {
    *("by", "class_", "against", "where", "without", "control", "family", "ignore"),
    *("viewpoint", "at", "tonic", "trait", "combine"),
}


@dataclass(frozen=True)
class Visit:
    kb: Path
    version: Stored | Missing
    steps: Steps
    query: Mapping[str, Sequence[str]]

    def __getitem__(self, name: str) -> str:
        return "".join(self.query.get(name, ())[:1]).strip()

    def number(self, name: str, usual: int) -> int:
        return int(text) if (text := self[name]).isdecimal() and len(text) < 10 else usual

    @property
    def is_stored(self) -> bool:
        return isinstance(self.version, Stored)

    def marking(self, result: "FindResult", tune: str) -> str:
        """The fragment that marks what `find` has found in a tune."""
        site = self.version.site
        found = site.findings.occurrences(tune, result.motif)
        return site.marking(note for notes in found for note in notes)

    def passage(self, tune: str, notes: Sequence[int]) -> Score:
        """The bars with these notes, which are counted from 1."""
        melody = self.version.site.music.melodies[tune]
        marked = [note - 1 for note in notes if note <= len(melody)] or [0]
        return excerpt(melody, range(marked[0], marked[-1] + 1), marked)


def _view(function: Callable[[Visit], Values]) -> Callable[[Visit], Values]:
    VIEWS[f"{function.__name__}.html"] = function
    return function


@_view
def add(visit: Visit) -> Values:
    from tunesift.ingest.labels.retraction import stored_sheets
    from tunesift.readers.files import AUDIO_ENDINGS, READERS
    from tunesift.readers.unread import UNREAD

    version = visit.version
    return {
        "copies": near(beside(visit.kb, "files")),
        "endings": [*READERS, *AUDIO_ENDINGS, *UNREAD],
        "sheet_endings": SHEET_ENDINGS,
        "sheets": stored_sheets(version.snapshot.workspace) if isinstance(version, Stored) else [],
    }


@_view
def dimensions(visit: Visit) -> Values:
    columns = tunesift.columns(visit.kb) if visit.is_stored else []
    return {"columns": columns, "standard": STANDARD_DIMENSIONS, "derived": DERIVED_FIELDS}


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
    kinds = {"portraits": PortraitQuestion, "motifs": MotifQuestion, "traits": TraitQuestion}
    rarer: dict[Option, list[str]] = defaultdict(list)
    for what, kind in kinds.items():
        for option in (own for name, own in options_of(kind).items() if name not in _WITH_CONTROLS):
            rarer[option].append(what)
    return {"viewpoints": VIEWPOINTS, "usual": DEFAULT_VIEWPOINTS, "traits": traits, "rarer": rarer}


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
    names = [name.strip() for name in visit.query.get("tune", ()) if name.strip()]
    values: Values = {"names": names, "alignment": None, "error": ""}
    if not (names and isinstance(visit.version, Stored)) or "choosing" in visit.query:
        return values
    try:
        tunes = list(dict.fromkeys(map(visit.version.snapshot.tune_id, names)))
        values["command"] = Call("", "align", [tunes]).command(visit.kb)
        return values | {"alignment": tunesift.align(visit.kb, tunes), "asked": tunes}
    except TunesiftError as error:
        return values | {"error": in_workbench(error.message)}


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
    return {"chosen": visit.version.site.collection.recordings.get(visit["id"])}


@_view
def suspects(visit: Visit) -> Values:
    return {"under_review": visit.version.under_review}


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
    return dimensions(visit) | {"folder": near(beside(visit.kb, "exports"))}


@_view
def steps(visit: Visit) -> Values:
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
def step(visit: Visit) -> Values:
    def listed(notices: Iterable[Notice]) -> list[str]:
        return list(map(in_workbench, notices))

    own = visit.steps.numbered(visit["n"])
    return {"step": own, "summed_up": summed_up, "worded": listed, "near": near}
