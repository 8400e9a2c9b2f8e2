"""OpenTelemetry spans: OTLP, Tempo, Jaeger, and the flat dumps of SDKs and warehouses; with their log records, and
with the annotations of Phoenix."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers import unread
from trodden.readers.chat import spans
from trodden.readers.chat.attributes import interpret
from trodden.readers.chat.scores import Score, scored
from trodden.readers.problems import Unreadable
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, decoded, dig, first, mapping, objects, string

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_LOGS = ("resourceLogs", "resource_logs")
_SEVERITY = ("severity_number", "severityNumber", "severity_text", "severityText")
_FLATTENED = re.compile(
    r"llm\.((in|out)put_messages|tools)(\.(\d+|message|contents|message_content|tool_calls?|function|tool))*"
)
_NAMESPACE = re.compile(
    r"gen_ai(\.(tool(\.call)?|input|output|operation|conversation))?|llm|input|output|tool|session|user|"
    r"openinference(\.span)?"
)
_TRACE = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN = ("spanId", "spanID", "span_id", "context.span_id")
_PARENT = ("parentSpanId", "parentSpanID", "parent_span_id", "parent_id", "parentId")
_START = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp")
_END = ("endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time", "duration")


def recognises(record: Json) -> bool:
    if any(isinstance(record.get(key), list) for key in ("resourceSpans", "resource_spans", *_SCOPES, *_LOGS)):
        return True
    if "annotator_kind" in record or (_is_log(record) and _logged(record)["event.name"].startswith("gen_ai.")):
        return True
    if "processes" in record and "spans" in record:
        return True
    if any(map(recognises, objects(record.get("batches"))[:1])):
        return True
    return "messages" not in record and None not in (_own(record, _TRACE), _own(record, _SPAN))


def _is_log(record: Json) -> bool:
    return not record.keys().isdisjoint(("body", *_SEVERITY)) and not first(record, *_END, "start_time", "startTime")


def read(record: Json, source: Source) -> Iterator[Fragment | Unreadable]:
    if "annotator_kind" in record:
        yield from _annotation(record, source)
        if "start_time" not in record:  # else it was joined to its span
            return
    for log in _logs(record):
        yield from _log(log, source)
    for span, resource in () if _is_log(record) else _spans(record):
        attributes = _attributes(first(span, "attributes", "tags", "span_attributes"))
        columns = {key[11:]: value for key, value in span.items() if key.startswith("attributes.")}
        attributes |= _attributes({key: value for key, value in columns.items() if value not in (None, "")})
        if unparsed := [key for key in ("llm.input_messages", "llm.output_messages") if key in attributes]:
            yield unread.warning(unparsed)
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


def _annotation(record: Json, source: Source) -> Iterator[Fragment]:
    name = first(record, "annotation_name") or ("start_time" not in record and record.get("name"))
    result = mapping(record.get("result")) or {key: record.get(f"result.{key}") for key in ("score", "label")}
    if name != source.settings.score or (value := first(result, "score", "label")) is None:
        return
    trace, span = _hexadecimal(_own(record, _TRACE), 32), _hexadecimal(_own(record, _SPAN), 16)
    if not (trace or (session := string(record.get("session_id")))):
        raise Unreadable(
            "The annotation does not name its trace. Join the annotations to their spans, and export that."
        )
    score = Score(value, string(record.get("updated_at")), trace, span)
    yield Fragment([f"trace {trace}" if trace else f"conversation {session}"], {"score": score})


def _logs(record: Json) -> list[Json]:
    batches = objects(first(record, *_LOGS))
    scopes = [scope for batch in batches for scope in objects(first(batch, "scopeLogs", "scope_logs"))]
    return [record] * _is_log(record) + [log for s in scopes for log in objects(first(s, "logRecords", "log_records"))]


def _logged(log: Json) -> Json:
    body = log.get("body")
    is_wrapped = isinstance(body, dict) and len(body) == 1 and re.fullmatch(r"[a-z]+_?[vV]alue", next(iter(body)))
    event = _event(log) | {"body": _value(body) if is_wrapped else body}
    return event | {"event.name": string(event["event.name"])}


def _log(log: Json, source: Source) -> Iterator[Fragment | Unreadable]:
    """A program's other logs are none of the conversation."""
    event, trace = _logged(log), _hexadecimal(_own(log, _TRACE), 32)
    if event["event.name"].startswith("gen_ai.") or "gen_ai.input.messages" in event:
        time = _time(first(log, "timeUnixNano", "time_unix_nano", "timestamp"))
        time = time or _time(first(log, "observedTimeUnixNano", "observed_time_unix_nano", "observed_timestamp"))
        data = {"trace": trace, "id": _hexadecimal(_own(log, _SPAN), 16), "start": time, "log": event}
        if not trace.strip("0"):
            raise Unreadable("The log record has no trace id. Record with tracing on, so that it can be joined.")
        yield Fragment(spans.links(trace, event), data)
    elif fields := list(unread.calls_in(event, "logRecords")):
        yield unread.warning(fields)


def join(fragments: list[Json], source: Source) -> Iterator[Trajectory]:
    def span(data: Json) -> spans.Span:
        bare = spans.Span(data["trace"], data["id"], data["parent"], source.time(data["start"]))
        return interpret(bare, data["name"], data["attributes"], data["logged"], data["error"], data["ended"])

    found = {(data["trace"], data["id"] or id(data)): data for data in fragments if "attributes" in data}
    for (trace, own), calls in _model_calls(fragments, source).items():
        for number, logs in enumerate(calls):
            logged = [log["log"] for log in logs]
            if len(calls) == 1 and (trace, own) in found:
                found[trace, own]["logged"] += logged
            else:  # its span is elsewhere, or holds several calls
                made = {"id": f"{own} {number}", "parent": own, "name": "", "logged": logged, "error": None}
                attributes = {"gen_ai.operation.name": "chat"}
                found[trace, made["id"]] = logs[0] | made | {"attributes": attributes, "ended": True}
    yield scored(list(map(span, found.values())), (Score(*d["score"]) for d in fragments if "score" in d), source)


def _model_calls(fragments: list[Json], source: Source) -> dict[tuple[str, str], list[list[Json]]]:
    """By span, the log records of each call of the model. A call ends with its choices, or is one record."""
    logs = [data for data in fragments if "log" in data]
    if all(log["start"] for log in logs):
        logs.sort(key=lambda log: source.time(log["start"]) or 0)
    by_span: defaultdict[tuple[str, str], list[list[Json]]] = defaultdict(list)
    for log in logs:
        calls, name = by_span[log["trace"], log["id"]], log["log"]["event.name"]
        has_ended = not calls or calls[-1][-1]["log"]["event.name"].endswith((".choice", ".details"))
        if not calls or (has_ended and name.endswith((".message", ".details"))):
            calls.append([])
        calls[-1].append(log)
    return by_span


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
        name = prefix + key
        if name.startswith("llm.") and _FLATTENED.fullmatch(name) and isinstance(inner := decoded(value), list | dict):
            items = inner.items() if isinstance(inner, dict) else enumerate(inner)
            yield from _flattened({str(place): item for place, item in items}, f"{name}.")
        elif (
            isinstance(value, dict) and _NAMESPACE.fullmatch(name) and (name != "gen_ai.output" or "messages" in value)
        ):
            yield from _flattened(value, f"{name}.")
        else:
            yield name, value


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
    attributes = _attributes(first(event, "attributes", "fields", "log_attributes"))
    return {
        "event.name": string(first(event, "name", "event_name", "eventName") or attributes.get("event")),
        **attributes,
    }


def _error(span: Json, attributes: Json) -> str | None:
    status = mapping(span.get("status")) or {"code": span.get("status") or span.get("status_code")}
    code = string(first(status, "code", "status_code") or attributes.get("otel.status_code")).upper()
    if code == "2" or code.endswith("ERROR") or attributes.get("error") is True:
        message = first(status, "message", "description") or span.get("status_message")
        return string(message or attributes.get("otel.status_description"))
    return None
