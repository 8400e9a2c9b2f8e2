"""A model's replies are stored, its budget ends a run cleanly, and the next run goes on."""

import pytest

from tests.flows.shop import drive, settings, some, write
from tests.llm.scripted import error, server, text_of
from trodden.flows import preview
from trodden.storage import Store
from trodden.tasks.work import Request

__all__ = ["server"]


@pytest.fixture
def judged(server, inbox):
    """Settings with a judge that passes every recording of four days."""
    for day in range(1, 5):
        write(inbox / f"{day}.jsonl", some(start=2 * day, count=2, day=f"2025-03-0{day}", reward=None))

    def rule(request):
        quote = "packed" if "packed" in text_of(request) else "sent"
        return {"findings": [{"criterion": "the status was looked up", "step": 1, "quote": quote, "met": "yes"}]}

    server.rule = rule
    return lambda **model: settings(evaluators=[{"kind": "model"}], model=server.settings(inducers=(), **model))


def test_a_spent_budget_postpones_and_no_reply_is_paid_for_twice(store, inbox, server, judged):
    limits = {"reply_tokens": 16, "concurrency": 1}
    assert preview.plan(Request("run", (str(inbox),)), Store.open(store), judged())["stages"]["verify"]["tokens"] > 0
    whole = drive(store.with_name("whole"), inbox, using=judged(**limits))
    asked, tokens = len(server.requests), whole["stages"]["verify"]["tokens"]
    assert whole["trajectories"]["verified"] == 8

    budget = max(tokens // 2, 900)
    nights = [drive(store, inbox, using=judged(budget=budget, **limits))]
    assert nights[0]["stages"]["verify"]["postponed"] and "budget" in nights[0]["notes"][0]
    while nights[-1]["stages"]["verify"]["postponed"] and len(nights) < 20:
        nights.append(drive(store, inbox, using=judged(budget=budget, **limits)))
    assert all(night["stages"]["verify"]["tokens"] <= budget and not night["errors"] for night in nights)
    assert (nights[-1]["memory_digest"], len(server.requests)) == (whole["memory_digest"], 2 * asked)
    assert drive(store, using=judged(**limits), kind="rerun", stage="verify")["stages"]["verify"]["tokens"] == 0


def test_an_outage_of_the_model_is_waited_for_once_and_stores_no_verdict(store, inbox, server, judged):
    rule, server.rule = server.rule, error(503)
    summary = drive(store, inbox, using=judged(concurrency=1))
    assert (summary["stages"]["verify"]["postponed"], len(summary["errors"])) == (4, 1)
    assert len(server.requests) <= 2
    server.rule = rule
    assert drive(store, inbox, using=judged())["trajectories"]["verified"] == 8
