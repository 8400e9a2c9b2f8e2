"""Strokes and sights in a known order, also those that a real desktop gives only by chance."""

from random import Random
from types import SimpleNamespace

import pytest

from trodden.core.trajectory import Trajectory
from trodden.core.tree import Node
from trodden.induction.pages.noise import moves_of
from trodden.recording.desktop.steps import Composer, Sight
from trodden.recording.desktop.strokes import UNKNOWN, Stroke
from trodden.runtime.desktop.nodes import Part, tree_of

FOCUSED = {"focused": "true"}


def program(*nodes):
    window = Node("window", "", {"role": "window", "selected": "true"}, list(nodes), 2, (0, 0, 500, 500))
    return Node("program", "", {"name": "notes"}, [window], 1)


def field(value="", ref=3, tag="input", **attrs):
    return Node(tag, "", {"value": value} | attrs if value else attrs, [], ref, (0, 30 * ref, 100, 20))


def composed(*events):
    """A tree is a sight, a text is typed, a list has keys, and a pair is a click. Each takes 0.1 s."""
    steps = []
    composer = Composer(lambda step, picture: steps.append(step))
    for number, event in enumerate(events):
        if isinstance(event, Node):
            composer.see(Sight(event, 7, number / 10))
        elif isinstance(event, tuple):
            composer.hear(Stroke("click", "left", 7, event, at=number / 10))
        else:
            for each in event:
                composer.hear(Stroke("character" if isinstance(event, str) else "key", each, 7, at=number / 10))
    composer.flush()
    return steps


def told(*events):
    return [
        " ".join([step.kind, step.name, *step.arguments.values()]).replace("  ", " ").strip()
        for step in composed(*events)
    ]


def line(value=""):
    return program(field(value, **FOCUSED))


def document(value=""):
    return program(field(value, tag="textarea", **FOCUSED))


@pytest.mark.parametrize(
    ("events", "content"),
    [
        ((line("old.txt"), "ne", line("ne.txt"), "w"), "new.txt"),  # only the stem was selected
        ((line("old"), "ne", line("ne"), "w"), "new"),
        ((line("old"), "ne", line("oldne"), "w"), "oldnew"),
        ((line(), "re", line("report.txt"), "d"), "red"),  # the rest was a suggestion
        ((line("old"), ["Control+a"], "nex", ["Backspace"], "w"), "new"),
        ((line("old"), ["Home", "Delete"], f"c{UNKNOWN}", line("cöld")), "cöld"),
    ],
)
def test_a_field_gets_its_whole_content_though_enter_follows_at_once(events, content):
    assert told(*events, ["Enter"]) == [f"type {content}", "press Enter"]


def test_what_was_not_seen_is_not_guessed():
    assert told(line("old"), ["Home", "Delete"], "c", ["Enter"]) == ["unknown type", "press Enter"]
    assert told(line(), ["Alt+f"], (5, 95)) == ["press Alt+f", "unknown click"]


def test_keys_that_may_be_a_password_are_kept_nowhere():
    login = program(field(**FOCUSED), field(ref=4, type="password"))
    assert told(login, ["Tab"], "hunter2", ["Enter"]) == ["press Tab", "unknown type", "press Enter"]
    locked = document("text")  # the keys change nothing in it
    assert told(locked, "hunter2", locked, locked, locked, ["Enter"]) == ["unknown type", "press Enter"]


def test_a_click_in_a_document_is_found_again_only_at_its_ends():
    assert told(document("one"), (5, 95), document("one"), "two", document("onetwo"))[1:] == [
        "press Control+End",
        "type two",
    ]
    assert told(document("one"), (5, 95), document("one"), "x", document("onxe"))[1] == "unknown place the caret"


def test_two_quick_clicks_open_a_record_and_press_a_button_twice():
    record, button = (program(Node(tag, "A", {}, [], 3, (0, 0, 50, 50))) for tag in ("td", "button"))
    assert told(record, (5, 5), (5, 6)) == ["click double"]
    assert told(button, (5, 5), button, (5, 6)) == ["click", "click"]


@pytest.mark.parametrize("seed", range(20))
def test_typing_with_slips_gives_the_text_whenever_the_field_is_seen(seed):
    random, events, shown = Random(seed), [line()], ""
    for character in (text := "".join(random.choices("ab c./7", k=12))):
        events += [random.choice("ab"), ["Backspace"]] * (random.random() < 0.2) + [character]
        shown += character
        events += [line(shown)] * (random.random() < 0.3)
    assert [step.arguments for step in composed(*events, ["Enter"])] == [{"text": text}, {"key": "Enter"}]


def menu(lit=None):
    def entry(text, ref, box, *more):
        attrs = {"role": "menuitem"} | ({"selected": "true"} if text == lit else {})
        return Node("entry", "", {}, [Node("div", text, attrs, [], ref, box), *more], ref + 100, box)

    items = [entry("New", 11, (0, 20, 80, 20)), entry("Print", 12, (0, 40, 80, 20))]
    opened = [Node("ul", "", {"role": "menu"}, items, 20, (0, 20, 80, 40))] * bool(lit)
    return program(Node("menu_bar", "", {}, [entry("File", 10, (0, 0, 40, 20), *opened)], 9, (0, 0, 500, 20)))


@pytest.mark.parametrize(
    "events",
    [
        (menu(), (5, 5), menu("New"), (5, 45)),
        (menu(), ["Alt+f"], menu("New"), ["ArrowDown"], menu("Print"), ["Enter"]),
        (menu(), ["F10"], ["ArrowDown"], ["ArrowDown"], menu("Print"), ["Enter"]),
    ],
)
def test_a_menu_by_the_keys_is_the_same_work_as_by_the_mouse(events):
    moves = moves_of(Trajectory("1", "notes", "Print it", composed(*events), last_page=menu()))
    assert [(move.kind, move.node.text) for move in moves] == [("click", "File"), ("click", "Print")]


def test_arrows_in_a_list_choose_a_record():
    def files(chosen):
        marks = {"selected": "true"} | FOCUSED
        cells = [Node("td", name, marks if name == chosen else {}, [], 10 + at) for at, name in enumerate("abc")]
        return program(Node("table", "", {}, [Node("tr", "", {}, [cell], cell.ref + 10) for cell in cells], 5))

    steps = composed(files("a"), ["ArrowDown"], files("b"), ["ArrowDown"], files("c"), ["F2"])
    moves = moves_of(Trajectory("1", "files", "Rename c", steps, last_page=files("c")))
    assert [(move.kind, move.value or move.node.text) for move in moves] == [("click", "c"), ("press", "F2")]


@pytest.mark.parametrize(("name", "label"), [("GtkPasswordEntry", "Word"), ("GtkEntry", "Password:")])
def test_a_password_is_known_by_its_name_or_label_where_it_has_no_role(name, label):
    def part(role, name, value=None):
        flags = dict.fromkeys(("description", "checked", "selected", "focused", "bounds", "modal", "active"))
        element = SimpleNamespace(role=role, name=name, value=value, stable_id=role, raw={}, **flags)
        element.enabled = element.editable = True
        return Part(element)

    window = part("window", "Sign in")
    window.children = [part("static_text", label), part("text_field", name, "plum tree")]
    tree, _ = tree_of("vault", [window], hash)
    assert [node.attrs["type"] for node in tree.walk() if node.tag == "input"] == ["password"] and "plum" not in str(
        tree
    )
