import io
import json

import pytest

from tests.induction.learning import Learned
from trodden.core.query import Variable
from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.core.workflow import Parameter, UseTool, Workflow
from trodden.readers import read
from trodden.runtime import Tools, attempt, drive, execute
from trodden.text.words import PSEUDONYM

REQUEST = "Join the network with the password Tr0ub4dor!x"
JOIN = UseTool(tool="join", arguments={"key": Variable(name="key")}, into="joined")
JOINING = Workflow(name="join", app="a", goal="Join", parameters=(Parameter(name="key"),), steps=(JOIN,))


@pytest.mark.parametrize("result", ["Joined with Tr0ub4dor!x", "Error: Tr0ub4dor!x is wrong"])
def test_a_password_in_the_request_is_used_and_not_kept(result):
    given = []
    tools = Tools({"join": lambda key: given.append(key) or result})
    outcome = drive(execute(JOINING, {"key": "Tr0ub4dor!x"}, tools, instruction=REQUEST))
    assert given == ["Tr0ub4dor!x"] and "Tr0ub4dor" not in repr(outcome) and "network" in outcome.working_memory.goal


def test_nor_is_it_kept_where_no_workflow_fits():
    outcome = drive(attempt(REQUEST, [JOINING], Tools({})))
    assert outcome.status == "stopped" and "tr0ub4dor" not in repr(outcome).lower()


def test_a_stand_in_is_a_secret_like_any_other():
    action = {"input_text": {"index": 1, "text": "<secret>word</secret>"}}
    history = {"task": "Log in", "history": [{"model_output": {"action": [action]}, "result": [{}], "state": {}}]}
    [recording] = read("history.json", io.BytesIO(json.dumps(history).encode()), Settings())
    assert PSEUDONYM.fullmatch(recording.steps[0].arguments["text"])


def typing(user):
    fields = [Node("input", "", {"id": name}, [], ref) for ref, name in ((2, "user"), (3, "word"))]
    page = Node("body", "", {}, [*fields, Node("button", "Go", {}, [], 4)], 1)
    texts = ((2, user), (3, "[password-1]"))
    steps = [Step("type", arguments={"text": text}, page=page, target=ref) for ref, text in texts]
    return [*steps, Step("click", page=page, target=4)]


def calling(user):
    return [Step("call", "log_in", {"user": user, "password": "[password-1]"}, {"status": "ok"})]


@pytest.mark.parametrize("work", [typing, calling])
def test_a_secret_that_the_request_did_not_give_becomes_a_secret_parameter(work):
    users = [f"user{number}x" for number in range(100, 108)]
    [workflow] = Learned([Trajectory(user, "a", f"Log in as {user}.", work(user), reward=1) for user in users]).served
    assert [parameter.name for parameter in workflow.parameters if parameter.secret] == ["password"]
    assert "[password-1]" not in workflow.model_dump_json()
