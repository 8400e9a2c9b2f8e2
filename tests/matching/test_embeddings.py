"""With the real model, where it can be had."""

import pytest

from tests.matching.test_new_words import BOOKING, HOTEL, writes
from trodden.core.errors import UsageError
from trodden.core.settings import Settings
from trodden.matching import Unsure, choose, embeddings
from trodden.transfer.choice import ChoiceTests

MODEL = "Xenova/all-MiniLM-L6-v2"
TAXI = writes("taxi", (BOOKING,), "Get a taxi for booking {booking}", "Order a taxi for booking {booking}")


@pytest.fixture(scope="module")
def hotel():
    try:
        embeddings.load(MODEL)
    except UsageError as error:
        pytest.skip(str(error))
    return [workflow.but(embeddings=MODEL) for workflow in (*HOTEL, TAXI)]


def test_they_supply_a_synonym(hotel):
    assert isinstance(choose("Order a cab for booking 4", [*HOTEL, TAXI]), Unsure)
    assert choose("Order a cab for booking 4", hotel).workflow.name == "taxi"


@pytest.mark.parametrize("asked", ["Uncancel booking 4", "Order a pizza for booking 4", "Cancel booking 4 tomorrow"])
def test_they_explain_away_nothing(hotel, asked):
    assert isinstance(choose(asked, hotel), Unsure)


def test_a_memory_serves_without_its_model_and_says_so(tmp_path, caplog):
    assert choose("Please cancel booking 4", [HOTEL[0].but(embeddings=str(tmp_path))]).arguments == {"booking": "4"}
    assert "without embeddings" in caplog.text


def test_a_night_fails_on_a_model_that_it_cannot_load(tmp_path):
    settings = Settings.model_validate({"matching": {"embeddings": str(tmp_path)}})
    with pytest.raises(UsageError, match=r"matching\.embeddings|trodden\[embeddings\]"):
        ChoiceTests({}, None).applied([], settings)
