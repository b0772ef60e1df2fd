"""Lines of bars as MEI, which is what verovio engraves from."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from tunesift.model.melody.tuning import COMMA
from tunesift.pages.notation.bars import REST, Bar, Symbol
from tunesift.pages.notation.lines import CUT
from tunesift.pages.notation.repeats import AFTER, REPEAT_END, REPEAT_START, endings_of

_ACCIDENTALS = {
    -2: "ff",
    -1.5: "3qf",
    -1: "f",
    -0.5: "1qf",
    0: "n",
    0.5: "1qs",
    1: "s",
    1.5: "3qs",
    2: "x",
}
_OF_COMMAS = {
    -9: "ff",
    -8: "bmf",
    -5: "kmf",
    -4: "bf",
    -1: "kf",
    1: "ks",
    4: "bs",
    5: "kms",
    8: "bms",
    9: "x",
}
_BAR_LINES = {
    REPEAT_END: "rptend",
    "final": "end",
    "double": "dbl",
    "dotted": "dotted",
    "invisible": "invis",
    CUT: "invis",
}
_METRE_SIGNS = {(4, 4): "common", (2, 2): "cut"}
_PART_LINES = {"short": ' bar.len="4" bar.place="2"', "tick": ' bar.len="2" bar.place="7"'}
_WORDS = {
    "fine": "Fine",
    "tocoda": "To Coda",
    "dacapo": "D.C.",
    "dalsegno": "D.S.",
    "alfine": "al Fine",
    "alcoda": "al Coda",
}


@dataclass(frozen=True)
class Sheet:
    """Music to engrave, and how. Without its pitch it stands on one line, and without its rhythm it
    has no stems. A breath mark follows each of the notes in `breaths`. `bars_from` is the melody's:
    bar lines that are not the file's are dashed, and unknown bars have no numbers. Some notes
    are `crossed`, and some `shaded`. `slurs` and `has_metre_signs` are as a melody's."""

    lines: Sequence[Sequence[Bar]]
    shows_pitch: bool = True
    shows_rhythm: bool = True
    breaths: Container[int] = ()
    bars_from: str = "file"
    crossed: Container[int] = ()
    shaded: Container[int] = ()
    slurs: Sequence[int] = ()
    has_metre_signs: bool = False

    @property
    def bars(self) -> list[Bar]:
        return [bar for line in self.lines for bar in line]


def mei_of(sheet: Sheet) -> str:
    bars, first = sheet.bars, sheet.lines[0][0]
    staff = (
        f'lines="5" {_clef(first.clef, "clef.")}'
        if sheet.shows_pitch
        else 'lines="1" clef.shape="perc" clef.line="1"'
    )
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body>'
        f"<mdiv><score><scoreDef {_signatures(sheet, first, None)}><staffGrp>"
        f'<staffDef n="1" {staff}>{_own_key(sheet, first)}</staffDef></staffGrp></scoreDef>'
        f"<section>{''.join(_measures(sheet, bars))}</section></score></mdiv></body></music></mei>"
    )


def _clef(name: str, prefix: str = "") -> str:
    parts = re.fullmatch(r"([GFC])([1-5])(?:([+-])(8|15))?", name)
    shape, line, way, size = parts.groups() if parts else ("G", "2", None, None)
    values = {"shape": shape, "line": line}
    values |= {"dis": size, "dis.place": "above" if way == "+" else "below"} if size else {}
    return " ".join(f'{prefix}{key}="{value}"' for key, value in values.items())


def _accidental(alteration: float) -> str:
    """The sign of an alteration, or the nearest that there is."""
    signs, size = (
        (_OF_COMMAS, alteration / COMMA) if alteration % 0.5 else (_ACCIDENTALS, alteration)
    )
    return min(signs.items(), key=lambda sign: abs(sign[0] - size))[1]


def _own_key(sheet: Sheet, bar: Bar) -> str:
    """A signature with microtones: the flats, and then the sharps."""
    lower = {"F4": 2, "G2-8": 1, "G2+8": -1, "F4-8": 3}.get(bar.clef, 0)
    signs = "".join(
        f'<keyAccid pname="{letter}" oct="{int(octave) - lower}" accid="{_accidental(own)}"/>'
        for way, places in ((-1, "b4 e5 a4 d5 g4 c5 f4"), (1, "f5 c5 g5 d5 a4 e5 b4"))
        for letter, octave in (
            map(tuple, places.split()) if sheet.shows_pitch and bar.own_key else ()
        )
        if way * (own := bar.own_key["cdefgab".index(letter)]) > 0
    )
    return signs and f"<keySig>{signs}</keySig>"


def _signatures(sheet: Sheet, bar: Bar, before: Bar | None) -> str:
    """The attributes for the key and time signatures that differ from those of the bar before."""
    words = []
    if (
        sheet.shows_pitch
        and not bar.own_key
        and bar.signature != (before.signature if before else 0)
    ):
        kind = "s" if bar.signature > 0 else "f" if bar.signature < 0 else ""
        words.append(f'keysig="{abs(bar.signature)}{kind}"')
    if sheet.shows_rhythm and bar.metre and bar.metre != (before and before.metre):
        words.append(f'meter.count="{bar.metre.beats}" meter.unit="{bar.metre.unit}"')
        if sheet.has_metre_signs and (sign := _METRE_SIGNS.get(bar.metre)):
            words.append(f'meter.sym="{sign}"')
    return " ".join(words)


def _ending_stops(bars: list[Bar]) -> dict[int, int]:
    """For each ending's first bar, its last. One that leads on needs only its first."""
    stops = {}
    for start, own in enumerate(map(endings_of, bars)):
        if own and not (start and endings_of(bars[start - 1]) == own):
            stops[start] = start
            for place in range(start, len(bars)):
                signs, endings = bars[place].signs, endings_of(bars[place])
                if place > start and (REPEAT_START in signs or endings not in ([], own)):
                    break
                if REPEAT_END in signs:
                    stops[start] = place
                    break
                if signs & {"double", "final"} or 1 not in own:
                    break
    return stops


def _measures(sheet: Sheet, bars: list[Bar]) -> Iterator[str]:
    stops, place, stop = _ending_stops(bars), 0, None
    ties, slurs = _ties(bars), _slurs(sheet, bars)
    for line in sheet.lines:
        for bar in line:
            before = bars[place - 1] if place else bar
            if changed := _signatures(sheet, bar, before):
                yield f"<scoreDef {changed}/>"
            if place > 0 and bar is line[0]:
                yield "<sb/>"
            if place in stops:
                name, stop = ", ".join(f"{n}." for n in endings_of(bar)), stops[place]
                closing = "angledown" if REPEAT_END in bars[stop].signs else "none"
                yield f'<ending n="{name}" lendsym="{closing}">'
            following = bars[min(place + 1, len(bars) - 1)]
            yield _measure(sheet, bar, following, place, ties, slurs[place])
            if place == stop:
                yield "</ending>"
            place += 1


def _ties(bars: list[Bar]) -> dict[tuple[int, int], str]:
    """The id of the note that each tie ends on, by the bar and symbol that it begins on. The id is
    empty where that note is not next on the page, and the tie ends in the air."""
    placed = [((b, n), s) for b, bar in enumerate(bars) for n, s in enumerate(bar.symbols)]
    ties = {}
    for (here, symbol), (there, following) in zip(
        placed, [*placed[1:], ((0, 0), None)], strict=False
    ):
        if symbol.is_tied:
            is_met = following and following.note != REST and following[1:3] == symbol[1:3]
            ties[here] = "n{}_{}".format(*there) if is_met else ""
    return ties


def _slurs(sheet: Sheet, bars: list[Bar]) -> list[str]:
    """For each bar, the slurs that begin in it and have both their ends on the page."""
    slurs = [""] * len(bars)
    placed = [(s.note, (b, n)) for b, bar in enumerate(bars) for n, s in enumerate(bar.symbols)]
    firsts, lasts = dict(reversed(placed)), dict(placed)
    for first, last in zip(sheet.slurs[::2], sheet.slurs[1::2], strict=False):
        if (start := firsts.get(first)) and (end := lasts.get(last)) and start < end:
            slurs[start[0]] += '<slur startid="#n{}_{}" endid="#n{}_{}"/>'.format(*start, *end)
    return slurs


def _measure(
    sheet: Sheet, bar: Bar, following: Bar, place: int, ties: dict[tuple[int, int], str], slurs: str
) -> str:
    elements, controls = [], [slurs]
    for number, symbol in enumerate(bar.symbols):
        name = f"n{place}_{number}"
        elements.append((symbol, _symbol(sheet, symbol, name)))
        if to := ties.get((place, number)):
            controls.append(f'<tie startid="#{name}" endid="#{to}"/>')
        elif to is not None:
            end = (bar.metre.beats if bar.metre else 4) + 1
            controls.append(f'<tie startid="#{name}" tstamp2="0m+{end}"/>')
        if symbol.note in sheet.breaths and not symbol.is_tied:
            controls.append(f'<breath staff="1" startid="#{name}" ho="2.5"/>')
    for neume, run in groupby(enumerate(bar.symbols), lambda pair: pair[1].neume):
        if neume and (numbers := [number for number, _ in run])[1:]:
            ends = f'startid="#n{place}_{numbers[0]}" endid="#n{place}_{numbers[-1]}"'
            controls.append(f'<slur curvedir="above" {ends}/>')
    last = f'startid="#n{place}_{len(bar.symbols) - 1}"' if bar.symbols else 'tstamp="1"'
    controls += [
        f'<repeatMark staff="1" place="above" {at} func="{sign}"/>'
        for sign in ("segno", "coda")
        for name, at in ((sign, 'tstamp="0"'), (sign + AFTER, f'{last} ho="5"'))
        if name in bar.signs
    ]
    if words := " ".join(word for sign, word in _WORDS.items() if sign in bar.signs):
        controls.append(
            f'<dir staff="1" place="below" {last}><rend halign="right">{words}</rend></dir>'
        )
    # A change of clef is written before the bar line.
    is_changing = sheet.shows_pitch and following.clef != bar.clef
    clef = f"<clef {_clef(following.clef)}/>" if is_changing else ""
    plain = "single" if sheet.bars_from == "file" else "dashed"
    right = next((form for sign, form in _BAR_LINES.items() if sign in bar.signs), plain)
    part = next((form for sign, form in _PART_LINES.items() if sign in bar.signs), "")
    numbered = "" if sheet.bars_from == "unknown" else f' n="{bar.number}"'
    left = ' left="rptstart"' if REPEAT_START in bar.signs else ""
    silence = "<mRest/>" if sheet.shows_rhythm else "<mSpace/>"
    content = silence if bar.is_silent else _grouped(elements)
    return (
        f'<measure{numbered}{left} right="{right}"{part} metcon="false"><staff n="1"><layer n="1">'
        f"{content}{clef}</layer></staff>{''.join(controls)}</measure>"
    )


def _symbol(sheet: Sheet, symbol: Symbol, name: str) -> str:
    common = f'xml:id="{name}" dur="{symbol.value or "breve"}"'
    common += f' dots="{symbol.dots}"' if symbol.dots else ""
    if symbol.note == REST:
        return f"<rest {common}/>"
    place = 'loc="0" stem.dir="up"'
    if sheet.shows_pitch:
        place = f'pname="{"cdefgab"[symbol.step % 7]}" oct="{symbol.step // 7 - 1}"'
        place += f' accid="{_accidental(symbol.alteration)}"' if symbol.shows_accidental else ""
    stem = "" if sheet.shows_rhythm else ' stem.visible="false"'
    head = ' head.shape="x"' if symbol.note in sheet.crossed else ""
    lines = enumerate(symbol.words, 1)
    verses = "".join(
        f'<verse n="{n}"><syl>{escape(text)}</syl></verse>' for n, text in lines if text
    )
    return f"<note {common} {place}{stem}{head}>{verses}</note>"


def _grouped(elements: list[tuple[Symbol, str]]) -> str:
    parts = []
    for (group, count), in_group in groupby(elements, lambda pair: (pair[0].group, pair[0].tuplet)):
        inside, is_one_beam = "", False
        for beam, in_beam in groupby(in_group, lambda pair: pair[0].beam):
            texts = [text for _, text in in_beam]
            is_beamed = bool(beam and texts[1:])
            is_one_beam = is_beamed and not inside
            inside += ("<beam>{}</beam>" if is_beamed else "{}").format("".join(texts))
        base, bracket = 2 ** (count.bit_length() - 1), str(not is_one_beam).lower()
        tuplet = f'<tuplet num="{count}" numbase="{base}" bracket.visible="{bracket}">'
        parts.append(f"{tuplet}{inside}</tuplet>" if group else inside)
    return "".join(parts)
