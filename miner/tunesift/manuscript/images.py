"""A paper's pictures as files to print."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import vl_convert

from tunesift.manuscript.parts import Manuscript, Picture
from tunesift.model.names import words_of
from tunesift.support.parallel import map_on_threads

_DOTS_TO_AN_INCH, _POINTS_TO_AN_INCH, _MILLIMETRES_TO_AN_INCH = 600, 72, 25.4
_WORDS_IN_A_NAME = 12
# One sign that a font lacks would set its whole line in any other, even an italic one.
_SIGNS = re.compile("(?<=>)[^<>]*[♭♮♯][^<>]*(?=</t[es])")
_SIGN_FONTS = "DejaVu Sans Condensed, DejaVu Sans, Segoe UI Symbol, Apple Symbols, Liberation Sans"
_IN_OWN_FONT = rf'<tspan font-family="{_SIGN_FONTS}" font-size="80%">\g<0></tspan>'


class Images(NamedTuple):
    """`files` has each picture as SVG, PDF and PNG, by their names in the `folder`."""

    folder: str
    files: Mapping[str, bytes]

    @classmethod
    def of(cls, manuscript: Manuscript, folder: str) -> "Images":
        made = map_on_threads(_files, [*manuscript.pictures()])
        return cls(folder, {name: data for own in made for name, data in own.items()})


def stem_of(picture: Picture) -> str:
    return "-".join(words_of(picture.name)[:_WORDS_IN_A_NAME])[:80]


def _files(picture: Picture) -> dict[str, bytes]:
    stem, points = stem_of(picture), picture.width / _MILLIMETRES_TO_AN_INCH * _POINTS_TO_AN_INCH
    # The converter takes a unit with no name for a point.
    in_points = _SIGNS.sub(_IN_OWN_FONT, _sized(picture.svg, points, ""))
    return {
        f"{stem}.svg": _sized(picture.svg, picture.width, "mm").encode(),
        f"{stem}.pdf": vl_convert.svg_to_pdf(in_points),
        f"{stem}.png": vl_convert.svg_to_png(in_points, ppi=_DOTS_TO_AN_INCH),
    }


def _sized(svg: str, width: float, unit: str) -> str:
    opening, _, rest = svg.strip().partition(">")
    box = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', opening)
    assert box
    height = width * float(box[2]) / float(box[1])
    opening = re.sub(r' (?:width|height)="[^"]*"', "", opening)
    return f'{opening} width="{width:.2f}{unit}" height="{height:.2f}{unit}">{rest}'
