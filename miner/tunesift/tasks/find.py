"""`find`: where a typed pattern occurs, and how each class stands to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from tunesift.arguments import Names, PathLike, as_names
from tunesift.kb import Snapshot
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import tree_order
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.matching import occurrences
from tunesift.model.melody.viewpoints import Pattern, pattern_text
from tunesift.model.results.finding import Finding
from tunesift.model.results.rates import ByGroup, Rates
from tunesift.patterns.mining.hypothesis import weigh_pattern
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.searches import searches_of
from tunesift.patterns.mining.settings import checked_settings
from tunesift.patterns.mining.tails import lower_tail, upper_tail
from tunesift.progress import log
from tunesift.prose.findings import confounded_sentences
from tunesift.readers.pattern import typed_pattern

UNCLEAR, CONFOUNDED = "unclear", "cannot be told"


@dataclass(frozen=True)
class Occurrence:
    """`bar` is numbered as written; `note` counts the notes as played, from 1."""

    id: str
    title: str
    bar: int
    note: int


@dataclass(frozen=True)
class ClassCount(Rates):
    """`p` is the chance of a count at least this far from `expected`, in its `direction`, if all
    tunes were independent and alike. The odds, `p_adjusted` and `verdict` are of `mine`'s test."""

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
    notes: list[str]
    caveats: tuple[str, ...]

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
    """`left_out` tunes lack what the viewpoint needs."""

    viewpoint: str
    pattern: str
    example: str
    occurrences: list[Occurrence]
    classes: list[ClassCount]
    left_out: int


def find(
    kb: PathLike,
    pattern: str,
    *,
    viewpoint: str | None = None,
    by: Names = None,
    control: Names = None,
    family: str | None = None,
    ignore: Names = None,
) -> FindResult:
    """Look for a pattern such as `"[+2,+1]"`, `"3:1,1:3"` or `"G4 A4 Bb4"`, and test it in each
    class of the dimensions `by`. `control`, `family` and `ignore` are as in `mine`.

    `p_adjusted` allows for the number of classes. It suits one motif that was named beforehand:

        tunesift.find("kb.ttl", "[+5]", by="genre", control="place").classes[0].p_adjusted
    """
    view, wanted = typed_pattern(pattern, viewpoint)
    settings = checked_settings(control=control, family=family, ignore=ignore)
    collection = _collection(kb)
    features = collection.features(view)
    names = as_names(by) or collection.usual_dimensions() or collection.dimension_names
    dimensions = list({d.name: d for d in map(collection.dimension, names)}.values())
    searches = [s for s in searches_of(collection, dimensions, [view], settings) if s.sample.tunes]
    weighed = weigh_pattern(searches, wanted) if searches else []
    classes = [row for pair in zip(searches, weighed, strict=True) for row in _rows(*pair)]
    left_out = len(collection.listing) - len(features)
    return FindResult(
        view.name,
        pattern_text(wanted),
        view.example(wanted),
        list(_occurrences(collection, features, wanted)),
        classes,
        left_out,
    )


def _collection(kb: PathLike) -> TuneCollection:
    if not (snapshot := Snapshot(kb)).summary.has_unchecked:
        return snapshot
    from tunesift.ingest.rereading import check_sources

    check_sources(snapshot.workspace)
    return snapshot.workspace


def _occurrences(
    collection: TuneCollection, features: FeatureTable, pattern: Pattern
) -> Iterator[Occurrence]:
    ids, (rows, starts) = list(features), occurrences(features.corpus, pattern)
    melodies, listing = collection.melodies, collection.listing
    for row, own in groupby(zip(rows.tolist(), starts.tolist(), strict=True), itemgetter(0)):
        melody, title = melodies[ids[row]], listing[ids[row]].title
        for _, start in own:
            yield Occurrence(
                ids[row], title, melody.bar_numbers[melody.bar_index(start)], start + 1
            )


def _rows(search: Search, findings: list[Finding]) -> Iterator[ClassCount]:
    dimension, confounded = search.dimension, search.sample.confounded()
    for sentence in confounded_sentences(dimension.name, confounded):
        log.warning("%s", sentence)
    untold = {entry.class_label for entry in confounded}
    by_class = {finding.class_iri: finding for finding in findings}
    for number in dict(tree_order(dimension)):
        if f := by_class.get(dimension.classes[number].iri):
            direction, tail = ("fewer", lower_tail) if f.lead < 0 else ("more", upper_tail)
            is_clear = (f.p_adjusted or 1) <= search.settings.alpha
            yield ClassCount(
                dimension.name,
                f.class_label,
                **f.counts(),
                direction=direction,
                p=tail(
                    f.in_class, f.class_size, f.in_class + f.in_background, search.log_factorial
                ),
                verdict=f.verdict
                if is_clear
                else CONFOUNDED
                if f.class_label in untold or not f.background_size
                else UNCLEAR,
                p_adjusted=f.p_adjusted,
                odds_ratio=f.odds_ratio,
                odds_low=f.odds_low,
                odds_high=f.odds_high,
                controls=f.controls,
                notes=f.notes if is_clear else [],
                caveats=f.caveats,
            )
