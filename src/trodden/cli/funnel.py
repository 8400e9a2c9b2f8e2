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
    """One unit may take minutes, so a clock shows that the stage is still at work."""

    def __init__(self) -> None:
        self._line, self._began = "", 0.0
        self._ended = threading.Event()

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._line = f"{stage} {done}/{total}" if total else "starting"
        if not done:
            self._ended.set()
            self._began, self._ended = time.monotonic(), threading.Event()
            _show(self._line)
        if done == total:
            self._ended.set()
            if total:
                _show("")
        elif not done:
            threading.Thread(target=self._tick, args=[self._ended], daemon=True).start()

    def _tick(self, ended: threading.Event) -> None:
        while not ended.wait(0.5 if sys.stderr.isatty() else PAUSE):
            _show(f"{self._line}, {time.monotonic() - self._began:.0f} s")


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
