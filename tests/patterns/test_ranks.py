import numpy as np
import pytest
from scipy import sparse
from scipy.stats import mannwhitneyu, norm

from tunesift.patterns.mining.ranks import RankTest, best_cut, cliffs_delta, scanned_together
from tunesift.patterns.mining.shuffles import Shuffles


def drawn(rng, size, shift, strata=1, share=0.3, spread=1):
    inside, stratum = rng.random(size) < share, np.sort(rng.permutation(size) % strata)
    return rng.normal(shift * inside + stratum, np.where(inside, spread, 1)), inside, stratum


@pytest.mark.parametrize("seed", range(10))
def test_the_effect_and_the_cut_equal_a_count_of_all_pairs(seed):
    values, inside, strata = drawn(np.random.default_rng(seed), 80, 0.7, 1 + seed)
    values, lead, pairs = values.round(seed % 2), 0, 0
    for own in (strata == s for s in set(strata)):
        signs = np.sign(values[own & inside][:, None] - values[own & ~inside])
        lead, pairs = lead + signs.sum() / own.sum(), pairs + signs.size / own.sum()
    effect, low, high = cliffs_delta(values, inside, strata)
    assert -1 <= low < effect == pytest.approx(lead / pairs)
    assert effect < high <= 1

    def excess(cut):
        return sum(
            i - inside[strata == s].mean()
            for i, s in zip(inside[values >= cut], strata[values >= cut], strict=True)
        )

    assert excess(best_cut(values, inside, strata)) == pytest.approx(max(map(excess, values)))


def test_a_moderate_deviate_is_mann_and_whitneys():
    values, inside, strata = drawn(np.random.default_rng(0), 600, 0.35)
    (found,) = RankTest(
        values, strata, sparse.csr_array(inside[None].astype(int)), 0 * values
    ).deviates()
    expected = norm.isf(mannwhitneyu(values[inside], values[~inside], alternative="greater").pvalue)
    assert 2 < found == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("size", "strata", "share", "spread"), [(200, 8, 0.3, 1), (300, 12, 0.05, 2), (60, 20, 0.5, 1)]
)
def test_the_interval_holds_the_true_effect_about_as_often_as_it_says(size, strata, share, spread):
    rng, true = np.random.default_rng(1), 2 * norm.cdf(0.8 / np.hypot(1, spread)) - 1
    ends = [cliffs_delta(*drawn(rng, size, 0.8, strata, share, spread))[1:] for _ in range(400)]
    assert 0.92 <= np.mean([low <= true <= high for low, high in ends]) <= 0.995


@pytest.mark.parametrize("seed", range(3))
def test_traits_that_are_scanned_together_give_the_maxima_of_shuffled_labels(seed):
    rng, size = np.random.default_rng(seed), 60
    strata, members = rng.integers(3, size=size), (rng.random((4, size)) < 0.3).astype(int)
    traits, lengths = rng.normal(size=(3, size)).round(seed), rng.random(size)
    shuffles = Shuffles(strata, 2 + 140 * seed, seed)

    def tests(classes):
        return [RankTest(own, strata, sparse.csr_array(classes), lengths) for own in traits]

    found = scanned_together(tests(members), shuffles).maxima
    assert len(found) == shuffles.count
    for number in range(0, shuffles.count, 23):
        moved = members[:, shuffles.orders[:, number].argsort()]
        assert found[number] == pytest.approx(max(abs(t.deviates()).max() for t in tests(moved)))


def test_a_large_stratum_is_dealt_as_one_call_of_numpy_deals_it():
    """A stored answer is found again only if its seed gives the same shuffles."""
    whole = np.random.default_rng(5).permuted(np.tile(np.arange(6000), (70, 1)), axis=1)
    assert (Shuffles(np.zeros(6000, int), 70, 5).orders == whole.T).all()
