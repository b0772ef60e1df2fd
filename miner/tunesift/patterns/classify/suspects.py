"""Ranking tunes by the evidence against their labels. No tune is evidence for itself."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import logsumexp

from tunesift.model.arrays import Floats, Ints, Mask
from tunesift.model.melody.lyrics import first_line
from tunesift.model.results.families import CLOSE, Relative
from tunesift.model.results.finding import Finding
from tunesift.model.results.suspects import (
    SHARED_WORDS,
    Accuracy,
    Evidence,
    Neighbour,
    RuleEvidence,
    Suspect,
    Suspects,
)
from tunesift.patterns.alignment.repertoire import Repertoire
from tunesift.patterns.classify.calibration import true_class_chances
from tunesift.patterns.classify.classifier import Model, TuneMotifs, fold_models
from tunesift.patterns.classify.motif_counts import MotifCounts
from tunesift.patterns.classify.shared_words import sharers
from tunesift.patterns.classify.targets import FOLDS, Targets, deal_folds
from tunesift.patterns.mining.sample import lacks_counterparts, numbered
from tunesift.prose.evidence import evidence_sentence
from tunesift.support.parallel import map_on_threads

_CONFIDENT = 0.9
_CHANCE_SIMILARITY = 0.4  # Hardly any close tune is less similar.
_WORDS_TO_A_MELODY = 0.25  # What equal words weigh, until the collection shows otherwise.
_SHOWN = 3
_MANY_TUNES, _FEW_FOLDS = 20_000, 4  # With so many, a model loses little by seeing fewer.
_ROUNDS, _SHRINKAGE = 12, 3  # A small group is drawn towards no effect as by so many tunes.
_RIDGE = 0.5  # Stiffer than for classifying, since some training labels are taken to be wrong.


@dataclass(frozen=True)
class Judged:
    """The tunes whose labels are judged, in the order of `targets`, with their `labels` as
    typed. `rivals` gives each tune's group in each rival."""

    dimension: str
    is_decided: Mask
    titles: Sequence[str]
    labels: Sequence[Sequence[str]]
    repertoire: Repertoire
    relatives: Mapping[str, Sequence[Relative]]
    family: Mapping[str, str]
    motifs: MotifCounts
    targets: Targets
    rivals: Sequence[Ints]
    texts: Mapping[str, str]
    word_runs: Mapping[str, Set[Hashable]]


def confident_rules(exceptions: Mapping[Finding, Sequence[int]]) -> dict[int, list[RuleEvidence]]:
    """For each tune, the negative rules that it breaks, with their figures less the tune itself."""
    rules: dict[int, list[RuleEvidence]] = defaultdict(list)
    for finding, tunes in exceptions.items():
        rule = RuleEvidence.without_one_exception(finding)
        # In a small class any motif gives a high confidence, so the motif must be rare there too.
        if rule.confidence >= _CONFIDENT and rule.rarity >= 3:
            for tune in tunes:
                rules[tune].append(rule)
    return {tune: sorted(own, key=lambda rule: -rule.rarity) for tune, own in rules.items()}


def _votes(near: Callable[[str], Iterable[tuple[str, float]]], targets: Targets) -> Floats:
    """For each tune and class, the greatest weight of a tune of that class that is `near` it."""
    votes, places = np.zeros(targets.own.shape), {t: n for n, t in enumerate(targets.tunes)}
    for tune, place in places.items():
        for other, weight in (pair for pair in near(tune) if pair[0] in places):
            np.maximum(votes[place], weight * targets.own[places[other]], out=votes[place])
    return votes


def _without_rivals(scores: Floats, collection: Judged) -> Floats:
    """A model's scores, less what each rival's groups add to them among tunes of one label.

    Otherwise a tune would be doubted for sounding like its book. Where a class all but coincides
    with a rival, that is no different from sounding like the class, and its score is left alone.
    """
    own = collection.targets.own
    labels, scores = numbered(map(bytes, own)), scores.copy()
    for groups in collection.rivals:
        told = [not lacks_counterparts(np.flatnonzero(inside), groups) for inside in own.T]
        added = np.zeros(scores.shape)
        for _ in range(_ROUNDS):
            by_label = _group_means(scores - added, labels, 0)
            added = _group_means(scores - by_label, groups, _SHRINKAGE)
        scores -= added * told
    return scores


def _group_means(values: Floats, groups: Ints, shrinkage: float) -> Floats:
    sums = np.column_stack([np.bincount(groups, column) for column in values.T])
    means: Floats = (sums / (np.bincount(groups)[:, None] + shrinkage))[groups]
    return means


def rank_suspects(
    collection: Judged, rules: Mapping[int, list[RuleEvidence]], *, top: int, seed: int
) -> Suspects:
    """The `top` likeliest mislabelled tunes. Rules are only cited: the model has their motifs."""
    targets = collection.targets
    folds = deal_folds(
        targets, collection.family, seed, _FEW_FOLDS if len(targets.tunes) > _MANY_TUNES else FOLDS
    )
    held_out = np.zeros(targets.own.shape)
    models = list(fold_models(collection.motifs, targets, folds, _RIDGE))
    for tunes, model in models:
        held_out[tunes] = model.scores[tunes]
    places = {tune: place for place, tune in enumerate(targets.tunes)}
    sharing = sharers({t: collection.word_runs[t] for t in places if t in collection.word_runs})
    by_melody = _votes(
        lambda t: ((o.id, o.similarity - _CHANCE_SIMILARITY) for o in collection.relatives[t]),
        targets,
    )
    votes = np.stack(
        [by_melody, _WORDS_TO_A_MELODY * _votes(lambda t: sharing.get(t, ()), targets)], axis=2
    )
    chances = true_class_chances(_without_rivals(held_out, collection), votes, targets, folds)
    for_others = np.where(targets.allowed, -np.inf, chances)
    for_own = np.where(targets.allowed, chances, -np.inf)
    scores = for_others.max(axis=1) - logsumexp(for_own, axis=1)
    scores[collection.is_decided] = -np.inf
    ranked = [
        t for t in np.argsort(-scores, kind="stable")[:top].tolist() if np.isfinite(scores[t])
    ]
    own_classes = targets.own[targets.trainable]
    is_right = own_classes[np.arange(len(own_classes)), held_out[targets.trainable].argmax(axis=1)]
    accuracy = Accuracy(float(is_right.mean()), float(own_classes.mean(axis=0).max()))
    suspects = Suspects([], accuracy)

    def explained(fold: tuple[Ints, Model]) -> list[tuple[int, TuneMotifs]]:
        listed = np.intersect1d(fold[0], ranked).tolist()
        return list(zip(listed, fold[1].motifs_of(listed), strict=True)) if listed else []

    motifs_of = dict(chain.from_iterable(map_on_threads(explained, models, most=4)))
    for tune in ranked:
        proposed, own = int(for_others[tune].argmax()), int(for_own[tune].argmax())
        names = targets.classes[proposed].label, targets.classes[own].label
        broken = rules.get(tune, [])[:_SHOWN]
        motifs = motifs_of[tune].speaking_for(proposed, own, _SHOWN)
        neighbours = _neighbours(collection, tune)
        cited = [rule.cited() for rule in broken] + [motif.cited(*names) for motif in motifs]
        cited += [other.cited() for other in neighbours]
        for other, share in sharing.get(targets.tunes[tune], ())[:_SHOWN]:
            labels, title = collection.labels[places[other]], collection.titles[places[other]]
            cited.append(
                Evidence(tuple(labels), SHARED_WORDS, tune=other, title=title, similarity=share)
            )
        suspects.append(
            Suspect(
                id=targets.tunes[tune],
                title=collection.titles[tune],
                dimension=collection.dimension,
                label="; ".join(collection.labels[tune]),
                compared=names[1],
                proposed=targets.classes[proposed],
                score=float(scores[tune]),
                chance=float(np.exp(chances[tune, proposed])),
                model_accuracy=accuracy.right,
                rules=tuple(broken),
                motifs=tuple(motifs),
                neighbours=neighbours,
                evidence=list(map(evidence_sentence, cited)),
                cited=tuple(cited),
                first_line=first_line(collection.texts.get(targets.tunes[tune], "")) or None,
            )
        )
    return suspects


def _neighbours(collection: Judged, tune: int) -> tuple[Neighbour, ...]:
    """The tune's nearest others, if they are close enough to be evidence."""
    ids, known = collection.targets.tunes, collection.repertoire
    nearest = known.nearest(known.rows[ids[tune]], [*ids[:tune], *ids[tune + 1 :]], _SHOWN)
    places = [(ids.index(other.id), other) for other in nearest if other.chance <= CLOSE]
    return tuple(
        Neighbour(other.id, collection.titles[n], other.similarity, tuple(collection.labels[n]))
        for n, other in places
    )
