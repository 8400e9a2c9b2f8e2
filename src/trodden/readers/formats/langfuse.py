"""Langfuse traces, observations and scores, together or exported apart."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trodden.core.trajectory import Trajectory
from trodden.readers.chat import spans
from trodden.readers.chat.attributes import fields_in, interpret
from trodden.readers.chat.scores import Score, scored
from trodden.readers.files.tables import column_name
from trodden.readers.problems import Unreadable
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, mapping, objects, string, unquoted

_KINDS = {"TOOL": "tool", "GENERATION": "llm"}


def recognises(record: Json) -> bool:
    record = _snake(record)
    if "observations" in record and ("trace" in record or "id" in record) and "messages" not in record:
        return True
    if _is_score(record):
        return True
    if "trace_id" in record:
        return "type" in record and "start_time" in record and "span_id" not in record
    return record.keys() >= {"id", "timestamp", "input"} and not record.keys().isdisjoint(("project_id", "bookmarked"))


def _is_score(record: Json) -> bool:
    return "name" in record and "data_type" in record and ("value" in record or "string_value" in record)


def read(record: Json, source: Source) -> Iterator[Fragment]:
    record = _snake(record)
    if _is_score(record):
        yield from _score(record, source)
        return
    if "trace_id" in record and "observations" not in record:
        yield Fragment(spans.links(string(record["trace_id"]), record), ["observation", record["trace_id"], record])
        yield from _column(record, source, trace_id=record["trace_id"], observation_id=record.get("id"))
        return
    trace = _snake(mapping(record.get("trace"))) or record
    observations = objects(record.get("observations")) or objects(trace.get("observations"))
    id = trace.get("id") or first(observations[0], "traceId", "trace_id")
    links = spans.links(string(id), trace)
    yield Fragment(links, ["trace", id, {key: value for key, value in trace.items() if key != "observations"}])
    yield from (Fragment(links, ["observation", id, _snake(each)]) for each in observations)
    yield from _column(trace, source, trace_id=id)
    for each in objects(trace.get("scores") or record.get("scores")):
        yield from _score(_snake(each) | {"trace_id": id}, source)


def _score(record: Json, source: Source) -> Iterator[Fragment]:
    """A category's number is only its place in a list. From version 3 of the API, `subject` says what is scored."""
    if record.get("name") != source.settings.score:
        return
    if subject := _snake(mapping(record.get("subject"))):
        record = record | subject | {f"{subject.get('kind')}_id": subject.get("id")}
    is_label = record.get("data_type") in ("CATEGORICAL", "TEXT") or record.get("value") is None
    value = first(record, "string_value", "value") if is_label else record["value"]
    trace, session = string(record.get("trace_id")), string(record.get("session_id"))
    time = _in_utc(source).time(record.get("timestamp"))
    if trace or session:
        score = Score(value, time.isoformat() if time else "", trace, string(record.get("observation_id")))
        yield Fragment([f"trace {trace}" if trace else f"conversation {session}"], ["score", trace, score._asdict()])
    elif not subject and not first(record, "dataset_run_id", "experiment_id"):
        raise Unreadable("The score does not say what it is of. Export it with the field group `subject`.")


def _column(record: Json, source: Source, **subject: object) -> Iterator[Fragment]:
    """An export from the user interface has a column for each score, which lists its values."""
    name = source.settings.score or ""
    values = first(record, name, column_name(name))
    for value in values[-1:] if isinstance(values, list) else [values] if values is not None else ():
        yield from _score({"name": name, "value": value, **subject}, source)


def _in_utc(source: Source) -> Source:
    """The times of its exports have no zone, and are always UTC."""
    return replace(source, settings=source.settings.but(timezone="UTC"))


def join(fragments: list[tuple[str, str, Json]], source: Source) -> Iterator[Trajectory]:
    source = _in_utc(source)
    found = [_span(kind, string(trace), record, source) for kind, trace, record in fragments if kind != "score"]
    tools = {event.name for span in found for event in span.outputs if event.kind == "call"}
    for number, (kind, trace, record) in enumerate(fragment for fragment in fragments if fragment[0] != "score"):
        if record.get("type") == "SPAN" and record.get("name") in tools and found[number].kind != "tool":
            found[number] = _span(kind, string(trace), record | {"type": "TOOL"}, source)  # as older exports have it
    yield scored(found, (Score(**record) for kind, _, record in fragments if kind == "score"), source)


def _span(kind: str, trace: str, record: Json, source: Source) -> spans.Span:
    metadata = mapping(unquoted(record.get("metadata")))
    given = {f"{side}.value": record[side] for side in ("input", "output") if record.get(side) is not None}
    flat = {key[11:]: metadata.pop(key) for key in list(metadata) if key.startswith("attributes.")}
    attributes = mapping(metadata.get("attributes")) | flat | given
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
    is_root = span.parent in ("", "the trace") or record.get("is_root_observation") is True
    span.fields = own_fields | (fields_in(metadata) if is_root else {})
    return span


def _snake(record: Json) -> Json:
    """The API writes its keys in camel case, and the SDK and the exports to a bucket with underscores."""
    return {re.sub(r"(?<=[a-z])[A-Z]", lambda letter: f"_{letter[0].lower()}", key): record[key] for key in record}
