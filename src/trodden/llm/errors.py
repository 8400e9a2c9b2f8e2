"""The ways in which a question to a model goes unanswered."""

from trodden.core.errors import TroddenError


class Postponed(TroddenError):
    """Nothing was decided, and asking later may work. The replies so far are stored."""


class BudgetSpent(Postponed):
    """The next request could pass the run's token budget."""


class Unavailable(Postponed):
    """The server is down, too slow or still rate-limited after every retry."""


class NoAnswer(TroddenError):
    """The model refused, or gave nothing usable. Asking again would give the same."""


class NoRoom(NoAnswer):
    """The reply did not fit its limit of tokens, as when a model spends them all on thought. A setting mends that."""
