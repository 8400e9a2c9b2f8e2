"""Makes one conversation of the spans of its traces, whichever tracer wrote them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from msgspec.structs import replace

from trodden.core.trajectory import Tool, Trajectory
from trodden.readers.chat.conversation import TIMES, History, conversation, describe
from trodden.readers.chat.messages import Event
from trodden.readers.source import Source
from trodden.readers.values import Json, decoded, first, string

_OBSERVATION = re.compile(r"(?:Call id: (\S+)\n)?Observation:\s*(.*)", re.DOTALL)  # a result, as smolagents tells it
_CONVERSATION = (
    *("gen_ai.conversation.id", "session.id", "conversation_id", "thread_id", "session_id"),
    *("langfuse.session.id", "gcp.vertex.agent.session_id", "traceloop.association.properties.thread_id"),
)
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Span:
    """A tool's span has its call as the input and its result as the output."""

    trace: str
    id: str
    parent: str
    start: datetime | None
    kind: Literal["tool", "model", "other"] = "other"
    inputs: list[Event] = field(default_factory=list)
    outputs: list[Event] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    fields: Json = field(default_factory=dict)  # may hold the app, the reward and the conversation's id
    depth: int = 0
    within: "Span | None" = None  # the nearest tool's span above it


def conversation_id(fields: Json) -> str:
    return string(first(fields, *_CONVERSATION))


def links(trace: str, fields: Json) -> list[str]:
    return [f"trace {trace}", *(f"conversation {id}" for id in [conversation_id(fields)] if id)]


def recording_of(spans: Iterable[Span], source: Source) -> Trajectory:
    by_trace: defaultdict[str, dict[str, Span]] = defaultdict(dict)
    for span in spans:
        by_trace[span.trace][span.id or str(id(span))] = span
    traces = sorted(map(_ordered, by_trace.values()), key=lambda trace: (_start(trace) or _NEVER, trace[0].trace))
    history = History()
    recording = conversation(event for trace in traces for event in _events(trace, history, trace is traces[0]))
    fields: Json = {}
    for trace in traces:  # the last trace's root has the last word
        for span in sorted(trace, key=lambda span: -span.depth):
            fields |= span.fields
    for name in ("id", *TIMES):  # the spans have their own
        fields.pop(name, None)
    recording.tools = list({tool.name: tool for trace in traces for span in trace for tool in span.tools}.values())
    recording.fields |= {"trace_id": traces[0][0].trace, "trace_ids": [trace[0].trace for trace in traces]}
    if whole := conversation_id(fields):
        recording.fields |= {"conversation_id": whole, "session_id": whole}
    recording.id = whole if whole and len(traces) > 1 else traces[0][0].trace
    describe(recording, fields, source).time = _start(traces[0])
    return recording


def _start(trace: list[Span]) -> datetime | None:
    return min((span.start for span in trace if span.start), default=None)


def _ordered(spans: dict[str, Span]) -> list[Span]:
    children = defaultdict(list)
    for span in spans.values():
        children[span.parent if span.parent in spans else None].append(span)
    pending = children.pop(None, [])
    while pending:
        parent = pending.pop()
        for child in children.pop(parent.id, ()):
            child.depth, child.within = parent.depth + 1, parent if parent.kind == "tool" else parent.within
            pending.append(child)
    return sorted(spans.values(), key=lambda span: (span.start or _NEVER, span.depth))


def _events(trace: list[Span], history: History, is_first: bool) -> Iterator[Event]:
    """Each model call repeats the history, and a sub-agent's or a helper's prompt is not the user's."""
    models = [span for span in trace if span.kind == "model" and not span.within]
    for span in models:
        span.inputs = [_as_result(event) for event in span.inputs]
    outer = sorted((span for span in trace if span.kind == "other" and not span.within), key=lambda span: span.depth)
    root = next((span for span in outer if _asked(span) and span.depth <= min([2, *(m.depth for m in models)])), None)
    opening = _opening(root, models)
    thread = _asked(opening)[:1] if opening else []
    has_tools = any(span.kind == "tool" for span in trace)
    told = _Told(event for span in trace if span.kind == "model" for event in (*span.inputs, *span.outputs))
    if not (opening and any(event.kind in ("assistant", "call") for event in opening.inputs)):
        history.seen.clear()  # this trace repeats nothing, so a second "yes" is a new turn
    for event in history.new(opening.inputs if opening else ()):
        if event.kind not in ("call", "result") or is_first or not has_tools:
            yield event
    answered = False
    for span in trace:
        if span.kind == "tool" and not (span.within and span.within.inputs[0].name == span.inputs[0].name):
            yield from told.completed(span)
            answered = False
        elif span.kind == "model" and not span.within:
            follows = thread and _asked(span)[:1] == thread
            inputs = [event for event in span.inputs if follows or event.kind in ("system", "call", "result")]
            for event in history.new([*inputs, *span.outputs]):
                if not (has_tools and event.kind in ("call", "result")):
                    answered = event.kind == "assistant"
                    yield replace(event, time=span.start)
    if root and not (models or has_tools) and any(event.kind == "call" for event in root.outputs):
        yield from history.new(root.outputs)  # an export of traces alone, whose output is the whole conversation
    elif not answered:
        closing = next((span.outputs[-1] for span in outer if span.outputs and span.depth <= 1), None)
        yield from history.new([closing] if closing and closing.kind == "assistant" else [])


def _asked(span: Span) -> list[str]:
    return [event.value for event in span.inputs if event.kind == "user"]


def _opening(root: Span | None, models: list[Span]) -> Span | None:
    """The span whose input is the conversation up to this trace."""
    if root:
        return next((span for span in models if _asked(root)[-1] in _asked(span)), root)
    asking = [span for span in models if _asked(span)]
    agents = (
        span for span in asking if span.tools or any(e.kind in ("system", "call") for e in span.inputs + span.outputs)
    )
    return next(agents, asking[0] if asking else None)


def _as_result(event: Event) -> Event:
    if event.kind == "user" and (match := _OBSERVATION.match(event.value)):
        return Event("result", decoded(match[2]), match[1] or "")
    if event.kind == "user":
        event.value = event.value.removeprefix("New task:\n")
    return event


class _Told:
    """Calls and results as the model saw them. A tool's span may have been recorded without its content."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.calls: dict[str, Event] = {}
        self.results: dict[str, Event] = {}
        self.by_name: defaultdict[str, deque[Event]] = defaultdict(deque)
        for event in events:
            if event.kind == "call" and event.id and self.calls.setdefault(event.id, event) is event:
                self.by_name[event.name].append(event)
            elif event.kind == "result" and event.id:
                self.results.setdefault(event.id, event)

    def completed(self, span: Span) -> Iterator[Event]:
        call, named = span.inputs[0], self.by_name[span.inputs[0].name]
        in_turn = named.popleft() if named else None
        told = self.calls.get(call.id, in_turn)
        arguments = call.value
        if told and (
            not arguments or (arguments.keys() == {"input"} and [*arguments.values()] == [*told.value.values()])
        ):
            arguments = told.value
        key = f"{span.trace} {span.id}"
        yield Event("call", arguments, key, call.name, time=span.start)
        result = span.outputs[0] if span.outputs else None
        if (result is None or result.value is None) and told and (seen := self.results.get(told.id)):
            result = replace(seen, failed=seen.failed or bool(result and result.failed))
        if result:
            yield replace(result, id=key)


def as_tool(span: Span, call: Event, result: tuple[object, bool], error: str | None, ended: bool) -> Span:
    """`error` is None unless the span failed."""
    value, failed = result
    span.kind, span.inputs, span.outputs = "tool", [call], []
    if ended or value is not None or error is not None:
        span.outputs = [
            Event("result", (error or None) if value is None else value, failed=failed or error is not None)
        ]
    return span
