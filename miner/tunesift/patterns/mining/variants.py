"""Findings as a musician reads them: in the class's own notes, with variants of a figure
together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from tunesift.model.arrays import Floats, Mask
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.own_forms import Form, OwnForms, form_of
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.tuning import nearest_semitones
from tunesift.model.results.finding import Finding, Run
from tunesift.patterns.mining.search import Search

# Correlations between having one motif and having another.
SAME_TUNES, _OVERLAPPING = 0.7, 0.35
_MOST_GROUPED = 200  # Of one class's findings of one verdict.
_STAFF_STEPS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)


def own_forms(
    collection: TuneCollection, tunes: Sequence[str], wanted: Sequence[tuple[Pattern, Mask]]
) -> list[Form]:
    """Each motif's commonest form in the tunes that its mask marks or, if none has it, in the
    rest."""
    texts, forms = [Form()] * len(wanted), OwnForms(tunes, collection.features)
    patterns = [pattern for pattern, _ in wanted]
    for number, rows, starts in Matcher(tunes, collection.features).places(patterns):
        pattern, inside = wanted[number]
        if len(rows) and not pattern.is_per_phrase:
            if (own := inside[rows]).any():
                rows, starts = rows[own], starts[own]
            first = forms.commonest(pattern, rows, starts)[0]
            texts[number] = form_of(pattern, collection.melodies[tunes[rows[first]]], starts[first])
    return texts


def correlations(first: Mask, second: Mask) -> Floats:
    """Between each row of the first and each of the second, which mark tunes."""
    one, other = (
        own - own.mean(axis=1, keepdims=True, dtype=np.float32) for own in (first, second)
    )
    sizes = np.outer(np.linalg.norm(one, axis=1), np.linalg.norm(other, axis=1))
    found: Floats = one @ other.T / np.maximum(sizes, 1e-9)
    return found


@lru_cache(maxsize=4096)
def _outline(pattern: Pattern) -> object:
    """A motif's shape, whatever the quality of its intervals or the size of its ratios."""
    if pattern.view.bare_name == "interval":
        sizes = (divmod(abs(nearest_semitones(feature)), 12) for feature in pattern.features)
        return [
            (f[0], 7 * o + _STAFF_STEPS[s])
            for f, (o, s) in zip(pattern.features, sizes, strict=True)
        ]
    if pattern.view.bare_name == "duration-ratio" and len(pattern) > 1:
        ratios = (Fraction(feature.replace(":", "/")) for feature in pattern.features)
        return [(ratio > 1) - (ratio < 1) for ratio in ratios]
    return pattern.features


def are_one_figure(first: Pattern | None, second: Pattern | None, correlation: float) -> bool:
    """Whether two motifs mark nearly the same tunes, have one shape, or overlap in their notes. A
    trait is given as None."""
    if correlation >= SAME_TUNES:
        return True
    if not (first and second) or first.view.name_anywhere != second.view.name_anywhere:
        return False
    if first.mixed:
        return False
    if first.at == second.at and _outline(first) == _outline(second):
        return True
    short, long = sorted((first.features, second.features), key=len)
    shared = [short] if len(short) < 3 else [short[:-1], short[1:]]
    runs = {long[n : n + len(shared[0])] for n in range(len(long))}
    return correlation >= _OVERLAPPING and not runs.isdisjoint(shared)


def as_figures(collection: TuneCollection, search: Search, run: Run) -> Run:
    """The run with each finding's own form, and with each variant's leading finding."""
    numbers = {own.iri: number for number, own in enumerate(search.dimension.classes)}
    masks = {
        iri: search.sample.tune_classes.mask(numbers[iri])
        for iri in {finding.class_iri for finding in run.findings}
    }
    forms = [form for f in run.findings for form in (f, f.sharper) if form]
    texts = iter(
        own_forms(collection, search.sample.tunes, [(f.motif, masks[f.class_iri]) for f in forms])
    )
    leaders = dict(_leaders(search, run.findings))
    findings = (
        replace(
            f,
            own_form=next(texts).text,
            sharper=f.sharper and replace(f.sharper, own_form=next(texts).text),
            variant_of=leaders.get(place, ""),
        )
        for place, f in enumerate(run.findings)
    )
    return replace(run, findings=tuple(findings))


def _leaders(search: Search, findings: Sequence[Finding]) -> Iterator[tuple[int, str]]:
    """The place of each sound finding that is one figure with a stronger one of its class and
    verdict, and that one's notation."""
    alike: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, finding in enumerate(findings):
        if (
            not finding.caveats
            and len(own := alike[finding.class_iri, finding.verdict]) < _MOST_GROUPED
        ):
            own.append(place)
    grouped = [own for own in alike.values() if own[1:]]
    having, done = search.having([findings[p].motif for own in grouped for p in own]), 0
    for places in grouped:
        has, done = having[done : done + len(places)].toarray() > 0, done + len(places)
        motifs, close = [findings[place].motif for place in places], correlations(has, has).tolist()
        leading: list[int] = []
        for row, motif in enumerate(motifs):
            fitting = (n for n in leading if are_one_figure(motif, motifs[n], close[row][n]))
            if (leader := next(fitting, None)) is None:
                leading.append(row)
            else:
                yield places[row], motifs[leader].text
