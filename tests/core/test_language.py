import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.core import query as q
from trodden.core.evaluate import Ambiguous, Missing, Scope
from trodden.core.transforms import TRANSFORMS
from trodden.core.tree import from_json, to_json
from trodden.core.workflow import UseTool, Workflow
from trodden.text.values import magnitude
from trodden.text.wording import escaped, fill

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


@quick
@given(JSON)
def test_a_result_survives_being_a_tree(value):
    assert to_json(from_json([value])) == [value]


@quick
@given(st.text(st.characters(exclude_characters="\"“”«»„‘’'\0"), max_size=30))
def test_any_quoted_text_is_a_value(text):
    assert fill(escaped("Note {it}: ") + '"{text}" for me.', f'Note {{it}}: "{text}" for me.') == {"text": f'"{text}"'}


@quick
@given(st.text(max_size=30), st.sampled_from(sorted(TRANSFORMS)))
def test_no_text_breaks_a_transform(text, name):
    magnitude(text)
    assert isinstance(TRANSFORMS[name](text, "2"), str | int | float | list | None)


@pytest.mark.parametrize(
    ("name", "text", "option", "expected"),
    [
        ("date", "01/02/2024", "day first: YYYY-MM-DD", "2024-02-01"),
        ("date", "01/02/2024", "month first: Month D, YYYY", "January 2, 2024"),
        ("date", "3rd of March 2025", "DD.MM.YYYY", "03.03.2025"),
        ("date", "31/02/2024", "YYYY", None),
        ("time", "12:05 AM", "HH:mm", "00:05"),
        ("time", "19:16", "h:mm AM", "7:16 PM"),
        ("number", "$1,200.50", "", 1200.5),
        ("number", "third", "", 3),
        ("number", "1 of 2", "", None),
        ("page", "7th", "3", 3),
        ("place", "6", "3", 3),
        ("word", "Ada King Lovelace", "-1", "Lovelace"),
        ("after", "Code: X1", ":", "X1"),
        ("split", "a, b and c", "", ["a", "b", "c"]),
        ("split", '"a, b" and "c"', "", ["a, b", "c"]),
    ],
)
def test_transforms(name, text, option, expected):
    assert TRANSFORMS[name](text, option) == expected


@pytest.mark.parametrize(
    "pair", [("$99", "$1,000"), ("59m", "1h 2m"), ("31.12.2023", "2024-01-01"), ("9:30 AM", "1 PM"), ("-3", "2")]
)
def test_sizes_are_compared_by_meaning(pair):
    assert magnitude(pair[0]) < magnitude(pair[1])


def at(path, *more):
    return q.Query(source="r", where=(q.Match(fact="path", value=q.Constant(value=path)), *more))


def test_demands_on_a_record_hold_for_one_and_the_same_record():
    result = [
        {"id": 1, "kind": "a", "site": "x"},
        {"id": 2, "kind": "b", "site": "y"},
        {"id": 3, "kind": "a", "site": "z"},
    ]
    anchors = tuple(at(f"[].{name}", q.Match(fact="text", value=q.Variable(name=name))) for name in ("kind", "site"))
    read = q.Read(query=at("[].id").but(beside=anchors))
    assert Scope({"r": result, "kind": "a", "site": "z"}).value(read) == 3
    with pytest.raises(Missing):
        Scope({"r": result, "kind": "a", "site": "y"}).value(read)
    with pytest.raises(Ambiguous, match="differ in id, site"):
        Scope({"r": result, "kind": "a", "site": None}).value(read)


def test_behaviour_ignores_the_words_and_survives_storage():
    workflow = Workflow(
        name="a", app="x", goal="g", steps=(UseTool(tool="t", into="r"),), returns=q.Read(query=at("id"))
    )
    reworded = workflow.but(name="b", goal="h", wordings=("Do it.",), steps=(workflow.steps[0].but(why="Because."),))
    assert Workflow.model_validate_json(reworded.model_dump_json()).behaviour == workflow.behaviour
    assert workflow.but(returns=None).behaviour != workflow.behaviour
