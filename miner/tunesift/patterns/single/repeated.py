"""The few motifs that a tune or a family is built from.

A motif is worth naming if that shortens the description of the melody: each return saves what its
intervals would cost, in bits, and costs the saying of where it is. The best is taken, its notes are
set aside, and so on.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log2
from operator import ne
from typing import NamedTuple

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.tuning import nearest_semitones
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.patterns.alignment.texts import unrepeated_notes
from tunesift.support import limits

_MOST = 5
_LENGTHS = range(3, 17)  # In intervals. The best is then made whole.
_WIDEST = 12  # Semitones; all wider intervals cost the same.
_ON_THE_STAFF = 0.8  # What a step on the staff saves, beside an exact interval.
_SAME_LENGTH, _SAME_CHANGE = (
    0.3,
    1.5,
)  # Bits that a note, and a change of length, save by returning.

Place = tuple[str, int]  # A tune, and the note at which a motif starts.


class _Line(NamedTuple):
    """A melody's features in each viewpoint, with the bits of each interval."""

    melody: Melody
    features: Mapping[str, tuple[str, ...]]
    bits: list[float]
    free: set[int]


def _line(melody: Melody) -> _Line:
    found = {name: VIEWPOINTS[name].features(melody) for name in ("interval", "diatonic-interval")}
    # Steps are common and cheap, and each semitone more is rarer.
    bits = [
        2 + max(min(abs(nearest_semitones(own)), _WIDEST) - 2, 0) / 3
        for own in found["interval"] or ()
    ]
    free = set(unrepeated_notes(melody)[: limits.COLUMN_NOTES])
    return _Line(melody, {name: tuple(own) for name, own in found.items() if own}, bits, free)


def repeated_motifs(melodies: Mapping[str, Melody]) -> Iterator[tuple[Pattern, list[Place]]]:
    """Each motif with its occurrences, of which no two share an interval. Those of several tunes
    are in at least half of them, and in two."""
    lines = {tune: _line(melody) for tune, melody in melodies.items()}
    # An interval is known by its first note.
    for line in lines.values():
        line.free.intersection_update([note - 1 for note in line.free])
    candidates = _recurring(lines)
    for _ in range(_MOST):
        candidates = {
            own: kept
            for own, places in candidates.items()
            if (
                kept := [
                    p
                    for p in places
                    if lines[p[0]].free.issuperset(range(p[1], p[1] + len(own[1])))
                ]
            )[1:]
        }
        scored = (
            (_saving(lines, *own, _apart(places, len(own[1]))), own)
            for own, places in candidates.items()
        )
        saving, best = max(scored, key=lambda pair: pair[0], default=(0, ("", ())))
        if saving <= 0:
            return
        run, places = _whole(lines, *best, _apart(candidates[best], len(best[1])))
        for tune, start in places:
            lines[tune].free.difference_update(range(start, start + len(run)))
        yield Pattern.of(best[0], run), places


def _whole(
    lines: Mapping[str, _Line], viewpoint: str, run: tuple[str, ...], places: list[Place]
) -> tuple[tuple[str, ...], list[Place]]:
    """A motif with all that its occurrences have in common on either side."""
    for back in (0, 1):
        while len(run) < limits.PATTERN_LENGTH:
            moved = [(tune, start - back) for tune, start in places]
            longer = {
                lines[tune].features[viewpoint][start : start + len(run) + 1]
                if lines[tune].free.issuperset(range(start, start + len(run) + 1))
                else ()
                for tune, start in moved
            }
            if len(longer) > 1 or () in longer or _apart(moved, len(run) + 1) != moved:
                break
            run, places = longer.pop(), moved
    return run, places


def _recurring(lines: Mapping[str, _Line]) -> dict[tuple[str, tuple[str, ...]], list[Place]]:
    places = defaultdict(list)
    for name in ("interval", "diatonic-interval"):
        for tune, line in lines.items():
            features = line.features.get(name, ())
            for start in sorted(line.free):
                for length in (own for own in _LENGTHS if start + own <= len(features)):
                    places[name, features[start : start + length]].append((tune, start))
    return {own: found for own, found in places.items() if found[1:]}


def _apart(places: list[Place], length: int) -> list[Place]:
    kept = places[:1]
    for tune, start in places:
        if tune != kept[-1][0] or start >= kept[-1][1] + length:
            kept.append((tune, start))
    return kept


def _saving(
    lines: Mapping[str, _Line], viewpoint: str, run: tuple[str, ...], places: list[Place]
) -> float:
    """In bits, and weighed towards a short motif that comes often."""
    tunes = len({tune for tune, _ in places})
    if len(lines) > 1 and tunes < max(len(lines) / 2, 2):
        return 0
    tune, start = places[0]
    bits = sum(lines[tune].bits[start : start + len(run)]) * (
        1 if viewpoint == "interval" else _ON_THE_STAFF
    )
    rhythms = {tuple(lines[t].melody.lengths[s : s + len(run)]) for t, s in places}
    lengths = lines[tune].melody.lengths[start : start + len(run)]
    rhythm = len(run) * _SAME_LENGTH + sum(map(ne, lengths, lengths[1:])) * _SAME_CHANGE
    where = sum(log2(len(lines[t].melody)) for t, _ in places[1:])
    saved = (len(places) - 1) * bits + (len(places) - len(rhythms)) * rhythm - where
    return float((saved - log2(len(lines[tune].melody))) * len(places) ** 0.5)
