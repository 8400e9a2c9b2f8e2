"""Learning from a log whose wordings and routes vary, and of which a third failed."""

from datetime import timedelta
from itertools import permutations
from random import Random

import pytest

from tests.induction import workshop
from tests.induction.learning import Learned, record_calls
from tests.induction.workshop import JOBS, PAGE, Workshop
from trodden.core.errors import UsageError
from trodden.core.settings import Settings
from trodden.core.settings.learning import InductionSettings
from trodden.core.workflow import UseTool
from trodden.induction import induce
from trodden.induction.app_model.demands import Demand
from trodden.induction.app_model.rows import Rows
from trodden.induction.calls import drafting
from trodden.induction.calls.tasks import tasks_of
from trodden.induction.drafts import model_of
from trodden.runtime import Tools


@pytest.fixture(scope="module")
def log():
    return workshop.log()


@pytest.fixture(scope="module")
def learned(log):
    return Learned(log)


def drafts(log, **more):
    good, bad = ([each for each in log if (each.reward == 1) == side] for side in (True, False))
    return induce("shop", good, bad, InductionSettings(), **more)


def run(learned, job, shop):
    request, _, writes = job(shop)
    return learned.run(request, Tools(shop.tools), now=shop.now), writes


@pytest.mark.parametrize("job", JOBS)
def test_new_tasks_are_done_on_days_that_no_recording_had(learned, job):
    for seed in range(100, 112):
        shop = Workshop(seed)
        shop.now += timedelta(days=seed % 3 * 2)
        outcome, writes = run(learned, job, shop)
        assert (outcome.status, shop.written) == ("done", writes), outcome.reason


def test_each_job_is_one_workflow_without_the_stray_read_or_a_date(learned):
    assert [len(each.wordings) for each in learned.served] == [2] * len(JOBS)
    for workflow in learned.served:
        steps = workflow.model_dump_json(include={"steps"})
        assert "get_notice" not in steps
        assert "2025" not in steps


def test_a_list_that_is_cut_is_read_to_its_end(learned):
    shop = Workshop(100)
    shop.bookings += [
        {**shop.ahead()[0], "booking_id": f"B9000{day:02}", "start": f"2025-05-{day:02} 10:00:00"}
        for day in range(1, 20)
    ]
    outcome, writes = run(learned, workshop.cancel_all, shop)
    assert len(writes) > 4 * PAGE
    assert (outcome.status, shop.written) == ("done", writes)


def test_nothing_needed_doing_is_a_result_that_says_why(learned):
    shop = Workshop(100)
    shop.loans = [each | {"due": "2026-01-01"} for each in shop.loans]
    outcome, _ = run(learned, workshop.chase_loans, shop)
    assert (outcome.status, shop.written) == ("done", [])
    assert outcome.reason.startswith("Nothing needed doing")
    assert "due" in outcome.reason


def test_a_stated_condition_is_never_dropped_though_every_success_met_it(log):
    met = [each for each in log if each.id.startswith("chase") and each.steps[-1].name == "send_note"]
    shop = Workshop(100)
    shop.loans = [each | {"due": "2026-01-01"} for each in shop.loans]
    assert len(met) > 3
    run(Learned(met), workshop.chase_loans, shop)
    assert shop.written == []


def test_a_level_says_what_it_rests_on(learned):
    for entry in (each for each in learned.entries if each.level == "hint"):
        assert "when induced without that task" in entry.reason
        assert {"source", "held_out"} <= {test.kind for test in entry.tests}


def test_the_order_of_an_untidy_log_does_not_matter(log):
    some = [each for each in log if each.id.startswith("cancel")]
    assert drafts(Random(1).sample(some, len(some))) == drafts(some) != []


def test_a_new_recording_costs_the_searches_of_its_own_procedure_alone(log, monkeypatch):
    known, searched, search = {}, [], drafting.synthesise
    first = drafts(log, known=known)
    monkeypatch.setattr(drafting, "synthesise", lambda own, n: searched.append(own.procedure) or search(own, n))
    assert (drafts(log, known=known), searched) == (first, [])

    more = [*log, workshop.recorded(workshop.chase_loans, 50, failing=0)]
    again = drafts(more, known=known)
    assert {effect for each in searched for effect in each.effect} == {"send_note"}
    assert again == drafts(more)


def test_a_crash_costs_one_procedure_alone(log, monkeypatch):
    errors, search = [], drafting.synthesise
    monkeypatch.setattr(
        drafting, "synthesise", lambda own, n: 1 / 0 if "send_note" in own.procedure.effect else search(own, n)
    )
    assert len(drafts(log, on_error=errors.append)) == len(JOBS) - 1
    assert errors
    assert all("ZeroDivisionError" in each and "chase_loans" in each for each in errors)


@pytest.mark.parametrize(
    ("idiom", "job"), [("free slot", workshop.book_first_free), ("existence", workshop.chase_loans)]
)
def test_without_its_idiom_a_job_stops(log, idiom, job):
    own = [each for each in log if each.id.startswith(job.__name__)]
    outcome, _ = run(Learned(own, Settings(induction=InductionSettings(without=(idiom,)))), job, shop := Workshop(100))
    assert (outcome.status, shop.written) == ("stopped", [])


def test_an_unknown_idiom_is_refused_with_the_known_ones():
    with pytest.raises(UsageError, match=r'"luck", which is no idiom.*free slot'):
        induce("shop", [], [], InductionSettings(without=("luck",)))


def test_what_was_made_changed_and_removed_again_is_no_effect():
    tools = {"create_loan": lambda tool: {"id": "L-77"}, "update_loan": lambda id, days: "Saved."}
    tools |= {"delete_loan": lambda id: "Deleted.", "send_note": lambda text: "Sent."}

    def work(call):
        call("update_loan", id=(loan := call("create_loan", tool="saw")["id"]), days=3)
        call("send_note", text="None left")
        call("delete_loan", id=loan)

    (task,) = tasks_of(model_of([record_calls("Lend me a saw", tools, work)], [], InductionSettings()))
    assert [call.operation.name for call in task.effect] == ["send_note"]


def test_one_value_is_the_answer_whatever_each_statement_called_it():
    def sql(query):
        return [{query.split()[3]: sum(map(ord, query.split("=")[1])) * 1.5}]

    def recorded(number, alias):
        query = f"SELECT SUM(fee) AS {alias} FROM loans WHERE card = 'C-{number}'"
        request = f"How much does the card C-{number} owe?"
        return record_calls(request, {"sql": sql}, lambda call: f"It owes {call('sql', query=query)[0][alias]}.")

    learned = Learned([recorded(1000 + 37 * at, alias) for at, alias in enumerate(["owed", "total"] * 4)])
    outcome = learned.run("How much does the card C-7777 owe?", Tools({"sql": sql}))
    assert outcome.result == sum(map(ord, " 'C-7777'")) * 1.5


def test_a_look_up_is_not_taken_for_a_write_that_lacks_a_value():
    tools = {"get_tool": lambda code: {"code": code, "shelf": f"S{code[-2:]}9"}, "set_fee": lambda code, fee: "Saved."}

    def pair(at):
        code, fee = f"T-{4100 + 13 * at}", 5 + at
        yield record_calls(f"Where is {code}?", tools, lambda call: f"On {call('get_tool', code=code)['shelf']}.")
        yield record_calls(f"Set the fee of {code} to {fee}", tools, lambda call: call("set_fee", code=code, fee=fee))

    learned = Learned([each for at in range(6) for each in pair(at)])
    assert sorted((len(each.wordings), bool(each.writes)) for each in learned.served) == [(1, False), (1, True)]


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ([{"error": "timeout"}], "failed"),
        (["Error: database is locked"], "failed"),
        (None, "no sign"),
        ("", "no sign"),
        ([{"booking_id": "B123456", "holder": "ilse", "start": "2025-06-01 10:00:00"}], "none of its rows has member"),
    ],
)
def test_a_list_that_cannot_be_read_is_not_an_empty_one(learned, result, reason):
    shop = Workshop(100)
    shop.tools["search_bookings"] = lambda **_: result
    outcome, _ = run(learned, workshop.cancel_all, shop)
    assert (outcome.status, shop.written) == ("stopped", [])
    assert reason in outcome.reason


@pytest.mark.parametrize(
    "request_",
    [
        "Cancel all future bookings of everyone",
        "Cancel the next booking of ilse. I changed my mind.",
        "Cancel the next booking of ilse, that would be a mistake",
    ],
)
def test_no_one_in_particular_and_an_order_taken_back_are_stops(learned, request_):
    shop = Workshop(100)
    assert (learned.run(request_, Tools(shop.tools), now=shop.now).status, shop.written) == ("stopped", [])


def test_a_look_that_successes_took_in_two_ways_is_made_once():
    def recorded(seed):
        random, member = Random(seed), workshop.MEMBERS[seed].title()
        loans = [{"id": f"L{random.randrange(10**4, 10**5)}", "state": each} for each in ("open", "closed", "open")]
        tools = {"list_loans": lambda member, state=None: [each for each in loans if state in (None, each["state"])]}
        tools["renew_loan"] = lambda id: "Renewed."

        def work(call):
            for loan in call("list_loans", member=member, **{"state": "open"} if seed % 2 else {}):
                if loan["state"] == "open":
                    call("renew_loan", id=loan["id"])

        return record_calls(f"Renew all of {member}'s open loans", tools, work)

    (workflow,) = Learned([recorded(seed) for seed in range(8)]).served
    assert [step.tool for step in workflow.parts(UseTool)] == ["list_loans", "renew_loan"]
    assert [parameter.name for parameter in workflow.parameters] == ["member"]


def test_an_empty_field_is_no_answer():
    def ask(code, shelf):
        return f"Where is {code}?", {"get_tool": lambda code: {"code": code, "shelf": shelf}}

    def recorded(at):
        request, tools = ask(code := f"T-{4100 + 13 * at}", f"S{at}9")
        return record_calls(request, tools, lambda call: f"On {call('get_tool', code=code)['shelf']}.")

    request, tools = ask("T-9999", None)
    outcome = Learned([recorded(at) for at in range(6)]).run(request, Tools(tools))
    assert (outcome.status, outcome.reason.split(":")[0]) == ("stopped", "There is no answer")


@pytest.mark.parametrize("op", ["like", "phrase", "words", "at_least"])
def test_a_demand_finds_the_rows_that_meet_it_one_by_one(op):
    chance, parts = Random(7), ["Saw", "saw.", "ß", "SS", "band saw", " ", "", "12", "ﬁle", "file", None, 7]
    rows = [{"name": chance.choice(parts), "note": chance.choice(parts)} for _ in range(80)]
    demand, pool = Demand(op, ("name", "note")), Rows(rows)
    for value in (*parts, "saw band", "aw"):
        assert demand.met_in(pool, value) == sum(demand.is_met(row, value) << at for at, row in enumerate(rows))


def test_wordings_with_no_new_word_join_a_well_known_procedure_without_a_search(monkeypatch):
    searched, search, log = [], drafting.synthesise, []
    monkeypatch.setattr(drafting, "synthesise", lambda own, n: searched.append(own) or search(own, n))
    openings = ["Hi, so, now, kindly, well,"] * 40 + [
        " ".join(each) for each in permutations(["Hi,", "so,", "now,", "well,"], 3)
    ]
    for number, opening in enumerate(openings):
        code = f"T-{1000 + 7 * number}"
        tools = {"retire_tool": lambda code: {"retired": code}}
        log.append(
            record_calls(
                f"{opening} retire {code}.", tools, lambda call, code=code: call("retire_tool", code=code) and ""
            )
        )
    [draft] = induce("shop", log, [], InductionSettings())
    assert len(draft.sources) == 64 and len(searched) <= 12  # the first, the last, and one for each task left out
