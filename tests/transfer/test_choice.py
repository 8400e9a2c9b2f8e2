"""The gate's tests of the choice, on workflows that are written out."""

from tests.matching.test_new_words import BOOKING, FEE, HOTEL, writes
from tests.serving.made import entry
from trodden import Trajectory
from trodden.core.settings import Settings
from trodden.core.trajectory import Step
from trodden.core.workflow import Parameter
from trodden.matching import Binding, choose
from trodden.transfer.choice import ChoiceTests


class Log:
    def __init__(self):
        self.recordings = {}

    def add(self, tool, *requests):
        made = [Trajectory(text, "desk", text, [Step("call", tool, {}, "ok")], reward=1.0) for text in requests]
        self.recordings |= {each.ids.key: each for each in made}
        return tuple(each.ids.key for each in made)

    def examined(self, *entries):
        def judge(workflow, arguments, recording):
            return "right" if workflow.name == recording.steps[0].name else "wrong"

        tests = ChoiceTests(self.recordings, judge)
        tested = tests.applied(entries, Settings())
        return tested, tests.held_out(tested)


def test_near_misses_are_tried_and_keep_no_recorded_value():
    log = Log()
    (tested,), _ = log.examined(entry(HOTEL[1], sources=log.add("charge", "Charge $41 on booking 9082")))
    misses = {test.instruction: test.result for test in tested.tests if test.kind == "near_miss"}
    assert tested.level == "callable" and set(misses.values()) == {"right"}
    assert {
        "Do not charge ${fee} on booking {booking}",
        "Did you charge ${fee} on booking {booking}?",
        "Charge {fee}% on booking {booking}",
        "Charge ${fee} on booking {booking} and 7319",
        "Only if it was approved last week, charge ${fee} on booking {booking}",
    } <= set(misses)


def test_a_workflow_that_takes_a_near_miss_is_not_served():
    log = Log()
    muddled = writes("charge", (BOOKING, FEE), "Charge {fee} on {booking}", "Charge {fee}% on {booking}")
    (tested,), _ = log.examined(entry(muddled, sources=log.add("charge", "Charge 41 on 9082")))
    assert tested.level == "candidate" and "another unit" in tested.reason


def test_it_learns_to_leave_a_request_that_was_for_something_else():
    log, asked = Log(), "Please void booking 7"
    own = entry(HOTEL[0], sources=log.add("cancel", "Cancel booking 1"))
    log.add("void_payment", "void booking 31")
    assert isinstance(choose(asked, [own.workflow]), Binding)
    (tested,), _ = log.examined(own)
    assert tested.level == "callable" and not isinstance(choose(asked, [tested.workflow]), Binding)
    assert isinstance(choose("Please cancel booking 7", [tested.workflow]), Binding)
    assert "31" not in tested.workflow.model_dump_json()


def test_a_wording_that_fits_other_work_bars_serving():
    log = Log()
    greedy = writes("print", (Parameter(name="title"),), "Print {title}")
    own = entry(greedy, sources=log.add("print", "Print House Rules"))
    log.add("make_key", "Print Key Card")
    (tested,), _ = log.examined(own)
    assert tested.level == "candidate" and "something else" in tested.reason


def test_held_out_requests_are_counted_without_their_own_wordings():
    log = Log()
    wordings = ("Cancel booking {booking}", "kindly cancel booking {booking}", "Annul stay {booking}")
    sources, held_out = (
        log.add("cancel", "Cancel booking 1"),
        log.add("cancel", "kindly cancel booking 2", "Annul stay 3"),
    )
    other = entry(writes("refund", ()), "candidate", support=1, held_out=log.add("refund", "Cancel booking 4"))
    other = other.but(workflow=other.workflow.but(wordings=("Pay it back",)))
    _, counts = log.examined(entry(writes("cancel", (BOOKING,), *wordings), sources=sources, held_out=held_out), other)
    assert counts == {"right": 1, "stopped": 1, "wrong": 1}
