"""One task, written as each format would record it, and helpers to read what a test has made."""

import csv
import io
import json
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pyarrow
import pyarrow.parquet

from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers import read

START = datetime(2025, 3, 1, 12, tzinfo=UTC)
SYSTEM = "You help with orders."


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def as_csv(records, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for record in records for name in record}), **dialect)
    writer.writeheader()
    writer.writerows(
        {name: json.dumps(v) if isinstance(v, dict | list) else v for name, v in r.items()} for r in records
    )
    return text.getvalue().encode()


def as_parquet(records, **options):
    names, file = {name: None for record in records for name in record}, io.BytesIO()
    pyarrow.parquet.write_table(
        pyarrow.table({name: [r.get(name) for r in records] for name in names}), file, **options
    )
    return file.getvalue()


def results(content, name="shop/a.jsonl", **settings):
    content = content if isinstance(content, bytes) else lines(content if isinstance(content, list) else [content])
    return list(read(name, io.BytesIO(content), Settings(**settings)))


def recordings(content, **options):
    found = results(content, **options)
    assert not [each for each in found if isinstance(each, Rejection)]
    return found


def one(content, **options):
    [recording] = recordings(content, **options)
    return recording


def reasons(found):
    return ["read" if isinstance(each, Trajectory) else each.reason for each in found]


def chat(instruction="Hello", arguments=None, result="ok", answer="Done.", **more):
    call = {"id": "c", "type": "function", "function": {"name": "act", "arguments": json.dumps(arguments or {})}}
    messages = [
        {"role": "user", "content": instruction},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result if isinstance(result, str) else json.dumps(result)},
        {"role": "assistant", "content": answer},
    ]
    return {"messages": messages, **more}


@dataclass
class Task:
    number: int = 0
    start: datetime = START

    def __post_init__(self):
        order, parcel = f"W{4100 + 37 * self.number}", f"P-{9000 - 13 * self.number}"
        city = ("Lyon", "Graz", "Łódź", "Porto", "Turku")[self.number % 5]
        self.id = uuid.uuid5(uuid.NAMESPACE_OID, str(self.number)).hex
        self.instruction, self.answer = f"Where is order {order}?", f"It is in {city}."
        self.calls = [
            (f"call_{self.id}0", "get_order", {"order": order}, {"order": order, "parcel": parcel}),
            (f"call_{self.id}1", "get_parcel", {"parcel": parcel}, {"parcel": parcel, "city": city}),
        ]

    def time(self, seconds):
        return (self.start + timedelta(seconds=seconds)).isoformat()

    def nanoseconds(self, seconds):
        return (int(self.start.timestamp()) + seconds) * 10**9

    def messages(self):
        said = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": self.instruction}]
        for id, name, arguments, result in self.calls:
            call = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            said.append({"role": "assistant", "content": None, "tool_calls": [call]})
            said.append({"role": "tool", "tool_call_id": id, "content": json.dumps(result)})
        return [*said, {"role": "assistant", "content": self.answer}]

    def exchanges(self):
        """Each model call: its second, the history that it was given, and its reply."""
        said = self.messages()
        return [(at, said[:at], said[at]) for at in (2, 4, 6)]

    def blocks(self):
        said = [{"role": "user", "content": self.instruction}]
        for id, name, arguments, result in self.calls:
            said.append(
                {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]}
            )
            text = [{"type": "text", "text": json.dumps(result)}]
            said.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": text}]})
        return [*said, {"role": "assistant", "content": [{"type": "text", "text": self.answer}]}]

    def items(self):
        said = [{"role": "user", "content": [{"type": "input_text", "text": self.instruction}]}]
        for id, name, arguments, result in self.calls:
            said.append(
                {"type": "function_call", "id": "fc", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
            )
            said.append({"type": "function_call_output", "call_id": id, "output": json.dumps(result)})
        return [
            *said,
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": self.answer}]},
        ]


def openai_chat(task):
    return [{"id": task.id, "messages": task.messages()}]


def request_log(task):
    return [
        {"request": {"model": "m", "messages": history}, "response": {"choices": [{"message": reply}]}}
        for _, history, reply in task.exchanges()
    ]


def bare_messages(task):
    return [task.messages()]


def anthropic(task):
    return [{"model": "m", "system": SYSTEM, "messages": task.blocks()}]


def responses(task):
    return [{"model": "m", "instructions": SYSTEM, "input": task.items()}]


def chained_responses(task):
    items, ids = task.items(), [None, *(f"resp_{task.id}{turn}" for turn in "cba")]
    return [
        {
            "request": {"model": "m", "input": [items[2 * turn]], "previous_response_id": ids[turn]},
            "response": {"object": "response", "id": ids[turn + 1], "output": [items[2 * turn + 1]]},
        }
        for turn in (2, 0, 1)
    ]


def tau_bench(task):
    said = [*task.messages(), {"role": "user", "content": "###STOP###"}]
    return [{"task_id": task.number, "trial": 0, "reward": 1, "info": {"task": "GROUND TRUTH"}, "traj": said}]


def tau2_bench(task):
    said = [{"role": "user", "content": task.instruction}]
    said.append({"role": "user", "tool_calls": [{"id": "u", "name": "reboot", "arguments": {}, "requestor": "user"}]})
    said.append({"role": "tool", "id": "u", "content": "GROUND TRUTH", "requestor": "user"})
    for id, name, arguments, result in task.calls:
        said.append({"role": "assistant", "tool_calls": [{"id": id, "name": name, "arguments": arguments}]})
        said.append({"role": "tool", "id": id, "content": json.dumps(result), "requestor": "assistant"})
    said.append({"role": "assistant", "content": task.answer})
    reward = {"reward": 1.0, "action_checks": "GROUND TRUTH"}
    simulation = {"id": task.id, "task_id": str(task.number), "messages": said, "reward_info": reward}
    info = {"environment_info": {"domain_name": "shop", "policy": SYSTEM}}
    return [{"info": info, "tasks": [{"user_scenario": "GROUND TRUTH"}], "simulations": [simulation]}]


def atif(task):
    steps = [{"source": "system", "message": SYSTEM}, {"source": "user", "message": task.instruction}]
    for id, name, arguments, result in task.calls:
        call = {"tool_call_id": id, "function_name": name, "arguments": arguments}
        seen = {"results": [{"content": json.dumps(result)}]}
        steps.append({"source": "agent", "message": "", "tool_calls": [call], "observation": seen})
    steps.append({"source": "agent", "message": [{"type": "text", "text": task.answer}]})
    return [{"schema_version": "ATIF-v1.7", "session_id": task.id, "agent": {"name": "a"}, "steps": steps}]


def span(task, second, attributes, parent="root"):
    times = {"start_time": task.nanoseconds(second), "end_time": task.nanoseconds(second + 1)}
    ids = {"trace_id": task.id, "span_id": f"s{second}" if parent else "root", "parent_span_id": parent}
    return {**ids, "name": "span", **times, "attributes": attributes}


def genai(task, tools=True):
    spans = []
    for second, history, reply in task.exchanges():
        said = {"gen_ai.input.messages": json.dumps(history), "gen_ai.output.messages": json.dumps([reply])}
        spans.append(span(task, second, {"gen_ai.operation.name": "chat", **said}))
    for second, (_, name, arguments, result) in zip((3, 5), task.calls * tools, strict=False):
        call = {"gen_ai.tool.call.arguments": json.dumps(arguments), "gen_ai.tool.call.result": json.dumps(result)}
        spans.append(span(task, second, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, **call}))
    return [*spans, span(task, 0, {"gen_ai.operation.name": "invoke_agent"}, parent=None)]


def genai_without_tool_spans(task):
    return genai(task, tools=False)


def genai_without_tool_content(task):
    spans = genai(task)
    for each in spans:
        each["attributes"] = {key: value for key, value in each["attributes"].items() if ".call." not in key}
    return spans


def genai_events(task):
    spans = genai_without_tool_content(task)
    for each, (_, history, reply) in zip(spans, task.exchanges(), strict=False):
        each["attributes"] = {"gen_ai.operation.name": "chat"}
        each["events"] = [{"name": f"gen_ai.{message['role']}.message", "attributes": message} for message in history]
        each["events"].append({"name": "gen_ai.choice", "attributes": {"message": json.dumps(reply)}})
    return spans


def openinference(task):
    spans = [span(task, 0, {"openinference.span.kind": "AGENT", "output.value": task.answer}, parent=None)]
    asked = {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": task.instruction}
    spans.append(span(task, 1, {"openinference.span.kind": "LLM", **asked}))
    for second, (_, name, arguments, result) in enumerate(task.calls, 2):
        call = {"tool.name": name, "input.value": json.dumps(arguments), "output.value": json.dumps(result)}
        spans.append(span(task, second, {"openinference.span.kind": "TOOL", **call}))
    return spans


def otlp(task):
    spans = [
        {
            **{"traceId": each["trace_id"], "spanId": each["span_id"], "parentSpanId": each["parent_span_id"]},
            **{"startTimeUnixNano": str(each["start_time"]), "endTimeUnixNano": str(each["end_time"])},
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in each["attributes"].items()],
        }
        for each in openinference(task)[::-1]
    ]
    return [{"resourceSpans": [{"scopeSpans": [{"spans": [each]}]}]} for each in spans]


def jaeger(task):
    spans = [
        {
            **{"traceID": each["trace_id"], "spanID": each["span_id"], "startTime": each["start_time"] // 1000},
            "references": [{"refType": "CHILD_OF", "spanID": each["parent_span_id"]}],
            "tags": [{"key": key, "value": value} for key, value in each["attributes"].items()],
            "duration": 5,
        }
        for each in genai(task)
    ]
    return [{"data": [{"traceID": task.id, "spans": spans, "processes": {}}], "total": 0}]


def langfuse(task, tool="TOOL"):
    def observation(second, type, name, input, output):
        times = {"startTime": task.time(second), "endTime": task.time(second + 1)}
        return dict(id=str(second), traceId=task.id, type=type, name=name, **times, input=input, output=output)

    seen = [observation(at, "GENERATION", "m", json.dumps(said), reply) for at, said, reply in task.exchanges()]
    seen += [observation(at, tool, call[1], str(call[2]), call[3]) for at, call in zip((3, 5), task.calls, strict=True)]
    scores = [{"name": "resolved", "value": 1, "comment": "GROUND TRUTH"}, {"name": "toxicity", "value": 0.2}]
    return [{"id": task.id, "timestamp": task.time(0), "input": None, "scores": scores, "observations": seen}]


def older_langfuse(task):
    return langfuse(task, tool="SPAN")


def langsmith(task):
    def run(second, kind, name, inputs, outputs):
        ids = {"id": f"{task.id}{second}", "trace_id": task.id, "dotted_order": str(second), "session_id": "project"}
        ids["parent_run_id"] = f"{task.id}0" if second else None
        return [
            {**ids, "operation": "patch", "run_type": None, "outputs": outputs, "end_time": task.time(9)},
            {**ids, "run_type": kind, "name": name, "inputs": inputs, "start_time": task.time(second)[:-6]},
        ]

    asked, told = {"type": "human", "content": task.instruction}, {"type": "ai", "content": task.answer}
    runs = run(0, "chain", "graph", {"messages": [asked]}, {"messages": [asked, told]})
    for second, (id, name, arguments, result) in enumerate(task.calls, 1):
        message = {"type": "tool", "content": json.dumps(result), "tool_call_id": id}
        runs += run(second, "tool", name, {"input": str(arguments)}, {"output": message})
    return runs


def claude_code(task):
    log = [{"type": "summary", "leafUuid": "x"}, {"type": "of-a-later-version"}]
    for at, message in enumerate(task.blocks()):
        ids = {"sessionId": task.id, "uuid": f"u{at}", "parentUuid": f"u{at - 1}" if at else None}
        log.append({**ids, "type": message["role"], "timestamp": task.time(at), "message": message})
    return log


def codex(task):
    injected = {"type": "message", "role": "user", "content": "<environment_context>/repo</environment_context>"}
    log = [("session_meta", {"id": task.id}), ("response_item", injected)]
    log.append(("event_msg", {"type": "user_message", "message": task.instruction}))
    log += [("response_item", item) for item in task.items()]
    log += [("event_msg", {"type": "agent_message", "message": task.answer})]
    log += [("compacted", {"replacement_history": task.items()})]
    return [{"timestamp": task.time(at), "type": kind, "payload": payload} for at, (kind, payload) in enumerate(log)]


def gemini_cli(task):
    said = [{"type": "user", "content": [{"text": task.instruction}]}, {"type": "info", "content": "Update available"}]
    for id, name, arguments, result in task.calls:
        response = {"functionResponse": {"id": id, "name": name, "response": {"output": json.dumps(result)}}}
        call = {"id": id, "name": name, "args": arguments, "result": [response], "status": "success"}
        said.append({"type": "gemini", "content": "", "toolCalls": [call]})
    said.append({"type": "gemini", "content": task.answer})
    messages = [{"id": f"m{at}", "timestamp": task.time(at), **message} for at, message in enumerate(said)]
    return [{"sessionId": task.id, "projectHash": "p", "startTime": task.time(0), "messages": messages}]


def gemini_cli_log(task):
    [head] = gemini_cli(task)
    asked, *rest, answer = head.pop("messages")
    undone = [asked | {"id": "x", "content": "Cancel it"}, {"$rewindTo": "x"}, {"$set": {"lastUpdated": task.time(9)}}]
    amended = [answer | {"content": "It"}, {"$patch": {"id": answer["id"], "content": task.answer}}]
    return [head, asked, rest[1] | {"toolCalls": None}, *rest, *undone, *amended]


def inspect_ai(task):
    said = [{"role": "user", "content": "attachment://a"}]
    for id, name, arguments, result in task.calls:
        call = {"id": id, "function": name, "arguments": arguments}
        said.append({"role": "assistant", "content": [{"type": "reasoning", "reasoning": "Hm"}], "tool_calls": [call]})
        said.append({"role": "tool", "tool_call_id": id, "function": name, "content": json.dumps(result)})
    sample = {"id": task.number, "epoch": 1, "input": task.instruction, "target": "GROUND TRUTH"}
    sample |= {
        "messages": [*said, {"role": "assistant", "content": task.answer}],
        "attachments": {"a": task.instruction},
    }
    sample["scores"] = {"match": {"value": "C", "explanation": "GROUND TRUTH"}, "rubric": {"value": {"tone": "P"}}}
    return [{"version": 2, "eval": {"task": "shop", "created": task.time(0)}, "samples": [sample]}]


def openhands(task):
    log = [{"source": "user", "action": "message", "args": {"content": task.instruction}}]
    log.append({"source": "user", "action": "recall", "args": {"query": task.instruction}})
    for reply, (id, name, _, result) in zip(task.messages()[2::2], task.calls, strict=False):
        told = {"function_name": name, "tool_call_id": id, "model_response": {"choices": [{"message": reply}]}}
        log.append({"source": "agent", "action": "call_tool_mcp", "args": {"thought": ""}, "tool_call_metadata": told})
        log.append({"source": "agent", "observation": "mcp", "cause": len(log) - 1, "content": json.dumps(result)})
        log[-1]["extras"] = {}
    log.append({"source": "agent", "action": "finish", "args": {"final_thought": task.answer}})
    return [[{"id": at, "timestamp": task.time(at), **event} for at, event in enumerate(log)]]


def openhands_evaluation(task):
    known = {"instance_id": task.id, "instance": {"patch": "GROUND TRUTH"}, "report": {"resolved": True}}
    return [known | {"history": openhands(task)[0]}]


def openhands_sdk(task):
    def text(words):
        return {"content": [{"type": "text", "text": words, "cache_prompt": False}]}

    log = [("MessageEvent", "user", {"llm_message": text(task.instruction)})]
    for id, name, arguments, result in task.calls:
        ids, call = {"tool_name": name, "tool_call_id": id}, {"name": name, "arguments": json.dumps(arguments)}
        log.append(("ActionEvent", "agent", ids | {"tool_call": call}))
        log.append(("ObservationEvent", "environment", ids | {"observation": text(json.dumps(result))}))
    log.append(("MessageEvent", "agent", {"llm_message": text(task.answer)}))
    return [[dict(id=f"e{at}", timestamp=task.time(at), kind=k, source=s, **own) for at, (k, s, own) in enumerate(log)]]


def _turns(task, call, result, caller="gpt", teller="tool"):
    turns = [("human", task.instruction)]
    for _, name, arguments, returned in task.calls:
        turns += [(caller, call(name, json.dumps(arguments))), (teller, result % json.dumps(returned))]
    return [{"conversations": [{"from": who, "value": text} for who, text in [*turns, ("gpt", task.answer)]]}]


def sharegpt(task):
    return _turns(task, '{{"name": "{}", "arguments": {}}}'.format, "%s", "function_call", "observation")


def hermes(task):
    call = '<tool_call>\n{{"name": "{}", "arguments": {}}}\n</tool_call>'.format
    return _turns(task, call, '<tool_response>\n{"name": "a", "content": %s}\n</tool_response>')


def react(task):
    return _turns(task, "Action: {}\nAction Input: {}".format, "Observation: %s", teller="human")


def function_tags(task):
    def call(name, arguments):
        [(key, value)] = json.loads(arguments).items()
        return f"<function={name}>\n<parameter={key}>{value}</parameter>\n</function>"

    return _turns(task, call, "EXECUTION RESULT of [a]:\n%s", teller="human")


def toolbench(task):
    said = [{"role": "user", "content": f"\n{task.instruction}\nBegin!\n"}]
    for _, name, arguments, result in task.calls:
        said.append({"role": "assistant", "function_call": {"name": name, "arguments": json.dumps(arguments)}})
        said.append({"role": "function", "name": name, "content": json.dumps(result)})
    said.append({"role": "assistant", "content": task.answer})
    return [{"win": True, "answer_generation": {"train_messages": [said[:2], said[:4], said]}}]


def pydantic_ai(task):
    said = [("request", {"part_kind": "user-prompt", "content": task.instruction})]
    for id, name, arguments, result in task.calls:
        ids = {"tool_name": name, "tool_call_id": id}
        said.append(("response", {"part_kind": "tool-call", "args": arguments, **ids}))
        said.append(("request", {"part_kind": "tool-return", "content": result, **ids}))
    said.append(("response", {"part_kind": "text", "content": task.answer}))
    return [[{"kind": kind, "parts": [part]} for kind, part in said]]


def ai_sdk(task):
    parts = [
        {"type": f"tool-{name}", "toolCallId": id, "input": given, "output": seen}
        for id, name, given, seen in task.calls
    ]
    said = [("user", [{"type": "text", "text": task.instruction}]), ("assistant", parts)]
    return [[{"role": role, "parts": own} for role, own in [*said, ("assistant", [{"text": task.answer}])]]]


def _wrapped(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": _wrapped(item)} for key, item in value.items()]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(_wrapped, value))}}
    return {} if value is None else {"stringValue": value}


def sdk_logs(task):
    spans, logs = genai_without_tool_content(task), []
    for each, (second, history, reply) in zip(spans, task.exchanges(), strict=False):
        each["attributes"] = {"gen_ai.operation.name": "chat"}
        told = [(f"gen_ai.{message['role']}.message", message) for message in history]
        ids = {"trace_id": f"0x{task.id}", "span_id": each["span_id"], "timestamp": task.time(second)}
        for name, body in [*told, ("gen_ai.choice", {"index": 0, "message": reply})]:
            logs.append({"body": body, "severity_number": 9, "attributes": {"event.name": name}, **ids})
    return spans + logs


def otlp_logs(task):
    spans, logs = sdk_logs(task)[:6], sdk_logs(task)[6:]
    records = [
        {
            "traceId": task.id,
            "spanId": log["span_id"],
            "eventName": log["attributes"]["event.name"],
            "body": _wrapped(log["body"]),
        }
        for log in logs
    ]
    records.append({"traceId": task.id, "spanId": "root", "body": {"stringValue": "Listening"}})
    return [{"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}, *spans]


def logs_without_spans(task):
    return [log | {"span_id": "root", "timestamp": task.time(0)} for log in sdk_logs(task)[6:]]


def newer_codex(task):
    log = codex(task)
    item = {"type": "UserMessage", "content": [{"type": "text", "text": task.instruction}]}
    log[2]["payload"] = {"type": "item_completed", "item": item}
    log[3]["payload"] = {"type": "message", "role": "user", "content": "<plugins>Of a later version</plugins>"}
    log[5]["payload"]["output"] = "Wall time: 0.0120 seconds\nOutput:\n" + log[5]["payload"]["output"]
    texts = ["Script completed\nWall time 0.4 seconds\nOutput:\n", log[7]["payload"]["output"]]
    log[7]["payload"]["output"] = [{"type": "input_text", "text": text} for text in texts]
    return log


def langfuse_rows(task):
    """As version 2 of the API and the exports to a bucket have them: observations alone, with their content as text."""
    seen = [each | {"parentObservationId": "0"} for each in langfuse(task)[0]["observations"]]
    root = seen[0] | {"id": "0", "type": "AGENT", "parentObservationId": None, "startTime": task.time(0)}
    root |= {"input": task.instruction, "output": task.answer}
    texts = [
        {key: each[key] if isinstance(each[key], str) else json.dumps(each[key]) for key in ("input", "output")}
        for each in (root, *seen)
    ]
    return [each | text | {"projectId": "p"} for each, text in zip((root, *seen), texts, strict=True)]


def langfuse_trace_alone(task):
    said = task.messages()[1:]
    content = {"input": {"messages": said[:1]}, "output": {"messages": said}}
    return [{"id": task.id, "timestamp": task.time(0), "bookmarked": False, **content}]


MORE_WRITERS = [
    langfuse_trace_alone,
    *(gemini_cli, gemini_cli_log, inspect_ai, openhands, openhands_evaluation, openhands_sdk, sharegpt, hermes, react),
    *(
        function_tags,
        toolbench,
        pydantic_ai,
        ai_sdk,
        sdk_logs,
        otlp_logs,
        logs_without_spans,
        newer_codex,
        langfuse_rows,
    ),
]
WRITERS = [
    *(openai_chat, request_log, bare_messages, anthropic, responses, chained_responses, tau_bench, tau2_bench, atif),
    *(genai, genai_without_tool_spans, genai_without_tool_content, genai_events, openinference, otlp, jaeger),
    *(langfuse, older_langfuse, langsmith, claude_code, codex),
]
