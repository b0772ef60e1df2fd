"""Commands that build and correct a collection."""

import signal
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import (
    Cluster,
    Encoding,
    Format,
    Kb,
    LabelFields,
    Licence,
    OutputFormat,
    Sheet,
    Strict,
    TuneFiles,
    Voice,
    pairs,
)
from tunesift.cli.output.terminal import (
    print_records,
    progress_display,
    tell,
    tell_list,
    tell_notices,
)
from tunesift.errors import UsageError
from tunesift.prose.words import counted
from tunesift.support.commands import quoted

_PANEL = "Build a collection"
Transcribe = Annotated[
    bool, typer.Option("--transcribe", help="Write down the melody of each recording.")
]
Tabs = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Read this tab of the workbook. Default: all visible ones."),
]


@app.command("open", rich_help_panel=_PANEL)
def open_workbench(
    kb: Annotated[
        Path, typer.Argument(metavar="[KB]", help="The knowledge base. It need not exist yet.")
    ] = Path("kb.ttl"),
    port: Annotated[int, typer.Option(metavar="N", help="Default: any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open it in the browser.")] = True,
    shortcut: Annotated[
        bool, typer.Option("--shortcut", help="Leave a file on the desktop that starts it.")
    ] = False,
) -> None:
    """Work in the browser: add files, ask questions, correct labels and export results."""

    def announce(address: str) -> None:
        tell(f"The workbench for {kb.resolve()} is at this address, which is for you alone:")
        tell(f"  {address}", style="bold")
        tell("Keep this window open while you work. Ctrl+C stops it; finished steps are saved.")

    # So that closing the window clears up too.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: sys.exit())
    with suppress(KeyboardInterrupt):
        tunesift.open_workbench(
            kb, port=port, browser=browser, shortcut=shortcut, on_ready=announce
        )


@app.command(rich_help_panel=_PANEL)
def practice(
    out: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder.")] = Path("practice"),
) -> None:
    """Write a folder of tunes and a spreadsheet, to follow the tutorial with."""
    made = tunesift.practice(out)
    tell(f"{counted(made.count, 'tune')} are in {made.tunes}, and their labels in {made.sheet}.")


@app.command(rich_help_panel=_PANEL)
def demo(
    collection: Annotated[
        str, typer.Argument(metavar="[ryans|essen]", help="Which collection.")
    ] = "ryans",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: tunesift-demo.")] = None,
    report: Annotated[bool, typer.Option(help="Also write the report.")] = True,
    output: OutputFormat = Format.table,
) -> None:
    """Add and mine a real collection that comes with tunesift."""
    from tunesift.cli.output.findings import print_finding_records
    from tunesift.cli.output.portraits import print_broadest

    with progress_display(always=True) as progress:
        result = tunesift.demo(collection, out=out, report=report, progress=progress)
    tell(f"\n{result.description} {counted(result.added.total, 'tune')}.")
    findings = [*result.mined.findings, *result.cadences.findings]
    if output == Format.table:
        print_broadest(result.portraits)
    else:
        print_finding_records(findings, output)
    sound = sum(not finding.caveats for finding in findings) + len(result.traits.findings)
    tell(f"\n{result.kb} holds every genre's portrait, and {counted(sound, 'finding')}.")
    if result.report:
        tell(f"See and hear them: open {result.report}", style="bold")
        tell(f"  {result.report.resolve().as_uri()}")
    kb = quoted(str(result.kb))
    tell("Try next:", style="bold")
    tell(f"  tunesift open {kb}")
    tell(f"  tunesift suspects {kb}")
    tell("  tunesift add my.ttl MY-FOLDER --labels MY-SHEET.csv")


@app.command(rich_help_panel=_PANEL)
def add(
    kb: Kb,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Tune files, recordings, folders, or a table of features."
        ),
    ] = None,
    labels: Sheet = None,
    tab: Tabs = None,
    key: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The sheet's column that names the tunes.")
    ] = None,
    label: LabelFields = None,
    taxonomy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="A dimension's hierarchy: outline, OWL or SKOS."),
    ] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="NEW=OLD", help="Say that a new tune is an earlier one, changed."),
    ] = None,
    restore: Annotated[
        list[str] | None,
        typer.Option(metavar="ID|all", help="Bring back a tune of these files that you removed."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="IRI", help="What a new knowledge base's IRIs begin with.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The collection's name.")
    ] = None,
    licence: Licence = None,
    transcribe: Transcribe = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(
            metavar="0..1", help="Keep transcriptions from this confidence. Default: 0.5."
        ),
    ] = None,
    voice: Voice = None,
    encoding: Encoding = None,
    strict: Strict = False,
    cluster: Cluster = None,
    output: OutputFormat = Format.table,
) -> None:
    """Add tunes, recordings, labels and taxonomies to a knowledge base, creating it if need be."""
    from tunesift.cli.output.added import tell_added

    with progress_display() as progress:
        result = tunesift.add(
            kb,
            paths or (),
            labels=labels,
            tab=tab,
            key=key,
            label=label,
            taxonomy=pairs("--taxonomy", "NAME=FILE, as in genre=genres.txt", taxonomy),
            same=pairs("--same", "NEW=OLD, with two ids", same),
            restore=restore or (),
            base=base,
            title=title,
            license=licence,
            transcribe=transcribe,
            min_confidence=min_confidence,
            voice=voice,
            encoding=encoding,
            strict=strict,
            cluster=cluster,
            progress=progress,
        )
    tell_added(result, kb)
    if output != Format.table:
        print_records(output, [asdict(result)], ())


_OPENING_NOTES = 10


@app.command(rich_help_panel=_PANEL)
def notes(
    paths: TuneFiles,
    tune: Annotated[
        list[str] | None, typer.Option(metavar="ID|TITLE", help="Show only this tune.")
    ] = None,
    labels: Sheet = None,
    tab: Tabs = None,
    label: LabelFields = None,
    transcribe: Transcribe = False,
    voice: Voice = None,
    encoding: Encoding = None,
    strict: Strict = False,
    output: OutputFormat = Format.table,
) -> None:
    """Show melodies and labels as they are read from files, or as a knowledge base holds them."""
    from tunesift.model.melody.examples import spelt_names

    with progress_display() as progress:
        result = tunesift.notes(
            paths,
            tune=tune or None,
            labels=labels,
            tab=tab,
            label=label,
            transcribe=transcribe,
            voice=voice,
            encoding=encoding,
            strict=strict,
            progress=progress,
        )
    records = result.as_records()
    for record, own in zip(records, result.tunes, strict=True) if output == Format.table else ():
        record["notes"], record["phrases"] = len(own.melody), len(own.melody.phrases)
        record["bars"] = own.melody.bars_from
        record["opening"] = " ".join(spelt_names(own.melody, _OPENING_NOTES))
    tonic = ["tonic"] if any(own.melody.given_tonic is not None for own in result.tunes) else []
    columns = ["id", "title", "labels", "metre", "key", *tonic, "notes", "phrases", "opening"]
    if any(own.melody.bars_from != "file" for own in result.tunes):
        columns.append("bars")
    if any(own.heard for own in result.tunes):
        columns.append("confidence")
    print_records(output, records, columns)
    tell_list("Skipped", result.skipped, everything=True)
    tell_notices("Warnings", result.warnings)


@app.command(rich_help_panel=_PANEL)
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
    classes = defaultdict(list)
    for text in labels or ():
        for name, value in pairs("label", "NAME=CLASS, as in genre=Reel", [text]).items():
            classes[name.strip().lower()].append(value)
    changes = tunesift.label(kb, tune, classes, confirm=confirm, undo=undo, new=new)
    if output != Format.table:
        print_records(output, list(map(asdict, changes)), ())
    for change in changes:
        tell(str(change))


@app.command(rich_help_panel=_PANEL)
def remove(
    kb: Kb,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="As `query KB tunes` lists them.")
    ] = None,
    gone: Annotated[
        bool,
        typer.Option("--gone", help="Also those that are in no file, unless you worked on them."),
    ] = False,
    dimension: Annotated[
        str | None, typer.Option(metavar="NAME", help="A dimension that you made, with its labels.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take back all that this sheet said.")
    ] = None,
    question: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Forget a question that `info` lists.")
    ] = None,
) -> None:
    """Remove tunes or recordings, with all that is said of them; a dimension, sheet or answer."""
    result = tunesift.remove(
        kb, ids or (), gone=gone, dimension=dimension, sheet=sheet, question=question
    )
    for forgotten in question or ():
        tell(f"The question {forgotten} is forgotten, with its answer.")
    if sheet:
        count = len({*result.updated, *result.removed} - {*(ids or ())})
        tell(f"What {sheet} said of {counted(count, 'item')} is taken back.")
    if dimension:
        tell(f"The dimension {dimension} is removed.")
    if not (ids or gone or result.removed or result.spared):
        return
    unnamed = result.removed if gone or result.removed[len(ids or ()) :] else ()
    tell_list("Removed", unnamed, everything=True)
    tell_list(
        "Kept, since they have your work; name them to remove them", result.spared, everything=True
    )
    tell(f"{len(result.removed):,} removed. {kb} holds {result.total:,}.")
    if result.removed:
        tell(f"To take this back, run: tunesift undo {quoted(str(kb))}")


@app.command(rich_help_panel=_PANEL)
def info(
    kb: Kb,
    outline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print one dimension as an outline to edit.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Give it twice to cross-tabulate two dimensions."),
    ] = None,
    columns: Annotated[
        bool, typer.Option("--columns", help="List what could be made a dimension.")
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Show each dimension's classes, with their counts of tunes and findings."""
    if columns:
        heads = ("name", "filled", "values", "commonest", "dimension")
        print_records(output, list(map(asdict, tunesift.columns(kb))), heads)
        return
    if outline is not None:
        print(tunesift.outline(kb, outline), end="")
        return
    from tunesift.cli.output.contents import print_contents, print_cross_table

    if not by:
        print_contents(tunesift.info(kb), kb, output)
    elif len(by) == 2:
        print_cross_table(tunesift.cross_table(kb, *by), output)
    else:
        raise UsageError("a cross-table takes two dimensions, as in --by genre --by place")
