"""Ranking tunes by the evidence against their labels. No tune is evidence for itself."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from tunesift.music.evidence import Neighbour, RuleEvidence, Suspect
from tunesift.music.finding import Finding
from tunesift.music.tune import Tune
from tunesift.patterns.classifier import fold_models
from tunesift.patterns.motif_counts import MotifCounts
from tunesift.patterns.similarity import Resemblances, nearest, resemblances, similarities
from tunesift.patterns.tails import Floats
from tunesift.patterns.targets import Targets, deal_folds

_CONFIDENT = 0.9
_CHANCE_SIMILARITY = 0.5  # Unrelated tunes seldom come closer than this.
_NEIGHBOUR_WEIGHT = 4.0
_RULE_WEIGHT = 0.25
_SHOWN = 3
_RIDGE = 0.5  # Stiffer than for classifying, since some training labels are taken to be wrong.
_WRONG_SHARE = 0.1
_PULL_TO_PLAIN = 0.03


@dataclass(frozen=True)
class Collection:
    """The tunes of `targets`, in its order. `labels` are their names as a user would give them."""

    tunes: Sequence[Tune]
    labels: Sequence[Sequence[str]]
    texts: Sequence[str]
    motifs: MotifCounts
    targets: Targets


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


def _neighbour_votes(close: Resemblances, targets: Targets) -> Floats:
    """For each tune and class, how far the closest other tune of that class is beyond chance."""
    votes = np.zeros(targets.own.shape)
    excess = np.maximum(close.similarity - _CHANCE_SIMILARITY, 0)[:, None]
    for tunes, others in ((close.first, close.second), (close.second, close.first)):
        np.maximum.at(votes, tunes, excess * targets.own[others])
    return votes


def _beliefs(held_out: Floats, targets: Targets) -> Floats:
    """Log odds of each tune's true class, by a logistic model that expects some wrong labels.

    It learns which classes are easily confused: the same lead in score is overwhelming between
    a jig and a reel, and ordinary between a reel and a hornpipe.
    """
    count = len(targets.classes)
    inputs = np.column_stack([held_out, np.ones(len(held_out))])
    known, own = inputs[targets.trainable], targets.own[targets.trainable]
    by_chance = own @ own.mean(axis=0)[:, None] / own.sum(axis=1).mean()
    plain = 4 * np.eye(count + 1, count)

    def cost(flat: Floats) -> tuple[float, Floats]:
        away = flat.reshape(plain.shape) - plain
        shares = softmax(known @ (plain + away), axis=1)
        right = (shares * own).sum(axis=1, keepdims=True)
        observed = (1 - _WRONG_SHARE) * right + _WRONG_SHARE * by_chance
        slope = known.T @ ((1 - _WRONG_SHARE) * shares * (own - right) / observed)
        total = _PULL_TO_PLAIN * (away**2).sum() / 2 - np.log(observed).sum()
        return total, (_PULL_TO_PLAIN * away - slope).ravel()

    best = minimize(cost, plain.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    beliefs: Floats = inputs @ best.reshape(plain.shape)
    return beliefs


def rank_suspects(
    collection: Collection, rules: Mapping[int, list[RuleEvidence]], *, top: int, seed: int
) -> list[Suspect]:
    """The score is the log of the odds for the proposed label against the tune's own."""
    targets = collection.targets
    close = resemblances(collection.texts)
    folds = list(
        fold_models(collection.motifs, targets, deal_folds(targets, close.family, seed), _RIDGE)
    )
    held_out = np.zeros(targets.own.shape)
    model_of = {}
    for tunes, model in folds:
        held_out[tunes] = model.scores(tunes)
        model_of.update(dict.fromkeys(tunes.tolist(), model))
    belief = _beliefs(held_out, targets)
    belief += _NEIGHBOUR_WEIGHT * _neighbour_votes(close, targets)
    for_others = np.where(targets.allowed, -np.inf, belief)
    # A rare label is seldom given by mistake, so having it counts in its favour.
    sizes = targets.own.sum(axis=0)
    for_own = np.where(targets.allowed, belief + np.log(sizes.max() / sizes), -np.inf)
    scores = for_others.max(axis=1) - for_own.max(axis=1)
    for tune, broken in rules.items():
        scores[tune] += _RULE_WEIGHT * np.log(broken[0].rarity)
    ranked = [
        t for t in np.argsort(-scores, kind="stable")[:top].tolist() if np.isfinite(scores[t])
    ]
    suspects = []
    for tune in ranked:
        proposed, own = int(for_others[tune].argmax()), int(for_own[tune].argmax())
        (row,) = similarities([collection.texts[tune]], collection.texts)
        suspects.append(
            Suspect(
                id=collection.tunes[tune].id,
                title=collection.tunes[tune].title,
                label="; ".join(collection.labels[tune]),
                compared=targets.classes[own].label,
                proposed=targets.classes[proposed],
                score=float(scores[tune]),
                rules=tuple(rules.get(tune, [])[:_SHOWN]),
                motifs=tuple(model_of[tune].speaking_for(tune, proposed, own, _SHOWN)),
                neighbours=tuple(
                    Neighbour(
                        collection.tunes[n].id,
                        collection.tunes[n].title,
                        float(row[n]),
                        tuple(collection.labels[n]),
                    )
                    for n in nearest(row, _SHOWN, besides=tune)
                ),
            )
        )
    return suspects
