import json
from datetime import timedelta

import pytest

from tests.readers import samples
from tests.readers.samples import MORE_WRITERS, START, WRITERS, Task, chat, lines, one, reasons, recordings, results
from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory
from trodden.induction import induce
from trodden.readers import formats, native, read_path

each_format = pytest.mark.parametrize("write", WRITERS)


@pytest.mark.parametrize("write", WRITERS + MORE_WRITERS)
def test_every_format_gives_the_same_recording(write):
    task = Task(2)
    recording = one(write(task))
    assert (recording.app, recording.instruction, recording.answer) == ("shop", task.instruction, task.answer)
    assert [(step.name, step.arguments, step.result) for step in recording.steps] == [call[1:] for call in task.calls]
    assert [(turn.role, turn.position) for turn in recording.turns] == [("user", 0), ("assistant", 2)]
    assert recording.ids.content == one(samples.openai_chat(task)).ids.content
    assert recording.time in (None, START)
    assert b"GROUND TRUTH" not in native.dumps(recording)


@each_format
def test_every_format_gives_the_same_workflow(write):
    def behaviours(write):
        read = recordings([record for number in range(8) for record in write(Task(number))])
        assert len(read) == 8
        return sorted(
            each.workflow.behaviour
            for draft in induce("shop", read, [], Settings().induction)
            for each in draft.explanations
        )

    assert behaviours(write) == behaviours(samples.openai_chat) != []


def test_the_plainest_input_keeps_all_that_it_has():
    tool = {"type": "function", "function": {"name": "act", "parameters": {}, "annotations": {"readOnlyHint": True}}}
    record = chat(id=7, app="crm", time="2025-03-01T23:30:00-02:00", reward=0.5, tools=[tool], tenant="acme")
    record |= {"metadata": {"region": "eu"}, "expected_answer": "42"}
    record["messages"].insert(0, {"role": "developer", "content": "Be brief."})
    recording = one(record)
    assert (recording.id, recording.app, recording.day, recording.reward) == ("7", "crm", "2025-03-02", 0.5)
    assert (recording.system, recording.tools[0].read_only) == ("Be brief.", True)
    assert recording.fields == {"tenant": "acme", "region": "eu"}


@pytest.mark.parametrize(
    "name", ["shop/a", "shop/2025-03-01/a", "s3://logs/shop/dt=2025-03-01/a", "shop/2025/03/01/a", "shop/b/../a"]
)
def test_the_app_is_the_folder_whatever_the_day(name):
    assert one(chat(), name=name).app == "shop"


def test_settings_name_the_app_and_split_it():
    assert one(chat(tenant="acme"), reading={"app": "crm", "split_by": ["tenant"]}).app == "crm/acme"


def test_identity_does_not_depend_on_the_file_or_the_line():
    assert recordings([chat("other"), chat()], name="shop/b")[1].ids == one(chat()).ids


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ("Error: no such order", "Error: no such order"),
        ("SQL Error: no such table", "SQL Error: no such table"),
        ({"error": "denied"}, "denied"),
        ({"error": None, "rows": []}, None),
        ("Errors found: none", None),
    ],
)
def test_errors_in_results(result, error):
    assert one(chat(result=result)).steps[0].error == error


def test_parallel_results_pair_by_id_and_are_no_turn_of_the_users():
    calls = [{"type": "tool_use", "id": id, "name": id, "input": {}} for id in "ab"]
    answers = [{"type": "tool_result", "tool_use_id": id, "content": id, "is_error": id == "b"} for id in "ba"]
    said = [("user", "Go"), ("assistant", calls), ("user", answers)]
    recording = one({"messages": [{"role": role, "content": content} for role, content in said]})
    assert [(step.result, step.error) for step in recording.steps] == [("a", None), ("b", "b")]
    assert len(recording.turns) == 1


def test_a_call_id_that_is_used_again_is_another_call():
    record = {"messages": chat(result="one")["messages"] + chat(result="two")["messages"]}
    assert [step.result for step in one(record).steps] == ["one", "two"]


def test_short_call_ids_do_not_merge_conversations():
    assert len(recordings([chat("one", model="m"), chat("two", model="m")])) == 2


def test_a_custom_tool_and_broken_arguments_are_kept():
    items = [
        {"role": "user", "content": "Go"},
        {"type": "custom_tool_call", "call_id": "a", "name": "patch", "input": "+x"},
    ]
    items.append({"type": "function_call", "call_id": "b", "name": "run", "arguments": '{"cmd": "ls'})
    items.append({"type": "web_search_call", "action": {"query": "x"}})
    recording = one({"input": items})
    assert [(step.name, step.arguments) for step in recording.steps] == [
        ("patch", {"input": "+x"}),
        ("run", {"input": '{"cmd": "ls'}),
    ]
    assert not recording.steps[0].answered
    assert recording.fields["web_searches"] == [{"query": "x"}]


def test_a_score_is_the_reward_only_when_it_is_named():
    assert one(samples.langfuse(Task())).reward is None
    assert one(samples.langfuse(Task()), reading={"score": "resolved"}).reward == 1
    assert one(chat(grades={"human": "pass"}), reading={"score": "grades.human"}).reward == 1


def test_a_failed_span_is_an_error_and_an_open_one_is_unanswered():
    spans = samples.openinference(Task())
    for each in spans[2:]:
        del each["attributes"]["output.value"]
    spans[2]["status"] = {"code": "STATUS_CODE_ERROR", "message": "timed out"}
    del spans[3]["end_time"]
    assert [(step.error, step.answered) for step in one(spans).steps] == [("timed out", True), (None, False)]


def test_a_sub_agents_prompt_is_not_the_users_and_its_calls_are_kept():
    task = Task()
    prompt = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": '[{"role": "user", "content": "Look it up"}]'}
    inner = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "query"}
    below = [samples.span(task, 3, each, parent="s3") | {"span_id": id} for id, each in (("a", prompt), ("b", inner))]
    recording = one(samples.genai(task) + below)
    assert [step.name for step in recording.steps] == ["get_order", "query", "get_parcel"]
    assert [turn.text for turn in recording.turns] == [task.instruction, task.answer]


def test_claude_code_leaves_out_wrappers_and_abandoned_branches():
    log = samples.claude_code(Task())

    def line(uuid, parent, second, content, **more):
        message, time = {"role": "user", "content": content}, (START + timedelta(seconds=second)).isoformat()
        return log[-1] | dict(uuid=uuid, parentUuid=parent, type="user", timestamp=time, message=message, **more)

    log += [line("m", "u5", 6, "Caveat", isMeta=True), line("c", "m", 7, "<command-name>/clear</command-name>")]
    log += [line("a", "c", 8, "Cancel it"), line("b", "c", 9, "Keep it<system-reminder>x</system-reminder>")]
    assert [turn.text for turn in one(log).turns if turn.role == "user"] == [Task().instruction, "Keep it"]


def test_codex_exit_codes_are_errors():
    log = samples.codex(Task())
    log[5]["payload"]["output"] = "Wall time: 1\nProcess exited with code 2\nOutput:\nno"
    assert [step.error is not None for step in one(log).steps] == [True, False]


def test_harbors_reward_is_found_beside_the_trial(tmp_path):
    for name, content in (("agent/trajectory.json", lines(samples.atif(Task()))), ("verifier/reward.txt", b"1\n")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    assert [recording.reward for recording in read_path(tmp_path / "agent")] == [1]


def test_one_bad_simulation_does_not_stop_the_others():
    [record] = samples.tau2_bench(Task())
    record["simulations"].insert(0, {"messages": None})
    assert reasons(results(record)) == ["read", "unreadable"]


def test_our_own_format_round_trips_whole_or_in_parts():
    recording = one(samples.codex(Task()))
    recording.media, recording.fields = {"a.png": b"\x89PNG"}, {}
    assert one(native.dumps(recording)).steps == recording.steps
    assert one(native.dumps(recording)).media == recording.media
    parts = [native.part("r", app="shop", instruction="Go"), *(native.part("r", steps=[s]) for s in recording.steps)]
    crashed, whole = one(b"\n".join(parts)), one(b"\n".join([*parts, native.part("r", reward=1)]))
    assert (crashed.steps, crashed.reward, whole.reward) == (recording.steps, None, 1)
    assert "Upgrade" in results({"trodden": 2, "instruction": ""})[0].detail


def recognises(record):
    return "ticket" in record


def read(record, source):
    yield Trajectory(record["ticket"], "", record["text"], [Step("call", "close")])


def test_a_users_reader_is_found_by_its_entry_point(tmp_path, monkeypatch, request):
    installed = tmp_path / "tickets-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: tickets\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[trodden.readers]\ntickets = {__name__}\n")
    monkeypatch.syspath_prepend(tmp_path)
    formats.readers.cache_clear()
    request.addfinalizer(formats.readers.cache_clear)
    good, bad = results([{"ticket": "T1", "text": "password: x7!Qp2"}, {"ticket": "T2"}])
    assert (good.format, good.app, good.instruction) == ("tickets", "shop", "password: [password-1]")
    assert (bad.where, bad.reason) == ("shop/a.jsonl:2", "unreadable")


# The counts include a viewport, a key's release, a new page and a check, which are no actions.
NO_ACTIONS = {"chrome-recorder/coffee-1.json": 1, "chrome-recorder/webpagetest.json": 2}
NO_ACTIONS["playwright/test-runner-v7.zip"] = 2


def test_real_files_of_every_format(shared_data):
    for name, count in json.loads((shared_data / "format-counts.json").read_text()).items():
        found = list(read_path(shared_data / "formats" / name))
        assert reasons(found) == ["read"] * count["episodes"], name
        assert sum(len(each.steps) for each in found) == count["actions"] - NO_ACTIONS.get(name, 0), name


def test_real_tau_bench_results(shared_data):
    found = list(read_path(shared_data / "tau-airline"))
    steps = [step for recording in found for step in recording.steps]
    assert (len({each.ids.key for each in found}), len(steps), sum(each.reward for each in found)) == (200, 1164, 84)
    assert all(step.answered for step in steps)
    assert not any(b"[card-" in native.dumps(each) or b"[token-" in native.dumps(each) for each in found)


def test_an_object_is_a_field_and_no_apps_name():
    recording = one(chat(app={"version": "1.3"}, metadata={"site": {"region": "north", "api_key": "k3y-aB3dE6gH9x"}}))
    assert (recording.app, recording.fields["app"]) == ("shop", {"version": "1.3"})
    assert recording.fields["site"]["region"] == "north" and "aB3" not in str(recording)


def test_a_recording_without_the_field_that_splits_is_told_of():
    found = results([chat(tenant="acme"), chat("Hi", tenant="acme")], reading={"split_by": ["tennant"]})
    assert reasons(found) == ["read", "read", "partly_read"] and "no field tennant" in found[-1].detail


@pytest.mark.parametrize("path", ["metadata.customer.name", "customer.name", "customer.n*"])
def test_a_field_is_masked_by_its_path(path):
    record = chat("Priya Okafor wants a berth", {"name": "Vega"}, metadata={"customer": {"name": "Priya Okafor"}})
    recording = one(record, privacy={"fields": [path]}, reading={"split_by": ["metadata.customer.name"]})
    assert "Priya" not in str(recording) and recording.steps[0].arguments == {"name": "Vega"}
    assert list(recording.marks) == ["customer.name"]
