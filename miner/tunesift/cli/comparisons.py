"""Commands that compare classes of tunes."""

from enum import StrEnum
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import (
    Cluster,
    EveryGroup,
    Format,
    Kb,
    OutputFormat,
    Position,
    Tonic,
    once,
)
from tunesift.cli.output.terminal import (
    print_records,
    progress_display,
)
from tunesift.cli.question_options import Options, with_options
from tunesift.errors import UsageError
from tunesift.model.questions.tunes import (
    FindQuestion,
    MotifQuestion,
    PortraitQuestion,
    TraitQuestion,
)

_PANEL = "Compare classes"


class FindingFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    latex = "latex"


class Order(StrEnum):
    strength = "strength"
    tunes = "tunes"


FindingsFormat = Annotated[
    FindingFormat, typer.Option("--format", case_sensitive=False, help="How to print the findings.")
]
Everything = Annotated[bool, typer.Option("--all", help="Show findings with caveats too.")]


@app.command(rich_help_panel=_PANEL)
@with_options(PortraitQuestion)
def portrait(
    kb: Kb, options: Options, cluster: Cluster = None, output: OutputFormat = Format.table
) -> None:
    """Say in a few lines what sets each class apart, and store that."""
    from tunesift.cli.output.portraits import print_portraits

    with progress_display() as progress:
        result = tunesift.portrait(kb, **options, cluster=cluster, progress=progress)
    print_portraits(result, output)


@app.command(rich_help_panel=_PANEL)
@with_options(MotifQuestion)
def mine(
    kb: Kb,
    options: Options,
    cluster: Cluster = None,
    everything: Everything = False,
    sort: Annotated[
        Order, typer.Option(case_sensitive=False, help="List by strength, or by tunes covered.")
    ] = Order.strength,
    every_group: EveryGroup = False,
    output: FindingsFormat = FindingFormat.table,
    notation: Annotated[
        bool, typer.Option("--notation", help="In LaTeX, engrave an example of each motif.")
    ] = False,
) -> None:
    """Find the motifs that each class avoids and favours, and store them."""
    from tunesift.cli.output.findings import print_findings

    if notation and output != FindingFormat.latex:
        raise UsageError("--notation goes with --format latex")
    with progress_display() as progress:
        result = tunesift.mine(kb, **options, cluster=cluster, progress=progress)
    print_findings(
        result,
        output,
        everything=everything,
        every_group=every_group,
        order=sort,
        pictures=result.latex_pictures() if notation else None,
    )


# A pattern may begin with a minus sign.
@app.command(rich_help_panel=_PANEL, context_settings={"ignore_unknown_options": True})
@with_options(FindQuestion)
def find(
    kb: Kb,
    pattern: Annotated[
        str,
        typer.Argument(
            metavar="PATTERN", help="As in [+2,+1], [+2,*,-] or 3:1,1:3, note names, or ABC."
        ),
    ],
    options: Options,
    every_group: EveryGroup = False,
    output: OutputFormat = Format.table,
) -> None:
    """Test a motif against each class, and show where it occurs."""
    from tunesift.cli.output.motif import print_motif

    print_motif(tunesift.find(kb, pattern, **options), output, every_group=every_group)


@app.command(rich_help_panel=_PANEL)
@with_options(TraitQuestion)
def traits(
    kb: Kb,
    options: Options,
    everything: Everything = False,
    every_group: EveryGroup = False,
    cluster: Cluster = None,
    output: FindingsFormat = FindingFormat.table,
) -> None:
    """Find how classes differ in range, scale, rhythm, form and more, and store that."""
    from tunesift.cli.output.trait_findings import print_traits

    with progress_display() as progress:
        result = tunesift.traits(kb, **options, cluster=cluster, progress=progress)
    print_traits(result, output, everything=everything, every_group=every_group)


@app.command(rich_help_panel=_PANEL)
def table(
    kb: Kb,
    of: Annotated[str, typer.Argument(metavar="[traits|motifs]", help="Its columns.")] = "traits",
    motif: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="As for find. Default: those of the findings."),
    ] = None,
    viewpoint: Annotated[str | None, typer.Option(metavar="V", help="That of --motif.")] = None,
    at: Position = None,
    tonic: Tonic = None,
    output: OutputFormat = Format.csv,
) -> None:
    """Print a row for each tune, with its labels and its traits or motifs, for R or Excel."""
    result = tunesift.table(
        kb, of, motif=motif, viewpoint=viewpoint, at=once("--at", at), tonic=tonic
    )
    print_records(output, result.rows, result.columns)
