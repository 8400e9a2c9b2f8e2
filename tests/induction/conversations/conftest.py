import pytest

from tests.induction.conversations import lending as story
from tests.induction.conversations.lending import Learned, many


@pytest.fixture(scope="session")
def desks():
    """A help desk's successful conversations, of many intents, and some that renewed an overdue loan."""
    successes = [
        *many(story.renewal, 0, 14),
        *many(story.refused_renewal, 100, 5, status="overdue"),
        *many(story.waiver, 200),
        *many(story.dispute, 300, 5),
        *many(story.returning, 400, 5),
        *many(story.closing, 500, 5),
        *many(story.renewing_all, 600, 5),
        *many(story.due_date, 700, 5),
    ]
    return successes, many(story.renewal, 800, 3, status="overdue")


@pytest.fixture(scope="session")
def learned(desks):
    return Learned(*desks)
