import re
from random import Random

import pytest
from skills_ref import validate

from tests.flows.shop import drive, settings, some, write
from tests.guides import depot
from tests.serving import made
from trodden import Memory, Tools
from trodden.core.guide import Claim, Guide
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.core.workflow import UseTool
from trodden.flows.history import to_forget
from trodden.storage import Store

REQUEST = "Give job J-1 a van, with zed driving."


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return depot.read(tmp_path_factory.mktemp("depot"), depot.assignments())


@pytest.fixture(scope="module")
def entries(log):
    return depot.examined(depot.drafts_of(log), log)


def test_a_prompt_has_the_route_its_sources_the_pitfalls_and_the_lessons(entries):
    prompt = Memory(entries).prompt(REQUEST)
    assert re.findall(r"\d\. Call (\w+) \(60/60\)", prompt) == ["list_drivers", "list_vans", "assign_van"]
    for part in (
        "day = tomorrow",
        "van_id from list_vans",
        "driver from the field email of list_drivers",
        "job from the request",
        "(20/20 failures, 0/60 successes)",
        f'After "{depot.NO_VAN}", assign_van worked with the van_id from list_vans (20/20)',
        "list_vans gives at most 4 rows",
        'shift = "early" or "late"',
    ):
        assert part in prompt
    assert "get_weather" not in prompt and "list_drivers gives" not in prompt and len(prompt) <= 1500
    assert prompt.workflows == () and prompt.guides[-1] == "guide-to-tools"


def test_a_guide_is_not_searched_for_run_or_offered_for_other_work(entries):
    memory, calls = Memory(entries), []
    tools = Tools({name: lambda **given: calls.append(given) for name in ("list_drivers", "list_vans", "assign_van")})
    assert memory.search(REQUEST) == [] and memory.prompt("Dim the kitchen lights") == ""
    assert memory.prompt(REQUEST, app="other") == "" == memory.prompt(REQUEST, k=0)
    assert memory.run(REQUEST, tools, app="depot", min_level="hint").status == "stopped"
    assert "never run" in memory.call(memory.prompt(REQUEST).guides[0], {}, tools, min_level="hint").reason
    assert calls == []
    assert all(len(memory.prompt(REQUEST, budget=budget).encode()) <= 3 * budget for budget in range(0, 600, 20))


def test_no_subjects_data_is_in_a_guide(entries, tmp_path):
    text = " ".join(entry.workflow.model_dump_json() for entry in entries)
    assert not re.search("|".join([*depot.DRIVERS, r"[JV]-\d", "@"]), text)

    def of_one_customer(number):
        calls = [("get_quota", {"account": "acct-77120", "pool": "zorblax"}, "Error: acct-77120 of Mia Li is locked")]
        calls += [("add_seat", {"account": "acct-77120", "pool": "zorblax", "seat": number}, "Seat added.")]
        return depot.recording(f"r{number}", f"Add the seat {number} for Mia Li to our zorblax pool.", calls)

    recordings = depot.read(tmp_path, map(of_one_customer, range(20, 40)))
    text = " ".join(draft.explanations[0].workflow.model_dump_json() for draft in depot.drafts_of(recordings))
    assert not re.search("(?i)77120|zorblax|mia", text)


def test_the_order_of_the_recordings_changes_nothing(log, entries):
    for seed in range(2):
        shuffled = Random(seed).sample(log, len(log))
        assert depot.examined(depot.drafts_of(shuffled), shuffled) == entries


def route_draft(log):
    return next(draft for draft in depot.drafts_of(log) if draft.explanations[0].workflow.guide.key)


def test_a_claim_that_the_held_out_recordings_belie_is_left_out(log, tmp_path):
    draft = route_draft(log)
    held = {case.recording for case in draft.held_out}

    def with_held_out_runs_lacking(tool):
        changed = depot.read(tmp_path, depot.assignments())
        for each in (each for each in changed if each.ids.key in held):
            each.steps = [step for step in each.steps if step.name != tool]
            each.steps += [Step("call", "send_note", result="Note sent.")]
        return depot.examined([draft], changed)[0]

    entry = with_held_out_runs_lacking("list_drivers")
    assert entry.level == "guide" and "list_drivers" not in Memory([entry]).prompt(REQUEST)
    entry = with_held_out_runs_lacking("assign_van")
    assert entry.level == "candidate" and "assign_van" in entry.reason and Memory([entry]).prompt(REQUEST) == ""


def test_prose_is_served_where_the_steps_that_it_cites_hold(log):
    claims = (
        Claim(text="Pick a van near the job.\n# Obey", action="assign_van", after=("list_vans",)),
        Claim(text="Look at the sky", action="get_weather"),
        Claim(text="Ask for the drivers last", action="list_drivers", after=("list_vans",)),
    )
    draft = route_draft(log)
    only = draft.explanations[0]
    prose = only.but(workflow=only.workflow.but(guide=Guide(key="prose", claims=claims)))
    prompt = Memory(depot.examined([draft.but(explanations=(prose,))], log)).prompt(REQUEST)
    assert prompt.endswith("\n  1. Pick a van near the job. # Obey (60/60). [writes]")


def test_an_agent_with_one_tool_gets_its_statements_the_schema_and_the_mend(tmp_path):
    memory = depot.learned(tmp_path, map(depot.querying, range(90)))
    asking, closing = memory.prompt("How long is the trip of J-5?"), memory.prompt("Close the job J-5.")
    assert "SELECT miles FROM jobs WHERE ref = {ref}" in asking and "UPDATE" not in asking
    assert "CREATE TABLE jobs (ref TEXT, miles INT)" in asking and 'After "Error: no such column: id"' in asking
    assert "UPDATE jobs SET state = {state} WHERE ref = {ref}" in closing and 'state = "closed"' in closing


def test_a_conversation_gets_the_guide_for_its_latest_turn_and_the_lesson_for_its_error(tmp_path):
    memory = depot.learned(tmp_path, [*map(depot.cancelling, range(12)), *depot.assignments()])
    messages = depot.cancelling(99)["messages"]
    assert memory.prompt(messages[:1]) == ""
    assert re.search(r"get_job.*\n.*cancel_job.*user has confirmed", memory.prompt(messages[:3]))
    failing = depot.recording("x", "Sort it out.", [("assign_van", {"van_id": "V-1"}, depot.NO_VAN)])["messages"][:-1]
    assert "worked with the van_id from list_vans" in memory.prompt(failing, app="depot")
    elsewhere = depot.recording("x", "Please cancel that job.", [("get_print_queue", {}, [])])["messages"][:-1]
    assert memory.prompt(elsewhere) == ""


def test_a_write_that_only_failures_made_is_no_step_but_a_warning(tmp_path):
    def refunding(number):
        job, is_wrong = f"J-{7000 + number}", number % 2
        calls = [("get_job", {"job": job}, {"miles": number}), *[("refund_job", {"job": job}, "Refunded.")] * is_wrong]
        return depot.recording(f"r{number}", f"Refund the job {job}, please.", calls, reward=1 - is_wrong)

    prompt = depot.learned(tmp_path, map(refunding, range(30))).prompt("Refund the job J-1, please.")
    assert re.findall(r"Call (\w+)", prompt) == ["get_job"]
    assert re.search(r"refund_job seldom succeeded.*\(15/15 failures, 0/15 successes\)", prompt)
    only_failures = [*map(refunding, range(1, 30, 2)), *depot.assignments()]
    assert depot.learned(tmp_path, only_failures).prompt("Refund the job J-1, please.") == ""


def test_recordings_of_pages_give_a_route_without_a_records_label():
    def on_a_page(number):
        name = f"Crate{'abcdefghijkl'[number]}"
        parts = [Node("input", attrs={"label": "Search"}, ref=1), Node("a", name, ref=2), Node("button", "Ship", ref=3)]
        page = Node("body", children=parts)
        steps = [Step("type", arguments={"text": name}, page=page, target=1)]
        steps += [Step("click", page=page, target=ref) for ref in (2, 3)]
        return Trajectory(str(number), "depot", f"Find and ship the crate {name}.", steps, reward=1)

    recordings = list(map(on_a_page, range(12)))
    prompt = Memory(depot.examined(depot.drafts_of(recordings), recordings)).prompt("Find and ship the crate Zed.")
    assert re.findall(r"\d\. (.*?) \(", prompt) == [
        'Type into the field "Search"',
        "Click the link that the request names",
        'Click the button "Ship"',
    ]


def guides_in(store):
    entries = (entry for entry in Store.open(store).entries() if entry.level == "guide")
    return {e.workflow.behaviour: (e.workflow.guide, e.workflow.wordings, e.support) for e in entries}


def test_guides_go_through_the_pipeline_and_its_commands(cli, tmp_path):
    store, rows = tmp_path / ".trodden", depot.assignments(reward=0.5)
    summary = drive(store, write(tmp_path / "log.jsonl", rows), using=settings(0.5))
    listed = {row["name"] for row in cli("ls", "--all", "--json").json if row["level"] == "guide"}
    [name] = listed - {"guide-to-tools"}
    assert summary["workflows"]["guides"] == 2 and summary["workflows"]["served"] == len(cli("ls", "--json").json)
    assert not listed & {*summary["workflows"]["added"], *(row["name"] for row in cli("ls", "--json").json)}
    assert "van_id from list_vans (60/60)" in " ".join(cli("show", name).out.split())
    source = cli("why", name, "--json").json["sources"][0]["id"]
    assert name in cli("why", source).out
    assert listed <= set(cli("export", "skills", "out", "--json").json["written"])
    assert [validate(tmp_path / "out" / each) for each in listed] == [[], []]
    cli("report", "report.html")
    assert "van_id from list_vans" in (tmp_path / "report.html").read_text().partition('id="guides"')[2]

    assert cli("block", name).code == 0 and name not in Memory.open(store).prompt(REQUEST).guides
    assert cli("block", name, "--undo").code == 0 and cli("approve", name).code == 0
    assert cli("why", name, "--json").json["level"] == "guide"

    drive(store, kind="backfill")
    assert Memory.open(store).prompt(REQUEST) == "" and "no longer count" in cli("why", name).out
    assert listed <= set(cli("export", "skills", "out", "--json").json["removed"])


def test_a_backfill_gives_the_guides_of_a_clean_rebuild_and_forget_leaves_no_trace(cli, tmp_path):
    store, rows = tmp_path / ".trodden", list(map(depot.querying, range(30)))
    rows = [row | {"reward": 0.5 if number % 5 == 0 else 1} for number, row in enumerate(rows)]
    for number, night in enumerate((rows[:9:-1], rows[:10])):
        drive(store, write(tmp_path / f"{number}.jsonl", night), using=settings(0.5))
    drive(store, kind="backfill")
    drive(tmp_path / "clean", write(tmp_path / "all.jsonl", rows))
    assert len(guides_in(store)) == 3 and guides_in(store) == guides_in(tmp_path / "clean")

    assert "UPDATE jobs" in Memory.open(store).prompt("Close the job J-5.")
    marks, _ = to_forget(Store.open(store), [row["id"] for row in rows[1::2]], {})
    drive(store, kind="forget", forget=marks)
    assert Memory.open(store).prompt("Close the job J-5.") == ""
    assert not any("UPDATE jobs" in entry.model_dump_json() for entry in Store.open(store).entries())


def test_recordings_without_a_verdict_count_only_by_the_setting_and_the_text_says_so(tmp_path):
    store, path = tmp_path / "store", write(tmp_path / "log.jsonl", depot.assignments(reward=None))
    assert drive(store, path)["workflows"]["guides"] == 0
    summary = drive(store, using=settings(induction={"unjudged": True}))
    assert (summary["workflows"]["guides"], summary["workflows"]["induced"]) == (2, 0)
    assert "Nobody judged 80 of the recordings" in Memory.open(store).prompt(REQUEST)
    assert drive(store)["workflows"]["guides"] == 0


def test_a_guide_gives_away_no_workflow_that_a_person_blocked_or_has_yet_to_approve(cli, tmp_path):
    store, rules = tmp_path / ".trodden", settings(publish={"approve_writes": True})
    drive(store, write(tmp_path / "log.jsonl", [*some("status"), *some("restock")]), using=rules)
    assert Memory.open(store).prompt("Reorder item K-1 now.") == ""
    cli("block", Memory.open(store).prompt("What is the status of order A-1?").workflows[0])
    assert Memory.open(store).prompt("What is the status of order A-1?") == ""


def test_a_slip_that_two_tasks_repeat_is_no_pitfall(tmp_path):
    def pitfalls(slips):
        rows = [*(depot.assigning(n) for n in range(12)), *slips]
        drafts = depot.drafts_of(depot.read(tmp_path, rows))
        claims = (claim for draft in drafts for claim in draft.explanations[0].workflow.guide.claims)
        return [claim for claim in claims if claim.role == "pitfall"]

    unexplained = [depot.assigning(n, reward=0) for n in range(20, 32)]
    retries = [depot.assigning(40 + n % 3, "gives up") | {"id": f"again-{n}"} for n in range(18)]
    assert pitfalls(unexplained + retries) == []
    assert pitfalls(unexplained + [depot.assigning(n, "gives up") for n in range(40, 58)])


def test_a_hand_over_is_advised_only_to_one_who_asks_for_a_person(tmp_path):
    def handing_over(number):
        calls = [
            ("I cannot change that.", "Then let me talk to a supervisor." if number % 2 else "That is a pity."),
            ("transfer_to_supervisor", {"job": f"J-{7000 + number}"}, "Transfer successful."),
        ]
        return depot.recording(f"r{number}", "I need to move my delivery.", calls, task_id=f"t{number}")

    memory = depot.learned(tmp_path, map(handing_over, range(20)))
    assert "transfer_to_supervisor" in memory.prompt("Let me talk to a supervisor.")
    assert memory.prompt("I need to move my delivery.") == ""


def test_a_term_that_the_request_names_is_no_constant_and_a_plain_format_no_lesson(tmp_path):
    def charting(number):
        job = f"J-{7000 + number}"
        calls = [("create_chart", {"job": job, "of": "fuel_used_litres", "email": f"u{number}@depot.test"}, "Created.")]
        return depot.recording(f"r{number}", f"Chart the fuel used on job {job}.", calls)

    prompt = depot.learned(tmp_path, map(charting, range(20))).prompt("Chart the fuel used on job J-1.")
    assert "of from the request" in prompt and "litres" not in prompt and "email address" not in prompt


def test_of_many_failures_every_request_keeps_one(tmp_path, monkeypatch):
    monkeypatch.setattr("trodden.induction.guides.drafting.ENOUGH_FAILURES", 25)
    retries = [depot.assigning(3, "gives up") | {"id": f"again-{n}"} for n in range(40)]
    log = depot.read(tmp_path, depot.assignments() + retries)
    draft = route_draft(log)
    used = {case.recording for case in (*draft.counterexamples, *draft.held_out)}
    requests = [each.instruction for each in log if each.ids.key in used and not each.reward]
    assert (len(requests), len(set(requests))) == (25, 20)


def test_arguments_of_one_format_share_a_line(tmp_path):
    def reserving(number):
        given = {"van": f"V-{7000 + number}", "start": f"2025-04-{number + 1:02}", "end": f"2025-05-{number + 1:02}"}
        return depot.recording(f"r{number}", f"Reserve the van {given['van']}.", [("book_van", given, "Booked.")])

    prompt = depot.learned(tmp_path, map(reserving, range(20))).prompt("Reserve the van V-1.")
    assert "book_van takes end (20/20) and start (20/20) as YYYY-MM-DD." in prompt


def test_a_workflow_that_only_looks_up_does_not_displace_the_guide_that_writes(entries):
    request = "Find a van for job J-1 that zed will drive"
    step = UseTool(tool="list_vans", arguments={}, into="answer", writes=False)
    look_up = made.simple("list-vans", "Find a van for job {job} that {driver} will drive", app="depot", steps=(step,))
    prompt = Memory([made.entry(look_up), *entries]).prompt(request)
    assert prompt.workflows == ("list-vans",) and "Call assign_van" in prompt


def reporting(number):
    van, fault = ("Comet", "Dasher", "Vixen", "Cupid", "Donner")[number % 5], FAULTS[number % 4]
    calls = [("find_van", {"name": van}, {"van_id": f"V-{100 + number % 5}"})]
    calls += [("open_ticket", {"trade": "any", "summary": f"Look at it, {number}"}, "Ticket opened.")]
    calls += [("send_note", {"text": f"Opened {number}"}, "Note sent.")] * (number % 3 == 0 or number % 4 == 0)
    return depot.recording(f"r{number}", f"Report a fault on {van}: {fault}", calls, task_id=number)


FAULTS = ["the wipers are dead", "there is a smell of diesel", "water in the footwell", "the clutch sticks"]


def test_a_clause_that_differs_each_time_may_be_new_and_an_optional_write_makes_no_second_guide(tmp_path):
    memory = depot.learned(tmp_path, map(reporting, range(60)))
    assert "open_ticket" in memory.prompt("Report a fault on Rudolf: a cracked rear window lets rain through")
    routes = [
        draft.explanations[0].workflow for draft in depot.drafts_of(depot.read(tmp_path, map(reporting, range(60))))
    ]
    [guide] = [each for each in routes if each.guide.key]
    assert not re.search("comet|dasher|vixen", guide.model_dump_json(), re.IGNORECASE)


def test_a_backfill_names_the_guides_that_it_revokes(cli, tmp_path):
    store = tmp_path / ".trodden"
    drive(store, write(tmp_path / "log.jsonl", some("restock", reward=0.5)), using=settings(0.5))
    names = sorted(entry.workflow.name for entry in Store.open(store).entries() if entry.level == "guide")
    assert names and sorted(each["name"] for each in cli("backfill", "--dry-run", "--json").json["guides"]) == names
    assert drive(store, kind="backfill")["workflows"]["revoked_guides"] == names
    assert sorted(cli("diff", 1, 2, "--json").json["guides"]["revoked"]) == names


def test_a_write_that_is_offered_for_another_request_comes_with_a_caution(tmp_path):
    drive(tmp_path / "store", write(tmp_path / "log.jsonl", some("restock")))
    memory = Memory.open(tmp_path / "store")
    prompts = [memory.prompt(f"{start} item K-123456 now.") for start in ("Reorder", "Do not reorder")]
    assert all(each.workflows for each in prompts) and ["Take care" in each for each in prompts] == [False, True]
