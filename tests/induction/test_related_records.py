"""Records that are found through other records, in lists with pages."""

import pytest

from tests.induction import clinic
from trodden.core.workflow import UseTool
from trodden.runtime import Tools


@pytest.fixture(scope="module")
def learned():
    return clinic.learned()


@pytest.mark.parametrize("kind", clinic.WORDINGS, ids=lambda kind: kind.__name__)
def test_new_requests_are_done_on_other_records(learned, kind):
    assert clinic.results(learned, kind) == {"right": 12}


def test_rows_are_counted_over_all_their_pages(learned):
    busy = clinic.Clinic()
    seen = next(each for each in busy.visits if each["pet_id"] == busy.pets[0]["pet_id"] and each["status"] == "seen")
    busy.visits += [seen | {"visit_id": f"V{number}"} for number in range(9)]
    request = "If Biscuit has been seen more than 8 times, tag it regular, otherwise casual"
    assert learned.run(request, Tools(busy.tools()), clinic.NOW).status == "done"
    assert busy.writes == [("tag_pet", ("pet_id", seen["pet_id"]), ("tag", "regular"))]


def test_a_longer_name_is_not_the_one_asked_for(learned):
    other = clinic.Clinic()
    other.pets = [each for each in other.pets if each["name"] != "Iggy"]  # Ziggy is left
    assert learned.run("Cancel Iggy's next visit", Tools(other.tools()), clinic.NOW).status == "stopped"
    assert other.writes == []


def test_nothing_is_read_twice_and_a_name_is_not_called_an_id(learned):
    for workflow in learned.served:
        tools = [step.tool for step in workflow.parts(UseTool) if not step.writes]
        assert len(tools) == len(set(tools))
        assert "pet_id" not in [each.name for each in workflow.parameters]
