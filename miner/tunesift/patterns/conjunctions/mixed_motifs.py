"""Mixed motifs as conjunctions: a window is a few notes, and a condition a feature of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tunesift.model.arrays import Ints
from tunesift.model.melody.corpus import BREAK
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.mixed_space import SEARCHED
from tunesift.model.melody.steps import Constraint, implied_by, step_of, step_text, widest_viewpoint
from tunesift.model.melody.viewpoint import END, START, FeatureRun, Viewpoint
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.patterns.conjunctions.listing import (
    NONE,
    Conditions,
    Conjunctions,
    Windows,
    list_conjunctions,
)


@dataclass(frozen=True)
class MixedIndex(Conjunctions):
    """Condition c is `constraints[c % len(constraints)]`, on the note `c // len(constraints)` of a
    window of `span` notes."""

    view: Viewpoint
    constraints: Sequence[Constraint]
    span: int

    def pattern(self, number: int) -> FeatureRun:
        steps: list[list[Constraint]] = [[] for _ in range(self.span)]
        for condition in self.members[number][self.members[number] != NONE].tolist():
            note, own = divmod(condition, len(self.constraints))
            steps[note].append(self.constraints[own])
        fixed = [note for note, step in enumerate(steps) if step]
        first, stop = fixed[0], self.span if self.view.anchor == END else fixed[-1] + 1
        if self.view.anchor == START:
            first = max(viewpoint_named(name).notes_before for name, _ in steps[first])
        return tuple(step_text(step_of(step, self.view)) for step in steps[first:stop])


def mixed_index(
    matcher: Matcher, view: Viewpoint, searched: Sequence[Viewpoint], span: int, least: int
) -> MixedIndex:
    """The mixed motifs in at `least` so many of a matcher's tunes, with features of the `searched`
    viewpoints on up to `span` notes."""
    frame = matcher.by_note("pitch", view.at)
    is_note = frame.symbols != BREAK
    # Blank notes stand for each break, so that no window reaches across one.
    places = span + np.cumsum(np.where(is_note, 1, span))
    cells = np.zeros((places.max(initial=0) + span, len(searched)), np.uint16)
    constraints, columns = [("", "")], [NONE]
    for column, own in enumerate(searched):
        corpus = matcher.by_note(own.name, view.at)
        symbols = np.maximum(corpus.symbols, BREAK)
        counts = np.bincount(symbols, minlength=len(corpus.features))
        left_out = SEARCHED[own.bare_name]
        kept = [c for f, c in corpus.codes.items() if counts[c] >= least and f not in left_out]
        numbers = np.zeros(len(counts), np.uint16)
        numbers[kept] = len(constraints) + np.arange(len(kept))
        cells[places[is_note], column] = numbers[symbols[is_note]]
        constraints += [(own.name, corpus.features[code]) for code in kept]
        columns += [column] * len(kept)
    starts = frame.anchored(np.flatnonzero(is_note), 1)
    firsts = places[starts] - (span - 1 if view.anchor == END else 0)
    shifts = np.repeat(np.arange(span) * len(constraints), len(searched))
    windows = Windows(cells.ravel(), firsts * len(searched), frame.tune_at[starts], shifts)
    conditions = _conditions(constraints, np.array(columns), searched, span)
    conditions = conditions._replace(period=0 if view.at else len(constraints))
    found = list_conjunctions(windows, conditions, len(frame), least=least)
    return MixedIndex(**vars(found), view=view, constraints=constraints, span=span)


def _conditions(
    constraints: Sequence[Constraint], columns: Ints, searched: Sequence[Viewpoint], span: int
) -> Conditions:
    numbers = {constraint: number for number, constraint in enumerate(constraints)}
    implied = [[numbers[c] for c in implied_by(own) if c in numbers] for own in constraints]
    wider = np.array([[*own, NONE][0] for own in implied])
    # Of an interval and a step or leap, a note needs only one.
    after = {widest_viewpoint(own.name): column + 1 for column, own in enumerate(searched)}
    following = np.array([after.get(widest_viewpoint(name), 0) for name, _ in constraints])
    notes = np.arange(span)[:, None]
    return Conditions(
        np.where(columns == NONE, NONE, notes * len(searched) + columns).ravel(),
        (notes * len(searched) + following).ravel(),
        np.where(wider == NONE, NONE, notes * len(constraints) + wider).ravel(),
        np.tile(list(map(len, implied)), span),
    )
