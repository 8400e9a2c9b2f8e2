"""A scripted model shows that its answers are checked. It says nothing of how well a real one chooses."""

import asyncio

import pytest

from tests.llm.scripted import error, server, text_of
from tests.matching.test_new_words import HOTEL
from tests.serving.made import entry
from trodden import Memory, Tools
from trodden.storage import Store

__all__ = ["server"]


@pytest.fixture
def memory(server, tmp_path):
    Store.open(tmp_path / "store").publish([entry(workflow) for workflow in HOTEL])
    model = f'[model]\nname = "scripted"\nbase_url = "{server.settings().base_url}"\nretries = 0\nrepairs = 0'
    (tmp_path / "trodden.toml").write_text(model)
    return Memory.open(tmp_path / "store", config=tmp_path / "trodden.toml")


def says(workflow, **arguments):
    return {"workflow": workflow, "arguments": [{"name": name, "value": value} for name, value in arguments.items()]}


def run(memory, asked):
    calls = []
    tools = {name: lambda **given: calls.append(given) or {"ok": True} for name in ("cancel", "charge")}
    return asyncio.run(memory.run_async(asked, Tools(tools))), calls


def test_it_is_asked_only_where_the_matcher_is_unsure(memory, server):
    assert run(memory, "please cancel booking 4")[1] == [{"booking": 4}]
    assert not server.requests
    server.will(says("cancel", booking="4"))
    assert run(memory, "Annul booking 4")[1] == [{"booking": 4}]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Annul booking 4", says("")),
        ("Annul booking 4", says("cancel", booking="5")),
        ("Annul booking 4", says("drop-everything")),
        ("Annul booking 4", error(503, "down")),
        ("Don't annul booking 4", says("cancel", booking="4")),
        ("Was booking 4 annulled?", says("cancel", booking="4")),
        ("Annul bookings 4 and 5", says("cancel", booking="4")),
        ("Annul booking 4 if it is unpaid", says("cancel", booking="4")),
        ("Annul booking 4 and phone the guest", says("cancel", booking="4")),
        ("Debit €9 on booking 4", says("charge", booking="4", fee="9")),
        ("Debit $9 on booking 4", says("charge", booking="9", fee="4")),
    ],
)
def test_its_answer_passes_the_same_checks(memory, server, asked, answer):
    server.will(answer)
    outcome, calls = run(memory, asked)
    assert (outcome.status, calls, len(server.requests)) == ("stopped", [], 1)


def test_it_sees_no_secret(memory, server):
    server.will(says(""))
    run(memory, "Annul booking 4, the password is Xk9mQ2vLp7")
    assert "Annul booking 4" in text_of(server.requests[0]) and "Xk9" not in text_of(server.requests[0])
