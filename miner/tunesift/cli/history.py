"""Commands that take changes back, and that join two people's work."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import Format, Kb, OutputFormat
from tunesift.cli.output.terminal import print_records, tell
from tunesift.prose.words import counted
from tunesift.support.commands import quoted

_PANEL = "Take back, and work together"
_DISPUTE_KEYS = ("number", "id", "subject", "about", "standing", "claimed", "source")


@app.command(rich_help_panel=_PANEL)
def history(
    kb: Kb,
    forget: Annotated[
        bool, typer.Option("--forget", help="Erase the past for good, and keep the present.")
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """List every step that has changed a knowledge base."""
    steps = tunesift.history(kb, forget=forget)
    if forget:
        tell(f"The past of {kb} is erased: {counted(len(steps), 'step')}, and all that was cached.")
    elif output != Format.table:
        keys = ("step", "when", "command", "summary", "undone")
        print_records(output, list(map(asdict, steps)), keys)
    elif not steps:
        tell(f"No step of {kb} is recorded yet.")
    else:
        for step in steps:
            when = step.when[:16].replace("T", " ")
            print(f"{step.step:>3}  {when}  {step.command}{'  (undone)' if step.undone else ''}")
            print(f"     {step.summary}")


@app.command(rich_help_panel=_PANEL)
def undo(
    kb: Kb,
    step: Annotated[
        int | None,
        typer.Argument(metavar="[STEP]", help="As `history` lists them. Default: the latest."),
    ] = None,
) -> None:
    """Take back a step, with its results. An undo can be undone too."""
    undone, new = tunesift.undo(kb, step)
    tell(f"{new.summary}.")
    if new.step:
        tell(f"That step was: {undone.command}")
        tell(f"To bring it back, run: tunesift undo {quoted(str(kb))} {new.step}")


@app.command(rich_help_panel=_PANEL)
def merge(
    kb: Kb,
    other: Annotated[
        Path | None,
        typer.Argument(metavar="[OTHER]", help="The copy. Without it, disagreements are listed."),
    ] = None,
    take: Annotated[
        list[str] | None, typer.Option(metavar="N|all", help="Settle a disagreement their way.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="N|all", help="Settle a disagreement your way.")
    ] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Join a colleague's copy: tunes, labels, decisions, notes and classes."""
    result = tunesift.merge(kb, other, take=take or (), keep=keep or ())
    if result.summary or other:
        tell(f"{result.summary}." if result.summary else f"{other} has nothing that {kb} lacks.")
    if output != Format.table:
        print_records(output, list(map(asdict, result.disputes)), _DISPUTE_KEYS)
    elif result.disputes:
        for dispute in result.disputes:
            print(f"{dispute.number:>3}  {dispute}")
        command = f"tunesift merge {quoted(str(kb))}"
        tell(f"The first stands for now. Run {command} --keep N for it, or --take N for the other.")
    else:
        tell("There is no disagreement to settle.")
