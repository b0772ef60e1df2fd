"""Commands that match tunes by their melodies."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import Encoding, Format, Kb, OutputFormat, Voice
from tunesift.cli.output.terminal import print_records, progress_display, tell
from tunesift.prose.words import counted, percent
from tunesift.support.commands import command_line

_PANEL = "Match melodies"
_Top = Annotated[int, typer.Option(metavar="N", help="List this many tunes.")]


# Intervals may begin with a minus sign, and notes may be typed without quotes.
@app.command(rich_help_panel=_PANEL, context_settings={"ignore_unknown_options": True})
def search(
    kb: Kb,
    notes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NOTES|FILE]", help="ABC, kern, names or intervals; a file or recording."
        ),
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Search the tunes' words instead.")
    ] = None,
    top: _Top = 10,
    propose: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="Write which tune each recording performs, to accept."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that sheet.")] = False,
    voice: Voice = None,
    encoding: Encoding = None,
    output: OutputFormat = Format.table,
) -> None:
    """Find the tunes that hold a typed or sung fragment, in any key and with a few wrong notes."""
    notes = notes or []
    if unknown := [word for word in notes if word.startswith("--")]:
        raise typer.BadParameter(f"there is no option {unknown[0]}")
    if text is not None:  # Words may be typed without quotes too.
        _search_text(kb, " ".join([text, *notes]), top, output)
        return
    if not notes:
        raise typer.BadParameter("give some notes or a file, or words with --text")
    if propose:
        _propose(kb, notes, propose, output, force=force)
        return
    hits = tunesift.search(kb, " ".join(notes), top=top, voice=voice, encoding=encoding)
    if hits.read_as:
        tell(f"Read as: {hits.read_as}.")
    if hits.fits_as:
        tell(f"The first tune fits it as: {hits.fits_as}.")
    several = len({hit.query for hit in hits}) > 1
    records = list(map(asdict, hits))
    for record, hit in zip(records, hits, strict=True) if output == Format.table else ():
        record["bar"] = "unknown" if hit.bar is None else hit.bar
        record["matched"] = f"{len(hit.notes)} of {hit.query_size}"
        words = hit.passage.split()
        record["passage"] = " ".join([*words[:24], "…"] if len(words) > 24 else words)
        record["confidence"] = percent(min(hit.confidence or 0, 0.99))
    confidences = [hit.confidence for hit in hits if hit.confidence is not None]
    columns = ["query", "score"] if several else ["score"]
    if confidences:
        columns.append("confidence")
    print_records(output, records, (*columns, "id", "title", "bar", "matched", "passage"))
    if not hits:
        tell("No tune has any of these intervals.")
    elif confidences and max(confidences) < 0.5:
        tell("None fits well. The tune may not be in this collection, or more of it is needed.")
    elif hits[top - 1 :] and top > 1 and not several and hits[0].score == hits[-1].score:
        tell("These all fit equally well, and more may. Give more notes, or a larger --top.")


def _search_text(kb: Path, text: str, top: int, output: Format) -> None:
    hits = tunesift.search(kb, text=text, top=top)
    print_records(output, list(map(asdict, hits)), ("score", "id", "title", "bar", "passage"))
    if not hits:
        tell("No tune has these words, or any that are much like them.")
    elif hits[top - 1 :] and hits[-1].score == 1:
        tell("More tunes may have these words. A larger --top lists them.")


def _propose(kb: Path, paths: list[str], sheet: Path, output: Format, *, force: bool) -> None:
    with progress_display() as progress:
        proposals = tunesift.propose_performances(kb, paths, sheet, force=force, progress=progress)
    print_records(output, list(map(asdict, proposals)), ("file", "performs", "evidence"))
    sure = sum(bool(proposal.performs) for proposal in proposals)
    accepting = command_line(["tunesift", "add", str(kb), *paths, "--labels", str(sheet)])
    tell(f"{sheet} proposes a tune for {sure:,} of {counted(len(proposals), 'recording')}.")
    tell(f"Check its column `performs`, and then accept it: {accepting}")


@app.command(rich_help_panel=_PANEL)
def similar(
    kb: Kb,
    tune: Annotated[
        str, typer.Argument(metavar="TUNE", help="A stored tune's id or title, or a file.")
    ],
    top: _Top = 10,
    voice: Voice = None,
    encoding: Encoding = None,
    output: OutputFormat = Format.table,
) -> None:
    """List the stored melodies that are nearest to a whole tune, in any key."""
    from tunesift.model.results.families import CLOSE

    matches = tunesift.similar(kb, tune, top=top, voice=voice, encoding=encoding)
    several = len({match.query for match in matches}) > 1
    records = list(map(asdict, matches))
    for record, match in zip(records, matches, strict=True) if output == Format.table else ():
        record["chance"] = percent(min(max(match.chance, 0.001), 0.999))
    columns = ("similarity", "chance", "id", "title", "family", "labels")
    print_records(output, records, ("query", *columns) if several else columns)
    if output == Format.table:
        tell("The chance is that of any unrelated tune in this collection coming as near.")
    if all(match.chance > CLOSE for match in matches):
        tell("None is closer than chance. For a part of a tune, use `tunesift search`.")


@app.command(rich_help_panel=_PANEL)
def families(
    kb: Kb,
    tunes: Annotated[
        list[str] | None, typer.Argument(metavar="[TUNE]...", help="Keep to these tunes' families.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="NAME", help="Score them against this dimension.")
    ] = None,
    matrix: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write distances, as .csv or .nex.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file.")] = False,
    join: Annotated[bool, typer.Option("--join", help="Make the tunes' families one.")] = False,
    part: Annotated[
        bool,
        typer.Option("--part", help="Part one tune from its family, or several from each other."),
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the last --join or --part of these tunes.")
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Group the tunes into near-copies and tune families, and store those."""
    from tunesift.cli.output.families import print_families

    with progress_display() as progress:
        result = tunesift.families(
            kb,
            tunes,
            join=join,
            part=part,
            undo=undo,
            compare=compare,
            matrix=matrix,
            force=force,
            progress=progress,
        )
    print_families(result, output, is_of_some=bool(tunes))
    if matrix:
        tell(f"The distance matrix of {counted(len(result), 'tune')} is in {matrix}.")


@app.command(rich_help_panel=_PANEL)
def align(
    kb: Kb,
    tunes: Annotated[
        list[str],
        typer.Argument(metavar="TUNE...", help="Ids, titles or files. One tune: its whole family."),
    ],
    voice: Voice = None,
    encoding: Encoding = None,
    output: OutputFormat = Format.table,
) -> None:
    """Show which notes of several tunes correspond, and where a family varies."""
    from tunesift.cli.output.families import print_alignment

    print_alignment(tunesift.align(kb, tunes, voice=voice, encoding=encoding), output)
