"""Findings as LaTeX tables that need no package."""

import re
from collections.abc import Sequence

from tunesift.music.finding import ANTIPATTERN, Finding, Run
from tunesift.music.methods import method_sentence

_ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "$": r"\$", "&": r"\&", "#": r"\#",
    "%": r"\%", "_": r"\_", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "♯": r"$\sharp$",
    "♭": r"$\flat$", "×": r"$\times$", "≤": r"$\le$", "–": "--", "\n": " ", "\r": " ",
}  # fmt: skip
_ROWS_TO_A_PAGE = 24


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in text)


def _number(value: float) -> str:
    return (
        "$" + re.sub(r"e(-?)\+?0*(\d+)", r"\\times10^{\1\2}", f"{value:.2g}") + "$"
        if value
        else "$<10^{-300}$"
    )


def _row(finding: Finding, with_caveats: bool) -> str:
    motif = _text(finding.notation).replace("-", "$-$").replace(",", r",\allowbreak{}")
    cells = [
        # The braces keep a name that begins with [ or * from being read as part of the last \\.
        rf"\raggedright {{{_text(finding.class_label)}}}",
        rf"\raggedright {{{motif}}}",
        f"{finding.in_class}/{finding.class_size}",
        f"{finding.expected:.1f}",
        f"{finding.in_background}/{finding.background_size}",
        _number(finding.p),
        *[_text(", ".join(finding.caveats))] * with_caveats,
    ]
    return " & ".join(cells) + r" \\"


def latex_tables(run: Run, kind: str, findings: Sequence[Finding], *, with_caveats: bool) -> str:
    hidden = sum(finding.kind == kind for finding in run.findings) - len(findings)
    title = f"Motifs that each {run.dimension} {'avoids' if kind == ANTIPATTERN else 'favours'}"
    method = _text(method_sentence(run)).replace(
        _text(f"{run.threshold:.2g},"), _number(run.threshold) + ",", 1
    )
    left_out = f" {hidden} more failed a check for confounders and are not shown." * bool(hidden)
    heads = [
        "Class",
        "Motif",
        "In class",
        "Expected",
        "Elsewhere",
        "$p$",
        *["Caveats"] * with_caveats,
    ]
    lines = []
    for start in range(0, len(findings), _ROWS_TO_A_PAGE):
        caption = f"{_text(title)} (continued)." if start else f"{_text(title)}. {method}{left_out}"
        lines += [
            r"\begin{table}[htbp]\centering\footnotesize",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{p{{0.17\linewidth}}p{{0.19\linewidth}}rrrr{'l' * with_caveats}}}",
            r"\hline",
            " & ".join(heads) + r" \\",
            r"\hline",
            *(_row(finding, with_caveats) for finding in findings[start : start + _ROWS_TO_A_PAGE]),
            r"\hline",
            r"\end{tabular}",
            r"\end{table}",
            r"\clearpage" if start + _ROWS_TO_A_PAGE < len(findings) else "",
        ]
    return "\n".join(lines)
