"""Work is in proportion to what is new, and a bad night never harms the memory."""

import gzip
import json
import os

import pytest

from tests.flows.shop import STAGES, by_tool, computed, drive, levels, recording, settings, some, write
from trodden import induction, readers, transfer
from trodden.storage import Store, appended


def test_a_second_run_computes_nothing_and_writes_nothing(location, inbox):
    write(inbox / "a.jsonl", some("status") + some("carrier"))
    first = drive(location, inbox)
    assert list(computed(first)) == STAGES
    assert first["trajectories"] | {"read": 16, "actions": 24, "verified": 16} == first["trajectories"]
    assert levels(location) == {"get_order": "hint", "get_parcel": "hint"}

    before = list(Store.open(location).blobs.list(""))
    second = drive(location, inbox)
    assert computed(second) == {}
    assert all(counts["reused"] for counts in second["stages"].values())
    assert (second["snapshot"], second["memory_digest"]) == (1, first["memory_digest"])
    assert second["workflows"]["added"] == []
    assert list(Store.open(location).blobs.list("")) == before


def test_a_touched_file_is_not_read_again(store, inbox):
    file = write(inbox / "a.jsonl", some())
    drive(store, inbox)
    os.utime(file, (1, 1))
    assert computed(drive(store, inbox)) == {}


def test_new_recordings_wake_only_their_own_app(store, inbox):
    write(inbox / "a.jsonl", some() + some(app="depot"))
    drive(store, inbox)
    write(inbox / "b.jsonl", some(start=8, app="depot"))
    summary = drive(store, inbox)
    assert computed(summary) == dict.fromkeys(STAGES, 1)
    assert summary["stages"]["induce"]["reused"] == 1
    assert sorted(entry.support for entry in Store.open(store).entries() if entry.level == "hint") == [8, 16]


def test_an_unchanged_sample_wakes_nothing_yet_support_grows(store, inbox):
    small = settings(induction={"sample": 5})
    write(inbox / "a.jsonl", everything := some(count=40))
    drive(store, inbox, using=small)
    entry = by_tool(store)["get_order"]
    assert entry.support == 40
    sampled = {row["id"] for row in Store.open(store).view().recordings([*entry.sources, *entry.held_out]).values()}

    write(inbox / "b" / "1.jsonl", [item for item in everything if item["id"] in sampled])
    drive(other := store.with_name("other"), inbox / "b", using=small)
    write(inbox / "b" / "2.jsonl", [item for item in everything if item["id"] not in sampled])
    assert computed(drive(other, inbox / "b", using=small)).keys() == {"ingest", "filter", "verify", "publish"}
    assert by_tool(other)["get_order"].support == 40


def test_a_late_file_lands_in_its_own_day(store, inbox):
    write(inbox / "b.jsonl", some(day="2025-03-09"))
    drive(store, inbox)
    write(inbox / "a.jsonl", [*some(start=8, day="2025-03-01"), recording(99, day=None)])
    drive(store, inbox)
    assert list(Store.open(store).view().catalogue.days["shop"]) == ["2025-03-01", "2025-03-09", "undated"]


def test_an_upload_twice_counts_once(store, inbox):
    write(inbox / "a.jsonl", some())
    drive(store, inbox)
    (inbox / "again.jsonl.gz").write_bytes(gzip.compress((inbox / "a.jsonl").read_bytes()))
    summary = drive(store, inbox)
    assert summary["trajectories"]["read"] == 8
    assert "induce" not in computed(summary)


def test_ten_copies_under_new_ids_are_support_one(store, inbox):
    write(inbox / "a.jsonl", [recording(0, day=f"2025-03-{n + 1:02}", id=f"copy-{n}") for n in range(10)])
    assert drive(store, inbox)["trajectories"]["read"] == 10
    assert [entry.support for entry in Store.open(store).entries()] == [1]


def test_a_night_too_thin_to_test_gives_a_candidate(store, inbox):
    write(inbox / "a.jsonl", some(count=2))
    assert drive(store, inbox)["workflows"]["served"] == 0
    entry = by_tool(store)["get_order"]
    assert entry.level == "candidate" and entry.reason


def test_a_workflows_own_runs_add_no_support(store, inbox):
    write(inbox / "a.jsonl", some() + some(start=8, count=30, replayed=True))
    drive(store, inbox, using=settings(induction={"sample": 5}))
    assert by_tool(store)["get_order"].support == 8


def test_a_night_of_failures_serves_nothing_new_and_loses_nothing(store, inbox):
    write(inbox / "a.jsonl", some())
    first = drive(store, inbox)
    write(inbox / "b.jsonl", some("stock", day="2025-03-02", reward=0) + some("carrier", day="2025-03-02", reward=0.5))
    summary = drive(store, inbox)
    assert (summary["memory_digest"], summary["errors"]) == (first["memory_digest"], [])
    assert summary["trajectories"]["failed"] == 16


def test_a_damaged_file_is_rejected_with_its_reason_and_the_rest_go_on(store, inbox):
    write(inbox / "good.jsonl", some())
    (inbox / "bad.jsonl.gz").write_bytes(b"\x1f\x8b\x08 not gzip at all")
    summary = drive(store, inbox)
    assert (summary["trajectories"]["rejected"], summary["errors"]) == ({"unreadable": 1}, [])
    assert summary["workflows"]["served"] == 1
    [rejection] = Store.open(store).view().rejections()
    assert rejection["where"].endswith("bad.jsonl.gz") and rejection["detail"]

    (inbox / "bad.jsonl.gz").write_bytes(gzip.compress(json.dumps(recording(50)).encode()))
    counts = drive(store, inbox)["trajectories"]
    assert (counts["read"], counts["rejected"]) == (9, {})


def test_a_file_that_was_too_large_is_read_once_the_limit_is_raised(store, inbox):
    write(inbox / "a.jsonl", [*some(), recording(9, note="word " * 600_000)])
    assert drive(store, inbox, using=settings(reading={"max_megabytes": 1}))["trajectories"]["rejected"] == {
        "too_large": 1
    }
    summary = drive(store, inbox)
    assert (summary["trajectories"]["read"], summary["trajectories"]["rejected"], summary["stale"]) == (9, {}, [])


def test_a_grown_file_adds_only_its_new_lines(store, inbox):
    file, last = write(inbox / "a.jsonl", some()), json.dumps(recording(8))
    with file.open("a") as growing:
        growing.write(last[:40])
    assert drive(store, inbox)["trajectories"]["read"] == 8
    with file.open("a") as growing:
        growing.write(last[40:] + "\n")
    write(file, some(start=9, count=3), "a")
    counts = drive(store, inbox)["trajectories"]
    assert (counts["read"], counts["rejected"]) == (12, {})
    assert [part.rows for part in Store.open(store).view().catalogue.parts] == [8, 4]


def test_a_rotated_file_loses_nothing_and_a_corrected_recording_counts_once(store, inbox):
    write(inbox / "today.jsonl", some())
    drive(store, inbox)
    write(inbox / "today.jsonl", [recording(0, reward=0), *some(start=8, count=2)])
    counts = drive(store, inbox)["trajectories"]
    assert (counts["read"], counts["verified"], counts["failed"]) == (10, 9, 1)
    write(inbox / "today.jsonl", [recording(0)])
    counts = drive(store, inbox)["trajectories"]
    assert (counts["read"], counts["verified"]) == (10, 10)


def session_line(number):
    said = [
        ("user", "List the files."),
        ("assistant", [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "a.py"}]),
        ("assistant", [{"type": "tool_use", "id": "t2", "name": "Read", "input": {"path": "a.py"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t2", "content": "pass"}]),
        ("assistant", [{"type": "text", "text": "There is a.py."}]),
    ]
    role, content = said[number]
    return {
        "type": role,
        "sessionId": "s1",
        "uuid": f"u{number}",
        "parentUuid": f"u{number - 1}" if number else None,
        "cwd": "/home/me/app",
        "timestamp": f"2025-03-01T23:59:5{number}Z" if number < 3 else f"2025-03-02T00:00:0{number}Z",
        "message": {"role": role, "content": content},
    }


@pytest.mark.parametrize("files", ["aaa", "abc", "abb"])
def test_a_conversation_that_goes_on_over_nights_and_files_is_one_recording(store, inbox, files):
    for name, numbers in zip(files, ([0, 1, 2], [3, 4], [5]), strict=True):
        write(inbox / f"{name}.jsonl", map(session_line, numbers), "a")
        summary = drive(store, inbox)
    assert (summary["trajectories"]["read"], summary["trajectories"]["actions"]) == (1, 2)
    assert drive(store.with_name("clean"), inbox)["trajectories"] == summary["trajectories"]
    assert computed(drive(store, inbox)) == {}
    assert drive(store, kind="rerun", stage="ingest")["trajectories"] == summary["trajectories"]


def test_without_any_verdict_the_run_says_how_to_get_one(store, inbox):
    write(inbox / "a.jsonl", some(reward=None))
    summary = drive(store, inbox)
    assert summary["workflows"]["served"] == 0
    assert "[[evaluators]]" in summary["notes"][0]
    advised = settings(evaluators=[{"kind": "rules", "called": ["get_order"]}])
    assert drive(store, inbox, using=advised)["workflows"]["served"] == 1


def test_a_late_label_wakes_only_its_own_day(store, inbox, tmp_path):
    write(inbox / "a.jsonl", [recording(n, day=f"2025-03-{n + 1:02}", reward=None) for n in range(10)])
    labels = tmp_path / "labels.csv"
    labels.write_text("id,ok\n" + "".join(f"status-{n},1\n" for n in range(1, 10)))
    using = settings(evaluators=[{"kind": "labels", "file": str(labels)}])
    assert drive(store, inbox, using=using)["trajectories"]["verified"] == 9

    labels.write_text(labels.read_text() + "status-0,1\nnobody,1\n")
    summary = drive(store, inbox, using=using)
    assert (summary["stages"]["verify"]["computed"], summary["stages"]["verify"]["reused"]) == (1, 9)
    assert (summary["trajectories"]["verified"], summary["stale"]) == (10, [])
    assert any("nobody" in note for note in summary["notes"])


def test_last_years_way_of_working_ages_out(store, inbox):
    using = settings(pipeline={"window_days": 90})
    write(inbox / "a.jsonl", some("stock", day="2024-03-01"))
    drive(store, inbox, using=using)
    write(inbox / "b.jsonl", [*some("status", day="2025-03-01"), recording(77, day="2099-01-01")])
    drive(store, inbox, using=using)
    assert levels(store) == {"get_stock": "revoked", "get_order": "hint"}


def test_one_failing_app_does_not_hold_up_the_others(store, inbox, monkeypatch):
    write(inbox / "a.jsonl", some(app="broken"))
    drive(store, inbox)
    write(inbox / "b.jsonl", some(app="broken", start=8) + some("stock"))
    real = induction.induce
    with monkeypatch.context() as patch:
        patch.setattr(induction, "induce", lambda app, *rest: real(app, *rest) if app == "shop" else 1 / 0)
        summary = drive(store, inbox)
    assert (summary["stages"]["induce"]["failed"], summary["stages"]["induce"]["computed"]) == (1, 1)
    assert "induce of broken" in summary["errors"][0]
    assert levels(store) == {"get_order": "hint", "get_stock": "hint"}
    assert computed(drive(store, inbox))["induce"] == 1


def test_induction_gets_back_the_results_that_it_used_and_its_crashes_are_reported(store, inbox, monkeypatch):
    real, seen, offered = induction.induce, [], {}

    def spy(app, successes, failures, using, known, on_error):
        seen.append([known.get(key) for key in offered])
        known.update(offered)
        if "crash" in offered:
            on_error("One procedure crashed.")
        return real(app, successes, failures, using)

    def night(keys, **request):
        offered.clear()
        offered.update({key: key.upper() for key in keys})
        return drive(store, write(inbox / "a.jsonl", some(start=8 * len(seen)), "a"), **request)

    monkeypatch.setattr(induction, "induce", spy)
    for keys in (["a", "b"], ["a"], ["a", "b"]):
        night(keys)
    night(["a"], kind="rerun", stage="induce")
    assert seen == [[None, None], ["A"], ["A", None], [None]]
    summary = night(["crash"])
    assert summary["errors"] == ["induce of shop failed: One procedure crashed."] and summary["workflows"]["served"]


def test_transfer_is_told_which_recordings_failed(store, inbox, monkeypatch):
    real, failed = transfer.examine, []
    monkeypatch.setattr(transfer, "examine", lambda *given: failed.extend(given[-1]) or real(*given))
    drive(store, write(inbox / "a.jsonl", some() + some(start=8, count=3, reward=0)))
    assert len(failed) == 3


def test_a_night_that_would_withdraw_most_of_the_memory_holds_back(store, inbox):
    using = settings(publish={"guard_from": 3}, pipeline={"window_days": 30})
    write(inbox / "a.jsonl", some("status") + some("stock") + some("carrier"))
    drive(store, inbox, using=using)
    write(inbox / "b.jsonl", some(start=8, day="2025-09-01", reward=0) + some("restock", app="depot"))
    for _ in range(2):
        summary = drive(store, inbox, using=using)
        assert len(summary["workflows"]["held_back"]) == 3 and "--force" in summary["errors"][0]
        assert summary["workflows"]["served"] == 4
    summary = drive(store, inbox, using=using, force=True)
    assert (len(summary["workflows"]["revoked"]), summary["workflows"]["served"], summary["errors"]) == (3, 1, [])


def test_the_store_and_the_settings_are_not_read_as_recordings(inbox):
    write(inbox / "a.jsonl", some())
    (inbox / "trodden.toml").write_text("")
    (inbox / "loop").symlink_to(inbox)
    using = settings().but(folder=inbox)
    drive(inbox / "memory", inbox, using=using)
    summary = drive(inbox / "memory", inbox, using=using)
    assert (computed(summary), summary["trajectories"]["rejected"]) == ({}, {})


def test_each_night_leaves_its_report(store, inbox):
    write(inbox / "a.jsonl", some())
    drive(store, inbox)
    assert by_tool(store)["get_order"].workflow.name in (store / "reports" / "1.html").read_text()


def test_a_large_file_that_grows_is_read_on_from_where_it_ended(store, inbox, monkeypatch):
    monkeypatch.setattr(appended, "WORTH_IT", 0)
    file, last = write(inbox / "a.jsonl", some()), json.dumps(recording(8)) + "\n"
    lines, read = [], readers.read
    monkeypatch.setattr(readers, "read", lambda *given: (lines.append(item) or item for item in read(*given)))
    for added, costs in (("", 8), (last[:40], 1), (last[40:] + json.dumps(recording(9)) + "\n", 2), ("{]\n" + last, 2)):
        with file.open("a") as growing:
            growing.write(added)
        lines.clear()
        summary = drive(store, inbox)
        assert len(lines) == costs
    assert summary["trajectories"] == drive(store.with_name("clean"), inbox)["trajectories"]
    assert summary["rejections"][0]["where"].endswith("a.jsonl:11")
