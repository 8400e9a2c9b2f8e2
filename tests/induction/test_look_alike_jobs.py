"""Jobs that share a tool, a statement or an answer, and must still be told apart."""

from random import Random

import pytest

from tests.induction.learning import Learned, record_calls
from trodden.runtime import Tools

CREW = {"Ilse Brandt": "c-417", "Tomas Rey": "c-582", "Noor Haddad": "c-903", "Kwame Osei": "c-266"}
YARDS = ["Harbour", "Quarry", "Depot"]


def done(learned, request, reads, write):
    made = []
    outcome = learned.run(request, Tools(reads | {write: lambda **given: made.append(given) or {"status": 200}}))
    return made if outcome.status == "done" else outcome.status


def test_the_fields_of_one_update_are_jobs_of_their_own():
    reads = {"find_crew": lambda name: {"id": CREW[name]}}
    tools, numbers, log = reads | {"update_job": lambda **_: {"status": 200}}, iter(range(4100, 9000, 37)), []

    def recorded(wording, **fields):
        job, name = f"J-{next(numbers)}", fields.pop("name", None)

        def work(call):
            call("update_job", job_id=job, **fields, **({"crew": call("find_crew", name=name)["id"]} if name else {}))

        return record_calls(wording.format(job=job, name=name), tools, work)

    log += [recorded("Give {job} to {name}", name=name) for name in CREW]
    log += [recorded(wording, state="shut") for wording in ("Wrap up {job}", "{job} is over, wrap it up") * 2]
    log += [recorded(wording, rush=True) for wording in ("Hurry {job} along", "Please hurry {job}") * 2]
    learned = Learned(log)
    assert done(learned, "Wrap up J-17", reads, "update_job") == [{"job_id": "J-17", "state": "shut"}]
    assert done(learned, "Hurry J-17 along", reads, "update_job") == [{"job_id": "J-17", "rush": True}]
    assert done(learned, "Give J-17 to Tomas Rey", reads, "update_job") == [{"job_id": "J-17", "crew": "c-582"}]
    assert {each.name for each in learned.served} >= {"update-job-crew", "update-job-state-shut"}


def test_a_job_is_not_merged_with_half_of_it():
    random, log = Random(1), []
    for number in range(10):
        here, there, count = *random.sample(YARDS, 2), random.randint(2, 40)
        changes = [(f"- {count}", here), (f"+ {count}", there)][number % 2 :]

        def work(call, changes=changes):
            for change, yard in changes:
                call("sql", query=f"UPDATE piles SET tons = tons {change} WHERE yard = '{yard}'")

        request = f"Add {count} tons to {there}" if number % 2 else f"Move {count} tons from {here} to {there}"
        log.append(record_calls(request, {"sql": lambda query: {"status": 200}}, work))
    learned = Learned(log)
    assert len(done(learned, "Move 7 tons from Depot to Quarry", {}, "sql")) == 2
    assert done(learned, "Move 7 tons to Quarry", {}, "sql") == "stopped"
    assert done(learned, "Add -7 tons to Quarry", {}, "sql") == "stopped"


@pytest.fixture(scope="module")
def faults():
    def listed(crane):
        random = Random(crane)
        levels = ["minor", "grave", "minor", random.choice(["minor", "grave"])]
        return [{"id": f"f-{random.randrange(10**4, 10**5)}", "level": level} for level in levels]

    def clearing(crane, wording):
        def work(call):
            for each in call("http", method="GET", path=f"/cranes/{crane}/faults")["body"]:
                if each["level"] == "minor":
                    call("http", method="POST", path=f"/faults/{each['id']}/clear")

        return record_calls(wording.format(crane), {"http": http}, work)

    def http(method, path):
        return {"status": 200, "body": listed(path.split("/")[2]) if method == "GET" else {"cleared": True}}

    wordings = ["Clear all minor faults of {}", "{} is fine, clear its minor-level faults"]
    learned = Learned([clearing(f"K-{301 + 7 * number}", wordings[number % 2]) for number in range(8)])

    def run(request):
        outcome = learned.run(request, Tools({"http": http}))
        return [each["arguments"]["path"] for each in outcome.actions if each["writes"]]

    return run, [f"/faults/{each['id']}/clear" for each in listed("K-9") if each["level"] == "minor"]


def test_a_path_beside_a_method_is_a_url(faults):
    run, wanted = faults
    assert run("Please clear the minor faults of K-9") == wanted


@pytest.mark.parametrize(
    "request_",
    [
        "Clear all faults of K-9",
        "Clear a minor fault of K-9",
        "Clear one of the minor faults of K-9",
        "Clear all minor faults of K-9, should I?",
        "Clear all minor faults of K-9, I'll confirm first",
    ],
)
def test_a_loop_runs_only_for_all_of_the_records_that_it_takes(faults, request_):
    assert faults[0](request_) == []


@pytest.mark.parametrize(("second", "ending"), [(12, ("done", 12)), (13, ("stopped", None))])
def test_two_ways_to_answer_one_question_must_agree(second, ending):
    def counted(tool, wording, number):
        tools = {tool: lambda pier: {"count": number + 20}}
        work = lambda call: f"There are {call(tool, pier=f'P-{number}')['count']}."  # noqa: E731
        return record_calls(wording.format(f"P-{number}"), tools, work)

    log = [counted("count_boats", "How many boats lie at {}?", number) for number in range(101, 105)]
    log += [counted("survey_pier", "At {}, how many boats lie?", number) for number in range(201, 205)]
    tools = {"count_boats": lambda pier: {"count": 12}, "survey_pier": lambda pier: {"count": second}}
    outcome = Learned(log).run("Tell me how many boats lie at P-7", Tools(tools))
    assert (outcome.status, outcome.result) == ending
