"""A value without quotes may have a form that no recording had. It is taken whole, or not at all."""

import pytest

from trodden.core.tree import Node
from trodden.core.workflow import Parameter, Workflow
from trodden.matching import Unsure, choose
from trodden.text.wording import CODE, NAME

WORDINGS = ("Put {guest} on the list of guests.", "{guest} has arrived, so add them", "Add {guest}")
ADD = Workflow(
    name="add",
    app="a",
    goal=WORDINGS[0],
    wordings=WORDINGS,
    parameters=(Parameter(name="guest", pattern=NAME),),
    steps=(),
)


@pytest.mark.parametrize("wording", WORDINGS[:2])
@pytest.mark.parametrize(
    "guest", ["Ludwig van Dorn", "Отчёт Noor за май", "王小明", "Dorn & Söhne, Inc.", "Dorn – Ost (2. Teil)"]
)
def test_it_is_taken_whole(wording, guest):
    assert choose(wording.format(guest=guest), [ADD]).arguments == {"guest": guest}


def test_a_word_that_may_be_the_rest_of_it_is_not_dropped():
    assert isinstance(choose("Please add Noor haddad", [ADD], Node("body")), Unsure)


@pytest.mark.parametrize("number", ["+44 (20) 7946-0958", "(212) 555-0199"])
def test_a_phone_number_may_have_blanks(number):
    call = ADD.but(wordings=("Ring {number}",), parameters=(Parameter(name="number", pattern=CODE),))
    assert choose(f"Ring {number}", [call]).arguments == {"number": number}
    assert isinstance(choose("Ring 555-0199 555-0200", [call]), Unsure)
