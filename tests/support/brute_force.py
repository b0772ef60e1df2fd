"""The definitions of a finding in the paper's test, followed to the letter with SciPy."""

from collections import Counter, defaultdict
from itertools import product, repeat

import numpy as np
from scipy.stats import chisquare, hypergeom


def runs(sequence, max_length):
    return {
        tuple(sequence[start : start + length])
        for length in range(1, max_length + 1)
        for start in range(len(sequence) - length + 1)
    }


def tail(kind, count, size, support, total):
    if kind == "antipattern":
        return hypergeom.cdf(count, total, size, support)
    return hypergeom.sf(count - 1, total, size, support)


def all_tests(has, memberships, up_to=1.0):
    """(kind, pattern, class) → (p, count in the class, count elsewhere), where p ≤ `up_to`."""
    support = Counter(pattern for patterns in has for pattern in patterns)
    alike = defaultdict(list)
    for pattern, everywhere in support.items():
        alike[everywhere].append(pattern)
    tests = {}
    for name in set().union(*memberships):
        inside = [own for own, classes in zip(has, memberships, strict=True) if name in classes]
        counts = Counter(pattern for patterns in inside for pattern in patterns)
        for kind, (everywhere, patterns) in product(("antipattern", "pattern"), alike.items()):
            own = list(map(counts.get, patterns, repeat(0)))
            possible = sorted(set(own))
            tails = zip(
                possible,
                tail(kind, np.array(possible), len(inside), everywhere, len(has)),
                strict=True,
            )
            if passing := {count: p for count, p in tails if p <= up_to * (1 + 1e-9)}:
                for pattern, count in zip(patterns, own, strict=True):
                    if count in passing:
                        tests[kind, pattern, name] = passing[count], count, everywhere - count
    return tests


def anchored_runs(parts, max_length, at):
    """Those that begin or end one of a tune's parts."""
    sizes = range(1, max_length + 1)
    return {tuple(p[:n] if at.endswith("start") else p[-n:]) for p in parts for n in sizes if p}


def findings(sequences, memberships, ancestors, threshold, max_length, at=None):
    """With `at`, each sequence is a list of parts."""

    def inside(parts):
        return anchored_runs(parts, max_length, at) if at else runs(parts, max_length)

    has = list(map(inside, sequences))
    distinctive = all_tests(has, memberships, threshold)
    return {
        (kind, pattern, name): found
        for (kind, pattern, name), found in distinctive.items()
        if not any(
            (kind, run, wider) in distinctive and (run, wider) != (pattern, name)
            for run in inside([pattern] if at else pattern)
            for wider in {name, *ancestors[name]}
        )
    }


def is_uneven(having, name, memberships, ancestors, labels=None):
    """`having` tells for each tune whether it has the pattern. `labels` are the label classes."""
    remaining = set().union(*memberships)
    remaining &= remaining if labels is None else labels
    while len(top := [c for c in remaining if not ancestors[c] & remaining]) == 1:
        remaining -= set(top)
    observed, sizes = Counter(), Counter()
    for has, classes in zip(having, memberships, strict=True):
        for own in () if name in classes else (mine := set(top) & classes):
            sizes[own] += 1 / len(mine)
            observed[own] += has / len(mine)
    if len(sizes) < 2 or not observed.total():
        return False
    expected = [observed.total() * size / sizes.total() for size in sizes.values()]
    return chisquare([observed[own] for own in sizes], expected).pvalue <= 0.001
