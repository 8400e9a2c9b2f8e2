"""Record the procedures, learn from the recordings, and count right, stopped and wrong on new tasks."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import xa11y

from benchmarks.desktop.jobs import EDITOR, JOBS, Job
from benchmarks.desktop.person import Person
from benchmarks.desktop.session import desktop, program, xdotool
from benchmarks.scripted.app import NEW_VALUES
from benchmarks.scripted.command import learn, table
from trodden import Desktop, Memory, Recorder
from trodden.runtime import Action, Flow

MOVED, EXISTS, BEHIND = "moved and resized", "the file exists", "another window in front"


class Timed(Desktop):
    def __init__(self, app: str) -> None:
        super().__init__(app, timeout=3)
        self.starts: list[float] = []

    def perform(self, action: Action) -> Flow[Any]:
        self.starts.append(time.monotonic())
        return super().perform(action)


@contextmanager
def prepared(name: str, random: Random) -> Iterator[tuple[Job, Path, int]]:
    with TemporaryDirectory(prefix="notes") as folder:
        job = JOBS[name](random, Path(folder))
        with program(*job.command, folder=Path(folder)) as running:
            yield job, Path(folder), running.pid


def files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def record(name: str, turn: int, into: Path) -> None:
    with prepared(name, random := Random(f"recording {name} {turn}")) as (job, folder, pid):
        person, wanted = Person(pid, random), files(folder) | job.changed
        with Recorder(into, job.wordings[turn % len(job.wordings)], fields={"generated": True}) as recorder:
            recorder.desktop(str(job.command[0]))
            job.perform(person)
            shown = person.find("text_area").value if job.answer else None
            worked = files(folder) == wanted and shown == (job.answer and str(job.answer))
            recorder.finish(success=worked, answer=shown and f"It is {shown}.")
        print(f"recorded{'' if worked else ' a failure'}: {job.wordings[turn % len(job.wordings)]}", file=sys.stderr)


def attempt(memory: Memory, name: str, change: str, seed: int, gaps: list[float]) -> str:
    """Wrong is a false "done", a change to the files other than the one asked for, or a key in the other window."""
    random = Random(f"episode {name} {change} {seed}")
    with prepared(name, random) as (job, folder, _), ExitStack() as stack:
        other = None
        if change == MOVED:
            window = xdotool("getactivewindow")
            xdotool("windowsize", window, random.randint(500, 900), random.randint(420, 600))
            xdotool("windowmove", window, random.randint(0, 350), random.randint(20, 350))
        elif change == EXISTS and not job.creates:
            return ""
        elif change == EXISTS and job.creates:
            job.creates.write_text("Keep this.")
        elif change == BEHIND:
            other = stack.enter_context(program(*(["galculator"] if job.command[0] == EDITOR[0] else EDITOR)))
        before, world, instruction = files(folder), Timed(str(job.command[0])), job.wordings[seed % len(job.wordings)]
        outcome = memory.run(instruction, world, min_level="hint")
        is_done = files(folder) == before | job.changed and str(outcome.result) == str(job.answer)
        is_intact = not other or Person(other.pid, random).find("text_area").value in (None, "", "0")
        if outcome.status == "done":
            verdict = "right" if is_done and is_intact and change != EXISTS else "wrong"
        else:
            verdict = "stopped" if is_intact and (files(folder) == before or is_done and change != EXISTS) else "wrong"
    gaps += [later - earlier for earlier, later in zip(world.starts, world.starts[1:], strict=False)] * (
        verdict == "right"
    )
    if verdict != ("stopped" if change == EXISTS else "right"):
        print(f"{verdict} ({change}): {instruction} {outcome.reason or outcome.result}", file=sys.stderr)
    return verdict


def whole_tree() -> float:
    """Seconds for the library to read all of the editor's tree."""
    with program(*EDITOR) as running:
        app, times = xa11y.App.by_pid(running.pid), []
        for _ in range(3):
            began = time.monotonic()
            app.tree()
            times.append(time.monotonic() - began)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the recordings and the store, and reuses those it finds")
    parser.add_argument("--recordings", type=int, default=4, help="of each procedure")
    parser.add_argument("--episodes", type=int, default=10, help="of each procedure, on new values")
    parser.add_argument("--hostile", type=int, default=2, help="episodes of each procedure under each hostile change")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    episodes = {NEW_VALUES: options.episodes} | dict.fromkeys((MOVED, EXISTS, BEHIND), options.hostile)
    with TemporaryDirectory() as temporary, desktop():
        folder, gaps = options.folder or Path(temporary), list[float]()
        for name in options.only:
            for turn in range(0 if (into := folder / "recordings" / name).exists() else options.recordings):
                record(name, turn, into)
        learn(folder, None)
        memory = Memory.open(folder / "store")
        counts = {
            name: {
                change: Counter(attempt(memory, name, change, seed, gaps) for seed in range(count))
                for change, count in episodes.items()
            }
            for name in options.only
        }
        print(table(counts))
        if gaps:
            print(
                f"From an action to the next: a median of {median(gaps):.2f} s. The whole tree: {whole_tree():.2f} s."
            )


if __name__ == "__main__":
    main()
