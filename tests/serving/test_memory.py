import asyncio
import subprocess
import sys

import pytest

import trodden
from tests.serving.made import BORROWER, FIND_BOOK, GREET, GUEST_BOOK, LIBRARY, RENEW, Desk, entry, simple
from trodden import Browser, Memory, Tools, TroddenError
from trodden.runtime.chromium import launch
from trodden.storage import Store

RENEWAL = "Renew the loan of B-7 for 3 weeks."


def test_opening_a_memory_imports_nothing_heavy(store):
    script = f"""
import sys, trodden
assert "pydantic" not in sys.modules
assert trodden.Memory.open({store.location!r}).search("Who has borrowed B-7?")
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"prefect", "boto3", "playwright", "openai", "mcp", "jinja2", "trodden.induction"} & set(loaded)


def test_every_public_name_resolves():
    assert [getattr(trodden, name).__name__ for name in trodden.__all__] == trodden.__all__
    assert not hasattr(trodden, "Registry")


def test_runs_an_instruction_through_a_called_workflow(location):
    Store.open(location).publish(LIBRARY)
    outcome = Memory.open(location).run("Who has borrowed Ж-12?", Tools(Desk().tools))
    assert (outcome.status, outcome.result, outcome.workflow) == ("done", "reader of Ж-12", "find-borrower")


def test_a_missing_store_is_named_and_not_created(tmp_path):
    with pytest.raises(TroddenError, match="no memory at .*nowhere"):
        Memory.open(tmp_path / "nowhere")
    assert not list(tmp_path.iterdir())


def test_a_former_name_still_resolves():
    memory = Memory(
        [entry(FIND_BOOK), entry(BORROWER, aliases=("who-has-it",)), entry(simple("who-has-it"), "revoked")]
    )
    assert memory.call("who-has-it", {"code": "B-7"}, Tools(Desk().tools)).result == "reader of B-7"


def test_a_hint_runs_only_when_asked_for():
    memory, desk = Memory([entry(FIND_BOOK), entry(RENEW, "hint")]), Desk()
    world, arguments = Tools(desk.tools), {"code": "B-7", "weeks": 3}
    for outcome in (memory.run(RENEWAL, world), memory.call("renew-loan", arguments, world)):
        assert outcome.status == "stopped" and 'min_level="hint"' in outcome.reason
    assert not desk.writes
    assert memory.run(RENEWAL, world, min_level="hint").result == 3


@pytest.mark.parametrize("level", ["candidate", "revoked"])
def test_what_is_not_served_is_never_found_or_run(level):
    memory, desk = Memory([entry(FIND_BOOK, "hint"), entry(RENEW, level, reason="it failed twice")]), Desk()
    assert not memory.search(RENEWAL)
    assert "it failed twice" in memory.run(RENEWAL, Tools(desk.tools), min_level="hint").reason
    assert memory.call("renew-loan", {"code": "B-7", "weeks": 3}, Tools(desk.tools), "hint").status == "stopped"
    with pytest.raises(TroddenError, match="no other level"):
        memory.run(RENEWAL, Tools(desk.tools), min_level=level)
    assert not desk.writes


def test_a_served_workflow_does_not_stand_in_for_a_barred_one():
    served = simple("close-ticket", "Close the ticket {id}.", "Please close ticket {id}.")
    barred = simple("find-and-close", "Find ticket {id} and close it.")
    tools = Tools({"close_ticket": lambda id: id})
    assert Memory([entry(served)]).run("Find ticket T-4 and close it.", tools).status == "done"
    assert not Memory([entry(served), entry(barred, "revoked")]).run("Find ticket T-4 and close it.", tools).actions


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda tools: Memory([]).run("Do it.", tools), "serves no workflow"),
        (lambda tools: Memory([entry(RENEW, "hint")]).run("Do it.", tools), "only hints"),
        (lambda tools: Memory(LIBRARY).run(RENEWAL, tools, app="libary"), 'Did you mean "library"'),
        (lambda tools: Memory(LIBRARY).call("renew-lone", {}, tools), 'Did you mean "renew-loan"'),
        (lambda tools: Memory(LIBRARY).call("renew-loan", {"code": "B-7"}, tools), "weeks"),
    ],
)
def test_stops_and_says_why(attempt, reason):
    outcome = attempt(Tools(Desk().tools))
    assert (outcome.status, outcome.actions, outcome.result) == ("stopped", [], None)
    assert reason in outcome.reason


def test_bare_tools_are_refused_with_the_remedy():
    with pytest.raises(TroddenError, match=r"Tools\("):
        Memory(LIBRARY).run(RENEWAL, Desk().tools)


def test_a_large_memory_is_narrowed_by_search():
    others = [
        entry(simple(f"count-{n}", f"Count the stock of shelf {n} in {{room}}.", app=f"app {n}")) for n in range(300)
    ]
    assert Memory(others + [each.but(support=1) for each in LIBRARY]).run(RENEWAL, Tools(Desk().tools)).result == 3


def test_refresh_drops_what_was_revoked(store):
    memory, frozen = Memory.open(store.location), Memory.open(store.location, snapshot=1)
    store.publish(LIBRARY)
    assert not memory.refresh() and memory.snapshot == 2
    store.publish([entry(FIND_BOOK), entry(RENEW, "revoked")])
    assert memory.search(RENEWAL)
    assert memory.refresh() and memory.snapshot == 3
    assert not memory.search(RENEWAL) and "revoked" in memory.run(RENEWAL, Tools(Desk().tools)).reason
    assert not frozen.refresh() and frozen.search(RENEWAL).snapshot == 1


def test_confirm_is_asked_about_writes_alone_and_can_refuse():
    desk, asked = Desk(), []
    outcome = Memory(LIBRARY).run(RENEWAL, Tools(desk.tools), confirm=lambda action: asked.append(action))
    assert [(action.name, action.arguments) for action in asked] == [("renew", {"loan": "loan of B-7", "weeks": 3})]
    assert outcome.status == "stopped" and not desk.writes


def test_a_run_resumes_with_each_answer():
    desk = Desk()
    judging = Memory(LIBRARY).run("Waive the fine on B-7.", Tools(desk.tools))
    assert (judging.status, judging.question.kind) == ("stopped", "open")
    asking = judging.resume("yes")
    assert asking.question.kind == "ask" and not desk.writes
    assert asking.resume("illness").status == "done"
    assert desk.writes == [("loan of B-7", "illness")]


def test_async_tools_confirm_and_resume():
    desk = Desk()

    def slow(function):
        async def call(*args, **kwargs):
            await asyncio.sleep(0)
            return function(*args, **kwargs)

        return call

    async def work():
        memory, tools = Memory(LIBRARY), Tools({name: slow(tool) for name, tool in desk.tools.items()})
        refused, allowed = await asyncio.gather(
            memory.run_async(RENEWAL, tools, confirm=slow(lambda action: False)),
            memory.call_async("renew-loan", {"code": "C-1", "weeks": 2}, tools, confirm=slow(lambda action: True)),
        )
        waived = await (
            await (await memory.run_async("Waive the fine on D-2.", tools)).resume_async(True)
        ).resume_async("x")
        return refused.status, allowed.status, waived.status

    assert asyncio.run(work()) == ("stopped", "done", "done")
    assert desk.writes == [("loan of C-1", 2), ("loan of D-2", "x")]


def test_an_async_page():
    from playwright.async_api import async_playwright

    async def work():
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            await page.set_content(GUEST_BOOK)
            return await Memory([entry(GREET)]).run_async("Sign the guest book as Noor.", Browser(page))

    assert asyncio.run(work()).result == "Welcome, Noor"


def test_reports_reach_the_store(store):
    memory = Memory.open(store.location)
    memory.report("renew-loan", "wrong")
    with pytest.raises(TroddenError, match='"right", "stopped" or "wrong"'):
        memory.report("renew-loan", "bad")
    assert [(each.behaviour, each.status) for each in store.outcomes()] == [(RENEW.behaviour, "wrong")]
