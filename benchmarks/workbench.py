"""Learns from real agents' logs of WorkBench, then does tasks that are in no log.

    python benchmarks/workbench.py DATA [--folds 0,1] [--without IDIOM] [--ablations] [--leave-out-kinds]

docs/benchmarks/workbench.md has the method and the figures, and says where the data comes from.
"""

from __future__ import annotations

import argparse
import gzip
import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from workbench_office import NOW, Office

from trodden import Memory, Tools
from trodden.core.settings import Settings
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.tree import decoded
from trodden.filtering import rejection
from trodden.induction import deduplicate, induce
from trodden.induction.idioms import IDIOMS, IN_CONVERSATIONS, ON_PAGES
from trodden.publishing.composing import compose
from trodden.readers import read_path
from trodden.storage import Store
from trodden.transfer import examine

FOLDS = 5
RESULTS = ("right", "stopped", "wrong")
Task = dict[str, Any]


class Benchmark:
    def __init__(self, data: Path, leave_out_kinds: bool) -> None:
        self.office = data / "office"
        with gzip.open(data / "tasks.jsonl.gz", "rt", encoding="utf-8") as lines:
            self.tasks: list[Task] = [json.loads(line) for line in lines]
        if leave_out_kinds:
            kinds = sorted({task["kind"] for task in self.tasks})
            self.tasks = [task | {"fold": kinds.index(task["kind"]) % FOLDS} for task in self.tasks]
        self.task_of = {task["request"].strip(): task for task in self.tasks}
        self.recordings: list[Trajectory] = []
        for each in read_path(data / "recordings.jsonl.gz"):
            if isinstance(each, Trajectory):
                self.recordings.append(each)
            else:
                print(f"A recording could not be read: {each.detail}", file=sys.stderr)

    def results(self, fold: int, without: Sequence[str]) -> Iterator[tuple[Task, str, str]]:
        """Each task of the fold, with its result and the reason for a stop."""
        log = [each for each in self.recordings if self.task_of[each.instruction.strip()]["fold"] != fold]
        with tempfile.TemporaryDirectory() as store:
            learn(log, Settings(induction=InductionSettings(without=tuple(without))), store)
            memory = Memory.open(store)
            for task in (task for task in self.tasks if task["fold"] == fold):
                office = Office(self.office)
                now = datetime.fromisoformat(NOW)
                outcome = memory.run(task["request"], Tools(office.tools()), min_level="hint", now=now)
                yield task, self.judged(task, office, outcome.status == "done"), outcome.reason

    def judged(self, task: Task, office: Office, done: bool) -> str:
        wanted = Office(self.office)
        if not done:
            return "stopped" if office.state() == wanted.state() else "wrong"
        for tool, arguments in task["answer"]:
            wanted.tools()[tool](**arguments)
        return "right" if office.state() == wanted.state() else "wrong"

    def check_office(self) -> None:
        """Makes the recorded calls again, and compares the results and the rewards with those recorded."""
        calls, rewards = Counter[bool](), Counter[bool]()
        for recording in self.recordings:
            office = Office(self.office)
            tools = office.tools()
            for step in (step for step in recording.steps if step.name in tools):
                result = tools[step.name](**step.arguments)
                if recording.reward == 1:
                    calls[decoded(result) == decoded(step.result)] += 1
            done = not (recording.answer or "").startswith("Agent stopped")  # at its limit of steps
            right = self.judged(self.task_of[recording.instruction.strip()], office, done) == "right"
            rewards[right == (recording.reward == 1)] += 1
        print(f"The office gives the recorded result for {calls[True]} of the {calls.total()} calls in the successes,")
        print(f"and the recorded reward for {rewards[True]} of the {rewards.total()} recordings.")


def learn(log: list[Trajectory], settings: Settings, store: str) -> None:
    """The pipeline's stages in this process, with every recording in the sample."""
    kept = {each.ids.key: each for each in log if rejection(each, settings.filter) is None}
    good, bad = ([each for each in kept.values() if (each.reward == 1) == side] for side in (True, False))
    app = log[0].app
    drafts = deduplicate(induce(app, good, bad, settings.induction, on_error=lambda text: print(text, file=sys.stderr)))
    entries = examine(app, drafts, kept, settings, failed=[each.ids.key for each in bad]).entries
    Store.open(store).publish(compose(entries, (), (), settings.publish, ()))


def row(name: str, results: Sequence[str]) -> str:
    shares = (f"{results.count(result) / len(results):.1%}" for result in RESULTS)
    return f"| {name} | {len(results)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with office/, tasks.jsonl.gz and recordings.jsonl.gz")
    parser.add_argument("--folds", type=lambda text: sorted(set(map(int, text.split(",")))), default=range(FOLDS))
    parser.add_argument("--without", action="append", default=[], choices=IDIOMS, metavar="IDIOM", help="repeatable")
    parser.add_argument(
        "--ablations",
        nargs="*",
        choices=IDIOMS,
        metavar="IDIOM",
        help="a row without each of these; by default all that tool calls use",
    )
    parser.add_argument("--leave-out-kinds", action="store_true", help="fold by kind, so no task's kind is in the log")
    parser.add_argument("--check-office", action="store_true", help="only compare the office with the recordings")
    parser.add_argument("--verbose", action="store_true", help="print each task that is not right")
    args = parser.parse_args()
    if not set(args.folds) <= set(range(FOLDS)):
        parser.error(f"The folds are 0 to {FOLDS - 1}.")
    if not (args.data / "tasks.jsonl.gz").is_file():
        parser.error(f"{args.data} has no tasks.jsonl.gz. docs/benchmarks/workbench.md says what the folder holds.")
    benchmark = Benchmark(args.data, args.leave_out_kinds)
    if args.check_office:
        benchmark.check_office()
        return

    def measured(without: list[str]) -> list[tuple[Task, str]]:
        found = []
        for fold in args.folds:
            began = time.process_time()
            for task, result, reason in benchmark.results(fold, without):
                found.append((task, result))
                if args.verbose and result != "right":
                    print(f"{result}: {task['kind']}: {task['request']!r} {reason}", file=sys.stderr)
            print(f"fold {fold}: {time.process_time() - began:.0f} s of CPU", file=sys.stderr)
        return found

    found, domains = measured(args.without), defaultdict(list)
    print(f"| | tasks | {' | '.join(RESULTS)} |\n|---|---|---|---|---|")
    print(row("the recorded GPT-4 agent", [task["gpt-4"] for task, _ in found]))
    print(row(" without ".join(["Trodden", *args.without]), [result for _, result in found]), flush=True)
    if args.ablations is None:
        for task, result in found:
            domains[task["kind"].rpartition("-")[0].replace("_", " ")].append(result)
        print("\n".join(row(f"– {domain}", results) for domain, results in sorted(domains.items())))
    else:
        for idiom in args.ablations or [name for name in IDIOMS if name not in ON_PAGES | IN_CONVERSATIONS]:
            print(row(f"without {idiom}", [result for _, result in measured([*args.without, idiom])]), flush=True)


if __name__ == "__main__":
    main()
