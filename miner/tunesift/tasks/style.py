"""`style`: learning a recording's style, keeping the model up to date, and testing it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tunesift.arguments import PathLike, as_names, as_paths
from tunesift.audio.scaling import Scaling
from tunesift.audio.style import selection, svm
from tunesift.audio.style.examples import comparable, examples_of, feature_rows, usual_features
from tunesift.errors import InputError, Notice, UsageError
from tunesift.ingest.reading import read_paths
from tunesift.kb.file import storage
from tunesift.kb.results import styles
from tunesift.kb.results.sweeping import sweep
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.fields import field_name, field_texts
from tunesift.model.results.analysis import given_options
from tunesift.model.results.evaluation import Evaluation
from tunesift.progress import Progress, log, silent
from tunesift.readers.reading import ReadOptions


@dataclass(frozen=True)
class Training:
    dimension: str
    recordings: int
    classes: list[str]
    support_vectors: int
    kernel: str
    scheme: str
    cost: float
    gamma: float


@dataclass(frozen=True)
class StylePrediction:
    """`scores` sum to 1. `broader` has the summed scores of the classes above them."""

    file: str
    title: str
    label: str
    scores: dict[str, float]
    broader: dict[str, float]


@dataclass(frozen=True)
class StyleResult:
    predictions: list[StylePrediction]
    skipped: list[Notice]


def _check(kernel: str | None, scheme: str | None, seed: int) -> None:
    if kernel not in (None, *svm.KERNELS) or scheme not in (None, *svm.SCHEMES) or seed < 0:
        raise UsageError(
            f"--kernel is one of {', '.join(svm.KERNELS)}; "
            f"--scheme one of {', '.join(svm.SCHEMES)}; --seed is 0 or more"
        )


def _digest(examples: selection.Examples) -> str:
    text = repr([examples.ids.tolist(), examples.labels.tolist()])
    return hashlib.sha256(text.encode() + examples.rows.tobytes()).hexdigest()[:32]


def _names(workspace: Workspace, by: str) -> dict[str, str]:
    classes = workspace.label_dimension(by, recordings=True).classes
    return {c.iri.removeprefix(workspace.kb.base): c.label for c in classes}


def _stored(
    workspace: Workspace,
    by: str,
    model: svm.Model,
    examples: selection.Examples,
    features: Sequence[str],
    only: Sequence[str],
    options: Mapping[str, object] | None,
) -> Training:
    data = {
        "features": features,
        "only": only,
        "examples": _digest(examples),
        "model": asdict(model),
    }
    styles.write_model(
        workspace.kb, workspace.store(by), data, workspace.digest(by, recordings=True), options
    )
    sweep(workspace.kb)
    names, kernel = _names(workspace, by), model.kernel
    classes = [names[name] for name in model.classes]
    return Training(
        by,
        len(examples),
        classes,
        len(model.vectors),
        kernel.name,
        model.scheme,
        kernel.cost,
        kernel.gamma,
    )


def _model(data: Any) -> svm.Model:
    try:
        given = data["model"]
        machines = [svm.Machine(**machine) for machine in given["machines"]]
        parts = {
            "kernel": svm.Kernel(**given["kernel"]),
            "scaling": Scaling(**given["scaling"]),
        }
        return svm.Model(**given | parts | {"machines": machines})
    except (KeyError, TypeError):
        raise InputError("the style model is damaged; run `tunesift style train`") from None


def _current_examples(workspace: Workspace, by: str, data: Any) -> selection.Examples:
    """What a stored model would learn from now."""
    return examples_of(workspace, by, data["features"], data["only"], artists_apart=True)


def style_train(
    kb: PathLike,
    *,
    by: str | None = None,
    features: str = "all",
    classes: str | Iterable[str] | None = None,
    kernel: str | None = None,
    scheme: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    """Train and store a model. Settings that are not given are chosen by cross-validation."""
    _check(kernel, scheme, seed)
    options = given_options(
        style_train,
        features=features,
        classes=as_names(classes),
        kernel=kernel,
        scheme=scheme,
        seed=seed,
    )
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        names = usual_features(workspace.recordings.all(), features)
        by, only = workspace.store(by).name, as_names(classes)
        examples = examples_of(workspace, by, names, only, artists_apart=True)
        progress("Training", 0, 0)
        model = selection.train(examples, kernel=kernel, scheme=scheme, seed=seed)
        return _stored(workspace, by, model, examples, names, only, options)


def style_update(kb: PathLike, *, by: str | None = None) -> Training:
    """Bring the model up to date with added, removed and relabelled recordings, at its settings."""
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        store = workspace.store(by)
        data = styles.stored_model(opened, store)
        old = _model(data)
        examples = _current_examples(workspace, store.name, data)
        ids, labels = examples.ids.tolist(), examples.labels.tolist()
        model = svm.fit(
            ids,
            examples.rows,
            labels,
            old.kernel,
            old.scheme,
            old.scaling,
            old.machines,
            old.sharpness,
        )
        return _stored(workspace, store.name, model, examples, data["features"], data["only"], None)


def style_predict(
    kb: PathLike,
    paths: PathLike | Iterable[PathLike] = (),
    *,
    by: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> StyleResult:
    """Label audio files or a feature table; with no paths, the unlabelled stored recordings.

    The predictions are stored apart from people's labels.
    """
    files = as_paths(paths)
    readings = read_paths(
        files, ReadOptions(), strict=strict, progress=progress, tunes=False, recordings=True
    ).values()
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        store = workspace.store(by)
        data = styles.stored_model(opened, store)
        model, names = _model(data), _names(workspace, store.name)
        if not {*model.classes} <= names.keys():
            raise InputError(
                "the labels have changed since training; run `tunesift style update`", kb
            )
        if _digest(_current_examples(workspace, store.name, data)) != data["examples"]:
            log.warning(
                "Recordings or labels have changed since training; run `tunesift style update`."
            )
        dimension = workspace.label_dimension(store.name, recordings=True)
        stored = workspace.recordings.all()
        given = (
            [r for reading in readings for r in reading.recordings]
            if files
            else [r for r in stored if r.id not in dimension.members]
        )
        recordings = comparable(given, data["features"])
        if not recordings:
            raise InputError(
                "no recording has the model's features"
                if given
                else "every stored recording has a label; name files to label"
            )
        ids = {recording.features: recording.id for recording in stored}
        labels = {iri.removeprefix(opened.base): own for iri, own in store.individuals().items()}
        above = {
            c.label: [dimension.classes[n].label for n in c.ancestors] for c in dimension.classes
        }
        predictions = []
        for recording, chances in zip(
            recordings, model.chances(feature_rows(recordings, data["features"])), strict=True
        ):
            order = np.argsort(-chances).tolist()
            scores = {names[model.classes[n]]: float(chances[n]) for n in order}
            wider = {name for label in scores for name in above[label]}
            broader = {
                w: sum(score for label, score in scores.items() if w in (label, *above[label]))
                for w in sorted(wider)
            }
            predictions.append(
                StylePrediction(
                    recording.file, recording.title, next(iter(scores)), scores, broader
                )
            )
            known = recording.id or ids.get(recording.features, "")
            iri, label = workspace.recordings.iris.get(known), labels[model.classes[order[0]]]
            styles.write_prediction(
                opened, store, replace(recording, id=known), iri, label, float(chances.max())
            )
    return StyleResult(predictions, [notice for reading in readings for notice in reading.skipped])


def style_evaluate(
    kb: PathLike,
    *,
    by: str | None = None,
    features: str = "all",
    classes: str | Iterable[str] | None = None,
    kernel: str | None = None,
    scheme: str | None = None,
    split: str | None = None,
    artists_apart: bool = True,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Test on five folds, with every setting chosen inside the training folds.

    `split` names a column that gives each recording's fold, or says `test` for those to test on.
    """
    _check(kernel, scheme, seed)
    options = given_options(
        style_evaluate,
        features=features,
        classes=as_names(classes),
        kernel=kernel,
        scheme=scheme,
        split=split,
        artists_apart=artists_apart,
        seed=seed,
    )
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        workspace.withdraw_stale()
        feature_names = usual_features(workspace.recordings.all(), features)
        store = workspace.store(by)
        examples = examples_of(
            workspace, store.name, feature_names, as_names(classes), artists_apart=artists_apart
        )
        if split:
            examples, folds = _given_folds(workspace, examples, field_name(split))
        else:
            folds = selection.deal(examples, 5, seed)
        names = _names(workspace, store.name)
        in_use = [names[label] for label in np.unique(examples.labels)]
        confusion = {label: dict.fromkeys(in_use, 0) for label in in_use}
        tested = np.unique(folds[folds >= 0])
        withheld = 0
        for done, fold in enumerate(tested):
            progress("Cross-validating", done, len(tested))
            known, held = examples[folds != fold], examples[folds == fold]
            is_shared = np.isin(known.groups, held.groups)
            known, withheld = known[~is_shared], withheld + int(is_shared.sum())
            if len(set(known.labels)) < 2:
                raise InputError("a fold leaves fewer than two classes to learn from", kb)
            model = selection.train(known, kernel=kernel, scheme=scheme, seed=seed)
            for label, guess in zip(
                held.labels, model.margins(held.rows).argmax(axis=1), strict=True
            ):
                confusion[names[label]][names[model.classes[guess]]] += 1
        is_apart = artists_apart and "artist" in workspace.stores and store.name != "artist"
        method = f"Split by {split}" if split else "Five folds"
        method += f"; {len(feature_names)} features; "
        method += "artists kept apart" if is_apart else "an artist may be on both sides"
        method += f", for which {withheld} recordings left training." if withheld else "."
        evaluation = Evaluation.of(store.name, confusion, method)
        styles.write_evaluation(
            opened, store, evaluation, workspace.digest(store.name, recordings=True), options
        )
    workspace.warn_of_withdrawn()
    return replace(evaluation, folds=dict(zip(examples.ids.tolist(), folds.tolist(), strict=True)))


def _given_folds(
    workspace: Workspace, examples: selection.Examples, column: str
) -> tuple[selection.Examples, np.ndarray]:
    """Fold -1 is never tested on. Recordings with no value in the column are left out."""
    texts = [
        sum(field_texts(workspace.recordings[name], column), ()) for name in examples.ids.tolist()
    ]
    values = np.array([own[0].lower() if own else "" for own in texts])
    given = (
        np.isin(values, ["train", "training", "valid", "validation", "dev", "test"])
        if "test" in values
        else values != ""
    )
    if len(set(values[given])) < 2:
        raise InputError(
            f"the column {column!r} must give folds, or train and test", workspace.kb.path
        )
    folds = (
        (values[given] == "test") - 1
        if "test" in values
        else np.unique(values[given], return_inverse=True)[1]
    )
    return examples[given], folds
