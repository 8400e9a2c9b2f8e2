"""Requests that have none of the recorded wordings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.serving.made import entry, simple
from trodden import Memory, Tools
from trodden.core.workflow import Parameter, UseTool
from trodden.matching import Binding, Unsure, choose
from trodden.text.wording import CODE, NAME, WORD

BOOKING, FEE = Parameter(name="booking", type="integer"), Parameter(name="fee", type="number")
GUEST, DAY, ROOM = (
    Parameter(name="guest", pattern=NAME),
    Parameter(name="day", type="date"),
    Parameter(name="room", pattern=CODE),
)


def writes(name, parameters, *wordings):
    return simple(name, *wordings, parameters=parameters, returns=None)


def reads(name, parameters, *wordings):
    return simple(name, *wordings, parameters=parameters, steps=(UseTool(tool=name, into="answer", writes=False),))


HOTEL = [
    writes("cancel", (BOOKING,), "Cancel booking {booking}", "We don't need {booking} anymore, cancel it"),
    writes("charge", (BOOKING, FEE), "Charge ${fee} on booking {booking}", "charge booking {booking} {fee} dollars"),
    writes("ready", (ROOM,), "Set R-{room} to ready", "mark room R-{room} as ready"),
    writes("move", (GUEST,), "Move the bags of {guest} from the lobby to the store"),
    writes("heat-up", (), "turn the heating up", "warmer please", "increase the heating"),
    writes("heat-off", (), "turn the heating off", "heating off", "shut off the heating"),
    writes("menu", (Parameter(name="dish", pattern=WORD),), "put {dish} on the menu", "add {dish}"),
    writes(
        "chase",
        (GUEST,),
        "If {guest} hasn't paid, send a letter titled 'Your bill'",
        "Has {guest} paid? If not, post a letter called 'Your bill'",
    ),
    writes("void", (GUEST,), "Waive all of {guest}'s open fines", "Waive every open fine of {guest}"),
    reads("takings", (DAY,), "What was our revenue on {day}?", "total sales for {day}"),
    reads("guests", (Parameter(name="span", type="duration"),), "Who stayed in the last {span}?"),
    writes("towels", (Parameter(name="count", type="integer"),), "Order {count} towels", "stock up on {count} towels"),
    reads("unpaid", (GUEST,), "How many unpaid bills does {guest} have?"),
]


@pytest.mark.parametrize(
    ("asked", "name", "values"),
    [
        ("Can you cancel booking #555? thx", "cancel", ["555"]),
        ("Duplicate, void booking 555 please", "cancel", ["555"]),
        ("The guest is ill, so call off booking 555", "cancel", ["555"]),
        ("Booking 555 was made twice. Cancel it.", "cancel", ["555"]),
        ("I'd like booking 555 cancelled", "cancel", ["555"]),
        ("Please charge 15 bucks to booking 7", "charge", ["15", "7"]),
        ("For booking 7, charge $15.50", "charge", ["7", "15.50"]),
        ("flag R-12 ready", "ready", ["12"]),
        ("could you raise the heating", "heat-up", []),
        ("switch off the heating now", "heat-off", []),
        ("please put risotto on our menu", "menu", ["risotto"]),
        ("If Ann Lee hasn't paid, post a letter called 'Your bill'", "chase", ["Ann Lee"]),
        ("Waive Ann Lee's open fines", "void", ["Ann Lee"]),
        ("Total revenue for June 9, 2025?", "takings", ["June 9, 2025"]),
        ("What was our revenue 3 days ago?", "takings", ["3 days ago"]),
        ("Who stayed in the past 3 days?", "guests", ["3 days"]),
        ("Show me the number of unpaid invoices for Ann Lee", "unpaid", ["Ann Lee"]),
    ],
)
def test_a_request_that_is_wholly_explained_is_bound(asked, name, values):
    chosen = choose(asked, HOTEL)
    assert (chosen.workflow.name, list(chosen.arguments.values())) == (name, values)


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ("Is booking 555 cancelled?", "a question"),
        ("Should I cancel booking 555?", "a question"),
        ("Cancel booking 555?", "a question"),
        ("Show the cancelled booking 555.", "a question"),
        ("I cancelled booking 555", "a statement"),
        ("Don't cancel booking 555", '"cancel"'),
        ("No need to cancel booking 555", '"cancel"'),
        ("Cancel booking 555 if it is unpaid", '"if"'),
        ("Cancel booking 555 tomorrow", '"tomorrow"'),
        ("Cancel booking 555 and update the guest", '"update"'),
        ("Cancel breakfast on booking 555", '"breakfast"'),
        ("Stop cancelling booking 555", '"cancelling"'),
        ("We may need to cancel booking 555", '"may need"'),
        ("Cancel the guest on booking 555", '"guest"'),
        ("Use booking 555", "cancel"),
        ("Charge -$5 on booking 7", '"-"'),
        ("Change the charge on booking 7 to $5", '"Change"'),
        ("What will the revenue be on 2025-04-18?", '"will"'),
        ("List the unpaid bills of Ann", '"List"'),
        ("Cancel bookings 555 and 666", '"666"'),
        ("Order up to 50 towels", '"up to"'),
        ("Charge up to $50 on booking 7", '"up to"'),
        ("Waive Ann's open fine", "lacks"),
        ("Waive some of Ann's open fines", "lacks"),
        ("Waive Ann's fines", '"open"'),
        ("Cancel 2 bookings", '"2"'),
        ("Charge booking 99168 and 76598", '"76598"'),
        ("Charge 23% on booking 17423", '"%"'),
        ("Charge €47 on booking 57230", '"€"'),
        ("Set R-555 to Maria", '"Maria"'),
        ("R-555 was marked ready, please change it", "ready"),
        ("Move the bags of Ann from the store to the lobby", "move"),
        ("turn the heating on", '"on"'),
        ("turn the heating up to twenty", '"twenty"'),
        ("add milk", "milk"),
        ("If Ann has paid, send a letter titled 'Your bill'", 'lacks "hasn'),
        ("Send Ann a letter titled 'Your bill'", "chase"),
        ("What was our revenue since 2025-04-18?", '"since"'),
        ("Update the revenue for 2025-04-18", '"Update"'),
        ("How many bills does Ann have?", 'lacks "unpaid"'),
    ],
)
def test_a_stop_names_what_it_could_not_place(asked, named):
    chosen = choose(asked, HOTEL)
    assert isinstance(chosen, Unsure)
    assert named in chosen.reason


def test_a_secret_is_not_named():
    outcome = Memory(map(entry, HOTEL)).run("Cancel booking 5 with password Xk9$mQ2vLp", Tools({}))
    assert "cannot place" in outcome.reason
    assert "Xk9" not in outcome.reason + outcome.working_memory.model_dump_json()


def test_a_request_for_an_unserved_workflow_gets_no_look_alike():
    served, unserved = (
        writes("delete", (BOOKING,), "Delete booking {booking}"),
        writes("scrap", (BOOKING,), "Scrap booking {booking}"),
    )
    assert choose("please scrap booking 4", [served]).workflow is served
    assert choose("please scrap booking 4", [served], rivals=[unserved]).meant is unserved


def test_advice_needs_less_than_a_run_and_finds_whatever_would_run():
    memory = Memory(map(entry, HOTEL))
    assert memory.search("Cancel booking 555 tomorrow")[0].name == "cancel"
    assert memory.search("The guest has had a change of plan, so void 555")[0].name == "cancel"


WORDS = "cancel booking 5 charge $ % 7 not if , . ? ' \" 's Ann and to on one am tomorrow { } qz0zq if so".split()


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join))
def test_the_order_of_the_workflows_changes_nothing(asked):
    forward, backward = choose(asked, HOTEL), choose(asked, HOTEL[::-1])
    assert forward == backward if isinstance(forward, Binding) else isinstance(backward, Unsure)


@pytest.mark.parametrize(
    ("same", "reversed"),
    [
        ("Please add 25 crates to our stock", "We used 25 crates, update the stock"),
        ("Please mark Ann Lee's oldest unpaid bill as paid", "Please mark Ann Lee's oldest paid bill as unpaid"),
        ("And how much does Ann Lee owe us?", "And how much do we owe Ann Lee?"),
        ("And how much does Ann Lee owe us?", "How much should Ann Lee owe?"),
        ("So how many towels do we have in R-5?", "How many towels do we need in R-5?"),
        ("So how many towels do we have in R-5?", "How many towels did we have in R-5?"),
        ("Tell me who is assigned to R-5", "Who assigned R-5?"),
    ],
)
def test_the_same_words_the_other_way_round_are_another_request(same, reversed):
    books = [
        writes(
            "stock",
            (Parameter(name="crates", type="integer"),),
            "Add {crates} crates to the stock",
            "{crates} crates came in, update the stock",
        ),
        writes("settle", (GUEST,), "Mark the oldest unpaid bill of {guest} as paid"),
        reads("towels", (ROOM,), "How many towels do we have in {room}?"),
        reads("maid", (ROOM,), "Who is assigned to {room}?"),
        reads("debt", (GUEST,), "How much does {guest} owe?", "What does {guest} owe us?"),
    ]
    assert isinstance(choose(same, books), Binding)
    assert isinstance(choose(reversed, books), Unsure)
