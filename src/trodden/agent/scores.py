"""An experiment's trials, summed up for each condition."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Any

_Z = 1.96  # for 95%


@dataclass(frozen=True)
class Trial:
    memory: str
    mode: str
    phase: str  # "stream", or "frozen" for the new tasks that follow
    order: int
    position: int
    seed: int
    change: str
    result: str  # right, stopped or wrong
    reason: str
    criteria: float  # the share that were met
    actions: int
    failed_actions: int
    tokens: int
    preparation_tokens: int  # spent on the memory before this task
    preparation_seconds: float


def summarise(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    fewest: dict[int, int] = {}
    conditions = defaultdict(list)
    for trial in trials:
        conditions[trial.phase, trial.memory, trial.mode].append(trial)
        if trial.result == "right":
            fewest[trial.seed] = min(trial.actions, fewest.get(trial.seed, trial.actions))
    return [
        {"phase": phase, "memory": memory, "mode": mode, **_scores(own, fewest)}
        for (phase, memory, mode), own in sorted(conditions.items(), key=lambda item: item[0][0] != "stream")
    ]


def interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's, which holds for few tasks and for shares near 0 or 1."""
    centre, spread = share + _Z**2 / (2 * count), _Z * sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    low, high = ((centre + side) / (1 + _Z**2 / count) for side in (-spread, spread))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def _scores(trials: Sequence[Trial], fewest: dict[int, int]) -> dict[str, Any]:
    results = [trial.result for trial in trials]
    success, tasks = results.count("right") / len(trials), len({trial.seed for trial in trials})
    low, high = interval(success, tasks)  # another order of the same tasks is not another sample
    actions = sum(trial.actions for trial in trials)
    extra = [trial.actions - fewest[trial.seed] for trial in trials if trial.result == "right"]
    last = {trial.order: trial for trial in trials}.values()
    return {
        "tasks": tasks,
        **{result: results.count(result) for result in ("right", "stopped", "wrong")},
        "success": success,
        "low": low,
        "high": high,
        "criteria": fmean(trial.criteria for trial in trials),
        "step_success": 1 - sum(trial.failed_actions for trial in trials) / actions if actions else None,
        "extra_actions": fmean(extra) if extra else None,
        "tokens": fmean(trial.tokens for trial in trials),
        "preparation_tokens": fmean(trial.preparation_tokens for trial in last),
        "preparation_seconds": fmean(trial.preparation_seconds for trial in last),
    }
