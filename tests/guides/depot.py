"""Untidy logs of a depot's agents. Which van a job gets is a judgement, so no program explains it."""

import json
from random import Random

from trodden import Memory
from trodden.core.settings import Settings
from trodden.induction import guides
from trodden.publishing.composing import compose
from trodden.readers import read_path

DRIVERS = ["ngozi", "tavita", "ysolde", "brannoch", "oyelaran", "quirin"]
ASSIGN = ["Give job {job} a van, with {driver} driving.", "can you find a van for job {job}? {driver} will drive it"]
NO_VAN = "Van not found."


def recording(name, request, calls, reward=1, **more):
    """A call is its tool, arguments and result; a pair is what the agent said, and the user's reply."""
    messages = [{"role": "user", "content": request}]
    for index, each in enumerate(calls):
        if len(each) == 2:
            messages += [{"role": "assistant", "content": each[0]}, {"role": "user", "content": each[1]}]
            continue
        function = {"name": each[0], "arguments": json.dumps(each[1])}
        messages.append({"role": "assistant", "tool_calls": [{"id": f"c{index}", "function": function}]})
        content = each[2] if isinstance(each[2], str) else json.dumps(each[2])
        messages.append({"role": "tool", "tool_call_id": f"c{index}", "content": content})
    head = {"id": name, "app": "depot", "time": "2025-03-04T09:00:00Z"} | ({} if reward is None else {"reward": reward})
    return head | more | {"messages": [*messages, {"role": "assistant", "content": "Done."}]}


def assigning(number, slip="", reward=1):
    """One that slips guesses the van, and then mends that or gives up."""
    random = Random(number)
    job, driver = f"J-{random.randrange(10**4, 10**5)}", random.choice(DRIVERS)
    vans = [{"van_id": f"V-{random.randrange(1000, 9999)}"} for _ in range(random.choice([1, 2, 4, 4, 4]))]
    given = {"job": job, "driver": f"{driver}@depot.test", "shift": random.choice(["early", "late"])}
    calls = [("list_drivers", {"day": "2025-03-05"}, [{"email": f"{name}@depot.test"} for name in DRIVERS])]
    calls += [("get_weather", {}, {"sky": "clear"})] * (random.random() < 0.15)
    calls += [("assign_van", given | {"van_id": f"V-{number}00"}, NO_VAN)] * bool(slip)
    if slip != "gives up":
        calls += [("list_vans", {"near": job}, vans), ("assign_van", given | random.choice(vans), "Van assigned.")]
    request = random.choice(ASSIGN).format(job=job, driver=driver)
    return recording(f"assign-{number}", request, calls, 0 if slip == "gives up" and reward else reward)


def assignments(reward=1):
    return [assigning(n, ["", "", "mends", "gives up"][n % 4], reward) for n in range(80)]


def cancelling(number):
    job = f"J-{Random(number).randrange(10**4, 10**5)}"
    calls = [
        ("Which job is it?", f"It is {job}. Please cancel that job."),
        ("get_job", {"job": job}, {"job": job, "state": "planned"}),
        (f"Shall I cancel {job}?", "Yes."),
        ("cancel_job", {"job": job}, "Job cancelled."),
    ]
    return recording(f"cancel-{number}", "Hello, my plans have changed.", calls, task_id=f"cancel-{number}")


def querying(number):
    """One tool does everything. A third of the runs first get a column wrong."""
    random = Random(number)
    job = f"J-{random.randrange(10**4, 10**5)}"
    schema = ("run_sql", {"sql": "SELECT sql FROM sqlite_master"}, [{"sql": "CREATE TABLE jobs (ref TEXT, miles INT)"}])
    if number % 2:
        closing = {"sql": f"UPDATE jobs SET state = 'closed' WHERE ref = '{job}'"}
        return recording(f"sql-{number}", f"Close the job {job}.", [schema, ("run_sql", closing, {"rows_affected": 1})])
    wrong = ("run_sql", {"sql": f"SELECT miles FROM jobs WHERE id = '{job}'"}, "Error: no such column: id")
    right = ("run_sql", {"sql": f"SELECT miles FROM jobs WHERE ref = '{job}'"}, [{"miles": random.randrange(99)}])
    return recording(f"sql-{number}", f"How long is the trip of {job}?", [schema, *[wrong] * (number % 3 == 0), right])


def read(folder, rows):
    (path := folder / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return list(read_path(path))


def drafts_of(recordings):
    good, bad = ([each for each in recordings if bool(each.reward) == side] for side in (True, False))
    return guides.induce("depot", good, bad, Settings().induction)


def examined(drafts, recordings):
    failed = [each.ids.key for each in recordings if not each.reward]
    entries = guides.examine(drafts, {each.ids.key: each for each in recordings}, failed, Settings().induction)
    return compose(entries, (), (), Settings().publish, ())


def learned(folder, rows):
    recordings = read(folder, rows)
    return Memory(examined(drafts_of(recordings), recordings))
