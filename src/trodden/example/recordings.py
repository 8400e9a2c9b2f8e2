"""Generates recordings of the scripted agent at the catalogue, as OpenAI chat messages."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from trodden.example.agent import Fault, converse
from trodden.example.catalogue import TODAY, invent_number

APP = "catalogue"
PER_DAY = 20

# By a recording's place in its day, so that even a small set has every kind. Half of the attempts fail.
FAULTS: dict[int, Fault] = {2: "gave up", 4: "planned date", 5: "any record", 7: "wrong machine", 10: "denied"}
FAULTS |= {11: "guessed", 13: "planned date", 15: "any record", 17: "wrong machine", 19: "cut off"}
ASKS_FOR_DEPARTMENT = 16


def generate(count: int = 100, seed: int = 0) -> Iterator[dict[str, Any]]:
    """The reward is what the agent's own harness believed, so a planned inspection's date earns a full one."""
    for index in range(count):
        day, place = divmod(index, PER_DAY)
        fault = FAULTS.get(place)
        random = Random(f"recording {seed} {index}")
        chat = converse(random, invent_number(random) if index else "М-042", fault, place == ASKS_FOR_DEPARTMENT)
        moment = datetime.combine(TODAY, time(8), UTC) + timedelta(days=day, minutes=25 * place)
        recording = {"id": f"generated-{seed}-{index:03}", "app": APP, "time": moment.isoformat(), "generated": True}
        if fault != "cut off":
            recording["reward"] = 1.0 if fault in (None, "planned date") else 0.0
        yield recording | {"tools": list(chat.schemas()), "messages": chat.messages}


def write(folder: Path, count: int = 100, seed: int = 0) -> list[Path]:
    """One JSON Lines file a day."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for day, recordings in groupby(generate(count, seed), key=lambda recording: recording["time"][:10]):
        files.append(folder / f"generated-{day}.jsonl")
        lines = (json.dumps(recording, ensure_ascii=False) + "\n" for recording in recordings)
        files[-1].write_text("".join(lines), encoding="utf-8")
    return files
