"""Tables for a paper as LaTeX. Without notation they need no package."""

import re
from collections.abc import Callable, Sequence
from math import ceil

from tunesift.model.results.finding import Finding
from tunesift.prose.cells import EFFECT_COLUMN, ODDS, WORDS, Row
from tunesift.prose.paper import Line, Table

# For a finding: its notation as LaTeX, and its caption in plain words.
Pictures = Callable[[Finding], tuple[str, str] | None]

_ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "$": r"\$", "&": r"\&", "#": r"\#",
    "%": r"\%", "_": r"\_", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "♯": r"$\sharp$",
    "♭": r"$\flat$", "×": r"$\times$", "≤": r"$\le$", "≥": r"$\ge$", "–": "--", "“": "``",
    "”": "''", "−": "$-$", "♮": r"$\natural$", "→": r"$\to$",
    "\n": " ", "\r": " ",
}  # fmt: skip
_PREAMBLE = (
    "% For the notation, put in the preamble: \\usepackage{tikz}\\usetikzlibrary{svg.path}\n"
)
_LINES_TO_A_PAGE = 44
_CAPTION_LINES = 18
_PICTURE_LINES = 4
# Shares of the line's width. A control's column takes its room from all the others.
_WIDTHS = {
    "class": 15,
    WORDS: 24,
    "motif": 15,
    "in class": 15,
    "elsewhere": 16,
    ODDS: 17,
    "group": 30,
    "notes": 17,
    "trait": 20,
    EFFECT_COLUMN: 24,
}
_HEADS = {"p": "$p$", "adjusted p": r"$p_{\mathrm{adj}}$"}
_OTHER_WIDTH = 10
_LINE_CHARACTERS = 88


def escaped(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", "".join(_ESCAPES.get(own, own) for own in text))


def _cell(column: str, text: str) -> str:
    if column == "motif":
        return re.sub("(?<![a-z])-", "$-$", escaped(text)).replace(",", r",\allowbreak{}")
    if column in ("p", "adjusted p") and text:
        return "$" + re.sub(r"e(-?)\+?0*(\d+)", r"\\times10^{\1\2}", text) + "$"
    return escaped(text)


def _line(columns: Sequence[str], row: Row) -> str:
    # The braces keep a name that begins with [ or * from being read as an option.
    cells = [rf"\raggedright {{{_cell(column, row.get(column, ''))}}}" for column in columns]
    return " & ".join(cells) + r" \tabularnewline"


def latex_of(tables: Sequence[Table], pictures: Pictures | None = None) -> str:
    text = "\\clearpage\n".join(_paged(table, pictures) for table in tables)
    return _PREAMBLE + text if pictures else text


def _picture_line(columns: Sequence[str], shares: Sequence[float], picture: tuple[str, str]) -> str:
    span = rf"\multicolumn{{{len(columns) - 1}}}{{p{{{sum(shares[1:]):.3f}\linewidth}}}}"
    drawing, caption = picture[0], escaped(picture[1])
    return rf"& {span}{{\raggedright {drawing}\\{{}}{caption}\smallskip}} \tabularnewline"


def _paged(table: Table, pictures: Pictures | None) -> str:
    """A table as LaTeX, parted into pages. The rows of a block stay together if they can."""
    title, caption, columns, blocks = table
    widths = [_WIDTHS.get(column, _OTHER_WIDTH) for column in columns]
    shares = [width / sum(widths) * (1 - 0.012 * len(widths)) for width in widths]

    def lines_of(line: Line) -> int:
        return (_PICTURE_LINES if pictures and line.finding else 0) + max(
            ceil(len(line.cells.get(column, " ")) / (share * _LINE_CHARACTERS))
            for column, share in zip(columns, shares, strict=True)
        )

    def written(line: Line) -> str:
        picture = pictures(line.finding) if pictures and line.finding else None
        below = f"\n{_picture_line(columns, shares, picture)}" if picture else ""
        return _line(columns, line.cells) + below

    pages: list[list[Line]] = [[]]
    used = _CAPTION_LINES
    for block in blocks:
        for rows in (
            [block] if sum(map(lines_of, block)) < _LINES_TO_A_PAGE else [[r] for r in block]
        ):
            lines = sum(map(lines_of, rows))
            if pages[-1] and used + lines > _LINES_TO_A_PAGE:
                pages.append([])
                used = 0
            pages[-1] += rows
            used += lines
    layout = "".join(rf"p{{{share:.3f}\linewidth}}" for share in shares)
    heads = (_HEADS.get(c) or escaped(c[0].upper() + c[1:]) for c in columns)
    head = " & ".join(rf"\raggedright {{{text}}}" for text in heads) + r" \tabularnewline"
    texts = []
    for number, rows in enumerate(pages):
        parts = [
            r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{2pt}",
            rf"\caption{{{escaped(f'{title} (continued).' if number else caption)}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{{layout}}}",
            *(r"\hline", head, r"\hline"),
            *map(written, rows),
            *(r"\hline", r"\end{tabular}", r"\end{table}"),
        ]
        texts.append("\n".join(parts) + "\n")
    return "\\clearpage\n".join(texts)
