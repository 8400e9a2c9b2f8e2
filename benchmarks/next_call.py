"""How often the memory gives the exact next call of a conversation that it has not seen.

    python benchmarks/next_call.py RECORDINGS [RECORDINGS ...]

The tasks are split into five folds. Each fold is judged with the workflows that the other four give and that pass the
transfer tests. docs/benchmarks/conversations.md has the method and the figures.
"""

from __future__ import annotations

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from trodden.core.evidence import at_least
from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.workflow import Workflow
from trodden.filtering import rejection
from trodden.induction import deduplicate, induce
from trodden.readers import read_path
from trodden.serving.conversation import Suggestion, next_steps
from trodden.transfer import examine

FOLDS = 5
Messages = list[dict[str, Any]]


def served(recordings: list[Trajectory], passing: float) -> list[Workflow]:
    settings, app = Settings(), recordings[0].app
    recordings = [each for each in recordings if rejection(each, settings.filter) is None]
    successes = [each for each in recordings if succeeded(each, passing)]
    failures = [each for each in recordings if not succeeded(each, passing)]
    drafts = deduplicate(induce(app, successes, failures, settings.induction))
    entries = examine(app, drafts, {each.ids.key: each for each in recordings}, settings).entries
    return [entry.workflow for entry in entries if at_least(entry.level, "hint")]


def succeeded(recording: Trajectory, passing: float) -> bool:
    return (recording.reward or 0) >= passing


def points(recording: Trajectory) -> Iterator[tuple[Messages, Step | None]]:
    """Every point at which the agent had to act: the history, and its call, or None where it spoke."""
    messages: Messages = []
    for position, step in enumerate([*recording.steps, None]):
        turns = [turn for turn in recording.turns if turn.position == position]
        aside = turns.pop().text if step and turns and turns[-1].role == "assistant" else None  # said with the call
        for turn in turns:
            if turn.role == "assistant" and messages:
                yield list(messages), None
            messages.append({"role": turn.role, "content": turn.text})
        if step:
            yield list(messages), step
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            result = f"Error: {step.error}" if step.error else step.result
            calls = [{"id": str(position), "function": function}]
            messages.append({"role": "assistant", "content": aside, "tool_calls": calls})
            content = result if isinstance(result, str) else json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": str(position), "content": content})


def has_its_check(suggestion: Suggestion) -> bool:
    """Whether the text that the agent would be given cites a rule of the policy before the call."""
    return "The rule:" in str(suggestion).partition("If so, call")[0]


def measure(recordings: list[Trajectory], passing: float, ignored: list[str], shuffle: int) -> dict[str, Any]:
    tasks = sorted({each.ids.task for each in recordings})
    if shuffle:
        random.Random(shuffle).shuffle(tasks)
    tools: dict[str, Counter[str]] = defaultdict(Counter)
    other: Counter[str] = Counter(dict.fromkeys(("writes offered", "of them without a check"), 0))
    for fold in range(FOLDS):
        unseen = set(tasks[fold::FOLDS])
        workflows = served([each for each in recordings if each.ids.task not in unseen], passing)
        library = {workflow.behaviour: workflow for workflow in workflows}
        for recording in (each for each in recordings if each.ids.task in unseen):
            for messages, step in points(recording):
                first = next(iter(next_steps(messages, workflows, library)), None)
                call = first.call if first else None
                if first and call and call.writes:
                    other["writes offered"] += 1
                    other["of them in failed conversations"] += not succeeded(recording, passing)
                    other["of them without a check"] += not has_its_check(first)
                if not succeeded(recording, passing) or (step and step.name in ignored):
                    continue
                if step is None:
                    other["turns to the user"] += 1
                    other["calls offered there"] += call is not None
                    continue
                right = call is not None and (call.tool, call.arguments) == (step.name, step.arguments)
                tools[step.name].update(calls=1, offered=int(call is not None), right=int(right))
    total = sum(tools.values(), Counter[str]())
    return {"total": total, "tools": dict(sorted(tools.items(), key=lambda pair: -pair[1]["calls"])), **other}


def report(path: str, figures: dict[str, Any]) -> None:
    print(f"{path}\n{'recorded call':34}{'calls':>7}{'right':>7}{'stopped':>9}{'wrong':>7}")
    for name, row in (*figures["tools"].items(), ("all", figures["total"])):
        calls, offered, right = row["calls"], row["offered"], row["right"]
        print(f"{name:34}{calls:7}{right:7}{calls - offered:9}{offered - right:7}")
    stray = figures.get("calls offered there", 0)
    print(f"right: {right / max(calls, 1):.1%} of all calls, {right / max(offered, 1):.1%} of those offered")
    wrong, points = offered - right, calls + figures.get("turns to the user", 0)
    print(f"wrong: {wrong / max(calls, 1):.1%} of all calls")
    print(
        f"with the calls offered where the agent spoke counted as wrong: {(wrong + stray) / max(points, 1):.1%} "
        f"of all points are wrong, and {right / max(offered + stray, 1):.1%} of those offered are right"
    )
    print("\n".join(f"{name}: {count}" for name, count in figures.items() if isinstance(count, int)), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", help="a file or folder of one app's conversations; each is measured alone")
    parser.add_argument("--passing", type=float, default=1.0, help="the least reward of a success")
    parser.add_argument("--ignore", nargs="*", default=["think"], help="tools whose calls are not scored")
    parser.add_argument("--shuffle", type=int, default=0, help="a seed for other folds than those by hash")
    options = parser.parse_args()
    for path in options.paths:
        recordings = [each for each in read_path(path) if isinstance(each, Trajectory)]
        if len({each.ids.task for each in recordings}) < FOLDS:
            parser.error(f"{path} has fewer than {FOLDS} tasks. Give a file or folder of recorded conversations.")
        report(path, measure(recordings, options.passing, options.ignore, options.shuffle))


if __name__ == "__main__":
    main()
