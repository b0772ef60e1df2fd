import random

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import hypergeom, norm

from support import brute_force
from tunesift.music.finding import Dimension, Settings, TuneClass
from tunesift.patterns import checks
from tunesift.patterns.index import Corpus
from tunesift.patterns.matching import containing, most_specific
from tunesift.patterns.mining import mine_dimension
from tunesift.patterns.permutation import shuffles


def generated(seed, most_tunes):
    """Classes with several parents, tunes with several labels, and a bias in each class."""
    rng = random.Random(seed)
    ancestors = []
    for number in range(rng.randint(2, 8)):
        parents = rng.sample(range(number), min(number, rng.choice([0, 1, 1, 2])))
        ancestors.append(frozenset(parents).union(*(ancestors[parent] for parent in parents)))
    alphabet = "abcde"[: rng.randint(2, 5)]
    biases = [[rng.random() ** 2 + 0.02 for _ in alphabet] for _ in ancestors]
    sequences, memberships = [], []
    for _ in range(rng.randint(4, most_tunes)):
        labels = rng.sample(range(len(ancestors)), rng.choice([1, 1, 1, 2]))
        memberships.append(frozenset(labels).union(*(ancestors[label] for label in labels)))
        sequences.append(rng.choices(alphabet, biases[labels[0]], k=rng.randint(0, 25)))
    return sequences, memberships, ancestors


def mined(sequences, memberships, ancestors, settings):
    ids = [f"{number:04}" for number in range(len(sequences))]
    classes = tuple(TuneClass(str(n), str(n), above) for n, above in enumerate(ancestors))
    dimension = Dimension("d", classes, dict(zip(ids, memberships, strict=True)))
    return mine_dimension(dimension, "v", dict(zip(ids, sequences, strict=True)), settings)


@pytest.mark.parametrize("seed", range(60))
def test_findings_equal_those_of_brute_force(seed):
    corpus = generated(seed, 120)
    correction, alpha = [("none", 0.01), ("none", 0.2), ("permutation", 0.05)][seed % 3]
    settings = Settings(correction=correction, alpha=alpha, max_length=1 + seed % 7)
    run = mined(*corpus, settings)
    expected = brute_force.findings(*corpus, run.threshold, settings.max_length)
    found = {(f.kind, f.pattern, int(f.class_iri)): f for f in run.findings}
    assert found.keys() == expected.keys()
    for (kind, pattern, name), finding in found.items():
        figures = finding.p, finding.in_class, finding.in_background
        assert figures == pytest.approx(expected[kind, pattern, name], rel=1e-9)
        is_uneven = kind == "antipattern" and brute_force.is_uneven(pattern, name, *corpus)
        assert ("uneven" in finding.caveats) == is_uneven


def test_the_generated_corpora_have_findings_to_compare():
    runs = [mined(*generated(seed, 120), Settings(max_length=4)) for seed in range(20)]
    assert {f.kind for run in runs for f in run.findings} == {"antipattern", "pattern"}
    assert any("uneven" in f.caveats for run in runs for f in run.findings)


@pytest.mark.parametrize("seed", range(12))
def test_the_threshold_is_the_largest_that_few_enough_shuffles_reach(seed):
    sequences, memberships, ancestors = generated(seed, 60)
    settings = Settings(alpha=0.1, permutations=40, max_length=5, seed=seed)
    threshold = mined(sequences, memberships, ancestors, settings).threshold
    minima = brute_force.shuffle_minima(
        sequences, memberships, shuffles(len(sequences), 40, seed), 5
    )
    assert (minima <= threshold).sum() <= 4
    assert threshold == pytest.approx(np.sort(minima)[4], rel=1e-5)


def test_one_kind_alone_gives_the_same_findings_of_that_kind():
    corpus = generated(2, 120)
    both = mined(*corpus, Settings()).findings
    alone = mined(*corpus, Settings(kinds=("antipattern",))).findings
    assert alone
    assert list(alone) == [finding for finding in both if finding.kind == "antipattern"]


@pytest.mark.parametrize("seed", range(5))
def test_matching(seed):
    rng = random.Random(seed)
    sequences = generated(seed, 40)[0]
    patterns = list({tuple(rng.choices("abcz", k=rng.randint(1, 4))) for _ in range(40)})
    corpus = Corpus.of(sequences)
    has, specific = containing(corpus, patterns).toarray(), most_specific(corpus, patterns)
    for sequence, row, numbers in zip(sequences, has, specific, strict=True):
        own = brute_force.runs(sequence, 4) & set(patterns)
        inside = {run for pattern in own for run in brute_force.runs(pattern, len(pattern) - 1)}
        assert {patterns[number] for number in np.flatnonzero(row)} == own
        assert {patterns[number] for number in numbers} == own - inside


@pytest.mark.parametrize("seed", range(6))
def test_the_stratified_and_the_family_test_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    having, inside = rng.random((8, 90)) < rng.random((8, 1)), rng.random(90) < 0.3
    strata, family = rng.integers(0, 6, 90), rng.integers(0, 50, 90)
    is_anti, matrix = bool(seed % 2), sparse.csr_array(having.astype(np.int8))
    by_strata = checks.within_strata(matrix, inside, strata, is_anti=is_anti)
    by_family = checks.counting_families_once(matrix, inside, family, is_anti=is_anti)
    for has, stratified, once in zip(having, by_strata, by_family, strict=True):
        laws = [
            hypergeom(s.sum(), inside[s].sum(), has[s].sum())
            for s in (strata == n for n in set(strata))
        ]
        with np.errstate(all="ignore"):
            z = ((has & inside).sum() - sum(law.mean() for law in laws)) / sum(
                law.var() for law in laws
            ) ** 0.5
        assert stratified == pytest.approx(norm.cdf(z if is_anti else -z))
        units, with_it = (
            set(zip(family, inside, strict=True)),
            set(zip(family[has], inside[has], strict=True)),
        )
        count, size = (sum(side for _, side in group) for group in (with_it, units))
        kind = "antipattern" if is_anti else "pattern"
        assert once == pytest.approx(brute_force.tail(kind, count, size, len(with_it), len(units)))
