"""The one client through which Trodden talks to a language model."""

from trodden.llm.choices import Choice, Option
from trodden.llm.client import Model, Replies, Reply
from trodden.llm.errors import BudgetSpent, NoAnswer, NoRoom, Postponed, Unavailable
from trodden.llm.prompt import Prompt, Section
from trodden.llm.tokens import Usage, estimate

VERSION = "2"  # of the prompts and of what is made of the replies

__all__ = [
    "VERSION",
    "BudgetSpent",
    "Choice",
    "Model",
    "NoAnswer",
    "NoRoom",
    "Option",
    "Postponed",
    "Prompt",
    "Replies",
    "Reply",
    "Section",
    "Unavailable",
    "Usage",
    "estimate",
]
