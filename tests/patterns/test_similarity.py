import random
from itertools import combinations

import numpy as np
from rapidfuzz.distance import Levenshtein

from tunesift.patterns.alignment.families import families, resemblances


def test_families_are_those_that_comparing_every_pair_gives():
    rng = random.Random(0)
    texts, source = [], []
    for number in range(150):
        original = rng.choices("abcdefghi", k=rng.randint(30, 90))
        for _ in range(200 if number == 0 else rng.choice([1, 1, 2, 5])):
            variant = list(original)
            place = rng.randrange(len(variant))
            variant[place : place + 2] = rng.choices("abcdefghi", k=rng.randint(1, 3))
            texts.append("".join(variant))
            source.append(number)
    family = families(texts, texts)
    assert len(resemblances(texts).first) < len(texts) ** 2 / 20
    for a, b in combinations(range(len(texts)), 2):
        is_close = Levenshtein.normalized_similarity(texts[a], texts[b]) > 0.7
        assert (family[a] == family[b]) == is_close == (source[a] == source[b])


def test_very_short_tunes_must_be_identical():
    family = families(*[["ab", "ab", "ac", ""]] * 2)
    assert family[0] == family[1]
    assert len(np.unique(family)) == 3
