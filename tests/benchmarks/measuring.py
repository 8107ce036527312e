"""Run the spkplug command, and measure its time and the memory of all its processes together."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.1f} CPU s, {self.megabytes:.0f} MB"


def spkplug_cost(*arguments, cache):
    command = [Path(sys.executable).with_name("spkplug"), *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    before, started, peak = sum(os.times()[2:4]), time.perf_counter(), 0
    process = psutil.Popen(command, env=os.environ | {"SPKPLUG_CACHE": str(cache)}, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        time.sleep(min(0.005 + (time.perf_counter() - started) / 100, 0.1))
    if process.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - before, peak / 1e6)
