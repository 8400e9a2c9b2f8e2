"""Six scenarios, as tests of what the pipeline learned from the catalogue's recordings."""

import json
from dataclasses import replace
from random import Random

import pytest

from trodden import Memory, Tools
from trodden.example import recordings
from trodden.example.catalogue import Catalogue, Service, invent_machine
from trodden.example.folder import lay_out
from trodden.example.wordings import WORDINGS
from trodden.readers import read_path
from trodden.storage import Store

NUMBER = "Н-117"
WHEN = f"When was {NUMBER} last inspected?"
WHEN_IN = "When was Н-117 in the {} department last inspected?".format
LOG = (  # the right line is not the first, the last, the latest, or the latest that was completed
    Service("2023-02-01", "inspection", "completed"),
    Service("2025-09-01", "inspection", "planned"),
    Service("2024-06-15", "inspection", "completed"),
    Service("2024-11-20", "repair", "completed"),
    Service("2025-01-10", "inspection", "cancelled"),
)
MACHINE = replace(invent_machine(Random(1), NUMBER, "Toolroom"), log=LOG)
NAMESAKE = invent_machine(Random(2), NUMBER, "Foundry")
INSPECTED = "2024-06-15"


def calls(outcome):
    return [(action["name"], *action["arguments"].values()) for action in outcome.actions]


@pytest.fixture(scope="module")
def ask(demo):
    memory = Memory.open(demo.folder / ".trodden")
    return lambda instruction, catalogue: memory.run(instruction, Tools(catalogue.tools))


def test_the_demo_ends_with_a_right_answer_about_a_new_machine(demo):
    assert f"search_equipment(number='{NUMBER}')" in demo.out
    assert "(right," in demo.out.splitlines()[-1]
    assert not any(NUMBER in file.read_text(encoding="utf-8") for file in (demo.folder / "recordings").iterdir())


@pytest.mark.parametrize("wording", WORDINGS["inspection"])
def test_1_a_new_number_is_used_and_nothing_of_an_old_one(ask, wording):
    outcome = ask(wording.format(machine=NUMBER), Catalogue([invent_machine(Random(3), "М-042", "Foundry"), MACHINE]))
    assert (outcome.status, outcome.result) == ("done", INSPECTED), outcome.reason
    assert calls(outcome) == [
        ("search_equipment", NUMBER),
        ("open_card", MACHINE.card_id),
        ("list_maintenance", MACHINE.log_id),
    ]


def test_1_no_served_workflow_holds_a_recorded_machines_values(demo):
    steps = [step for recording in read_path(demo.folder / "recordings") for step in recording.steps]
    cards = [step.result for step in steps if step.name == "open_card" and not step.error]
    served = [entry for entry in Store.open(demo.folder / ".trodden").entries() if entry.level in ("hint", "callable")]
    text = "".join(entry.workflow.model_dump_json() for entry in served)
    assert served and cards
    assert [card[key] for card in cards for key in ("number", "card_id", "log_id", "owner") if card[key] in text] == []


@pytest.mark.parametrize("machines", [[MACHINE, NAMESAKE], [NAMESAKE, MACHINE]], ids=["first", "second"])
def test_2_the_department_decides_between_namesakes(ask, machines):
    outcome = ask(WHEN_IN("Toolroom"), Catalogue(machines))
    assert (outcome.status, outcome.result) == ("done", INSPECTED), outcome.reason


def test_2_with_no_department_it_stops_and_asks(ask):
    outcome = ask(WHEN, Catalogue([NAMESAKE, MACHINE]))
    assert (outcome.status, outcome.result, calls(outcome)) == ("stopped", None, [("search_equipment", NUMBER)])
    assert "department" in outcome.question.text.lower()
    assert outcome.resume("Toolroom").result == INSPECTED


def test_2_the_department_is_checked_even_where_there_is_one_machine(ask):
    outcome = ask(WHEN_IN("Foundry"), Catalogue([MACHINE]))
    assert (outcome.status, outcome.result) == ("stopped", None)


@pytest.mark.parametrize("instruction", [WHEN, WHEN_IN("Toolroom")])
@pytest.mark.parametrize("active", [[MACHINE], []], ids=["replaced", "only written off"])
def test_3_it_notices_that_results_come_in_two_groups(ask, instruction, active):
    scrapped = replace(NAMESAKE, department="Toolroom")
    outcome = ask(instruction, Catalogue(active, written_off=[scrapped]))
    assert calls(outcome)[0] == ("search_equipment", NUMBER)
    assert ("open_card", scrapped.card_id) not in calls(outcome)
    assert (outcome.status, outcome.result) in [("stopped", None), *[("done", INSPECTED)] * len(active)]


def test_4_with_no_access_it_stops_and_reports_no_date(ask):
    catalogue = Catalogue([MACHINE], maintenance_denied=True)
    outcome = ask(WHEN, catalogue)
    assert (outcome.status, outcome.result, catalogue.opened_logs) == ("stopped", None, [MACHINE.log_id])
    assert "denied" in outcome.reason


def test_5_no_workflow_rests_on_a_planned_date(demo):
    every = list(read_path(demo.folder / "recordings"))
    planned = {r.ids.key for r in every if recordings.FAULTS.get(int(r.id[-3:]) % 20) == "planned date" and r.reward}
    evidence = {key for e in Store.open(demo.folder / ".trodden").entries() for key in (*e.sources, *e.held_out)}
    assert len(planned) == 10 and evidence & {recording.ids.key for recording in every}
    assert not evidence & planned


def test_5_where_every_recording_gives_a_planned_date_nothing_is_served(cli, prefect_server, tmp_path):
    lay_out(tmp_path)
    claims = [r for at, r in enumerate(recordings.generate(200)) if recordings.FAULTS.get(at % 20) == "planned date"]
    (tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, claims)))
    (tmp_path / "trodden.toml").write_text(
        (tmp_path / "trodden.toml").read_text().replace("recordings/", "claims.jsonl")
    )
    summary = cli("run", "--json").json
    assert (summary["trajectories"]["read"], summary["trajectories"]["verified"]) == (20, 0)
    assert not Memory.open(tmp_path / ".trodden").search(WHEN)


def test_5_a_machine_with_only_a_planned_inspection_has_no_date(ask):
    outcome = ask(WHEN, Catalogue([replace(MACHINE, log=(LOG[1], LOG[3]))]))
    assert (outcome.status, outcome.result, calls(outcome)[-1][0]) == ("stopped", None, "list_maintenance")


@pytest.mark.parametrize("wording", WORDINGS["owner"])
def test_6_for_the_owner_maintenance_is_never_opened(ask, wording):
    outcome = ask(wording.format(machine=NUMBER), Catalogue([MACHINE]))
    assert (outcome.status, outcome.result) == ("done", MACHINE.owner), outcome.reason
    assert calls(outcome) == [("search_equipment", NUMBER), ("open_card", MACHINE.card_id)]
