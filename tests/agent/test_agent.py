from dataclasses import replace

import pytest

from tests.agent.shop import BUYER, CANCEL, CANCELLING, GET, Shop, field, workflow
from tests.llm.scripted import call, completion, error, offered, text_of
from trodden.agent import Advice, Agent
from trodden.core.settings import Settings
from trodden.core.workflow import Ask, Open, UseTool
from trodden.matching import choose
from trodden.runtime import Browser, Tools, drive, execute

LOOK, CANCEL_IT = call("get_order", number=17), call("cancel_order", number=17)
GIVE_UP = call("stop", reason="Cannot.")


def agent(server, confirm=None, ask_user=None, **changes):
    return Agent(server.model(**changes), Settings(induction={"reads": ["get_*"]}), confirm, ask_user)


def first(*workflows):
    return Advice(workflows=workflows, first=lambda adviser, request, page: choose(request, workflows, page))


def decision(answer, sure=True):
    return {"because": "of the rule", "sure": sure, "answer": answer}


@pytest.mark.parametrize("tool_calls", ["native", "json"])
def test_it_works_with_tools_and_keeps_a_recording(server, tool_calls):
    server.will(LOOK, call("finish", result="R. Okafor"))
    attempt = agent(server, tool_calls=tool_calls).do("Who bought order 17?", Shop().world, Advice("Look it up."))
    assert (attempt.outcome.status, attempt.outcome.result) == ("done", "R. Okafor")
    assert "Look it up." in text_of(server.requests[0]) and "R. Okafor" in text_of(server.requests[1])
    assert [step.name for step in attempt.recording.steps] == ["get_order"] and not attempt.recording.replayed


def test_it_is_told_the_time_and_the_policy_and_so_is_its_judgement(server):
    server.will(decision("yes"), GIVE_UP)
    told = replace(agent(server), policy="No refunds on Sundays.")
    for advice in (first(CANCELLING), None):
        attempt = told.do("Cancel order 17.", Shop().world, advice)
        shown = text_of(server.requests[-1])
        assert "No refunds on Sundays." in shown and f"{attempt.recording.time.astimezone():%A, %Y-%m-%d}" in shown


def test_a_workflow_is_an_action_and_its_run_is_no_new_evidence(server):
    server.will(call("find-buyer", number=17), call("finish", result="R. Okafor"))
    attempt = agent(server).do("Whose is 17?", Shop().world, Advice(workflows=(BUYER,)))
    assert "find-buyer" in offered(server.requests[0]) and "done: R. Okafor" in text_of(server.requests[1])
    assert len(attempt.outcome.actions) == 1 and attempt.recording.replayed


def test_a_workflow_that_fits_needs_no_model(server):
    outcome = agent(server).do("Who bought order 17?", Shop().world, first(BUYER)).outcome
    assert (outcome.result, outcome.workflow) == ("R. Okafor", "find-buyer")


def test_it_takes_over_with_the_working_memory(server):
    shop = Shop()
    outdated = BUYER.but(steps=(GET, UseTool(tool="get_buyer", into="buyer", writes=False)))
    stopped = drive(execute(outdated, {"number": 17}, shop.world))
    server.will(call("finish", result="R. Okafor"))
    outcome = agent(server).do("Who bought order 17?", shop.world, stopped=stopped).outcome
    shown = text_of(server.requests[0])
    assert all(part in shown for part in ("no tool named get_buyer", "R. Okafor", "number: 17", "call get_buyer"))
    assert outcome.status == "done" and shop.calls == ["get_order"]


def test_a_write_that_timed_out_is_never_repeated(server):
    shop = Shop(broken=["cancel_order"])
    server.will(CANCEL_IT, call("c", number=17), GIVE_UP)
    agent(server).do("Cancel order 17.", shop.world, first(workflow("c", "Cancel order {number}.", CANCEL)))
    server.will(CANCEL_IT, CANCEL_IT, GIVE_UP)
    agent(server).do("Cancel order 17.", shop.world)
    assert shop.calls == ["cancel_order"] * 2  # once for each task


@pytest.mark.parametrize(
    ("reply", "status"), [(decision("Yes."), "cancelled"), (decision("no"), "open"), (decision("yes", False), "open")]
)
def test_it_decides_an_open_check_and_does_not_go_round_it(server, reply, status):
    shop = Shop()
    server.will(reply)
    outcome = agent(server).do("Cancel order 17.", shop.world, first(CANCELLING)).outcome
    assert shop.status == status and (outcome.status == "done") == (status == "cancelled")
    assert "Shipped orders" in text_of(server.requests[0]) and '"status": "open"' in text_of(server.requests[0])


def test_it_decides_an_open_value(server):
    summary = workflow("s", "Sum up order {number}.", GET, Open(question="In a word?", into="word"))
    server.will(decision('{"word": "fine"}'))
    outcome = agent(server).do("Sum up order 17.", Shop().world, first(summary.but(returns=field("word", "word"))))
    assert outcome.outcome.result == "fine"


def test_consent_is_the_user_s_to_give(server):
    asking, shop = first(workflow("c", "Cancel order {number}.", Ask(question="Sure?"), CANCEL)), Shop()
    waiting = agent(server).do("Cancel order 17.", shop.world, asking).outcome
    assert waiting.question.text == "Sure?"
    assert agent(server, ask_user=lambda _: "no").do("Cancel order 17.", shop.world, asking).outcome.status == "stopped"
    assert not shop.calls
    assert waiting.resume("yes").status == "done" and shop.status == "cancelled"


@pytest.mark.parametrize("advice", [None, first(workflow("c", "Cancel order {number}.", GET, CANCEL))])
def test_a_refused_write_ends_the_task(server, advice):
    shop = Shop()
    server.will(*[] if advice else [LOOK + CANCEL_IT])
    outcome = agent(server, confirm=lambda action: False).do("Cancel order 17.", shop.world, advice).outcome
    assert "did not confirm" in outcome.reason and shop.calls == ["get_order"] and len(outcome.actions) == 1


def test_parallel_results_merge_and_each_state_is_traced(server):
    server.will(LOOK + call("get_order", number=18) + call("finish", result="a guess"), GIVE_UP)
    outcome = agent(server).do("Compare orders 17 and 18.", Shop().world).outcome
    assert outcome.status == "stopped"  # it had not seen the results when it tried to finish
    assert [len(action["working_memory"]["important"]) for action in outcome.actions] == [1, 2]


def test_a_failed_call_holds_back_the_rest_of_its_turn_until_resolved(server):
    shop = Shop(broken=["get_order"])
    server.will(LOOK + CANCEL_IT, lambda _: shop.broken.clear() or LOOK, GIVE_UP)
    outcome = agent(server).do("Cancel order 17.", shop.world).outcome
    assert shop.calls == ["get_order", "get_order"]
    assert [len(action["working_memory"]["errors"]) for action in outcome.actions] == [1, 0]


def test_a_fact_without_a_source_and_a_dropped_constraint_are_refused(server):
    invented, seen = ({"name": "buyer", "value": name, "source": 1} for name in ("A. Meyer", "R. Okafor"))
    server.will(LOOK, call("remember", important=[invented]), call("remember", goal="Relax.", constraints=[]))
    server.will(call("remember", important=[seen]), GIVE_UP)
    memory = agent(server, repairs=1).do("Who bought order 17?", Shop().world).outcome.working_memory
    assert "does not show A. Meyer" in text_of(server.requests[2])
    assert (memory.goal, memory.important["buyer"]) == ("Who bought order 17?", "R. Okafor")


def test_secrets_reach_the_tools_but_not_the_model(server):
    used = []
    tools = {"get_key": lambda: {"api_key": "k9Xq2LmZ84hT"}, "log_in": lambda word, key: used.extend([word, key])}
    server.will(call("get_key"), call("log_in", word="[password-1]", key="[token-1]"), call("finish", result=""))
    outcome = agent(server).do('Log in with the password "tr0ub4dor&3".', Tools(tools)).outcome
    assert used == ["tr0ub4dor&3", "k9Xq2LmZ84hT"]
    assert not any(secret in f"{server.requests} {outcome}" for secret in used)


@pytest.mark.parametrize(
    ("replies", "changes", "reason"),
    [
        ([LOOK] * 3, {}, "repeating"),
        ([LOOK] * 2, {"turns": 2}, "model.turns"),
        ([LOOK, completion(refusal="No.")], {}, "refused"),
        ([LOOK, error(503)], {}, "run again later"),
    ],
)
def test_it_stops_with_a_reason_and_with_what_it_did(server, replies, changes, reason):
    server.will(*replies)
    attempt = agent(server, **changes).do("Who bought order 17?", Shop().world)
    assert attempt.outcome.status == "stopped" and reason in attempt.outcome.reason and attempt.outcome.actions
    assert bool(attempt.postponed) == (reason == "run again later")


def test_a_user_s_tool_may_share_a_name_with_a_move(server):
    server.will(call("stop"), call("finish", result=""))
    assert agent(server).do("Stop the engine.", Tools({"stop": lambda: "off"})).outcome.status == "done"


def ref(request, words):
    line = next(line for line in text_of(request).splitlines() if words in line and line.lstrip().startswith("["))
    return int(line.strip()[1:].partition("]")[0])


def test_it_works_in_a_browser(server, page):
    page.set_content("""<input id="who"><input name="api_key" value="k9Xq2LmZ84hT"><p id="out"></p>
        <button onclick="out.textContent = 'Hello, ' + who.value">Greet</button>""")
    server.will(call("click", element=9999), call("navigate", url="about:blank"))
    server.will(lambda r: call("type", element=ref(r, "who"), text="Ada") + call("click", element=ref(r, "Greet")))
    server.will(call("finish", result=""))
    attempt = agent(server).do("Greet Ada.", Browser(page))
    assert page.inner_text("#out") == "Hello, Ada" and "Hello, Ada" in text_of(server.requests[-1])
    assert all(said in text_of(server.requests[2]) for said in ("no element 9999", "not of this site"))
    assert "k9Xq2LmZ84hT" not in str(server.requests)
    typed, clicked = attempt.recording.steps
    assert typed.arguments == {"text": "Ada"} and clicked.page.find(clicked.target).text == "Greet"
