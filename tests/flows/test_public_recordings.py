"""The whole pipeline on real recordings."""

import json
import shutil

from tests.flows.shop import computed, drive, settings
from trodden.core.settings import Settings
from trodden.storage import Store


def test_the_airline_conversations_give_hints_without_any_customers_data(shared_data, store):
    summary = drive(store, shared_data / "tau-airline", using=Settings())
    counts = summary["trajectories"]
    assert (counts["read"], counts["actions"], counts["verified"], summary["errors"]) == (200, 1164, 84, [])
    served = " ".join(e.workflow.model_dump_json() for e in Store.open(store).entries() if e.level == "hint")
    assert "get_user_details" in served and "get_reservation_details" in served
    [file] = (shared_data / "tau-airline").iterdir()
    assert not [run for run in json.loads(file.read_text()) if run["info"]["task"]["user_id"] in served]


def test_partial_credit_is_withdrawn_by_a_backfill(shared_data, store, inbox):
    for file in sorted((shared_data / "miniwob-large" / "click-checkboxes-soft").iterdir())[:60]:
        shutil.copyfile(file, inbox / file.name)
    lenient = drive(store, inbox, using=settings(0.001))
    fixed, clean = drive(store, kind="backfill"), drive(store.with_name("clean"), inbox)
    assert fixed["flips"] == lenient["trajectories"]["verified"] - clean["trajectories"]["verified"] > 0
    assert "ingest" not in computed(fixed) and fixed["memory_digest"] == clean["memory_digest"]
