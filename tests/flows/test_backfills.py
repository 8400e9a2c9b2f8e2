"""Fix an evaluator, judge history again, and get what a clean rebuild gives."""

import shutil
from datetime import date
from random import Random

import pytest

from tests.flows.shop import STAGES, by_tool, computed, drive, levels, recording, settings, some, stored_text, write
from trodden.flows import preview
from trodden.flows.launch import launch
from trodden.storage import Store
from trodden.storage.upkeep import check, files_of
from trodden.tasks.work import Request


def checks(folder, body):
    (folder / "checks.py").write_text(f"def ok(recording):\n    return {body}\n")
    return settings(evaluators=[{"kind": "python", "function": "checks:ok"}]).but(folder=folder)


def test_after_inverted_labels_a_backfill_withdraws_and_adds_as_a_rebuild_would(location, inbox, tmp_path):
    write(inbox / "a.jsonl", some("status") + some("stock", reward=0))
    drive(location, inbox, using=checks(tmp_path, "recording.reward < 1"))
    wrong = by_tool(location)["get_stock"].workflow.name

    fixed = checks(tmp_path, "recording.reward > 0")
    clean = drive(tmp_path / "clean", inbox, using=fixed)
    shutil.rmtree(inbox)
    summary = drive(location, using=fixed, kind="backfill")

    assert (summary["memory_digest"], summary["trajectories"]) == (clean["memory_digest"], clean["trajectories"])
    assert computed(summary).keys().isdisjoint({"ingest", "filter"})
    assert (summary["workflows"]["revoked"], len(summary["workflows"]["added"]), summary["flips"]) == ([wrong], 1, 16)
    revoked = by_tool(location)["get_stock"]
    assert revoked.level == "revoked" and "no longer count" in revoked.reason and revoked.tests

    [row] = Store.open(location).view().recordings(revoked.sources[:1]).values()
    assert {(verdict["status"], verdict["current"]) for verdict in row["verdicts"]} == {("pass", False), ("fail", True)}


def test_a_night_judges_what_is_new_and_reports_what_is_stale(store, inbox):
    write(inbox / "a.jsonl", some("stock", reward=0.5))
    drive(store, inbox, using=settings(0.001))
    write(inbox / "b.jsonl", some("carrier", reward=0.5))
    summary = drive(store, inbox)
    assert (summary["trajectories"]["verified"], summary["trajectories"]["failed"]) == (8, 8)
    [stale] = summary["stale"]
    assert stale["recordings"] == 8 and "trodden backfill" in stale["why"]
    assert drive(store, kind="backfill")["stale"] == []
    assert levels(store) == {"get_stock": "revoked"}


def test_only_what_a_stage_reads_makes_it_stale(store, inbox, tmp_path):
    write(inbox / "a.jsonl", some())
    using = checks(tmp_path, "True")
    drive(store, inbox, using=using)
    unrelated = using.but(pipeline=using.pipeline.but(workers=3), sources=("elsewhere",))
    assert computed(drive(store, using=unrelated, kind="backfill")) == {}
    assert computed(drive(store, using=checks(tmp_path, "1 < 2"), kind="backfill")).keys() <= {"verify", "publish"}
    assert computed(drive(store, using=checks(tmp_path, "1 < 3"), kind="backfill"))["verify"] == 1


def test_going_back_to_an_evaluator_reuses_its_verdicts_and_its_names(store, inbox):
    write(inbox / "a.jsonl", some(reward=0.5))
    first = drive(store, inbox, using=settings(0.5))
    drive(store, kind="backfill")
    summary = drive(store, using=settings(0.5), kind="backfill")
    assert computed(summary) == {"publish": 1}
    assert summary["workflows"]["added"] == first["workflows"]["added"]


def test_a_backfill_keeps_to_its_app_and_days(store, inbox):
    places = [(app, day) for app in ("shop", "depot") for day in ("2025-03-01", "2025-03-02", "2025-03-03", None)]
    write(inbox / "a.jsonl", [recording(n, app=app, day=day, reward=0.5) for n, (app, day) in enumerate(places)])
    drive(store, inbox, using=settings(0.001))
    summary = drive(store, kind="backfill", app="shop", since=date(2025, 3, 2), until=date(2025, 3, 3))
    assert {(flip["app"], flip["day"]) for flip in Store.open(store).view().flips()} == set(places[1:3])
    assert summary["stale"][0]["recordings"] == 6


def test_a_dry_run_shows_the_flips_and_what_rests_on_them_and_changes_nothing(location, inbox):
    write(inbox / "a.jsonl", some("status") + some("stock", reward=0.5))
    drive(location, inbox, using=settings(0.001))
    store = Store.open(location)
    before = list(store.blobs.list(""))
    found = preview.dry_run(Request("backfill"), store, settings())
    assert found["directions"] == {"pass to fail": 8}
    assert {row["id"] for row in found["flipped"]} == {f"stock-{n}" for n in range(8)}
    assert [workflow["name"] for workflow in found["workflows"]] == [by_tool(location)["get_stock"].workflow.name]
    assert "reward" in found["stale"][0]["why"] and "--dry-run" not in found["stale"][0]["why"]
    assert list(store.blobs.list("")) == before


@pytest.mark.parametrize("stage", STAGES)
def test_a_rerun_computes_its_stage_and_wakes_nothing_that_came_out_the_same(store, inbox, stage):
    write(inbox / "a.jsonl", some())
    first = drive(store, inbox)
    summary = drive(store, kind="rerun", stage=stage)
    assert (computed(summary), summary["memory_digest"]) == ({stage: 1}, first["memory_digest"])


def test_rerunning_ingest_without_the_source_files_loses_nothing(store, inbox):
    write(inbox / "a.jsonl", some())
    drive(store, inbox)
    write(inbox / "a.jsonl", some(start=8))
    summary = drive(store, kind="rerun", stage="ingest")
    assert "a.jsonl is gone or was overwritten" in summary["errors"][0]
    assert (summary["trajectories"]["read"], summary["workflows"]["served"]) == (8, 1)


def test_a_change_of_reading_is_stale_until_ingest_is_rerun(store, inbox):
    write(inbox / "a.jsonl", some(tenant="north") + some(start=8, tenant="south"))
    drive(store, inbox)
    split = settings(reading={"split_by": ["tenant"]})
    assert "rerun ingest" in drive(store, inbox, using=split)["stale"][0]["why"]
    summary = drive(store, using=split, kind="rerun", stage="ingest")
    assert (summary["stale"], summary["trajectories"]["read"], summary["workflows"]["served"]) == ([], 16, 2)


def test_stricter_masking_rewrites_stored_rows_and_looser_needs_the_files(store, inbox, prefect_server):
    items = some()
    for number, item in enumerate(items):
        item["messages"][-1]["content"] += f" A copy went to buyer{number}@example.org."
    write(inbox / "a.jsonl", items)
    drive(store, inbox)
    assert "buyer3@" in stored_text(store)

    strict = settings(privacy={"emails": True})
    clean = drive(store.with_name("clean"), inbox, using=strict)
    shutil.rmtree(inbox)
    summary = launch(Request("backfill"), Store.open(store), strict)
    assert (summary["memory_digest"], summary["errors"]) == (clean["memory_digest"], [])
    assert "@example.org" not in stored_text(store)
    assert "source files" in preview.plan(Request(), Store.open(store), settings())["stale"][0]["why"]


@pytest.mark.slow
def test_check_finds_any_damaged_artifact_and_the_rerun_that_it_names_mends_it(store, inbox):
    write(inbox / "a.jsonl", [*some(count=12, reward=0.5), {"messages": 3}])
    using = settings(0.5, induction={"sample": 5})
    drive(store, inbox, using=settings(0.6))
    digest = drive(store, using=using, kind="backfill")["memory_digest"]
    whole = shutil.copytree(store, store.with_name("whole"))
    opened = Store.open(store)
    assert check(opened)[1] == []
    for number, file in enumerate(sorted(files_of(opened, opened.snapshot()))):
        shutil.rmtree(store)
        shutil.copytree(whole, store)
        data = (store / file).read_bytes()
        (store / file).write_bytes(data[:40] + bytes([data[40] ^ 1]) + data[41:]) if number % 2 else (
            store / file
        ).unlink()
        [fault] = check(opened)[1]
        assert fault.file == file
        summary = drive(store, using=using, kind="rerun", stage=fault.remedy.split()[-1])
        assert (check(opened)[1], summary["memory_digest"], summary["errors"]) == ([], digest, []), file


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
def test_any_history_ends_at_the_clean_rebuilds_memory(tmp_path, seed):
    random = Random(seed)
    pool = [
        recording(
            random.randrange(14),
            random.choice(["status", "status", "status_v2", "stock", "carrier"]),
            app=random.choice(["shop", "shop", "depot"]),
            day=random.choice(["2025-03-01", "2025-03-02", "2025-03-03", None]),
            reward=random.choice([1, 1, 1, 0.5, 0]),
            id=f"r{number}",
        )
        for number in range(70)
    ]
    sample = random.choice([4, 60])

    def any_settings():
        return settings(random.choice([0.001, 0.6, 1.0]), induction={"sample": sample})

    store, waiting = tmp_path / "store", random.sample(pool, len(pool))
    while waiting:
        arrived = [waiting.pop() for _ in range(min(len(waiting), random.randint(5, 30)))]
        arrived += random.sample(pool, random.randrange(4))
        write(tmp_path / "inbox" / f"{random.randrange(4)}.jsonl", arrived, "a")
        drive(store, tmp_path / "inbox", using=any_settings())
        match random.randrange(3):
            case 0:
                drive(store, using=any_settings(), kind="rerun", stage=random.choice(STAGES))
            case 1:
                drive(store, using=any_settings(), kind="backfill", since=date(2025, 3, random.randint(1, 3)))
    final = any_settings()
    summary = drive(store, using=final, kind="backfill")
    clean = drive(tmp_path / "clean", write(tmp_path / "all.jsonl", pool), using=final)

    def supports(place):
        entries = Store.open(place).entries()
        return {e.workflow.behaviour: (e.level, e.support) for e in entries if e.level != "revoked"}

    # Rewards are random here, so now and then the failures leave only candidates.
    assert supports(tmp_path / "clean") and not summary["errors"]
    assert (summary["memory_digest"], summary["trajectories"]) == (clean["memory_digest"], clean["trajectories"])
    assert supports(store) == supports(tmp_path / "clean")
