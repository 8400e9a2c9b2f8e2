"""A scripted agent that works as untidily as real ones: by several routes, with slips, and often in vain."""

import inspect
import json
from collections.abc import Iterator
from random import Random
from typing import Any, Literal

from trodden.example.catalogue import Catalogue, Machine, invent_machine, invent_namesakes, invent_number
from trodden.example.wordings import Goal, request

SYSTEM = "You answer questions about a factory's equipment, using the catalogue's tools."
ANSWERS: dict[Goal, tuple[str, ...]] = {
    "inspection": (
        "Done. {number} was last inspected on {value}.",
        "The last inspection was on {value}.",
        "I checked the log of the {model} in {department}. Its latest inspection is dated **{value}**.",
        "{value}. Anything else?",
    ),
    "owner": (
        "The owner of {number} is {value}.",
        "{value} is responsible for it.",
        "That is the {model} in {department}, and its card names {value} as the owner.",
    ),
}

Fault = Literal["planned date", "any record", "wrong machine", "gave up", "guessed", "denied", "cut off"]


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
            content = json.dumps(self._run(tool, arguments), ensure_ascii=False)
        except (LookupError, PermissionError) as error:
            content = f"Error: {error}"
        self.messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": content})

    def _run(self, tool: str, arguments: dict[str, str]) -> Any:
        if tool not in self.tools:
            raise LookupError(f"there is no tool named {tool}")
        if missing := inspect.signature(self.tools[tool]).parameters.keys() - arguments.keys():
            raise LookupError(f"{min(missing)} is required")
        return self.tools[tool](**arguments)

    def schemas(self) -> Iterator[dict[str, Any]]:
        for name, tool in self.tools.items():
            properties = {parameter: {"type": "string"} for parameter in inspect.signature(tool).parameters}
            parameters = {"type": "object", "properties": properties, "required": list(properties)}
            yield {
                "type": "function",
                "function": {"name": name, "description": tool.__doc__, "parameters": parameters},
            }


def converse(random: Random, number: str, fault: Fault | None, asks: bool) -> Chat:
    """With `asks`, the request does not say which of several machines is meant, and the agent asks."""
    may_be_either = fault in (None, "wrong machine", "gave up")
    goal: Goal = "owner" if may_be_either and random.random() < 0.45 else "inspection"
    shared = asks or fault == "wrong machine" or random.random() < 0.35
    machines = invent_namesakes(random, number, random.randint(2, 3) if shared else 1)
    while not _tempts(machines, fault):
        machines = invent_namesakes(random, number, len(machines))
    wanted = random.choice(machines[1:] if fault == "wrong machine" else machines)
    department = wanted.department if not asks and (shared or random.random() < 0.3) else None
    others = [invent_machine(random, invent_number(random, "СР"), wanted.department) for _ in range(2)]

    chat = Chat(Catalogue([others[0], *machines, others[1]], maintenance_denied=fault == "denied"))
    chat.say("user", request(random, goal, number, department))
    if fault == "gave up":
        chat.call("search_equipment", number=number[2:])
        chat.say("assistant", f"I could not find {number} in the catalogue. Please check the number.")
        return chat
    _search(chat, random, number, None if fault == "wrong machine" else department)
    if asks:
        chat.say("assistant", f"Several machines have the number {number}. Which department is yours in?")
        chat.say("user", f"The one in the {wanted.department} department.")
    elif shared and random.random() < 0.2:
        chat.call("open_card", card_id=next(each for each in machines if each is not wanted).card_id)
    _answer(chat, random, goal, machines[0] if fault == "wrong machine" else wanted, fault)
    return chat


def _tempts(machines: list[Machine], fault: Fault | None) -> bool:
    """Whether the data is such that the fault gives a wrong answer."""
    if fault == "any record":
        return all(machine.log[0].date != machine.latest("completed") for machine in machines)
    if fault == "wrong machine":
        return len({each.owner for each in machines}) == len({e.latest("completed") for e in machines}) == len(machines)
    return fault != "planned date" or all(machine.latest("planned") for machine in machines)


def _search(chat: Chat, random: Random, number: str, department: str | None) -> None:
    slips: tuple[tuple[str, dict[str, str]], ...] = (
        ("list_departments", {}),
        ("search_equipment", {"number": number.replace("-", "")}),
        ("search_equipment", {"query": number}),
        ("open_card", {"card_id": number}),
        ("get_machine", {"number": number}),
    )
    for tool, arguments in slips:
        if random.random() < 0.08:
            chat.call(tool, **arguments)
    if department and random.random() < 0.25:
        chat.call("list_equipment", department=department)
        return
    for _ in range(2 if random.random() < 0.1 else 1):
        chat.call("search_equipment", number=number)


def _answer(chat: Chat, random: Random, goal: Goal, machine: Machine, fault: Fault | None) -> None:
    if goal == "inspection" and random.random() < 0.15:
        chat.call("list_maintenance", log_id=machine.card_id)
    chat.call("open_card", card_id=machine.card_id)
    if random.random() < 0.15:
        chat.call("list_documents", card_id=machine.card_id)
    if fault != "guessed" and (goal == "inspection" or random.random() < 0.1):
        chat.call("list_maintenance", log_id=machine.log_id)
    if fault == "cut off":
        chat.messages.pop()
    elif fault == "denied":
        chat.say("assistant", "I have no access to the maintenance records, so I cannot give you the date.")
    else:
        dates = {"planned date": machine.latest("planned"), "any record": machine.log[0].date, "guessed": "2025-03-01"}
        value = machine.owner if goal == "owner" else dates.get(fault or "", machine.latest("completed"))
        chat.say("assistant", random.choice(ANSWERS[goal]).format(value=value, **vars(machine)))
