import pytest

from trodden.core.settings.reading import FilterSettings
from trodden.core.trajectory import Step, Trajectory, Turn
from trodden.core.tree import Node
from trodden.filtering import rejection

LOOK, WAIT, PENDING = Step("call", "look", result="no"), Step("call", "wait"), Step("call", "save", answered=False)


def click(shown, **attrs):
    return Step("click", page=Node("body", attrs=attrs, children=[Node("a", shown, ref=1)]), target=1)


def reason(steps, instruction="Go", settings=None, **fields):
    found = rejection(Trajectory("r", "app", instruction, steps, **fields), settings or FilterSettings())
    return found and found.reason


def test_the_empty():
    assert reason([]) == reason([LOOK], instruction=" ") == "empty"


def test_a_conversation_that_ends_without_a_call_is_kept():
    turns = [Turn("user", "Refund it", 0), Turn("assistant", "It is too late for that", 0), Turn("user", "I see", 0)]
    assert reason([], turns=turns) is None
    assert reason([], turns=turns[:2]) == "empty"


def test_the_cut_off_have_no_outcome_and_a_call_with_no_result():
    assert reason([LOOK, PENDING]) == "cut_off"
    assert reason([LOOK, PENDING], reward=0) is reason([PENDING, LOOK]) is reason([LOOK]) is None


@pytest.mark.parametrize("steps", [[LOOK] * 6, [WAIT, *[LOOK, WAIT] * 6], [click("May"), click("June")] * 6])
def test_loops(steps):
    assert reason(steps, reward=0) == "looping"
    assert reason(steps, settings=FilterSettings(max_repeats=6)) is None


@pytest.mark.parametrize(
    "steps",
    [
        [click(str(number)) for number in range(20)],
        [click("Next", partial="true")] * 20,
        [Step("call", "poll", result=number) for number in range(20)],
        [*[LOOK] * 20, WAIT],
    ],
    ids=["a spinner", "pages not recorded", "progress", "a loop that was left"],
)
def test_repeats_that_are_no_loop(steps):
    assert reason(steps) is None


def test_a_user_who_asks_again_makes_no_loop():
    assert reason([LOOK] * 6, turns=[Turn("user", "Again", position) for position in range(6)]) is None


def test_failures_are_kept():
    assert reason([Step("call", "save", error="denied")], reward=0) is None
