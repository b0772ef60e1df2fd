"""Timing processes from the outside, for the benchmarks."""

import os
import subprocess
import sys
from typing import NamedTuple

from support.running import COMMAND


class Cost(NamedTuple):
    """The memory is the peak of the largest process."""

    seconds: float
    gigabytes: float = 0


# A process begins with its parent's peak of memory, so a small one stands between.
_WATCHER = """
import os, subprocess, sys, time
start, nothing = time.perf_counter(), subprocess.DEVNULL
started = subprocess.Popen(sys.argv[1:], stdin=nothing, stdout=nothing, stderr=nothing)
_, status, usage = os.wait4(started.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 2**20)
sys.exit(bool(status))
"""


def process(words, folder=None, **environment):
    """Raises CalledProcessError if it fails."""
    watching = [sys.executable, "-S", "-c", _WATCHER, *map(str, words)]
    told = subprocess.check_output(watching, cwd=folder, env=os.environ | environment)
    return Cost(*map(float, told.split()))


def command(*arguments, **environment):
    return process([*COMMAND, *arguments], **environment)
