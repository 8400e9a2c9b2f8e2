"""Calls that a model wrote out in its text, whose results often come back as the user's turns."""

import re
from collections.abc import Iterator
from itertools import pairwise

from trodden.readers.chat.messages import Event, arguments_of, call, result_of
from trodden.readers.values import mapping, objects

_CALL = re.compile(
    r"<(?P<tag>tool_call|function_?call)>(?P<json>\s*[\[{].*?)(?:</(?P=tag)>|<\|endoftext\|>|\Z)"  # Hermes, Qwen
    r"|(?:<tool_call>\s*)?<function=(?P<function>[\w.-]+)>(?P<parameters>.*?)(?:</function>(?:\s*</tool_call>)?|\Z)"
    r"|^Action: *(?P<action>[\w.-]+)\s*?\nAction Input:(?P<input>.*?)"  # ReAct, perhaps with its result
    r"(?:\nObservation:(?P<seen>.*?))?(?=\n(?:Thought|Action|Final Answer):|\Z)",
    re.DOTALL | re.MULTILINE,
)
_PARAMETER = re.compile(r"<parameter=([\w.-]+)>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)
_RESPONSE = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)
_RESULT = re.compile(r"\s*(?:(?=<tool_response>)|observation:|function response:|execution result of \[.*?\]:)", re.I)
_COMMAND = re.compile(
    r"```(?:mswea_bash_command|bash) *\n(.*?)(?:\n```|\Z)|<mswea_bash_command>(.*?)(?:</mswea_bash_command>|\Z)", re.S
)
_RETURNED = re.compile(r"\s*(<exception>[^<]*</exception>\s*)?<returncode>(?P<code>-?\d+)</returncode>\s*")


def with_written_calls(said: list[Event]) -> list[Event]:
    """Text counts as a call only where a result follows it, or nothing does."""
    if any(event.kind == "call" for event in said):
        return [found for event in said for found in _results(event)]
    if any(event.kind in ("user", "result") and _RETURNED.match(str(event.value)) for event in said):
        return list(_commands(said))
    found: list[Event] = []
    for event, following in zip(said, [*said[1:], None], strict=False):
        if event.kind == "assistant" and (parts := list(_parts(event))):
            is_answered = following is None or _is_result(following) or any(part.kind == "result" for part in parts)
            found += parts if is_answered and any(part.kind == "call" for part in parts) else [event]
        elif found and found[-1].kind in ("call", "result") and _is_result(event):
            told = _RESULT.match(event.value) if isinstance(event.value, str) else None
            value = result_of(event.value[told.end() :].strip()) if told else event.value
            found += _results(Event("result", value, failed=event.failed))
        else:
            found.append(event)
    return found


def _is_result(event: Event) -> bool:
    return event.kind == "result" or (event.kind == "user" and bool(_RESULT.match(event.value)))


def _parts(event: Event) -> Iterator[Event]:
    text, end = event.value, 0
    for match in _CALL.finditer(text):
        if before := text[end : match.start()].strip():
            yield Event("assistant", before, time=event.time)
        end = match.end()
        if match["tag"]:
            listed = objects(match["json"]) or [mapping(match["json"])]
            yield from (call(each, event.time) for each in listed)
        elif match["function"]:
            arguments = dict(_PARAMETER.findall(match["parameters"])) or arguments_of(match["parameters"].strip())
            yield Event("call", arguments, name=match["function"], time=event.time)
        else:
            yield Event("call", arguments_of(match["input"].strip()), name=match["action"], time=event.time)
            yield from [Event("result", result_of(match["seen"].strip()))] if match["seen"] else []
    if end and (after := text[end:].strip().rpartition("Final Answer:")[2].strip()):
        yield Event("assistant", after, time=event.time)


def _results(event: Event) -> list[Event]:
    """The results in a turn, out of their tags."""
    if event.kind != "result" or not isinstance(event.value, str):
        return [event]
    if returned := _RETURNED.match(event.value):
        output = event.value[returned.end() :].strip().removeprefix("<output>").removesuffix("</output>").strip("\n")
        return [Event("result", result_of(output), event.id, failed=returned["code"] != "0")]
    if not event.value.lstrip().startswith("<tool_response>"):
        return [event]
    values = [result_of(text.strip()) for text in _RESPONSE.findall(event.value)]
    wrapped = [isinstance(value, dict) and value.keys() - {"tool_call_id"} == {"name", "content"} for value in values]
    return [Event("result", value["content"] if is_so else value) for value, is_so in zip(values, wrapped, strict=True)]


def _commands(said: list[Event]) -> Iterator[Event]:
    """As mini-swe-agent has it: a reply with one block runs it, and any other reply is told off by the program."""
    for before, event in pairwise([Event("system"), *said]):
        if event.kind == "assistant" and (command := _command(event)):
            if words := _COMMAND.sub("", event.value).strip():
                yield Event("assistant", words, time=event.time)
            yield Event("call", {"command": command}, name="bash", time=event.time)
        elif event.kind not in ("user", "result") or before.kind != "assistant":
            yield event
        elif _command(before):
            yield from _results(Event("result", event.value))


def _command(event: Event) -> str:
    blocks = _COMMAND.findall(event.value)
    return "".join(blocks[0]).strip() if len(blocks) == 1 else ""
