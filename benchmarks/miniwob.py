"""MiniWoB++: learns from the crowd workers' recordings, then runs on seeds that the pipeline never saw.

    python -m benchmarks.miniwob DATA --folder OUT [--rows live hints live-3 nearest-3 …]

DATA has one folder of recordings for each task. A row is `live` (with live trials), `hints` (without) or `nearest`
(replays the recording whose instruction is most alike), and `-N` limits it to N recordings a task.
"""

import argparse
import json
import shelve
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from difflib import SequenceMatcher
from multiprocessing import get_context
from pathlib import Path

import trodden
from trodden import Browser, Memory, Trajectory, flows
from trodden.core import query as q
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.workflow import Act, Workflow
from trodden.matching import Binding, choose
from trodden.readers import read_path
from trodden.runtime import drive, execute
from trodden.serving.memory import registry_of
from trodden.transfer import miniwob

FIRST_SEED = 1_000_000
ROWS = ("live", "hints", "live-10", "live-3", "live-1", "nearest", "nearest-10", "nearest-3", "nearest-1")
RESULTS = ("right", "stopped", "wrong")


def files_of(task: Path, row: str) -> list[Path]:
    """With a limit, the first files in the order of their names' hashes."""
    limit = row.partition("-")[2]
    return sorted(task.iterdir(), key=lambda path: digest(path.name))[: int(limit) if limit else None]


def recordings_in(files: list[Path]) -> list[Trajectory]:
    return [each for path in files for each in read_path(path) if isinstance(each, Trajectory)]


def learn(tasks: list[Path], row: str, folder: Path) -> None:
    settings = Settings.model_validate({"transfer": {"environment": "miniwob"}} if row.startswith("live") else {})
    flows.run([path for task in tasks for path in files_of(task, row)], store=folder / row, settings=settings)


def literal(recording: Trajectory) -> Workflow:
    """The recording's own actions, each on the first element with the same tag and the same id, text or class."""
    steps = []
    for step in recording.steps:
        node = step.page and step.page.find(step.target)
        if node and step.kind in ("click", "type", "press"):
            marks = {
                "id": node.attrs.get("id"),
                "text": node.full_text,
                "class": node.attrs.get("class", "").split()[:1],
            }
            facts = [("tag", node.tag), *[(fact, mark) for fact, mark in marks.items() if mark][:1]]
            target = q.Query(where=tuple(q.Match(fact=f, value=q.Constant(value=v)) for f, v in facts), pick="first")
            value = q.Constant(value=next(iter(step.arguments.values()), None))
            steps.append(Act(action=step.kind, target=target, value=value))
    return Workflow(name="nearest", app=recording.app, goal=recording.instruction, steps=tuple(steps))


def measure(task: Path, row: str, folder: Path, seeds: int) -> Counter[str]:
    """An episode is fixed by its seed, so one that an equal program has run under equal code is not run again."""
    package = Path(trodden.__file__).parent
    code = digest([path.read_text() for part in ("core", "runtime") for path in sorted((package / part).glob("*.*"))])
    nearest, level = row.startswith("nearest"), "hint" if row.startswith("hints") else "callable"
    recordings = recordings_in(files_of(task, row)[: None if nearest else 1])
    app, counts = recordings[0].app, Counter[str]()
    memory = Memory() if nearest else Memory.open(folder / row)
    served = [entry.workflow for entry in registry_of(memory).entries(level, app)]
    with miniwob.environment() as environment, shelve.open(folder / "episodes" / task.name) as known:
        for seed in range(FIRST_SEED, FIRST_SEED + seeds) if nearest or served else ():
            episode = None
            if str(seed) not in known:
                episode = environment(task.name, seed)
                known[str(seed)] = episode.instruction, drive(episode.world.look())
            instruction, first_page = known[str(seed)]
            if nearest:
                closest = max(recordings, key=lambda each: SequenceMatcher(None, each.instruction, instruction).ratio())
                chosen = Binding(literal(closest), {})
            elif not isinstance(chosen := choose(instruction, served, first_page), Binding):
                continue
            if (key := digest(code, seed, chosen.workflow.behaviour, chosen.arguments)) not in known:
                page = (episode or environment(task.name, seed)).world.page
                if nearest:
                    outcome = drive(execute(chosen.workflow, {}, Browser(page, timeout=0.1)))
                else:
                    outcome = memory.run(instruction, Browser(page, miniwob.PATIENCE), app=app, min_level=level)
                reward = miniwob.reward(page)
                stopped = reward is None and outcome.status == "stopped"
                known[key] = "right" if reward == 1 else "stopped" if stopped else "wrong"
            counts[known[key]] += 1
    counts["stopped"] = seeds - counts["right"] - counts["wrong"]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folder", type=Path, required=True, help="for the stores and the results")
    parser.add_argument("--rows", nargs="+", default=ROWS)
    parser.add_argument("--only", nargs="+", metavar="TASK")
    parser.add_argument("--seeds", type=int, default=50)
    args = parser.parse_args()
    tasks = [task for task in sorted(args.data.iterdir()) if task.is_dir() and task.name in (args.only or [task.name])]
    (args.folder / "episodes").mkdir(parents=True, exist_ok=True)
    for row in args.rows:
        if not row.startswith("nearest"):
            learn(tasks, row, args.folder)
        with ProcessPoolExecutor(3, mp_context=get_context("spawn")) as pool:
            running = {task.name: pool.submit(measure, task, row, args.folder, args.seeds) for task in tasks}
            table = {name: future.result() for name, future in running.items()}
        (args.folder / f"{row}.json").write_text(json.dumps(table))
        total = sum(table.values(), Counter[str]())
        print(f"\n{row}: " + ", ".join(f"{total[result] / total.total():.1%} {result}" for result in RESULTS))
        for name, counts in table.items():
            print(f"  {name:30}" + " / ".join(f"{counts[result]:2}" for result in RESULTS), flush=True)


if __name__ == "__main__":
    main()
