"""Commands that change a knowledge base."""

import shlex
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import (
    Cluster,
    Controls,
    Encoding,
    EveryGroup,
    Family,
    Format,
    Ignored,
    Kb,
    LabelFields,
    Licence,
    OutputFormat,
    Sheet,
    Strict,
    Voice,
    app,
    pairs,
)
from tunesift.cli.terminal import counted, print_records, progress_display, tell


class Kind(StrEnum):
    antipattern = "antipattern"
    pattern = "pattern"
    both = "both"


class FindingFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    latex = "latex"


class Correction(StrEnum):
    permutation = "permutation"
    none = "none"


@app.command()
def demo(
    collection: Annotated[
        str, typer.Argument(metavar="[ryans|essen]", help="Which collection.")
    ] = "ryans",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: tunesift-demo.")] = None,
    report: Annotated[bool, typer.Option(help="Also write the report.")] = True,
    output: OutputFormat = Format.table,
) -> None:
    """Add and mine a real collection that comes with tunesift."""
    from tunesift.cli.findings import print_findings

    with progress_display(always=True) as progress:
        result = tunesift.demo(collection, out=out, report=report, progress=progress)
    tell(f"\n{result.description} {counted(result.added.total, 'tune')}.")
    print_findings(result.mined.runs, output, everything=False, strongest=4)
    if result.report:
        tell(f"\nSee and hear the findings: open {result.report}", style="bold")
        tell(f"  {result.report.resolve().as_uri()}")
    kb = shlex.quote(str(result.kb))
    tell(f"\nEverything is stored in {result.kb}, which opens in Protégé. Try next:", style="bold")
    tell(f"  tunesift info {kb}")
    tell(f"  tunesift query {kb} negative-rules")
    tell(f"  tunesift suspects {kb}")
    tell(f"  tunesift mine {kb} --viewpoint scale-degree")
    tell("  tunesift add my.ttl MY-FOLDER --labels MY-SHEET.csv")


@app.command()
def add(
    kb: Kb,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Tune files, recordings, folders, or a table of features."
        ),
    ] = None,
    labels: Sheet = None,
    label: LabelFields = None,
    taxonomy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="A dimension's hierarchy: outline, OWL or SKOS."),
    ] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="NEW=OLD", help="Say that a new tune is an earlier one, changed."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="IRI", help="What a new knowledge base's IRIs begin with.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The collection's name.")
    ] = None,
    licence: Licence = None,
    voice: Voice = None,
    encoding: Encoding = None,
    strict: Strict = False,
    cluster: Cluster = None,
    output: OutputFormat = Format.table,
) -> None:
    """Add tunes, recordings, labels and taxonomies to a knowledge base, creating it if need be."""
    from tunesift.cli.added import tell_added

    with progress_display() as progress:
        result = tunesift.add(
            kb,
            paths or (),
            labels=labels,
            label=label,
            taxonomy=pairs("--taxonomy", "NAME=FILE, as in genre=genres.txt", taxonomy),
            same=pairs("--same", "NEW=OLD, with two ids", same),
            base=base,
            title=title,
            license=licence,
            voice=voice,
            encoding=encoding,
            strict=strict,
            cluster=cluster,
            progress=progress,
        )
    tell_added(result, kb)
    if output != Format.table:
        print_records(output, [asdict(result)], ())


@app.command()
def mine(
    kb: Kb,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A dimension. Default: genre and place."),
    ] = None,
    viewpoint: Annotated[
        list[str] | None,
        typer.Option(metavar="V", help="Feature to mine. Default: interval and duration-ratio."),
    ] = None,
    kind: Annotated[Kind, typer.Option(case_sensitive=False, help="What to look for.")] = Kind.both,
    correction: Annotated[
        Correction, typer.Option(case_sensitive=False, help="How to allow for the many tests.")
    ] = Correction.permutation,
    alpha: Annotated[
        float | None,
        typer.Option(
            metavar="A", help="Chance of any false finding. Default: 0.05; uncorrected, 0.01."
        ),
    ] = None,
    max_length: Annotated[int, typer.Option(metavar="L", help="Most features in a motif.")] = 16,
    control: Controls = None,
    family: Family = None,
    ignore: Ignored = None,
    permutations: Annotated[int, typer.Option(metavar="N", help="Shuffles of the labels.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of the shuffles.")] = 0,
    cluster: Cluster = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show findings with caveats too.")
    ] = False,
    every_group: EveryGroup = False,
    output: Annotated[
        FindingFormat,
        typer.Option("--format", case_sensitive=False, help="How to print the findings."),
    ] = FindingFormat.table,
) -> None:
    """Find the motifs that each class avoids and favours, and store them."""
    from tunesift.cli.findings import print_findings

    with progress_display() as progress:
        result = tunesift.mine(
            kb,
            by=by,
            viewpoint=viewpoint,
            kind=kind.value,
            correction=correction.value,
            alpha=alpha,
            max_length=max_length,
            control=control,
            family=family,
            ignore=ignore,
            permutations=permutations,
            seed=seed,
            cluster=cluster,
            progress=progress,
        )
    print_findings(result.runs, output, everything=everything, every_group=every_group)
