"""Commands that only read."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import (
    Encoding,
    Format,
    Kb,
    LabelFields,
    OutputFormat,
    Sheet,
    Strict,
    TuneFiles,
    Voice,
    app,
    pairs,
)
from tunesift.cli.terminal import (
    counted,
    print_heading,
    print_json,
    print_records,
    print_table,
    progress_display,
    tell,
    tell_list,
)

_OPENING_NOTES = 10
_CLASSES_SHOWN = 40


@app.command()
def notes(
    paths: TuneFiles,
    labels: Sheet = None,
    label: LabelFields = None,
    voice: Voice = None,
    encoding: Encoding = None,
    strict: Strict = False,
    output: OutputFormat = Format.table,
) -> None:
    """Show melodies and labels as they are read, without storing them."""
    from tunesift.music.examples import spelt_names

    with progress_display() as progress:
        result = tunesift.notes(
            paths,
            labels=labels,
            label=label,
            voice=voice,
            encoding=encoding,
            strict=strict,
            progress=progress,
        )
    records = result.as_records()
    for record, tune in zip(records, result.tunes, strict=True) if output == Format.table else ():
        record["notes"] = len(tune.melody)
        record["opening"] = " ".join(spelt_names(tune.melody, _OPENING_NOTES))
    print_records(output, records, ("id", "title", "labels", "metre", "key", "notes", "opening"))
    tell_list("Skipped", result.skipped, everything=True)
    tell_list("Warnings", result.warnings, everything=True)


@app.command()
def info(
    kb: Kb,
    outline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print one dimension as an outline to edit.")
    ] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Show each dimension's classes, with their counts of tunes and findings."""
    if outline is not None:
        print(tunesift.outline(kb, outline), end="")
        return
    result = tunesift.info(kb)
    records = result.as_records()
    columns = ("class", "tunes", "antipatterns", "patterns")
    if output != Format.table:
        print_records(output, records, columns)
        return
    held = ("tunes", "recordings") if result.recordings else ("tunes",)
    print_heading(f"{kb}: {_holding(result.tunes, result.recordings)}")
    for dimension, other in zip(result.dimensions, result.recording_dimensions, strict=True):
        labelled = _holding(len(dimension.members), len(other.members), "labelled ")
        print_heading(f"\n{dimension.name}: {labelled}")
        rows = [
            {**record, "class": "  " * int(str(record["depth"])) + str(record["class"])}
            for record in records
            if record["dimension"] == dimension.name
        ]
        is_mined = any(run.dimension == dimension.name for run in result.runs)
        # The small classes of a long hierarchy would push everything else off the screen.
        sizes = sorted(map(_size, rows), reverse=True)
        too_small = sizes[_CLASSES_SHOWN] if len(sizes) > _CLASSES_SHOWN else -1
        shown = [row for row in rows if _size(row) > too_small]
        print_table(("class", *held, *(columns[2:] if is_mined else ())), shown)
        if hidden := len(rows) - len(shown):
            print(f"and {hidden:,} smaller; see --outline {shlex.quote(dimension.name)}")
    if result.analyses:
        print_heading("\nAnalyses")
        print_table(
            ("analysis", "settings", "date", "results", "state"),
            [
                {"analysis": a.name, "settings": a.settings, "date": a.date, "state": a.state}
                | {"results": None if a.is_outdated else len(a.results)}
                for a in result.analyses
            ],
        )
    if any(analysis.state != "current" for analysis in result.analyses):
        print(f"`tunesift rerun {shlex.quote(str(kb))}` repeats those that are not current.")
    if result.absent:
        print(f"\nAbsent from their files: {len(result.absent):,}; the query `absent` lists them.")


def _size(record: dict[str, object]) -> int:
    return int(str(record["tunes"])) + int(str(record["recordings"]))


def _holding(tunes: int, recordings: int, kind: str = "") -> str:
    counts = {"tune": tunes, "recording": recordings}
    return " and ".join(counted(n, kind + noun) for noun, n in counts.items() if n) or "nothing"


@app.command()
def query(
    kb: Kb,
    sparql: Annotated[
        str | None,
        typer.Argument(metavar="[NAME|FILE|TEXT]", help="Leave it out to list the named queries."),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only such rows.")
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="In place of Wikidata's, in a federated query."),
    ] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Run a named query, or any SPARQL query, with inferred memberships visible."""
    if sparql is None:
        named = [
            {"name": name, "question": text} for name, text in tunesift.named_queries().items()
        ]
        print_records(output, named, ("name", "question"))
        return
    result = tunesift.query(
        kb,
        sparql,
        where=pairs("--where", "COLUMN=VALUE, as in class=Reel", where),
        endpoint=endpoint,
    )
    if output == Format.json:
        print_json(result.as_json())
    else:
        print_records(output, result.rows, result.variables)
    if output == Format.table and result.answer is None:
        tell(counted(len(result.nodes), "row"))


@app.command()
def reason(
    kb: Kb,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="When to give up.")] = 600,
    output: OutputFormat = Format.table,
) -> None:
    """Have HermiT derive every membership from the file, and compare with what `query` shows."""
    with progress_display() as progress:
        result = tunesift.reason(kb, time_limit=time_limit, progress=progress)
    print_records(output, result.as_records(), ("individual", "class", "only_in"))
    tell(
        f"HermiT derived {counted(result.memberships, 'membership')} of "
        f"{counted(result.individuals, 'individual')} in {counted(result.classes, 'class')}: "
        + (
            f"{counted(len(result.differences), 'difference')} from"
            if result.differences
            else "it agrees with"
        )
        + " what `query` shows."
    )
    if result.differences:
        raise typer.Exit(1)


@app.command()
def validate(kb: Kb, output: OutputFormat = Format.table) -> None:
    """Check the knowledge base against the SHACL shapes, and its consistency with HermiT."""
    problems = tunesift.validate(kb)
    print_records(output, [asdict(problem) for problem in problems], ("subject", "message"))
    tell(f"{kb} has {counted(len(problems), 'problem')}." if problems else f"{kb} is valid.")
    if problems:
        raise typer.Exit(1)
