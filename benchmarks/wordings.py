"""People's own wordings: learns 14 one-call procedures of a home assistant, then answers new requests.

    python -m benchmarks.wordings HWU64 [--embeddings MODEL] [--verbose]

docs/benchmarks/wordings.md has the method and the figures.
"""

import argparse
import gzip
import json
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from trodden import Memory, Tools, flows
from trodden.core.settings import Settings

Row = dict[str, Any]

LOOK_UPS = {"list_alarms": "next", "stock_price": "price", "define": "meaning"}  # each with the field that it answers
SETS = {"known": "new wordings", "more": "asking for more", "other": "asking for something else"}


def result_of(tool: str, number: int) -> dict[str, str]:
    answers = {"next": f"{number % 24:02}:15", "price": f"{number}.25", "meaning": f"sense {number} of the dictionary"}
    return {LOOK_UPS[tool]: answers[LOOK_UPS[tool]]} if tool in LOOK_UPS else {"status": "ok"}


def recording(row: Row) -> Row:
    """The data has requests and their labels. The one call, its result and the answer are made from the label."""
    tool, arguments = row["call"]
    result = result_of(tool, row["id"])
    call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "user", "content": row["request"]},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
        {"role": "assistant", "content": f"That is {result[LOOK_UPS[tool]]}." if tool in LOOK_UPS else "Done."},
    ]
    return {"id": str(row["id"]), "app": "home", "time": "2025-03-04T09:00:00Z", "reward": 1, "messages": messages}


def calls_for(memory: Memory, request: str, tools: set[str]) -> list[tuple[str, Row]]:
    calls = []

    def called(tool: str, /, **arguments: Any) -> Any:
        calls.append((tool, arguments))
        return result_of(tool, 41)

    memory.run(request, Tools({tool: partial(called, tool) for tool in tools}), min_level="hint")
    return calls


def plain(tool: str, arguments: Row) -> tuple[str, dict[str, str]]:
    return tool, {name: str(value).casefold().strip(" .?!") for name, value in arguments.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with requests.jsonl.gz")
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--verbose", action="store_true", help="prints each wrong call")
    options = parser.parse_args()
    with gzip.open(options.data / "requests.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    log = [row for row in rows if row["set"] == "log"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "log.jsonl").write_text("\n".join(json.dumps(recording(row)) for row in log))
        settings = Settings.model_validate({"matching": {"embeddings": options.embeddings}})
        flows.run(Path(folder, "log.jsonl"), store=Path(folder, "store"), settings=settings)
        memory = Memory.open(Path(folder, "store"))

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    offered = Counter[str]()
    for row in (row for row in rows if row["set"] in SETS):
        calls = calls_for(memory, row["request"], {each["call"][0] for each in log})
        right = row["call"] and [plain(*call) for call in calls] == [plain(*row["call"])]
        counts[row["set"]][result := "right" if right else "wrong" if calls else "stopped"] += 1
        offered[row["set"]] += bool(memory.search(row["request"]))
        if options.verbose and result == "wrong":
            print(f"{row['request']!r}: {calls}, labelled {row['call']}")
    for name, title in SETS.items():
        figures = ", ".join(f"{counts[name][result]} {result}" for result in ("right", "stopped", "wrong"))
        print(f"{title}: {figures}; search offers a workflow for {offered[name]}")
    every = sum(counts.values(), Counter[str]())
    right, wrong = every["right"] / counts["known"].total(), every["wrong"] / every.total()
    print(f"{right:.1%} of the new wordings right, {wrong:.1%} of all wrong")


if __name__ == "__main__":
    main()
