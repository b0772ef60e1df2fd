import random
from dataclasses import replace

import numpy as np
import pytest

from support import brute_force, plain
from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.model.labels.rivals import Rival
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.questions.tunes import MotifQuestion
from tunesift.patterns.mining.hypothesis import weigh_pattern
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.sample import Circumstances
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.significance import Presence
from tunesift.patterns.mining.thresholds import Thresholds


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


def search_of(sequences, memberships, ancestors, settings):
    """With families of a few tunes, up to two sources and rivals, a control, and one class of the
    user's."""
    rng = random.Random(len(sequences))
    ids = [f"{number:04}" for number in range(len(sequences))]
    classes = tuple(TuneClass(str(n), str(n), above, n != 2) for n, above in enumerate(ancestors))
    dimension = Dimension("d", classes, dict(zip(ids, memberships, strict=True)))
    sources, places = rng.randint(1, 2), rng.choice([0, 2, 30]) * settings.is_corrected
    # Both follow the labels in part, as real ones do.
    source, place = (
        {t: rng.choice([min(dimension.members[t]), rng.randrange(99)]) % max(count, 1) for t in ids}
        for count in (sources, places)
    )
    books = {
        name: {
            t: min(dimension.members[t]) if rng.random() < tie else rng.randrange(3) for t in ids
        }
        for name, tie in [("book", 0.4), ("singer", 0.95)][: rng.randint(0, 2)]
    }
    control = Dimension(
        "c", (TuneClass("", ""),) * places, {t: frozenset([place[t]]) for t in ids[3:]}
    )
    known = Circumstances(
        family={tune: rng.randrange(2 * len(ids)) for tune in ids},
        lot={tune: rng.randbytes(8) for tune in ids},
        length={t: (len(s), rng.randint(0, len(s))) for t, s in zip(ids, sequences, strict=True)},
        source=source,
        controls=[control] * bool(places),
        rivals=[Rival(name, own, own) for name, own in books.items()],
    )
    features = FeatureTable.of(dict(zip(ids, sequences, strict=True)))
    return Search(dimension, viewpoint_named("pitch"), lambda _: features, known, settings)


def mined(*corpus):
    return mine_together([search_of(*corpus)])[0]


@pytest.mark.parametrize("seed", range(40))
def test_the_papers_findings_equal_those_of_brute_force(seed):
    sequences, memberships, ancestors = corpus = generated(seed, 120)
    settings = MotifQuestion(
        correction="none", alpha=[0.01, 0.2][seed % 2], max_length=1 + seed % 7
    )
    expected = brute_force.findings(*corpus, settings.alpha, settings.max_length)
    found = {(f.kind, f.pattern, int(f.class_iri)): f for f in mined(*corpus, settings).findings}
    assert found.keys() == expected.keys()
    for (kind, pattern, name), finding in found.items():
        figures = finding.p, finding.in_class, finding.in_background
        assert figures == pytest.approx(expected[kind, pattern, name], rel=1e-9)
        having = [pattern in brute_force.runs(sequence, len(pattern)) for sequence in sequences]
        labels = set(range(len(ancestors))) - {2}
        is_uneven = brute_force.is_uneven(having, name, memberships, ancestors, labels)
        assert finding.caveats == ("uneven",) * int(kind == "antipattern" and is_uneven)


def two_searches(seed):
    settings = MotifQuestion(
        alpha=[0.05, 0.2][seed % 2], max_length=1 + seed % 4, permutations=99, seed=seed
    )
    first, second = (search_of(*generated(n, 400), settings) for n in (seed, 1000 + seed))
    fewer = FeatureTable.of(dict(list(second.features.items())[2:]))
    return [
        first,
        replace(
            second,
            view=viewpoint_named("scale-degree"),
            features_in=lambda _: fewer,
        ),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_the_default_findings_equal_those_of_a_plain_implementation(seed):
    searches = two_searches(seed)
    for search, run, expected in zip(
        searches, mine_together(searches), plain.findings(searches), strict=True
    ):
        found = {(f.kind, f.pattern, int(f.class_iri)): f for f in run.findings}
        assert found.keys() == expected.keys()
        for (kind, pattern, name), f in found.items():
            p_adjusted, odds, marks, strongest = expected[kind, pattern, name]
            assert f.p_adjusted == pytest.approx(p_adjusted)
            assert (f.caveats, f.holds_within, f.confounded_with, f.mainly_against) == marks
            # The product reads the allowance for picking from a table.
            assert (f.odds_ratio, f.odds_low, f.odds_high) == pytest.approx(odds, rel=0.002)
            assert (f.sharper or f).strength == pytest.approx(strongest, rel=0.002)
            inside = [
                name in search.dimension.members[tune]
                for tune, sequence in search.features.items()
                if pattern in brute_force.runs(sequence, len(pattern))
            ]
            assert (f.in_class, f.in_background) == (sum(inside), len(inside) - sum(inside))
            p = brute_force.tail(kind, sum(inside), f.class_size, len(inside), len(search.features))
            assert f.p == pytest.approx(p, rel=1e-6)
        assert [f.strength for f in run.findings] == pytest.approx(
            sorted((f.strength for f in run.findings), reverse=True)
        )


def test_the_generated_corpora_have_every_sort_of_finding():
    runs = [run for seed in range(30) for run in mine_together(two_searches(seed))]
    findings = [finding for run in runs for finding in run.findings]
    assert {finding.verdict for finding in findings} == {"avoids", "less often", "favours"}
    for field in ("sharper", "controls", "holds_within", "confounded_with", "mainly_against"):
        assert any(getattr(f, field) for f in findings), field
    assert any("book" in f.caveats for f in findings)
    assert any(
        not f.caveats and f.kind == shorter.kind and f.class_iri == shorter.class_iri
        for run in runs
        for shorter in run.findings
        for f in run.findings
        if shorter.caveats and shorter.pattern == f.pattern[:-1]
    )


def test_one_kind_alone_gives_the_same_findings_of_that_kind():
    corpus = generated(2, 400)
    both = mined(*corpus, MotifQuestion()).findings
    alone = mined(*corpus, MotifQuestion(kind="antipattern")).findings
    assert alone
    assert list(alone) == [finding for finding in both if finding.kind == "antipattern"]


@pytest.mark.parametrize("seed", range(5))
def test_matching(seed):
    rng = random.Random(seed)
    sequences = generated(seed, 40)[0]
    patterns = list({tuple(rng.choices("abcz", k=rng.randint(1, 4))) for _ in range(40)})
    table = FeatureTable.of({str(n): sequence for n, sequence in enumerate(sequences)})
    matcher = Matcher(list(table), lambda _: table)
    motifs = [Pattern.of("pitch", pattern) for pattern in patterns]
    has, specific = matcher.having(motifs).toarray().T, matcher.most_specific(motifs)
    for sequence, row, numbers in zip(sequences, has, specific, strict=True):
        own = brute_force.runs(sequence, 4) & set(patterns)
        inside = {run for pattern in own for run in brute_force.runs(pattern, len(pattern) - 1)}
        assert {patterns[number] for number in np.flatnonzero(row)} == own
        assert {patterns[number] for number in numbers} == own - inside


@pytest.mark.parametrize("seed", range(4))
def test_one_named_pattern_gets_the_p_that_the_compiled_search_gives_it(seed):
    search = two_searches(seed)[0]
    search = replace(search, circumstances=replace(search.circumstances, rivals=()))
    sample, pattern = (
        search.sample,
        Pattern.of("pitch", search.features[search.sample.tunes[0]][:1]),
    )
    having = search.having([pattern])[:, sample.unit_places]
    thresholds = Thresholds([Presence(having, sample)], replace(search.question, alpha=1))
    statistic, row = Presence(having, sample), np.zeros(1, np.int64)
    expected = [
        thresholds.rounds[0].adjusted(statistic.deviates(0, number, row))[0]
        for number, tunes in enumerate(sample.tune_classes.members)
        if len(tunes)
    ]
    assert [f.p_adjusted for f in weigh_pattern([search], pattern)[0]] == pytest.approx(expected)
