"""Langfuse traces, observations and scores, together or exported apart."""

import re
from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat import spans
from trodden.readers.chat.attributes import fields_in, interpret
from trodden.readers.chat.payloads import unquoted
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, mapping, objects, outcome, string

_KINDS = {"TOOL": "tool", "GENERATION": "llm"}


def recognises(record: Json) -> bool:
    record = _snake(record)
    if "observations" in record and ("trace" in record or "id" in record) and "messages" not in record:
        return True
    if "trace_id" in record:
        is_observation = "type" in record and "start_time" in record and "span_id" not in record
        return is_observation or record.keys() >= {"name", "value", "data_type"}
    return record.keys() >= {"id", "timestamp", "project_id", "input"}


def read(record: Json, source: Source) -> Iterator[Fragment]:
    record = _snake(record)
    if "trace_id" in record and "observations" not in record:
        kind = "observation" if "type" in record else "score"
        yield Fragment(spans.links(string(record["trace_id"]), record), [kind, record["trace_id"], record])
        return
    trace = _snake(mapping(record.get("trace"))) or record
    observations = objects(record.get("observations")) or objects(trace.get("observations"))
    id = trace.get("id") or first(observations[0], "traceId", "trace_id")
    links = spans.links(string(id), trace)
    yield Fragment(links, ["trace", id, {key: value for key, value in trace.items() if key != "observations"}])
    yield from (Fragment(links, ["observation", id, _snake(each)]) for each in observations)
    yield from (Fragment(links, ["score", id, each]) for each in objects(trace.get("scores") or record.get("scores")))


def join(fragments: list[tuple[str, str, Json]], source: Source) -> Iterator[Trajectory]:
    found = [_span(kind, string(trace), record, source) for kind, trace, record in fragments if kind != "score"]
    tools = {event.name for span in found for event in span.outputs if event.kind == "call"}
    for number, (kind, trace, record) in enumerate(fragment for fragment in fragments if fragment[0] != "score"):
        if record.get("type") == "SPAN" and record.get("name") in tools and found[number].kind != "tool":
            found[number] = _span(kind, string(trace), record | {"type": "TOOL"}, source)  # as older exports have it
    if not found:
        return
    recording = spans.recording_of(found, source)
    scores = [
        record for kind, _, record in fragments if kind == "score" and record.get("name") == source.settings.score
    ]
    for score in sorted(scores, key=lambda score: string(score.get("timestamp")))[-1:]:
        recording.reward = outcome(first(score, "value", "stringValue", "string_value"))
    yield recording


def _span(kind: str, trace: str, record: Json, source: Source) -> spans.Span:
    metadata = mapping(unquoted(record.get("metadata")))
    given = {f"{side}.value": record[side] for side in ("input", "output") if record.get(side) is not None}
    attributes = mapping(metadata.get("attributes")) | given
    if own := _KINDS.get(string(record.get("type"))):
        attributes["openinference.span.kind"] = own
    elif not first(attributes, "openinference.span.kind", "gen_ai.tool.name", "ai.toolCall.name"):
        attributes.setdefault("gen_ai.operation.name", "chain")
    is_trace = kind == "trace"
    span = spans.Span(
        trace,
        "the trace" if is_trace else string(record.get("id")),
        "" if is_trace else string(record.get("parent_observation_id")) or "the trace",
        source.time(first(record, "start_time", "timestamp")),
    )
    error = string(record.get("status_message")) if record.get("level") == "ERROR" else None
    interpret(span, string(record.get("name")), attributes, [], error, record.get("end_time") is not None)
    own_fields = {
        name: record[name] for name in ("session_id", "user_id", "environment", "release") if record.get(name)
    }
    span.fields = own_fields | (fields_in(metadata) if span.parent in ("", "the trace") else {})
    return span


def _snake(record: Json) -> Json:
    """The API writes its keys in camel case, and the SDK and the exports to a bucket with underscores."""
    return {re.sub(r"(?<=[a-z])[A-Z]", lambda letter: f"_{letter[0].lower()}", key): record[key] for key in record}
