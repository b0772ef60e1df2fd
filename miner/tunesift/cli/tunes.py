"""Commands that judge single tunes."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import app
from tunesift.cli.options import (
    By,
    Encoding,
    Format,
    Kb,
    OutputFormat,
    Strict,
    Voice,
)
from tunesift.cli.output.check import print_check
from tunesift.cli.output.terminal import (
    print_heading,
    print_lines,
    print_records,
    progress_display,
    tell,
    tell_list,
    tell_notices,
)
from tunesift.cli.question_options import Options, with_options
from tunesift.errors import UsageError
from tunesift.model.questions.tunes import SuspectQuestion

_PANEL = "Check tunes"


@app.command(rich_help_panel=_PANEL)
@with_options(SuspectQuestion)
def suspects(kb: Kb, options: Options, output: OutputFormat = Format.table) -> None:
    """Rank tunes by the evidence against their label. No label is changed."""
    from tunesift.model.results.suspects import WORTH_A_LOOK
    from tunesift.prose.accuracy import accuracy_sentence
    from tunesift.prose.words import percent

    with progress_display() as progress:
        found = tunesift.suspects(kb, **options, progress=progress)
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
        words = [f"Its words begin: {suspect.first_line}"] if suspect.first_line else []
        print_lines([*words, *suspect.evidence])
    tell(accuracy_sentence(found.accuracy))
    tell(
        "The chances allow for that accuracy. Each is a reason to look, not a proof: a tune may be "
        "rightly labelled and still be written like another class."
        if found
        else f"At that accuracy, no tune has a {WORTH_A_LOOK:.0%} chance of another label."
    )
    if found and output == Format.table:
        tell("`tunesift label KB ID NAME=CLASS` corrects a label, and `--confirm NAME` keeps it.")
    if "top" not in options:
        tell("--top N lists the N most doubtful tunes, however small the doubt.")


@app.command(rich_help_panel=_PANEL)
def motifs(
    kb: Kb,
    tune: Annotated[str, typer.Argument(metavar="TUNE", help="A stored tune's id or title.")],
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME=CLASS|all", help="Compare with this. Default: its own class."),
    ] = None,
    family: Annotated[bool, typer.Option("--family", help="Take its whole family.")] = False,
    score: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Write its score, with the marks.")
    ] = None,
    output: OutputFormat = Format.table,
) -> None:
    """Show what a tune is built from, what is rare in it, and what it lacks."""
    from tunesift.cli.output.tune_motifs import print_tune_motifs

    result = tunesift.motifs(kb, tune, against=against, family=family, score=score)
    print_tune_motifs(result, output, has_score=score is not None)


@app.command(rich_help_panel=_PANEL)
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
        from tunesift.cli.output.evaluation import print_evaluation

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
    tell_notices("Warnings", result.warnings)


@app.command(rich_help_panel=_PANEL)
def rerun(
    kb: Kb,
    drop: Annotated[
        bool, typer.Option("--drop", help="Forget the outdated analyses instead.")
    ] = False,
    check: Annotated[
        bool,
        typer.Option("--check", help="Repeat all in a copy, and compare. KB may be a deposit."),
    ] = False,
    output: OutputFormat = Format.table,
) -> None:
    """Repeat every outdated analysis with its own settings."""
    with progress_display() as progress:
        repeated = tunesift.rerun(kb, drop=drop, check=check, progress=progress)
    if check:
        print_check(repeated, output)
        raise typer.Exit(not all(one.is_same for one in repeated))
    if output != Format.table:
        print_records(output, list(map(asdict, repeated)), ("analysis", "settings", "came", "went"))
    for one in repeated:
        name = f"{one.analysis} {one.settings}".strip() + f" ({one.question})"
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
