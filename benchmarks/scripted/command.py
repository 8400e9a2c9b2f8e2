"""Record an app's procedures, learn from the recordings, and count right, stopped and wrong on new tasks."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks.scripted.app import IMPOSSIBLE, NEW_VALUES, App, Inapplicable, begin, running
from benchmarks.scripted.person import Person
from trodden import Browser, Memory, Outcome, flows
from trodden.core.settings import load_settings
from trodden.flows.funnel import funnel
from trodden.recording import Recorder

Run = Callable[[str, Browser], Outcome]
FIRST_SEED = 1_000_000  # live trials never get this far
VERDICTS = ("right", "stopped", "wrong")


def record(app: App, folder: Path, count: int) -> None:
    with running(app) as page:
        for procedure in app.procedures:
            for index in range(count):
                random = Random(f"recording {procedure} {index}")
                task = app.prepare(procedure, NEW_VALUES, random)
                begin(app, page)
                with Recorder(folder, task.asked(index), app=app.name, fields={"generated": True}) as recorder:
                    recorder.page(page, frames=False)
                    answer = task.perform(Person(page, random))
                    worked = app.database() == task.wanted and task.is_answered_by(answer)
                    recorder.finish(success=worked, answer=answer)
                print(f"recorded{'' if worked else ' a failure'}: {task.asked(index)}", file=sys.stderr)


def learn(folder: Path, environment: str | None) -> None:
    (folder / "trodden.toml").write_text(f'[transfer]\nenvironment = "{environment}"\n' if environment else "")
    summary = flows.run(folder / "recordings", store=folder / "store", settings=load_settings(folder / "trodden.toml"))
    print(funnel(summary), file=sys.stderr)


def attempt(app: App, page: Page, run: Run, procedure: str, change: str, seed: int) -> str:
    """Wrong is a false "done", or any change to the database other than the one that was asked for."""
    try:
        task = app.prepare(procedure, change, Random(f"episode {seed} {procedure} {change}"))
    except Inapplicable:
        return ""
    before = app.database()
    begin(app, page)
    outcome = run(task.asked(seed), Browser(page, timeout=2))
    after, possible = app.database(), change not in IMPOSSIBLE
    if outcome.status == "done":
        verdict = "right" if possible and after == task.wanted and task.is_answered_by(outcome.result) else "wrong"
    else:
        verdict = "stopped" if after == before or (possible and after == task.wanted) else "wrong"
    if verdict != ("right" if possible else "stopped"):
        print(f"{verdict} ({change}): {task.asked(seed)} {outcome.reason or outcome.result}", file=sys.stderr)
    return verdict


def measure(app: App, run: Run, episodes: dict[str, int]) -> dict[str, dict[str, Counter[str]]]:
    with running(app) as page:
        return {
            procedure: {
                change: Counter(attempt(app, page, run, procedure, change, FIRST_SEED + n) for n in range(count))
                for change, count in episodes.items()
            }
            for procedure in app.procedures
        }


def table(counts: dict[str, dict[str, Counter[str]]]) -> str:
    changes = list(next(iter(counts.values())))
    total = {change: sum((row[change] for row in counts.values()), Counter[str]()) for change in changes}
    lines = [["right / stopped / wrong", *changes], ["---"] * (len(changes) + 1)]
    for name, row in (counts | {"all": total}).items():
        lines.append([name, *(" / ".join(str(row[change][verdict]) for verdict in VERDICTS) for change in changes)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main(app: App, environment: str | None = None, recordings: int = 5) -> None:
    """Without a live environment, the hints are run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the recordings and the store, and reuses those it finds")
    parser.add_argument("--recordings", type=int, default=recordings, help="of each procedure")
    parser.add_argument("--episodes", type=int, default=10, help="of each procedure, on new values")
    parser.add_argument("--hostile", type=int, default=2, help="episodes of each procedure under each hostile change")
    parser.add_argument("--only", nargs="+", choices=app.procedures, help="measure only these procedures")
    parser.add_argument("--record-only", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        if not (folder / "recordings").exists():
            record(app, folder / "recordings", options.recordings)
        if options.record_only:
            return
        learn(folder, environment)
        app.procedures = options.only or app.procedures
        episodes = {NEW_VALUES: options.episodes} | dict.fromkeys(app.changes, options.hostile)
        memory, level = Memory.open(folder / "store"), "callable" if environment else "hint"
        counts = measure(app, partial(memory.run, app=app.name, min_level=level), episodes)
    print(json.dumps(counts) if options.json else table(counts))
