"""Sketches that a capable model might write, unlike the recordings, through the real gate and then on new tasks.

The replies are scripted, so this shows what the language can say and how it is judged, and nothing of any model.
"""

import sqlite3
from datetime import timedelta
from functools import cache

import pytest

from tests.induction import office, workshop
from tests.induction.learning import record_calls
from tests.induction.office import Office
from tests.induction.workshop import Workshop
from tests.llm.scripted import Shelf, call, text_of
from trodden import Memory, Tools
from trodden.core.settings import Settings
from trodden.core.trajectory import Tool
from trodden.induction import deduplicate, guides, induce
from trodden.induction.models import propose
from trodden.transfer import examine


def step(do, on="", *values, **more):
    return {"do": do, "on": on, "values": list(values), **more}


def sketch(requests, *steps, returns=""):
    return {"name": "job", "goal": "Do the job.", "requests": requests, "steps": list(steps), "returns": returns}


def entries(server, log, *replies, searched=(), shelf=None, **changes):
    """Each reply is one sketch, or a study's calls."""
    server.will(*({"workflows": [reply]} if isinstance(reply, dict) else reply for reply in replies))
    good, bad = ([each for each in log if (each.reward == 1) == side] for side in (True, False))
    model = server.model(shelf, **{"inducers": ("one-pass",), "studies": 1, "repairs": len(replies) - 1} | changes)
    drafts = [*searched, *propose("shop", good, bad, [], Settings(), model)]
    sample, failed = {each.ids.key: each for each in log}, [each.ids.key for each in bad]
    programs = examine("shop", deduplicate([d for d in drafts if not d.is_guide]), sample, Settings(), failed=failed)
    return programs.entries + guides.examine([d for d in drafts if d.is_guide], sample, failed, Settings().induction)


def served(found):
    assert [entry.level for entry in found] == ["hint"], [entry.reason for entry in found]
    return Memory(found)


@cache
def log_of(job):
    return [workshop.recorded(job, seed) for seed in range(16)]


NEXT = ["Cancel the next booking of {member}", "{member} is ill, please cancel their next booking"]
OWN = step("call", "search_bookings", "member={member}")  # the recorded agents let the tool filter by time
CANCEL = step("call", "cancel_booking", "booking_id={step2}")
TODAY_ON = step("call", "search_bookings", "member={member}", "earliest={today}")
CANCEL_NEXT = sketch(NEXT, TODAY_ON, step("find", "step1.booking_id", "start>={now}", "pick=least", "by=start"), CANCEL)
CANCEL_FIRST = sketch(NEXT, OWN, step("find", "step1.booking_id", "pick=first"), CANCEL)
CHASE = [
    "If {member} has any overdue loans, send them a note saying '{text}'",
    "Check if {member} has overdue loans. If so, send a note saying '{text}'",
]
IN_THE_WORKSHOP = {
    workshop.cancel_next: CANCEL_NEXT,
    workshop.cancel_all: sketch(
        [
            "Cancel all future bookings of {member}",
            "{member} is moving away. Can you cancel all of their future bookings?",
        ],
        OWN,
        step("find", "step1[]", "start>={now}", "pick=all"),
        step("each", "{step2}"),
        step("call", "cancel_booking", "booking_id={step3.booking_id}"),
        step("end"),
    ),
    workshop.chase_loans: sketch(
        CHASE,
        step("call", "list_loans", "member={member}"),
        step("find", "step1.loan_id", "due<{today}", "pick=first"),
        step("if", "step2"),
        step("call", "send_note", "member={member}", "text={text}"),
        step("end"),
    ),
    workshop.book_first_free: sketch(
        [
            "Book the {machine} for {member} at the first free hour tomorrow",
            "{member} needs the {machine} tomorrow. Book the earliest free hour",
        ],
        step("set", "when", "value={later(today, 1, 'day')}"),
        step("call", "search_bookings", "earliest={when} 00:00:00", "latest={when} 23:59:59"),
        step("set", "free", "value={free_slot(step2.start, step2.minutes, when, '09:00', '18:00', '1 hour')}"),
        step("call", "create_booking", "member={member}", "machine={machine}", "start={free}", "minutes=60"),
    ),
}


@pytest.mark.parametrize("job", IN_THE_WORKSHOP)
def test_a_draft_with_the_clock_that_reads_otherwise_is_served_by_its_effect(server, job):
    memory = served(entries(server, log_of(job), IN_THE_WORKSHOP[job]))
    for seed in range(100, 108):
        shop = Workshop(seed)
        shop.now += timedelta(days=seed % 3 * 2)
        request, _, writes = job(shop)
        outcome = memory.run(request, Tools(shop.tools), min_level="hint", now=shop.now)
        assert (outcome.status, shop.written) == ("done", writes), outcome.reason


def in_the_office(job, seed):
    request, work = job(place := Office(seed))
    return record_calls(request, place.tools, lambda call: (work(call) or [None])[0])


PERSON = step("call", "search_staff", "query={name}")
CLAIMS = step("call", "list_claims", "person_id={step1[0].id}")
IN_THE_OFFICE = {
    office.invite_or_hire: sketch(
        ["Invite {name}, who may be new here."],
        PERSON,
        step("if", "not step1"),
        step("call", "hire", "name={name}"),
        step("set", "person", "value={step3.id}"),
        step("else"),
        step("set", "person", "value={step1.id}"),
        step("end"),
        step("call", "invite", "id={person}"),
    ),
    office.export: sketch(
        ["Export the history of {sku}."],
        step("call", "export", "sku={sku}"),
        step("call", "get_job", "id={step1.id}"),
        step("until", "step2.state == 'done'"),
        step("call", "get_job", "id={step1.id}"),
        step("end"),
        returns="{step2.file}",
    ),
    office.receive: sketch(
        ["We received {count} of {sku}."],
        step("call", "get_part", "sku={sku}"),
        step("call", "set_stock", "sku={sku}", "stock={step1.stock + count}"),
        step("expect", "step2.id"),
    ),
    office.reorder: sketch(
        ["Order {sku} if it is low."],
        step("call", "get_part", "sku={sku}"),
        step("if", "{step1.stock} < {step1.minimum} or step1.stock == 0"),
        step("call", "order", "sku={sku}"),
    ),
    office.total_paid: sketch(
        ["How much has {name} been paid?"],
        PERSON,
        CLAIMS,
        step("find", "step2.amount", "state='paid'", "pick=all"),
        returns="{sum(step3)}",
    ),
    office.all_but_rejected: sketch(
        ["Approve every claim of {name} that was not rejected."],
        PERSON,
        CLAIMS,
        step("find", "step2[]", "state!=rejected", "pick=all"),
        step("call", "approve", "ids={[claim.id for claim in step3]}"),
    ),
}


@pytest.mark.parametrize("job", IN_THE_OFFICE)
def test_branches_loops_and_sums(server, job):
    memory = served(entries(server, [in_the_office(job, seed) for seed in range(10)], IN_THE_OFFICE[job]))
    for seed in range(100, 105):
        theirs, ours = Office(seed), Office(seed)
        right = job(theirs)[1](lambda tool, tools=theirs.tools, **given: tools[tool](**given))
        outcome = memory.run(job(ours)[0], Tools(ours.tools), min_level="hint")
        assert (outcome.status, ours.written, outcome.result) == ("done", theirs.written, right and right[1])


def test_the_first_match_is_no_guess_where_no_recording_had_a_second(server):
    job = office.all_but_rejected
    memory = served(entries(server, [in_the_office(job, seed) for seed in range(10)], IN_THE_OFFICE[job]))
    place = Office(100)
    place.staff[1]["name"] = place.person["name"]
    assert (memory.run(job(place)[0], Tools(place.tools), min_level="hint").status, place.written) == ("stopped", [])


def finding_cover(place):
    """The agents look at everyone, and do nothing for someone who is not away."""
    place.staff[place.random.randrange(1, 6)]["away"] = False
    place.tools["list_staff"] = lambda: [{"id": person["id"]} for person in place.staff]

    def work(call):
        people = [call("get_person", id=each["id"]) for each in call("list_staff")]
        if people[0]["away"]:
            call("invite", id=next(p["id"] for p in people if not p["away"]), days=place.polls + 2)

    return f"Find cover for {place.person['id']}.", work


def test_a_search_a_question_for_the_user_and_a_hand_over(server):
    cover = sketch(
        ["Find cover for {id}."],
        step("call", "get_person", "id={id}"),
        step("if", "not step1.away"),
        step("hand_over", "They are not marked as away."),
        step("end"),
        step("call", "list_staff"),
        step("each", "step5[]", "until=not step7.away"),
        step("call", "get_person", "id={step6.id}"),
        step("end"),
        step("ask", "For how many days?"),
        step("call", "invite", "id={step7.id}", "days={step9}"),
    )
    memory = served(entries(server, [in_the_office(finding_cover, seed) for seed in range(14)], cover))
    request, _ = finding_cover(place := Office(100))
    for number, person in enumerate(place.staff):
        person["away"] = number < 3
    assert memory.run(request, Tools(place.tools), min_level="hint").resume(9).status == "done"
    assert place.written == [("invite", {"id": place.staff[3]["id"], "days": 9})]
    place.person["away"] = False
    assert memory.run(request, Tools(place.tools), min_level="hint").ending == "handed_over"


@pytest.mark.parametrize("inducer", ["one-pass", "studying"])
def test_a_wrong_draft_gets_its_counterexample_and_is_mended(server, inducer):
    replies = [reply if inducer == "one-pass" else call("submit", **reply) for reply in (CANCEL_FIRST, CANCEL_NEXT)]
    log = log_of(workshop.cancel_next)
    (entry,) = entries(server, log, *replies, inducers=(inducer,))
    told = text_of(server.requests[1])
    assert entry.level == "hint" and "pick=first" in told
    missed = [each for each in log if each.reward and f"The success wrote: cancel_booking({dumped(each)}" in told]
    assert missed and "it is wrong" in told and any(f"{each.time:%Y-%m-%d}" in told for each in missed)
    held_out = {test.case for test in entry.tests if test.kind == "held_out"}
    asked = [f'("{each.instruction}" {each.time:%A, %Y-%m-%d}' for each in log if each.ids.key in held_out]
    assert len(asked) >= 2 and not any(each in told for each in asked)


def dumped(recording):
    return f'{{"booking_id": "{recording.steps[-1].arguments["booking_id"]}"}}'


def test_a_counterexample_may_be_a_recording_that_was_not_shown_and_the_reply_is_forgotten_with_it(server):
    class Noting(Shelf):
        def put(self, key, reply, about):
            abouts.append(set(about))

    abouts = []
    entries(server, log_of(workshop.cancel_next), CANCEL_FIRST, CANCEL_NEXT, shelf=Noting(), recordings=1)
    assert "on another recording" in text_of(server.requests[1]) and abouts[0] < abouts[1]


def test_a_wrong_draft_is_not_served_and_does_not_shadow_the_search_s(server):
    log = log_of(workshop.cancel_next)
    searched = induce("shop", [r for r in log if r.reward], [r for r in log if not r.reward], Settings().induction)
    for reply in (CANCEL_FIRST, CANCEL_NEXT):
        found = entries(server, log, reply, searched=searched)
        assert {entry.origin: entry.level for entry in found} == {"search": "hint", "one-pass": "candidate"}
        shop = Workshop(100)
        asked = f"Please cancel the next booking of {shop.member}"
        assert Memory(found).run(asked, Tools(shop.tools), min_level="hint", now=shop.now).status == "done"


def test_a_write_may_not_leave_out_what_every_success_passed(server):
    lazy = sketch(["If {member} has any overdue loans, send them a note"], step("call", "send_note", "member={member}"))
    entries(server, log_of(workshop.chase_loans), lazy, IN_THE_WORKSHOP[workshop.chase_loans])
    assert "needs its argument text" in text_of(server.requests[1])


def apologising(number):
    """The words are the agent's own each time, and every fourth order was on time and gets none."""
    order, buyer = f"A-{number * 731 + 100}", f"U-{number * 97 + 300}"
    tools = {
        "get_order": lambda id, fields="": {"id": id, "buyer_id": buyer, "days_late": number % 4},
        "write_to": lambda user, text: {"sent": True},
    }

    def work(call):
        call("get_order", id=order, **({"fields": "all"} if number == 7 else {}))
        if number % 4:
            call("write_to", user=buyer, text=" ".join(["So sorry", *["very"] * number, "late."]))

    recording = record_calls(f"{order}'s buyer isn't happy: say sorry if it's due", tools, work)
    recording.tools = [Tool("write_to", parameters={"properties": {"urgent": {"type": "boolean"}}})]
    return recording


SORRY = ["{order}'s buyer isn't happy: say sorry if it's due"]


def apology(user="{step1.buyer_id}", *more):
    return sketch(
        SORRY,
        step("call", "get_order", "id={order}", *more),
        step("check", "Was {order} late?"),
        step("decide", "What should the apology say?"),
        step("call", "write_to", f"user={user}", "text={step3}"),
    )


def test_a_draft_with_a_judgement_is_tested_around_it(server):
    log = list(map(apologising, range(10)))
    memory, sent = served(entries(server, log, apology())), []
    tools = {"get_order": lambda id: {"id": id, "buyer_id": "U-9", "days_late": 2}}
    tools["write_to"] = lambda **given: sent.append(given) or {"sent": True}
    outcome = memory.run("A-5's buyer isn't happy: say sorry if it's due", Tools(tools), min_level="hint")
    assert outcome.resume("yes").resume("Sorry!").status == "done" and sent == [{"user": "U-9", "text": "Sorry!"}]
    assert [entry.level for entry in entries(server, log, apology("{step1.id}"))] == ["candidate"]


def test_a_program_stands_though_it_cites_too_little_for_a_guide(server):
    written = apology()
    written["steps"][-1]["step"] = 2
    served(entries(server, late_orders(), written))


def test_an_argument_may_come_from_the_schema_or_from_a_recording_that_was_not_shown(server):
    written = apology("{step1.buyer_id}", "fields=all")
    written["steps"][-1]["values"].append("urgent=False")
    (entry,) = entries(server, list(map(apologising, range(10))), written, recordings=1)
    first, *_, last = entry.workflow.steps
    assert '"fields"' not in text_of(server.requests[0]) and "fields: string" in text_of(server.requests[0])
    assert (first.arguments["fields"].value, last.arguments["urgent"].value) == ("all", False)


def database():
    db = sqlite3.connect(":memory:")
    db.execute("create table tickets (id, title, state)")
    db.executemany("insert into tickets values (?, ?, 'open')", [(n + 500, f"Fault {'x' * n}y") for n in range(9)])

    def run_sql(query):
        cursor = db.execute(query)
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor] if names else {"rows_affected": cursor.rowcount}

    return db, {"run_sql": run_sql}


def test_a_variable_in_sql_is_quoted_and_its_statement_says_whether_it_writes(server):
    def recording(title):
        def work(call):
            (row,) = call("run_sql", query=f"SELECT id FROM tickets WHERE title = '{title}'")
            call("run_sql", query=f"UPDATE tickets SET state = 'closed' WHERE id = {row['id']}")

        return record_calls(f'Close the ticket "{title}"', database()[1], work)

    closing = sketch(
        ['Close the ticket "{title}"'],
        step("call", "run_sql", "query=select id from tickets where title='{title}'"),
        step("call", "run_sql", "query=update tickets set state='closed' where id={step1.id}"),
    )
    found = entries(server, [recording(f"Fault {'x' * n}y") for n in range(8)], closing)
    db, tools = database()
    db.execute("insert into tickets values (900, 'It''s down', 'open')")
    for title in ("It's down", "x' or id='501"):
        served(found).run(f'Close the ticket "{title}"', Tools(tools), min_level="hint")
    assert db.execute("select id from tickets where state = 'closed'").fetchall() == [(900,)]
    assert [each.writes for each in found[0].workflow.steps] == [False, True]


def prose(first=1, second=2, requests=SORRY):
    return sketch(
        requests,
        step("prose", "Look the order up, and see how late it was", step=first),
        step("prose", "Apologise only for a delay"),
        step("prose", "Write to {step1.buyer_id} with write_to, in your own words", step=second),
    )


def late_orders():
    return [apologising(number) for number in range(14) if number % 4]


@pytest.mark.parametrize("requests", [SORRY, []])
@pytest.mark.parametrize("inducer", ["one-pass", "studying"])
def test_prose_becomes_a_guide(server, inducer, requests):
    written = prose(requests=requests)
    reply = written if inducer == "one-pass" else call("open_actions", recording=1) + call("submit", **written)
    (entry,) = entries(server, late_orders(), reply, inducers=(inducer,))
    assert (entry.level, entry.origin) == ("guide", inducer), entry.reason
    assert [claim.text for claim in entry.workflow.guide.steps] == [
        "get_order: Look the order up, and see how late it was.",
        "Apologise only for a delay. Write to the buyer_id with write_to, in your own words.",
    ]


def test_prose_whose_steps_do_not_hold_is_not_served(server):
    log = late_orders()
    for number, recording in enumerate(log):  # each got in touch in a way of its own
        recording.steps[1].name = f"write_{'x' * number}"
    look, write = step("prose", "Look at the order", step=1), step("prose", "Write", step=2)
    assert [entry.level for entry in entries(server, log, sketch(SORRY, write, look), sketch(SORRY, look, write))] == [
        "candidate"
    ]
    assert "out of their order" in text_of(server.requests[-1])
    others = [apologising(number) for number in range(0, 40, 4)]  # these only look
    assert not entries(server, others, prose(second=1), prose(second=9))
    assert "names write_to, but cites no step" in text_of(server.requests[-1])
