"""Running tunesift as its users do, and looking at what it holds."""

import json
import subprocess
import sys

import tunesift

COMMAND = [sys.executable, "-m", "tunesift"]


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def run_json(*arguments):
    done = run(*arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def counts(kb, dimension="genre"):
    records = tunesift.info(kb).as_records()
    return {r["class"]: r["tunes"] for r in records if r["dimension"] == dimension}


def column(kb, sparql):
    return [next(iter(row.values())) for row in tunesift.query(kb, sparql).rows]


def read_one(folder, name, content, **options):
    """The tunes, skips and warnings of a file with this content."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return tunesift.notes(path, **options)
