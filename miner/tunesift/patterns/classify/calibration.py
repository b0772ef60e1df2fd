"""From a model's scores for tunes that it has not seen, to the chance of each true class.

A label is taken to be the true class or, with some small probability, the label of a tune picked at
random. That probability and the trust that the scores deserve are both learnt from the collection.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax

from tunesift.model.arrays import Floats, Ints
from tunesift.patterns.classify.targets import Targets
from tunesift.support.parallel import map_algebra

_PARTS = 5
_PLAIN_SLOPE = 4.0
_PULL_TO_PLAIN = 0.03
_ROBUST_SHARE = 0.1  # Of wrong labels, while learning which classes are alike.
# Only gross mistakes show in the fit, and most real ones are between similar classes. And a weak
# model cannot tell wrong labels from its own mistakes, so it would take any share for wrong.
_LEAST_WRONG, _MOST_WRONG = 0.01, 0.05
_VOTE_WEIGHT = 4.0


def true_class_chances(held_out: Floats, votes: Floats, targets: Targets, folds: Ints) -> Floats:
    """For each tune and class, the log of the chance that it is the tune's true one, given the
    model's scores, the `votes` of close melodies and of like words, and the tune's own label."""
    known, own = targets.trainable, targets.own[targets.trainable]
    inputs = np.column_stack([held_out, np.ones(len(held_out))])
    beliefs = np.empty(held_out.shape)

    def without(part: int) -> Floats:
        others = known[folds[known] % _PARTS != part]
        return _likenesses(inputs[others], targets.own[others], _shares(own))

    for part, weights in enumerate(map_algebra(without, range(_PARTS))):
        beliefs[folds % _PARTS == part] = inputs[folds % _PARTS == part] @ weights
    common = np.log(_shares(own))
    trust, weight, wrong = _trust(beliefs[known] - common, votes[known], own)
    by_melody = log_softmax(common + trust * (beliefs - common) + votes @ weight, axis=1)
    by_mistake = wrong * (targets.allowed @ _shares(own))[:, None]
    joint = by_melody + np.log((1 - wrong) * targets.allowed + by_mistake)
    chances: Floats = joint - logsumexp(joint, axis=1, keepdims=True)
    return chances


def _shares(own: NDArray[np.bool_]) -> Floats:
    shares: Floats = own.sum(axis=0) / own.sum()
    return shares


def _fit(
    logits: Floats, own: NDArray[np.bool_], shares: Floats, wrong: float
) -> tuple[float, Floats, float]:
    """The log likelihood of the labels, and its slopes by the logits and by `wrong`."""
    chances = softmax(logits, axis=1)
    right = (chances * own).sum(axis=1, keepdims=True)
    by_chance = own @ shares[:, None]
    observed = (1 - wrong) * right + wrong * by_chance
    by_logits = (1 - wrong) * chances * (own - right) / observed
    return np.log(observed).sum(), by_logits, ((by_chance - right) / observed).sum()


def _likenesses(inputs: Floats, own: NDArray[np.bool_], shares: Floats) -> Floats:
    """The weights of a logistic model that learns which classes are easily confused: the same lead
    is overwhelming between a jig and a reel, and ordinary between a reel and a hornpipe."""
    plain = _PLAIN_SLOPE * np.eye(inputs.shape[1], own.shape[1])

    def cost(flat: Floats) -> tuple[float, Floats]:
        away = flat.reshape(plain.shape) - plain
        likelihood, slopes, _ = _fit(inputs @ (plain + away), own, shares, _ROBUST_SHARE)
        total = _PULL_TO_PLAIN * (away**2).sum() / 2 - likelihood
        return total, (_PULL_TO_PLAIN * away - inputs.T @ slopes).ravel()

    best = minimize(cost, plain.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    weights: Floats = best.reshape(plain.shape)
    return weights


def _trust(leads: Floats, votes: Floats, own: NDArray[np.bool_]) -> tuple[float, Floats, float]:
    """The factors for beliefs and for each kind of votes, and the share of wrong labels, that fit
    best."""
    shares = _shares(own)

    def cost(values: Floats) -> tuple[float, Floats]:
        trust, weight, log_wrong = values[0], values[1:-1], values[-1]
        wrong = np.exp(log_wrong)
        logits = np.log(shares) + trust * leads + votes @ weight
        likelihood, slopes, by_wrong = _fit(logits, own, shares, wrong)
        # Where the tunes say little, the factors stay near their plain values.
        pulls = np.array([trust - 1, *(weight - _VOTE_WEIGHT) / _VOTE_WEIGHT])
        slope = [
            (slopes * leads).sum() - pulls[0],
            *np.tensordot(slopes, votes, 2) - pulls[1:] / _VOTE_WEIGHT,
            by_wrong * wrong,
        ]
        return (pulls**2).sum() / 2 - likelihood, -np.array(slope)

    bounds = [(0, None), (0, None), (0, None), np.log([_LEAST_WRONG, _MOST_WRONG])]
    start = [1, _VOTE_WEIGHT, _VOTE_WEIGHT, np.log(_LEAST_WRONG)]
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[0], best[1:-1], np.exp(best[-1])
