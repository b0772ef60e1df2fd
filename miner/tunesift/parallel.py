"""Sharing work among processes."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_order(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Apply a module-level function to each item on all cores."""
    if len(items) < 2:
        return map(function, items)
    # Unlike multiprocessing's, joblib's workers need no `__main__` guard in the user's script.
    from joblib import Parallel, delayed

    results: Iterator[Result] = Parallel(n_jobs=-1, return_as="generator")(
        delayed(function)(item) for item in items
    )
    return results
