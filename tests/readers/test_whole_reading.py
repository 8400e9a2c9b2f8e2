"""No call, score or request is lost in silence."""

import io
import json
import sys

import pytest

from tests.flows.shop import drive, settings, write
from tests.readers import samples
from tests.readers.samples import Task, chat, lines, one, reasons, results
from trodden import Memory, Tools
from trodden.readers import read_path
from trodden.text.results import structured

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

RESOLVED = {"score": "resolved"}


def calls(recording):
    return [(step.name, step.arguments, step.result, step.error is not None) for step in recording.steps]


def asked(recording):
    return [turn.text for turn in recording.turns if turn.role == "user"]


def said(*turns):
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


@pytest.mark.parametrize(
    ("name", "episodes", "actions", "successes"),
    [
        ("gemini-cli.json", 1, 5, 0),
        ("mini-swe-agent.traj.json", 1, 10, 0),
        ("inspect-browser.json.gz", 1, 4, 1),
        ("inspect-popularity.eval", 10, 0, 0),
        ("tau2-telecom-no-user.json.gz", 40, 626, 20),
        ("openhands-events.json", 1, 4, 0),
    ],
)
def test_more_real_files(shared_data, name, episodes, actions, successes):
    found = list(read_path(shared_data / "formats-more" / name))
    assert reasons(found) == ["read"] * episodes
    steps = [step for each in found for step in each.steps]
    assert (len(steps), sum(each.reward == 1 for each in found)) == (actions, successes)
    assert all(each.instruction for each in found) and all(step.name and step.answered for step in steps)


def test_commands_in_blocks_are_calls_and_their_results_are_not_the_users():
    record = said(
        ("user", "Fix it"),
        ("assistant", "Look.\n```bash\ncat a\n```"),
        ("user", "<returncode>1</returncode>\n<output>\nno a\n</output>"),
        ("assistant", "```bash\nls\n```\n```bash\npwd\n```"),
        ("user", "Give exactly one action."),
        ("assistant", "<mswea_bash_command>git diff</mswea_bash_command>"),
        ("exit", "+x"),
    )
    assert calls(one(record)) == [
        ("bash", {"command": "cat a"}, "no a", True),
        ("bash", {"command": "git diff"}, "+x", False),
    ]
    assert asked(one(record)) == ["Fix it"]


@pytest.mark.parametrize("reply", ["```bash\nls\n```", "Action: search\nAction Input: cats"])
def test_an_example_in_a_reply_is_no_call(reply):
    recording = one(said(("user", "How?"), ("assistant", reply), ("user", "Thanks")))
    assert (recording.steps, asked(recording)) == ([], ["How?", "Thanks"])


def test_swe_agent_leaves_out_its_demonstration():
    history = said(("user", "An example"), ("user", "Fix it"), ("assistant", "```\nls\n```"), ("user", "a"))["messages"]
    history[0]["is_demo"] = True
    recording = one({"history": history, "trajectory": [{"action": "ls\n", "observation": "a"}]})
    assert (calls(recording), asked(recording)) == ([("bash", {"command": "ls"}, "a", False)], ["Fix it"])


def test_a_ticket_is_the_request_only_where_there_is_no_user():
    [record] = samples.tau2_bench(Task())
    record["tasks"][0] |= {"id": "0", "ticket": "Find the order"}
    assert asked(one(record)) == [Task().instruction]
    del record["simulations"][0]["messages"][:3]
    assert asked(one(record)) == ["Find the order"]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_archive_is_its_json_log(method):
    [log] = samples.inspect_ai(Task())
    members = {"samples/0_epoch_1.json": log["samples"][0], "summaries.json": [{"id": 0}], "reductions.json": []}
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, value in (members | {"header.json": log | {"samples": None}}).items():
            archive.writestr(name, json.dumps(value))
    assert one(file.getvalue(), name="logs/a.eval") == one(log)
    assert [one(log, reading={"score": name}).reward for name in (None, "rubric.tone")] == [1, 0.5]
    assert reasons(results(log | {"samples": []})) == ["empty"]


@pytest.mark.parametrize(("value", "remedy"), [("refused", "[reading.rewards]"), ({"a": 1, "b": 0}, "reading.score")])
def test_a_score_of_inspect_that_is_no_number_is_reported_and_its_sample_kept(value, remedy):
    [log] = samples.inspect_ai(Task())
    log["samples"][0]["scores"]["match"]["value"] = value
    recording, warning = results(log)
    assert (len(recording.steps), recording.reward, remedy in warning.detail) == (2, None, True)
    assert one(log, reading={"score": "a", "rewards": {"refused": 1}}).reward == 1


def test_openhands_events_in_a_file_each_are_one_recording(tmp_path):
    for number, event in enumerate(samples.openhands(Task())[0], 8):
        event |= {"id": number, "cause": number - 1}
        (tmp_path / f"{number}.json").write_text(json.dumps(event))
    [recording] = read_path(tmp_path)
    assert calls(recording) == calls(one(samples.openai_chat(Task())))


def test_claude_code_keeps_a_queued_prompt_and_a_sub_agents_progress():
    log = samples.claude_code(Task())
    ids = {"sessionId": Task().id, "timestamp": Task().time(1), "parentUuid": "u1"}
    queued = [
        {"prompt": [{"type": "text", "text": "And be quick"}]},
        {"prompt": "Done", "commandMode": "task-notification"},
    ]
    log += [
        ids | {"uuid": f"q{n}", "type": "attachment", "attachment": q | {"type": "queued_command"}}
        for n, q in enumerate(queued)
    ]
    inner = Task(1).blocks()[:3]
    log += [
        ids | {"uuid": f"p{n}", "type": "progress", "data": {"message": {"message": m}}} for n, m in enumerate(inner)
    ]
    own_file = [
        ids | {"uuid": f"s{n}", "type": m["role"], "isSidechain": True, "message": m} for n, m in enumerate(inner)
    ]
    for recording in (one(log), one(log + own_file)):
        assert asked(recording) == [Task().instruction, "And be quick"]
        assert [step.result for step in recording.steps] == [
            c[3] for c in (Task().calls[0], Task(1).calls[0], Task().calls[1])
        ]


def test_codex_counts_a_turn_in_both_forms_once_and_keeps_a_running_commands_id():
    log = samples.newer_codex(Task())
    log.insert(2, samples.codex(Task())[2])
    log[6]["payload"]["output"] = "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nup"
    assert (asked(one(log)), one(log).steps[0].result) == (
        [Task().instruction],
        "Process running with session ID 7\nup",
    )


def score(value, second=0, **more):
    return {"name": "resolved", "dataType": "NUMERIC", "value": value, "timestamp": Task().time(second), **more}


TRACE = {"traceId": Task().id}
SUBJECT = {"subject": {"kind": "trace", "id": Task().id}}


@pytest.mark.parametrize(
    ("scores", "reward"),
    [
        ([score(2, dataType="CATEGORICAL", stringValue="incorrect", **TRACE)], 0),
        ([score(0, dataType="CATEGORICAL", stringValue="Helpful", **TRACE)], 0.9),
        ([score(0, **TRACE), score(1, 9, observationId="3", **TRACE)], 0),
        ([score(0, observationId="0", **TRACE), score(1, 9, observationId="3", **TRACE)], 0),
        ([score(0, 9, **TRACE), score(1, **TRACE)], 0),
        ([score(True, dataType="BOOLEAN", **SUBJECT)], 1),
        ([score("correct", dataType="CATEGORICAL", **SUBJECT)], 1),
        ([score(1, **SUBJECT), score(0, 9, subject={"kind": "observation", "id": "3", **TRACE})], 1),
        ([score(1, 9, **SUBJECT), score(0, subject={"kind": "session", "id": "s"})], 0),
    ],
)
def test_langfuse_scores(scores, reward):
    rows = [row | {"sessionId": "s"} for row in samples.langfuse_rows(Task())]
    assert one([*rows, {"data": scores, "meta": {}}], reading=RESOLVED | {"rewards": {"helpful": 0.9}}).reward == reward


def test_a_label_of_unknown_worth_is_no_reward_and_is_reported():
    scored = score(1, dataType="CATEGORICAL", stringValue="middling", **TRACE)
    recording, warning = results([*samples.langfuse_rows(Task()), scored], reading=RESOLVED)
    assert (recording.reward, recording.fields["resolved"]) == (None, "middling")
    assert "[reading.rewards]" in warning.detail


@pytest.mark.parametrize("kind", ["scores", "logs"])
def test_what_comes_in_a_later_file_joins_its_spans(tmp_path, kind):
    spans, later = samples.langfuse_rows(Task()), [score(1, **TRACE)]
    if kind == "logs":
        later, *spans = samples.otlp_logs(Task())
        later, spans[-1]["attributes"]["resolved"] = [later], 1
    using = settings(reading=RESOLVED)
    drive(tmp_path / "store", write(tmp_path / "shop/a", spans), using=using)
    counts = drive(tmp_path / "store", write(tmp_path / "shop/b", later), using=using)["trajectories"]
    assert (counts["read"], counts["actions"], counts["verified"]) == (1, 2, 1)


CALL = {"tool": "get_order", "params": {"order": "W1"}}
UNKNOWN = {
    "messages.invocations": {"messages": [{"role": "assistant", "content": "", "invocations": [CALL]}]},
    "messages.did": {"messages": [{"role": "assistant", "content": "", "did": CALL}]},
    "steps": said(("user", "Hi")) | {"steps": [CALL]},
    "results with no call": said(("assistant", "[get_order(order='W1')]"), ("tool", "ok")),
    "content of type plugin": {
        "messages": chat()["messages"] + said(("assistant", [{"type": "plugin", **CALL}]))["messages"]
    },
    "calls with no name": {"messages": [{"role": "assistant", "tool_calls": [{"what": "get_order"}]}]},
    "attributes.acme.tool_name": samples.span(Task(), 0, {"acme.tool_name": "get_order"}),
}


@pytest.mark.parametrize("field", UNKNOWN)
def test_calls_that_are_not_understood_are_named_once(field):
    [warning] = [each for each in results([UNKNOWN[field]] * 3) if not hasattr(each, "steps")]
    assert (warning.reason, field in warning.detail, "W1" in warning.detail) == ("partly_read", True, False)


def test_a_talk_without_calls_gets_no_warning():
    tools = [{"type": "function", "function": {"name": "act", "parameters": {"type": "object"}}}]
    more = {"tools": tools, "tool_choice": "auto", "parallel_tool_calls": True, "transaction": {"id": "7"}}
    assert reasons(results(said(("user", "Hi"), ("assistant", "Hello")) | more)) == ["read"]


def test_a_run_and_inspect_show_the_warning(tmp_path, cli):
    file = write(tmp_path / "shop/a.jsonl", [UNKNOWN["messages.invocations"]])
    assert any("messages.invocations" in note for note in drive(tmp_path / "store", file)["notes"])
    assert "messages.invocations" in cli("inspect", file).out


ROWS = [{"id": "A"}, {"id": "B"}]
MCP = {"content": [{"type": "text", "text": "Two rows."}], "structuredContent": {"result": ROWS}, "isError": False}


def test_an_mcp_result_is_read_as_a_run_takes_it():
    span = samples.span(Task(), 0, {"tool.name": "act", "output.value": json.dumps(MCP)})
    beside, blocks = chat(), chat(result=[{"type": "text", "text": json.dumps(row, indent=2)} for row in ROWS])
    beside["messages"][2] |= MCP
    snake = chat(result={"content": MCP["content"], "structured_content": {"result": ROWS}, "is_error": False})
    for record in (chat(result=MCP), span, beside, blocks, snake):
        assert one(record).steps[0].result == structured(MCP) == ROWS


def test_what_is_learned_from_traced_mcp_results_runs_on_them(tmp_path):
    def wrapped(value):
        return {"content": [{"type": "text", "text": "Found it."}], "structuredContent": {"result": value}}

    traces = [samples.openinference(Task(number)) for number in range(8)]
    for span in (span["attributes"] for trace in traces for span in trace[2:]):
        span |= {"output.value": json.dumps(wrapped(json.loads(span["output.value"]))), "reward": 1}
    (tmp_path / "a").write_bytes(lines(span for trace in traces for span in trace))
    drive(tmp_path / "store", tmp_path / "a")
    tools = {
        "get_order": lambda order: wrapped({"order": order, "parcel": "P-1234"}),
        "get_parcel": lambda parcel: wrapped({"parcel": parcel, "city": "Oslo"}),
    }
    outcome = Memory.open(tmp_path / "store").run("Where is order W9999?", Tools(tools), min_level="hint")
    assert (outcome.status, outcome.result) == ("done", "Oslo")
