"""`find`: where a typed pattern occurs, and how each class stands to it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.source_checks import checked_collection
from tunesift.kb import tune_class_name
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import tree_order
from tunesift.model.labels.selection import (
    compared_by,
    kept_tunes,
    looked_up,
    narrowed,
)
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.pattern import Pattern
from tunesift.model.questions.keywords import with_keywords
from tunesift.model.questions.tunes import FindQuestion, MotifQuestion
from tunesift.model.results.claim import CLAIM_COLUMNS
from tunesift.model.results.finding import Finding
from tunesift.model.results.rates import ByGroup, Rates
from tunesift.patterns.mining.hypothesis import weigh_pattern
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.searches import compared_dimensions, searches_of
from tunesift.patterns.mining.tails import lower_tail, upper_tail
from tunesift.patterns.mining.variants import own_forms
from tunesift.prose.findings import confounded_sentences, lacking_sentence
from tunesift.readers.pattern import placed_pattern
from tunesift.support.arguments import PathLike
from tunesift.support.progress import log
from tunesift.support.tables import dataframe

UNCLEAR, CONFOUNDED = "unclear", "cannot be told"


@dataclass(frozen=True)
class Occurrence:
    """Where a motif begins in a tune. `bar` is numbered as written, and None if the tune's bars are
    unknown; `note` counts the notes as played, from 1."""

    id: str
    title: str
    bar: int | None
    note: int


@dataclass(frozen=True)
class ClassCount(Rates):
    """How a class stands to a motif. `p` is the chance of a count at least this far from
    `expected`, in its `direction`, if all tunes were independent and alike. The odds, `p_adjusted`
    and `verdict` are of `mine`'s test."""

    dimension: str
    label: str
    in_class: int
    class_size: int
    in_background: int
    background_size: int
    direction: str
    p: float
    verdict: str
    p_adjusted: float | None
    odds_ratio: float | None
    odds_low: float | None
    odds_high: float | None
    controls: tuple[ByGroup, ...]
    notes: list[Message]
    caveats: tuple[str, ...]
    holds_within: tuple[str, ...]
    confounded_with: tuple[str, ...]
    mainly_against: str | None

    def as_record(self) -> dict[str, object]:
        return {
            "class": self.label,
            **vars(self),
            "expected": self.expected,
            "class_rate": self.class_rate,
            "background_rate": self.background_rate,
            "controls": [control.as_record() for control in self.controls],
        }


@dataclass(frozen=True)
class FindResult:
    """What `find` found. `left_out` tunes lack what the viewpoint needs, and `tune_class` is the
    name by which a query asks for the motif's tunes."""

    viewpoint: str
    pattern: str
    example: str
    occurrences: list[Occurrence]
    classes: list[ClassCount]
    left_out: int
    at: str | None = None
    tonic: str | None = None
    subset: str | None = None
    tune_class: str = ""
    motif: Pattern = field(kw_only=True, repr=False)

    @property
    def words(self) -> str:
        return self.motif.words

    def to_dataframe(self, of: str = "classes") -> Any:
        """A pandas DataFrame `of` its `"classes"`, or of its `"occurrences"`."""
        if of == "occurrences":
            return dataframe(
                list(map(asdict, self.occurrences)), [f.name for f in fields(Occurrence)]
            )
        if of != "classes":
            raise UsageError(f"of is classes or occurrences, not {of!r}")
        figures = [f.name for f in fields(ClassCount) if f.name not in ("dimension", "label")]
        columns = ["dimension", "class", *figures, "expected", "class_rate", "background_rate"]
        return dataframe([row.as_record() for row in self.classes], columns)


@with_keywords
def find(kb: PathLike, pattern: str | Iterable[str | float], question: FindQuestion) -> FindResult:
    """Look for a pattern such as `"[+2,+1]"`, `[2, 1]`, `"3:1,1:3"`, `"[+2,*,contour=-]"` or `"G4
    A4 Bb4"`, or the notes of any other text that `search` takes, and test it in each class of the
    dimensions `by`. The other options are as in `mine`.

    `p_adjusted` allows for the number of classes. It suits one motif that was named beforehand:

        tunesift.find("kb.ttl", "[+5]", by="genre", control="place").classes[0].p_adjusted
    """
    wanted = placed_pattern(pattern, question.viewpoint, question.at, question.tonic)
    view = wanted.view
    collection = checked_collection(kb)
    test = looked_up(collection, MotifQuestion.of(question.values))
    subset, names = test.subset, list(test.by)
    kept, needed = kept_tunes(collection, subset), wanted.views if wanted.mixed else ()
    if subset and not kept:
        raise InputError(f"no tune is left to search: {subset}", collection.path)
    if not (seen := kept & collection.tunes_with(needed or [view])) and kept:
        raise InputError(lacking_sentence(view.name, "tune", wanted.needs), collection.path)
    if compared_by(subset):
        dimensions = compared_dimensions(collection, names, subset)
    else:
        names = names or collection.usual_dimensions() or collection.dimension_names
        whole = {d.name: d for d in map(collection.dimension, names)}
        dimensions = [narrowed(collection, dimension, subset) for dimension in whole.values()]
    searches = searches_of(collection, dimensions, [view], test, needed)
    searches = [search for search in searches if search.sample.tunes]
    weighed = weigh_pattern(searches, wanted) if searches else []
    tunes = [tune for tune in collection.melodies if tune in seen]
    everyone = np.ones(len(tunes), np.bool_)
    return FindResult(
        view.bare_name,
        wanted.text,
        wanted.example or own_forms(collection, tunes, [(wanted, everyone)])[0].text,
        list(_occurrences(collection, wanted, tunes)),
        [row for pair in zip(searches, weighed, strict=True) for row in _rows(*pair)],
        left_out=len(kept) - len(seen),
        at=view.at or None,
        tonic=view.tonic or None,
        subset=str(subset) or None,
        tune_class=f":{tune_class_name(wanted)}",
        motif=wanted,
    )


def _occurrences(
    collection: TuneCollection, pattern: Pattern, tunes: list[str]
) -> Iterator[Occurrence]:
    melodies, listing = collection.melodies, collection.listing
    for tune, starts in Matcher(tunes, collection.features).occurrences(pattern).items():
        melody = melodies[tune]
        for note in (pattern.notes(melody, start).start for start in starts):
            yield Occurrence(tune, listing[tune].title, melody.bar_number(note), note + 1)


def _rows(search: Search, findings: list[Finding]) -> Iterator[ClassCount]:
    dimension, confounded = search.dimension, search.sample.confounded()
    for sentence in confounded_sentences(dimension.name, confounded):
        log.warning(sentence)
    untold = {entry.class_label for entry in confounded}
    by_class = {finding.class_iri: finding for finding in findings}
    for number in dict(tree_order(dimension)):
        if f := by_class.get(dimension.classes[number].iri):
            direction, tail = ("fewer", lower_tail) if f.lead < 0 else ("more", upper_tail)
            is_clear = (f.p_adjusted or 1) <= search.question.alpha
            is_untold = f.class_label in untold or not f.background_size
            having = f.in_class + f.in_background
            yield ClassCount(
                dimension.name,
                f.class_label,
                **f.counts(),
                direction=direction,
                p=tail(f.in_class, f.class_size, having, search.log_factorial),
                verdict=f.verdict if is_clear else CONFOUNDED if is_untold else UNCLEAR,
                p_adjusted=f.p_adjusted,
                odds_ratio=f.odds_ratio,
                odds_low=f.odds_low,
                odds_high=f.odds_high,
                controls=f.controls,
                notes=f.notes if is_clear else [],
                **{name: getattr(f, name) for name in ("caveats", *CLAIM_COLUMNS)},
            )
