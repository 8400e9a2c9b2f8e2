"""Measure what the memory is worth to your model.

One agent does the same tasks of the live environment with each kind of memory:
  none      no memory
  raw       the nearest successful recordings, as text
  guides    guides as text, and no workflows
  hints     workflows as text
  callable  workflows as actions
  direct    a workflow that fits runs first, and the agent takes over (as in `trodden do`)

The memory is made offline from the recordings, online from the agent's own attempts, or both.
It is then frozen for the new tasks. Your own store is not touched.
"""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trodden.cli.frame import columns, emit, settings_of
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.agent.scores import Trial

MEMORIES = ("none", "raw", "guides", "hints", "callable", "direct")
MODES = ("offline", "online", "both")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="the recordings for offline memory (default: the settings' sources)")
    add("--out", metavar="FOLDER", default="experiment", help="for the tables and the plot (default: experiment)")
    add("--app", help="whose tasks are done (default: the only app of the recordings)")
    add("--memories", nargs="+", choices=MEMORIES, default=MEMORIES[:5], help="default: all but direct")
    add("--modes", nargs="+", choices=MODES, default=MODES[:1], help="default: offline")
    add("--tasks", type=int, default=20, metavar="N", help="tasks in the stream (default: 20)")
    add(
        "--orders", type=int, default=3, metavar="N", help="orders of the stream, where it is learned from (default: 3)"
    )
    add("--new-tasks", type=int, default=10, metavar="N", help="tasks for the frozen memory (default: 10)")
    add("--task-tokens", type=int, metavar="N", help="what the agent may spend on one task")
    add("--memory-tokens", type=int, default=2000, metavar="N", help="what memory may take of a prompt (default: 2000)")


def main(args: argparse.Namespace) -> None:
    settings = settings_of(args)
    if settings.model is None:
        raise UsageError("An experiment needs a model. Add [model] to the settings, with its name and base_url.")
    if not settings.transfer.environment:
        raise UsageError("An experiment needs live tasks. Set environment under [transfer].")
    if min(args.tasks, args.orders) < 1 or args.new_tasks < 0:
        raise UsageError("There is nothing to measure. Give 1 or more --tasks and --orders, and 0 or more --new-tasks.")
    if not find_spec("matplotlib"):
        raise UsageError("The plot needs Matplotlib. Install it with: pip install 'trodden[models]'")
    from trodden.flows.experiment import Design, experiment

    sizes = (args.tasks, args.orders, args.new_tasks)
    design = Design(args.memories, args.modes, *sizes, args.app, args.task_tokens, args.memory_tokens)
    summary = experiment(design, args.paths, settings, Path(args.out), _show)
    emit(args, summary, f"{table(summary)}\n\nThe tables and the plot are in {args.out}.")


def table(summary: list[dict[str, Any]]) -> str:
    def figure(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    head = ("tasks", "memory", "right", "stopped", "wrong", "success (95%)", "criteria", "steps", "extra", "tokens")
    rows = [
        (
            *(row["phase"], f"{row['memory']} {row['mode']}", row["right"], row["stopped"], row["wrong"]),
            f"{row['success']:.0%} ({row['low']:.0%}-{row['high']:.0%})",
            *(figure(row["criteria"], ".0%"), figure(row["step_success"], ".0%"), figure(row["extra_actions"], ".1f")),
            f"{row['tokens']:,.0f}",
            f"{row['preparation_tokens']:,.0f} tokens, {row['preparation_seconds']:.1f} s",
        )
        for row in summary
    ]
    return columns([(*head, "preparation"), *rows])


def _show(trial: "Trial") -> None:
    print(
        f"{trial.memory} {trial.mode}".strip(), f"task {trial.position + 1}: {trial.result}", sep=", ", file=sys.stderr
    )
