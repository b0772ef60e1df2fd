"""Several tunes aligned note for note. Each in turn is aligned with the columns of those before it,
by the scores and gaps that make its similarity.

Tunes are aligned as they are played, since what one repeats another may write out, vary or omit.
Only then are the passages left out in which no tune does more than play its bars again."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints
from tunesift.model.melody.examples import note_name
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import fitting_signature, spelt_step
from tunesift.model.melody.tuning import pitch_at, size_of
from tunesift.model.results.alignment import AlignedNote, AlignedTune, Alignment
from tunesift.model.tune import Tune
from tunesift.patterns.alignment.affine import cell
from tunesift.patterns.alignment.best_alignment import GAP, OPENING, OUTER_GAP, aligned, note_scores
from tunesift.patterns.alignment.lines import FINE, PITCH, Lines, lines_of
from tunesift.support import limits
from tunesift.support.compiling import compiled, inlined

_GUIDES = 16  # The tunes whose notes a column is scored by.
_BOTH, _COLUMN, _NOTE, _BEST = range(4)  # The three moves, and the best of them.
# Shares of a gap's cost, so that a tune which lacks a repeat is set against the first playing.
_REPLAYED, _RESTATED = 0.2, 0.5
_REPLAY_WITH_NEW = 16  # The cost of pairing a replayed note with a new one, lest chance decide.
_SHORTEST_LEFT_OUT = 8  # Columns. Fewer are a variation within a passage that is shown.


def _best_moves(scores: Floats, filled: Floats, of_columns: Floats, of_notes: Floats) -> Ints:
    """The moves of the best alignment. Opening a gap costs less at a column that is less `filled`,
    and a step in a gap costs its share in `of_columns` or `of_notes`."""
    columns, notes = scores.shape
    # For this column and the one before. A spare last place serves as the note before the first.
    rows = np.full((2, notes + 2, 4), -np.inf)
    came = np.zeros((columns + 1, notes + 1, 3), np.int8)
    _fill_table(scores, filled, of_columns, of_notes, rows, came)
    moves, move = [], int(rows[columns % 2, notes, :_BEST].argmax())
    while columns or notes:
        moves.append(move)
        before = came.item(columns, notes, move)
        columns, notes, move = columns - (move != _NOTE), notes - (move != _COLUMN), before
    return np.array(moves[::-1])


@compiled
def _fill_table(
    scores: Floats,
    filled: Floats,
    of_columns: Floats,
    of_notes: Floats,
    rows: Floats,
    came: NDArray[np.int8],
) -> None:
    columns, notes = scores.shape
    for column in range(columns + 1):
        now, last, c = rows[column % 2], rows[1 - column % 2], column - 1
        for note in range(notes + 1):
            gain = scores[c, note - 1]
            paired = last[note - 1, _BEST] + gain if column or note else 0.0
            down = filled[c] * OPENING, of_columns[c] * (GAP if 0 < note < notes else OUTER_GAP)
            along = 1.0 * OPENING, of_notes[note - 1] * (GAP if 0 < column < columns else OUTER_GAP)
            above = last[note, _BEST], last[note, _COLUMN]
            left = now[note - 1, _BEST], now[note - 1, _NOTE]
            best, in_down, in_along = cell(paired, above, left, down, along)
            now[note, _BOTH], now[note, _COLUMN] = paired, in_down
            now[note, _NOTE], now[note, _BEST] = in_along, best
            came[column, note, _BOTH] = _move_before(last[note - 1], -gain, 0.0, 0.0, paired)
            came[column, note, _COLUMN] = _move_before(last[note], down[1], down[0], 0.0, in_down)
            came[column, note, _NOTE] = _move_before(
                now[note - 1], along[1], along[0], along[0], in_along
            )


@inlined
def _move_before(
    scores: Floats, step: float, after_both: float, after_column: float, reached: float
) -> int:
    """The first move into a cell with these `scores` from which a `step` gives what was `reached`.
    After some moves, that step also opens a gap."""
    if scores[_BOTH] - step - after_both == reached:
        return _BOTH
    return _COLUMN if scores[_COLUMN] - step - after_column == reached else _NOTE


def _columns(lines: Lines, shifts: Ints, gap_shares: Sequence[Floats]) -> Ints:
    """For each line and column, its note there or -1."""
    table = np.arange(lines.sizes[0])[None]
    for tune in range(1, len(lines)):
        guides, own = table[:_GUIDES], lines.notes_of(tune)
        scores, shares = np.zeros((table.shape[1], own.shape[1])), np.zeros(table.shape[1])
        for guide, notes in enumerate(guides):
            moved = own.astype(np.int64)
            moved[PITCH] += FINE * (shifts[tune] - shifts[guide])
            pair = note_scores(lines.notes_of(guide)[:, :, None], moved).astype(np.float64)
            is_replayed, is_own_replayed = (gap_shares[n] == _REPLAYED for n in (guide, tune))
            pair[is_replayed[:, None] != is_own_replayed] -= _REPLAY_WITH_NEW
            scores[notes >= 0] += pair[notes[notes >= 0]] / len(guides)
            shares[notes >= 0] += gap_shares[guide][notes[notes >= 0]] / len(guides)
        moves = _best_moves(scores, (guides >= 0).mean(axis=0), shares, gap_shares[tune])
        earlier, table = table, np.full((tune + 1, len(moves)), -1)
        table[:-1, moves != _NOTE] = earlier
        table[-1, moves != _COLUMN] = np.arange(own.shape[1])
    return table


def _first_playings(melody: Melody) -> Ints:
    """For each note as played, the one at which its written bar first sounds it."""
    firsts, starts = np.arange(len(melody)), dict[object, int]()
    bars = zip(melody.bar_numbers, melody.bar_starts, melody.bar_notes(), strict=True)
    for number, tick, notes in bars:
        written = number, *((melody.pitches[n], melody.onsets[n] - tick) for n in notes)
        firsts[notes.start : notes.stop] -= notes.start - starts.setdefault(written, notes.start)
    return firsts


def _without_repeats(table: Ints, firsts: Sequence[Ints]) -> Ints:
    """The table without the passages in which every tune that has notes plays its bars again."""
    is_new = np.any(
        [(row >= 0) & (own[row] == row) for row, own in zip(table, firsts, strict=True)], axis=0
    )
    runs = (list(run) for _, run in groupby(range(len(is_new)), is_new.__getitem__))
    shown = (run for run in runs if is_new[run[0]] or len(run) < _SHORTEST_LEFT_OUT)
    return table[:, [column for run in shown for column in run]]


def _table(melodies: Sequence[Melody], ups: Ints, lines: Lines, firsts: Sequence[Ints]) -> Ints:
    """For each melody and shown column, its note there or -1. `ups` transpose the melodies, and
    `lines` have the notes of each that restate nothing."""
    played = lines_of(melodies, lambda pitches: range(min(len(pitches), limits.COLUMN_NOTES)))
    gap_shares = []
    for tune, size in enumerate(played.sizes):
        shares = np.full(len(melodies[tune]), _RESTATED)
        shares[lines.origins[lines.starts[tune] : lines.starts[tune + 1]]] = 1
        shares[firsts[tune] < np.arange(len(shares))] = _REPLAYED
        gap_shares.append(shares[:size])
    return _without_repeats(_columns(played, ups + _levels(melodies, played), gap_shares), firsts)


def _levels(melodies: Sequence[Melody], lines: Lines) -> Ints:
    """The pitch from which each line counts."""
    firsts = np.array([melody.exact_pitches[0] for melody in melodies])
    levels: Ints = (firsts - lines.notes[PITCH, lines.starts[:-1]] / FINE).round().astype(np.int64)
    return levels


def alignment_of(tunes: Sequence[Tune], *, keeps_order: bool) -> Alignment:
    """The tunes aligned note for note. Unless it `keeps_order`, the most typical tune comes first,
    and then those most like it."""
    lines, every = lines_of(tune.melody for tune in tunes), np.arange(len(tunes))
    first = 0
    if not keeps_order:
        some = every[: 4 * _GUIDES]
        pairs, _ = aligned(lines, np.repeat(some, len(some)), np.tile(some, len(some)))
        first = int(pairs.reshape(len(some), -1).sum(axis=1).round(9).argmax())
    found, shifts = aligned(lines, np.full(len(tunes), first), every)
    order = np.lexsort((-found, every != first))
    lines, melodies = lines.of_tunes(order), [tunes[tune].melody for tune in order]
    levels, firsts = _levels(melodies, lines), list(map(_first_playings, melodies))
    ups = levels[0] - levels + shifts[order]
    table, key = _table(melodies, ups, lines, firsts), melodies[0].key
    signature = key.signature if key else fitting_signature(melodies[0].pitches)
    rows = []
    for row in np.argsort(order) if keeps_order else every:
        tune, up = tunes[order[row]], int(ups[row])
        steps = _steps(tune.melody, up, signature, is_first=row == 0)
        notes = _notes(tune.melody, table[row].tolist(), firsts[row], up, steps)
        unaligned = len(tune.melody) - sum(1 + len(note.repeats) for note in notes if note)
        similarity = float(np.clip(found[order[row]], 0, 1))
        rows.append(AlignedTune(tune.id, tune.title, similarity, up, notes, unaligned))
    return Alignment(tuple(rows), _phrase_starts(melodies[0], rows[0]))


def _steps(melody: Melody, up: int, signature: int, *, is_first: bool) -> Sequence[int]:
    """The file's own spelling, moved as a whole to where it best suits the signature."""
    usual = [spelt_step(pitch + up, signature) for pitch in melody.pitches]
    if not melody.steps:
        return usual
    move = 0 if is_first else mode(a - b for a, b in zip(usual, melody.steps, strict=True))
    return [step + move for step in melody.steps]


def _notes(
    melody: Melody, row: Sequence[int], firsts: Ints, up: int, steps: Sequence[int]
) -> tuple[AlignedNote | None, ...]:
    repeats = defaultdict(list)
    for note in np.setdiff1d(np.arange(len(melody)), row).tolist():
        repeats[firsts[note]].append(note + 1)

    grid, places = melody.tuning
    moved = size_of(up, grid)

    def shown(note: int) -> AlignedNote:
        pitch, bar = melody.pitches[note] + up, melody.bar_number(note)
        name = note_name(pitch_at(places[note] + moved, grid), steps[note], grid)
        return AlignedNote(note + 1, bar, pitch, name, (*repeats[note],))

    return tuple(None if note < 0 else shown(note) for note in row)


def _phrase_starts(melody: Melody, row: AlignedTune) -> tuple[int, ...]:
    starts = {*melody.phrases[1:]}
    return 0, *(column for column, own in enumerate(row.notes) if own and own.note - 1 in starts)
