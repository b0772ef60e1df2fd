"""One commit's tunesift, installed as a user has it, with a folder and a cache of its own."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.running import COMMAND
from support.timing import Cost, process

_CALLS = """
import json, sys, time, tunesift
seconds = []
for name, arguments, keywords in json.loads(sys.argv[1]):
    start = time.perf_counter()
    getattr(tunesift, name)(*arguments, **keywords)
    seconds.append(time.perf_counter() - start)
with open("seconds.json", "w") as file:
    json.dump(seconds, file)
"""


def installed(commit, folder):
    """The library of a commit or, with None, of the last one here."""
    subprocess.run(["git", "clone", "-q", Path(__file__).parents[3], folder / "source"], check=True)
    if commit:
        subprocess.run(["git", "-C", folder / "source", "checkout", "-q", commit], check=True)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
    subprocess.run([*install, folder / "library", folder / "source"], check=True)
    return folder / "library"


@dataclass
class Side:
    folder: Path
    library: Path

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        self.environment = {
            "PYTHONPATH": str(self.library),
            "PYTHONDONTWRITEBYTECODE": "",
            "TUNESIFT_CACHE": str(self.folder / "cache"),
        }

    def command(self, *words):
        return process([*COMMAND, *words], self.folder, **self.environment)

    def calls(self, calls):
        """The cost of each call, as a name, arguments and keywords. They share one new process."""
        script = [sys.executable, "-c", _CALLS, json.dumps(calls, default=str)]
        memory = process(script, self.folder, **self.environment).gigabytes
        return [Cost(own, memory) for own in json.loads((self.folder / "seconds.json").read_text())]
