"""Commands about recordings."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tunesift
from tunesift.cli.app import Panels, app
from tunesift.cli.options import By, Format, Kb, OutputFormat, Strict
from tunesift.cli.output.terminal import print_records, progress_display, tell, tell_list
from tunesift.prose.outliers import CATEGORIES
from tunesift.prose.words import counted

if TYPE_CHECKING:
    from tunesift.tasks.style import Training

_PANEL = "Analyse recordings"
style = typer.Typer(cls=Panels, no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    style,
    name="style",
    rich_help_panel=_PANEL,
    help="Learn, update, apply and test a model of recordings' style.",
)

Features = Annotated[str, typer.Option(metavar="all|paper", help="Which features of the audio.")]
Classes = Annotated[
    list[str] | None, typer.Option("--class", metavar="NAME", help="Keep to these classes.")
]
Kernel = Annotated[
    str | None, typer.Option(metavar="NAME", help="gaussian, linear, polynomial or sigmoid.")
]
Scheme = Annotated[
    str | None, typer.Option(metavar="NAME", help="one-against-one, one-against-rest or dag.")
]
Model = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="A pretrained encoder, such as laion/clap-htsat-fused."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="Seed of the folds.")]


def _print_training(training: "Training", output: Format) -> None:
    if output != Format.table:
        print_records(output, [asdict(training)], ())
    tell(
        f"The model knows {', '.join(training.classes)}, from "
        f"{counted(training.recordings, 'recording')} ({training.support_vectors:,} support "
        f"vectors; {training.kernel} kernel, {training.scheme})."
    )


@style.command()
def train(
    kb: Kb,
    by: By = None,
    features: Features = "all",
    classes: Classes = None,
    kernel: Kernel = None,
    scheme: Scheme = None,
    seed: Seed = 0,
    model: Model = None,
    output: OutputFormat = Format.table,
) -> None:
    """Train a model on the labelled recordings, and store it."""
    with progress_display() as progress:
        training = tunesift.style_train(
            kb,
            by=by,
            features=features,
            classes=classes,
            kernel=kernel,
            scheme=scheme,
            seed=seed,
            model=model,
            progress=progress,
        )
    _print_training(training, output)


@style.command()
def update(kb: Kb, by: By = None, model: Model = None, output: OutputFormat = Format.table) -> None:
    """Bring the model up to date with added, removed and relabelled recordings."""
    with progress_display() as progress:
        training = tunesift.style_update(kb, by=by, model=model, progress=progress)
    _print_training(training, output)


@style.command()
def predict(
    kb: Kb,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Default: the unlabelled recordings."),
    ] = None,
    by: By = None,
    strict: Strict = False,
    model: Model = None,
    output: OutputFormat = Format.table,
) -> None:
    """Label recordings. The predictions are stored apart from people's labels."""
    with progress_display() as progress:
        result = tunesift.style_predict(
            kb, paths or (), by=by, strict=strict, model=model, progress=progress
        )
    records = [asdict(prediction) for prediction in result.predictions]
    for record in records if output == Format.table else ():
        record["scores"] = [
            f"{name} {share:.0%}" for name, share in list(record["scores"].items())[:3]
        ]
    print_records(output, records, ("file", "title", "label", "scores"))
    tell_list("Skipped", result.skipped, everything=True)


@style.command()
def evaluate(
    kb: Kb,
    by: By = None,
    features: Features = "all",
    classes: Classes = None,
    kernel: Kernel = None,
    scheme: Scheme = None,
    split: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column of folds, or of train and test.")
    ] = None,
    artists_apart: Annotated[bool, typer.Option(help="Keep each artist on one side.")] = True,
    seed: Seed = 0,
    model: Model = None,
    output: OutputFormat = Format.table,
) -> None:
    """Measure how often the model is right about artists that it has not heard."""
    with progress_display() as progress:
        evaluation = tunesift.style_evaluate(
            kb,
            by=by,
            features=features,
            classes=classes,
            kernel=kernel,
            scheme=scheme,
            split=split,
            artists_apart=artists_apart,
            seed=seed,
            model=model,
            progress=progress,
        )
    from tunesift.cli.output.evaluation import print_evaluation

    print_evaluation(evaluation, output)


@app.command(rich_help_panel=_PANEL)
def outliers(
    kb: Kb,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="A dimension. Default: artist.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="default|kmeans", help="kmeans is the paper's.")
    ] = "default",
    clusters: Annotated[int, typer.Option(metavar="K", help="For kmeans: how many clusters.")] = 3,
    min_cluster: Annotated[
        int, typer.Option(metavar="N", help="For kmeans: a smaller cluster is distinct.")
    ] = 3,
    form_share: Annotated[
        float, typer.Option(metavar="C", help="For kmeans: a rarer form is non-adherent.")
    ] = 0.1,
    model: Model = None,
    output: OutputFormat = Format.table,
) -> None:
    """Find the recordings that depart from their artist's usual sound, and say why."""
    with progress_display() as progress:
        result = tunesift.outliers(
            kb,
            by=by,
            method=method,
            clusters=clusters,
            min_cluster=min_cluster,
            form_share=form_share,
            model=model,
            progress=progress,
        )
    records = [r for r in result.as_records() if r["outlier"] or output != Format.table]
    print_records(output, records, ("group", "title", "category", "score", "reasons", "resembles"))
    for category in (c for c in CATEGORIES if any(v.category == c for v in result.verdicts)):
        tell(f"“{category}”: {CATEGORIES[category]}.")
    tell_list("Too few recordings to judge", result.too_small)
    found, judged = (
        len({v.id for v in result.verdicts if getattr(v, key)}) for key in ("outlier", "judged")
    )
    tell(
        f"{counted(found, 'outlier')}; {counted(judged, 'recording')} judged by {result.dimension}."
    )
