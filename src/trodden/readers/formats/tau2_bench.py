"""tau2-bench results. `tasks` and the checks are ground truth: only the ticket of an agent with no user is read."""

from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, events, tools_of
from trodden.readers.formats.tau_bench import without_control_tokens
from trodden.readers.problems import Unreadable
from trodden.readers.source import Source
from trodden.readers.values import Json, dig, first, mapping, objects, string


def recognises(record: Json) -> bool:
    return "simulations" in record or record.keys() >= {"task_id", "messages", "reward_info", "termination_reason"}


def read(record: Json, source: Source) -> Iterator[Trajectory | Unreadable]:
    environment = mapping(dig(record, "info", "environment_info"))
    tickets = {string(task.get("id")): string(task.get("ticket")) for task in objects(record.get("tasks"))}
    for number, simulation in enumerate(record.get("simulations", [record]), 1):
        try:
            yield _recording(mapping(simulation), environment, tickets, source)
        except Unreadable as error:
            yield Unreadable(f"Simulation {number}: {error}")


def _recording(simulation: Json, environment: Json, tickets: dict[str, str], source: Source) -> Trajectory:
    if not isinstance(simulation.get("messages"), list):
        raise Unreadable("It has no list of messages. Run it again.")
    said = list(without_control_tokens(_said(objects(simulation["messages"]), source)))
    if not any(event.kind == "user" for event in said) and (ticket := tickets.get(string(simulation.get("task_id")))):
        said.insert(0, Event("user", ticket))
    recording = conversation(said)
    recording.system = string(simulation.get("policy") or environment.get("policy")) or recording.system
    recording.tools = tools_of(list(mapping(environment.get("tool_defs")).values()))
    known = {
        "app": simulation.get("app") or environment.get("domain_name"),
        "time": first(simulation, "start_time", "timestamp"),
        "reward": dig(simulation, "reward_info", "reward"),
    }
    own = {name: simulation.get(name) for name in ("id", "task_id", "trial", "termination_reason")}
    return describe(recording, known | own, source)


def _said(messages: list[Json], source: Source) -> Iterator[Event]:
    """The user has tools too, whose calls and results the agent never saw."""
    for message in messages:
        for each in objects(message.get("tool_messages")) or [message]:
            if each.get("requestor") != "user":
                said = events(each, source.time(each.get("timestamp")))
                yield from (event for event in said if event.kind != "call" or each.get("role") != "user")
