import pytest

from trodden.core import query as q
from trodden.core.tree import Node
from trodden.core.workflow import Parameter, UseTool, Workflow
from trodden.matching import Binding, Unsure, choose
from trodden.text.wording import CODE, NAME


def workflow(name, wordings, *parameters):
    step = UseTool(tool=name, into="result")
    return Workflow(name=name, app="a", goal=wordings[0], wordings=wordings, parameters=parameters, steps=(step,))


NUMBER, DEPARTMENT = Parameter(name="number", pattern=CODE), Parameter(name="department", pattern=NAME, required=False)
AUTHORS = q.Query(where=(q.Match(fact="class", value=q.Constant(value="author")),), pick="all")
WORKFLOWS = [
    workflow(
        "inspected",
        ("When was {number} last inspected?", "Find the last inspection of {number} in {department}."),
        NUMBER,
        DEPARTMENT,
    ),
    workflow("owner", ("Who is the owner of {number}?", "Кто владелец {number}?"), NUMBER),
    workflow("rename", ('Rename {number} to "{title}".',), NUMBER, Parameter(name="title")),
    workflow(
        "pass",
        ("Pass the note by {author} to {reader}.",),
        Parameter(name="author", pattern=NAME, shown_at=AUTHORS),
        Parameter(name="reader", pattern=NAME),
    ),
]


@pytest.mark.parametrize(
    ("instruction", "name", "arguments"),
    [
        ("when was М-042 last inspected", "inspected", {"number": "М-042"}),
        (
            "When was М-042 in Quality Lab last inspected?",
            "inspected",
            {"number": "М-042", "department": "Quality Lab"},
        ),
        ("Please tell me who owns Н-7", "owner", {"number": "Н-7"}),
        ("кто владелец Н-7", "owner", {"number": "Н-7"}),
        ("Rename K-1 to “Go to {x}. Now”.", "rename", {"number": "K-1", "title": "Go to {x}. Now"}),
    ],
)
def test_values_are_bound(instruction, name, arguments):
    chosen = choose(instruction, WORKFLOWS)
    assert isinstance(chosen, Binding)
    assert (chosen.workflow.name, chosen.arguments) == (name, arguments)


@pytest.mark.parametrize(
    "instruction",
    [
        "When is the next inspection of М-042?",
        "What did the last inspection of М-042 cost?",
        "Who is the previous owner of М-042?",
        "Who is the owner of М-042 and М-043?",
        "Who is the owner of М-042? Then delete it.",
        "Who is the owner of it?",
        "",
        "Who is the owner of " + "М-042 " * 5000,
    ],
)
def test_anything_else_is_left_alone(instruction):
    assert isinstance(choose(instruction, WORKFLOWS), Unsure)


def test_the_page_tells_which_name_is_which():
    page, request = (
        Node("body", children=[Node("span", "Fig", {"class": "author"}, ref=2)], ref=1),
        "Pass Ivy the Fig note",
    )
    assert choose(request, WORKFLOWS, page) == Binding(WORKFLOWS[3], {"author": "Fig", "reader": "Ivy"}, exact=False)
    assert isinstance(choose(request, WORKFLOWS), Unsure)


def test_two_apps_with_one_wording_are_not_guessed_between():
    other = workflow("holder", WORKFLOWS[1].wordings, NUMBER).but(app="b")
    assert "Name the app" in choose("Who is the owner of K-1?", [*WORKFLOWS, other]).reason


def test_a_value_that_people_always_quote_is_not_taken_from_a_bare_word():
    wordings = tuple(f'{verb} {{author}} "{{note}}".' for verb in ("Send", "Tell", "Write", "Text", "Answer"))
    answering = workflow("answer", wordings, Parameter(name="author", pattern=NAME), Parameter(name="note"))
    assert choose('Please send Ada "Soon".', [answering]).arguments == {"author": "Ada", "note": "Soon"}
    assert isinstance(choose("Please send Ada 42B.", [answering]), Unsure)


def test_a_state_may_begin_with_a_preposition():
    wording = "How many lamps of the {department} store room are {state}?"
    count, asked = (
        workflow("count", (wording,), DEPARTMENT, Parameter(name="state")),
        "How many lamps of the East store room",
    )
    assert choose(f"{asked} are in repair?", [count]).arguments == {"department": "East", "state": "in repair"}
    assert isinstance(choose(f"{asked} are broken in the hall?", [count]), Unsure)
