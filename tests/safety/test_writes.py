import os
import random
from pathlib import Path

import pytest

from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Step, Tool, Trajectory
from trodden.readers import read_path
from trodden.safety.results import failure_in
from trodden.safety.writes import Writes, writers_in

SETTINGS = InductionSettings(reads=("price_*",), writes=("get_ticket",))
OK = {"status": "ok"}
ROWS = [{"id": "A-1", "size": 3}, {"id": "A-2", "size": 4}]
RECORD = {"id": "A-1", "plan": "gold", "seats": 12}


def log(tool, result, arguments=None, request="Deal with A-1.", answer="Done.", then=(), tools=()):
    steps = [Step("call", tool, {"id": "A-1"} if arguments is None else arguments, result), *then]
    return [Trajectory(str(n), "app", request, steps, answer, tools=list(tools)) for n in range(3)]


def writes(recordings):
    return recordings[0].steps[0].name in writers_in(recordings, SETTINGS)


READS = {
    "a record": log("getCard", RECORD),
    "nothing found": log("agenda.search_entries", "No entries found."),
    "a bare value": log("find_login", "kit_lowe_7"),
    "rows, under a prefix": log("crm_search", ROWS),
    "a series": log("visits_count", {"2025-01-01": 3, "2025-01-02": 4}),
    "rows that feed a call": log("history", ROWS, then=[Step("call", "pin", {"id": "A-2"}, OK)]),
    "the answer to a question": log("weather", {"degrees": 21}, request="How is the weather?", answer="It is 21."),
    "opened for a question": log("open_card", RECORD, request="Which plan has A-1?", answer="Gold."),
    "the same every time": log("floor_plan", {"floors": 3}, {}),
    "a scratch pad": log("think", "", {"thought": "I should first look at the card, and then decide."}),
    "described": log("card", RECORD, tools=[Tool("card", "Gets a card.")]),
    "annotated": log("frobnicate", OK, tools=[Tool("frobnicate", read_only=True)]),
    "by the settings": log("price_of", OK),
}
WRITES = {
    "an acknowledgement, whatever the name": log("get_rid_of", OK),
    "the same in words": log("list_item", "Item listed successfully."),
    "silence": log("check_door", None),
    "opened on request": log("open_case", {"id": "C-9"}, request="What a mess! Open a case.", answer="It is C-9."),
    "only errors": log("get_card", "Error: no such tool"),
    "a history that is wiped": log("zap_history", {"entries": 12}, answer="12 entries are gone."),
    "a record, though it repeats and is cited": log("upgrade_plan", RECORD, answer="It is on gold now."),
    "a new id that feeds a call": log("enrol", {"id": "B-7"}, then=[Step("call", "pin", {"id": "B-7"}, OK)]),
    **{name: log(name, RECORD) for name in ("modify_user_details", "open_issue", "check_in", "find_or_create_user")},
    "a query that cannot be read": log("query", ROWS, {"query": "mutation { close(id: 1) { id } }"}),
    "annotated": log("get_card", RECORD, tools=[Tool("get_card", read_only=False)]),
    "by the settings": log("get_ticket", RECORD),
}


@pytest.mark.parametrize("evidence", READS)
def test_evidence_makes_a_read(evidence):
    assert not writes(READS[evidence])


@pytest.mark.parametrize("evidence", WRITES)
def test_all_else_writes(evidence):
    assert writes(WRITES[evidence])


def test_a_name_alone_makes_no_read():
    assert Writes([], SETTINGS)("get_card", {"id": 1})


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("execute_query", {"query": "SELECT * FROM t"}, False),
        ("execute_query", {"query": "DELETE FROM t RETURNING *"}, True),
        ("execute_query", {"query": "VACUUM"}, True),
        ("save_query", {"query": "SELECT * FROM t"}, True),
        ("send_email", {"to": "ada", "body": "SELECT * FROM t"}, True),
        ("bash", {"command": "git log -1 | cat"}, False),
        ("bash", {"command": "git log -1 && ./release"}, True),
        ("bash", {"command": "ls $(rm x)"}, True),
        ("http", {"method": "get", "url": "/api/cards/5"}, False),
        ("http", {"method": "GET", "url": "/api/cards/5/delete"}, True),
        ("http", {"method": "PATCH", "url": "/api/cards/5"}, True),
        ("cards", {"action": "list"}, False),
        ("cards", {"action": "shred"}, True),
    ],
)
def test_a_tool_with_many_jobs_is_judged_call_by_call(tool, arguments, expected):
    known = [*log("execute_query", ROWS, {"query": "SELECT * FROM t"}), *log("cards", ROWS, {"action": "list"})]
    assert Writes([*known, *log("bash", "a.py", {"command": "ls"})], SETTINGS)(tool, arguments) == expected


@pytest.mark.parametrize("name", ["workbench/recordings.jsonl.gz", "tau-airline"])
def test_real_agents_tools(name):
    if not (path := Path(os.environ.get("TRODDEN_TEST_DATA", "absent"), name)).exists():
        pytest.skip("the public recordings are not here")
    recordings = [each for each in read_path(str(path)) if isinstance(each, Trajectory)]
    random.Random(0).shuffle(recordings)
    real = {step.name for each in recordings for step in each.steps if not failure_in(step.result, writes=False)}
    changing = ("send", "create", "delete", "update", "forward", "reply", "add", "cancel", "book", "transfer")
    expected = {tool for tool in real if tool.rpartition(".")[2].startswith(changing)}
    assert writers_in(recordings, InductionSettings()) & real == expected
