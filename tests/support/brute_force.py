"""The definitions of a finding and of the threshold, followed to the letter with SciPy."""

from collections import Counter
from functools import cache

import numpy as np
from scipy.stats import chisquare, hypergeom


def runs(sequence, max_length):
    return {
        tuple(sequence[start : start + length])
        for length in range(1, max_length + 1)
        for start in range(len(sequence) - length + 1)
    }


@cache
def tail(kind, count, size, support, total):
    if kind == "antipattern":
        return float(hypergeom.cdf(count, total, size, support))
    return float(hypergeom.sf(count - 1, total, size, support))


def all_tests(has, memberships, up_to=1.0):
    """(kind, pattern, class) → (p, count in the class, count elsewhere), where p ≤ `up_to`."""
    support = Counter(pattern for patterns in has for pattern in patterns)
    tests = {}
    for name in set().union(*memberships):
        inside = [own for own, classes in zip(has, memberships, strict=True) if name in classes]
        counts = Counter(pattern for patterns in inside for pattern in patterns)
        for pattern, everywhere in support.items():
            count = counts[pattern]
            for kind in ("antipattern", "pattern"):
                p = tail(kind, count, len(inside), everywhere, len(has))
                if p <= up_to * (1 + 1e-9):
                    tests[kind, pattern, name] = p, count, everywhere - count
    return tests


def findings(sequences, memberships, ancestors, threshold, max_length):
    has = [runs(sequence, max_length) for sequence in sequences]
    distinctive = all_tests(has, memberships, threshold)
    return {
        (kind, pattern, name): found
        for (kind, pattern, name), found in distinctive.items()
        if not any(
            (kind, run, wider) in distinctive and (run, wider) != (pattern, name)
            for run in runs(pattern, max_length)
            for wider in {name, *ancestors[name]}
        )
    }


def shuffle_minima(sequences, memberships, orders, max_length):
    has = [runs(sequence, max_length) for sequence in sequences]
    return np.array(
        [
            min(
                (p for p, *_ in all_tests([has[t] for t in order], memberships).values()), default=1
            )
            for order in orders
        ]
    )


def is_uneven(pattern, name, sequences, memberships, ancestors):
    remaining = set().union(*memberships)
    while len(top := [c for c in remaining if not ancestors[c] & remaining]) == 1:
        remaining -= set(top)
    background = [
        (pattern in runs(sequence, len(pattern)), classes)
        for sequence, classes in zip(sequences, memberships, strict=True)
        if name not in classes
    ]
    groups = [[has for has, classes in background if c in classes] for c in top]
    observed = np.array([sum(group) for group in groups if group])
    sizes = np.array([len(group) for group in groups if group])
    if len(sizes) < 2 or not observed.sum():
        return False
    return chisquare(observed, observed.sum() * sizes / sizes.sum()).pvalue <= 0.001
