import numpy as np
import pytest
from scipy.stats import hypergeom

from tunesift.patterns.classes import Classes
from tunesift.patterns.index import Corpus, build_index
from tunesift.patterns.permutation import permutation_threshold, shuffles


@pytest.mark.parametrize(
    "sizes", [[400, 200], [3] * 200, [290, 10, *[3] * 100]], ids=["large", "small", "mixed"]
)
def test_the_threshold_is_that_of_counting_everything_in_every_shuffle(sizes):
    random = np.random.default_rng(0)
    index = build_index(
        Corpus.of([random.choice(list("abc"), 7).tolist() for _ in range(600)]),
        min_support=1,
        max_length=4,
    )
    labels = np.repeat(np.arange(len(sizes)), sizes)
    classes = Classes.of(
        [frozenset([label]) for label in labels.tolist()], [frozenset()] * len(sizes)
    )
    having, orders, minima = (
        index.tunes.toarray().T.astype(int),
        shuffles(600, 300, 1),
        np.ones(300),
    )
    tables = {}
    for size in set(sizes):
        counts = np.arange(size + 1)[:, None]
        chances = hypergeom.pmf(counts, 600, index.support, size)
        tables[size] = np.minimum(chances.cumsum(axis=0), chances[::-1].cumsum(axis=0)[::-1])
    for label, size in enumerate(sizes):
        counts = having[orders[:, labels == label]].sum(axis=1)
        minima = np.minimum(minima, tables[size][counts, np.arange(len(index))].min(axis=1))
    assert permutation_threshold(
        index, classes, alpha=0.05, permutations=300, seed=1
    ) == pytest.approx(np.sort(minima)[15], rel=1e-5)
