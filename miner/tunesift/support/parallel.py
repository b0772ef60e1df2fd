"""Sharing work among this machine's cores, or among the workers of a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import chdir, contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.util import find_spec
from os import cpu_count, devnull
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypeVar
from uuid import uuid4

from tunesift.errors import InputError, TunesiftError

Item = TypeVar("Item")
Result = TypeVar("Result")

_client: ContextVar[Any] = ContextVar("client", default=None)
_SECONDS_TO_CONNECT = 10
_MOST_TASKS, _MOST_CONSUMERS = 2000, 4


def map_in_order(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    local: str = "processes",
    most: int | None = None,
) -> Iterator[Result]:
    """Apply a module-level function to each item.

    `local` is what to use with no cluster: `processes`; `threads` for compiled code, which would
    only be slowed by copying its arrays; or `none` for a job too small to share. `most` bounds the
    threads.
    """
    if _client.get() is not None:
        return _on_cluster(_client.get(), function, items)
    if len(items) < 2 or local == "none":
        return map(function, items)
    if local == "threads":
        return map_on_threads(function, items, most=most)
    # Unlike multiprocessing's, joblib's workers need no `__main__` guard in the user's script.
    from joblib import Parallel, delayed

    # joblib replaces a worker whose memory has grown, which loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while", module="joblib")
    # joblib fails on a temporary folder such as C:\Users\José\…, and needs one only for big arrays.
    sharing = {} if gettempdir().isascii() else {"temp_folder": devnull, "max_nbytes": None}
    results: Iterator[Result] = Parallel(n_jobs=-1, return_as="generator", **sharing)(
        delayed(_in_folder)(Path.cwd(), function, item) for item in items
    )
    return results


def _in_folder(folder: Path, function: Callable[[Item], Result], item: Item) -> Result:
    """Calls in the caller's present folder, since a worker may have begun in another."""
    with chdir(folder):
        return function(item)


def map_on_threads(
    function: Callable[[Item], Result], items: Sequence[Item], *, most: int | None = None
) -> Iterator[Result]:
    """Maps on this machine's threads, even with a cluster. `most` bounds the memory in use."""
    if len(items) < 2:
        yield from map(function, items)
        return
    threads = min(filter(None, [cpu_count() or 1, most]))
    with ThreadPoolExecutor(threads, initializer=_client.set, initargs=(_client.get(),)) as pool:
        yield from pool.map(function, items)


def alongside(consume: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Consumes items on other threads while this one makes the next. Few are held at a time."""
    threads = min(cpu_count() or 1, _MOST_CONSUMERS)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[object]] = deque()
        for item in items:
            if len(running) >= threads:
                running.popleft().result()
            running.append(pool.submit(consume, item))
        for future in running:
            future.result()


def map_algebra(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Maps on threads, without the linear algebra's own, which would only compete with them."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return list(map_on_threads(function, items))


@contextmanager
def using_cluster(address: str | None) -> Iterator[None]:
    """Within this block, `map_in_order` goes to the scheduler at `address`, if one is given."""
    if not address:
        yield
        return
    if not find_spec("distributed"):
        raise InputError('--cluster needs its extra: run `pip install ".[cluster]"`')
    from distributed import Client

    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except TimeoutError:
            raise InputError(f"the cluster at {address} has no workers") from None
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def _each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(function, items))


def _on_cluster(
    client: Any, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Maps on the cluster, whose scheduler gives a lost worker's tasks to the others."""
    size = len(items) // _MOST_TASKS + 1
    futures = [
        client.submit(partial(_each, function, items[n : n + size]), key=f"tunesift-{uuid4().hex}")
        for n in range(0, len(items), size)
    ]
    for future in futures:
        try:
            results = future.result()
        except TunesiftError:
            raise
        except Exception as error:
            raise InputError(
                f"the cluster failed; do its workers have this tunesift, and its files? {error}"
            ) from error
        yield from results
