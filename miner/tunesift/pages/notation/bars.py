"""A melody's bars as they are played, each with the symbols that write it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from tunesift.model.melody.lyrics import NEUME, units
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.pitch import LETTERS, natural_pitch, signature_alterations, spelt_step
from tunesift.model.melody.tuning import COMMA, COMMAS, natural_commas, pitch_at, usual_step
from tunesift.pages.notation.values import beat_groups, is_uneven, shapes

REST = -1
_SEMITONES_TO_A_LINE = 3.5
# Each with the ledger lines to a note that it must save, to be chosen before the treble clef.
_CLEFS = {"G2": 0, "F4": 0.4, "G2-8": 0.55, "G2+8": 1, "F4-8": 1.4}


class Symbol(NamedTuple):
    """A written note or rest. `note` is its position in the melody, or `REST`. It `is_held` from
    the symbol before, and `is_tied` to the next. `alteration` is in semitones, the notes of one
    `neume` share its number, and `words` are the lines that stand under it."""

    note: int
    step: int = 0
    alteration: float = 0
    value: int = 4
    dots: int = 0
    beam: int = 0
    tuplet: int = 0
    group: int = 0
    is_held: bool = False
    is_tied: bool = False
    shows_accidental: bool = False
    neume: int = 0
    words: tuple[str, ...] = ()


class Bar(NamedTuple):
    """A bar's symbols, with its `signs` from `Melody.bar_signs`. If it `is_silent`, it rests. A
    signature with microtones has its `own_key`, the alteration of each letter from C."""

    number: int
    signature: int
    metre: Metre | None
    clef: str
    symbols: tuple[Symbol, ...]
    signs: frozenset[str] = frozenset()
    is_silent: bool = False
    own_key: tuple[float, ...] = ()

    @property
    def notes(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.note != REST]


class _Piece(NamedTuple):
    """As much of a note or rest as lies in one bar."""

    note: int
    ticks: int
    is_held: bool
    goes_on: bool


def usual_clef(pitches: Sequence[int], stated: str | None = None) -> str:
    """The clef in which these pitches need few ledger lines. A stated one stays unless it needs
    far more."""
    counts = Counter(pitches)

    def ledger_lines(clef: str) -> float:
        middle = _middle_pitch(clef)
        beyond = (count * max(abs(pitch - middle) - 9, 0) for pitch, count in counts.items())
        return sum(beyond) / _SEMITONES_TO_A_LINE / len(pitches)

    best = min(_CLEFS, key=lambda clef: ledger_lines(clef) + _CLEFS[clef])
    return stated if stated and ledger_lines(stated) < ledger_lines(best) + 1 else best


def _middle_pitch(clef: str) -> float:
    """About the pitch of the middle line, in a clef such as `G2-8`."""
    octaves = {"+8": 1, "-8": -1, "+15": 2, "-15": -2}.get(clef[2:], 0)
    named = {"G": 67, "C": 60, "F": 53}.get(clef[:1], 67)
    line = int(clef[1]) if clef[1:2].isdecimal() else 2
    return named + (3 - line) * _SEMITONES_TO_A_LINE + 12 * octaves


def spelling(melody: Melody, note: int, signature: int) -> tuple[int, float]:
    """A note's step on the staff, and its alteration in semitones."""
    pitch = melody.pitches[note]
    step = melody.steps[note] if melody.steps else None
    if step is not None and abs(pitch - natural_pitch(step)) > 2:
        step = None
    if not melody.cents:
        step = spelt_step(pitch, signature) if step is None else step
        return step, pitch - natural_pitch(step)
    grid, place = melody.tuning.grid, melody.tuning.places[note]
    step = usual_step(pitch_at(place, grid)) if step is None else step
    if grid == COMMAS:
        return step, (place - natural_commas(step)) * COMMA
    return step, pitch_at(place, grid) - natural_pitch(step)


def _own_key(melody: Melody) -> tuple[float, ...]:
    """The signature under which a melody with microtones needs the fewest accidentals."""
    spelt = Counter(spelling(melody, note, 0) for note in range(len(melody.cents)))
    usual = {step % 7: alteration for (step, alteration), _ in reversed(spelt.most_common())}
    # A sharp on another letter than F or C is a leading note, which no signature has.
    kept = {letter: own for letter, own in usual.items() if own < 0 or LETTERS[letter] in "FC"}
    return tuple(kept.get(letter, 0) for letter in range(7)) if any(kept.values()) else ()


def worded(bars: Iterable[Bar], words: Mapping[int, Sequence[str]]) -> list[Bar]:
    """The bars with these lines under their notes."""

    def under(symbol: Symbol) -> Symbol:
        own = () if symbol.is_held else words.get(symbol.note, ())
        return symbol._replace(words=tuple(own)) if own else symbol

    return (
        [bar._replace(symbols=tuple(map(under, bar.symbols))) for bar in bars] if words else [*bars]
    )


def signatures(melody: Melody) -> list[int]:
    return [max(-7, min(7, key.signature)) if key else 0 for key in melody.each_bar(melody.keys)]


def pitch_bars(melody: Melody) -> list[Bar]:
    """The melody's bars with their notes' pitches alone, and no rhythm."""
    groups = enumerate(units(melody.boundaries if melody.lacks_rhythm else (), NEUME), 1)
    neumes = {note: number for number, notes in groups for note in notes}
    return [
        bar._replace(
            symbols=tuple(
                Symbol(n, *spelling(melody, n, bar.signature), neume=neumes.get(n, 0))
                for n in notes
            ),
            is_silent=not notes,
        )
        for bar, notes in zip(_empty_bars(melody), melody.bar_notes(), strict=True)
    ]


def _empty_bars(melody: Melody) -> list[Bar]:
    signs, clefs = dict(melody.bar_signs), melody.each_bar(melody.clefs)
    # Clefs that change were chosen for these very notes.
    usual = usual_clef(melody.pitches, clefs[-1] if len({*clefs}) == 1 else None)
    clefs = clefs if len({*clefs}) > 1 else [usual] * len(clefs)
    settings = signatures(melody), melody.each_bar(melody.metres), clefs
    bars = [
        Bar(melody.bar_numbers[n], key, metre, clef or usual, (), frozenset(signs.get(n, ())))
        for n, (key, metre, clef) in enumerate(zip(*settings, strict=True))
    ]
    if own := _own_key(melody):
        return [bar._replace(signature=sum(map(bool, own)), own_key=own) for bar in bars]
    return bars


def played_bars(melody: Melody) -> list[Bar]:
    """The melody's bars in the order of playing, with their rhythm written out."""
    downbeats, metres = melody.downbeats(), melody.each_bar(melody.metres)
    contents = list(_pieces(melody, [*melody.bar_starts[1:], _end(melody, downbeats, metres)]))
    offsets = [start - beat for start, beat in zip(melody.bar_starts, downbeats, strict=True)]
    groups = _groups(melody, metres, offsets, contents)
    bars = []
    for bar, pieces, offset in zip(_empty_bars(melody), contents, offsets, strict=True):
        size, metre = sum(piece.ticks for piece in pieces), bar.metre
        is_whole = not size or not metre or size >= metre.quarters * melody.ticks_per_quarter
        if is_whole and all(piece.note == REST for piece in pieces):
            bars.append(bar._replace(is_silent=True))
        else:
            symbols = _symbols(melody, pieces, offset, metre, groups[metre], bar.signature)
            bars.append(bar._replace(symbols=tuple(symbols)))
    return bars


def _end(melody: Melody, downbeats: list[int], metres: list[Metre | None]) -> int:
    """The tick at which the last bar ends. Final rests are not stored: they complete the upbeat or
    the bar, unless the last bar is only the rest of a divided one."""
    start = melody.bar_starts[-1]
    end = max(melody.onsets[-1] + melody.lengths[-1], start)
    if not metres[-1]:
        return end
    full = int(metres[-1].quarters * melody.ticks_per_quarter)
    if melody.bar_numbers[-2:-1] == melody.bar_numbers[-1:] and end - downbeats[-2] <= full:
        return end
    before_upbeat = melody.bar_starts[0] - downbeats[0]
    return max(end, start + (before_upbeat if 0 < end - start <= before_upbeat else full))


def _pieces(melody: Melody, stops: list[int]) -> Iterator[list[_Piece]]:
    note, count = 0, len(melody)
    for start, stop in zip(melody.bar_starts, stops, strict=True):
        pieces = []
        while start < stop:
            onset = melody.onsets[note] if note < count else stop
            sounds = onset <= start
            ends = onset + melody.lengths[note] if sounds else onset
            ticks = min(ends, stop) - start
            pieces.append(_Piece(note if sounds else REST, ticks, onset < start, ends > stop))
            note += sounds and ends <= stop
            start += max(ticks, 0)
        yield pieces


def _groups(
    melody: Melody, metres: list[Metre | None], offsets: list[int], contents: list[list[_Piece]]
) -> dict[Metre | None, tuple[int, ...]]:
    """How the tune groups the beats of each uneven metre."""
    held_over: dict[Metre, list[int]] = defaultdict(list)
    whole = 4 * melody.ticks_per_quarter
    for metre, now, pieces in zip(metres, offsets, contents, strict=True):
        if metre and is_uneven(metre):
            for piece in pieces:
                first, now = now * metre.unit // whole + 1, now + piece.ticks
                stop = min(-(-now * metre.unit // whole), metre.beats)
                held_over[metre] += range(first, stop) if piece.note != REST else ()
    return defaultdict(tuple, {m: beat_groups(m, beats) for m, beats in held_over.items()})


def _symbols(
    melody: Melody,
    pieces: list[_Piece],
    offset: int,
    metre: Metre | None,
    groups: tuple[int, ...],
    signature: int,
) -> Iterator[Symbol]:
    rhythm = tuple([(piece.ticks, piece.note == REST) for piece in pieces])
    written = shapes(rhythm, offset, melody.ticks_per_quarter, metre, groups)
    owners = [None, *(shape.piece for shape in written), None]
    for before, shape, after in zip(owners, written, owners[2:], strict=False):
        note, _, is_held, goes_on = pieces[shape.piece]
        if note == REST:
            yield Symbol(REST, 0, 0, *shape[1:])
        else:
            ties = is_held or before == shape.piece, goes_on or after == shape.piece
            yield Symbol(note, *spelling(melody, note, signature), *shape[1:], *ties)


_alterations = cache(signature_alterations)


def with_accidentals(bar: Bar, *, opens_excerpt: bool = False) -> Bar:
    """The bar with its accidentals shown. A held note needs none, unless it opens an excerpt."""
    in_key, symbols = bar.own_key or _alterations(bar.signature), []
    altered: dict[int, float] = {}
    for place, symbol in enumerate(bar.symbols):
        is_struck = symbol.note != REST and (not symbol.is_held or (opens_excerpt and not place))
        if is_struck and symbol.alteration != altered.get(symbol.step, in_key[symbol.step % 7]):
            altered[symbol.step] = symbol.alteration
            symbol = symbol._replace(shows_accidental=True)
        symbols.append(symbol)
    return bar._replace(symbols=tuple(symbols))
