import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.core.workflow import Parameter
from trodden.matching import fit
from trodden.matching.values import converted
from trodden.text.wording import CODE, NAME

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        *(Parameter(name=name) for name in ("title", "body")),
        Parameter(name="who", pattern=NAME),
        Parameter(name="id", pattern=CODE),
        Parameter(name="day", type="date"),
        Parameter(name="at", type="time"),
        Parameter(name="length", type="duration"),
        Parameter(name="than", type="comparison"),
        Parameter(name="limit", type="number"),
        Parameter(name="gauge", choices=("oil level", "oil level_drop", "back-pressure")),
    )
}


@pytest.mark.parametrize(
    ("wording", "asked", "values"),
    [
        (
            "Was {gauge} {than} {limit}?",
            "was oil level drop no less than 4.5",
            ["oil level drop", "no less than", "4.5"],
        ),
        ("Show {gauge}", "Show Back pressure.", ["Back pressure"]),
        (
            "Book {title} {day} at {at}",
            "Book salt and pepper talk next Friday at 2",
            ["salt and pepper talk", "next Friday", "2"],
        ),
        ("A {length} slot {day} if free", "A half-hour slot tomorrowif free", ["half-hour", "tomorrow"]),
        ("A slot {day}if free", "A slot June 3 if free", ["June 3"]),
        ("Post '{title}' saying '{body}'", "Post 'Hi'saying 'It's on 'Plan B', no?'", ["Hi", "It's on 'Plan B', no?"]),
        ("Post '{body}'", r"Post 'Al,\n\n'Plan' is the users' pick.'", [r"Al,\n\n'Plan' is the users' pick."]),
        ("Post '{body}'.", "Post “Don't stop”", ["Don't stop"]),
        ("Post '{body} Will you?", "Post 'I will - soon. Will you?", ["I will - soon."]),
        ("Post '{who} is in' now", "Post 'Al Bo is in' now", ["Al Bo"]),
        ("Drop the {title} event", "Drop the friends of art & craft event", ["friends of art & craft"]),
        ("Open {title} as '{title}'", "Open Notes for May 3 as 'Notes for May 3'", ["Notes for May 3"]),
        ("Pay ${limit} to {who}'s firm", "Pay $1,200 to Sean O'Brien's firm", ["1,200", "Sean O'Brien"]),
        ("Note on {id}: {body}", "Note on A-1: she is not in", ["A-1", "she is not in"]),
        ("删除{id}号", "删除A1号", ["A1"]),
    ],
)
def test_a_recorded_wording_gives_its_values(wording, asked, values):
    assert list(fit(wording, PARAMETERS, asked).values()) == values


@pytest.mark.parametrize(
    ("wording", "asked"),
    [
        ("Post '{body}'", "Post 'a' and delete 'b'"),
        ("Post '{body}'", "Post 'the users' and delete 'b'"),
        ("Drop {title}", "Drop old notes and email Al"),
        ("Drop {title}", "Drop old notes if empty"),
        ("Drop {title}", "Drop old notes, not new ones"),
        ("Drop {title}", "Drop old notes tomorrow"),
        ("Drop {title}", "Drop old notes from the archive"),
        ("Drop {title}", "Drop old notes. Archive more"),
        ("Drop {title}", "Dropout"),
        ("Drop {id}", "Drop A-1 and A-2"),
        ("Pay {limit}", "Pay 23%"),
        ("Pay ${limit}", "Pay €23"),
        ("Show {gauge}", "Show speed"),
        ("Copy {id} to '{id}'", "Copy A-1 to 'A-2'"),
        ("{title} {body}", "one two three"),
        ("{title} {body} {who} {title} end", "Word " * 390 + "end"),
    ],
)
def test_a_value_swallows_nothing_else(wording, asked):
    assert fit(wording, PARAMETERS, asked) is None


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(st.characters(exclude_characters='"”'), min_size=1, max_size=30))
def test_any_quoted_text_comes_back_whole(text):
    assert fit('Post "{body}" for {who}', PARAMETERS, f'Post "{text}" for Al') == {"body": text, "who": "Al"}


def test_a_long_id_keeps_every_digit():
    assert converted(Parameter(name="id", type="integer"), "9007199254740993") == 9007199254740993
    assert fit("Pay {limit}", PARAMETERS, "Pay " + "9" * 400) is None
