import sys
from types import SimpleNamespace

import pytest

from tests.induction.learning import Learned
from tests.induction.shop import Shop
from tests.induction.test_tool_calls import book, latest, recordings
from trodden.core import query as q
from trodden.core.settings import load_settings
from trodden.runtime import Tools
from trodden.transfer import Episode, agreement, examine


@pytest.fixture
def live(tmp_path, monkeypatch):
    """`live(function)` gives settings whose environment is that function; `live.seeds` are the episodes opened."""

    def settings(function, more=""):
        def counted(app, seed):
            settings.seeds.append(seed)
            return function(Shop(seed + 500))

        monkeypatch.setitem(sys.modules, "under_test", SimpleNamespace(episode=counted))
        (tmp_path / "world.py").write_text(
            "import sys\ndef episode(*task): return sys.modules['under_test'].episode(*task)"
        )
        (tmp_path / "trodden.toml").write_text(f'[transfer]\nenvironment = "world:episode"\n{more}')
        return load_settings(tmp_path / "trodden.toml")

    settings.seeds = []
    return settings


def asks_latest(shop):
    instruction, _, answer = latest(shop)
    return Episode(instruction, Tools(shop.tools), lambda outcome: outcome.result == answer)


def questions(count=8):
    return recordings(lambda shop: latest(shop)[:2], count)


def test_without_an_environment_nothing_rises_above_hint():
    (entry,) = Learned(questions()).entries
    assert entry.level == "hint"
    assert {test.case for test in entry.tests} == set(entry.sources)
    assert {test.result for test in entry.tests} == {"right"}
    changes = {test.change for test in entry.tests if test.kind != "near_miss"}
    assert changes == {"as recorded", "another task", "new values", "changed layout", "denial"}


def test_a_counterexample_brings_on_the_next_explanation_and_fresh_trials_set_the_level(live):
    def misleading(shop):  # in every recording the latest order is also the dearest
        for order in shop.orders:
            order["total"] = int(order["placed"][-2:]) * 100
        dearest = max(shop.orders, key=lambda order: order["total"])["id"]
        return f"Which order of {shop.email} stands out?", lambda call: shop.orders_of(call) and f"It is {dearest}."

    likeliest = Learned(recordings(misleading)).served[0].returns.model_dump_json()
    meant = "placed" if "total" in likeliest else "total"

    def asks_dearest(shop):
        dearest = max(shop.orders, key=lambda order: order[meant])["id"]
        return Episode(
            f"Which order of {shop.email} stands out?", Tools(shop.tools), lambda done: done.result == dearest
        )

    (entry,) = Learned(recordings(misleading), live(asks_dearest)).entries
    trials = [test for test in entry.tests if test.kind == "live"]
    assert entry.level == "callable"
    assert meant in entry.workflow.returns.model_dump_json()
    assert any(test.result == "wrong" for test in trials)
    assert {(test.behaviour, test.result) for test in trials if not test.choosing} == {
        (entry.workflow.behaviour, "right")
    }


def test_a_workflow_that_goes_wrong_live_is_not_even_a_hint(live):
    def never(shop):
        return Episode(latest(shop)[0], Tools(shop.tools), lambda outcome: {"asked": True, "answered": False})

    (entry,) = Learned(questions(), live(never)).entries
    assert entry.level == "candidate"
    assert entry.tests[-1].detail == "Not met: answered."


def test_an_environment_that_is_down_teaches_nothing(live):
    def down(shop):
        raise ConnectionError("refused")

    learned = Learned(questions(), live(down))
    assert (learned.entries[0].level, learned.entries[0].tests[-1].result) == ("hint", "untested")
    assert (
        Learned(questions(), live(asks_latest), known={t.key: t for t in learned.examined.trials}).entries[0].level
        == "callable"
    )


def test_trials_are_bounded_and_reused_until_the_period_changes(live):
    settings = live(asks_latest, "episodes = 5")
    first = Learned(questions(), settings)
    known = {test.key: test for test in first.examined.trials}
    assert Learned(questions(), settings, known=known).entries == first.entries
    assert live.seeds == [0, 1, 2, 3, 4]
    Learned(questions(), settings, known=known, period="next month")
    assert len(live.seeds) == 10


def test_a_read_only_environment_gets_no_write(live):
    def booking(shop):
        return Episode(
            book(shop)[0], Tools(dict.fromkeys(shop.tools, lambda **_: pytest.fail("called"))), lambda _: True
        )

    (entry,) = Learned(recordings(book), live(booking, "read_only = true")).entries
    assert (entry.level, live.seeds) == ("hint", [])


def test_a_workflow_that_takes_the_first_of_two_look_alikes_is_caught(live):
    def by_number(shop):
        order = shop.orders[1]
        return (
            f"Cancel the order of {order['placed']} for {shop.email}.",
            lambda call: shop.orders_of(call) and call("cancel_order", order_id=order["id"]) and None,
        )

    made = recordings(by_number)
    (draft,) = Learned(made).drafts
    careless = draft.explanations[0].workflow.rewritten(
        lambda part: part.but(pick="first") if isinstance(part, q.Query) and part.beside else part
    )
    draft = draft.but(explanations=(draft.explanations[0].but(workflow=careless),))
    (entry,) = examine("shop", [draft], {each.ids.key: each for each in made}, live(lambda shop: None)).entries
    assert (entry.level, "look-alike" in entry.reason) == ("candidate", True)


def test_agreement_counts_the_recordings_that_a_workflow_reproduces():
    (workflow,) = Learned(questions()).served
    others = recordings(lambda shop: (latest(shop)[0], lambda call: call("get_news") and "No idea."), 2, first=70)
    night = recordings(lambda shop: latest(shop)[:2], 3, first=60) + others + recordings(book, 1)
    assert agreement([workflow], night, {}) == {workflow.behaviour: (3, 5)}
