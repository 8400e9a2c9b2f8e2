"""The bounded sample that induction reads.

Hashes do not depend on arrival, so neither does the sample; and the sample of several days' samples is all that has to
be computed when a day is added.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

Row = Mapping[str, Any]

# Recordings of pages are large, and their failures only rule explanations out.
PAGE_RETRIES, PAGE_LIMIT, PAGE_FAILURES = 4, 240, 8  # of one task; successes an app; successes for each failure
# Recordings of tool calls are small, and each failure and retry shows more of the app.
CALL_RETRIES, CALL_LIMIT = 16, 6000


class Sample(NamedTuple):
    rows: list[Row]
    crowded_out: int  # recordings that their kind had room for, and the app's limit had not


def sample(rows: Iterable[Row], per_kind: int, limit: int | None) -> Sample:
    """For each kind and verdict the tasks of lowest hash, without copies. The rows come in order of their task."""
    tasks: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    pools: dict[tuple[bool, str], list[tuple[tuple[int, str], int, Row]]] = defaultdict(list)
    seen: set[tuple[str, str]] = set()
    for place, row in enumerate(rows):
        status, task, calls = row["status"], row["task"], bool(row["wording"])
        most = per_kind if calls or status != "fail" else max(1, per_kind // PAGE_FAILURES)
        taken = tasks[row["wording"] or row["shape"], status]
        fits = taken[task] < (CALL_RETRIES if calls else PAGE_RETRIES) if task in taken else len(taken) < most
        if fits and (row["content"], status) not in seen:
            taken[task] += 1
            seen.add((row["content"], status))
            # Kinds of request take turns, so a limit thins the common ones and leaves the rare ones whole.
            pools[calls, status].append(((taken.total(), row["wording"]) if calls else (0, ""), place, row))

    chosen = []
    for (calls, status), pool in pools.items():
        room = limit or (CALL_LIMIT if calls else PAGE_LIMIT)
        chosen += sorted(pool)[: room if status != "fail" else max(1, room // 2)]
    return Sample([row for _, _, row in sorted(chosen, key=lambda item: item[1])], len(seen) - len(chosen))
