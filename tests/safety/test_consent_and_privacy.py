import pytest

from trodden.safety.consent import Exchange, is_yes
from trodden.safety.private import is_private

QUESTION = "Shall I cancel order 555?"


@pytest.mark.parametrize(
    "answer",
    [True, "y", "Yes.", "ok", "Please do.", "Sure, no problem", "Yes, cancel 555. I don't need it any more.", "Да"],
)
def test_a_yes(answer):
    assert is_yes(answer, QUESTION)


@pytest.mark.parametrize(
    "answer",
    [False, None, 1, "", "No", "Please do not.", "Ok wait", "Yes, cancel the other one instead", "Yes, order 666",
     "Are you sure?", "I’m not sure", "Yes, if it is free", "ok but tomorrow", "That's not correct", "Yesterday's",
     "Yes. Actually, no.", "Okay. Don't cancel it.", "Sure, let me think"],
)  # fmt: skip
def test_no_yes(answer):
    assert not is_yes(answer, QUESTION)
    assert "666" in str(answer) or not Exchange(QUESTION, str(answer), 0).is_consent


@pytest.mark.parametrize(
    "value",
    [48151623, "48151623", 4711, 49.99, "mia_li", "Sophia Silva", "ada@example.com", "12 Elm Street", "2025-06-20",
     "saturday", "[email-1]", "T-555", {"to": ["ok", 48151623]}, "Call back on June 3, 2025"],
    ids=str,
)  # fmt: skip
def test_some_values_are_private_however_many_share_them(value):
    assert is_private(value, subjects=500, published=f"The customer is {value}.")


@pytest.mark.parametrize("value", ["list_name", "In Review", "user_engaged", "max_size", "mark_read", 5, "30", 500])
def test_the_apps_terms_need_several_subjects(value):
    assert not is_private(value, subjects=3) and is_private(value, subjects=1)


def test_the_key_and_the_apps_own_text_count_too():
    assert is_private(42, 9, key="customer_id") and is_private({"owner": "zq_xu"}, 9)
    assert not is_private("me", 9, key="user_id") and not is_private(42, 9, key="limit")
    assert not is_private("Back end", 1, "One of: Back end, Design") and not is_private(True, 0)
