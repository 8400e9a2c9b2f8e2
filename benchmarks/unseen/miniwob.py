"""Record 24 further MiniWoB++ tasks with scripts, learn from them, and count right, stopped and wrong."""

import argparse
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks.scripted.app import NEW_VALUES
from benchmarks.scripted.command import FIRST_SEED, learn, table
from benchmarks.scripted.person import Person
from benchmarks.unseen.miniwob_scripts import SCRIPTS
from trodden import Memory
from trodden.transfer.miniwob import environment, pages, reward

RECORDED_SEED = 500_000  # apart from the seeds of live trials and of the measurement

# MiniWoB++'s own recorder, which made the crowd workers' files. It would send its data to a server at the end.
_RECORD = "() => { recorder.endRecording = () => {}; recorder.setup(); recorder.startRecording() }"
_RECORDED = "() => JSON.stringify({...recorder.data, rawReward: WOB_RAW_REWARD_GLOBAL})"


def record(episodes: Any, folder: Path, task: str, count: int) -> None:
    pattern, script = SCRIPTS[task]
    folder.mkdir(parents=True)
    for seed in range(RECORDED_SEED, RECORDED_SEED + count):
        episode = episodes(task, seed)
        page, values = episode.world.page, re.fullmatch(pattern, episode.instruction)
        assert values, episode.instruction
        page.add_script_tag(path=pages().parent / "core" / "record.js")
        page.evaluate(_RECORD)
        page.set_default_timeout(3000)
        with suppress(PlaywrightTimeout):  # the person gives up
            script(Person(page, Random(seed)), *values.groups())
        (folder / f"{seed}.json").write_text(page.evaluate(_RECORDED), encoding="utf-8")
        if reward(page) != 1:
            print(f"recorded a failure of {task}: {episode.instruction}", file=sys.stderr)


def attempt(episodes: Any, memory: Memory, task: str, seed: int) -> str:
    episode = episodes(task, seed)
    outcome = memory.run(episode.instruction, episode.world, app=task)
    earned = reward(episode.world.page)
    verdict = "right" if earned == 1 else "stopped" if earned is None and outcome.status == "stopped" else "wrong"
    if verdict != "right":
        print(f"{verdict} ({task}): {episode.instruction} {outcome.reason}", file=sys.stderr)
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the recordings and the store, and reuses those it finds")
    parser.add_argument("--recordings", type=int, default=10, help="of each task")
    parser.add_argument("--episodes", type=int, default=20, help="of each task")
    parser.add_argument("--only", nargs="+", choices=list(SCRIPTS), default=list(SCRIPTS), metavar="TASK")
    parser.add_argument("--record-only", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        with environment() as episodes:
            for task in options.only:
                if not (folder / "recordings" / task).exists():
                    record(episodes, folder / "recordings" / task, task, options.recordings)
        if options.record_only:
            return
        learn(folder, "miniwob")
        memory, seeds = Memory.open(folder / "store"), range(FIRST_SEED, FIRST_SEED + options.episodes)
        with environment() as episodes:
            counts = {task: Counter(attempt(episodes, memory, task, seed) for seed in seeds) for task in options.only}
    print(table({task: {NEW_VALUES: count} for task, count in counts.items()}))


if __name__ == "__main__":
    main()
