"""A table gives the recordings that the same records give as JSON."""

import gzip
import json
import random

import pyarrow
import pytest

from tests.readers import samples
from tests.readers.samples import START, Task, as_csv, as_parquet, chat, one, reasons, recordings, results
from tests.readers.test_real_files import zipped

TASKS = [Task(number) for number in range(3)]
RECORDS = [
    {"id": f"00{t.number}", "time": t.time(0), "reward": 1, "tenant": "Łódź", "messages": t.messages()} for t in TASKS
]
CSV = as_csv(RECORDS)
HEADER, BODY = CSV.split(b"\r\n", 1)
each_kind = pytest.mark.parametrize("save", [as_csv, as_parquet, samples.lines])

SAVED = {
    "CSV": CSV,
    "semicolons": b"sep=;\n" + as_csv(RECORDS, delimiter=";"),
    "tabs in UTF-16": as_csv(RECORDS, delimiter="\t").decode().encode("utf-16"),
    "a mark, and CR": CSV.replace(b"\r\n", b"\r").decode().encode("utf-8-sig"),
    "a title and empty rows": b"Conversations,,,,\n\n" + HEADER + b"\n,,,,\n" + BODY + b"\n\n",
    "a header in capitals, twice": HEADER.upper() + b"\n" + BODY + HEADER.upper(),
    "by pandas": as_csv(
        [{"": at, **record, "messages": repr(record["messages"])} for at, record in enumerate(RECORDS)]
    ),
    "by Spark": as_csv(RECORDS, doublequote=False, escapechar="\\", quoting=1),
    "indented cells": as_csv([record | {"messages": json.dumps(record["messages"], indent=1)} for record in RECORDS]),
    "nulls": as_csv([record | {"app": null} for record, null in zip(RECORDS, ["NULL", "\\N", ""], strict=True)]),
    "padded, in a fence": b"```\n" + as_csv([r | {"tenant": "Łódź  \0"} for r in RECORDS]) + b"# 3 rows\n```",
    "no last newline": CSV.rstrip(),
    "packed": zipped(a=gzip.compress(CSV)),
    "Parquet": as_parquet(RECORDS, row_group_size=2),
    "Parquet of bytes": as_parquet(
        [record | {"messages": json.dumps(record["messages"]).encode()} for record in RECORDS]
    ),
    "Parquet with nanoseconds": as_parquet(
        [record | {"time": pyarrow.scalar(Task().nanoseconds(0) + 7, pyarrow.timestamp("ns"))} for record in RECORDS]
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved(how):
    assert recordings(SAVED[how]) == recordings(RECORDS)


@pytest.mark.parametrize("save", [as_csv, as_parquet])
@pytest.mark.parametrize("write", [samples.genai, samples.openinference, samples.langfuse_rows, samples.langsmith])
def test_the_exports_of_tracers(write, save):
    rows = [row for task in TASKS for row in write(task)]
    flat = [{name: json.dumps(v) if isinstance(v, dict) else v for name, v in row.items()} for row in rows]
    assert [each.ids for each in recordings(save(flat))] == [each.ids for each in recordings(rows)]


@each_kind
def test_the_data_frame_of_phoenix_with_its_annotations(save):
    task, (id, name, arguments, result) = Task(), Task().calls[0]
    call = {"tool_call.id": id, "tool_call.function.name": name, "tool_call.function.arguments": json.dumps(arguments)}
    said = [{"message.role": "user", "message.content": task.instruction}]
    said.append({"message.role": "assistant", "message.tool_calls": [call]})
    said.append({"message.role": "tool", "message.tool_call_id": id, "message.content": json.dumps(result)})
    row = {"context.span_id": "a1", "context.trace_id": task.id, "span_kind": "LLM", "start_time": task.time(0)}
    row |= {"attributes.llm.input_messages": said, "attributes.metadata": {"tenant": "acme"}}
    row |= {"annotation_name": "resolved", "annotator_kind": "LLM", "result.label": "correct", "result.score": None}
    recording = one(save([row]), reading={"score": "resolved"})
    assert (recording.instruction, recording.reward, recording.fields["tenant"]) == (task.instruction, 1, "acme")
    assert [(step.name, step.arguments, step.result) for step in recording.steps] == [(name, arguments, result)]


def test_a_langfuse_export_is_in_utc_and_may_have_a_column_for_each_score():
    rows = [
        row | {"startTime": row["startTime"][:19], "Resolved": [1] * (row["id"] == "0")}
        for row in samples.langfuse_rows(Task())
    ]
    recording = one(as_csv(rows), reading={"score": "Resolved", "timezone": "Asia/Tokyo"})
    assert (recording.time, recording.reward) == (START, 1)


def by_recording(task):
    return [{"Run": task.id, "LOG": task.messages(), "Began At": task.time(0), "OK": "yes", "Tenant": "acme"}]


def by_message(task):
    common = {"Run": task.id, "Began At": task.time(0), "OK": "yes", "Tenant": "acme"}
    return [
        common | {"id": f"m{at}", "Seq": at + 8, "Who": m["role"], "Body": m["content"], "Calls": m.get("tool_calls")}
        for at, m in enumerate(task.messages())
    ]


def by_call(task):
    common = {"Run": task.id, "Began At": task.time(0), "OK": "yes", "Tenant": "acme"}
    return [
        common
        | {
            "Seq": at,
            "Ask": task.instruction,
            "Reply": task.answer,
            "Fn": name,
            "In": json.dumps(given),
            "Out": json.dumps(seen),
        }
        for at, (_, name, given, seen) in enumerate(task.calls)
    ]


COMMON = {"id": "run", "time": "began_at", "reward": "OK"}
COLUMNS = {
    by_recording: COMMON | {"messages": "log"},
    by_message: COMMON | {"position": "Seq", "role": "Who", "content": "Body", "tool_calls": "Calls"},
    by_call: COMMON
    | {"position": "Seq", "instruction": "Ask", "answer": "Reply", "tool": "Fn", "arguments": "In", "result": "Out"},
}


@each_kind
@pytest.mark.parametrize("shape", COLUMNS)
def test_a_warehouses_own_table(shape, save):
    rows = [row for task in TASKS for row in shape(task)]
    random.Random(0).shuffle(rows)
    found = recordings(save(rows), reading={"columns": COLUMNS[shape]})
    plain = recordings([{"id": t.id, "time": t.time(0), "reward": 1, "messages": t.messages()} for t in TASKS])
    assert {each.ids for each in found} == {each.ids for each in plain}
    assert [each.fields.get("tenant") or each.fields["Tenant"] for each in found] == ["acme"] * 3


@each_kind
@pytest.mark.parametrize(("good", "bad"), [("false", "true"), ("N", "Y"), (0.0, 1.0), ("NULL", "Gone"), (False, True)])
def test_a_column_of_errors_however_it_says_none(good, bad, save):
    rows = [row | {"Failed": failed} for row, failed in zip(by_call(Task()), (good, bad), strict=True)]
    recording = one(save(rows), reading={"columns": COLUMNS[by_call] | {"error": "Failed"}})
    assert [step.error is not None for step in recording.steps] == [False, True]


def test_a_field_may_stand_in_the_first_row_alone():
    first, second = by_call(Task())
    assert (
        one(as_csv([second | {"Tenant": ""}, first]), reading={"columns": COLUMNS[by_call]}).fields["tenant"] == "acme"
    )


@each_kind
def test_a_call_whose_tool_is_not_named_is_reported(save):
    first, second = by_call(Task())
    recording, warning = results(save([first, second | {"Fn": None}]), reading={"columns": COLUMNS[by_call]})
    assert (len(recording.steps), warning.reason) == (1, "partly_read")


def test_binary_ids_of_spans_stay_apart():
    rows = [
        {"trace_id": bytes([0x80 + n]) * 16, "span_id": b"\xff" * 8, "attributes": json.dumps({"tool.name": f"act{n}"})}
        for n in range(2)
    ]
    assert [(each.id, each.steps[0].name) for each in recordings(as_parquet(rows))] == [
        ("80" * 16, "act0"),
        ("81" * 16, "act1"),
    ]


@pytest.mark.parametrize("save", [as_csv, samples.lines])
def test_damaged_utf_16_is_never_read_as_other_text(save):
    text = save(RECORDS).decode().replace("001", "\ud800")
    assert sorted(reasons(results(text.encode("utf-16", "surrogatepass")))) == ["read", "read", "unreadable"]
    assert "UTF-16" in results(save(RECORDS).decode().encode("utf-16")[:-1])[-1].detail


def test_the_mapping_leaves_other_formats_alone():
    reading = {"columns": COLUMNS[by_call] | {"time": "timestamp"}}
    assert one(samples.codex(Task()), reading=reading) == one(samples.codex(Task()))


@pytest.mark.parametrize(
    ("content", "columns", "words"),
    [
        (as_parquet(by_call(Task())), {}, "[reading.columns]"),
        (as_csv(by_call(Task())), {}, "[reading.columns]"),
        (as_csv(by_call(Task())), COLUMNS[by_call] | {"reward": "Okay"}, "no column Okay"),
        (b"chat,role,content\n1,user,Hi\n2,user,Hello\n", {}, "which conversation"),
        (as_parquet(RECORDS)[:-20], {}, "cut short"),
        (HEADER + b"\n", {}, "no rows"),
        (b"id,messages,reward,tenant\na,[],0.", {}, "last row is cut short"),
        (as_parquet([{"messages": b"caf\xe9"}]), {}, "Column messages"),
        (as_parquet([{"messages": "x" * 10**6}] * 99, compression="zstd", use_dictionary=False), {}, "max_expansion"),
    ],
    ids=range(9),
)
def test_a_table_that_cannot_be_read_says_why(content, columns, words):
    assert words in results(content, reading={"columns": columns})[0].detail


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a,,1,x,[],more", "more cells"),
        (b"a,,1,caf\xe9,[]", "UTF-8"),
        (b'a,,1,"x"y,[]', "quote"),
        (b"a,,1,x,[{", "list"),
    ],
)
def test_a_bad_row_is_rejected_alone(row, cause):
    *read, rejection = results(b"\n".join([HEADER, row, BODY]))
    assert read == recordings(RECORDS)
    assert (rejection.where, cause in rejection.detail) == ("shop/a.jsonl:2", True)


def test_a_long_cell_is_read_and_one_that_is_cut_short_is_not():
    assert len(one(as_csv([chat("x" * 200_000)])).instruction) == 200_000
    assert reasons(results(CSV[:-30])) == ["read", "read", "unreadable"]


def test_what_was_said_stays_text():
    content = as_csv([{"session_id": "s", "role": "user", "content": text} for text in ('{"a": 1}', '"hi"', "null")])
    assert [turn.text for turn in one(content).turns] == ['{"a": 1}', '"hi"', "null"]


def test_an_object_keeps_the_members_in_which_the_rows_agree():
    rows = [
        row | {"Metadata": json.dumps({"customer": {"id": "c-7"}, "latency": number})}
        for number, row in enumerate(by_call(Task()))
    ]
    fields = one(as_csv(rows), reading={"columns": COLUMNS[by_call]}).fields
    assert fields["customer"] == {"id": "c-7"} and "latency" not in fields


def test_a_rejection_of_several_rows_gives_their_id():
    rows = [row | {"time": "45000,5"} for row in by_call(Task())]
    columns = {name: column for name, column in COLUMNS[by_call].items() if name != "time"}
    [rejection] = results(as_csv(rows), reading={"columns": columns})
    assert rejection.detail.startswith(f'In the rows of "{Task().id}": A time')
