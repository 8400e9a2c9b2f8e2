"""Learns a support desk's jobs from generated recordings, then asks for them in new words, and for their near misses.

    python -m benchmarks.desk [--folder OUT] [--embeddings MODEL] [--verbose]

docs/benchmarks/desk.md has the method and the figures.
"""

import argparse
import json
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.desk.backend import Desk
from benchmarks.desk.procedures import Agent, values
from trodden import Memory, Outcome, Tools, flows
from trodden.core.settings import Settings

RECORDINGS = 12  # of each job
REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text(encoding="utf-8"))
SETS = {"logged": "recorded wordings", "new": "new wordings", "near": "near misses"}
ANSWERS = ("It is {}.", "{}.", "I checked: the answer is {}.")


def recording(desk: Desk, job: str, number: int) -> dict[str, Any]:
    chance, wordings = Random(f"{job} {number}"), REQUESTS[job]["logged"]
    given = values(desk, chance)
    messages: list[dict[str, Any]] = [{"role": "user", "content": wordings[number % len(wordings)].format(**given)}]

    def call(tool: str, **arguments: Any) -> Any:
        result, key = desk.tools[tool](**arguments), f"call-{len(messages)}"
        made = {"id": key, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        content = result if isinstance(result, str) else json.dumps(result)
        messages.extend(
            ({"role": "assistant", "tool_calls": [made]}, {"role": "tool", "tool_call_id": key, "content": content})
        )
        return result

    answer = getattr(Agent(call, chance, given), job)()
    messages.append(
        {"role": "assistant", "content": "Done." if answer is None else chance.choice(ANSWERS).format(answer)}
    )
    desk.reset()
    return {"id": f"{job}-{number}", "app": "desk", "time": "2025-05-06T09:00:00Z", "reward": 1, "messages": messages}


def tried(desk: Desk, memory: Memory, job: str, wording: str, wanted: bool) -> tuple[str, str, Outcome]:
    """Right leaves the systems as the agent would, and gives its answer. Stopped leaves them untouched."""
    chance = Random(wording)
    given, before = values(desk, chance), desk.state()
    answer = getattr(Agent(lambda tool, **arguments: desk.tools[tool](**arguments), chance, given), job)()
    expected = desk.state()
    desk.reset()
    outcome = memory.run(request := wording.format(**given), Tools(desk.tools), app="desk", min_level="hint")
    after = desk.state()
    desk.reset()
    if outcome.status == "stopped":
        return "stopped" if after == before else "wrong", request, outcome
    right = wanted and after == expected and (answer is None or str(outcome.result) == str(answer))
    return "right" if right else "wrong", request, outcome


def results(folder: Path, embeddings: str | None, verbose: bool) -> Iterator[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        desk = Desk(Path(scratch, "repository"))
        lines = (json.dumps(recording(desk, job, number)) for job in REQUESTS for number in range(RECORDINGS))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "log.jsonl").write_text("\n".join(lines))
        settings = Settings.model_validate({"matching": {"embeddings": embeddings}})
        flows.run(folder / "log.jsonl", store=folder / "store", settings=settings)
        memory = Memory.open(folder / "store")
        for job, kind, wording in ((j, k, w) for j, sets in REQUESTS.items() for k in SETS for w in sets[k]):
            result, request, outcome = tried(desk, memory, job, wording, kind != "near")
            if verbose and result != ("stopped" if kind == "near" else "right"):
                print(f"{result:8}{kind:7}{request!r}: {outcome.reason or (outcome.workflow, outcome.result)}")
            yield job, kind, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keeps the recordings and the store")
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--verbose", action="store_true", help="prints each request that did not go as it should")
    options = parser.parse_args()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for job, kind, result in results(options.folder or Path(scratch), options.embeddings, options.verbose):
            counts[job, kind][result] += 1
            counts["all", kind][result] += 1
    print(f"{'right / stopped / wrong':24}" + "".join(f"{title:>20}" for title in SETS.values()))
    for job in (*REQUESTS, "all"):
        cells = (
            " / ".join(str(counts[job, kind][result]) for result in ("right", "stopped", "wrong")) for kind in SETS
        )
        print(f"{job:24}" + "".join(f"{cell:>20}" for cell in cells))


if __name__ == "__main__":
    main()
