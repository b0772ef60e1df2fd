"""Dividing bars into lines as a tune book does: a section begins one, and its lines are even."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil

from tunesift.pages.notation.bars import Bar, Symbol

CUT = "cut"  # The sign of a bar that goes on, with no bar line, on the next line.
# In staff spaces. A line must still be legible when it is as wide as a phone.
_LONGEST, _SHORTEST, _BAR_LINE, _LETTER = 76, 44, 1.6, 0.95


def _room(symbol: Symbol) -> float:
    by_value = 1.75 if symbol.value > 8 else 1.9 if symbol.value == 8 else 2.6
    flag = 0.7 if symbol.value >= 8 and not symbol.beam else 0
    room = by_value + flag + 0.6 * symbol.dots + symbol.shows_accidental + 0.8 * symbol.is_tied
    return max(room, 0.8 + _LETTER * max(map(len, symbol.words))) if symbol.words else room


def _width(bar: Bar) -> float:
    return _BAR_LINE + (sum(map(_room, bar.symbols)) or 6) + (1.5 if bar.signs else 0)


def line_width(lines: Sequence[Sequence[Bar]]) -> int:
    """The width that these lines need, in staff spaces, with the clef and the signatures."""
    signs = 7 + max(abs(bar.signature) for line in lines for bar in line)
    widest = max(sum(map(_width, line)) for line in lines)
    return round(signs + max(widest * 1.04, min(widest * 1.4, _LONGEST * 0.8), _SHORTEST * 0.6))


def lines_of(bars: Sequence[Bar], section_starts: Collection[int] = ()) -> list[list[Bar]]:
    """Divide bars into lines. A section, given by its first bar's place, begins a new line unless
    it is very short."""
    sections: list[list[Bar]] = [[]]
    widths = [0, *accumulate(map(_width, bars))]
    opened = 0
    for place, bar in enumerate(bars):
        before, after = widths[place] - widths[opened], widths[-1] - widths[place]
        if place in section_starts and min(before, after) >= _SHORTEST * 0.75:
            sections.append([])
            opened = place
        sections[-1] += _parts(bar)
    return [line for section in sections for line in _evenly(section)]


def _parts(bar: Bar) -> Iterator[Bar]:
    """The bar itself or, if it is longer than a line, its pieces when cut between beams."""
    if _width(bar) <= _LONGEST:
        yield bar
        return
    first, used = 0, 0.0
    opening = frozenset(s for s in bar.signs if s.startswith(("repeat-start", "ending", "segno")))
    for place, (last, symbol) in enumerate(pairwise(bar.symbols), 1):
        used += _room(last)
        is_joined = 0 < last.beam == symbol.beam or 0 < last.group == symbol.group
        is_joined = is_joined or (0 < last.neume == symbol.neume and used < _LONGEST / 2)
        if used > _LONGEST / 6 and not is_joined:
            signs = frozenset([CUT, *(() if first else opening)])
            yield bar._replace(symbols=bar.symbols[first:place], signs=signs)
            first, used = place, 0.0
    yield bar._replace(
        symbols=bar.symbols[first:], signs=bar.signs - opening if first else bar.signs
    )


def _evenly(bars: list[Bar]) -> list[list[Bar]]:
    ends = [0, *accumulate(map(_width, bars))]
    count = min(ceil(ends[-1] / _LONGEST), len(bars))
    lines: list[list[Bar]] = []
    first = 0
    while first < len(bars):
        aim = ends[first] + (ends[-1] - ends[first]) / max(count - len(lines), 1)
        stop = first + 1
        while (
            stop < len(bars)
            and ends[stop + 1] - aim < aim - ends[stop]
            and ends[stop + 1] - ends[first] < _LONGEST * 1.15
        ):
            stop += 1
        lines.append(bars[first:stop])
        first = stop
    return lines
