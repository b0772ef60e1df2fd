"""Times the whole product, beside an earlier commit and beside its peers, and prints the worst first."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.product import jobs, pages, peers
from benchmarks.product.inputs import INPUTS
from benchmarks.product.results import print_growth, print_worst_first
from benchmarks.product.sides import Side, installed

WAYS = ("command", "python", "page", "install", "peers")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of real collections")
parser.add_argument("--against", default="e603f9b", help="a commit, or none")
parser.add_argument("--on", nargs="+", choices=INPUTS, default=[*INPUTS], help="the collections")
parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
parser.add_argument(
    "--only", nargs="+", default=(), help="the commands to run, after the first `add`"
)
parser.add_argument("--once", action="store_true", help="leave out each command's second time")
asked = parser.parse_args()


def measured(scratch):
    libraries = [installed(None, scratch / "now")]
    if asked.against != "none":
        libraries.append(installed(asked.against, scratch / "then"))

    def sides(name):
        return [Side(library.with_name(name), library) for library in libraries]

    if "install" in asked.ways:
        yield from jobs.on_a_new_install(sides("install"))
    if {*asked.ways} - {"install"}:
        jobs.compile_everything(sides("compiling"), asked.data.resolve())
    for name in asked.on if {"command", "python", "page"} & {*asked.ways} else ():
        collection = INPUTS[name](scratch / f"input-{name}", asked.data.resolve())
        for way in {"command", "python"}.intersection(asked.ways):
            chosen = jobs.chosen(collection, asked.only)
            yield from jobs.timed(name, way, chosen, sides(f"{name}-{way}"), once=asked.once)
        if "page" in asked.ways:
            yield from pages.timed(name, collection, sides(f"{name}-page"))
    if "peers" in asked.ways:
        yield from peers.timed(sides("peers")[0])


with tempfile.TemporaryDirectory() as folder:
    rows, os.environ["TUNESIFT_CACHE"] = [], f"{folder}/cache"
    for row in measured(Path(folder)):
        rows.append(row)
        print(row, flush=True)
print_worst_first(rows)
print_growth(rows, "10000", "100000")
