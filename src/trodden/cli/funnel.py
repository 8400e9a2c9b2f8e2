"""What the pipeline's commands show: progress while they work, and a funnel at the end."""

import argparse
import sys
import threading
import time
from typing import Any

from trodden.cli.frame import emit
from trodden.flows.funnel import funnel

__all__ = ["Progress", "finish", "funnel"]

PAUSE = 10  # seconds between lines, where they cannot be overwritten


class Progress:
    """Apps go through the stages side by side. One task may take minutes, so a clock shows that work goes on."""

    def __init__(self) -> None:
        self._at_work: dict[str, str] = {}
        self._began, self._ticking = time.monotonic(), False

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._at_work[stage] = f"{stage} {done}/{total}" if total else "starting"
        if not done:
            _show(self._at_work[stage])
        if done == total:
            del self._at_work[stage]
        if self._at_work and not self._ticking:
            self._ticking = True
            threading.Thread(target=self._tick, daemon=True).start()
        elif total and not self._at_work:
            _show("")

    def _tick(self) -> None:
        while True:
            time.sleep(0.5 if sys.stderr.isatty() else PAUSE)
            if not (lines := list(self._at_work.values())):
                self._ticking = False
                return
            _show(f"{', '.join(lines)}; {time.monotonic() - self._began:.0f} s")


def _show(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
    elif line:
        print(line, file=sys.stderr, flush=True)


def finish(args: argparse.Namespace, summary: dict[str, Any]) -> int:
    """Under `--json` the funnel goes to stderr, so that a log still says what happened."""
    _show("")
    if args.json:
        emit(argparse.Namespace(json=False, stdout=sys.stderr), None, funnel(summary))
    emit(args, summary, funnel(summary | {"errors": []}))
    for error in [] if args.json else summary["errors"]:
        emit(argparse.Namespace(json=False, stdout=sys.stderr), None, f"error: {error}")
    return 1 if summary["errors"] else 0
