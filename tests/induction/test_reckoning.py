"""Chains of records, sums, exceptions, loops in loops, and waiting."""

import asyncio

import pytest

from tests.induction import office as jobs
from tests.induction.learning import Learned, record_calls
from tests.induction.office import Office
from trodden.core import query as q
from trodden.induction.demonstration import Demonstration
from trodden.induction.replay import replay
from trodden.runtime import Tools, attempt, drive_async


def recorded(job, seed):
    instruction, work = job(office := Office(seed))
    return record_calls(instruction, office.tools, lambda call: (work(call) or [None])[0])


def learn(*some):
    return Learned([recorded(job, seed) for job in some for seed in range(14)])


@pytest.mark.parametrize(
    "job",
    [
        *(jobs.manager, jobs.is_away, jobs.total_paid, jobs.all_but_rejected, jobs.open_claims_of_a_team),
        *(jobs.invite_or_hire, jobs.receive, jobs.reorder, jobs.export),
    ],
)
def test_the_job_is_done_in_new_offices(job):
    learned = learn(job)
    for seed in range(100, 108):
        by_hand, office = Office(seed), Office(seed)
        done = job(by_hand)[1](lambda tool, /, own=by_hand, **arguments: own.tools[tool](**arguments))
        outcome = learned.run(job(office)[0], Tools(office.tools))
        assert (outcome.status, office.written) == ("done", by_hand.written), outcome.reason
        assert not done or outcome.result == done[1]


def test_a_scratch_pad_and_a_read_made_twice_do_not_disturb_a_loop():
    def fussy(seed):
        instruction, work = jobs.open_claims_of_a_team(office := Office(seed))

        def fussily(call):
            def twice(tool, /, **arguments):
                call("think", thought=f"Now {office.code('T')}")
                return [call(tool, **arguments) for _ in range(1 + (tool == "list_claims"))][0]

            work(twice)

        return record_calls(instruction, office.tools | {"think": lambda thought: ""}, fussily)

    [plain], [disturbed] = learn(jobs.open_claims_of_a_team).served, Learned(list(map(fussy, range(14)))).served
    assert disturbed.steps == plain.steps


def test_an_answer_that_nothing_explains_is_not_served_with_a_shared_part():
    learned, office = learn(jobs.average_claim, jobs.total_paid, jobs.all_but_rejected), Office(100)
    assert len(learned.served) == 3
    assert learned.run(jobs.average_claim(office)[0], Tools(office.tools)).status == "stopped"


def test_a_deed_may_be_asked_for_as_a_question():
    def politely(office):
        instruction, work = jobs.receive(office)
        return f"Is it possible to note this: {instruction[:-1]}?", work

    office = Office(100)
    assert learn(politely).run(politely(office)[0], Tools(office.tools)).status == "done"


def test_a_tie_that_no_recording_had_stops_the_run():
    instruction, _ = jobs.reorder(office := Office(100))
    office.part["stock"] = office.part["minimum"]
    assert (learn(jobs.reorder).run(instruction, Tools(office.tools)).status, office.written) == ("stopped", [])


def test_naming_the_subject_is_no_answer():
    [workflow], recording = learn(jobs.manager).served, recorded(jobs.manager, 100)
    demonstration = Demonstration.of(recording).given({"name": Office(100).person["name"]})
    echo = workflow.but(returns=q.Variable(name="name"))
    assert [replay(each, demonstration, frozenset()).result for each in (workflow, echo)] == ["right", "wrong"]


def test_an_async_run_lets_others_work_while_it_waits():
    learned, office = learn(jobs.export), Office(100)
    office.polls = 10**6

    async def both():
        asyncio.get_running_loop().call_soon(setattr, office, "polls", 0)
        return await drive_async(attempt(jobs.export(office)[0], learned.served, Tools(office.tools), {}))

    assert asyncio.run(both()).result == office.file
