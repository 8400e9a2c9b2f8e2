import json
from collections import Counter

from tests.readers.samples import one
from trodden.core.tree import Node
from trodden.readers import native, read_path

LABEL, BOX, FIELD, LIST, BUTTON, OTHER = 2, 3, 4, 5, 6, 7


class Worker:
    """Writes raw events as MiniWoB++'s recorder does: each twice, with the page and its target."""

    def __init__(self, field="text"):
        self.field, self.value, self.checked, self.hovered, self.shift = field, "", False, None, 0
        self.states = []
        self.state(None, None)

    def state(self, action, target):
        def element(tag, ref, **more):
            colour = "rgb(9, 9, 9)" if ref == self.hovered else "rgba(0, 0, 0, 0)"
            box = {"left": 1.6, "top": 2, "width": 30.2, "height": 10}
            marked = {"recordingTarget": True} if ref == target else {}
            return (
                dict(tag=tag, **box, children=[], id="", classes="", ref=ref + self.shift, bgColor=colour)
                | marked
                | more
            )

        words = [
            {"tag": "t", "ref": -2 * len(self.states) - at - 1, "text": text} for at, text in enumerate(("I", "agree"))
        ]
        children = [
            element("LABEL", LABEL, children=[element("INPUT_checkbox", BOX, value=self.checked), *words]),
            element(f"INPUT_{self.field}", FIELD, value=self.value, id="name"),
            element("SELECT", LIST),
            element("BUTTON", BUTTON, text="Submit", classes="big red"),
            element("circle", OTHER, classes={}),
        ]
        self.states.append(
            {"time": 100 * len(self.states), "action": action, "dom": element("BODY", 1, children=children)}
        )

    def event(self, type, target, **more):
        for timing in (1, 3):
            self.state({"type": type, "timing": timing, **more}, target)

    def passed_on(self, target):
        self.event("click", target, x=0, y=0)
        self.states[-2]["time"] = self.states[-4]["time"] + 1

    def click(self, target):
        self.hovered = target
        for type in ("mousedown", "mouseup", "click"):
            self.event(type, target, x=5, y=5)

    def key(self, code, value=None, target=FIELD):
        self.event("keydown", target, keyCode=code)
        self.value = self.value if value is None else value

    def record(self, **more):
        head = {"taskName": "form", "utterance": "Fill it in.", "fields": {"answer": "GROUND TRUTH"}}
        return head | {"states": self.states, "reward": 0.4, "rawReward": 1} | more

    def steps(self):
        return [(step.kind, step.target, *step.arguments.values()) for step in one(self.record()).steps]


def test_a_visit_to_a_field_is_one_step_with_its_final_content():
    worker = Worker()
    worker.click(FIELD)
    for code, value in ((65, "A"), (88, "Ax"), (8, "A"), (37, "A")):
        worker.key(code, value)
    worker.click(FIELD)
    worker.key(78, "An")
    worker.click(BUTTON)
    assert worker.steps() == [("click", FIELD), ("type", FIELD, "An"), ("click", BUTTON)]
    assert "value" not in one(worker.record()).steps[1].page.find(FIELD).attrs


def test_a_date_set_by_arrows_or_by_its_picker_is_typed():
    for by_key in (True, False):
        worker = Worker("date")
        worker.click(FIELD)
        if by_key:
            worker.key(38)
        worker.value = "2019-02-08"
        worker.click(BUTTON)
        assert worker.steps() == [("click", FIELD), ("type", FIELD, "2019-02-08"), ("click", BUTTON)]


def test_enter_is_pressed_and_a_tab_that_only_moves_on_is_not():
    worker = Worker()
    worker.key(65, "A")
    worker.key(13)
    worker.passed_on(BUTTON)
    worker.key(9)
    worker.key(13, target=BUTTON)
    worker.event("click", BUTTON, x=0, y=0)
    assert worker.steps() == [("type", FIELD, "A"), ("press", FIELD, "Enter"), ("click", BUTTON)]


def test_an_arrow_that_chooses_is_pressed():
    worker = Worker()
    worker.key(76, "L")
    worker.state({"type": "keydown", "timing": 1, "keyCode": 40}, FIELD)
    worker.value = "Lebanon"
    worker.state({"type": "keydown", "timing": 3, "keyCode": 40}, FIELD)
    worker.click(BUTTON)
    assert worker.steps() == [("type", FIELD, "L"), ("press", FIELD, "ArrowDown"), ("click", BUTTON)]


def test_a_label_that_passes_its_click_on_and_a_list_are_one_step_each():
    worker = Worker()
    worker.click(LABEL)
    worker.checked = True
    worker.passed_on(BOX)
    worker.click(LIST)
    worker.event("mouseup", LIST, x=-20, y=-300)
    worker.event("click", LIST, x=-20, y=-300)
    assert worker.steps() == [("click", LABEL), ("select", LIST)]


def test_pages_are_as_the_tree_describes_and_do_not_give_the_target_away():
    worker = Worker()
    worker.checked = True
    worker.click(BOX)
    worker.click(BUTTON)
    page = one(worker.record()).steps[1].page
    box, words = page.find(LABEL).children
    assert box == Node(
        "input", "", {"type": "checkbox", "checked": "true", "background": "rgb(9, 9, 9)"}, [], BOX, (2, 2, 30, 10)
    )
    assert (words.tag, words.text) == ("#text", "I agree")
    assert (page.find(BUTTON).attrs, page.find(OTHER).attrs) == ({"class": "big red"}, {})


def test_the_next_episodes_page_is_not_the_last_page():
    worker = Worker()
    worker.click(BUTTON)
    worker.shift, worker.value = 10, "next"
    worker.states.pop()
    worker.state({"type": "click", "timing": 3}, BUTTON)
    assert "value" not in one(worker.record()).last_page.find(FIELD).attrs


def test_the_raw_reward_counts_and_the_ground_truth_stays_out():
    worker = Worker()
    worker.click(BUTTON)
    recording = one(worker.record())
    assert (recording.app, recording.reward) == ("form", 1)
    assert b"GROUND TRUTH" not in native.dumps(recording)
    assert one(json.dumps(worker.record(), indent=1, sort_keys=True).encode()) == recording
    assert one(worker.record(states=[], taskName=None)).app == "shop"


def test_real_demonstrations(shared_data):
    found = list(read_path(shared_data / "miniwob"))
    assert len({recording.ids.key for recording in found}) == 1291
    assert Counter(recording.reward for recording in found) == {1: 1291}
    assert all(step.page.find(step.target) for recording in found for step in recording.steps)
    logins = [each for each in found if each.app == "login-user" and each.steps]
    assert logins
    assert all('password "[password-' in each.instruction for each in logins)
