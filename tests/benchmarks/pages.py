"""The workbench's pages on Essen, and a correction there, beside an earlier commit in the same run:
pages.py [COMMIT]. With FOLDER in the environment, the collections are kept there."""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from support.timing import command, installed
from support.workbench import fetched, started

NOTES = ("BGG+DGG+BGB+dcB", "C4+E4+G4+A4+G4+E4", "G+G+A+B+G+B+A+D")
SEARCHES = [f"search.html?notes={own}" for own in NOTES]
LISTS = ("index", "findings", "traits", "suspects", "ask", "add", "dimensions", "export")


def seconds(address):
    start = time.perf_counter()
    status, _ = fetched(address)
    assert status == 200, address
    return time.perf_counter() - start


def visits(address):
    """The pages to ask for, by their kind. Of a kind with many there are nine."""
    pages = {name: [f"{name}.html"] for name in LISTS}
    listed = b"".join(
        fetched(address + name)[1]
        for name in ("findings.html", "families.html", "assets/tune-index.js")
    )
    for kind in ("findings", "classes", "families", "tunes"):
        names = sorted({*re.findall(rf'"({kind}/[\w-]+)(?:\.html)?"', listed.decode())})
        pages[f"one of the {kind}"] = [f"{name}.html" for name in names[:: len(names) // 9][:9]]
    return pages | {"tunes": ["assets/tune-index.js"], "search": SEARCHES}


def correction(address, tune):
    """From the click until the tune's page has the new label, as the browser goes about it."""
    start = time.perf_counter()
    fetched(
        f"{address}do/label",
        urlencode({"item": tune, "dimension": "genre", "label": "Tanz"}).encode(),
    )
    while json.loads(fetched(f"{address}state")[1])["unfinished"]:
        time.sleep(0.05)
    assert b"to Dance song" in fetched(f"{address}tunes/{tune}.html")[1]
    return time.perf_counter() - start


def prepared(folder, **environment):
    """A folder to work in, its environment, and its pages."""
    environment |= {"TUNESIFT_CACHE": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
    if not (folder / "made").exists():
        command("demo", "essen", "--out", folder / "made", "--no-report", **environment)
        command("suspects", folder / "made" / "kb.ttl", **environment)
    shutil.rmtree(home := folder / "work", ignore_errors=True)
    shutil.copytree(folder / "made", home)
    with started(home, env=os.environ | environment) as (address, _):
        for names in (pages := visits(address)).values():
            seconds(address + names[0])
        time.sleep(10)
    return home, os.environ | environment, pages


def costs(sides):
    """Both servers run at once and are asked in turn, so that the machine's moods hit both."""
    times, addresses = [defaultdict(list) for _ in sides], []
    with ExitStack() as stack:
        for own, (home, environment, _) in zip(times, sides, strict=True):
            start = time.perf_counter()
            addresses.append(stack.enter_context(started(home, env=environment))[0])
            seconds(addresses[-1] + "index.html")
            own["from starting to the first page"].append(time.perf_counter() - start)
            time.sleep(8)
        for kind in sides[0][2]:
            for names in zip(*(pages[kind] for _, _, pages in sides), strict=True):
                for own, address, name in zip(times, addresses, names, strict=True):
                    own[kind].append(seconds(address + name))
        for number in range(1, 5):
            for own, address in zip(times, addresses, strict=True):
                kind = "a later correction" if number > 1 else "the first correction"
                own[kind].append(correction(address, f"altdeu10-{number}"))
                time.sleep(6)
    return [{kind: median(each) for kind, each in own.items()} for own in times]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(os.environ.get("FOLDER", scratch))
        earlier = installed(sys.argv[1] if sys.argv[1:] else "e603f9b", Path(scratch))
        now, then = costs([prepared(top / "now"), prepared(top / "then", PYTHONPATH=earlier)])
    for job in sorted(now, key=lambda job: then[job] / now[job]):
        print(
            f"{job}: {now[job]:.3f} s, against {then[job]:.3f} s: {then[job] / now[job]:.1f} times"
        )
