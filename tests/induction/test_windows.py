"""Learning from the trees of desktop programs that the tests have no real copy of."""

import pytest

from tests.induction.learning import Learned
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.runtime import World
from trodden.runtime.flow import finished


def program(value="", tag="textarea", height=400, kind="window"):
    attrs = {"focused": "true"} | ({"value": value} if value else {})
    field = Node(tag, "", attrs, [], 3, (0, 0, 300, height))
    return Node("program", "", {"name": "desk"}, [Node(kind, "", {"role": kind, "selected": "true"}, [field], 2)], 1)


def typing(text, page, target=3):
    return Step("type", arguments={"text": text}, page=page, target=target)


def pressing(key, page):
    return Step("press", arguments={"key": key}, page=page, target=3)


def learned(*recordings):
    return Learned(
        [Trajectory(r, "desk", r, steps, answer, 1.0, last_page=last) for r, steps, last, answer in recordings]
    )


class Shown(World):
    """Shows the next tree after each action."""

    def __init__(self, *trees):
        self.trees, self.done = trees, []

    def look(self):
        return finished(self.trees[min(len(self.done), len(self.trees) - 1)])

    def perform(self, action):
        return finished(self.done.append(action.value))


def test_a_new_note_is_not_written_into_an_open_one():
    texts = ["Call Ann", "Pay Omar", "Feed Rex", "Mend it"]
    memory = learned(
        *((f'Note "{t}"', [typing(t, program()), pressing("Control+s", program(t))], program(t), None) for t in texts)
    )
    assert memory.run('Note "Go"', Shown(program(), program("Go"))).status == "done"
    outcome = memory.run('Note "Go"', world := Shown(program("My diary")))
    assert outcome.reason.startswith("The document has text in it") and not world.done


@pytest.mark.parametrize("sign", "+-*/")
def test_a_sum_is_typed_over_the_last_result(sign):
    def entry(value=""):
        return program(value, height=30)

    wordings = ["Work out {0} with {1}", "Combine {0} and {1}", "Apply {1} to {0}", "Calculate {0} with {1}"]
    sums = zip(wordings, [(84, 4), (57, 3), (230, 5), (96, 8)], ["21", "19", "46", "12"], strict=True)
    memory = learned(
        *(
            (w.format(a, b), [typing(text, entry()), pressing("Enter", entry(text))], entry(answer), answer)
            for w, (a, b), answer in sums
            for text in [f"{a}{sign}{b}"]
        )
    )
    world = Shown(entry("12"), entry("12"), entry(f"77{sign}7"), entry("11"))
    assert (memory.run("Apply 7 to 77", world).result, world.done) == ("11", ["Control+a", f"77{sign}7", "Enter"])


def test_a_record_that_keys_picked_must_be_the_one_asked_for():
    def dialog(name):
        return program(name, "input", 30, "dialog")

    def steps(old, new):
        return [
            typing(old, listing, 2),
            pressing("F2", listing),
            typing(new, dialog(old)),
            pressing("Enter", dialog(new)),
        ]

    listing, names = (
        program(tag="table"),
        [("a.txt", "w.txt"), ("b.txt", "x.txt"), ("c.txt", "y.txt"), ("d.md", "z.md")],
    )
    memory = learned(*((f'Rename "{old}" to "{new}"', steps(old, new), listing, None) for old, new in names))
    for found, status in (("plan.txt", "done"), ("Plan.txt", "stopped"), ("plan.txt.old", "stopped")):
        world = Shown(listing, listing, dialog(found), dialog("new.txt"), listing)
        assert memory.run('Rename "plan.txt" to "new.txt"', world).status == status
        assert ("new.txt" in world.done) == (status == "done")


def test_a_program_without_a_tree_teaches_no_workflow():
    steps = [Step("unknown", "type"), Step("press", arguments={"key": "Enter"})]
    assert not learned(*((f"Open {name}.txt", steps, None, None) for name in "abcd")).drafts
