import random
import re

import pytest

from tests.induction.conversations import lending as story
from tests.induction.conversations.lending import Desk, Learned, many, recordings
from trodden import Tools
from trodden.core import workflow as w
from trodden.core.query import Collect
from trodden.core.settings.learning import InductionSettings
from trodden.induction import induce
from trodden.induction.conversations import drafting, induce_conversations, is_conversation
from trodden.induction.conversations.forms import apart, pattern_of
from trodden.induction.conversations.policy import Policy
from trodden.text.mentions import mentions

NEW = 9001  # a reader that no recording has


def carried_out(outcome, **values):
    """Says yes to every check and gives the values that are asked for. Returns the outcome and the questions."""
    questions = []
    while question := outcome.question:
        questions.append(question)
        outcome = outcome.resume(values[question.into] if question.into else "yes")
    return outcome, questions


def call(learned, name, desk, **arguments):
    return learned.memory.call(name, arguments, Tools(desk.tools), min_level="hint")


def tools_called(outcome):
    return [action["name"] for action in outcome.actions]


def test_each_intent_and_each_shared_part_is_served_and_no_noise(learned):
    assert set(learned.served) == {
        *("renew_loan", "renew_loans_of_reader", "waive_fine", "return_parts", "close_account", "tell_loan_due"),
        *("look_up_loan", "look_up_reader", "look_up_loans_of_reader", "find_card", "find_card_and_reader"),
        "escalate_to_librarian",
    }
    used = {step.tool for workflow in learned.served.values() for step in workflow.parts(w.UseTool)}
    assert not used & {"jot", "check_weather"}


def test_nothing_of_any_reader_is_in_a_draft(learned, desks):
    text = "\n".join(each.workflow.model_dump_json() for draft in learned.drafts for each in draft.explanations)
    assert [value for side in desks for desk in side for value in desk.private if mentions(text, value)] == []


def test_one_readers_many_visits_make_no_constant():
    def gift(desk):
        desk.card, desk.name = "RC-555123", "Ottilie Quill"
        desk.user(f"Ottilie here, card {desk.card}. Waive something for me.").call("get_reader", card=desk.card)
        return desk.agreed("I can.").call("waive_fine", card=desk.card, amount=37, approver="Bram Novak")

    drafts = Learned(many(gift, 0)).drafts
    text = "\n".join(each.workflow.model_dump_json() for draft in drafts for each in draft.explanations)
    assert "waive_fine" in text
    assert [value for value in ("RC-555123", "Ottilie", 37, "Bram") if mentions(text, value)] == []


def test_what_users_happened_to_choose_alike_stays_a_parameter():
    def switching(desk):
        desk.user(f"Renew {desk.loan} as audio.").call("get_loan", loan_id=desk.loan).agreed("I can.")
        return desk.call("renew_loan", loan_id=desk.loan, format="audio")

    assert [each.name for each in Learned(many(switching, 0)).served["renew_loan"].parameters] == ["loan_id", "format"]


def test_a_loop_goes_through_a_new_readers_list(learned):
    desk = Desk(NEW)
    outcome = call(learned, "look_up_loans_of_reader", desk, card=desk.card)
    assert [action["arguments"] for action in outcome.actions] == [{"card": desk.card}] + [
        {"loan_id": loan_id} for loan_id in desk.loans
    ]


def test_a_write_waits_for_a_yes_to_its_details(learned):
    desk = Desk(NEW)
    waiting = call(learned, "renew_loan", desk, loan_id=desk.loan)
    assert (waiting.question.kind, desk.changes) == ("ask", []) and desk.loan in waiting.question.text
    assert waiting.resume("no").status == "stopped" and desk.changes == []
    assert call(learned, "renew_loan", desk, loan_id=desk.loan).resume("yes").ending == "completed"
    assert desk.changes == [("renew_loan", {"loan_id": desk.loan})]


@pytest.mark.parametrize("status", ["overdue", "lost"])
def test_a_tested_guard_refuses_with_its_reason(learned, status):
    desk = Desk(NEW, status=status)
    outcome = call(learned, "renew_loan", desk, loan_id=desk.loan)
    assert (outcome.ending, desk.changes) == ("refused", []) and "status is not active" in outcome.reason


def test_the_guard_was_tested_on_a_refusal_that_it_was_not_learned_from(learned):
    entry = next(each for each in learned.entries if each.workflow.name == "renew_loan")
    refusals = {each.ids.key for each in recordings(many(story.refused_renewal, 100, 5, status="overdue"))}
    assert [test.result for test in entry.tests if test.kind == "held_out" and test.case in refusals] == ["right"]


@pytest.mark.parametrize("refusals", [0, 1, 2])
def test_without_a_tested_guard_the_rule_is_cited(refusals):
    learned = Learned(many(story.renewal, 0) + many(story.refused_renewal, 100, refusals, status="overdue"))
    assert [step.rule for step in learned.served["renew_loan"].parts(w.Open) if not step.into] == [story.RENEWAL_RULE]


def test_a_guard_does_not_stand_for_a_rule_that_asks_for_more():
    rule = "A loan can be renewed only if its status is active and nobody else is waiting for the title."
    system = story.POLICY.replace(story.RENEWAL_RULE, rule)
    refused = many(story.refused_renewal, 100, 5, status="overdue", system=system)
    workflow = Learned(many(story.renewal, 0, system=system) + refused).served["renew_loan"]
    assert rule in [step.rule for step in workflow.parts(w.Open)]


def test_a_policy_in_another_language_is_checked_whole():
    system = "Eine Ausleihe darf nur verlängert werden, wenn niemand auf den Titel wartet."
    workflow = Learned(many(story.renewal, 0, system=system)).served["renew_loan"]
    assert [step.rule for step in workflow.parts(w.Open) if not step.into] == [system]


def test_refusals_that_no_field_explains_leave_a_judgement_and_no_guard():
    learned = Learned(many(story.renewal, 0, system="") + many(story.refused_renewal, 100, 5, system=""))
    workflow = learned.served["renew_loan"]
    assert not any(workflow.parts(w.End))
    assert [step.question for step in workflow.parts(w.Open) if not step.into] == [
        "Is it right to renew the loan in this case?"
    ]


def test_a_judgement_cites_its_own_rule_and_values_come_from_results(learned):
    desk = Desk(NEW)
    _, questions = carried_out(call(learned, "waive_fine", desk, loan_id=desk.loan))
    assert [(each.kind, each.rule) for each in questions] == [("open", story.WAIVER_RULE), ("ask", "")]
    fine = desk.loans[desk.loan]["fine"]
    assert desk.changes == [("waive_fine", {"loan_id": desk.loan, "amount": fine, "ledger": "goodwill"})]


def test_nested_arguments_are_built_from_a_result(learned):
    desk = Desk(NEW)
    desk.loans[desk.loan]["parts"].append({"barcode": "BC1", "disc": 3, "worn": True})
    carried_out(call(learned, "return_parts", desk, loan_id=desk.loan))
    expected = [{"barcode": part["barcode"], "disc": part["disc"]} for part in desk.loans[desk.loan]["parts"]]
    assert desk.changes == [("return_parts", {"loan_id": desk.loan, "parts": expected})]


def test_a_side_requirement_stays_before_the_write_and_after_the_yes(learned):
    desk = Desk(NEW)
    waiting = call(learned, "close_account", desk, phone=desk.phone)
    assert desk.changes == []
    assert tools_called(waiting.resume("yes")) == ["find_card", "get_reader", "save_reading_list", "close_account"]


@pytest.mark.parametrize(
    ("caller", "part"),
    [
        ("renew_loan", "look_up_loans_of_reader"),
        ("renew_loans_of_reader", "renew_loan"),
    ],
)
def test_longer_workflows_call_shorter_ones(learned, caller, part):
    assert learned.served[caller].calls == {learned.served[part].behaviour}


def test_a_repeated_write_keeps_its_guard_for_every_item(learned):
    desk = Desk(NEW)
    *others, last = desk.loans
    desk.loans[last]["status"] = "overdue"
    outcome, _ = carried_out(
        learned.memory.run(f"Renew all the loans on card {desk.card}.", Tools(desk.tools), min_level="hint")
    )
    assert outcome.ending == "refused"
    assert desk.changes == [("renew_loan", {"loan_id": loan_id}) for loan_id in others]


def test_handing_over_is_its_own_ending_behind_its_condition(learned):
    desk = Desk(NEW)
    outcome, questions = carried_out(call(learned, "escalate_to_librarian", desk, loan_id=desk.loan), note="Disputed.")
    assert (outcome.ending, questions[0].rule) == ("handed_over", story.HANDOVER_RULE)


def test_handing_over_with_no_known_condition_is_not_taught():
    learned = Learned(many(story.dispute, 0, system="") + many(story.due_date, 100, system=""))
    assert "tell_loan_due" in learned.served
    assert "escalate_to_librarian" not in {entry.workflow.name for entry in learned.entries}


def test_failures_become_pitfalls(learned):
    assert learned.served["renew_loan"].pitfalls == (
        "Failed runs called renew_loan although the loan's status is not active.",
    )

    def hasty(desk):
        desk.user("Renew a book.").agent("Which?").user(desk.loan)
        return desk.call("renew_loan", error=f"loan L{desk.seed}0 is on hold", loan_id=f"L{desk.seed}0").call(
            "renew_loan", loan_id=desk.loan
        )

    assert Learned(many(story.renewal, 0), many(hasty, 100, 3)).served["renew_loan"].pitfalls == (
        "Do not leave out get_loan (3 failed recordings).",
        "Failed runs called renew_loan without the user's yes.",
        'It can fail with "loan is on hold".',
    )


@pytest.mark.parametrize(("right", "wrong"), [("fine", "fee"), ("fee", "fine")])
def test_failures_rule_out_an_explanation_that_successes_cannot(right, wrong):
    def waiving(desk, field=right, apart=0):
        loan = desk.loans[desk.loan]
        loan["fee"] = loan["fine"] + apart
        desk.user(f"Waive it for {desk.loan}.").call("get_loan", loan_id=desk.loan).agreed("I can.")
        return desk.call("waive_fine", loan_id=desk.loan, amount=loan[field])

    learned = Learned(many(waiving, 0), [waiving(Desk(seed), wrong, apart=5) for seed in (100, 101)])
    desk = Desk(NEW)
    desk.loans[desk.loan] |= {right: 1, wrong: 2}
    carried_out(call(learned, "waive_fine", desk, loan_id=desk.loan))
    assert desk.changes[0][1]["amount"] == 1


def test_a_short_conversation_asks_for_the_missing_value_and_gives_the_answer():
    learned, desk = Learned(many(story.due_date, 0, 5, system="")), Desk(NEW)
    waiting = learned.memory.run("When is my book due?", Tools(desk.tools), min_level="hint")
    assert waiting.question.text == "Which loan is it?"
    assert waiting.resume(desk.loan).result == desk.loans[desk.loan]["due"]
    direct = learned.memory.run(f"When is my book {desk.loan} due?", Tools(desk.tools), min_level="hint")
    assert direct.result == desk.loans[desk.loan]["due"]


def test_a_short_conversation_for_consent_answers_its_request():
    learned, desk = Learned(many(story.returning, 0, 4, system="")), Desk(NEW)
    outcome = learned.memory.run(f"I want to return {desk.loan}.", Tools(desk.tools), min_level="hint")
    outcome, questions = carried_out(outcome)
    assert [question.kind for question in questions] == ["ask"]
    assert (outcome.status, tools_called(outcome)) == ("done", ["get_loan", "return_parts"])


def test_two_intents_in_one_conversation_become_two_workflows():
    def both(desk):
        first, second = (story.waiver, story.returning)[:: 1 if desk.seed % 2 else -1]
        return second(first(desk))

    served = Learned(many(both, 0)).served
    assert [step.tool for step in served["waive_fine"].parts(w.UseTool)] == ["get_loan", "waive_fine"]
    assert [step.tool for step in served["return_parts"].parts(w.UseTool)] == ["get_loan", "return_parts"]
    assert served["return_parts"].wordings == ("I want to return {loan_id}.",)


def test_a_write_whose_result_is_unlike_the_recorded_ones_is_not_done(learned):
    desk = Desk(NEW)
    tools = Tools(desk.tools | {"renew_loan": lambda loan_id: {"status": "waitlisted"}})
    outcome, _ = carried_out(learned.memory.call("renew_loan", {"loan_id": desk.loan}, tools, min_level="hint"))
    assert outcome.status == "stopped" and "waitlisted" in outcome.reason


TRACES = {  # what each idiom leaves in a workflow
    "consent": lambda workflow: any(not step.into for step in workflow.parts(w.Ask)),
    "policy checks": lambda workflow: any(step.rule == story.WAIVER_RULE for step in workflow.parts(w.Open)),
    "guards": lambda workflow: any(step.ending == "refused" for step in workflow.parts(w.End)),
    "handovers": lambda workflow: any(step.tool == "escalate_to_librarian" for step in workflow.parts(w.UseTool)),
    "asking": lambda workflow: any(step.into for step in workflow.parts(w.Ask)),
    "going through lists": lambda workflow: any(workflow.parts(w.Each)),
    "records": lambda workflow: any(each.over.kind == "read" for each in workflow.parts(Collect)),
}


@pytest.mark.parametrize("idiom", TRACES)
def test_an_idiom_can_be_switched_off(learned, desks, idiom):
    drafts = induce_conversations("desk", recordings(desks[0]), [], InductionSettings(without=(idiom,)))
    assert any(map(TRACES[idiom], learned.served.values()))
    assert drafts and not any(TRACES[idiom](draft.explanations[0].workflow) for draft in drafts)


def test_a_crash_costs_one_tool_alone_and_is_not_remembered(desks, monkeypatch):
    def induced(known):
        drafts = induce("desk", recordings(desks[0]), [], InductionSettings(), known, errors.append)
        return {draft.explanations[0].workflow.name for draft in drafts}

    errors, known, around = [], {}, drafting.around
    with monkeypatch.context() as patch:
        patch.setattr(
            drafting, "around", lambda c, uses, *a: 1 / (uses[0].tool != "waive_fine") and around(c, uses, *a)
        )
        without = induced(known)
    assert len(errors) == 1 and without and (whole := induced(known)) - without == {"waive_fine"}
    monkeypatch.setattr(drafting, "around", None)
    assert induced(known) == whole and len(errors) == 1


def test_one_conversation_gives_a_draft_that_is_not_served():
    learned = Learned(many(story.waiver, 0, 1))
    assert "waive_fine" in {entry.workflow.name for entry in learned.entries} and not learned.served


def test_the_order_of_recordings_does_not_matter(desks):
    sides = [recordings(desks[0][::2]), recordings(desks[1], reward=0)]
    drafts = induce_conversations("desk", *sides, InductionSettings())
    shuffled = [random.Random(1).sample(side, len(side)) for side in sides]
    assert drafts and induce_conversations("desk", *shuffled, InductionSettings()) == drafts


def test_thanks_alone_make_no_conversation():
    desk = Desk(0)
    desk.user(f"When is {desk.loan} due?").call("get_loan", loan_id=desk.loan).agent("In May.").user("Thanks!")
    assert [is_conversation(each) for each in recordings([desk, story.due_date(Desk(1))])] == [False, True]


@pytest.mark.parametrize("seed", range(5))
def test_a_pattern_matches_its_values_and_gives_none_away(seed):
    chance = random.Random(seed)
    layout = "".join(chance.choice("AAa99-_#Ж") for _ in range(7)) + "99"
    letters = {"A": "QWERTZ", "a": "qwertz", "9": "0123456789", "Ж": "ЖМН"}
    values = {"".join(chance.choice(letters.get(kind, kind)) for kind in layout) for _ in range(chance.randint(1, 20))}
    pattern = pattern_of(values)
    assert all(re.fullmatch(pattern, value) and value not in pattern for value in values)
    assert not re.fullmatch(pattern, "hello")


def test_a_pattern_leaves_out_another_kind_of_code():
    own = {"A1B2C3", "ZZ9Z9Z", "QQQ123", "7K7K7K"}
    pattern = apart(pattern_of(own), own, [{f"BUS{number}" for number in range(100, 120)}])
    assert re.fullmatch(pattern, "ABC777") and not re.fullmatch(pattern, "BUS777")


def test_a_general_rule_governs_a_write_that_has_none_of_its_own():
    rule = "Never make a change for a suspended reader."
    tools = ["renew_loan", "waive_fine"]
    policy = Policy([rule, story.WAIVER_RULE], tools, tools)
    assert policy.governing("renew_loan") == [rule]
    assert story.WAIVER_RULE in policy.governing("waive_fine")
