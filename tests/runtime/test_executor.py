import asyncio

import pytest

from trodden.core import query as q
from trodden.core.errors import UsageError
from trodden.core.workflow import Ask, Open, Parameter, Until, UseTool, Workflow
from trodden.runtime import Tools, drive, drive_async, execute

ID = q.Read(query=q.Query(source="found", where=(q.Match(fact="path", value=q.Constant(value="id")),)))
FIND = UseTool(tool="find", arguments={"name": q.Variable(name="name")}, into="found", writes=False)
DROP = UseTool(tool="drop", arguments={"id": ID}, into="dropped")


def workflow(*steps):
    return Workflow(
        name="w", app="a", goal="Drop {name}.", parameters=(Parameter(name="name"),), steps=steps, returns=ID
    )


@pytest.fixture
def dropped():
    return []


@pytest.fixture
def tools(dropped):
    return {"find": lambda name: '{"id": 7}', "drop": lambda id: dropped.append(id)}


def test_a_run_keeps_its_findings_in_the_working_memory(tools, dropped):
    outcome = drive(execute(workflow(FIND, DROP), {"name": "x"}, Tools(tools)))
    assert (outcome.status, outcome.result, dropped) == ("done", 7, [7])
    memory = outcome.working_memory
    assert (memory.constraints, memory.plan, memory.completed) == (["name: x"], [], ["call find", "call drop"])
    assert memory.important["found"] == {"id": 7}
    assert outcome.actions[0]["working_memory"]["next_action"] == "call drop"


@pytest.mark.parametrize(
    "result", ["Error: no access", {"error": "no access"}, {"ok": False, "id": 7}, {"key": 7}, None]
)
def test_a_refusal_or_a_strange_result_stops_before_the_write(tools, dropped, result):
    outcome = drive(execute(workflow(FIND, DROP), {"name": "x"}, Tools(tools | {"find": lambda name: result})))
    assert (outcome.status, outcome.result, dropped) == ("stopped", None, [])


def test_a_write_that_timed_out_is_not_repeated(tools, dropped):
    def slow(id):
        dropped.append(id)
        raise TimeoutError("no answer")

    outcome = drive(execute(workflow(FIND, DROP), {"name": "x"}, Tools(tools | {"drop": slow})))
    assert (outcome.status, dropped) == ("stopped", [7])
    assert "may have taken effect" in outcome.reason


@pytest.mark.parametrize(
    ("arguments", "reason"), [({}, "No name was given"), ({"name": "x", "nmae": 1}, "no parameter nmae")]
)
def test_wrong_arguments_stop_before_any_call(tools, arguments, reason):
    outcome = drive(execute(workflow(FIND), arguments, Tools(tools)))
    assert (outcome.actions, reason in outcome.reason) == ([], True)


@pytest.mark.parametrize("check", [Ask(question="Drop {name}?"), Open(question="Drop {name}?")])
@pytest.mark.parametrize(("answer", "expected"), [(True, [7]), ("Yes", [7]), ("no", []), ("maybe", [])])
def test_only_a_yes_gets_past_a_check(tools, dropped, check, answer, expected):
    waiting = drive(execute(workflow(FIND, check, DROP), {"name": "x"}, Tools(tools)))
    assert (waiting.status, waiting.reason, dropped) == ("stopped", "Drop x?", [])
    assert (waiting.resume(answer).status == "done", dropped) == (bool(expected), expected)
    with pytest.raises(UsageError):
        waiting.resume(True)


def test_confirm_is_asked_about_writes_alone(tools, dropped):
    asked = []
    outcome = drive(execute(workflow(FIND, DROP), {"name": "x"}, Tools(tools), confirm=asked.append))
    assert (outcome.status, [action.name for action in asked], dropped) == ("stopped", ["drop"], [])


def test_a_search_ends_at_its_limit(tools):
    never = q.Compare(left=q.Constant(value=1), right=q.Constant(value=2))
    outcome = drive(execute(workflow(Until(condition=never, steps=(FIND,), limit=4)), {"name": "x"}, Tools(tools)))
    assert (outcome.status, len(outcome.actions)) == ("stopped", 4)


def test_async_tools_need_the_async_driver(tools, dropped):
    async def find(name):
        return {"id": 8}

    world = Tools(tools | {"find": find})
    assert asyncio.run(drive_async(execute(workflow(FIND, DROP), {"name": "x"}, world))).result == 8
    with pytest.raises(UsageError, match="async"):
        drive(execute(workflow(FIND, DROP), {"name": "x"}, world))
    assert dropped == [8]
