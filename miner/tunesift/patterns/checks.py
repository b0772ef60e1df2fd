"""Checks on a finding. Each gives a p-value; none changes which findings exist."""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from tunesift.patterns.classes import Classes
from tunesift.patterns.tails import Floats

UNEVEN_LIMIT = 0.001


def evenness(having: sparse.csr_array, classes: Classes, number: int) -> Floats:
    """χ² test of each pattern's background tunes against the sizes of the top-level classes.

    `having` has a row for each pattern and a column for each tune.
    """
    outside = ~classes.mask(number)
    groups = [classes.members[top][outside[classes.members[top]]] for top in classes.top_level]
    groups = [group for group in groups if len(group)]
    if len(groups) < 2:
        return np.ones(having.shape[0])
    sizes = np.array([len(group) for group in groups])
    grouping = sparse.csc_array(
        (np.ones(sizes.sum()), np.concatenate(groups), np.append(0, sizes.cumsum())),
        shape=(classes.total, len(groups)),
    )
    observed = (having @ grouping).toarray()
    expected = observed.sum(axis=1, keepdims=True) * sizes / sizes.sum()
    statistic = ((observed - expected) ** 2 / np.maximum(expected, 1e-300)).sum(axis=1)
    p: Floats = chdtrc(len(groups) - 1, statistic)
    return p
