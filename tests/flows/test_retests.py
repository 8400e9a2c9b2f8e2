"""What makes a served workflow face its tests again."""

import json
from datetime import timedelta

import pytest

from tests.flows.shop import by_tool, computed, drive, levels, settings, some, write
from trodden.flows import driver
from trodden.storage import Store

ENVIRONMENT = """
import json
from pathlib import Path

from trodden.runtime import Tools
from trodden.transfer import Episode


def episode(app, seed):
    state = json.loads(Path(__file__).with_name("state.json").read_text())
    if state == "down":
        raise ConnectionError("the shop is closed")
    order, status = f"A-{700000 + seed}", ["packed", "sent"][seed % 2]
    tools = Tools({"get_order": lambda order: {"status" if state == "up" else "phase": status}})
    return Episode(f"What is the status of order {order}?", tools, lambda outcome: outcome.result == status)
"""


@pytest.fixture
def live(store, inbox, tmp_path):
    """Runs a night with the shop up, down or changed."""
    (tmp_path / "live_shop.py").write_text(ENVIRONMENT)
    using = settings(transfer={"environment": "live_shop:episode", "retest_days": 7}).but(folder=tmp_path)
    write(inbox / "a.jsonl", some())

    def night(state):
        (tmp_path / "state.json").write_text(json.dumps(state))
        return drive(store, inbox, using=using)

    return night


def days_later(monkeypatch, days):
    day = driver.today() + timedelta(days)
    monkeypatch.setattr(driver, "today", lambda: day)


def test_a_change_of_the_app_is_noticed_at_the_set_age(store, live, monkeypatch):
    live("up")
    days_later(monkeypatch, 6)
    assert computed(live("changed")) == {}
    assert levels(store) == {"get_order": "callable"}
    days_later(monkeypatch, 1)
    assert computed(live("changed")).keys() == {"transfer", "publish"}
    assert levels(store)["get_order"] != "callable"


def test_an_environment_that_is_down_demotes_nothing_and_is_tried_again(store, live, monkeypatch):
    assert "Could not test" in live("down")["notes"][0]
    assert levels(store) == {"get_order": "hint"}
    assert computed(live("up"))["transfer"] == 1
    assert levels(store) == {"get_order": "callable"}
    days_later(monkeypatch, 7)
    for _ in range(2):
        summary = live("down")
        assert (computed(summary)["transfer"], summary["errors"]) == (1, [])
        assert levels(store) == {"get_order": "callable"}


def test_repeated_failures_that_callers_report_force_one_retest(store, live):
    live("up")
    opened, behaviour = Store.open(store), by_tool(store)["get_order"].workflow.behaviour
    for status in ("right", "stopped", "wrong"):
        opened.add_outcome(behaviour, status)
    assert computed(live("changed")) == {}
    opened.add_outcome(behaviour, "stopped")
    assert computed(live("changed"))["transfer"] == 1
    assert levels(store)["get_order"] != "callable"
    assert computed(live("changed")) == {}


def test_without_an_environment_falling_agreement_withdraws_a_hint(store, inbox):
    write(inbox / "1.jsonl", some(count=50))
    drive(store, inbox)
    name = by_tool(store)["get_order"].workflow.name

    write(inbox / "2.jsonl", some(start=50, day="2025-03-02"))
    [row] = drive(store, inbox)["agreement"]
    assert (row["name"], row["agreeing"], row["applicable"], row["fallen"]) == (name, 8, 8, False)

    write(inbox / "3.jsonl", some("status_v2", count=5, day="2025-03-03"))
    summary = drive(store, inbox)
    [row] = summary["agreement"]
    assert (row["agreeing"], row["applicable"], row["fallen"]) == (0, 5, True)
    entry = by_tool(store)["get_order"]
    assert entry.level == "candidate" and "0 of 5 recordings of the latest day" in entry.reason
    assert summary["memory_digest"] == drive(store.with_name("clean"), inbox)["memory_digest"]
