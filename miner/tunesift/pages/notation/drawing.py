"""What verovio has engraved, as a few plain lists. Its own SVG is twenty times as large, which a
site of thousands of scores cannot afford."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape, unescape
from importlib.resources import files
from itertools import groupby, pairwise
from typing import NamedTuple

SPACE = 20  # Units between two lines of the staff. y runs downwards.
GLYPH_SCALE = 0.08
CREDIT = "Outlines from Leipzig, the music font of verovio; SIL Open Font License 1.1."
# Verovio leaves room for Times. The last comes with the converter of a paper's pictures.
_FONTS = "Times New Roman, Times, Liberation Serif, Liberation Sans"
_LETTER_WIDTH = 0.53  # Of the font's size, at most.
_VEROVIO_UNITS, _VEROVIO_GLYPH_SCALE, _DOT_RADIUS = 9, 0.72, 4
# In every page's script: clefs, digits, note heads, flags, accidentals, rests and a breath mark.
_SHARED = frozenset(
    f"{code:X}"
    for first, last in (
        *((0xE044, 0xE044), (0xE050, 0xE050), (0xE052, 0xE052), (0xE05C, 0xE05C), (0xE062, 0xE062)),
        *((0xE080, 0xE08B), (0xE0A2, 0xE0A4), (0xE240, 0xE245), (0xE260, 0xE264)),
        *((0xE4CE, 0xE4CE), (0xE4E3, 0xE4E8), (0xE883, 0xE883)),
    )
    for code in range(first, last + 1)
)
_LINE = re.compile(
    r'<path d="M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)"[^>]*? stroke-width="(\d+)"'
    r"([^>]* stroke-dasharray)?"
)
# Its first group is empty unless the glyph is a note head.
_GLYPH = re.compile(
    r'<use(?:(?<=notehead"><use)( )| )href="#(\w+)-\w+" '
    r'transform="translate\((-?\d+), (-?\d+)\) scale\(([\d.]+)'
)
_OTHER = re.compile(
    r'<(?:polygon [^>]*?points="(?P<polygon>[^"]+)"'
    r'|polyline [^>]*?points="(?P<polyline>[^"]+)"'
    r'|path d="(?P<curve>M[^"]+ C[^"]+)"'
    r'|ellipse cx="(?P<dot>-?\d+" cy="-?\d+)" rx="[1-4]\d"'
    r"|text (?P<text>.*?)</text>)"
)
_BAR_END = re.compile(r'class="staff"><path d="M-?\d+ -?\d+ L(\d+)')
_POINT = re.compile(r"(-?\d+)[^-\d]+(-?\d+)")


class Glyph(NamedTuple):
    """A sign of the music font, in its place. `code` is SMuFL's; `size` is 1 for a note head."""

    code: str
    x: int
    y: int
    size: float = 1


class Words(NamedTuple):
    text: str
    x: int
    y: int
    size: int
    anchor: str


@dataclass
class Drawing:
    """Engraved music. `heads` are the note heads, in the order of the notes. `strokes` has SVG
    paths by their width, and `fills` is the path of the closed shapes. Each of the `shades` is a
    grey box behind some notes, with its x, y, width and height."""

    width: int
    height: int
    heads: list[Glyph] = field(default_factory=list)
    glyphs: list[Glyph] = field(default_factory=list)
    strokes: dict[float, str] = field(default_factory=dict)
    fills: str = ""
    words: list[Words] = field(default_factory=list)
    bar_ends: list[int] = field(default_factory=list)
    shades: list[tuple[int, int, int, int]] = field(default_factory=list)

    @property
    def codes(self) -> set[str]:
        return {glyph.code for glyph in (*self.heads, *self.glyphs)}


def systems_of(svg: str) -> list[Drawing]:
    """Each line of verovio's SVG, in its place on the page."""
    opening, *systems = svg[svg.index('<svg class="definition-scale"') :].split('class="system"')
    frame = re.search(r'viewBox="0 0 (\d+) (\d+)".*?translate\((\d+), (\d+)\)', opening)
    assert frame
    return [_system(body, *map(int, frame.groups())) for body in systems]


def together(systems: Sequence[Drawing]) -> Drawing:
    whole = Drawing(max(own.width for own in systems), systems[0].height)
    for system in systems:
        whole.heads += system.heads
        whole.glyphs += system.glyphs
        whole.words += system.words
        whole.shades += system.shades
        whole.fills += system.fills
        for width, path in system.strokes.items():
            whole.strokes[width] = whole.strokes.get(width, "") + path
    return whole


def _system(body: str, width: int, height: int, left: int, top: int) -> Drawing:
    # Half a unit more, so that dividing rounds to the nearest.
    left, top = left + _VEROVIO_UNITS // 2, top + _VEROVIO_UNITS // 2

    def point(x: str, y: str) -> tuple[int, int]:
        return (int(x) + left) // _VEROVIO_UNITS, (int(y) + top) // _VEROVIO_UNITS

    def points(text: str) -> list[tuple[int, int]]:
        return [point(x, y) for x, y in _POINT.findall(text)]

    drawing = Drawing(width // _VEROVIO_UNITS, height // _VEROVIO_UNITS)
    lines: dict[float, list[list[tuple[int, int]]]] = defaultdict(list)
    for from_x, from_y, to_x, to_y, wide, is_dashed in _LINE.findall(body):
        line = [point(from_x, from_y), point(to_x, to_y)]
        lines[round(int(wide) / _VEROVIO_UNITS, 1)] += _dashes(line) if is_dashed else [line]
    for is_head, code, at_x, at_y, scale in _GLYPH.findall(body):
        glyph = Glyph(code, *point(at_x, at_y), round(float(scale) / _VEROVIO_GLYPH_SCALE, 2))
        (drawing.heads if is_head else drawing.glyphs).append(glyph)
    fills = []
    for found in _OTHER.finditer(body):
        if found["polygon"]:
            fills.append(_path(points(found["polygon"])) + "z")
        elif found["polyline"]:
            lines[2].append(points(found["polyline"]))
        elif found["curve"]:
            first, *others = (f"{x} {y}" for x, y in points(found["curve"]))
            fills.append(f"M{first}C{' '.join(others[:3])}C{' '.join(others[3:])}z")
        elif found["dot"]:
            (x, y), r = points(found["dot"])[0], _DOT_RADIUS
            fills.append(f"M{x - r} {y}c0 -5.3 8 -5.3 8 0c0 5.3 -8 5.3 -8 0z")
        else:
            said = dict(re.findall(r'([\w-]+)="([^"]*)"', found["text"]))
            text = unescape(re.sub(r"<[^>]*>", "", "<" + found["text"]))
            x, y = points(f"{said.get('x', 0)} {said.get('y', 0)}")[0]
            size = int(said["font-size"].removesuffix("px")) // _VEROVIO_UNITS
            _add_words(drawing, Words(text, x, y, size, said.get("text-anchor", "start")))
    drawing.strokes = {width: "".join(map(_path, _joined(own))) for width, own in lines.items()}
    drawing.fills = "".join(fills)
    drawing.bar_ends = [point(x, "0")[0] for x in _BAR_END.findall(body)]
    return drawing


def _add_words(drawing: Drawing, words: Words) -> None:
    """verovio lets a direction or a syllable pass the edges. It is moved clear of the left one, and
    the drawing grows on the right."""
    length = round(len(words.text) * words.size * _LETTER_WIDTH)
    before = {"end": length, "middle": length // 2}.get(words.anchor, 0)
    drawing.words.append(words := words._replace(x=max(words.x, before)))
    drawing.width = max(drawing.width, words.x - before + length)


def _dashes(line: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """A dashed bar line as plain strokes, one in each space of the staff."""
    (x, top), (to_x, bottom) = sorted(line)
    if x != to_x:
        return [line]
    return [[(x, y), (x, y + SPACE // 2)] for y in range(top + SPACE // 4, bottom, SPACE)]


def _joined(lines: list[list[tuple[int, int]]]) -> list[list[tuple[int, int]]]:
    """The lines, with the pieces of a staff line made one: verovio draws a piece in each bar."""
    joined, ending_at = [], dict[tuple[int, int], list[tuple[int, int]]]()
    for line in lines:
        is_level = len(line) == 2 and line[0][1] == line[1][1]
        if is_level and (earlier := ending_at.pop(line[0], None)):
            earlier[1], line = line[1], earlier
        else:
            joined.append(line)
        if is_level:
            ending_at[line[1]] = line
    return joined


def _path(points: list[tuple[int, int]]) -> str:
    text = "M{} {}".format(*points[0])
    for (x, y), (to_x, to_y) in pairwise(points):
        text += f"v{to_y - y}" if to_x == x else f"h{to_x - x}" if to_y == y else f"L{to_x} {to_y}"
    return text


@cache
def outline(code: str) -> str:
    """A glyph's path, in which y runs upwards."""
    source = (files("verovio") / "data" / "Leipzig" / f"{code}.xml").read_text("utf-8")
    return " ".join(" ".join(re.findall(r' d="([^"]+)"', source)).split())


def definitions(codes: Iterable[str]) -> str:
    scale = f'transform="scale({GLYPH_SCALE} {-GLYPH_SCALE})"'
    paths = "".join(f'<path id="{c}" {scale} d="{outline(c)}"/>' for c in sorted(codes))
    return f"<defs>{paths}</defs>" if paths else ""


def glyph_script() -> str:
    """A script that puts the shared glyphs into a page, which cannot fetch them from disk."""
    sprite = f'<svg class="glyphs" aria-hidden="true">{definitions(_SHARED)}</svg>'
    return f'// {CREDIT}\ndocument.body.insertAdjacentHTML("beforeend", {json.dumps(sprite)});\n'


def _use(glyph: Glyph) -> str:
    """An element that places a glyph. Word and Inkscape need the long form of the link."""
    code, x, y, size = glyph
    place = f'x="{x}" y="{y}"' if size == 1 else f'transform="translate({x} {y})scale({size})"'
    return f'<use xlink:href="#{code}" {place}/>'


def _listed(glyphs: Iterable[Glyph]) -> str:
    """Glyphs as `assets/scores.js` reads them, a quarter as long as their elements: for each run of
    one glyph, its code and size, then its places."""
    return ";".join(
        f"{code} {size:g} " + " ".join(f"{glyph.x} {glyph.y}" for glyph in own)
        for (code, size), own in groupby(glyphs, lambda glyph: (glyph.code, glyph.size))
    )


def _without_glyphs(drawing: Drawing) -> str:
    strokes = "".join(
        f'<path stroke-width="{width:g}" d="{path}"/>' for width, path in drawing.strokes.items()
    )
    words = "".join(
        f'<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}">{escape(text)}</text>'
        for text, x, y, size, anchor in drawing.words
    )
    fills = f'<path d="{drawing.fills}"/>' if drawing.fills else ""
    return f'<g fill="none" stroke="currentColor">{strokes}</g>{fills}{words}'


def shapes_of(drawing: Drawing) -> str:
    """A drawing's SVG elements, without the glyphs' `definitions`."""
    heads, glyphs = ("".join(map(_use, own)) for own in (drawing.heads, drawing.glyphs))
    return f'{_without_glyphs(drawing)}{glyphs}<g class="heads">{heads}</g>'


def _frame(drawing: Drawing, pixels_to_a_space: float) -> str:
    width, height = (round(n * pixels_to_a_space / SPACE) for n in (drawing.width, drawing.height))
    return f'viewBox="0 0 {drawing.width} {drawing.height}" width="{width}" height="{height}"'


def inline_svg(drawing: Drawing, pixels_to_a_space: float) -> str:
    """A drawing as an element of a page that has the `glyph_script` and `assets/scores.js`."""
    inside = (
        f"{definitions(drawing.codes - _SHARED)}{_without_glyphs(drawing)}"
        f'<g data-glyphs="{_listed(sorted(drawing.glyphs))}"/>'
        f'<g class="heads" data-glyphs="{_listed(drawing.heads)}"/>'
    )
    return f'<svg role="img" aria-label="Score" {_frame(drawing, pixels_to_a_space)}>{inside}</svg>'


def shade_under(heads: Sequence[Glyph]) -> tuple[int, int, int, int]:
    """The box behind some note heads of one line."""
    left, top = min(own.x for own in heads) - SPACE // 2, min(own.y for own in heads) - 2 * SPACE
    right, bottom = max(own.x for own in heads) + 2 * SPACE, max(own.y for own in heads) + 2 * SPACE
    return left, top, right - left - SPACE // 4, bottom - top


def svg_file(drawing: Drawing) -> str:
    """A drawing as an SVG file of its own, on white so that it can be read on any page."""
    box = '<rect x="{}" y="{}" width="{}" height="{}" rx="10" fill="#d4d4d4"/>'
    under = "".join(box.format(*own) for own in drawing.shades)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{_frame(drawing, 9)} color="#000" font-family="{_FONTS}">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f"{definitions(drawing.codes)}{under}{shapes_of(drawing)}</svg>"
    )
