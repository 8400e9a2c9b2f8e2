"""What the pipeline's commands show: progress while they work, and a funnel at the end."""

import argparse
import sys
import time
from typing import Any

from trodden.cli.frame import emit
from trodden.flows.funnel import funnel

__all__ = ["Progress", "finish", "funnel"]

PAUSE = 5  # seconds between lines, where they cannot be overwritten


class Progress:
    def __init__(self) -> None:
        self._last = -float(PAUSE)

    def __call__(self, stage: str, done: int, total: int) -> None:
        line = f"{stage} {done}/{total}" if total else "starting"
        if sys.stderr.isatty():
            print(f"\r\x1b[K{'' if total and done == total else line}", end="", file=sys.stderr, flush=True)
        elif not done or time.monotonic() - self._last >= PAUSE:
            self._last = time.monotonic()
            print(line, file=sys.stderr, flush=True)


def finish(args: argparse.Namespace, summary: dict[str, Any]) -> int:
    """Under `--json` the funnel goes to stderr, so that a log still says what happened."""
    if args.json:
        emit(argparse.Namespace(json=False, stdout=sys.stderr), None, funnel(summary))
    emit(args, summary, funnel(summary | {"errors": []}))
    for error in [] if args.json else summary["errors"]:
        emit(argparse.Namespace(json=False, stdout=sys.stderr), None, f"error: {error}")
    return 1 if summary["errors"] else 0
