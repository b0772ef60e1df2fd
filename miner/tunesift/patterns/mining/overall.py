"""Whether a class differs at all, where no single motif shows it, and what could have been seen.

Each common motif gives a unit the root of its occurrences per note. A class's Q sums its squared
excesses of those, each over its variance by chance. The largest standardised cube root of Q, over
the classes, is held against that of each shuffle.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tunesift.model.arrays import Floats, Ints, Mask, Singles
from tunesift.model.results.portrait import OTHER_KIND, USUAL_RATE, Portrait
from tunesift.patterns.index import build_index
from tunesift.patterns.mining.sample import Sample, totals
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.shuffles import Shuffles
from tunesift.patterns.mining.statistic import LEAST_EXCESS, signed_root
from tunesift.support.parallel import map_in_order

MOST_CLASSES = 30
_COMMON, _MOST_MOTIFS = 0.1, 300  # A share of the units, and a number in each viewpoint.
_MOST_SHUFFLES, _PARTS, _MOTIFS_AT_ONCE = 1000, 2, 32
_FOUR_IN_FIVE = 0.84  # As a normal deviate.
_Counts = NDArray[np.uint16]


class _Residuals(NamedTuple):
    """`values` has a row for each unit, and `squares` their sums of squares in each stratum."""

    values: Singles
    squares: Floats


def overall_differences(
    searches: Sequence[Search], numbers: Sequence[int], level: float
) -> dict[int, Portrait]:
    """Portraits without entries, for the largest of these classes. The searches are of one
    dimension, and `level` is the deviate that a single motif had to pass in them."""
    if not searches:
        return {}
    searches = [search for search in searches if not search.view.is_mixed] or searches
    widest = max(searches, key=lambda search: len(search.sample.tunes))
    sample, question = widest.sample, widest.question
    tested = [number for number in numbers if number in sample.tested_in(0)]
    tested = sorted(tested, key=lambda n: -len(sample.classes.members[n]))[:MOST_CLASSES]
    if not tested:
        return {}
    lengths = np.array([widest.circumstances.length[unit] for unit in sample.units], np.float64)
    unanchored = [search for search in searches if not search.view.anchor] or searches
    counts = np.vstack([_occurrences(search, sample) for search in unanchored])
    logs = np.log(lengths) * sample.allows_for_length
    differs, tests = np.ones(len(tested), np.bool_), range(1, len(sample.tests))
    is_tried = np.array([[number in sample.tested_in(t) for number in tested] for t in (0, *tests)])
    is_tried[0] = ~is_tried[1:].any(axis=0)
    for tried, both in zip(is_tried, sample.tests, strict=True):
        for strata in both:
            if differs[tried].any():
                shuffles = Shuffles(
                    strata, min(question.permutations, _MOST_SHUFFLES), question.seed
                )
                members = [sample.classes.members[n] for n in np.array(tested)[tried]]
                differs[tried] &= _pass(
                    _residuals(counts, lengths[:, 0], logs, strata),
                    members,
                    shuffles,
                    question.alpha,
                )
    untold = {own.class_label for own in sample.confounded()}
    return {
        number: Portrait(
            *(own.label, own.iri, len(sample.tune_classes.members[number])),
            differs=bool(verdict) if verdict or own.label not in untold else None,
            visible_rate=_visible_rate(sample, number, level),
        )
        for number, verdict in zip(tested, differs, strict=True)
        for own in [sample.dimension.classes[number]]
    }


def with_set_aside(portrait: Portrait, reasons: Iterable[str]) -> Portrait:
    """A portrait without entries, with why what passed is not shown."""
    own = tuple(sorted(reasons))
    return portrait._replace(set_aside=own, differs=OTHER_KIND in own or portrait.differs)


def _occurrences(search: Search, sample: Sample) -> _Counts:
    """For each of a search's commonest motifs, how often each unit has it."""
    least = max(round(_COMMON * len(sample.units)), 2)
    corpus, longest = search.features.corpus_of(sample.units), search.question.max_length
    index = build_index(corpus, min_support=least, max_length=longest, counted=True)
    commonest = np.argsort(-index.support, kind="stable")[:_MOST_MOTIFS]
    counts: _Counts = index.tunes[commonest].toarray()
    return counts


def _members(strata: Ints) -> sparse.csr_array:
    """A row for each stratum, with 1 for each of its units."""
    return totals(sparse.eye_array(len(strata), format="csr"), strata).T.tocsr()


def _residuals(counts: _Counts, lengths: Floats, logs: Floats, strata: Ints) -> _Residuals:
    """Each motif's values, less their strata's means and what the lengths' `logs` explain."""
    members, sizes = _members(strata), np.bincount(strata)[:, None]
    logs = logs - (members @ logs / sizes)[strata]
    inverse = np.linalg.pinv(logs, len(logs) * np.finfo(np.float64).eps)
    found = _Residuals(np.empty(counts.T.shape, np.float32), np.empty((len(sizes), len(counts))))
    for first in range(0, len(counts), _MOTIFS_AT_ONCE):
        some = slice(first, first + _MOTIFS_AT_ONCE)
        values = np.sqrt(np.divide(counts[some].T, lengths[:, None], order="C"))
        values -= (members @ values / sizes)[strata]
        values -= logs @ (inverse @ values)
        found.values[:, some], found.squares[:, some] = values, members @ values**2
    return found


def _roots(residuals: _Residuals, shuffles: Shuffles, classes: Sequence[Ints]) -> list[Floats]:
    """For each class, the cube root of its Q as it is and then in each shuffle."""
    strata, sizes = shuffles.strata, np.bincount(shuffles.strata)
    roots = []
    for members in classes:
        own = np.bincount(strata[members], minlength=len(sizes))
        variance = own * (sizes - own) / np.maximum(sizes * (sizes - 1), 1) @ residuals.squares
        dealt = np.append(members.astype(np.int32), shuffles.orders[members].T)
        starts = np.arange(0, len(dealt) + 1, len(members), dtype=np.int32)
        shape = shuffles.count + 1, len(strata)
        chosen = sparse.csr_array((np.ones(len(dealt), np.float32), dealt, starts), shape)
        # By columns, it reads the large table once and in order.
        sums = chosen.tocsc() @ residuals.values
        roots.append(np.cbrt(sums[:, variance > 1e-12] ** 2 @ (1 / variance[variance > 1e-12])))
    return roots


def _pass(residuals: _Residuals, classes: Sequence[Ints], shuffles: Shuffles, alpha: float) -> Mask:
    found = np.empty((len(classes), shuffles.count + 1))
    parts = [classes[n::_PARTS] for n in range(min(_PARTS, len(classes)))]
    roots = map_in_order(partial(_roots, residuals, shuffles.ready()), parts, local="threads")
    for n, own in enumerate(roots):
        found[n::_PARTS] = own
    spread = found.std(axis=1, keepdims=True)
    standard = np.where(spread > 1e-4, found - found.mean(axis=1, keepdims=True), 0) / (
        spread + 1e-9
    )
    reaching = (standard.max(axis=0) >= standard[:, :1] - 1e-4).mean(axis=1)
    passes: Mask = reaching <= alpha
    return passes


def _visible_rate(sample: Sample, number: int, level: float) -> float | None:
    """The least rate, in steps of 5%, at which a class would pass four times in five with a motif
    that has the usual rate elsewhere. That is in the test that leaves least to compare."""
    members, informations = sample.classes.members[number], []
    for test in (t for t in range(len(sample.tests)) if number in sample.tested_in(t)):
        sizes = np.bincount(strata := sample.tests[test].played)
        own = np.bincount(strata[members], minlength=len(sizes))
        informations.append(float((own * (sizes - own) / sizes).sum()))
    # As many units as would tell as much without strata.
    share = len(members) / len(sample.units)
    total = min(informations) / (share * (1 - share))
    for rate in np.linspace(USUAL_RATE + 0.05, 1, 16).round(2).tolist():
        support = total * (share * rate + (1 - share) * USUAL_RATE)
        excess = share * (total * rate - support)
        if excess >= LEAST_EXCESS:
            reach = signed_root(excess, share * support, share * total, support, total)
            if reach >= level + _FOUR_IN_FIVE:
                return float(rate)
    return None
