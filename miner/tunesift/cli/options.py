"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tunesift.errors import UsageError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


By = Annotated[str | None, typer.Option(metavar="NAME", help="The dimension. Default: genre.")]
Kb = Annotated[Path, typer.Argument(metavar="KB", help="The knowledge base, such as kb.ttl.")]
TuneFiles = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Tune files and folders, or a knowledge base."),
]
OutputFormat = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the results.")
]
Sheet = Annotated[
    Path | None,
    typer.Option(metavar="SHEET", help="A table of labels, with a column file, path, id or title."),
]
LabelFields = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME[=FIELD]", help="Make a column or header field a dimension."),
]
Voice = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The melody's voice, by name or number. Default: the sung one, or else the highest.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="For text that is not Unicode, as in cp1250. Default: cp1252."
    ),
]
Contact = Annotated[
    str | None,
    typer.Option(metavar="EMAIL", help="How an outside service can reach you. Wikidata needs it."),
]
Licence = Annotated[
    str | None,
    typer.Option("--license", "--licence", metavar="URL|TEXT", help="Its terms of use."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to share the work with.")
]
Position = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PLACE",
        help="Only at the start, end, phrase-start, phrase-end, word-start or word-end.",
    ),
]
Tonic = Annotated[
    str | None, typer.Option(metavar="final", help="Count scale degrees from the last note.")
]
EveryGroup = Annotated[bool, typer.Option("--groups", help="List every group of each control.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail if any tune cannot be read.")]


def once(option: str, values: list[str] | None) -> str | None:
    """The value of an option that may not be repeated. Typer would keep the last, in silence."""
    if values and values[1:]:
        raise UsageError(f"{option} is given once here, not for {' and '.join(values)}")
    return values[0] if values else None


def pairs(option: str, form: str, texts: list[str] | None) -> dict[str, str]:
    """Options of the form NAME=VALUE, as a mapping."""
    parts = [text.partition("=") for text in texts or ()]
    for name, _, value in parts:
        if not (name and value):
            raise UsageError(f"{option} takes {form}; {name + _ + value!r} is not of that form")
    found = {name: value for name, _, value in parts}
    if len(found) < len(parts):
        raise UsageError(f"{option} is given twice for one name")
    return found
