import re

import pytest

from benchmarks.next_call import served
from trodden.core import workflow as w
from trodden.readers import read_path
from trodden.safety.private import is_identifier
from trodden.text.results import leaves


@pytest.fixture(scope="module")
def recordings(shared_data):
    return list(read_path(shared_data / "tau-airline"))


@pytest.fixture(scope="module")
def workflows(recordings):
    return served(recordings, passing=1)


def test_a_customer_is_looked_up_and_then_each_reservation(workflows):
    loops = [[step.tool for step in each.parts(w.UseTool)] for each in workflows if any(each.parts(w.Each))]
    assert ["get_user_details", "get_reservation_details"] in loops


def test_no_customers_id_name_or_amount_is_served(recordings, workflows):
    text = "\n".join(workflow.model_dump_json() for workflow in workflows)
    for line in recordings[0].system.splitlines():  # the policy's own words and prices may be quoted
        for sentence in re.split(r"(?<=[.!?]) ", line.removeprefix("- ")):
            text = text.replace(sentence, "") if len(sentence) > 20 else text
    text = re.sub(r'"(pattern|workflow)":"(?:[^"\\]|\\.)*"', "", text)  # lengths and hashes are no amounts
    data = [pair for each in recordings for step in each.steps for pair in leaves([step.arguments, step.result])]
    private = {
        str(value).lower()
        for key, value in data
        if is_identifier(value) or key.endswith("_name") or (type(value) in (int, float) and value > 9)
    }
    assert len(private) > 1000
    assert set(re.findall(r"\w+", text.lower())) & private == set()


def test_every_write_comes_after_its_rule_and_all_but_a_handover_after_a_yes(recordings, workflows):
    writing = {each.name: each for each in workflows if each.writes}
    assert {"cancel_reservation", "update_reservation_flights", "transfer_to_human_agents"} <= set(writing)
    for workflow in writing.values():
        write = next(place for place, step in enumerate(workflow.steps) if getattr(step, "writes", False))
        before = workflow.steps[:write]
        assert any(isinstance(step, w.Open) and step.rule and step.rule[:40] in recordings[0].system for step in before)
        assert any(workflow.parts(w.End)) or any(isinstance(step, w.Ask) and not step.into for step in before)
    cited = " ".join(step.rule for step in writing["cancel_reservation"].parts(w.Open))
    assert "within 24 hours of booking" in cited
