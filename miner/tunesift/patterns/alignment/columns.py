"""Several tunes aligned note for note. Each in turn is aligned with the columns of those before it,
by the scores and gaps that make its similarity."""

from collections.abc import Sequence
from statistics import mode

import numpy as np
from numba import njit

from tunesift.model.arrays import Floats, Ints
from tunesift.model.melody.examples import note_name
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import spelt_step
from tunesift.model.results.alignment import AlignedNote, AlignedTune, Alignment
from tunesift.model.tune import Tune
from tunesift.patterns.alignment.lines import PITCH, Lines, lines_of
from tunesift.patterns.alignment.scoring import GAP, OPENING, OUTER_GAP, aligned, note_scores

_GUIDES = 16  # The tunes whose notes a column is scored by.
_BOTH, _COLUMN, _NOTE = range(3)


@njit(cache=True)
def _best_moves(scores: Floats, filled: Floats) -> Ints:
    """From the end back. Passing a column costs in proportion to how `filled` it is."""
    columns, notes = scores.shape
    best = np.full((columns + 1, notes + 1, 3), -np.inf)
    came = np.zeros(best.shape, np.int8)
    best[0, 0, _BOTH] = 0
    for column in range(columns + 1):
        for note in range(notes + 1):
            for move in range(3):
                left, above = column - (move != _NOTE), note - (move != _COLUMN)
                if min(left, above) < 0:
                    continue
                is_outer = note in (0, notes) if move == _COLUMN else column in (0, columns)
                weight = filled[left] if move == _COLUMN else 1.0
                for before in range(3):
                    gap = (OUTER_GAP if is_outer else GAP) + OPENING * (before != move)
                    gain = scores[left, above] if move == _BOTH else -weight * gap
                    if best[left, above, before] + gain > best[column, note, move]:
                        best[column, note, move] = best[left, above, before] + gain
                        came[column, note, move] = before
    moves, count, move = np.empty(columns + notes, np.int64), 0, _BOTH
    for other in range(3):
        move = other if best[columns, notes, other] > best[columns, notes, move] else move
    while columns or notes:
        moves[count], count, before = move, count + 1, came[columns, notes, move]
        columns, notes, move = columns - (move != _NOTE), notes - (move != _COLUMN), before
    return moves[:count]


def _columns(lines: Lines, shifts: Ints) -> Ints:
    """For each line and column, its note there or -1."""
    table = np.arange(lines.sizes[0])[None]
    for tune in range(1, len(lines)):
        guides, own = table[:_GUIDES], lines.notes_of(tune).copy()
        scores = np.zeros((table.shape[1], own.shape[1]))
        for guide, notes in enumerate(guides):
            pair = note_scores(lines.notes_of(guide).copy(), own, shifts[tune] - shifts[guide])
            scores[notes >= 0] += pair[notes[notes >= 0]] / len(guides)
        moves = _best_moves(scores, (guides >= 0).mean(axis=0))[::-1]
        earlier, table = table, np.full((tune + 1, len(moves)), -1)
        table[:-1, moves != _NOTE] = earlier
        table[-1, moves != _COLUMN] = np.arange(own.shape[1])
    return table


def alignment_of(tunes: Sequence[Tune], *, keeps_order: bool) -> Alignment:
    """Unless it `keeps_order`, the most typical tune comes first, and then those most like it."""
    lines, every = lines_of(tune.melody for tune in tunes), np.arange(len(tunes))
    first = 0
    if not keeps_order:
        some = every[: 4 * _GUIDES]
        pairs, _ = aligned(lines, np.repeat(some, len(some)), np.tile(some, len(some)))
        first = int(pairs.reshape(len(some), -1).sum(axis=1).round(9).argmax())
    found, shifts = aligned(lines, np.full(len(tunes), first), every)
    order = np.lexsort((-found, every != first))
    table = _columns(lines.of_tunes(order), shifts[order])[np.argsort(order)]
    leader = tunes[first].melody
    signature, level = _signature(leader), leader.pitches[0] - int(lines.notes_of(first)[PITCH, 0])
    rows = []
    for tune in (every if keeps_order else order).tolist():
        melody, origins = tunes[tune].melody, lines.origins[lines.starts[tune] :]
        up = level + int(shifts[tune] + lines.notes_of(tune)[PITCH, 0]) - melody.pitches[0]
        steps = _steps(melody, up, signature, is_first=tune == first)
        notes = tuple(
            None if place < 0 else _note(melody, int(origins[place]), up, steps)
            for place in table[tune].tolist()
        )
        similarity = float(np.clip(found[tune], 0, 1))
        rows.append(AlignedTune(tunes[tune].id, tunes[tune].title, similarity, up, notes))
    return Alignment(tuple(rows), _phrase_starts(leader, rows[0]))


def _signature(melody: Melody) -> int:
    """Where the file gives none, the one that fits most notes."""
    if melody.key:
        return melody.key.signature
    fifths = [7 * pitch % 12 for pitch in melody.pitches]
    return max(range(-5, 7), key=lambda s: (sum((f - s + 1) % 12 < 7 for f in fifths), -abs(s)))


def _steps(melody: Melody, up: int, signature: int, *, is_first: bool) -> Sequence[int]:
    """The file's own spelling, moved as a whole to where it best suits the signature."""
    usual = [spelt_step(pitch + up, signature) for pitch in melody.pitches]
    if not melody.steps:
        return usual
    move = 0 if is_first else mode(a - b for a, b in zip(usual, melody.steps, strict=True))
    return [step + move for step in melody.steps]


def _note(melody: Melody, note: int, up: int, steps: Sequence[int]) -> AlignedNote:
    pitch, bar = melody.pitches[note] + up, melody.bar_numbers[melody.bar_index(note)]
    return AlignedNote(note + 1, bar, pitch, note_name(pitch, steps[note]))


def _phrase_starts(melody: Melody, row: AlignedTune) -> tuple[int, ...]:
    starts = {*melody.phrases[1:]}
    return 0, *(column for column, own in enumerate(row.notes) if own and own.note - 1 in starts)
