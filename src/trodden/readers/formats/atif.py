"""Harbor's Agent Trajectory Interchange Format."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, call, result_of, text_of, tools_of
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, objects, outcome, string


def recognises(record: Json) -> bool:
    return string(record.get("schema_version")).startswith("ATIF-v") and "steps" in record


def read(record: Json, source: Source) -> Iterator[Fragment]:
    """Session ids are not unique, so files are linked by the paths with which they name each other."""
    source.notes["atif"] = count = source.notes.get("atif", 0) + 1
    name = source.name if count == 1 else f"{source.name} {count}"
    paths = [record.get("continued_trajectory_ref"), *(ref.get("trajectory_path") for ref in _references(record))]
    named = [near for path in paths if path and (near := source.near(path))]
    yield Fragment([_link(each) for each in (name, *named)], [_link(name), record])


def _link(name: str) -> str:
    return re.sub(r"\.(gz|zst)$", "", posixpath.normpath(name))


def _references(record: Json) -> Iterator[Json]:
    for step in objects(record.get("steps")):
        for result in objects(dig(step, "observation", "results")):
            yield from objects(result.get("subagent_trajectory_ref"))


def join(fragments: list[tuple[str, Json]], source: Source) -> Iterator[Trajectory]:
    files = dict(fragments)
    named = {
        _near(name, path)
        for name, record in fragments
        for path in (
            record.get("continued_trajectory_ref"),
            *(ref.get("trajectory_path") for ref in _references(record)),
        )
    }
    for name in [name for name in files if name not in named] or [min(files)]:
        record = files[name]
        said = list(_said(name, record, dict(files), source))
        if not any(event.kind == "user" for event in said):  # a continuation alone: only its copied steps tell the task
            asked = [step for step in objects(record.get("steps")) if step.get("source") == "user"]
            said[:0] = _step(asked[0], name, source) if asked else ()
        recording = conversation(said)
        rules, _, rest = recording.instruction.partition("\nTask Description:\n")  # as Terminus words its prompt
        task, is_buried, _ = rest.partition("\nCurrent terminal state:")
        if is_buried:
            turn = next(turn for turn in recording.turns if turn.role == "user")
            recording.system = recording.system or rules.strip()
            recording.instruction = turn.text = task.strip()
        recording.id = string(first(record, "trajectory_id", "session_id"))
        recording.tools = tools_of(dig(record, "agent", "tool_definitions"))
        own = {key: record[key] for key in ("app", "reward", "task_id", "session_id") if key in record}
        yield describe(recording, _trial(source) | mapping(record.get("extra")) | own, source)


def _near(name: str, path: object) -> str:
    return _link(posixpath.join(posixpath.dirname(name), string(path))) if path else ""


def _said(name: str, record: Json, unread: dict[str, Json], source: Source) -> Iterator[Event]:
    unread.pop(name, None)
    embedded = {string(child.get("trajectory_id")): child for child in objects(record.get("subagent_trajectories"))}
    for number, step in enumerate(objects(record.get("steps"))):
        if step.get("is_copied_context"):
            continue
        yield from _step(step, f"{name} {number}", source)
        for reference in _references({"steps": [step]}):
            path, id = _near(name, reference.get("trajectory_path")), string(reference.get("trajectory_id"))
            if child := embedded.pop(id, None) or unread.get(path):
                said = _said(path or f"{name} {id}", child, unread, source)
                yield from (event for event in said if event.kind in ("call", "result"))  # its prompt is not the user's
    following = _near(name, record.get("continued_trajectory_ref"))
    if following in unread:
        yield from _said(following, unread[following], unread, source)


def _step(step: Json, key: str, source: Source) -> Iterator[Event]:
    time, text = source.time(step.get("timestamp")), text_of(step.get("message"))
    results = objects(dig(step, "observation", "results"))
    if text and step.get("source") in ("user", "agent"):
        yield Event("user" if step["source"] == "user" else "assistant", text, time=time)
    elif text and not results:
        yield Event("system", text, time=time)
    calls = [call(each) for each in objects(step.get("tool_calls"))]
    by_id = {result["source_call_id"]: result for result in results if result.get("source_call_id")}
    unnamed = [result for result in results if not result.get("source_call_id") and "content" in result]
    unpaired = sum(event.id not in by_id for event in calls)
    for number, event in enumerate(calls):
        yield Event("call", event.value, f"{key} {number}", event.name, time=time)
        result = by_id.get(event.id)
        if result is None:  # fewer results than calls: a batch of commands, with the screen after the last
            result, unpaired = unnamed.pop(0) if len(unnamed) >= unpaired else None, unpaired - 1
        if result is not None:
            failed = dig(result, "extra", "is_error") is True
            yield Event("result", result_of(result.get("content")), f"{key} {number}", failed=failed)


def _trial(source: Source) -> Json:
    """Harbor keeps the outcome beside the trial's `agent` folder."""
    folder = posixpath.dirname(source.name)
    trial = replace(source, name=folder) if posixpath.basename(folder) == "agent" else source
    result = mapping((trial.beside("result.json") or b"").decode(errors="replace"))
    reward = dig(result, "verifier_result", "rewards", source.settings.score or "reward")
    if reward is None and (written := trial.beside("verifier/reward.txt")):
        reward = outcome(written.decode(errors="replace"))
    task = result.get("task_name")
    known = {"reward": reward, "app": task, "task_id": task, "id": result.get("trial_name")}
    return {name: value for name, value in known.items() if value is not None}
