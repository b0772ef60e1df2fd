"""Decorators for the loops that Numba compiles on their first use.

Every user waits for that once, so these loops make no arrays: the caller passes in all that they
fill. Numba then has none of NumPy to compile, and no references to count as they run.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def _jitted(function: Function, **options: Any) -> Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    jitted: Function = njit(**options)(function)
    return jitted


def compiled(function: Function) -> Function:
    """For a function that Python calls. It lets other threads run."""
    return _jitted(function, cache=True, nogil=True)


def compiled_loosely(function: Function) -> Function:
    """As `compiled`, but floats may be summed in any order."""
    return _jitted(function, cache=True, nogil=True, fastmath=True)


def inlined(function: Function) -> Function:
    """For a function that only compiled code calls. A call from Python would crash."""
    return _jitted(function, no_cpython_wrapper=True, forceinline=True)
