"""The workbench's answers, without the browser's drawing."""

import json
import os
import re
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median
from urllib.parse import urlencode

from benchmarks.product import jobs
from benchmarks.product.results import Row
from support.timing import Cost
from support.workbench import fetched, started

_LISTS = (
    "index",
    "questions",
    "findings",
    "traits",
    "suspects",
    "families",
    "recordings",
    "tables",
    "ask",
    "add",
    "dimensions",
    "export",
    "history",
    "query",
)
_KINDS = ("findings", "classes", "families", "tunes", "recordings")
_PAUSE = 6  # Seconds in which a user reads, and the workbench works ahead.


def _seconds(address):
    """None if there is no such page."""
    start = time.perf_counter()
    return time.perf_counter() - start if fetched(address)[0] == 200 else None


def _of_each_kind(address, seen):
    """Up to nine pages of each kind that the lists lead to."""
    listed = b"".join(fetched(address + name)[1] for name in seen).decode()
    for kind in _KINDS:
        names = sorted({*re.findall(rf'"({kind}/[\w-]+)(?:\.html)?"', listed)})
        yield f"one of the {kind}", [f"{name}.html" for name in names[:: len(names) // 9 + 1]]


def _correction(address, tune, collection):
    """From the click until the tune's page is there again, as the browser goes about it."""
    start, dimension = time.perf_counter(), collection.by.get("by", "genre")
    form = {"item": tune, "dimension": dimension, "label": collection.label}
    assert fetched(f"{address}do/label", urlencode(form).encode())[0] < 400
    while json.loads(fetched(f"{address}state")[1])["unfinished"]:
        time.sleep(0.05)
    assert fetched(f"{address}tunes/{tune}.html")[0] == 200
    return time.perf_counter() - start


def _visit(side, collection, stack):
    """Yields each job with its time and its seconds."""
    start = time.perf_counter()
    address, _ = stack.enter_context(started(side.folder, env=os.environ | side.environment))
    _seconds(address + "index.html")
    yield "from starting to the first page", "first", time.perf_counter() - start
    time.sleep(_PAUSE)
    single = [
        *(f"{name}.html" for name in _LISTS),
        "assets/tune-index.js",
        f"search.html?notes={jobs.NOTES.replace(' ', '+')}",
    ]
    for name in single:
        for own in jobs.TIMES:
            yield name.partition("?")[0], own, _seconds(address + name)
    for kind, names in _of_each_kind(address, single[:-1]):
        yield from ((kind, own, _seconds(address + name)) for name in names for own in jobs.TIMES)
    for own, tune in zip(
        jobs.TIMES, [] if collection.is_sound else jobs.ids_in(side), strict=False
    ):
        yield "a correction", own, _correction(address, tune, collection)
        time.sleep(_PAUSE)


def timed(name, collection, sides):
    analysing = jobs.analysing_recordings if collection.is_sound else jobs.analysing_tunes
    found = [defaultdict(list) for _ in sides]
    for side, times in zip(sides, found, strict=True):
        for job in (*jobs.chosen(collection, ["none"]), *analysing(collection.by)):
            jobs.costs(side, "command", job, 1)
        with ExitStack() as stack:
            for job, own, seconds in (
                _visit(side, collection, stack) if (side.folder / jobs.KB).exists() else ()
            ):
                times[job, own] += [seconds] * (seconds is not None)
    for key in filter(found[0].get, [*found[0]]):
        yield Row(
            name, "page", *key, *(Cost(median(own[key])) if own[key] else None for own in found)
        )
