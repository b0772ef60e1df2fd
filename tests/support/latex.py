"""Compiling what tunesift writes as LaTeX."""

import subprocess


def assert_compiles(latex, folder, preamble=""):
    (folder / "paper.tex").write_text(
        f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{latex}\\end{{document}}",
        "utf-8",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"],
        cwd=folder,
        capture_output=True,
        stdin=subprocess.DEVNULL,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-800:]
