"""A paper as LaTeX, for pdfLaTeX, XeLaTeX or LuaLaTeX."""

from tunesift.manuscript.images import Images, stem_of
from tunesift.manuscript.parts import (
    TEXT_WIDTH,
    Figure,
    Heading,
    Manuscript,
    Paragraph,
    Part,
    Picture,
    Reference,
    Row,
    Table,
)
from tunesift.prose.latex import escaped
from tunesift.support.seals import BLANK_SEAL, sealed

_PREAMBLE = r"""% For a script other than Latin, use LuaLaTeX, and \setmainfont a font that has it.
\documentclass[11pt,a4paper]{article}
\usepackage{iftex,lmodern,graphicx,array,longtable,booktabs}
\ifPDFTeX\usepackage[T1]{fontenc}\else\usepackage{fontspec}\fi
\usepackage[font=small,labelfont=bf,labelsep=period,singlelinecheck=off]{caption}
\setcounter{secnumdepth}{0}\setlength{\tabcolsep}{1mm}\setlength{\emergencystretch}{3em}
"""
_SECTIONS = ("section", "subsection", "subsubsection")


def tex_of(manuscript: Manuscript, images: Images) -> bytes:
    lines = [
        rf"{_PREAMBLE}\usepackage[textwidth={TEXT_WIDTH}mm,vmargin=25mm]{{geometry}}",
        rf"\title{{{escaped(manuscript.title)}}}\author{{{escaped(manuscript.authors)}}}\date{{}}",
        r"\begin{document}\maketitle",
        *(_written(part, images) for part in manuscript.parts),
        r"\end{document}",
    ]
    return sealed("\n\n".join(lines).encode() + b"\n% " + BLANK_SEAL + b"\n")


def _written(part: Part, images: Images) -> str:
    match part:
        case Heading(text, level):
            return rf"\{_SECTIONS[level - 1]}{{{escaped(text)}}}"
        case Paragraph(text):
            return escaped(text)
        case Reference(before, work, after):
            entry = rf"{escaped(before)}\emph{{{escaped(work)}}}{escaped(after)}"
            return rf"\noindent\hangindent=8mm {entry}\par\smallskip"
        case Figure(_, picture, caption):
            # A float may land on a long table's page, and push its rows off.
            inside = rf"{_included(picture, images)}\captionof{{figure}}{{{escaped(caption)}}}"
            box = rf"\begin{{minipage}}{{\linewidth}}\centering{inside}\end{{minipage}}"
            return rf"\par\medskip\noindent{box}\par\medskip"
        case _:
            return _table(part, images)


def _included(picture: Picture, images: Images) -> str:
    return (
        rf"\includegraphics[width={picture.width:.1f}mm]{{{images.folder}/{stem_of(picture)}.pdf}}"
    )


def _table(table: Table, images: Images) -> str:
    def line(row: Row) -> str:
        # The braces keep a text that begins with [ or * from being read as an option.
        cells = [f"{{{escaped(text)}}}" for text in row.cells]
        if row.picture:
            cells[0] += rf"\par {_included(row.picture, images)}"
        if row.remark:
            cells[0] += rf"\par {{\scriptsize {escaped(row.remark)}\par}}"
        return " & ".join(cells) + r" \tabularnewline"

    layout = "".join(rf">{{\raggedright}}p{{{width - 2:.1f}mm}}" for width in table.widths)
    head = rf"\toprule {line(Row([*table.columns]))} \midrule"
    lines = [
        rf"{{\small\begin{{longtable}}{{{layout}}}",
        rf"\caption{{{escaped(table.caption)}}} \tabularnewline",
        rf"{head} \endfirsthead {head} \endhead \bottomrule \endlastfoot",
        *map(line, table.rows),
        r"\end{longtable}}",
    ]
    return "\n".join(lines)
