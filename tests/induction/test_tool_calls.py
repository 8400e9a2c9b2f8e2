from random import Random

import pytest

from tests.induction.learning import Learned, record_calls
from tests.induction.shop import REGIONS, Shop
from trodden.core.workflow import Call, Open
from trodden.runtime import Tools


def recordings(task, count=10, first=0, reward=1.0):
    made = []
    for seed in range(first, first + count):
        shop = Shop(seed)
        instruction, work = task(shop)
        made.append(record_calls(instruction, shop.tools, work, reward))
    return made


def cancel_pending(shop):
    def work(call):
        for order in shop.orders_of(call):
            if order["status"] == "pending":
                call("cancel_order", order_id=order["id"], amount=order["total"])

    return f"Cancel all pending orders of {shop.email}.", work


def open_each_and_cancel(shop):
    def work(call):
        for order_id in call("list_order_ids", customer_id=call("find_customer", email=shop.email)["id"]):
            if call("get_order", order_id=order_id)["status"] == "pending":
                call("cancel_order", order_id=order_id)

    return f"Cancel whatever {shop.email} is still waiting for.", work


def archive_listed(shop):
    def work(call):
        for order_id in shop.pending:
            call("archive_order", order_id=order_id)

    return f"Archive {', '.join(shop.pending[:-1])} and {shop.pending[-1]}.", work


def thank(shop):
    def work(call):
        customer = call("find_customer", email=shop.email)
        call("send_gift" if customer["tier"] == "gold" else "send_card", customer_id=customer["id"])

    return f"Thank {shop.email} for the review.", work


def ship(shop):
    region, day, order = shop.random.choice(list(REGIONS)), shop.random.randrange(13, 28), shop.orders[0]["id"]
    where = {"region": REGIONS[region], "date": f"2025-04-{day}"}
    return (
        f'Ship {order} to the "{region}" depot on {day}.04.2025.',
        lambda call: call("ship", order=order, to=where) and None,
    )


def book(shop):
    def work(call):
        if shop.random.random() < 0.3:
            call("get_news")
        customer = call("find_customer", email=shop.email)
        call("save_favourites", customer_id=customer["id"])
        call("confirm_booking", customer_id=customer["id"], channel="web")

    return f"Confirm the booking of {shop.email}.", work


@pytest.mark.parametrize("task", [cancel_pending, open_each_and_cancel, archive_listed, thank, ship, book])
def test_the_same_writes_are_made_for_new_values(task):
    learned = Learned(recordings(task, 16))
    for seed in range(100, 106):
        expected, shop = Shop(seed), Shop(seed)
        instruction, work = task(expected)
        record_calls(instruction, expected.tools, work)
        outcome = learned.run(instruction, Tools(shop.tools))
        assert (outcome.status, outcome.reason) == ("done", "")
        assert shop.written == expected.written


def latest(shop):
    order = max(shop.orders, key=lambda order: order["placed"])["id"]
    return f"Which is the latest order of {shop.email}?", lambda call: shop.orders_of(call) and f"It is {order}.", order


def cheapest_shipped(shop):
    total = min(order["total"] for order in shop.orders if order["status"] == "shipped")
    instruction = f"What did the cheapest shipped order of {shop.email} cost?"
    return instruction, lambda call: shop.orders_of(call) and f"It cost ${total:,}.00.", total


def how_many(shop):
    count = len(shop.pending)
    return f"How many orders of {shop.email} are pending?", lambda call: shop.orders_of(call) and f"{count} are.", count


def which_pending(shop):
    answer = f"They are {', '.join(shop.pending)}."
    return f"List the pending orders of {shop.email}.", lambda call: shop.orders_of(call) and answer, shop.pending


def by_cursor(shop):
    product = shop.random.choice(shop.products)

    def work(call):
        page = call("list_products")
        while product not in page["items"]:
            page = call("list_products", cursor=page["next"])
        return f"Its code is {product['sku']}."

    return f"Find the code of {product['name']}.", work, product["sku"]


def by_page_number(shop):
    product = shop.random.choice(shop.products)

    def work(call):
        next(page for page in (1, 2, 3) if product in call("search_products", page=page)["items"])
        return f"Its code is {product['sku']}."

    return f"Find the code of {product['name']}.", work, product["sku"]


@pytest.mark.parametrize("question", [latest, cheapest_shipped, how_many, which_pending, by_cursor, by_page_number])
def test_questions_are_answered_for_new_values(question):
    learned = Learned(recordings(lambda shop: question(shop)[:2], 14))
    for seed in range(100, 108):
        instruction, _, answer = question(shop := Shop(seed))
        outcome = learned.run(instruction, Tools(shop.tools))
        assert (outcome.reason, outcome.result) == ("", answer)


def on_order(verb, tool):
    def task(shop):
        order = shop.orders[0]["id"]
        return verb.format(order), lambda call: call(tool, order_id=order) and None

    return task


def test_two_wordings_merge_while_archive_and_delete_stay_apart():
    tasks = [
        ("Archive order {}.", "archive_order"),
        ("Put {} away.", "archive_order"),
        ("Delete order {}.", "delete_order"),
    ]
    learned = Learned([each for n, task in enumerate(tasks) for each in recordings(on_order(*task), 4, first=n * 10)])
    assert sorted(len(workflow.wordings) for workflow in learned.served) == [1, 2]
    for wording, tool in tasks:
        assert learned.run(wording.format("O1"), Tools((shop := Shop(0)).tools)).status == "done"
        assert shop.written == [(tool, {"order_id": "O1"})]


@pytest.mark.parametrize(
    "request_",
    ["Refund order O1.", "Do not delete order O1.", "Delete order O1 and O2.", "Show order O1.", "Delete order it."],
)
def test_a_request_for_something_else_does_nothing(request_):
    learned, shop = Learned(recordings(on_order("Delete order {}.", "delete_order"))), Shop(0)
    assert learned.run("Please remove the order O7", Tools(Shop(0).tools)).status == "done"
    assert learned.run(request_, Tools(shop.tools)).status == "stopped"
    assert not shop.written


def test_steps_that_two_workflows_share_become_a_third():
    learned = Learned(recordings(cancel_pending) + recordings(lambda shop: latest(shop)[:2], first=50))
    (part,) = [workflow for workflow in learned.served if not workflow.wordings]
    assert [step.tool for step in part.steps] == ["find_customer", "list_orders"]
    callers = [workflow for workflow in learned.served if workflow is not part]
    assert [next(caller.parts(Call)).workflow for caller in callers] == [part.behaviour] * 2
    instruction, _, answer = latest(shop := Shop(99))
    assert learned.run(instruction, Tools(shop.tools)).result == answer


def test_a_case_that_no_branch_covers_stops():
    learned, shop = Learned(recordings(thank)), Shop(1)
    shop.customer["tier"] = "banned"
    assert (learned.run(thank(shop)[0], Tools(shop.tools)).status, shop.written) == ("stopped", [])


def test_a_write_that_is_answered_in_a_strange_way_is_not_done():
    learned, shop = Learned(recordings(book)), Shop(77)
    tools = shop.tools | {"confirm_booking": lambda **_: {"detail": "Try again later"}}
    assert "no sign" in learned.run(book(shop)[0], Tools(tools)).reason


def test_results_in_plain_text_are_queried_too():
    def tools(shop):
        lines = [f"Order: {order['id']}, status: {order['status']}, placed: {order['placed']}" for order in shop.orders]
        return {
            "find_customer": lambda email: f"Found customer {shop.customer['id']} in the register.",
            "list_orders": lambda customer_id: "\n".join(lines) if customer_id == shop.customer["id"] else "Error",
        }

    def record(shop):
        instruction, _, order = latest(shop)

        def work(call):
            call("find_customer", email=shop.email)
            call("list_orders", customer_id=shop.customer["id"])
            return f"It is {order}."

        return record_calls(instruction, tools(shop), work)

    instruction, _, order = latest(shop := Shop(99))
    assert Learned([record(Shop(seed)) for seed in range(8)]).run(instruction, Tools(tools(shop))).result == order


def test_records_are_opened_in_turn_until_one_fits():
    def task(shop):
        wanted = shop.random.choice(shop.orders)

        def work(call):
            for order_id in call("list_order_ids", customer_id=call("find_customer", email=shop.email)["id"]):
                if call("get_order", order_id=order_id) == wanted:
                    return f"It came to {wanted['total']}."
            return None

        return f"What did {shop.email} pay on {wanted['placed']}?", work, wanted["total"]

    learned = Learned(recordings(lambda shop: task(shop)[:2]))
    for seed in range(100, 104):
        instruction, _, total = task(shop := Shop(seed))
        assert learned.run(instruction, Tools(shop.tools)).result == total
    assert learned.run(f"What did {shop.email} pay on 1999-01-01?", Tools(shop.tools)).status == "stopped"


def test_one_customers_id_never_becomes_a_constant():
    def task(shop):
        order = shop.orders[0]["id"]
        return f"Ship {order}.", lambda call: call("ship", order=order, account="AC-774411") and None

    (entry,) = Learned(recordings(task)).entries
    assert "774411" not in entry.workflow.model_dump_json()
    assert any(entry.workflow.parts(Open))


def test_one_demonstration_gives_a_draft_that_is_not_served():
    (entry,) = Learned(recordings(book, 1)).entries
    assert [step.tool for step in entry.workflow.steps][-2:] == ["save_favourites", "confirm_booking"]
    assert entry.level == "candidate"
    assert "too little: a test takes 3 tasks" in entry.reason


def test_failures_become_pitfalls_without_their_values():
    def hasty(shop):
        def work(call):
            call("confirm_booking", customer_id=call("find_customer", email=shop.email)["id"], channel="web")

        return book(shop)[0], work

    (workflow,) = Learned(recordings(book) + recordings(hasty, 2, first=30, reward=0.0)).served
    assert workflow.pitfalls == ("Do not leave out save_favourites (2 failed recordings).",)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_recordings_does_not_matter(seed):
    made = recordings(cancel_pending, 6) + recordings(thank, 8, first=20) + recordings(book, 3, first=40)
    assert Learned(Random(seed).sample(made, len(made))).entries == Learned(made).entries
