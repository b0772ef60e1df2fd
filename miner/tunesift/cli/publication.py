"""Commands that show the knowledge base to others."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import Contact, Format, Kb, Licence, OutputFormat
from tunesift.cli.output.terminal import print_records, progress_display, tell, tell_list
from tunesift.model.transcription import ID_ENDING
from tunesift.prose.words import counted
from tunesift.support.commands import command_line, quoted

_PANEL = "Publish"
_LINK_COLUMNS = ("id", "name", "status", "match", "doubt")
Review = Annotated[Path | None, typer.Option(metavar="SHEET", help="Where doubtful matches go.")]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME|ids|lyrics|all",
        help="Also publish this dimension, column or header field; file names' words; or lyrics.",
    ),
]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="The collection's. Remembered.")]
Author = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Once for each. Remembered.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace OUT, whatever it holds.")]


def _asked_once(kb: Path, **given: Any) -> dict[str, Any]:
    """These options, with any that a user at a terminal gives while no author is known."""
    from tunesift.ingest.description import stored_description

    if not (sys.stdin.isatty() and sys.stderr.isatty()) or given["author"]:
        return given
    stored = stored_description(kb)
    lacking = {
        "title": not stored.title and "The collection's title",
        "author": "Its authors, with semicolons between them",
        "license": not stored.licence and "Its licence, as an address or in words",
    }
    for name in () if stored.authors else given:
        if lacking[name] and not given[name]:
            text = f"{lacking[name]} (Enter for none)"
            given[name] = typer.prompt(text, "", show_default=False, err=True) or None
    return given


@app.command(rich_help_panel=_PANEL)
def paper(
    kb: Kb,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Ends in .docx or .tex.")],
    question: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="As `info` lists it. Default: portraits.")
    ] = None,
    finding: Annotated[
        list[str] | None, typer.Option(metavar="CONCEPT", help="One finding, by its concept.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="Default: the twelve broadest."),
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", help="Findings of each kind for each class.")
    ] = 5,
    title: Title = None,
    author: Author = None,
    keep: Keep = None,
    force: Force = False,
) -> None:
    """Write a paper in Word or LaTeX, with tables, notation, figures and a methods section."""
    from tunesift.manuscript.parts import figures_folder

    about = _asked_once(kb, title=title, author=author)
    with progress_display() as progress:
        tunesift.paper(
            kb,
            out,
            question=question,
            finding=finding,
            classes=classes,
            top=top,
            keep=keep,
            force=force,
            progress=progress,
            **about,
        )
    folder = figures_folder(out)
    tell(
        f"Wrote {out}."
        + f" Its pictures are in {folder} too, as SVG, PDF and PNG." * folder.exists()
    )


@app.command(rich_help_panel=_PANEL)
def report(
    kb: Kb,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    keep: Keep = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a report although results are withdrawn.")
    ] = False,
) -> None:
    """Write a site with the findings in notation. It opens from disk, with no network."""
    with progress_display() as progress:
        page = tunesift.report(kb, out=out, keep=keep, force=force, progress=progress)
    tell(f"Open {page} in a browser: {page.resolve().as_uri()}")


@app.command(rich_help_panel=_PANEL)
def serve(
    kb: Kb,
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")] = 8000,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For one query.")] = 30,
) -> None:
    """Serve the report, a query page and a read-only SPARQL endpoint, on this computer only."""

    def announce(address: str) -> None:
        tell(f"Pages at {address} and SPARQL at {address}sparql. Ctrl+C stops the server.")

    tunesift.serve(kb, port=port, time_limit=time_limit, on_ready=announce)


@app.command(rich_help_panel=_PANEL)
def scores(
    kb: Kb,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A folder, or a .musicxml or .mid file.")
    ],
    tune: Annotated[
        list[str] | None,
        typer.Option(metavar="ID|TITLE", help="Default: every machine transcription."),
    ] = None,
    midi: Annotated[bool, typer.Option("--midi", help="Write MIDI into the folder.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write tunes as MusicXML or MIDI, for instance to correct a machine's transcription."""
    with progress_display() as progress:
        files = tunesift.scores(kb, out, tune=tune, midi=midi, force=force, progress=progress)
    kept = [own.file for own in files if own.outcome == "kept"]
    tell_list("Kept, since they may hold your corrections; --force replaces them", kept)
    tell(f"{counted(len(files) - len(kept), 'score')} written to {out}.")
    if any(own.id.endswith(ID_ENDING) for own in files):
        adding = command_line(["tunesift", "add", str(kb), str(out)])
        tell(f"A transcription that you correct takes the place of the machine's: {adding}")


@app.command(rich_help_panel=_PANEL)
def export(
    kb: Kb,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="Ends in .ttl, .rdf, .owl, .nt, .jsonld or .zip.")
    ],
    inferred: Annotated[bool, typer.Option("--inferred", help="Add what `query` infers.")] = False,
    notes: Annotated[
        bool, typer.Option("--notes", help="Add every note, phrase and occurrence of a motif.")
    ] = False,
    base: Annotated[
        str | None, typer.Option(metavar="IRI", help="Publish under this base IRI.")
    ] = None,
    title: Title = None,
    author: Author = None,
    licence: Licence = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="Only this class's tunes and findings."),
    ] = None,
    findings: Annotated[
        list[str] | None,
        typer.Option("--finding", metavar="CONCEPT", help="Only this finding and its tunes."),
    ] = None,
    keep: Keep = None,
    force: Force = False,
) -> None:
    """Write what is meant to be published: as RDF, or as a deposit (.zip) for a repository."""
    about = _asked_once(kb, title=title, author=author, license=licence)
    with progress_display() as progress:
        tunesift.export(
            kb,
            out,
            inferred=inferred,
            notes=notes,
            base=base,
            classes=classes,
            findings=findings,
            keep=keep,
            force=force,
            progress=progress,
            **about,
        )
    tell(f"Wrote {out}.")
    if out.suffix.lower() == ".zip":
        tell(f"To check it as a referee would: tunesift rerun {quoted(str(out))} --check")


@app.command(rich_help_panel=_PANEL)
def links(
    kb: Kb,
    item: Annotated[str | None, typer.Argument(metavar="[ID", help="As it is listed.")] = None,
    match: Annotated[str, typer.Argument(metavar="MATCH", help="The record's address.")] = "",
    decision: Annotated[str, typer.Argument(metavar="yes|no|undo]", help="Your decision.")] = "",
    review: Review = None,
    output: OutputFormat = Format.table,
) -> None:
    """List the stored and the doubtful links; or accept one, reject it, or take that back."""
    if item:
        found = [tunesift.decide_link(kb, item, match, decision.lower(), review=review)]
    elif not (found := tunesift.links(kb, review=review)):
        tell("No link is stored or in doubt. `tunesift link` looks for some.")
    print_records(output, list(map(asdict, found)), _LINK_COLUMNS)


@app.command(rich_help_panel=_PANEL)
def link(
    kb: Kb,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="A SPARQL endpoint. Default: the profile's.")
    ] = None,
    graph: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An RDF file, in place of an endpoint.")
    ] = None,
    accept: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="Store the decisions on a review sheet.")
    ] = None,
    profile: Annotated[
        str, typer.Option(metavar="wikidata|skos|FILE", help="Where and how to ask.")
    ] = "wikidata",
    only: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="genre, place, artist or tune.")
    ] = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="That of your labels, as in de.")
    ] = None,
    review: Review = None,
    contact: Contact = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For one request.")] = 65,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ignore the cached answers.")] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Tie labels and tunes to outside records. This sends their names to the endpoint."""
    with progress_display() as progress:
        result = (
            tunesift.accept_links(kb, accept)
            if accept
            else tunesift.link(
                kb,
                endpoint=endpoint,
                graph=graph,
                profile=profile,
                only=only,
                language=language,
                review=review,
                contact=contact,
                time_limit=time_limit,
                refresh=refresh,
                progress=progress,
            )
        )
    print_records(output, list(map(asdict, result.links)), _LINK_COLUMNS)
    statuses = Counter(found.status for found in result.links)
    tell(
        ", ".join(counted(n, f"{status} link") for status, n in statuses.items()) or "Nothing new."
    )
    if result.review:
        command = command_line(["tunesift", "link", str(kb), "--accept", str(result.review)])
        tell(f"Write yes or no in the first column of {result.review}, then run `{command}`.")
