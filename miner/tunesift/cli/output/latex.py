"""Findings as LaTeX tables that need no package."""

import re
from collections.abc import Sequence
from math import ceil

from tunesift.cli.output.cells import (
    EFFECT_COLUMN,
    ODDS,
    Row,
    agreeing_column,
    figure_cells,
    group_rows,
)
from tunesift.model.labels.subset import in_subset
from tunesift.model.results.finding import AVOIDS, LESS_OFTEN, Finding, Run
from tunesift.prose.findings import method_sentence, table_title
from tunesift.prose.words import counted

_ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "$": r"\$", "&": r"\&", "#": r"\#",
    "%": r"\%", "_": r"\_", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "♯": r"$\sharp$",
    "♭": r"$\flat$", "×": r"$\times$", "≤": r"$\le$", "≥": r"$\ge$", "–": "--", "“": "``",
    "”": "''", "\n": " ", "\r": " ",
}  # fmt: skip
_LINES_TO_A_PAGE = 44
_CAPTION_LINES = 18
_MEANINGS = {
    AVOIDS: ": their rate in the class is at most half of that elsewhere",
    LESS_OFTEN: ", at more than half of their rate elsewhere",
}
# Shares of the line's width. A control's column takes its room from all the others.
_WIDTHS = {
    "class": 15,
    "motif": 17,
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


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in text)


def _cell(column: str, text: str) -> str:
    if column == "motif":
        return _text(text).replace("-", "$-$").replace(",", r",\allowbreak{}")
    if column in ("p", "adjusted p") and text:
        return "$" + re.sub(r"e(-?)\+?0*(\d+)", r"\\times10^{\1\2}", text) + "$"
    return _text(text)


def _line(columns: Sequence[str], row: Row) -> str:
    # The braces keep a name that begins with [ or * from being read as an option.
    cells = [rf"\raggedright {{{_cell(column, row.get(column, ''))}}}" for column in columns]
    return " & ".join(cells) + r" \tabularnewline"


def paged_tables(
    title: str, caption: str, columns: Sequence[str], blocks: Sequence[Sequence[Row]]
) -> str:
    """A table to a page. The rows of a block stay together if they can."""
    widths = [_WIDTHS.get(column, _OTHER_WIDTH) for column in columns]
    shares = [width / sum(widths) * (1 - 0.012 * len(widths)) for width in widths]

    def lines_of(row: Row) -> int:
        return max(
            ceil(len(row.get(column, " ")) / (share * _LINE_CHARACTERS))
            for column, share in zip(columns, shares, strict=True)
        )

    pages: list[list[Row]] = [[]]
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
    heads = (_HEADS.get(c) or _text(c[0].upper() + c[1:]) for c in columns)
    head = " & ".join(rf"\raggedright {{{text}}}" for text in heads) + r" \tabularnewline"
    return (
        "\n\\clearpage\n".join(
            "\n".join(
                [
                    r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{2pt}",
                    rf"\caption{{{_text(f'{title} (continued).' if number else caption)}}}",
                    r"\smallskip",
                    rf"\begin{{tabular}}{{{layout}}}",
                    *(r"\hline", head, r"\hline"),
                    *(_line(columns, row) for row in rows),
                    *(r"\hline", r"\end{tabular}", r"\end{table}"),
                ]
            )
            for number, rows in enumerate(pages)
        )
        + "\n"
    )


def _rows(finding: Finding) -> list[Row]:
    remarks = [*finding.notes, *(f"caveat: {caveat}" for caveat in finding.caveats)]
    own = {"class": finding.class_label, "motif": finding.notation, "notes": "; ".join(remarks)}
    rows = [own | figure_cells(finding)]
    if form := finding.sharper:
        rows.append({"class": "– sharper", "motif": form.notation} | figure_cells(form))
    return rows


def latex_tables(run: Run, findings: Sequence[Finding], *, every_group: bool) -> str:
    """`findings` are of one verdict."""
    verdict, controls = findings[0].verdict, run.settings.controls
    hidden = sum(finding.verdict == verdict for finding in run.findings) - len(findings)
    title = in_subset(f"Motifs that {table_title(run, verdict)}", run.settings.subset)
    caption = (
        f"{title}{_MEANINGS.get(verdict, '')}. {method_sentence(run)}"
        + " A sharper form is a longer motif with a stronger effect."
        * any(f.sharper for f in findings)
        + " “Same way” counts the groups whose rates differ in that direction." * bool(controls)
        + f" Too few tunes are comparable to test {counted(len(run.confounded), 'class')} well."
        * bool(run.confounded)
        + f" {hidden} more carry a caveat and are not shown." * bool(hidden)
    )
    blocks = list(map(_rows, findings))
    columns = (
        *("class", "motif", "in class", "elsewhere", ODDS),
        "adjusted p" if run.settings.is_corrected else "p",
        *map(agreeing_column, controls),
        *["notes"] * any(rows[0]["notes"] for rows in blocks),
    )
    tables = [paged_tables(title, caption, columns, blocks)]
    for place, control in enumerate(controls):
        blocks = [
            list(
                group_rows(
                    f.controls[place],
                    {"class": f.class_label, "motif": f.notation},
                    every_group=every_group,
                )
            )
            for f in findings
        ]
        by_group = f"{title}, by {control}"
        caption = (
            f"{by_group}: the groups that have tunes in and outside the class, and with and "
            "without the motif."
        )
        tables.append(
            paged_tables(
                by_group, caption, ("class", "motif", "group", "in class", "elsewhere"), blocks
            )
        )
    return "\\clearpage\n".join(tables)
