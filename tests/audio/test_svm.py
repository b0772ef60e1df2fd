import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from tunesift.audio.style import selection, svm

ROWS, CLASSES = make_classification(2300, 12, n_informative=8, n_classes=4, random_state=0)
LABELS, IDS = CLASSES.astype(str), np.arange(2300).astype(str)
SCALING = svm.Scaling.of(ROWS[:30], LABELS[:30])


def fitted(chosen, labels, kernel, scheme, earlier=()):
    return svm.fit(
        IDS[chosen].tolist(),
        ROWS[chosen],
        labels[chosen].tolist(),
        kernel,
        scheme,
        SCALING,
        earlier,
    )


@pytest.mark.parametrize("scheme", svm.SCHEMES)
@pytest.mark.parametrize("name", svm.KERNELS)
def test_ten_updates_give_the_batch_fit(name, scheme):
    """The fourth class comes late, and every update removes and relabels some."""
    kernel, labels, machines = (
        svm.Kernel(name, 0.01 if name == "sigmoid" else 0.08, 1.0),
        LABELS.copy(),
        (),
    )
    for step in range(11):
        chosen = np.arange(step * 3, 60 + step * 24)
        chosen = chosen[CLASSES[chosen] < 3] if step < 4 else chosen
        labels[40 + step] = "0"
        model = fitted(chosen, labels, kernel, scheme, machines)
        machines = model.machines
    updated, batch = (
        m.margins(ROWS[300:]).argmax(axis=1)
        for m in (model, fitted(chosen, labels, kernel, scheme))
    )
    assert (updated == batch).mean() >= 0.999


@pytest.mark.parametrize("scheme", ["one-against-one", "one-against-rest"])
def test_the_schemes_agree_with_scikit_learn(scheme):
    peer = SVC(gamma=0.08, tol=1e-5, break_ties=True)
    peer = (OneVsRestClassifier(peer) if scheme == "one-against-rest" else peer).fit(
        SCALING(ROWS[:300]), CLASSES[:300]
    )
    ours = fitted(np.arange(300), LABELS, svm.Kernel("gaussian", 0.08, 1.0), scheme).margins(
        ROWS[300:]
    )
    assert (ours.argmax(axis=1) == peer.predict(SCALING(ROWS[300:]))).mean() > 0.995


def test_scores_are_calibrated():
    examples = selection.Examples(IDS[:400], ROWS[:400], LABELS[:400], np.arange(400) // 3)
    chances = selection.train(examples, kernel=None, scheme=None, seed=0).chances(ROWS[400:])
    assert chances.max(axis=1).mean() == pytest.approx(
        (chances.argmax(axis=1) == CLASSES[400:]).mean(), abs=0.06
    )
