"""Whether time and memory grow with the job and no faster, and whether an app with many procedures is served whole.

    python benchmarks/scale.py [rows] [turns] [procedures]

docs/benchmarks/scale.md has the method and the figures.
"""

from __future__ import annotations

import argparse
import gc
import json
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from trodden import Memory, Tools
from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory, Turn
from trodden.induction import induce

MOST_GROWTH = 11  # for ten times the job
FEWEST_SERVED = 295
REPEATS = 3
Job = Callable[[], object]

VERBS = "archive approve reject lock unlock publish suspend restore renew close cancel pin export sync flag".split()
THINGS = "invoice badge ticket parcel lease voucher permit course asset claim shift quote batch vendor route".split()
THINGS += "locker licence booking survey contract".split()
WORDINGS = ("{verb} {thing} {code}.", "Please {verb} {thing} {code}", "Could you {verb} the {thing} {code}? Thanks")


def orders(count: int, chance: random.Random) -> list[dict[str, Any]]:
    rows = [
        {"id": f"O-{number}", "status": chance.choice(("open", "paid")), "total": number % 997 + 0.5, "rank": number}
        for number in chance.sample(range(10**5, 10**6), count)
    ]
    return [row | ({"note": "gift"} if row["rank"] % 3 else {}) for row in rows]


def querying(count: int) -> Job:
    """Indexes a result, and asks each kind of query of it."""
    rows = orders(count, random.Random(0))

    def at(path: str, text: str = "", source: str = "orders") -> q.Query:
        demands = {"path": path, "text": text}.items()
        where = tuple(q.Match(fact=fact, value=q.Constant(value=value)) for fact, value in demands if value)
        return q.Query(source=source, where=where)

    is_open = (at("[].status", "open"),)
    values: list[q.Value] = [
        q.Read(query=at("[].total").but(beside=(at("[].id", rows[-1]["id"]),))),
        q.Read(query=at("[].total").but(beside=is_open, pick="all"), take="sum"),
        q.Read(query=at("[].note").but(beside=is_open), take="count"),
        q.Read(query=at("[].id").but(beside=is_open, pick="greatest", by=at("[].rank"))),
        q.Collect(item="row", over=q.Variable(name="orders"), value=q.Read(query=at("[].id", source="row"))),
    ]
    return lambda: list(map(Scope({"orders": rows}).value, values))


def learning_rows(count: int) -> Job:
    """Induces from six recordings in which a write's argument is picked from the rows."""
    recordings = []
    for seed in range(6):
        rows, shop = orders(count, random.Random(seed)), f"S-{4711 + 37 * seed}"
        best = max((row for row in rows if row["status"] == "open"), key=lambda row: row["rank"])
        steps = [Step("call", "list_orders", {"shop": shop}, rows), Step("call", "hold", {"id": best["id"]}, "Held.")]
        request = f"Hold the open order of the highest rank in shop {shop}."
        recordings.append(Trajectory(str(seed), "shop", request, steps, "Done.", 1, turns=[Turn("user", request, 0)]))
    return inducing(recordings)


def learning_turns(count: int) -> Job:
    """Induces from eight conversations, each about one loan after another."""
    recordings = []
    for seed in range(8):
        chance, steps, turns = random.Random(seed), list[Step](), list[Turn]()
        while len(turns) < count:
            loan = f"L{chance.randrange(10**5, 10**6)}"
            turns.append(Turn("user", chance.choice(("Please renew {}.", "Can I renew {}?")).format(loan), len(steps)))
            steps.append(Step("call", "get_loan", {"loan_id": loan}, {"loan_id": loan, "status": "active"}))
            turns += [Turn("assistant", f"Shall I renew {loan}?", len(steps)), Turn("user", "Yes.", len(steps))]
            steps.append(Step("call", "renew_loan", {"loan_id": loan}, {"status": "renewed"}))
            turns.append(Turn("assistant", "It is renewed.", len(steps)))
        recordings.append(Trajectory(str(seed), "desk", turns[0].text, steps, turns[-1].text, 1, turns=turns))
    return inducing(recordings)


def inducing(recordings: list[Trajectory]) -> Job:
    def job() -> None:
        if not induce(recordings[0].app, recordings, [], Settings().induction):
            raise SystemExit("Nothing was learned, so the time would mean nothing.")

    return job


def seconds(job: Job) -> float:
    gc.collect()
    started = time.process_time()
    job()
    return time.process_time() - started


def megabytes(job: Job) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def grows_in_proportion(name: str, make: Callable[[int], Job], size: int) -> bool:
    jobs = make(size), make(10 * size)
    times = [min(own) for own in zip(*([seconds(job) for job in jobs] for _ in range(REPEATS)), strict=True)]
    sizes = [megabytes(job) for job in jobs]
    print(f"{name}, {size} and {10 * size}:", end=" ")
    print(f"{times[0]:.3f} s and {times[1]:.3f} s ({times[1] / times[0]:.1f} times);", end=" ")
    print(f"{sizes[0]:.1f} MB and {sizes[1]:.1f} MB ({sizes[1] / sizes[0]:.1f} times)")
    return max(times[1] / times[0], sizes[1] / sizes[0]) <= MOST_GROWTH


def recording(verb: str, thing: str, number: int, chance: random.Random) -> dict[str, Any]:
    code = f"{thing[0].upper()}-{chance.randrange(10**4, 10**5)}"
    call = {"id": "1", "type": "function", "function": {"name": f"{verb}_{thing}", "arguments": f'{{"id": "{code}"}}'}}
    messages = [
        {"role": "user", "content": WORDINGS[number % len(WORDINGS)].format(verb=verb, thing=thing, code=code)},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": '{"status": "ok"}'},
        {"role": "assistant", "content": "Done."},
    ]
    return {"id": f"{verb}-{thing}-{number}", "app": "office", "reward": 1, "messages": messages}


def all_are_served() -> bool:
    """Runs the whole pipeline, then asks for each procedure once."""
    chance, procedures = random.Random(0), list(product(VERBS, THINGS))
    tools = Tools({f"{verb}_{thing}": lambda id: {"status": "ok"} for verb, thing in procedures})
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps(recording(*each, number, chance)) for each in procedures for number in range(6))
        Path(folder, "log.jsonl").write_text("\n".join(lines))
        command, started = [sys.executable, "-m", "trodden.cli", "run", "log.jsonl", "--json"], time.perf_counter()
        served = json.loads(subprocess.check_output(command, cwd=folder))["workflows"]["served"]
        took, memory, right = time.perf_counter() - started, Memory.open(f"{folder}/.trodden"), 0
        for verb, thing in procedures:
            code = f"{thing[0].upper()}-55555"
            outcome = memory.run(f"Please {verb} {thing} {code}", tools, min_level="hint")
            calls = [(action["name"], action["arguments"]) for action in outcome.actions]
            right += outcome.status == "done" and calls == [(f"{verb}_{thing}", {"id": code})]
    print(f"{len(procedures)} procedures: {served} served in {took:.0f} s, and {right} done on a new request")
    return min(served, right) >= FEWEST_SERVED


PARTS: dict[str, Callable[[], bool]] = {
    "rows": lambda: (
        grows_in_proportion("queries, rows", querying, 500) & grows_in_proportion("induction, rows", learning_rows, 500)
    ),
    "turns": lambda: grows_in_proportion("induction, turns", learning_turns, 100),
    "procedures": all_are_served,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    held = [PARTS[part]() for part in parts]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
