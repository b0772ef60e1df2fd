"""Where patterns occur in tunes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from tunesift.model.arrays import Ints, Mask
from tunesift.model.melody.corpus import BREAK, Corpus, FeatureTable
from tunesift.model.melody.lineages import lineages
from tunesift.model.melody.lyrics import BOUNDARY_NAMES, UNSUNG
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.steps import Step
from tunesift.model.melody.viewpoint import WORD_END, WORD_START, Viewpoint
from tunesift.model.melody.viewpoints import viewpoint_at

if TYPE_CHECKING:
    from scipy import sparse

FeaturesIn = Callable[[Viewpoint], FeatureTable]
_UNSEEN, _NO_FEATURE = -1, -2  # The codes of a feature that no note has, and of a note with none.


class Matcher:
    """Finds patterns in some tunes, which are given by id.

    A pattern is laid along a frame: its own viewpoint if it is plain, and else one that has a
    feature for every note or phrase, with which the other viewpoints are lined up.
    """

    def __init__(self, tunes: Sequence[str], features_in: FeaturesIn) -> None:
        self._tunes, self._features_in = tunes, features_in
        self._corpora: dict[tuple[str, str], Corpus] = {}

    @classmethod
    def of_melodies(cls, melodies: Mapping[str, Melody]) -> "Matcher":
        return cls(list(melodies), partial(FeatureTable.of_melodies, melodies))

    def occurrences(self, pattern: Pattern) -> dict[str, list[int]]:
        """For each tune that has a pattern, the notes at which it starts, counted from 0; or the
        phrases, if it is of phrases. Occurrences may overlap."""
        ((_, rows, starts),) = self.places([pattern])
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        every, bounds = starts.tolist(), pairwise([*firsts.tolist(), len(rows)])
        tunes = map(self._tunes.__getitem__, rows[firsts].tolist())
        return {tune: every[a:b] for tune, (a, b) in zip(tunes, bounds, strict=True)}

    def places(self, patterns: Sequence[Pattern]) -> Iterator[tuple[int, Ints, Ints]]:
        """Each pattern's number, in any order, with the tune and the start of each occurrence. A
        tune is given by its position."""
        for number, frame, positions in self._positions(patterns):
            corpus = self._corpus(frame.name_anywhere, frame)
            rows = np.searchsorted(corpus.starts, positions, side="right") - 1
            starts = positions - corpus.starts[rows]
            if frame.at != frame.anchor:
                # Each earlier phrase adds a gap, and may lack its first note's feature.
                gaps = np.flatnonzero(corpus.symbols == BREAK)
                earlier = np.diff(np.searchsorted(gaps, [corpus.starts[rows], positions]), axis=0)
                starts += earlier[0] * (frame.notes_before - 1)
            if frame.at in (WORD_START, WORD_END):
                starts = self._among_all_notes(rows, starts)
            yield number, rows, starts

    def _among_all_notes(self, rows: Ints, starts: Ints) -> Ints:
        """The places of notes that are counted among their tune's sung ones."""
        corpus = self._corpus("boundary", viewpoint_at("boundary", ""))
        unsung = BREAK, corpus.codes.get(BOUNDARY_NAMES[UNSUNG], BREAK)
        sung, firsts = np.flatnonzero(~np.isin(corpus.symbols, unsung)), corpus.starts[rows]
        places: Ints = sung[np.searchsorted(sung, firsts) + starts] - firsts
        return places

    def having(self, patterns: Sequence[Pattern]) -> "sparse.csr_array":
        """A row for each pattern and a column for each tune, with 1 where the tune has it."""
        rows: list[Ints] = [np.empty(0, np.int64)] * len(patterns)
        tune_at: dict[str, Ints] = {}
        for number, frame, positions in self._positions(patterns):
            if frame.name not in tune_at:
                tune_at[frame.name] = self._corpus(frame.name_anywhere, frame).tune_at
            tunes = tune_at[frame.name][positions]
            rows[number] = tunes[np.diff(tunes, prepend=-1) > 0]
        return _incidence(rows, len(self._tunes))

    def seeing(self, views: Sequence[Viewpoint]) -> Mask:
        """Which tunes have all that these viewpoints need."""
        seen = np.ones(len(self._tunes), np.bool_)
        for view in (view for view in views if view.needs):
            seen &= list(map(self._features_in(view).rows.__contains__, self._tunes))
        return seen

    def by_note(self, name: str, at: str) -> Corpus:
        """The tunes in the named viewpoint, with a symbol for every note. It is negative if the
        note has no feature. At a position in phrases, a break follows each phrase."""
        return self._corpus(name, viewpoint_at("pitch", at))

    def most_specific(self, patterns: Sequence[Pattern]) -> list[list[int]]:
        """For each tune, the numbers of its patterns that follow from no narrower one of them at
        the same position."""
        numbers = {pattern: number for number, pattern in enumerate(patterns)}
        runs = [
            [
                numbers[run]
                for run in implied
                if run is pattern or (run.at == pattern.at and run.events != pattern.events)
            ]
            for pattern, implied in lineages(patterns).items()
        ]
        has = self.having(patterns).T.tocsr()
        # Each pattern is inside itself, so a count of one means that no longer pattern covers it.
        specific = ((has @ _incidence(runs, len(patterns))) == 1).multiply(has).tocsr()
        specific.sort_indices()
        columns, starts = specific.indices.tolist(), specific.indptr.tolist()
        return [columns[start:stop] for start, stop in pairwise(starts)]

    def _positions(self, patterns: Sequence[Pattern]) -> Iterator[tuple[int, Viewpoint, Ints]]:
        """Each pattern's number, its frame, and where in the frame's corpus it starts."""
        frames = list(map(_frame_of, patterns))
        last_frame = None
        last_steps: tuple[Step, ...] = ()
        # Patterns with a common beginning share the positions at which it occurs.
        for number in sorted(range(len(frames)), key=lambda n: (frames[n].name, patterns[n].steps)):
            frame, steps = frames[number], patterns[number].steps
            corpus = self._corpus(frame.name_anywhere, frame)
            if frame is not last_frame:
                trail = [np.arange(len(corpus.symbols))]
            while last_steps[: len(trail) - 1] != steps[: len(trail) - 1]:
                trail.pop()
            for depth in range(len(trail) - 1, len(steps)):
                trail.append(self._fitting(steps[depth], frame, trail[-1], depth))
            last_frame, last_steps = frame, steps
            lead = patterns[number].notes_before - frame.notes_before
            starts = trail[-1] - lead
            if lead and not steps[0]:
                starts = starts[corpus.symbols[starts] != BREAK]
            yield number, frame, corpus.anchored(starts, lead + len(steps))

    def _fitting(self, step: Step, frame: Viewpoint, positions: Ints, depth: int) -> Ints:
        """The positions from which the note `depth` places later fits a step."""
        if not step:
            symbols = self._corpus(frame.name_anywhere, frame).symbols
            positions = positions[symbols[positions + depth] != BREAK]
        for name, feature in step:
            corpus = self._corpus(name, frame)
            is_whole = len(positions) == len(corpus.symbols)
            symbols = corpus.symbols if is_whole else corpus.symbols[positions + depth]
            positions = positions[symbols == corpus.codes.get(feature, _UNSEEN)]
        return positions

    def _corpus(self, name: str, frame: Viewpoint) -> Corpus:
        """The tunes in the named viewpoint, with a symbol for each of the frame's."""
        if (name, frame.name) not in self._corpora:
            view = viewpoint_at(name, frame.at)
            corpus = self._features_in(view).corpus_of(self._tunes)
            if name != frame.name_anywhere:
                corpus = _lined_up(corpus, view, self._corpus(frame.name_anywhere, frame))
            self._corpora[name, frame.name] = corpus
        return self._corpora[name, frame.name]


def _frame_of(pattern: Pattern) -> Viewpoint:
    if not pattern.mixed:
        return pattern.view
    return viewpoint_at("phrase-length" if pattern.is_per_phrase else "pitch", pattern.at)


def _lined_up(corpus: Corpus, view: Viewpoint, frame: Corpus) -> Corpus:
    """A viewpoint's features, each in the place that its note or phrase has in a frame."""
    is_event = frame.symbols != BREAK
    has_feature = is_event & np.repeat(np.diff(corpus.starts) > 1, np.diff(frame.starts))
    if view.notes_before:
        has_feature &= np.roll(is_event, 1)
    symbols = np.where(is_event, _NO_FEATURE, BREAK)
    symbols[has_feature] = corpus.symbols[corpus.symbols != BREAK]
    return replace(corpus, symbols=symbols, starts=frame.starts)


def _incidence(rows: Sequence[Ints | list[int]], width: int) -> "sparse.csr_array":
    """A matrix with ones in the listed columns of each row."""
    from scipy import sparse  # Slow to load, and a page that only marks notes does without.

    columns = np.concatenate([np.empty(0, np.int64), *rows])
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, starts), (len(rows), width))
