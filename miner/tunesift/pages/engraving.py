"""Motifs engraved by verovio, and the glyphs with which the browser draws whole tunes."""

import json
import re
import threading
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from tunesift.pages.motifs import Figure
from tunesift.pages.notation import NotEngravableError, Symbol, written_bars

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_OPTIONS = {
    "adjustPageWidth": True,
    "adjustPageHeight": True,
    "breaks": "none",
    "header": "none",
    "footer": "none",
    "scale": 50,
    "spacingStaff": 0,
    "spacingLinear": 0.2,
    "svgFormatRaw": True,
    "xmlIdChecksum": True,
    **{f"pageMargin{side}": 10 for side in ("Left", "Right", "Top", "Bottom")},
}
# Clefs, time signature digits, note heads, dot, flags, accidentals, rests and tuplet digits.
_GLYPHS = (
    *(0xE050, 0xE062, *range(0xE080, 0xE08A), 0xE0A0, 0xE0A2, 0xE0A3, 0xE0A4),
    *(
        *range(0xE240, 0xE24A),
        *range(0xE260, 0xE265),
        *range(0xE4E2, 0xE4EB),
        *range(0xE880, 0xE88A),
    ),
)
_ONE_AT_A_TIME = threading.Lock()


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    # The default path of its fonts is set only for the thread that imported it.
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    toolkit.setOptions(_OPTIONS)
    return toolkit


def engraved(figure: Figure) -> str | None:
    """SVG, or None if the figure cannot be engraved."""
    try:
        mei = _mei(figure)
    except NotEngravableError:
        return None
    with _ONE_AT_A_TIME:
        svg: str | None = _toolkit().renderToSVG(1) if _toolkit().loadData(mei) else None
    return svg


def _mei(figure: Figure) -> str:
    bars = written_bars(figure.melody)
    signature, metre = bars[0].signature, bars[0].metre
    staff = (
        'lines="5" clef.shape="G" clef.line="2"'
        if figure.shows_pitch
        else 'lines="1" clef.shape="perc" clef.line="1"'
    )
    if figure.shows_pitch and signature:
        staff += f' keysig="{abs(signature)}{"s" if signature > 0 else "f"}"'
    if metre:
        staff += f' meter.count="{metre.beats}" meter.unit="{metre.unit}"'
    measures = []
    is_tied = False
    for bar in bars:
        symbols = bar.symbols
        while bar is bars[-1] and symbols[-1].note < 0:
            symbols = symbols[:-1]
        notes = []
        for symbol in symbols:
            notes.append((symbol, _note(symbol, figure, is_tied)))
            is_tied = symbol.is_tied
        line = "invis" if bar is bars[-1] else "single"
        measures.append(
            f'<measure right="{line}"><staff n="1"><layer>{_grouped(notes)}</layer></staff>'
            "</measure>"
        )
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body>'
        f'<mdiv><score><scoreDef><staffGrp><staffDef n="1" {staff}/></staffGrp></scoreDef>'
        f"<section>{''.join(measures)}</section></score></mdiv></body></music></mei>"
    )


def _note(symbol: Symbol, figure: Figure, is_continued: bool) -> str:
    length = f'dur="{symbol.value or "breve"}" dots="{symbol.dots}"'
    if symbol.note < 0:
        return f"<rest {length}/>"
    place = 'loc="0" stem.dir="up"'
    if figure.shows_pitch:
        place = f'pname="{"cdefgab"[symbol.step % 7]}" oct="{symbol.step // 7 - 1}"'
        place += "" if symbol.accidental is None else f' accid="{_ACCIDENTALS[symbol.accidental]}"'
    tie = ("", ' tie="i"', ' tie="t"', ' tie="m"')[symbol.is_tied + 2 * is_continued]
    stem = "" if figure.shows_rhythm else ' stem.visible="false"'
    return f"<note {length} {place}{tie}{stem}/>"


def _grouped(notes: list[tuple[Symbol, str]]) -> str:
    parts = []
    for (group, count), in_group in groupby(notes, lambda pair: (pair[0].group, pair[0].tuplet)):
        inside = ""
        for beam, in_beam in groupby(in_group, lambda pair: pair[0].beam):
            text = "".join(note for _, note in in_beam)
            inside += f"<beam>{text}</beam>" if beam else text
        base = 2 ** (count.bit_length() - 1)
        parts.append(
            f'<tuplet num="{count}" numbase="{base}">{inside}</tuplet>' if group else inside
        )
    return "".join(parts)


def glyph_script() -> str:
    outlines = {}
    for code in _GLYPHS:
        source = (files("verovio") / "data" / "Leipzig" / f"{code:X}.xml").read_text("utf-8")
        outlines[code] = " ".join(re.findall(r' d="([^"]+)"', source)).replace("\n", " ")
    credit = "// Outlines from Leipzig, the music font of verovio; SIL Open Font License 1.1.\n"
    return f"{credit}const GLYPHS = {json.dumps(outlines)};\n"
