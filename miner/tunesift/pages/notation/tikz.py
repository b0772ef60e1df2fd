"""A drawing for LaTeX. TikZ's library `svg.path` reads its paths as they are."""

from tunesift.pages.notation.drawing import GLYPH_SCALE, Drawing, outline
from tunesift.prose.latex import escaped

_POINTS_TO_A_UNIT, _WIDEST = 0.22, 270


def tikz_of(drawing: Drawing) -> str:
    scale = min(_POINTS_TO_A_UNIT, _WIDEST / drawing.width)
    lines = [
        rf"\begin{{tikzpicture}}[scale={scale:.3f},yscale=-1]",
        *(
            rf"\fill[black!17] ({x}pt,{y}pt) rectangle ++({width}pt,{height}pt);"
            for x, y, width, height in drawing.shades
        ),
        *(
            rf"\draw[line width={width * scale:.2f}pt] svg {{{path}}};"
            for width, path in drawing.strokes.items()
        ),
        *([rf"\fill svg {{{drawing.fills}}};"] if drawing.fills else []),
        *(
            rf"\fill[shift={{({x}pt,{y}pt)}},scale={size * GLYPH_SCALE:.3f},yscale=-1] "
            rf"svg {{{outline(code)}}};"
            for code, x, y, size in (*drawing.glyphs, *drawing.heads)
        ),
        *(
            rf"\node[anchor=base west,inner sep=0,scale={size * scale / 10:.2f}] at ({x}pt,{y}pt) "
            rf"{{\fontsize{{10}}{{10}}\selectfont {escaped(text)}}};"
            for text, x, y, size, _ in drawing.words
        ),
        r"\end{tikzpicture}",
    ]
    return "%\n".join(lines)
