"""An experiment: one agent does the same live tasks with each kind of memory, at equal model and limits."""

import random
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from math import factorial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from trodden.agent import Advice, Agent, Attempt
from trodden.agent.advice import OFFERED, from_memory, from_recordings
from trodden.agent.plot import draw
from trodden.agent.scores import Trial, summarise
from trodden.core.errors import TroddenError, UsageError
from trodden.core.receipts import STAGES
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.flows import run
from trodden.flows.online import learn, memory_of, recorded_policy
from trodden.llm import Model
from trodden.serving.memory import registry_of
from trodden.serving.prompt import prompt_for
from trodden.storage import Store, recordings
from trodden.transfer import Episode
from trodden.transfer.environments import Opener, judged, opened

# How each memory of workflows reaches the agent: its form, and whether a workflow that fits runs before the model.
_WORKFLOWS = {"callable": ("actions", False), "direct": ("both", True)}
_TEXTS = ("guides", "hints")  # each alone, so that the worth of either shows
FIRST_SEED = 1_000_000  # far from those of the transfer tests
MOST_RECORDINGS = 1000  # among which the raw memory finds the nearest


@dataclass(frozen=True)
class Design:
    memories: Sequence[str]  # "none", "raw", or one of _TEXTS or _WORKFLOWS
    modes: Sequence[str]  # "offline", "online" or "both"
    tasks: int
    orders: int = 1
    new_tasks: int = 0
    app: str | None = None
    task_tokens: int | None = None
    memory_tokens: int = 2000

    @property
    def sequences(self) -> list[tuple[int, ...]]:
        """The seeds in each order, all different: the stream, and after it the new tasks."""
        seeds = range(FIRST_SEED, FIRST_SEED + self.tasks + self.new_tasks)
        found, shuffler = dict.fromkeys([tuple(seeds)]), random.Random(0)
        while len(found) < min(self.orders, factorial(self.tasks)):
            found[*shuffler.sample(seeds[: self.tasks], self.tasks), *seeds[self.tasks :]] = None
        return list(found)


def experiment(
    design: Design, paths: Sequence[str], settings: Settings, out: Path, progress: Callable[[Trial], None] | None = None
) -> list[dict[str, Any]]:
    """Writes trials.parquet, summary.parquet and plot.png into `out`, and returns the summary.

    The agent's replies and the offline memory stay there too, so an experiment that was cut short goes on from them.
    """
    assert settings.model
    offline = Store.open(out / "offline")
    if any(mode != "online" for memory, mode in _conditions(design) if memory != "none"):
        _require_complete(run(paths, store=offline, settings=settings))
    model = Model(settings.model, replies=Store.open(out / "agent").replies)
    limits: dict[str, Any] = {"allowance": design.task_tokens, "policy": recorded_policy(offline, design.app)}
    agent = Agent(model, settings, lambda _: not settings.transfer.read_only, **limits)
    trials = []
    with opened(settings) as open_episode:
        for trial in _Bench(design, design.app or _only_app(offline), agent, open_episode).trials(offline):
            trials.append(trial)
            if progress:
                progress(trial)
    summary = summarise(trials)
    out.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist([asdict(trial) for trial in trials]), out / "trials.parquet")
    pq.write_table(pa.Table.from_pylist(summary), out / "summary.parquet")
    draw(summary, settings.model.name, out / "plot.png")
    return summary


def _conditions(design: Design) -> list[tuple[str, str]]:
    return list(dict.fromkeys((m, "" if m == "none" else mode) for m in design.memories for mode in design.modes))


def _require_complete(summary: dict[str, Any]) -> None:
    """A memory that is only half made would not be a fair one."""
    if summary["errors"] or any(stage["postponed"] for stage in summary["stages"].values()):
        raise TroddenError(f"The memory could not be prepared. {' '.join(summary['errors'] or summary['notes'])}")


def _only_app(store: Store) -> str:
    apps = sorted(store.view().apps()) if store.log.newest() else []
    if len(apps) != 1:
        raise UsageError(f"Which app's tasks are meant? Give --app{', one of: ' * bool(apps)}{', '.join(apps[:20])}.")
    return apps[0]


@dataclass
class _Bench:
    design: Design
    app: str
    agent: Agent
    open_episode: Opener
    _read: dict[str, Trajectory] = field(default_factory=dict)

    def trials(self, offline: Store) -> Iterator[Trial]:
        for memory, mode in _conditions(self.design):
            if mode not in ("online", "both"):  # nothing is learned, so one order stands for all
                yield from self._series(memory, mode, 0, offline)
                continue
            for order in range(len(self.design.sequences)):
                with tempfile.TemporaryDirectory() as folder:
                    if mode == "both":
                        shutil.copytree(offline.location, folder, dirs_exist_ok=True)
                    yield from self._series(memory, mode, order, Store.open(folder))

    def _series(self, memory: str, mode: str, order: int, store: Store) -> Iterator[Trial]:
        for position, seed in enumerate(self.design.sequences[order]):
            phase = "stream" if position < self.design.tasks else "frozen"
            with self.open_episode(self.app, seed) as episode:
                if episode is None:
                    raise UsageError(f'The environment has no app "{self.app}". Give another with --app.')
                attempt = self.agent.do(episode.instruction, episode.world, self._advice(memory, store, episode))
                if attempt.postponed:
                    raise attempt.postponed
                scores = _scores(episode, attempt)
            yield Trial(memory, mode, phase, order, position, seed, **scores, **_cost(memory, store))
            if phase == "stream" and mode in ("online", "both"):
                # The evaluators decide what is learned. Only one that reads rewards sees the environment's verdict.
                recording = attempt.recording
                recording.app, recording.id = self.app, f"task-{seed}"
                recording.reward = float(scores["result"] == "right" and attempt.outcome.status == "done")
                _require_complete(learn(recording, store, self.agent.settings).summary)

    def _advice(self, memory: str, store: Store, episode: Episode) -> Advice:
        budget = self.design.memory_tokens
        if memory == "none":
            return Advice()
        if memory == "raw":
            return from_recordings(self._successes(store), episode.instruction, budget)
        if memory in _TEXTS:
            registry, shown = registry_of(memory_of(store)), (memory == "hints", memory == "guides")
            return Advice(prompt_for(registry, episode.instruction, self.app, OFFERED, budget, *shown))
        form, first = _WORKFLOWS[memory]
        return from_memory(memory_of(store), episode.instruction, self.app, form, first=first, budget=budget)

    def _successes(self, store: Store) -> list[Trajectory]:
        rows = list(store.view().find("status", ["pass"], self.app)) if store.log.newest() else []
        rows = sorted(rows, key=lambda row: (row["task"], row["content"]))[:MOST_RECORDINGS]
        for row in rows:
            if row["key"] not in self._read:
                (stored,) = store.artifacts.take(row["part"], [row["row"]], recordings.columns())
                self._read[row["key"]] = recordings.from_row(stored)
        return [self._read[row["key"]] for row in rows]


def _scores(episode: Episode, attempt: Attempt) -> dict[str, Any]:
    outcome, steps = attempt.outcome, attempt.recording.steps
    result, reason = judged(episode, outcome)
    verdict = episode.judge(outcome) if result != "right" and not episode.must_stop else result == "right"
    met = list(verdict.values()) if isinstance(verdict, Mapping) else [result == "right"]
    return {
        "change": episode.change,
        "result": result,
        "reason": reason,
        "criteria": sum(map(bool, met)) / (len(met) or 1),
        "actions": len(steps),
        "failed_actions": sum(step.error is not None for step in steps),
        "tokens": attempt.tokens,
    }


def _cost(memory: str, store: Store) -> dict[str, Any]:
    """Raw recordings need only the stages up to their verdicts."""
    wanted = () if memory == "none" else ("ingest", "filter", "verify") if memory == "raw" else STAGES
    stages = [snapshot.summary["stages"][stage] for snapshot in store.log for stage in wanted]
    return {f"preparation_{unit}": sum(stage[unit] for stage in stages) for unit in ("tokens", "seconds")}
