"""LangSmith runs: exported whole, nested, or as the `post` and `patch` lines of an ingestion log."""

from collections import defaultdict
from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat import spans
from trodden.readers.chat.messages import Event, tools_of
from trodden.readers.chat.payloads import asked, replied, tool_input, tool_output
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, objects, string


def recognises(record: Json) -> bool:
    return "dotted_order" in record or ("run_type" in record and not record.keys().isdisjoint(("trace_id", "inputs")))


def read(record: Json, source: Source) -> Iterator[Fragment]:
    run = {key: value for key, value in record.items() if value is not None and key != "child_runs"}
    run["id"] = string(first(run, "id", "run_id"))
    root = string(run.get("dotted_order")).partition(".")[0].partition("Z")[2]
    run["trace_id"] = string(run.get("trace_id")) or root or string(run.get("parent_run_id")) or run["id"]
    yield Fragment(spans.links(run["trace_id"], _metadata(run)), run)  # a run's own `session_id` is its project
    for child in objects(record.get("child_runs")):
        yield from read({"trace_id": run["trace_id"], "parent_run_id": run["id"]} | child, source)


def join(fragments: list[Json], source: Source) -> Iterator[Trajectory]:
    runs: defaultdict[tuple[str, str], Json] = defaultdict(dict)
    for fragment in sorted(fragments, key=lambda fragment: "end_time" in fragment):
        runs[fragment["trace_id"], fragment["id"]] |= {key: value for key, value in fragment.items() if value != {}}
    ordered = sorted(runs.values(), key=lambda run: string(run.get("dotted_order")))
    yield spans.recording_of((_span(run, source) for run in ordered), source)


def _metadata(run: Json) -> Json:
    return mapping(run.get("metadata")) | mapping(dig(run, "extra", "metadata"))


def _span(run: Json, source: Source) -> spans.Span:
    start = run.get("start_time")
    in_utc = Source(source.name, source.settings.but(timezone="UTC"))  # its times have no zone, and are always UTC
    span = spans.Span(run["trace_id"], run["id"], string(run.get("parent_run_id")), in_utc.time(start))
    outputs = run.get("outputs")
    if run.get("run_type") == "tool":
        result = outputs["output"] if isinstance(outputs, dict) and outputs.keys() == {"output"} else outputs
        call = Event("call", tool_input(run.get("inputs")), name=string(run.get("name")))
        return spans.as_tool(span, call, tool_output(result), string(run.get("error")) or None, "end_time" in run)
    span.kind = "model" if run.get("run_type") == "llm" else "other"
    span.inputs, span.outputs = asked(run.get("inputs")), replied(outputs)
    span.tools = tools_of(dig(run, "extra", "invocation_params", "tools") or dig(run, "inputs", "tools"))
    if not span.parent:
        span.fields = _metadata(run)
        if (score := dig(run, "feedback_stats", source.settings.score or "reward", "avg")) is not None:
            span.fields[source.settings.score or "reward"] = score
    return span
