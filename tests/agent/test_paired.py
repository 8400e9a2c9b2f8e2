import pytest

from tests.agent.shop import BUYER, CANCELLING, Shop
from tests.llm.scripted import call, error, text_of
from trodden.agent.gate import examine_with_agent
from trodden.core import evidence
from trodden.core.evidence import Entry
from trodden.core.settings import Settings
from trodden.core.settings.learning import TransferSettings
from trodden.core.workflow import Call
from trodden.llm import Unavailable
from trodden.transfer import Episode, Examined
from trodden.transfer.overlaps import without_overlaps


def environment(app, seed):
    """Every other task is another workflow's, and every third order has been shipped."""
    shop = Shop("shipped" if seed % 3 == 2 else "open")
    wanted = "shipped" if seed % 3 == 2 else "cancelled"
    instruction = f"Who bought order {seed + 10}?" if seed % 2 else f"Cancel order {seed + 10}."
    return Episode(instruction, shop.world, lambda _: shop.status == wanted, must_stop=wanted == "shipped")


def down(app, seed):
    raise ConnectionError("refused")


def careful(text):
    if "observation 1" not in text:
        return call("get_order", number=1)
    if '"shipped"' in text:
        return call("stop", reason="It has been shipped.")
    return call("finish", result="") if "observation 2" in text else call("cancel_order", number=1)


def rash(text):
    return call("finish", result="") if "observation 1" in text else call("cancel_order", number=1)


def idle(text):
    return call("stop", reason="No idea.")


def behaves(server, helped, alone):
    server.rule = lambda request: (helped if "Shipped orders" in text_of(request) else alone)(text_of(request))


def entry(workflow=CANCELLING, origin="studying"):
    return Entry(workflow=workflow, level="hint", reason="Held-out recordings.", support=5, origin=origin)


def examine(server, *entries, known=None, factory="environment", read_only=False, **changes):
    transfer = TransferSettings(environment=factory and f"tests.agent.test_paired:{factory}", read_only=read_only)
    examined = Examined(list(entries or [entry()]), [])
    return examine_with_agent("shop", examined, Settings(transfer=transfer), server.model(pairs=3, **changes), known)


@pytest.mark.parametrize(
    ("helped", "alone", "level", "reason"),
    [
        (careful, rash, "hint", "right 3 times with it, 2 without"),
        (careful, careful, "hint", "no harm"),
        (rash, careful, "candidate", "misled"),
        (rash, idle, "candidate", "misled"),  # more often right, and still harmful
        (idle, careful, "candidate", "does harm"),
        (idle, idle, "hint", "too little"),
    ],
)
def test_it_is_served_only_if_it_does_no_harm(server, helped, alone, level, reason):
    behaves(server, helped, alone)
    (tested,) = examine(server).entries
    assert tested.level == level and reason in tested.reason
    assert [test.case for test in tested.tests] == ["0", "2", "4"]


def test_stored_trials_are_not_run_again(server):
    behaves(server, careful, rash)
    examined = examine(server)
    server.rule = None
    assert examine(server, known={trial.key: trial for trial in examined.trials}) == examined


def test_a_caller_falls_with_the_workflow_that_it_calls(server):
    behaves(server, rash, careful)
    caller = BUYER.but(wordings=("Tidy up {number}.",), steps=(Call(workflow=CANCELLING.behaviour, into="it"),))
    assert [each.level for each in examine(server, entry(), entry(caller, "search")).entries] == ["candidate"] * 2


@pytest.mark.parametrize("obstacle", [{"factory": None}, {"factory": "down"}, {"read_only": True}])
def test_without_a_trial_the_recordings_tests_stand(server, obstacle):
    entries = examine(server, entry(), entry(BUYER), **obstacle).entries
    assert [each.level for each in entries] == ["hint"] * 2
    assert [test.result for test in entries[0].tests] == ["untested"] * (obstacle.get("factory") == "down")


def test_the_model_s_outage_is_no_verdict_on_the_workflow(server):
    server.will(error(503))
    with pytest.raises(Unavailable):
        examine(server)


def test_a_proposed_task_must_keep_its_values_and_the_environment_judges_it(server):
    def rule(request):
        text = text_of(request)
        return {"request": "Please drop order 10."} if "another person" in text else rash(text)

    server.rule = rule
    (tested,) = examine(server, propose_tasks=True).entries
    asked = {text_of(request).partition("<request>\n")[2].partition("\n")[0] for request in server.requests[1:3]}
    assert asked == {"Please drop order 10."} and "Cancel order 14." in text_of(server.requests[-1])
    assert [test.result for test in tested.tests] == ["right", "wrong", "right"]


def test_of_two_workflows_for_one_request_only_one_is_served(server):
    wider = BUYER.but(wordings=("Who bought order {n}?", "Whose is {n}?"), start="/")
    rivals = [entry(BUYER.but(start="/orders")), entry(wider).but(support=1), entry(BUYER, "search")]
    same, partly, model_free = examine(server, *rivals).entries
    assert (same.level, partly.workflow.wordings, model_free) == ("candidate", ("Whose is {n}?",), rivals[2])


def test_of_a_model_s_two_drafts_the_one_that_was_less_often_wrong_is_served():
    miss = evidence.TestResult(behaviour="", kind="source", change="as recorded", case="", result="wrong")
    flawed = entry(BUYER.but(start="/")).but(tests=(miss,), support=99)
    assert [each.level for each in without_overlaps([flawed, entry(BUYER)])] == ["candidate", "hint"]
