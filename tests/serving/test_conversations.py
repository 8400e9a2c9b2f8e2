"""`run` for a list of chat messages."""

import asyncio
import json

import pytest

from tests.agent.shop import BUYER, CANCEL, GET, Shop, workflow
from tests.serving.made import entry
from trodden import Memory
from trodden.core.workflow import Ask

CANCELLING = workflow("cancel-order", "Cancel order {number}.", GET, CANCEL)
MEMORY = Memory([entry(BUYER), entry(CANCELLING)])
ASKED = "Cancel order 17."


def talk(*turns):
    """The user and the assistant by turns. A tuple is a call, with its result."""
    messages, role = [{"role": "system", "content": "You work in a shop."}], "user"
    for number, turn in enumerate(turns):
        if isinstance(turn, str):
            messages.append({"role": role, "content": turn})
            role = "user" if role == "assistant" else "assistant"
        else:
            function = {"name": turn[0], "arguments": json.dumps(turn[1])}
            messages.append({"role": "assistant", "tool_calls": [{"id": str(number), "function": function}]})
            messages.append({"role": "tool", "tool_call_id": str(number), "content": turn[2]})
    return messages


LOOKED = ("get_order", {"number": 17}, '{"number": 17, "status": "open"}')


@pytest.mark.parametrize(
    "turns",
    [
        [ASKED],
        ["Hi!", "Hello. How can I help?", ASKED],
        ["Who bought order 3?", "R. Okafor.", ASKED],
        ["Whose is 3?", ("get_order", {"number": 3}, "{}"), "R. Okafor's.", ASKED],
        ["Please cancel my order", "Which one?", "17"],
        [ASKED, LOOKED],
        [ASKED, LOOKED, "Shall I cancel order 17?", "Yes, please."],
        [ASKED, "I will cancel order 17. Shall I proceed?", "Go ahead"],
    ],
)
def test_it_does_what_is_asked_for_now(turns):
    shop = Shop()
    outcome = MEMORY.run(talk(*turns), shop.world)
    assert outcome.status == "done", outcome.reason
    assert shop.calls.count("cancel_order") == 1 and outcome.actions[-1]["arguments"] == {"number": 17}


@pytest.mark.parametrize(
    "turns",
    [
        [],
        [ASKED, "Shall I cancel order 17?"],
        [ASKED, "Done.", "Thanks!"],
        [ASKED, "Order 17 is cancelled. Would you like anything else?", "Yes."],
        [ASKED, "Shall I cancel order 17?", "No."],
        [ASKED, "Shall I cancel order 17?", "Yes, but only tomorrow."],
        [ASKED, "Shall I cancel order 18?", "Yes."],
        [ASKED, "Order 17 has left. Shall I cancel your other order?", "Yes."],
        [ASKED, "I cannot cancel order 17.", "OK"],
        ["Never cancel an order that is paid.", "Understood.", ASKED],
        [ASKED, ("cancel_order", {"number": 17}, "Error: timed out")],
        [ASKED, ("void_order", {"id": "17"}, "ok")],
    ],
)
def test_it_stops_where_the_conversation_does_not_ask_for_that_write(turns):
    shop = Shop()
    assert MEMORY.run(talk(*turns), shop.world).status == "stopped" and "cancel_order" not in shop.calls


def test_a_write_that_the_conversation_shows_is_not_made_again():
    shop, made = Shop(), ("cancel_order", {"number": "17"}, '{"status": "cancelled"}')
    outcome = asyncio.run(MEMORY.run_async(talk(ASKED, LOOKED, made), shop.world))
    assert outcome.status == "done" and "cancel_order" not in shop.calls


@pytest.mark.parametrize(("question", "status"), [("Cancel {number}?", "done"), ("Cancel it for $40?", "stopped")])
def test_a_yes_in_the_conversation_is_consent_to_what_the_user_was_told(question, status):
    memory = Memory([entry(CANCELLING.but(steps=(GET, Ask(question=question), CANCEL)))])
    assert memory.run(talk(ASKED), Shop().world).question
    assert memory.run(talk(ASKED, "Shall I cancel order 17?", "Yes"), Shop().world).status == status
