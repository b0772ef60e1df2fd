"""Timing commands from the outside, for the benchmarks."""

import os
import subprocess
import time
from typing import NamedTuple

from support.running import COMMAND


class Cost(NamedTuple):
    """The memory is the peak of the command's largest process."""

    seconds: float
    gigabytes: float


def command(*arguments, **environment):
    start = time.perf_counter()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 2**20)
