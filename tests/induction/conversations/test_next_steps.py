import json

import pytest

from tests.induction.conversations import lending as story
from tests.induction.conversations.lending import Desk
from trodden.core.query import Variable
from trodden.core.workflow import Parameter, UseTool, Workflow
from trodden.safety.consent import Exchange
from trodden.serving.conversation import next_steps
from trodden.text.wording import CODE


@pytest.fixture
def desk():
    return Desk(9002)


@pytest.fixture
def suggest(learned):
    return lambda messages: next_steps(messages, list(learned.served.values()), learned.library)


@pytest.fixture
def next_call(suggest):
    def offered(desk):
        calls = [(each.call.tool, each.call.arguments) for each in suggest(desk.messages) if each.call]
        assert len(calls) <= 1
        return calls[0] if calls else None

    return offered


def looked_up(desk):
    return desk.user(f"Please renew {desk.loan}.").call("get_loan", loan_id=desk.loan)


@pytest.mark.parametrize("intent", [story.renewal, story.waiver, story.returning, story.due_date, story.renewing_all])
@pytest.mark.parametrize("seed", [9001, 9002])
def test_every_call_of_a_new_conversation_is_foreseen(suggest, intent, seed):
    messages = intent(Desk(seed)).messages
    for place, message in enumerate(messages):
        if function := message.get("tool_calls") and message["tool_calls"][0]["function"]:
            call = suggest(messages[:place])[0].call
            assert call and (call.tool, call.arguments) == (function["name"], json.loads(function["arguments"]))


def test_a_named_item_spares_the_look_through_the_list(next_call, desk):
    desk.user(f"My card is {desk.card}, and it is about {desk.loan}.")
    assert next_call(desk) == ("get_loan", {"loan_id": desk.loan})
    assert next_call(desk.call("get_loan", loan_id=desk.loan)) is None


def test_before_the_yes_it_says_to_ask_and_offers_no_write(suggest, desk):
    first = suggest(looked_up(desk).messages)[0]
    assert (first.workflow.name, first.call) == ("renew_loan", None)
    assert str(first) == f'Next: Ask the user: "Shall I renew the loan (loan id: {desk.loan})?"'


@pytest.mark.parametrize(
    "reply",
    [
        "No.",
        "Don't go ahead yet.",
        "I'm not sure.",
        "Yes, but only if it is free.",
        "Yes, and charge card 4417.",
        "Hm?",
    ],
)
def test_anything_but_a_plain_yes_offers_no_write(next_call, desk, reply):
    assert next_call(looked_up(desk).agent(f"Shall I renew {desk.loan}?").user(reply)) is None


def test_a_yes_to_something_else_is_no_yes_to_the_write(next_call, desk):
    looked_up(desk).agent(f"I could renew {desk.loan}. Would you like me to email you the opening hours first?")
    assert next_call(desk.user("Yes, please.")) is None


def test_a_write_is_offered_once_and_with_its_rule(suggest, next_call, desk):
    messages = story.waiver(desk).messages
    text = str(suggest(messages[:-3])[0])
    assert text.index(story.WAIVER_RULE) < text.index("call waive_fine")
    desk.messages = messages[:-1]
    assert next_call(desk) is None


def test_a_write_that_the_agent_made_with_other_values_is_not_offered_again(next_call, desk):
    desk.messages = story.waiver(desk).messages[:-3]
    assert next_call(desk)[0] == "waive_fine"
    assert next_call(desk.call("waive_fine", loan_id=desk.loan, amount=1)) is None


def test_a_failed_guard_says_to_refuse_even_after_a_yes(suggest):
    desk = looked_up(Desk(9002, status="overdue")).agreed("I can renew it.")
    first = suggest(desk.messages)[0]
    assert first.call is None and str(first).startswith("Next: Refuse.")


def test_a_write_with_no_result_yet_is_not_offered_again(next_call, desk):
    looked_up(desk).agreed("I can renew it.").call("renew_loan", loan_id=desk.loan).messages.pop()
    assert next_call(desk) is None
    assert next_call(desk.user("Yes, go ahead and renew it.")) is None


def test_among_several_loans_it_does_not_guess(next_call):
    desk = story.asking_to_renew(Desk(9002))
    assert next_call(desk.agreed("I can renew it.")) is None


def test_it_reads_content_blocks(suggest, desk):
    asking = {"type": "tool_use", "id": "t1", "name": "get_reader", "input": {"card": desk.card}}
    shown = [{"type": "text", "text": json.dumps(desk.tools["get_reader"](desk.card))}]
    messages = [
        {"role": "user", "content": [{"type": "text", "text": f"My card is {desk.card}."}]},
        {"role": "assistant", "content": [asking]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": shown}]},
    ]
    assert suggest(messages)[0].call.arguments == {"loan_id": next(iter(desk.loans))}


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [{"role": "user", "content": "What is the capital of Peru?"}],
        [
            {"role": "tool", "content": None},
            {},
            {"role": "assistant", "tool_calls": [None, {"function": {"arguments": "{"}}]},
        ],
    ],
)
def test_nothing_fits_an_unrelated_or_broken_conversation(suggest, messages):
    assert suggest(messages) == []


def test_the_prompt_has_the_next_step(learned, desk):
    prompt = learned.memory.prompt(desk.user(f"Please renew {desk.loan}.").messages)
    assert f'Call get_loan with {{"loan_id": "{desk.loan}"}}' in prompt and "## renew_loan" in prompt


@pytest.mark.parametrize(
    ("statement", "reply", "is_consent"),
    [
        ("Shall I renew it?", "Sure, go ahead.", True),
        ("Продлить?", "Да", True),
        ("What is your card?", "Sure, it is RC-123456.", False),
        ("Shall I renew it?", "No, I can't confirm that.", False),
        ("It is renewed.", "OK", False),
    ],
)
def test_consent_is_a_yes_to_a_proposal(statement, reply, is_consent):
    assert Exchange(statement, reply, 0).is_consent == is_consent


def test_it_reads_the_items_of_the_responses_api(suggest, desk):
    shown = json.dumps(desk.tools["get_reader"](desk.card))
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": f"My card is {desk.card}."}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "c", "name": "get_reader", "arguments": json.dumps({"card": desk.card})},
        {"type": "function_call_output", "call_id": "c", "output": shown},
    ]
    assert suggest(items)[0].call.arguments == {"loan_id": next(iter(desk.loans))}
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Which loan?"}]}
    assert not any(each.call for each in suggest([*items, said]))


@pytest.mark.parametrize("text", ["Where is order A17?", "It is about an order (A17).", 'Order "A17", please'])
def test_punctuation_is_no_part_of_a_code(text):
    step = UseTool(tool="get_order", arguments={"id": Variable(name="id")}, into="order", writes=False)
    parameters = (Parameter(name="id", pattern=CODE),)
    workflow = Workflow(name="get_order", app="shop", goal="", parameters=parameters, steps=(step,))
    assert next_steps([{"role": "user", "content": text}], [workflow], {})[0].call.arguments == {"id": "A17"}
