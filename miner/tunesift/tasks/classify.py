"""`classify`: labels for new tunes, and how often such labels are right."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tunesift.errors import Notice, UsageError
from tunesift.ingest.source_checks import checked_collection
from tunesift.model.arrays import Ints
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.corpus import Corpus
from tunesift.model.melody.traits import TRAITS, Trait
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.evaluation import Evaluation
from tunesift.model.tune import Tune
from tunesift.patterns.classify.classifier import (
    fit_each,
    fold_models,
    learnt_from,
    probabilities,
    sharpness,
)
from tunesift.patterns.classify.motif_counts import count_motifs
from tunesift.patterns.classify.targets import FOLDS, Targets, choose_targets, deal_folds
from tunesift.patterns.classify.trait_features import classifier_traits, trait_corpus
from tunesift.patterns.kinship import families_of
from tunesift.prose.evidence import evidence_sentence
from tunesift.support.arguments import Music, PathLike
from tunesift.support.progress import Progress, silent
from tunesift.support.tables import dataframe_of
from tunesift.tasks.notes import notes

_MOTIFS_SHOWN = 3


@dataclass(frozen=True)
class Prediction:
    """A new tune's proposed label. `speaks_against` are its motifs that favour the next class."""

    file: str
    title: str
    label: str
    scores: dict[str, float]
    speaks_for: list[str]
    speaks_against: list[str]


@dataclass(frozen=True)
class ClassifyResult:
    predictions: list[Prediction]
    skipped: list[Notice]
    warnings: list[Notice]

    def to_dataframe(self) -> Any:
        return dataframe_of(Prediction, self.predictions)


def _prepared(
    kb: PathLike, by: str | None, largest: int | None, seed: int
) -> tuple[str, TuneCollection, Targets, Ints]:
    if (largest is not None and largest < 2) or seed < 0:
        raise UsageError("--largest is 2 or more, and --seed is 0 or more")
    collection = checked_collection(kb)
    name = collection.dimension_name(by)
    targets = choose_targets(collection.label_dimension(name), largest=largest)
    family = families_of(collection).family
    return name, collection, targets, deal_folds(targets, family, seed)


def classify(
    kb: PathLike,
    paths: Music | Iterable[Music],
    *,
    by: str | None = None,
    metre: bool = True,
    largest: int | None = None,
    voice: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> ClassifyResult:
    """Propose a label for each tune in `paths`, learnt from the tunes in `kb`. Nothing is stored.

    `paths` are files, folders and music21 streams, or another knowledge base.
    `metre=False` ignores time signatures and bar lines. `largest` keeps to that many classes.
    """
    read = notes(paths, voice=voice, encoding=encoding, strict=strict, progress=progress)
    progress("Learning from the stored tunes", 0, 0)
    dimension, collection, targets, folds = _prepared(kb, by, largest, 0)
    # A model must not expect what a tune's file cannot give, such as a key.
    groups: dict[tuple[tuple[str, ...], ...], list[int]] = {}
    longest, ridge = learnt_from(collection, dimension, metre=metre)
    for place, tune in enumerate(read.tunes):
        usable = (name for name in longest if _has(tune, name))
        traits = (n for n in classifier_traits(metre=metre) if _has_trait(tune, TRAITS[n]))
        groups.setdefault((tuple(usable), tuple(traits)), []).append(place)
    predictions: dict[int, Prediction] = {}
    for (names, measured), places in groups.items():
        new = [read.tunes[place] for place in places]
        found = _predicted(
            collection,
            targets,
            folds,
            {name: longest[name] for name in names},
            measured,
            new,
            ridge,
        )
        predictions.update(zip(places, found, strict=True))
    return ClassifyResult(
        [predictions[p] for p in sorted(predictions)], read.skipped, read.warnings
    )


def _has(tune: Tune, name: str) -> bool:
    viewpoint = viewpoint_named(name)
    # MIDI does not mark an upbeat, so its bar lines cannot be trusted.
    if "metric-position" in name and not tune.melody.steps:
        return False
    return not viewpoint.needs or viewpoint.features(tune.melody) is not None


def _has_trait(tune: Tune, trait: Trait) -> bool:
    return (
        not (trait.reads_metre and not tune.melody.steps) and trait.value(tune.melody) is not None
    )


def _predicted(
    collection: TuneCollection,
    targets: Targets,
    folds: Ints,
    longest: dict[str, int],
    traits: Iterable[str],
    new: list[Tune],
    ridge: float,
) -> list[Prediction]:
    def corpus_in(view: Viewpoint) -> Corpus:
        stored = collection.features(view).corpus_of(targets.tunes)
        return stored.followed_by(Corpus.of([view.features(tune.melody) or () for tune in new]))

    melodies = [tune.melody for tune in new]
    motifs = count_motifs(
        corpus_in, longest, trait_corpus(collection.traits(), targets.tunes, traits, melodies)
    )
    known = targets.trainable
    is_held = folds[known] < FOLDS // 4
    trial, model = fit_each(motifs, targets, [known[~is_held], known], ridge)
    factor = sharpness(trial.scores[known[is_held]], targets.own[known[is_held]])
    rows = np.arange(len(new)) + len(targets.tunes)
    names = [tune_class.label for tune_class in targets.classes]
    predictions = []
    for tune, own, shares in zip(
        new, model.motifs_of(rows.tolist()), probabilities(model.scores[rows], factor), strict=True
    ):
        order = np.argsort(-shares, kind="stable").tolist()
        speaks_for, speaks_against = (
            [
                evidence_sentence(m.cited(names[a], names[b]))
                for m in own.speaking_for(a, b, _MOTIFS_SHOWN)
            ]
            for a, b in (order[:2], order[1::-1])
        )
        scores = {names[number]: float(shares[number]) for number in order}
        predictions.append(
            Prediction(tune.file, tune.title, names[order[0]], scores, speaks_for, speaks_against)
        )
    return predictions


def evaluate_classifier(
    kb: PathLike,
    *,
    by: str | None = None,
    metre: bool = True,
    largest: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Ten-fold cross-validation of `classify`, with each tune family kept in one fold."""
    name, collection, targets, folds = _prepared(kb, by, largest, seed)
    progress("Counting motifs", 0, 0)
    longest, ridge = learnt_from(collection, name, metre=metre)
    motifs = count_motifs(
        lambda view: collection.features(view).corpus_of(targets.tunes),
        longest,
        trait_corpus(collection.traits(), targets.tunes, classifier_traits(metre=metre)),
    )
    guesses = np.zeros(len(folds), np.int64)
    for done, (tunes, model) in enumerate(fold_models(motifs, targets, folds, ridge), 1):
        guesses[tunes] = model.scores[tunes].argmax(axis=1)
        progress("Cross-validating", done, FOLDS)
    known = targets.trainable
    own, guesses = targets.own[known], guesses[known]
    is_right = own[np.arange(len(known)), guesses]
    names = [tune_class.label for tune_class in targets.classes]
    confusion = {label: dict.fromkeys(names, 0) for label in names}
    for label, guess in zip(np.where(is_right, guesses, own.argmax(axis=1)), guesses, strict=True):
        confusion[names[label]][names[guess]] += 1
    evaluation = Evaluation.of(name, confusion, "Ten folds; the tunes of a family share one.")
    return replace(
        evaluation,
        baseline=float(own.mean(axis=0).max()),
        folds={targets.tunes[tune]: int(folds[tune]) for tune in known},
    )
