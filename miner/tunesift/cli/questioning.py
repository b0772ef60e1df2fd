"""Commands that put a question about particular tunes or motifs."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tunesift
from tunesift.cli.app import Encoding, Format, Kb, OutputFormat, Strict, Voice, app
from tunesift.cli.terminal import (
    counted,
    print_heading,
    print_lines,
    print_records,
    print_table,
    progress_display,
    tell,
    tell_list,
)
from tunesift.errors import UsageError

if TYPE_CHECKING:
    from tunesift.music.scoring import Evaluation

By = Annotated[str | None, typer.Option(metavar="NAME", help="The dimension. Default: genre.")]


@app.command()
def suspects(
    kb: Kb,
    by: By = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="List this many tunes.")] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Rank tunes by the evidence against their label. No label is changed."""
    with progress_display() as progress:
        found = tunesift.suspects(kb, by=by, top=top, progress=progress)
    if output != Format.table:
        columns = ("id", "title", "label", "proposed", "score", "evidence")
        print_records(output, [suspect.as_record() for suspect in found], columns)
        return
    for rank, suspect in enumerate(found, 1):
        print_heading(
            f"{rank}. {suspect.title} ({suspect.id}): labelled {suspect.label}, "
            f"perhaps {suspect.proposed.label}; score {suspect.score:.1f}"
        )
        print_lines(suspect.evidence)
    tell(
        "A score above 0 means that another label fits better. It is a reason to look, not a proof."
        if found
        else "Every tune fits its own label best."
    )


@app.command()
def similar(
    kb: Kb,
    tune: Annotated[
        str, typer.Argument(metavar="TUNE", help="A stored tune's id or title, or a file.")
    ],
    top: Annotated[int, typer.Option(metavar="N", help="List this many tunes.")] = 10,
    voice: Voice = None,
    encoding: Encoding = None,
    output: OutputFormat = Format.table,
) -> None:
    """List the stored melodies that are nearest to a tune, in any key."""
    matches = tunesift.similar(kb, tune, top=top, voice=voice, encoding=encoding)
    several = len({match.query for match in matches}) > 1
    columns = ("query",) * several + ("similarity", "id", "title", "labels")
    print_records(output, [asdict(match) for match in matches], columns)


# A pattern may begin with a minus sign.
@app.command(context_settings={"ignore_unknown_options": True})
def find(
    kb: Kb,
    pattern: Annotated[
        str, typer.Argument(metavar="PATTERN", help="As in [+2,+1], 3:1,1:3 or 'G4 A4'.")
    ],
    viewpoint: Annotated[
        str | None,
        typer.Option(metavar="V", help="Default: interval, or duration-ratio for ratios."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A dimension. Default: genre and place."),
    ] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Show where a motif occurs, and test it against each class."""
    result = tunesift.find(kb, pattern, viewpoint=viewpoint, by=by)
    classes = [{"class": row.label, **asdict(row)} for row in result.classes]
    places = [asdict(occurrence) for occurrence in result.occurrences]
    columns = ("dimension", "class", "in_class", "class_size", "expected", "direction", "p")
    tunes = [
        {"id": tune, "title": title, "bars": sorted({occurrence.bar for occurrence in own})}
        for (tune, title), own in groupby(result.occurrences, lambda o: (o.id, o.title))
    ]
    if output == Format.table:
        print_records(output, tunes, ("id", "title", "bars"))
        print_heading(f"\n{result.viewpoint} {result.pattern}, as in {result.example}")
        print_records(output, classes, columns)
    else:
        records = [{"type": "class", **row} for row in classes]
        print_records(output, records + [{"type": "occurrence", **row} for row in places], columns)
    tell(f"{counted(len(places), 'occurrence')} in {counted(len(tunes), 'tune')}.")
    if result.left_out:
        tell(f"Left out: {counted(result.left_out, 'tune')} without what {result.viewpoint} needs.")
    tell("Each p suits one test that was planned beforehand; `mine` allows for trying many.")


@app.command()
def classify(
    kb: Kb,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="New tunes.")
    ] = None,
    by: By = None,
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Cross-validate on the stored tunes.")
    ] = False,
    metre: Annotated[bool, typer.Option(help="Use time signatures and bar lines.")] = True,
    largest: Annotated[
        int | None, typer.Option(metavar="N", help="Keep to the N largest classes.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of the folds.")] = 0,
    voice: Voice = None,
    encoding: Encoding = None,
    strict: Strict = False,
    output: OutputFormat = Format.table,
) -> None:
    """Propose labels for new tunes, with the motifs that speak for and against."""
    if evaluate == bool(paths):
        raise UsageError("name the files to classify or give --evaluate, but not both")
    with progress_display() as progress:
        if not paths:
            evaluation = tunesift.evaluate_classifier(
                kb, by=by, metre=metre, largest=largest, seed=seed, progress=progress
            )
        else:
            result = tunesift.classify(
                kb,
                paths,
                by=by,
                metre=metre,
                largest=largest,
                voice=voice,
                encoding=encoding,
                strict=strict,
                progress=progress,
            )
    if not paths:
        print_evaluation(evaluation, output)
        return
    if output != Format.table:
        print_records(output, [asdict(prediction) for prediction in result.predictions], ())
    for prediction in result.predictions if output == Format.table else ():
        scores = ", ".join(
            f"{name} {share:.0%}" for name, share in list(prediction.scores.items())[:3]
        )
        print_heading(f"{prediction.title} ({prediction.file}): {scores}")
        print_lines([f"For: {text}" for text in prediction.speaks_for])
        print_lines([f"Against: {text}" for text in prediction.speaks_against])
    tell_list("Skipped", result.skipped, everything=True)
    tell_list("Warnings", result.warnings, everything=True)


def print_evaluation(evaluation: "Evaluation", output: Format) -> None:
    if output != Format.table:
        record = asdict(evaluation)
        if output == Format.csv:
            del record["folds"]
        print_records(output, [record], ())
        return
    print_heading(evaluation.sentence)
    tell(evaluation.method)
    rows = []
    for label, guesses in evaluation.confusion.items():
        wrong = sorted((n for n in guesses if n != label and guesses[n]), key=lambda n: -guesses[n])
        taken_for = [f"{name} ({guesses[name]})" for name in wrong[:4]]
        rows.append(
            {
                "class": label,
                "tested": sum(guesses.values()),
                "right": guesses[label],
                "taken for": taken_for,
            }
        )
    print_table(("class", "tested", "right", "taken for"), rows)
