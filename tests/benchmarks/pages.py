"""The workbench's pages on the demo and on Essen, and the cost of their reports."""

import re
import tempfile
import time
from pathlib import Path
from statistics import median

import tunesift
from support.timing import command
from support.workbench import fetched, started

NOTES = ("BGG+DGG+BGB+dcB", "C4+E4+G4+A4+G4+E4", "G+G+A+B+G+B+A+D")
SEARCHES = [f"search.html?notes={own}" for own in NOTES]


def seconds(address):
    start = time.perf_counter()
    status, _ = fetched(address)
    assert status == 200, address
    return time.perf_counter() - start


def first_visits(address):
    """The median over five pages of a kind, none of which was seen before; and a tune's page."""
    lists = {
        name: seconds(f"{address}{name}.html") for name in ("index", "findings", "suspects", "ask")
    }
    lists["tunes"] = seconds(address + "tunes.html") + seconds(address + "assets/tune-index.js")
    listed = b"".join(
        fetched(address + name)[1]
        for name in ("findings.html", "families.html", "assets/tune-index.js")
    )
    for kind in ("findings", "classes", "families", "tunes"):
        names = sorted({*re.findall(rf'"({kind}/[\w-]+)(?:\.html)?"', listed.decode())})
        lists[f"one of the {kind}"] = median(
            seconds(f"{address}{name}.html") for name in names[:: len(names) // 5][:5]
        )
    lists["search"] = median(seconds(address + own) for own in SEARCHES)
    return lists, f"{names[0]}.html"


def from_starting(kb, page):
    start = time.perf_counter()
    with started(kb.parent) as (address, _):
        seconds(address + page)
        return time.perf_counter() - start


def main(folder):
    for name in ("ryans", "essen"):
        kb = tunesift.demo(name, out=folder / name, report=False).kb
        tunesift.suspects(kb)
        print(f"{name}, starting after a command: {from_starting(kb, 'index.html'):.2f} s")
        with started(kb.parent) as (address, _):
            time.sleep(10)
            times, tune = first_visits(address)
        print(*(f"  {page}: {1000 * s:.0f} ms" for page, s in times.items()), sep="\n")
        for page in ("index.html", tune, SEARCHES[0]):
            print(f"  from starting to {page}: {from_starting(kb, page):.2f} s")
        cost = command("report", kb, "--out", out := kb.with_name("report"))
        size = sum(file.stat().st_size for file in out.rglob("*.*")) / 1e6
        print(f"{name}, report: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB, {size:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
