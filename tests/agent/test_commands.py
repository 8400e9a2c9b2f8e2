"""The model's parts within the real pipeline and the commands. The model is a script, so only plumbing is tested."""

import io
import json
import re

import pyarrow.parquet as pq
import pytest

from tests.agent.shop import BUYER
from tests.llm.scripted import TOKENS, call, completion, error, offered, text_of
from tests.llm.sketches import catalogue, inspection, wordings
from tests.serving.made import entry
from trodden import Memory
from trodden.agent.scores import interval
from trodden.example import recordings
from trodden.example.catalogue import DEPARTMENTS
from trodden.example.environment import episode
from trodden.storage import Store

TOOLS = """
def get_order(number: int):
    return {"number": number, "buyer": f"Buyer{number}x"}

def functions():
    return {"get_order": get_order}
"""
JUDGE = '[[evaluators]]\nkind = "model"\n'
CHECKED = """
[[evaluators]]
kind = "reward"
[[evaluators]]
kind = "python"
function = "trodden.example.checks:inspection_completed"
[transfer]
environment = "trodden.example.environment:episode"
"""


@pytest.fixture
def project(server, tmp_path):
    def write(rest="", **changes):
        model = server.settings(**{"inducers": (), "reply_tokens": TOKENS} | changes).model_dump(exclude_defaults=True)
        lines = [f"{name} = {json.dumps(value)}" for name, value in model.items()]
        (tmp_path / "trodden.toml").write_text("\n".join([rest, "[pipeline]", "workers = 1", "[model]", *lines]))
        (tmp_path / "shop_tools.py").write_text(TOOLS)

    return write


def section(request, title):
    found = re.findall(rf"<{title}>\n(.*?)\n</{title}>", text_of(request), re.DOTALL)
    return found[-1] if found else ""


def met(quote):
    return {"findings": [{"criterion": "it was done", "step": 1, "quote": quote, "met": "yes"}]}


def judging(request):
    is_asked = "Give your findings" in text_of(request)
    return met(re.search(r"[a-z]+", section(request, "observation 1"))[0]) if is_asked else None


def shopping(request):
    if verdict := judging(request):
        return verdict
    if seen := section(request, "observation 1"):
        return call("finish", result=json.loads(seen)["buyer"])
    return call("get_order", number=int(re.search(r"\d+", section(request, "request"))[0]))


def cataloguing(request):
    """Right only when the memory gives it a workflow to call."""
    if told := section(request, "observation 1"):
        return call("finish", result=told[6:]) if told.startswith("done: ") else call("stop", reason=told)
    if offered(request)[0] == "search_equipment":
        return call("stop", reason="I do not know how.")
    asked = section(request, "request")
    schema = request["response_format"]["json_schema"]["schema"]["properties"]["calls"]["items"]["anyOf"][0]
    values = {"number": re.search(r"\w-\d+", asked)[0], "kind": "inspection"}
    values |= {"department": named[0].lower()} if (named := re.search("|".join(DEPARTMENTS), asked)) else {}
    names = schema["properties"]["arguments"]["properties"]
    return call(offered(request)[0], **{name: values[name] for name in names if name in values})


def test_do_reports_the_outcome(server, project, cli):
    project()
    server.rule = shopping
    done = cli("do", "Who bought order 17?", "--tools", "shop_tools:functions", "--json")
    assert (done.code, done.json["result"], done.json["tokens"]) == (0, "Buyer17x", 2 * TOKENS)
    server.will(error(503))
    stopped = cli("do", "Who bought order 17?", "--tools", "shop_tools:functions")
    assert stopped.code == 1 and stopped.out.startswith("stopped: The model server")


def test_do_asks_the_model_to_choose_where_the_matcher_is_unsure(server, project, cli, tmp_path):
    project()
    Store.open(tmp_path / ".trodden").publish([entry(BUYER)])
    server.will({"workflow": "find-buyer", "arguments": [{"name": "number", "value": "17"}]})
    done = cli("do", "Who snagged order 17?", "--tools", "shop_tools:functions", "--json").json
    assert (done["workflow"], done["result"], done["tokens"]) == ("find-buyer", "Buyer17x", TOKENS)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["do", "Go."], "--tools"),
        (["do", " ", "--tools", "shop_tools:functions"], "Say what"),
        (["do", "Go.", "--tools", "shop_tools"], "mytools:functions"),
        (["do", "Go.", "--tools", "shop_tools:get_order"], "no arguments"),
        (["do", "Go.", "--url", "nowhere"], "https://"),
        (["do", "Go.", "--tools", "shop_tools:functions", "--learn"], "[[evaluators]]"),
        (["experiment"], "[transfer]"),
    ],
)
def test_bad_usage_ends_in_its_remedy(project, cli, words, remedy):
    project()
    refused = cli(*words)
    assert refused.code == 2 and remedy in refused.err


def test_online_what_succeeded_does_the_next_task(server, project, cli, prefect_server, monkeypatch):
    project(JUDGE)
    server.rule = shopping
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"Who bought order {n}?\n" for n in (417, 528, 639, 741))))
    words = ["--tools", "shop_tools:functions", "--learn", "--min-level", "hint", "--json"]
    reports = cli("do", "-", *words).json
    assert [report["learned"]["verdict"] for report in reports] == ["pass"] * 4
    assert [report["tokens"] for report in reports] == [2 * TOKENS] * 3 + [0]
    assert reports[-1]["result"] == "Buyer741x"
    assert [row["support"] for row in cli("ls", "--json").json] == [3]  # its own run added none


def test_do_learns_from_work_in_a_browser(server, project, cli, prefect_server, tmp_path):
    pytest.importorskip("playwright")
    project(JUDGE)
    (site := tmp_path / "site.html").write_text("<button onclick='this.textContent = `Rung`'>Ring</button>")
    server.will(lambda request: call("click", element=int(re.search(r"(\d+)] button", text_of(request))[1])))
    server.will(call("finish", result=""), met("Rung"))
    done = cli("do", "Ring the bell.", "--url", site.as_uri(), "--app", "bell", "--learn")
    assert done.code == 0 and "verdict: pass" in done.out


def test_a_spent_budget_ends_the_night_and_the_next_resumes(server, project, cli, prefect_server, tmp_path):
    project(JUDGE, budget=1600, concurrency=1)
    server.rule = judging
    recordings.write(tmp_path / "recordings", count=12)
    assert cli("plan", "recordings", "--json").code == 0
    first = cli("run", "recordings", "--json")
    verify = first.json["stages"]["verify"]
    assert first.code == 0 and verify["postponed"] and 0 < verify["tokens"] <= 1600
    assert any("model.budget" in note for note in first.json["notes"])
    assert cli("plan", "recordings", "--json").json["stages"]["verify"]["tokens"] > 0
    second = cli("run", "recordings", "--json").json
    assert second["trajectories"]["verified"] >= 10
    assert len({json.dumps(request) for request in server.requests}) == len(server.requests)
    assert cli("rerun", "verify", "--json").json["stages"]["verify"]["tokens"] == 0


def test_a_model_that_only_thinks_fails_the_run_and_holds_nothing_else_back(
    server, project, cli, prefect_server, tmp_path
):
    project(JUDGE, inducers=("one-pass",))
    lines = [each | {"time": "2026-03-02T09:00:00Z"} for each in recordings.generate(8)]
    for each in lines:
        each["messages"] = [{"role": "system", "content": "Never lend a lathe."}, *each["messages"]]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    hard = next(each["content"] for each in lines[0]["messages"] if each["role"] == "user")
    server.rule = lambda asked: (hard not in text_of(asked) and judging(asked)) or completion("", finish="length")
    ran = cli("run", "log.jsonl", "--json")
    assert ran.code == 1 and ran.json["trajectories"]["verified"] == 7
    assert sorted(error.split()[0] for error in ran.json["errors"] if "reply_tokens" in error) == ["induce", "verify"]

    server.will(call("stop", reason="No."))
    cli("do", "Lend me a lathe.", "--tools", "shop_tools:functions")
    assert "Never lend a lathe." in section(server.requests[-1], "policy")


def test_nothing_that_a_model_writes_skips_the_gate(server, project, cli, prefect_server, tmp_path):
    project(CHECKED, inducers=("one-pass",), studies=8, repairs=0)
    requests = wordings(catalogue(200)[0])[:12]
    sketches = {
        "sound": inspection(requests),
        "planned": inspection(requests, record=("kind=inspection",)),
        "any kind": inspection(requests, record=("status=completed",)),  # mostly right, but the sound one wins
    }
    server.rule = {"workflows": [sketch | {"goal": goal} for goal, sketch in sketches.items()]}
    direct = {each.id for side in catalogue(200) for each in side}  # the sketches cite the steps of this route
    lines = (json.dumps(each) for each in recordings.generate(200) if each["id"] in direct)
    (tmp_path / "direct.jsonl").write_text("\n".join(lines))
    summary = cli("run", "direct.jsonl", "--json").json
    assert not summary["errors"] and summary["stages"]["induce"]["tokens"] > 0
    entries = Store.open(tmp_path / ".trodden").entries()
    written = {entry.workflow.goal: entry for entry in entries if entry.origin == "one-pass"}
    assert written["planned"].level == written["any kind"].level == "candidate"
    assert "It reproduces 0 of" in written["planned"].reason
    assert written["sound"].level != "candidate" or "Another workflow that passed" in written["sound"].reason
    task = episode("catalogue", 1100)
    assert all(task.judge(Memory(entries).run(task.instruction, task.world)).values())


def test_an_experiment_compares_memories(server, project, cli, prefect_server, tmp_path):
    project(CHECKED)
    server.rule = cataloguing
    recordings.write(tmp_path / "recordings")
    words = ["experiment", "recordings", "--tasks", 3, "--new-tasks", 2, "--json"]
    summary = cli(*words).json
    right = {(row["phase"], row["memory"]): row["right"] for row in summary}
    assert right == {(p, m): n * (m == "callable") for p, n in (("stream", 3), ("frozen", 2)) for _, m in right}
    memories = [section(request, "memory") for request in server.requests]
    shown = {tuple(mark in text for mark in ("Earlier tasks", "## Guide", "\nSteps:")) for text in memories}
    assert {each for each in shown if any(each)} == {(True, False, False), (False, True, False), (False, False, True)}
    assert pq.read_table(tmp_path / "experiment/trials.parquet").num_rows == 25
    assert pq.read_table(tmp_path / "experiment/summary.parquet").to_pylist() == summary
    assert (tmp_path / "experiment/plot.png").read_bytes().startswith(b"\x89PNG")
    server.rule = None
    assert cli(*words).json == summary  # from stored replies


def test_an_online_experiment_learns_in_each_order_then_freezes(server, project, cli, prefect_server, tmp_path):
    def rule(request):
        card = section(request, "observation 2")
        if card:
            return call("finish", result=json.loads(card)["owner"])
        if found := section(request, "observation 1"):
            return call("open_card", card_id=json.loads(found)["results"][0]["card_id"])
        return call("search_equipment", number=re.search(r"\w-\d+", section(request, "request"))[0])

    project(CHECKED)
    server.rule = rule
    words = "--memories raw --modes online --tasks 2 --orders 2 --new-tasks 1 --app catalogue --json"
    assert cli("experiment", *words.split()).code == 0
    trials = pq.read_table(tmp_path / "experiment/trials.parquet").to_pylist()
    orders = [[trial["seed"] % 10 for trial in trials if trial["order"] == order] for order in (0, 1)]
    assert orders == [[0, 1, 2], [1, 0, 2]]
    assert [trial["preparation_seconds"] > 0 for trial in trials] == [False, True, True] * 2
    remembered = {section(request, "memory") for request in server.requests}
    assert {text.count("Request:") for text in remembered} == {0, 1}  # only the one success


def test_intervals_are_wilson_s():
    assert interval(0.5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
