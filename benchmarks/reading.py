"""How fast, and in how much memory, one long file is read.

python benchmarks/reading.py [--megabytes 2000]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers import read_path

ROWS = [{"sku": f"A-{number}", "title": f"Shelf bracket, size {number}", "price": 4.5} for number in range(300)]


def chat(number: int) -> Iterator[dict[str, Any]]:
    call = {"id": "c", "type": "function", "function": {"name": "search", "arguments": json.dumps({"page": number})}}
    messages = [
        {"role": "user", "content": f"What is on page {number}?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(ROWS)},
    ]
    yield {"id": number, "messages": messages}


def spans(number: int) -> Iterator[dict[str, Any]]:
    trace = {"trace_id": f"{number:032x}", "start_time": 1740830400 + number}
    tool = {"tool.name": "search", "input.value": json.dumps({"page": number}), "output.value": json.dumps(ROWS)}
    yield trace | {"span_id": "b", "parent_span_id": "a", "attributes": tool}
    yield trace | {"span_id": "a", "attributes": {"input.value": f"What is on page {number}?"}}


def measure(path: Path) -> None:
    began = time.process_time()
    count = sum(isinstance(item, Trajectory) for item in read_path(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    size, seconds = path.stat().st_size / 1e6, time.process_time() - began
    print(f"{path.stem}: {size:,.0f} MB, {count:,} recordings, {seconds:.0f} CPU seconds, {peak:.0f} MiB at the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--file", type=Path, help="measure this file alone")
    args = parser.parse_args()
    if args.file:
        measure(args.file)
        return
    for records in (chat, spans):
        with tempfile.TemporaryDirectory() as folder:
            path, number = Path(folder, f"{records.__name__}.jsonl"), 0
            with path.open("wb") as file:
                while file.tell() < args.megabytes * 1e6:
                    number += 1
                    file.writelines(json.dumps(record).encode() + b"\n" for record in records(number))
            subprocess.run([sys.executable, __file__, "--file", str(path)], check=True)  # so that the peak is its own


if __name__ == "__main__":
    main()
