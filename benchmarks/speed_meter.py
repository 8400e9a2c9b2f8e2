"""Times a whole process, and weighs it together with all that it starts."""

import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil


@dataclass
class Measured:
    seconds: float
    cpu: float
    megabytes: float  # the greatest sum of the processes' resident memory
    output: Any

    @property
    def work(self) -> float:
        """The time without Prefect's start-up."""
        return self.seconds - float(self.output.get("start_seconds", 0))


def measure(*arguments: str | Path) -> Measured:
    """Runs Python with these arguments; it must print one JSON value."""
    peak, ended = 0, threading.Event()

    def weigh(process: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

    with tempfile.TemporaryFile() as errors:
        cpu, started = _cpu(), time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, stderr=errors)
        threading.Thread(target=weigh, args=[psutil.Process(process.pid)], daemon=True).start()
        output, _ = process.communicate()
        seconds = time.perf_counter() - started
        ended.set()
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{arguments} failed:\n{errors.read().decode()}")
    return Measured(seconds, _cpu() - cpu, peak / 1e6, json.loads(output))


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
