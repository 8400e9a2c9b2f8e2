"""A model's prose through the whole pipeline, beside what is learned without it. The replies are scripted."""

import pytest

from tests.flows.shop import drive, settings, some, write
from tests.guides import depot
from tests.llm.scripted import call, text_of
from tests.llm.test_drafts import sketch, step
from trodden import Memory
from trodden.storage import Store

REQUEST = "Give job J-1 a van, with zed driving."
ADVICE = "Take the van that is nearest to the job, and never guess its id"


def direct():
    """Some failures, and successes that need no second try."""
    return [depot.assigning(n, "gives up" * (n % 6 == 5)) for n in range(24)]


def replying(inducer):
    def reply(request):
        """Some recordings look at the weather, so the numbers of the steps are read from the prompt."""
        if inducer == "studying" and "<recording 1 actions>" not in text_of(request):
            return call("open_actions", recording=1)
        shown = text_of(request).partition("<recording 1")[2].partition("<recording 2")[0]
        vans = 2 + ("get_weather" in shown)
        written = sketch(
            depot.ASSIGN,
            step("prose", "Find the address of {driver}", step=1),
            step("prose", ADVICE, step=vans),
            step("prose", "Give it to the job", step=vans + 1),
        )
        return {"workflows": [written]} if inducer == "one-pass" else call("submit", **written)

    return reply


@pytest.mark.parametrize("inducer", ["one-pass", "studying"])
def test_prose_is_served_beside_the_counted_guide_and_goes_with_its_evidence(server, tmp_path, inducer):
    server.rule, store = replying(inducer), tmp_path / "store"
    model = server.settings(inducers=(inducer,), studies=1).model_dump()
    assert not drive(store, write(tmp_path / "log.jsonl", direct()), using=settings(model=model))["errors"]
    memory = Memory.open(store)
    for request in (REQUEST, "Please find a van for job J-7, zed will drive"):
        prompt = memory.prompt(request)
        assert prompt.count(ADVICE) == prompt.count("A model wrote") == 1 and "van_id from list_vans" in prompt
    assert memory.prompt("Dim the kitchen lights") == ""

    drive(store, using=settings(at_least=2, model=model), kind="backfill", force=True)
    assert Memory.open(store).prompt(REQUEST) == ""


def test_prose_is_left_out_where_a_program_does_the_whole_job(server, tmp_path):
    words = sketch(["Reorder item {item} now."], step("prose", "Reorder it at once", step=1))
    server.will({"workflows": [words]})
    model = server.settings(inducers=("one-pass",), studies=1).model_dump()
    drive(store := tmp_path / "store", write(tmp_path / "log.jsonl", some("restock")), using=settings(model=model))
    assert [entry.level for entry in Store.open(store).entries() if entry.origin == "one-pass"] == ["guide"]
    prompt = Memory.open(store).prompt("Reorder item K-123456 now.")
    assert prompt.workflows and "at once" not in prompt
