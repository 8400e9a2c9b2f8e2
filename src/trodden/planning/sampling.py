"""The bounded sample that induction reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

RETRIES = 4  # recordings of one task with the same shape and verdict

R = TypeVar("R", bound=Mapping[str, Any])


def sample(rows: Iterable[R], per_shape: int, limit: int) -> list[R]:
    """For each shape and verdict the tasks of lowest hash, without copies. The rows come in order of their task.

    Hashes do not depend on arrival, so neither does the sample; and the sample of several days' samples is all that
    has to be computed when a day is added.
    """
    room = {"pass": limit, "fail": max(1, limit // 2)}
    most = {"pass": per_shape, "fail": max(1, per_shape // 8)}  # failures only rule explanations out
    tasks: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    seen: set[tuple[str, str]] = set()
    chosen = []
    for row in rows:
        status, task = row["status"], row["task"]
        if not room[status] or (row["content"], status) in seen:
            continue
        taken = tasks[row["shape"], status]
        if taken[task] < RETRIES if task in taken else len(taken) < most[status]:
            taken[task] += 1
            room[status] -= 1
            seen.add((row["content"], status))
            chosen.append(row)
            if not any(room.values()):
                break
    return chosen
