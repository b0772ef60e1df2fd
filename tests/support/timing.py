"""Timing processes from the outside, for the benchmarks."""

import os
import subprocess
import time
from typing import NamedTuple

from support.running import COMMAND


class Cost(NamedTuple):
    """The memory is the peak of the largest process."""

    seconds: float
    gigabytes: float = 0


def process(words, folder=None, **environment):
    """Raises CalledProcessError if it fails."""
    start = time.perf_counter()
    started = subprocess.Popen(
        [*map(str, words)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(started.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, words)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 2**20)


def command(*arguments, **environment):
    return process([*COMMAND, *arguments], **environment)
