"""Commands that correct a collection, and bring its analyses up to date."""

from collections import defaultdict
from dataclasses import asdict
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import Format, Kb, OutputFormat, app, pairs
from tunesift.cli.terminal import (
    counted,
    print_heading,
    print_lines,
    print_records,
    progress_display,
    tell,
    tell_list,
)


@app.command()
def label(
    kb: Kb,
    tune: Annotated[
        str, typer.Argument(metavar="TUNE", help="A tune's or recording's id or title.")
    ],
    labels: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=CLASS]...", help="As in genre=Reel, or genre=none."),
    ] = None,
    confirm: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Its label in this dimension is right.")
    ] = None,
    undo: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take back the decision in this dimension."),
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="The class is new, though like a known one.")
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Correct or confirm a tune's label, for good."""
    from tunesift.cli.added import change_sentence

    classes = defaultdict(list)
    for text in labels or ():
        for name, value in pairs("label", "NAME=CLASS, as in genre=Reel", [text]).items():
            classes[name.strip().lower()].append(value)
    changes = tunesift.label(kb, tune, classes, confirm=confirm, undo=undo, new=new)
    if output != Format.table:
        print_records(output, list(map(asdict, changes)), ())
    for change in changes:
        tell(change_sentence(change))


@app.command()
def rerun(
    kb: Kb,
    drop: Annotated[
        bool, typer.Option("--drop", help="Forget the outdated analyses instead.")
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Repeat every outdated analysis with its own settings."""
    with progress_display() as progress:
        repeated = tunesift.rerun(kb, drop=drop, progress=progress)
    if output != Format.table:
        print_records(output, list(map(asdict, repeated)), ("analysis", "settings", "came", "went"))
    for one in repeated:
        name = f"{one.analysis} {one.settings}".strip()
        if one.error:
            tell(f"Error: the {name} could not be repeated: {one.error}", style="red")
        elif drop:
            tell(f"Forgotten: {name}")
        elif output == Format.table:
            print_heading(
                f"{name}: {len(one.came):,} came, {len(one.went):,} went, {one.stayed:,} stayed"
            )
            print_lines([*(f"+ {text}" for text in one.came), *(f"- {text}" for text in one.went)])
    if not repeated:
        tell("No stored analysis is outdated.")
    if any(one.error for one in repeated):
        tell("`tunesift rerun --drop` forgets what is still outdated.")
        raise typer.Exit(1)


@app.command()
def remove(
    kb: Kb,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="As `query KB tunes` lists them.")
    ] = None,
    gone: Annotated[
        bool,
        typer.Option("--gone", help="Also those that are in no file, unless you worked on them."),
    ] = False,
) -> None:
    """Remove tunes or recordings, with everything that is said of them."""
    result = tunesift.remove(kb, ids or (), gone=gone)
    tell_list(
        "Kept, since they have your work; name them to remove them", result.spared, everything=True
    )
    tell(f"{counted(len(result.removed), 'tune')} removed. {kb} holds {result.total:,}.")
