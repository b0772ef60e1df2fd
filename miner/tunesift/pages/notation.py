"""From a melody to what is written: note values, ties, tuplets, beams and accidentals.

Repeats stay played out, so that the notes on the page are exactly those that were mined.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from math import lcm
from typing import NamedTuple

from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import natural_pitch, signature_alterations, spelt_step

_MOST_SYMBOLS_FOR_A_NOTE = 32
# Quarters → (value, dots), where a value of 4 is a quarter note and 0 a breve.
_SHAPES = {
    Fraction(8, 2**power) * (2 - Fraction(1, 2**dots)): (2**power // 2, dots)
    for power in range(9)
    for dots in range(3)
}
_SINGLE_DOTTED = sorted((length for length, shape in _SHAPES.items() if shape[1] < 2), reverse=True)


class NotEngravableError(Exception):
    """The melody has a rhythm that ordinary notation cannot show."""


class Symbol(NamedTuple):
    """`note` is the note's position in the melody, or -1 for a rest. Symbols with the same
    `beam` or `group` above 0 share a beam or a tuplet's bracket."""

    note: int
    step: int
    value: int
    dots: int
    accidental: int | None
    is_tied: bool
    beam: int
    tuplet: int
    group: int


class WrittenBar(NamedTuple):
    number: int
    signature: int
    metre: Metre | None
    symbols: list[Symbol]


class _Shape(NamedTuple):
    piece: int
    value: int
    dots: int
    beam: int
    tuplet: int
    group: int


def written_bars(melody: Melody) -> list[WrittenBar]:
    downbeats, metres, keys = (
        melody.downbeats(),
        melody.each_bar(melody.metres),
        melody.each_bar(melody.keys),
    )
    end = max(melody.onsets[-1] + melody.lengths[-1], melody.bar_starts[-1])
    stops = [*melody.bar_starts[1:], end]
    bars = []
    note = 0
    # The two parts of a bar that a repeat sign divided are one bar again.
    for downbeat, parts in groupby(range(len(downbeats)), downbeats.__getitem__):
        first, *others = parts
        start, stop = melody.bar_starts[first], stops[others[-1] if others else first]
        metre, key = metres[first], keys[first]
        if stop == end and metre:  # Rests at the very end are not stored.
            upbeat = melody.bar_starts[0] - downbeats[0]
            full = int(metre.quarters * melody.ticks_per_quarter)
            stop = max(stop, downbeat + (upbeat if 0 < stop - downbeat <= upbeat else full))
        pieces = []
        while start < stop:
            onset = melody.onsets[note] if note < len(melody) else stop
            ends = onset + melody.lengths[note] if onset <= start else onset
            pieces.append(
                (
                    note if onset <= start else -1,
                    min(ends, stop) - start,
                    onset < start,
                    ends > stop,
                )
            )
            note += onset <= start and ends <= stop
            start = max(start, min(ends, stop))
        if pieces:
            signature = max(-7, min(7, key.signature)) if key else 0
            rhythm = tuple([(ticks, owner < 0) for owner, ticks, _, _ in pieces])
            shapes = _shapes(
                rhythm, melody.bar_starts[first] - downbeat, melody.ticks_per_quarter, metre
            )
            symbols = _symbols(melody, pieces, shapes, signature)
            bars.append(WrittenBar(melody.bar_numbers[first], signature, metre, symbols))
    return bars


def _symbols(
    melody: Melody,
    pieces: list[tuple[int, int, bool, bool]],
    shapes: Sequence[_Shape],
    signature: int,
) -> list[Symbol]:
    in_key = _alterations(signature)
    altered: dict[int, int] = {}
    symbols = []
    for place, (piece, value, dots, beam, tuplet, group) in enumerate(shapes):
        note, _, is_continued, goes_on = pieces[piece]
        step, accidental = 0, None
        if note >= 0:
            pitch = melody.pitches[note]
            step = melody.steps[note] if melody.steps else spelt_step(pitch, signature)
            if abs(pitch - natural_pitch(step)) > 2:
                step = spelt_step(pitch, signature)
            alteration = pitch - natural_pitch(step)
            is_continued = is_continued or (place > 0 and shapes[place - 1].piece == piece)
            if not is_continued and alteration != altered.get(step, in_key[step % 7]):
                accidental = altered[step] = alteration
            goes_on = goes_on or (place + 1 < len(shapes) and shapes[place + 1].piece == piece)
        symbols.append(
            Symbol(note, step, value, dots, accidental, note >= 0 and goes_on, beam, tuplet, group)
        )
    return symbols


_alterations = lru_cache(signature_alterations)


def _odd_part(number: int) -> int:
    return number // (number & -number)


@lru_cache(maxsize=65536)
def _shapes(
    rhythm: tuple[tuple[int, bool], ...], offset: int, ticks_per_quarter: int, metre: Metre | None
) -> tuple[_Shape, ...]:
    lengths = [Fraction(ticks, ticks_per_quarter) for ticks, _ in rhythm]
    beat = _beam_span(metre, lengths)
    now = Fraction(offset, ticks_per_quarter)
    placed: list[tuple[_Shape, object]] = []
    for group, run in enumerate(_runs(lengths), 1):
        tuplet = _odd_part(lcm(*(lengths[piece].denominator for piece in run)))
        if tuplet > 15:
            raise NotEngravableError
        stretch = Fraction(tuplet, 2 ** (tuplet.bit_length() - 1))
        for piece in run:
            is_rest = rhythm[piece][1]
            for written in _split(
                lengths[piece] * stretch, now if tuplet == 1 else None, beat, is_rest
            ):
                value, dots = _SHAPES[written]
                joins = (
                    (now // beat, group * (tuplet > 1)) if value >= 8 and not is_rest else object()
                )
                placed.append(
                    (
                        _Shape(piece, value, dots, 0, tuplet * (tuplet > 1), group * (tuplet > 1)),
                        joins,
                    )
                )
                now += written / stretch
    shapes: list[_Shape] = []
    for beam, (_, together) in enumerate(groupby(placed, lambda pair: pair[1]), 1):
        members = [shape for shape, _ in together]
        shapes += [shape._replace(beam=beam * (len(members) > 1)) for shape in members]
    return tuple(shapes)


def _beam_span(metre: Metre | None, lengths: list[Fraction]) -> Fraction:
    if metre is None:
        return Fraction(1)
    if metre.unit >= 8 and metre.beats % 3 == 0:
        return Fraction(12, metre.unit)
    return Fraction(2 if metre.quarters == 4 and min(lengths) >= Fraction(1, 3) else 1)


def _runs(lengths: list[Fraction]) -> Iterator[list[int]]:
    """A tuplet runs from where the music leaves the binary grid until it is back on it."""
    run: list[int] = []
    for piece in range(len(lengths)):
        run.append(piece)
        if _odd_part(sum((lengths[n] for n in run), Fraction(0)).denominator) == 1:
            yield run
            run = []
    # An excerpt may hold only part of a tuplet; the plain notes after it are no part of it.
    for _, pieces in groupby(run, lambda piece: _odd_part(lengths[piece].denominator)):
        yield list(pieces)


def _split(
    length: Fraction, start: Fraction | None, beat: Fraction, is_rest: bool
) -> list[Fraction]:
    """A length as tied values. One that no single value has, or a rest, parts at the beat."""
    parts: list[Fraction] = []
    beat = beat if beat.numerator == 3 or (start or 0) % 1 == 0 else Fraction(1)
    while length and not (length in _SHAPES and not is_rest):
        room = length
        if start is not None and start % beat:
            room = min(length, beat - start % beat)
        elif start is not None and length > beat:
            room = length - length % beat
        is_compound = beat.numerator == 3
        part = next(
            (
                v
                for v in _SINGLE_DOTTED
                if v <= room
                and (is_compound or not is_rest or not _SHAPES[v][1])
                and (room < beat or v % beat == 0)
            ),
            None,
        )
        if part is None or len(parts) == _MOST_SYMBOLS_FOR_A_NOTE:
            raise NotEngravableError
        parts.append(part)
        length -= part
        start = None if start is None else start + part
    return [*parts, length] if length else parts
