"""What `scan` finds and costs, and what the prompt says of requests that are in no log.

    python benchmarks/guides.py DATA [--only scan,prompts,pitfalls] [--folds 0,1] [--with-workflows] [--verbose]

DATA has the folders workbench, hwu64 and tau-airline. docs/benchmarks/guides.md has the method and the figures.
"""

import argparse
import gc
import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from trodden import Memory
from trodden.core.evidence import Entry
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.filtering import rejection
from trodden.induction import deduplicate, guides, induce
from trodden.induction.guides.findings import Findings
from trodden.publishing.composing import compose
from trodden.readers import read_path
from trodden.safety.writes import Writes
from trodden.scanning.runs import runs_of
from trodden.serving.memory import registry_of
from trodden.text.words import stems
from trodden.transfer import examine

FOLDS = 5
SETTINGS = Settings()
Row = dict[str, Any]


def lines(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def recordings(path: Path) -> list[Trajectory]:
    return [each for each in read_path(path) if isinstance(each, Trajectory) and not rejection(each, SETTINGS.filter)]


def learn(log: Sequence[Trajectory], with_workflows: bool) -> tuple[Memory, float]:
    """The pipeline's stages in this process, without copies; and the seconds of CPU that the guides took."""
    kept = {each.ids.key: each for each in {(each.ids.content, each.reward == 1): each for each in log}.values()}
    good, bad = ([each for each in kept.values() if (each.reward == 1) == side] for side in (True, False))
    app, failed, began = log[0].app, [each.ids.key for each in bad], time.process_time()
    entries: list[Entry] = guides.examine(
        guides.induce(app, good, bad, SETTINGS.induction), kept, failed, SETTINGS.induction
    )
    seconds = time.process_time() - began
    if with_workflows:
        drafts = deduplicate(induce(app, good, bad, SETTINGS.induction))
        entries += examine(app, drafts, kept, SETTINGS, failed=failed).entries
    return Memory(compose(entries, (), (), SETTINGS.publish, ())), seconds


def scan(data: Path) -> None:
    rows = [{k: v for k, v in row.items() if k != "reward"} for row in lines(data / "workbench/recordings.jsonl.gz")]
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            copies = (row | {"id": f"{row['id']}-{copy}"} for copy in range(times) for row in rows)
            Path(folder, "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in copies))
            began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            printed = subprocess.check_output([sys.executable, "-m", "trodden.cli", "scan", folder, "--json"])
            seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        found = len(json.loads(printed)["procedures"])
        print(f"scan of {times * len(rows):,} recordings: {found} procedures in {seconds:.1f} s ({cpu:.1f} s of CPU)")


def described(memory: Memory, log: Sequence[Trajectory], held_out: Iterable[Trajectory]) -> Counter[tuple[bool, bool]]:
    """By whether it failed, and whether a pitfall in the prompt for what its user said describes it."""
    counts, registry = Counter[tuple[bool, bool]](), registry_of(memory)
    for run in runs_of(held_out, SETTINGS.induction, Writes(log, SETTINGS.induction)):
        turns = [{"role": "user", "content": text} for text in run.said]
        prompts = [memory.prompt(turns[: at + 1] if run.talks else run.said[0]) for at in range(len(turns))]
        served = [
            claim
            for prompt in prompts
            for name in prompt.guides
            if (guide := registry.named(name).workflow.guide)
            for claim in guide.claims
            if claim.role == "pitfall" and claim.text in prompt
        ]
        counts[run.recording.reward != 1, any(map(Findings(run).holds, served))] += 1
    return counts


def report(title: str, counts: Counter[tuple[bool, bool]]) -> None:
    shares = (share(counts[side, True], counts[side, True] + counts[side, False]) for side in (True, False))
    print("{}: a served pitfall describes {} of the failures, and {} of the successes".format(title, *shares))


def share(count: int, total: int) -> str:
    return f"{count / max(total, 1):.1%} ({count} of {total})"


def nearest(log: Sequence[Trajectory], request: str) -> set[str]:
    """The tools of the success whose request shares most words with this one."""
    wanted = stems(request)
    good = (each for each in log if each.reward == 1)
    best = max(good, key=lambda each: len(wanted & stems(each.instruction)) / len(wanted | stems(each.instruction)))
    return {step.name for step in best.steps}


def workbench(data: Path, args: argparse.Namespace) -> None:
    tasks = {task["request"].strip(): task for task in lines(data / "workbench/tasks.jsonl.gz")}
    everything = recordings(data / "workbench/recordings.jsonl.gz")
    writers = {tool for task in tasks.values() for tool, _ in task["answer"]}
    foreign = [row["request"] for row in lines(data / "hwu64/requests.jsonl.gz")]
    counts, pitfalls, sizes, costs, times = Counter[str](), Counter[tuple[bool, bool]](), [], [], []
    for fold in args.folds:
        log, held_out = (
            [each for each in everything if (tasks[each.instruction.strip()]["fold"] == fold) == side]
            for side in (False, True)
        )
        memory, seconds = learn(log, args.with_workflows)
        costs.append(seconds)
        if "pitfalls" in args.only:
            pitfalls += described(memory, log, held_out)
        for task in (task for task in tasks.values() if task["fold"] == fold and "prompts" in args.only):
            began = time.process_time()
            prompt, wanted = memory.prompt(task["request"]), {tool for tool, _ in task["answer"]}
            times.append(time.process_time() - began)
            counts.update(requests=1, empty=not prompt)
            if wanted:
                named, steps = ({tool for tool in writers if f"{verb}{tool}" in prompt} for verb in ("", "Call "))
                counts.update(steps=wanted <= steps)
                counts.update(writing=1, named=wanted <= named, others=len(named - wanted))
                counts.update(nearest=wanted <= nearest(log, task["request"]))
                sizes.append(len(prompt))
                if args.verbose and not wanted <= named:
                    print(f"{task['kind']}: {task['request'][:90]!r} lacks {wanted - named}: {prompt.guides}")
        for request in foreign[fold::FOLDS] if "prompts" in args.only else ():
            counts.update(foreign=1, offered=bool(prompt := memory.prompt(request)))
            if args.verbose and prompt:
                print(f"{request!r} gets {(*prompt.workflows, *prompt.guides)}")
    print(f"WorkBench: inducing and testing the guides of a fold takes {median(costs):.1f} s of CPU")
    if sizes:
        print(f"the prompt names every write tool of the answer: {share(counts['named'], counts['writing'])}")
        print(f"it has a step for each: {share(counts['steps'], counts['writing'])}")
        print(f"the nearest successful recording has: {share(counts['nearest'], counts['writing'])}")
        print(f"other write tools named in a prompt: {counts['others'] / counts['writing']:.2f}")
        print(f"characters: median {median(sizes):.0f}, most {max(sizes)}; {1000 * median(times):.1f} ms of CPU")
        print(f"empty prompts: {share(counts['empty'], counts['requests'])}")
        print(f"HWU64's requests that get any prompt: {share(counts['offered'], counts['foreign'])}")
    if pitfalls:
        report("WorkBench", pitfalls)


def airline(data: Path, args: argparse.Namespace) -> None:
    everything, counts = recordings(data / "tau-airline"), Counter[tuple[bool, bool]]()
    tasks = sorted({each.ids.task for each in everything}, key=digest)
    for fold in args.folds:
        log, held_out = ([each for each in everything if (each.ids.task in tasks[fold::FOLDS]) == s] for s in (0, 1))
        counts += described(learn(log, args.with_workflows)[0], log, held_out)
    report("Airline", counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", type=lambda text: text.split(","), default=["scan", "prompts", "pitfalls"])
    parser.add_argument("--folds", type=lambda text: sorted(set(map(int, text.split(",")))), default=range(FOLDS))
    parser.add_argument("--with-workflows", action="store_true", help="induce those too, as the pipeline does")
    parser.add_argument("--verbose", action="store_true", help="print each miss, and each false offer")
    args = parser.parse_args()
    gc.set_threshold(100_000, 20, 100)  # as in the pipeline's workers
    if "scan" in args.only:
        scan(args.data)
    if {"prompts", "pitfalls"} & {*args.only}:
        workbench(args.data, args)
    if "pitfalls" in args.only:
        airline(args.data, args)


if __name__ == "__main__":
    main()
