from datetime import date

import pytest

from trodden.text.values import read_day

MONDAY = date(2025, 3, 3)


@pytest.mark.parametrize(
    ("said", "day"),
    [("in 3 days", 6), ("In two weeks", 17), ("a week from today", 10), ("2 days ago", 1), ("this Friday", 7)],
)
def test_a_day_is_counted_from_today(said, day):
    assert read_day(said, MONDAY) == date(2025, 3, day)


@pytest.mark.parametrize("said", ["3 days", "in 3 hours", "in a few days", "next Friday"])
def test_what_names_no_one_day_is_not_read(said):
    assert read_day(said, MONDAY) is None
