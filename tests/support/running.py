"""Running tunesift as its users do, and looking at what it holds."""

import io
import json
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout

import tunesift
from tunesift.cli import run_command

COMMAND = [sys.executable, "-m", "tunesift"]


def run_apart(*arguments, **options):
    """In a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def run(*arguments, cwd="."):
    """The same in this process, which has its libraries loaded."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        try:
            run_command(list(map(str, arguments)))
        except SystemExit as end:
            status = end.code or 0
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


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


def concept_members(kb):
    """The ids of each finding's tunes, as queries see them."""
    members = {concept: set() for concept in column(kb, "SELECT ?c { [] ts:concept ?c }")}
    for row in tunesift.query(kb, "SELECT ?c ?id { [] ts:concept ?c . [] a ?c ; ts:id ?id }").rows:
        members[row["c"]].add(row["id"])
    return members
