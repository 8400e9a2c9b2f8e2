"""Generates recordings of a scripted, fallible agent at the catalogue, as OpenAI chat messages."""

import inspect
import json
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, Literal

from trodden.example.catalogue import TODAY, Catalogue, Machine, invent_namesakes, invent_number
from trodden.example.wordings import Goal, request

APP = "catalogue"
SYSTEM = "You answer questions about a factory's equipment, using the catalogue's tools."
PER_DAY = 20

Fault = Literal["planned date", "wrong machine", "denied", "cut off"]
# By a recording's place in its day, so that even a small set has every kind.
FAULTS: dict[int, Fault] = {4: "planned date", 7: "wrong machine", 10: "denied", 13: "planned date", 19: "cut off"}
ASKS_FOR_DEPARTMENT = 16


class Chat:
    """A conversation whose tool calls really run."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.tools = catalogue.tools
        self.messages: list[dict[str, Any]] = [{"role": "system", "content": SYSTEM}]

    def say(self, role: str, text: str) -> None:
        self.messages.append({"role": role, "content": text})

    def call(self, tool: str, **arguments: str) -> None:
        call_id = f"call_{len(self.messages)}"
        function = {"name": tool, "arguments": json.dumps(arguments, ensure_ascii=False)}
        calls = [{"id": call_id, "type": "function", "function": function}]
        try:
            content = json.dumps(self.tools[tool](**arguments), ensure_ascii=False)
        except (LookupError, PermissionError) as error:
            content = f"Error: {error}"
        self.messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": content})

    def schemas(self) -> Iterator[dict[str, Any]]:
        for name, tool in self.tools.items():
            properties = {parameter: {"type": "string"} for parameter in inspect.signature(tool).parameters}
            parameters = {"type": "object", "properties": properties, "required": list(properties)}
            yield {
                "type": "function",
                "function": {"name": name, "description": tool.__doc__, "parameters": parameters},
            }


def generate(count: int = 100, seed: int = 0) -> Iterator[dict[str, Any]]:
    """The reward is what the agent's own harness believed, so a planned inspection's date earns a full one."""
    for index in range(count):
        day, place = divmod(index, PER_DAY)
        fault = FAULTS.get(place)
        random = Random(f"recording {seed} {index}")
        chat = _converse(random, invent_number(random) if index else "М-042", fault, place == ASKS_FOR_DEPARTMENT)
        moment = datetime.combine(TODAY, time(8), UTC) + timedelta(days=day, minutes=25 * place)
        recording = {"id": f"generated-{seed}-{index:03}", "app": APP, "time": moment.isoformat(), "generated": True}
        if fault != "cut off":
            recording["reward"] = 0.0 if fault in ("wrong machine", "denied") else 1.0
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


def _converse(random: Random, number: str, fault: Fault | None, asks: bool) -> Chat:
    goal: Goal = "inspection" if fault or random.random() < 0.55 else "owner"
    shared = asks or fault == "wrong machine" or random.random() < 0.35
    machines = invent_namesakes(random, number, random.randint(2, 3) if shared else 1)
    while fault == "planned date" and not all(machine.latest("planned") for machine in machines):
        machines = invent_namesakes(random, number, len(machines))
    wanted = random.choice(machines[1:] if fault == "wrong machine" else machines)
    names_department = not asks and (shared or random.random() < 0.3)

    chat = Chat(Catalogue(machines, maintenance_denied=fault == "denied"))
    chat.say("user", request(random, goal, number, wanted.department if names_department else None))
    if random.random() < 0.12:
        chat.call("list_departments")
    if random.random() < 0.1:
        chat.call("search_equipment", number=number.replace("-", ""))
    chat.call("search_equipment", number=number)
    if asks:
        chat.say("assistant", f"Several machines have the number {number}. Which department is yours in?")
        chat.say("user", f"The one in the {wanted.department} department.")
    _answer(chat, random, goal, machines[0] if fault == "wrong machine" else wanted, fault)
    return chat


def _answer(chat: Chat, random: Random, goal: Goal, machine: Machine, fault: Fault | None) -> None:
    chat.call("open_card", card_id=machine.card_id)
    if random.random() < 0.15:
        chat.call("list_documents", card_id=machine.card_id)
    if goal == "owner":
        chat.say("assistant", f"The owner of {machine.number} is {machine.owner}.")
        return
    chat.call("list_maintenance", log_id=machine.log_id)
    if fault == "cut off":
        chat.messages.pop()
    elif fault == "denied":
        chat.say("assistant", "I have no access to the maintenance records, so I cannot give you the date.")
    else:
        inspected = machine.latest("planned" if fault == "planned date" else "completed")
        chat.say("assistant", f"Done. {machine.number} was last inspected on {inspected}.")
