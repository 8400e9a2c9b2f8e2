"""OpenTelemetry spans: OTLP, Tempo, Jaeger, and the flat dumps of SDKs and of Phoenix."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers.chat import spans
from trodden.readers.chat.attributes import interpret
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, decoded, dig, first, mapping, objects, string

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN = ("spanId", "spanID", "span_id", "context.span_id")
_PARENT = ("parentSpanId", "parentSpanID", "parent_span_id", "parent_id", "parentId")
_START = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp")
_END = ("endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time", "duration")


def recognises(record: Json) -> bool:
    if any(isinstance(record.get(key), list) for key in ("resourceSpans", "resource_spans", *_SCOPES)):
        return True
    if "processes" in record and "spans" in record:
        return True
    if any(map(recognises, objects(record.get("batches"))[:1])):
        return True
    return "messages" not in record and None not in (_own(record, _TRACE), _own(record, _SPAN))


def read(record: Json, source: Source) -> Iterator[Fragment]:
    for span, resource in _spans(record):
        attributes = _attributes(first(span, "attributes", "tags", "span_attributes"))
        attributes |= {key[11:]: value for key, value in span.items() if key.startswith("attributes.") and value}
        if (kind := span.get("span_kind")) in ("TOOL", "LLM", "CHAIN", "AGENT"):  # Phoenix
            attributes.setdefault("openinference.span.kind", kind)
        references = [each for each in objects(span.get("references")) if each.get("refType") == "CHILD_OF"]
        above = mapping(first(span, "parent", "parentSpanContext")) or next(iter(references), {})
        data = {
            "trace": _hexadecimal(_own(span, _TRACE), 32),
            "id": _hexadecimal(_own(span, _SPAN), 16),
            "parent": _hexadecimal(first(span, *_PARENT) or first(above, *_SPAN), 16),
            "start": _time(first(span, *_START)),
            "name": string(first(span, "name", "operationName", "span_name")),
            "attributes": {key: value for key, value in resource.items() if "." not in key} | attributes,
            "logged": [_event(event) for event in objects(first(span, "events", "logs", "span_events"))],
            "error": _error(span, attributes),
            "ended": first(span, *_END) is not None,
        }
        yield Fragment(spans.links(data["trace"], attributes), data)


def join(fragments: list[Json], source: Source) -> Iterator[Trajectory]:
    def span(data: Json) -> spans.Span:
        bare = spans.Span(data["trace"], data["id"], data["parent"], source.time(data["start"]))
        return interpret(bare, data["name"], data["attributes"], data["logged"], data["error"], data["ended"])

    yield spans.recording_of(map(span, fragments), source)


def _spans(record: Json) -> Iterator[tuple[Json, Json]]:
    """Each span, with the attributes of its resource."""
    resource = _attributes(dig(record, "resource", "attributes"))
    if _own(record, _SPAN) is not None:
        yield record, resource
        for child in objects(first(record, "child_spans", "children")):
            yield from _spans(child)
        return
    for batch in objects(first(record, *_BATCHES)):
        yield from _spans(batch)
    for scope in objects(first(record, *_SCOPES)) or [record]:
        yield from ((span, resource) for span in objects(scope.get("spans")))


def _own(span: Json, keys: tuple[str, ...]) -> Any:
    return first(span, *keys) or first(mapping(first(span, "context", "spanContext", "_spanContext")), *keys)


def _hexadecimal(id: Any, digits: int) -> str:
    """An id may be written in hexadecimal, in base64 or as a number."""
    if isinstance(id, int):
        return f"{id:0{digits}x}"
    text = string(id)
    if re.fullmatch(r"[\w+/-]{11}=|[\w+/-]{22}==", text, re.ASCII):
        return base64.urlsafe_b64decode(text).hex()
    return text.removeprefix("0x").lower() if re.fullmatch(r"(0x)?[0-9a-fA-F]+", text) else text


def _time(value: Any) -> Any:
    if isinstance(value, list):  # JavaScript's seconds and nanoseconds
        value = value[0] * 10**9 + value[1]
    return None if re.fullmatch(r"\d{1,8}", str(value)) else value  # a clock that was never set


def _attributes(listed: Any) -> Json:
    if isinstance(listed := decoded(listed), dict):
        return dict(_flattened(listed, ""))
    return {string(pair.get("key")): _value(pair.get("value")) for pair in objects(listed)}


def _flattened(attributes: Json, prefix: str) -> Iterator[tuple[str, Any]]:
    """Some stores nest attributes by the dots in their names."""
    for key, value in attributes.items():
        is_a_namespace = re.fullmatch(
            r"gen_ai(\.(tool(\.call)?|input|output|operation|conversation))?|llm|input|output|tool|session|"
            r"openinference(\.span)?",
            prefix + key,
        )
        if isinstance(value, dict) and is_a_namespace and prefix + key != "gen_ai.output":
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _value(wrapped: Any) -> Any:
    if not isinstance(wrapped, dict):
        return wrapped
    for kind, value in wrapped.items():
        if kind.startswith("int"):
            return int(value)
        if kind.startswith("array"):
            return [_value(item) for item in value.get("values", ())]
        if kind.startswith("kvlist"):
            return {pair["key"]: _value(pair.get("value")) for pair in value.get("values", ())}
        return value
    return None


def _event(event: Json) -> Json:
    attributes = _attributes(first(event, "attributes", "fields"))
    return {"event.name": string(first(event, "name", "event_name") or attributes.get("event")), **attributes}


def _error(span: Json, attributes: Json) -> str | None:
    status = mapping(span.get("status")) or {"code": span.get("status") or span.get("status_code")}
    code = string(first(status, "code", "status_code") or attributes.get("otel.status_code")).upper()
    if code == "2" or code.endswith("ERROR") or attributes.get("error") is True:
        message = first(status, "message", "description") or span.get("status_message")
        return string(message or attributes.get("otel.status_description"))
    return None
