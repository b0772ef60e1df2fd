"""A tune's score, or a few bars of it, with what the browser needs to play and mark it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.runs import runs_of
from tunesift.pages.notation.bars import Bar, pitch_bars, played_bars, with_accidentals, worded
from tunesift.pages.notation.drawing import Drawing, inline_svg, together
from tunesift.pages.notation.engraver import engraved, in_worker
from tunesift.pages.notation.halves import halves
from tunesift.pages.notation.lines import CUT, lines_of
from tunesift.pages.notation.mei import Sheet
from tunesift.pages.notation.repeats import REPEAT_END, REPEAT_START, Folded, endings_of, folded
from tunesift.pages.notation.sound import is_tempo_guessed, sound_of
from tunesift.pages.notation.values import NotEngravableError
from tunesift.support.memo import Memo

Words = Mapping[int, Sequence[str]]  # The lines that stand under some notes.
_PIXELS_TO_A_SPACE, _IN_AN_EXCERPT = 9, 8
_EXCERPT_NOTES, _LONGEST_EXCERPT = 18, 72
_MOST_VERSES = 6
_AFRESH = Memo()
_CLOSING = {REPEAT_END, "double", "final"}


class Score(NamedTuple):
    """Engraved music for a page. `svg` is empty if it cannot be engraved, and `data` is for
    `assets/scores.js`. `order` says which bars are played in turn, where the signs do not."""

    svg: str
    data: dict[str, object]
    order: Sequence[tuple[int, int]] = ()
    has_rhythm: bool = True
    bars_from: str = "file"


def marking(notes: Iterable[int], first: int = 0) -> str:
    """The fragment that has a tune's page mark these notes, which count from `first`."""
    runs = runs_of(sorted({note - first for note in notes}))
    return "#notes=" + ",".join(f"{a}-{z}" for a, z in runs)


def whole_score(
    melody: Melody,
    viewpoints: Iterable[str],
    marked: Iterable[int] = (),
    words: Words | None = None,
    memo: Memo = _AFRESH,
) -> Score:
    """The score of a whole tune, in which the browser can mark any motif of these viewpoints."""
    score = memo(in_worker, _whole, melody, words or {}) or Score("", {})
    # The browser finds a motif's position itself, from the phrases.
    views = {view: view.features(melody) for view in map(viewpoint_named, viewpoints)}
    data = score.data | {
        "sound": sound_of(melody),
        "isTempoGuessed": is_tempo_guessed(melody),
        "features": {view.name: ",".join(own) for view, own in views.items() if own},
        "lacksRhythm": melody.lacks_rhythm,
        "phrases": melody.phrases,
        "words": [[own.start, own.stop] for own in melody.word_notes()],
        "ofPhrases": [view.name for view in views if view.is_per_phrase],
        "marked": runs_of(marked),
    }
    return score._replace(data={key: value for key, value in data.items() if value})


def whole_drawing(melody: Melody, words: Words) -> Drawing | None:
    return in_worker(_drawn, melody, words)


def _drawn(melody: Melody, words: Words) -> Drawing:
    return together(engraved(_whole_sheet(melody, words)[0]))


def excerpt(
    melody: Melody, around: range = range(1), marked: Iterable[int] = (), memo: Memo = _AFRESH
) -> Score:
    """The bars around some notes."""
    score = memo(in_worker, _excerpt, melody, around, set(marked))
    return score or Score("", {"sound": sound_of(melody)})


def typed_score(melody: Melody, *, shows_pitch: bool = True) -> Score:
    """A few notes that belong to no tune."""
    return in_worker(_typed, melody, shows_pitch) or Score("", {"sound": sound_of(melody)})


def _typed(melody: Melody, shows_pitch: bool) -> Score:
    bars, has_rhythm = _bars(melody)
    bars = [with_accidentals(bar._replace(number=0)) for bar in cut_to(bars, range(len(melody)))]
    bars[-1] = bars[-1]._replace(signs=frozenset([CUT]))
    sheet = Sheet(lines_of(bars), shows_pitch, has_rhythm)
    data = _heads(bars, accumulate((len(bar.notes) for bar in bars), initial=0))
    score = _score(sheet, _PIXELS_TO_A_SPACE, data | {"sound": sound_of(melody)})
    return score._replace(data=score.data | {"halves": []})


def _heads(played: Sequence[Bar], firsts: Iterable[int]) -> dict[str, object]:
    """Which note head is sounding, in turn, and the turns at which a note is only held. `firsts`
    has the first head of each played bar."""
    heads = (
        range(first, first + len(bar.notes)) for bar, first in zip(played, firsts, strict=False)
    )
    symbols = (symbol for bar in played for symbol in bar.notes)
    held = [turn for turn, symbol in enumerate(symbols) if symbol.is_held and turn]
    return {"heads": runs_of(chain.from_iterable(heads)), "held": held}


def _bars(melody: Melody) -> tuple[list[Bar], bool]:
    """The bars to engrave, and whether they show a rhythm. Off the beat, that means nothing."""
    with suppress(NotEngravableError):
        if not melody.is_off_beat:
            return played_bars(melody), True
    return pitch_bars(melody), False


def _whole(melody: Melody, words: Words) -> Score:
    sheet, played, score = _whole_sheet(melody, words)
    firsts = [0, *accumulate(len(bar.notes) for bar in score.bars)]
    data = _heads(played, map(firsts.__getitem__, score.order))
    order = () if score.is_plain else score.passages()
    return _score(sheet, _PIXELS_TO_A_SPACE, data)._replace(order=order)


def _whole_sheet(melody: Melody, words: Words) -> tuple[Sheet, list[Bar], Folded]:
    played, has_rhythm = _bars(melody)
    score = folded(played)
    bars, starts = _with_sections(melody, score)
    shown = _without_stray_bars(bars)
    bars[shown[-1]] = _closed(bars[shown[-1]], "final", unless={REPEAT_END})
    under = {written: words[note] for note, written in _as_written(played, score) if note in words}
    bars = worded(bars, under or _verses(melody, played, score))
    lines = lines_of(
        [with_accidentals(bars[place]) for place in shown], {s - shown.start for s in starts}
    )
    breaths = set() if melody.lacks_rhythm else _breaths(melody, played, score)
    return replace(sheet_of(melody, lines), shows_rhythm=has_rhythm, breaths=breaths), played, score


def sheet_of(melody: Melody, lines: Sequence[Sequence[Bar]]) -> Sheet:
    return Sheet(
        lines,
        bars_from=melody.bars_from,
        slurs=() if melody.lacks_rhythm and melody.boundaries else melody.slurs,
        has_metre_signs=melody.has_metre_signs,
    )


def _score(sheet: Sheet, pixels_to_a_space: int, data: dict[str, object]) -> Score:
    systems = engraved(sheet)
    svg = inline_svg(together(systems), pixels_to_a_space)
    data = data | {"halves": halves(systems, sheet.lines)}
    return Score(svg, data, (), sheet.shows_rhythm, sheet.bars_from)


def _closed(bar: Bar, sign: str, *, unless: set[str]) -> Bar:
    return bar if bar.signs & unless else bar._replace(signs=bar.signs | {sign})


def _with_sections(melody: Melody, score: Folded) -> tuple[list[Bar], set[int]]:
    """The bars, with a double line before any section that has no sign, and where sections
    begin."""
    bars = list(score.bars)
    starts = {score.order[melody.bar_index(note)] for note in melody.sections} - {0}
    starts = {start for start in starts if not endings_of(bars[start])}
    for start in starts:
        if REPEAT_START not in bars[start].signs:
            bars[start - 1] = _closed(bars[start - 1], "double", unless=_CLOSING)
    return bars, starts


def _without_stray_bars(bars: Sequence[Bar]) -> range:
    """The places of the bars to show, less the empty ones that files often begin or end with."""
    wanted = [n for n, bar in enumerate(bars) if bar.notes or bar.signs - {"final", "double"}]
    return range(wanted[0], wanted[-1] + 1)


def _as_written(played: Sequence[Bar], score: Folded) -> Iterator[tuple[int, int]]:
    """Each played note with the one that stands for it on the page, from the last to the first."""
    for bar, place in reversed([*zip(played, score.order, strict=True)]):
        yield from (
            (own.note, w.note) for own, w in zip(bar.notes, score.bars[place].notes, strict=True)
        )


def _verses(melody: Melody, played: Sequence[Bar], score: Folded) -> Words:
    """Under each written note, a line for each pass of each verse. One that repeats another stays
    empty."""
    passes: dict[int, list[Bar]] = defaultdict(list)
    for bar, place in zip(played, score.order, strict=True) if melody.verses else ():
        passes[place].append(bar)
    words: dict[int, Sequence[str]] = {}
    for place, bars in passes.items():
        lines = [
            ["" if own.is_held else verse[own.note] for own in bar.notes]
            for verse in melody.verses[:_MOST_VERSES]
            for bar in bars[:_MOST_VERSES]
        ]
        lines = [own if own not in lines[:n] else [""] * len(own) for n, own in enumerate(lines)]
        columns = zip(score.bars[place].notes, zip(*lines[:_MOST_VERSES], strict=True), strict=True)
        words |= {written.note: own for written, own in columns if any(own)}
    return words


def _breaths(melody: Melody, played: Sequence[Bar], score: Folded) -> set[int]:
    """The written notes that end a phrase at any pass, but not at a double line."""
    ends = {first - 1 for first in melody.phrases[1:]}
    return {
        written.note
        for bar, place in zip(played, score.order, strict=True)
        for symbol, written in zip(bar.notes, score.bars[place].notes, strict=True)
        if symbol.note in ends and not (symbol is bar.notes[-1] and bar.signs & _CLOSING)
    }


def _excerpt(melody: Melody, around: range, marked: set[int]) -> Score:
    sheet, bars = _excerpt_sheet(melody, around)
    struck = [symbol.note for bar in bars for symbol in bar.notes]
    notes = range(struck[0], struck[-1] + 1)
    shown = (place for place, note in enumerate(notes) if note in marked)
    data = _heads(bars, accumulate((len(bar.notes) for bar in bars), initial=0))
    data |= {"sound": sound_of(melody, notes), "marked": runs_of(shown)}
    return _score(sheet, _IN_AN_EXCERPT, data)


def shaded_excerpt(melody: Melody, around: range) -> tuple[Drawing, range] | None:
    """The bars around some notes, which are shaded, to print; and all the notes of those bars."""
    return in_worker(_shaded, melody, around)


def _shaded(melody: Melody, around: range) -> tuple[Drawing, range]:
    sheet, bars = _excerpt_sheet(melody, around)
    struck = [symbol.note for bar in bars for symbol in bar.notes]
    return together(engraved(replace(sheet, shaded=around))), range(struck[0], struck[-1] + 1)


def _excerpt_sheet(melody: Melody, around: range) -> tuple[Sheet, list[Bar]]:
    played, has_rhythm = _bars(melody)
    wanted = around[:_LONGEST_EXCERPT]
    first, stop = melody.bar_index(wanted[0]), melody.bar_index(wanted[-1]) + 1
    counts = [0, *accumulate(len(bar.notes) for bar in played)]
    stop = min(max(stop, bisect_right(counts, counts[first] + _EXCERPT_NOTES)), len(played))
    while first and counts[stop] - counts[first] < _EXCERPT_NOTES * 2 // 3:
        first -= 1
    bars = [bar._replace(signs=bar.signs & {"double", "final"}) for bar in played[first:stop]]
    # A chant may have no bar line at all.
    if (
        counts[stop] - counts[first]
        > (_EXCERPT_NOTES if melody.lacks_rhythm else _LONGEST_EXCERPT) * 2
    ):
        start = max(own.start for own in (range(0), *melody.word_notes()) if own.start <= wanted[0])
        start = max(start if melody.boundaries else wanted[0], wanted[0] - _EXCERPT_NOTES)
        bars = cut_to(played, range(start, min(wanted[-1] + _EXCERPT_NOTES, len(melody))))
    sung = {note: [own] for verse in melody.verses[:1] for note, own in enumerate(verse) if own}
    bars = worded(bars, sung)
    bars = [with_accidentals(bar, opens_excerpt=not n) for n, bar in enumerate(bars)]
    return replace(sheet_of(melody, lines_of(bars)), shows_rhythm=has_rhythm), bars


def cut_to(played: Sequence[Bar], notes: range, *, is_whole: bool = False) -> list[Bar]:
    """The bars of these notes: whole, or only from the first of them to the last."""
    places = [
        (b, n) for b, bar in enumerate(played) for n, s in enumerate(bar.symbols) if s.note in notes
    ]
    (first, start), (last, end) = places[0], places[-1]
    bars = [bar._replace(signs=frozenset()) for bar in played[first : last + 1]]
    if is_whole:
        return bars
    if bars[-1].symbols[end + 1 :]:
        bars[-1] = bars[-1]._replace(symbols=bars[-1].symbols[: end + 1], signs=frozenset([CUT]))
    bars[0] = bars[0]._replace(symbols=bars[0].symbols[start:])
    return bars
