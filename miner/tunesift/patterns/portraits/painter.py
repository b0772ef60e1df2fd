"""From one question's motifs and traits, under one threshold, to each class's portrait."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension, class_sizes, restricted
from tunesift.model.melody.mixed_space import MOST_PORTRAYED
from tunesift.model.melody.traits import TraitValues
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.questions.tunes import ANTIPATTERN, PATTERN, PortraitQuestion
from tunesift.model.results.finding import LEFT_OUT, WAYS
from tunesift.model.results.portrait import OTHER_KIND, Entry, Portrait, PortraitRun, largest_first
from tunesift.patterns.mining.judgement import Judged
from tunesift.patterns.mining.overall import overall_differences, with_set_aside
from tunesift.patterns.mining.sample import Circumstances
from tunesift.patterns.mining.search import Indexes
from tunesift.patterns.mining.searches import comparisons, search_in
from tunesift.patterns.mining.thresholds import Thresholds
from tunesift.patterns.mining.trait_statistics import batches_of
from tunesift.patterns.mining.variants import are_one_figure, correlations, own_forms
from tunesift.patterns.portraits.candidates import (
    Candidate,
    MixedSource,
    MotifSource,
    Source,
    TraitSource,
)
from tunesift.patterns.portraits.choice import Pool, choose
from tunesift.support.parallel import map_algebra
from tunesift.support.progress import Progress, silent

_SLACK = 1.0  # What falls this short of the threshold may still pass in a fold.
_FEWEST_TO_INHERIT, _BORNE_OUT = 10, 1.64  # Units, and a deviate.
_MOST_ASKED_WHY = 50  # Of one viewpoint's findings that have a caveat.
_MOST_CLASSES = 100  # Each of thousands of villages would cost as much as a country.
_PLAIN_GAP = 0.1  # Between two rates.
_MOST_A_SIDE = 1200  # Units of the class, and of the rest, that the choice is made on.


class _Drawn(NamedTuple):
    """By class: the `portraits` that have entries, and why anything that passed is `set_aside`."""

    portraits: dict[int, Portrait]
    set_aside: dict[int, set[str]]


def paint(
    collection: TuneCollection,
    dimensions: Sequence[Dimension],
    viewpoints: Sequence[Viewpoint],
    traits: TraitValues,
    question: PortraitQuestion,
    progress: Progress = silent,
) -> list[PortraitRun]:
    """A run for each dimension."""
    progress("Listing the motifs", 0, 0)
    painters = [
        _Painter(collection, _largest_classes(dimension), known, viewpoints, traits, question)
        for dimension, known in comparisons(collection, dimensions, question)
    ]
    drawn, level = _drawn(painters, question, progress)
    return [painter.run(own, level) for painter, own in zip(painters, drawn, strict=True)]


def _drawn(
    painters: Sequence["_Painter"], question: PortraitQuestion, progress: Progress
) -> tuple[list[_Drawn], float]:
    """What each painter draws, and the highest threshold. The large indexes last no longer."""
    indexes = Indexes()
    sources = {painter: painter.sources(indexes) for painter in painters}
    statistics = [source.statistic for own in sources.values() for source in own]
    thresholds = Thresholds(statistics, question, partial(progress, "Shuffling the labels"))
    progress("Drawing the portraits", 0, 0)
    drawn = map_algebra(lambda painter: painter.draw(sources[painter], thresholds), painters)
    return drawn, max(thresholds.levels)


def _largest_classes(dimension: Dimension) -> Dimension:
    largest = class_sizes(dimension).most_common()
    if len(largest) <= _MOST_CLASSES:
        return dimension
    least = largest[_MOST_CLASSES][1]
    kept = [pair for pair in largest if pair[1] > least] or largest[:_MOST_CLASSES]
    return restricted(dimension, {dimension.classes[number].iri for number, _ in kept})


class _Painter:
    """The portraits of one dimension."""

    def __init__(
        self,
        collection: TuneCollection,
        dimension: Dimension,
        known: Circumstances,
        viewpoints: Sequence[Viewpoint],
        traits: TraitValues,
        question: PortraitQuestion,
    ) -> None:
        self._collection, self._question = collection, question
        self._whole = whole = known.sample(dimension, sorted(dimension.members), question)
        has_time = question.viewpoint or len(whole.tunes) <= MOST_PORTRAYED
        views = (view for view in viewpoints if has_time or not view.is_mixed)
        searches = (search_in(collection, dimension, view, known, question) for view in views)
        self._searches = [search for search in searches if search.sample.tunes]
        self._batches = batches_of(collection, dimension, known, traits, question)

    def sources(self, indexes: Indexes) -> list[Source]:
        whole = self._whole
        motifs = (
            MixedSource(own, whole)
            if own.view.is_mixed
            else MotifSource(own, whole, indexes.of(own))
            for own in self._searches
        )
        return [*motifs, *(TraitSource(r, whole) for own in self._batches for r in own.tested())]

    def draw(self, sources: Sequence[Source], thresholds: Thresholds) -> _Drawn:
        whole, dimension = self._whole, self._whole.dimension
        portraits: dict[int, Portrait] = {}
        shown: dict[int, list[Candidate]] = {}
        set_aside: dict[int, set[str]] = {}
        for number in sorted(whole.tested_in(0), key=lambda n: len(dimension.classes[n].ancestors)):
            tune_class = dimension.classes[number]
            found = {own: own.judged(thresholds, number, _SLACK) for own in sources}
            candidates, set_aside[number] = self._candidates(number, found)
            above = [c for wider in sorted(tune_class.ancestors) for c in shown.get(wider, ())]
            candidates += self._inherited(number, found, candidates, above)
            if entries := self._entries(number, candidates):
                label, size = tune_class.label, len(whole.tune_classes.members[number])
                own = tuple(entry for _, entry in entries)
                portraits[number] = Portrait(label, tune_class.iri, size, True, entries=own)
                passed = (c for c, _ in entries if not c.inherited_from)
                shown[number] = [c._replace(inherited_from=label) for c in passed]
        return _Drawn(portraits, set_aside)

    def run(self, drawn: _Drawn, level: float) -> PortraitRun:
        """The drawn portraits, and for the other classes whether they differ at all."""
        whole, portraits = self._whole, dict(drawn.portraits)
        blank = [number for number in whole.tested_in(0) if number not in portraits]
        for number, own_blank in overall_differences(self._searches, blank, level).items():
            portraits[number] = with_set_aside(own_blank, drawn.set_aside[number])
        return PortraitRun(
            dimension=whole.dimension.name,
            question=self._question,
            population=len(whole.tunes),
            units=len(whole.units),
            rivals=tuple(sorted(whole.within)),
            confounded=tuple(own for own in whole.confounded() if own.cause.kind != LEFT_OUT),
            viewpoints=tuple(sorted(search.viewpoint for search in self._searches)),
            traits=tuple(sorted(trait for batch in self._batches for trait in batch.values)),
            portraits=largest_first(portraits.values()),
        )

    def _candidates(
        self, number: int, found: Mapping[Source, Judged]
    ) -> tuple[list[Candidate], set[str]]:
        """What is sound in a class or falls only a little short, and why anything else that passed
        is set aside."""
        ways, set_aside = [WAYS[kind] for kind in self._question.kinds], set[str]()
        sound = {source: passing.only(passing.is_sound) for source, passing in found.items()}
        if any(own.passes.any() for own in sound.values()):
            every = [
                c for s, own in sound.items() if len(own.rows) for c in s.candidates(number, own)
            ]
            return [candidate for candidate in every if candidate.way in ways], {OTHER_KIND} if len(
                ways
            ) == 1 else set()
        for source, passing in found.items():
            for place in np.flatnonzero(passing.passes)[:_MOST_ASKED_WHY].tolist():
                set_aside.update(passing.checks(place, source.sample)["caveats"])
        return [], set_aside

    def _inherited(
        self,
        number: int,
        found: Mapping[Source, Judged],
        own: list[Candidate],
        above: list[Candidate],
    ) -> list[Candidate]:
        """The entries of wider classes that a class's own tunes bear out within each rival, unless
        they pass in the class itself, with a caveat or without."""
        is_large = len(self._whole.classes.members[number]) >= _FEWEST_TO_INHERIT

        def is_borne_out(candidate: Candidate) -> bool:
            source, row = candidate.source, np.array([candidate.row])
            passing, sample = found[source], source.sample
            if number not in sample.tested_in(0) or row[0] in passing.rows[passing.passes]:
                return False
            way = 1 if getattr(candidate.mark, "is_upwards", True) else -1
            tests = sample.rivals_tried(number).values() or [0]
            deviates = (source.statistic.deviates(test, number, row)[0] for test in tests)
            return all(way * candidate.way * deviate >= _BORNE_OUT for deviate in deviates)

        distinct = {(c.source, c.row): c for c in above}.values()
        return list(filter(is_borne_out, distinct)) if own or is_large else []

    def _entries(self, number: int, candidates: list[Candidate]) -> list[tuple[Candidate, Entry]]:
        inside = self._whole.classes.mask(number)
        if not any(candidate.lead > 1 for candidate in candidates):
            return []
        used = np.sort(
            np.concatenate([np.flatnonzero(s)[:_MOST_A_SIDE] for s in (inside, ~inside)])
        )
        by_source = groupby(candidates, lambda candidate: candidate.source)
        has = np.vstack([source.having([*own], used) for source, own in by_source])
        ways = np.array([c.way for c in candidates])
        own, other = (has[:, side].mean(axis=1) for side in (inside[used], ~inside[used]))
        # An entry is read by its two rates, so it must hold of all tunes too.
        lead = np.where(ways * (own - other) > 0, [c.lead for c in candidates], 0)
        pool = Pool(
            *(has.astype(np.float32), ways, lead),
            is_avoided=(ways < 0) & (2 * own <= other),
            is_plain=ways * (own - other) >= _PLAIN_GAP,
            ease=np.array([c.ease for c in candidates]),
            wholeness=np.array([c.wholeness for c in candidates]),
            is_defining=np.array([c.is_defining for c in candidates]) & (2 * own > 1),
        )
        overlapping = cache(lambda row: np.array([c.overlaps(candidates[row]) for c in candidates]))
        chosen = choose(pool, inside[used], self._whole.strata[used], overlapping)
        rows = [row for row, _ in chosen]
        names = _stood_for(candidates, rows, correlations(has[rows], has))
        return [
            (candidates[row], self._entry(number, candidates[row], auc, own))
            for (row, auc), own in zip(chosen, names, strict=True)
        ]

    def _entry(self, number: int, chosen: Candidate, auc: float, stands_for: list[str]) -> Entry:
        sample, motif = chosen.source.sample, chosen.motif
        inside = sample.tune_classes.mask(number)
        tried, example, values = sample.rivals_tried(number), "", ""
        if motif:
            side = inside if chosen.way > 0 else ~inside
            ((example, values),) = own_forms(self._collection, sample.tunes, [(motif, side)])
        return Entry(
            PATTERN if chosen.way > 0 else ANTIPATTERN,
            chosen.mark,
            **chosen.source.counts(chosen.mark, inside).counts(),
            auc=auc,
            p_adjusted=None
            if chosen.inherited_from
            else float(chosen.passing.p_adjusted[chosen.place]),
            example=example,
            note_values=values if motif and not motif.has_simple_rhythm else "",
            is_lead=self._question.seeks_leads,
            stands_for=tuple(sorted(stands_for)),
            holds_within=tuple(sorted(tried)),
            confounded_with=tuple(sorted(sample.within.keys() - tried.keys())),
            inherited_from=chosen.inherited_from,
        )


def _stood_for(candidates: list[Candidate], rows: list[int], close: Floats) -> list[list[str]]:
    """For each chosen row, the names of the findings that it is nearest to, among those that are
    the same figure or lie inside it. `close` has its correlation with each candidate."""
    names: list[list[str]] = [[] for _ in rows]
    for column, other in enumerate(candidates):
        fitting = [
            place
            for place, own in enumerate(
                map(candidates.__getitem__, rows) if other.is_general else ()
            )
            if own.way == other.way
            and (
                are_one_figure(own.motif, other.motif, close[place, column]) or own.overlaps(other)
            )
        ]
        if fitting:
            names[max(fitting, key=lambda place: close[place, column])].append(other.name)
    return names
