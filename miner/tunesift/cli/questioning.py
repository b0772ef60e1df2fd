"""Commands that put a question about particular tunes or motifs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tunesift
from tunesift.cli.app import (
    Controls,
    Encoding,
    EveryGroup,
    Family,
    Format,
    Ignored,
    Kb,
    OutputFormat,
    Strict,
    Voice,
    app,
)
from tunesift.cli.terminal import (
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
    from tunesift.music.evidence import WORTH_A_LOOK
    from tunesift.music.methods import percent

    with progress_display() as progress:
        found = tunesift.suspects(kb, by=by, top=top, progress=progress)
    if output != Format.table:
        columns = ("id", "title", "label", "proposed", "score", "evidence")
        # A CSV file can be filled in and given to `add`.
        blank = {"decision": ""} if output == Format.csv else {}
        print_records(output, [suspect.as_record() | blank for suspect in found], columns)
    for rank, suspect in enumerate(found if output == Format.table else (), 1):
        print_heading(
            f"{rank}. {suspect.title} ({suspect.id}): labelled {suspect.label}, perhaps "
            f"{suspect.proposed.label}; chance {percent(suspect.chance)}, score {suspect.score:.1f}"
        )
        print_lines(suspect.evidence)
    tell(found.accuracy.sentence())
    tell(
        "The chances allow for that accuracy. Each is a reason to look, not a proof: a tune may be "
        "rightly labelled and still be written like another class."
        if found
        else f"At that accuracy, no tune has a {WORTH_A_LOOK:.0%} chance of another label."
    )
    if found and output == Format.table:
        tell("`tunesift label KB ID NAME=CLASS` corrects a label, and `--confirm NAME` keeps it.")
    if top is None:
        tell("--top N lists the N most doubtful tunes, however small the doubt.")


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
    control: Controls = None,
    family: Family = None,
    ignore: Ignored = None,
    every_group: EveryGroup = False,
    output: OutputFormat = Format.table,
) -> None:
    """Test a motif against each class, and show where it occurs."""
    from tunesift.cli.motif import print_motif

    result = tunesift.find(
        kb, pattern, viewpoint=viewpoint, by=by, control=control, family=family, ignore=ignore
    )
    print_motif(result, output, every_group=every_group)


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
