"""Melodies as they are aligned: without their repeats, and with each note's place in its bar and
phrase. Nothing in a line depends on the key or on the unit of length."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tunesift.model.arrays import Floats, Ints, Ints32
from tunesift.model.melody.beats import has_beat, metred_bars
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.tuning import COMMA, COMMAS, pitch_at
from tunesift.support import limits

Shorts = NDArray[np.int16]

# The rows of a line. A match is worth `UNIT`, and the middle three are scaled to what they cost.
PITCH, STRESS, PLACE, LENGTH, RUN_BEFORE, RUN_AFTER = range(6)
UNIT = 32
_COSTS = 1.3, 1.8, 0.15  # For all the stress, a whole phrase, and twice the length.
_RUN = 5  # Intervals.
FINE = 4  # Pitches count in quarters of a semitone, each of which is about a comma.
HEIGHTS = 64  # Semitones in a histogram, around the tune's mean.

_SHORTEST_REPEAT = 8
_MOST_OF_IT = 0.7  # The rest may be a first ending.
_EARLIER_TRIED = 8


@dataclass(frozen=True)
class Lines:
    """Melodies as arrays, ready for alignment. `notes` has all tunes' end to end, and `origins`
    gives each one's place in its melody. Pitches count from the tune's mean. A row of `histograms`
    adds up to about 255."""

    notes: Shorts
    starts: Ints
    origins: Ints32
    histograms: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def notes_of(self, tune: int) -> Shorts:
        return self.notes[:, self.starts[tune] : self.starts[tune + 1]]

    def of_tunes(self, tunes: Ints) -> "Lines":
        sizes = self.sizes[tunes]
        starts = np.append(0, np.cumsum(sizes))
        places = np.arange(starts[-1]) + np.repeat(self.starts[tunes] - starts[:-1], sizes)
        notes = np.ascontiguousarray(self.notes[:, places])
        return Lines(notes, starts, self.origins[places], self.histograms[tunes])

    def followed_by(self, other: "Lines") -> "Lines":
        return Lines(
            np.hstack([self.notes, other.notes]),
            np.append(self.starts[:-1], self.starts[-1] + other.starts),
            np.append(self.origins, other.origins),
            np.vstack([self.histograms, other.histograms]),
        )


def unrepeated_notes(pitches: Sequence[int]) -> list[int]:
    """The notes that do not at once repeat a passage. This goes by the notes, so that signs, a
    repeat that is written out and MIDI all give the same."""
    text, size = bytes(pitches), _SHORTEST_REPEAT
    earlier: dict[bytes, list[int]] = defaultdict(list)
    kept, resume = [], 0
    for note in range(len(text)):
        starts = earlier[text[note : note + size]]
        for start in starts[: -_EARLIER_TRIED - 1 : -1] if starts and note >= resume else ():
            run = max(size, int(_MOST_OF_IT * (note - start)))
            if note - start >= size and text[start : start + run] == text[note : note + run]:
                while note + run < len(text) and text[start + run] == text[note + run]:
                    run += 1
                resume = max(resume, note + run)
        if note >= resume:
            kept.append(note)
            if len(kept) == limits.ALIGNED_NOTES:
                break
        starts.append(note)
    return kept


def _stresses(melody: Melody) -> list[int]:
    """Each note's stress, from 0 between the parts of a beat to 4 on the first beat."""
    if not has_beat(melody):
        return [0] * len(melody)
    found, onsets = [], melody.onsets
    for notes, downbeat, scale, (bar, *_, beat) in metred_bars(melody):
        half = bar // 2 if bar == 4 * beat else bar
        for note in notes:
            start = onsets[note] * scale - downbeat
            if start % beat:
                found.append(0 if start * 2 % beat and start * 3 % beat else 1)
            else:
                found.append(2 if start % half else 3 if start % bar else 4)
    return found


def _detunings(melody: Melody) -> list[int]:
    """How far each note lies from its semitone, in `FINE` units."""
    grid, places = melody.tuning
    notes = zip(places, melody.pitches, strict=True)
    if grid == COMMAS:
        return [place - round((pitch - 69) / COMMA) for place, pitch in notes]
    return [round(FINE * (pitch_at(place, grid) - pitch)) for place, pitch in notes]


def in_semitones(notes: Shorts) -> Ints:
    heights: Ints = (notes[PITCH].astype(np.int64) + FINE // 2) // FINE
    return heights


def lines_of(
    melodies: Iterable[Melody], chosen: Callable[[Sequence[int]], Sequence[int]] = unrepeated_notes
) -> Lines:
    """The melodies as lines of the notes that are `chosen`, given a melody's pitches."""
    rows: list[list[Sequence[int]]] = [[], [], [], [], [], []]
    detunings: list[tuple[int, list[int]]] = []
    for melody in melodies:
        if melody.cents:
            detunings.append((len(rows[0]), _detunings(melody)))
        last = melody.onsets[-1] + melody.lengths[-1]
        own = (
            chosen(melody.pitches),
            melody.pitches,
            melody.onsets,
            (*melody.onsets[1:], last),
            _stresses(melody),
            melody.phrases or (0,),
        )
        for row, values in zip(rows, own, strict=True):
            row.append(values)
    sizes, played, phrase_counts = (np.array(list(map(len, rows[n])), np.int64) for n in (0, 1, 5))
    origins, pitches, stresses, phrases = (
        np.fromiter(chain.from_iterable(rows[n]), np.int64) for n in (0, 1, 4, 5)
    )
    onsets, ends = (np.fromiter(chain.from_iterable(rows[n]), np.float64) for n in (2, 3))
    firsts = np.cumsum(played) - played
    places = _places_in_phrases(onsets, phrases + np.repeat(firsts, phrase_counts))
    kept, tune = origins + np.repeat(firsts, sizes), np.repeat(np.arange(len(sizes)), sizes)

    def mean(values: Floats) -> Floats:
        means: Floats = (np.bincount(tune, values, len(sizes)) / sizes)[tune]
        return means

    lengths = np.log2(np.maximum(ends - onsets, 1))[kept]
    lengths = np.clip(lengths - mean(lengths), -1.5, 1.5)
    heights = pitches[kept] - pitches[firsts][tune]
    heights -= np.floor(mean(heights) + 0.5 + 1e-9).astype(np.int64)
    contexts = _ranks(stresses[kept], tune, sizes), places[kept], lengths
    scaled = (
        np.round(UNIT * cost * own + 1e-6) for cost, own in zip(_COSTS, contexts, strict=True)
    )
    starts = np.append(0, np.cumsum(sizes))
    fine = np.zeros(len(pitches), np.int64)
    for row_number, own_detunings in detunings:
        fine[firsts[row_number] :][: len(own_detunings)] = own_detunings
    notes = np.array(
        [FINE * heights + fine[kept], *scaled, *_runs(heights, tune, starts)], np.int16
    )
    weights = 2 ** np.minimum(lengths, 1)
    cells = tune * HEIGHTS + np.clip(heights + HEIGHTS // 2, 0, HEIGHTS - 1)
    shares = np.bincount(cells, weights / mean(weights) / sizes[tune], len(sizes) * HEIGHTS)
    histograms = np.round(255 * shares + 1e-6).astype(np.uint8).reshape(-1, HEIGHTS)
    return Lines(notes, starts, origins.astype(np.int32), histograms)


def resized(lines: Lines, tunes: Ints, sizes: Ints, *, backwards: bool) -> Lines:
    """These tunes, cut or repeated to these sizes."""
    starts, tune = np.append(0, np.cumsum(sizes)), np.repeat(np.arange(len(sizes)), sizes)
    first, size = lines.starts[tunes][tune], lines.sizes[tunes][tune]
    steps = (np.arange(starts[-1]) - starts[tune]) % size
    places = first + (size - 1 - steps if backwards else steps)
    notes = np.ascontiguousarray(lines.notes[:, places])
    if backwards:
        notes[PLACE] = round(UNIT * _COSTS[1]) - notes[PLACE]
    notes[[RUN_BEFORE, RUN_AFTER]] = _runs(in_semitones(notes), tune, starts)
    return Lines(notes, starts, lines.origins[places], lines.histograms[tunes])


def with_other_pitches(lines: Lines, turns: Ints) -> Lines:
    """The lines with their rhythm and phrases, but with pitches backwards from the note `turns`."""
    tune = np.repeat(np.arange(len(lines)), lines.sizes)
    first, notes = lines.starts[tune], lines.notes.copy()
    steps = (turns[tune] - np.arange(len(tune)) + first) % lines.sizes[tune]
    notes[PITCH] = notes[PITCH, first + steps]
    notes[[RUN_BEFORE, RUN_AFTER]] = _runs(in_semitones(notes), tune, lines.starts)
    return replace(lines, notes=notes)


def _places_in_phrases(onsets: Floats, firsts: Ints) -> Floats:
    """Each note's place in its phrase, from 0 at a phrase's first note to 1 at its last."""
    sizes = np.diff(firsts, append=len(onsets))
    start, stop = (np.repeat(onsets[note], sizes) for note in (firsts, firsts + sizes - 1))
    places: Floats = (onsets - start) / np.maximum(stop - start, 1)
    return places


def _ranks(stresses: Ints, tune: Ints, sizes: Ints) -> Floats:
    """Each stress's rank within its tune, so that 2/4 in sixteenths is like 4/4 in eighths."""
    counts = np.bincount(5 * tune + stresses, minlength=5 * len(sizes)).reshape(-1, 5)
    ranks: Floats = (counts.cumsum(axis=1) - counts / 2)[tune, stresses] / sizes[tune]
    return ranks


def _runs(heights: Ints, tune: Ints, starts: Ints) -> list[Ints]:
    """Hashes of the intervals that lead to each note, and of those that follow it. At a tune's
    edge, its nearest run serves."""
    places, found = np.arange(len(heights)), []
    first, last = starts[tune], starts[tune + 1] - 1
    for start in (places - _RUN, places):
        start = np.maximum(np.minimum(start, last - _RUN), first)
        codes = places - start
        for offset in range(_RUN + 1):
            codes = (codes * 8191 + heights[np.minimum(start + offset, last)] - heights) % 32749
        found.append(codes)
    return found
