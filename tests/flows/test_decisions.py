"""What people decide holds through the nights."""

import pytest

from tests.flows.shop import by_tool, drive, levels, recording, settings, some, stored_text, write
from tests.flows.test_nights import session_line
from trodden.core.errors import TroddenError
from trodden.flows import history
from trodden.flows.launch import launch
from trodden.storage import Store
from trodden.storage.upkeep import check
from trodden.tasks.work import Request


def name(store, tool):
    return by_tool(store)[tool].workflow.name


def test_a_rollback_holds_through_the_next_night_until_it_is_released(store, inbox):
    write(inbox / "1.jsonl", some("status"))
    first = drive(store, inbox)
    write(inbox / "2.jsonl", some("stock"))
    drive(store, inbox)
    assert history.rollback(Store.open(store), 1)["memory_digest"] == first["memory_digest"]

    write(inbox / "3.jsonl", some("carrier"))
    summary = drive(store, inbox)
    assert summary["memory_digest"] == first["memory_digest"] and "--release" in summary["notes"][0]
    history.collect(Store.open(store), keep=1)
    assert levels(store) == {"get_order": "hint"}

    history.decide(Store.open(store), "block", name(store, "get_order"))
    assert levels(store) == {"get_order": "revoked"}
    history.rollback(Store.open(store), None)
    assert levels(store) == {"get_order": "revoked", "get_stock": "hint", "get_parcel": "hint"}


def test_a_block_holds_until_it_is_undone(store, inbox):
    write(inbox / "1.jsonl", some())
    drive(store, inbox)
    history.decide(Store.open(store), "block", name(store, "get_order"), "it annoys customers")
    write(inbox / "2.jsonl", some(start=8))
    assert drive(store, inbox)["workflows"]["served"] == 0
    assert "it annoys customers" in by_tool(store)["get_order"].reason
    history.rollback(Store.open(store), 1)
    assert levels(store) == {"get_order": "revoked"}
    history.rollback(Store.open(store), None)
    history.decide(Store.open(store), "block", name(store, "get_order"), undo=True)
    assert levels(store) == {"get_order": "hint"}


def test_an_approved_candidate_stays_a_hint(store, inbox):
    write(inbox / "1.jsonl", some(count=2))
    drive(store, inbox)
    history.decide(Store.open(store), "approve", name(store, "get_order"))
    write(inbox / "2.jsonl", some("stock"))
    drive(store, inbox)
    assert levels(store) == {"get_order": "hint", "get_stock": "hint"}


def test_new_workflows_that_write_wait_for_approval(store, inbox):
    using = settings(publish={"approve_writes": True})
    write(inbox / "1.jsonl", some("status") + some("restock"))
    drive(store, inbox, using=using)
    assert levels(store) == {"get_order": "hint", "place_reorder": "candidate"}
    assert f"trodden approve {name(store, 'place_reorder')}" in by_tool(store)["place_reorder"].reason

    history.decide(Store.open(store), "block", name(store, "get_order"))
    assert levels(store)["place_reorder"] == "candidate"
    history.decide(Store.open(store), "approve", name(store, "place_reorder"))
    write(inbox / "2.jsonl", some("restock", start=8))
    drive(store, inbox, using=using)
    assert levels(store)["place_reorder"] == "hint"


def forget(store, ids=(), **fields):
    forgotten, _ = history.to_forget(Store.open(store), set(ids), fields)
    summary = launch(Request("forget", forget=forgotten), Store.open(store), settings())
    assert summary["errors"] == []
    return summary


def test_a_forgotten_customer_leaves_no_trace_and_does_not_come_back(store, inbox, tmp_path, prefect_server):
    theirs = some("stock", customer="zelda")
    write(inbox / "1.jsonl", some("status", customer="ann") + theirs)
    drive(store, inbox)
    opened = Store.open(store)
    opened.replies.put("theirs", '"zelda is happy"', by_tool(store)["get_stock"].sources)
    opened.replies.put("others", '"ann is happy"', by_tool(store)["get_order"].sources)
    traces = ["zelda", "stock-3", theirs[3]["messages"][0]["content"], "get_stock"]
    assert all(trace in stored_text(store) for trace in traces)

    summary = forget(store, customer=["zelda"])
    clean = drive(tmp_path / "clean", write(tmp_path / "rest.jsonl", some("status", customer="ann")))
    assert (summary["memory_digest"], summary["trajectories"]) == (clean["memory_digest"], clean["trajectories"])
    assert not [trace for trace in traces if trace in stored_text(store)]
    assert opened.replies.get("others") and check(opened)[1] == []

    write(inbox / "2.jsonl", [*theirs, *some("stock", start=20, customer="zelda")])
    assert drive(store, inbox)["trajectories"]["read"] == 8
    assert drive(store, kind="rerun", stage="ingest")["trajectories"]["read"] == 8
    with pytest.raises(TroddenError, match="forget"):
        history.rollback(opened, 1)
    assert "zelda" not in stored_text(store)


def test_forgetting_a_recording_takes_its_copies_and_what_rests_on_it(location, inbox, prefect_server):
    write(inbox / "1.jsonl", [*some("status"), *(recording(0, "stock", id=f"copy-{n}") for n in range(10))])
    drive(location, inbox)
    history.rollback(Store.open(location), 1)
    summary = forget(location, ["copy-4"])
    assert (summary["trajectories"]["read"], summary["pinned"], levels(location)) == (8, None, {"get_order": "hint"})
    write(inbox / "2.jsonl", [recording(0, "stock", id="under-a-new-id", day="2025-04-01")])
    assert drive(location, inbox)["trajectories"]["read"] == 8


def test_forgetting_a_joined_recording_takes_its_pieces(store, inbox, prefect_server):
    write(inbox / "a.jsonl", map(session_line, range(3)))
    write(inbox / "b.jsonl", map(session_line, range(3, 6)))
    drive(store, inbox)
    [row] = Store.open(store).view().find("status", ["unknown"])
    assert forget(store, [row["id"]])["trajectories"]["read"] == 0
    assert "a.py" not in stored_text(store)
