"""Runs workflows: the executor, its working memory, and the worlds that it acts on."""

from trodden.runtime.browser import Browser
from trodden.runtime.desktop import Desktop
from trodden.runtime.dispatch import attempt
from trodden.runtime.executor import execute
from trodden.runtime.flow import Flow, drive, drive_async
from trodden.runtime.memory import WorkingMemory
from trodden.runtime.outcome import Outcome, Question
from trodden.runtime.tools import Tools
from trodden.runtime.world import Action, Failed, World

VERSION = 4  # raise it when a workflow would run differently: the transfer tests are then made again

__all__ = [
    "Action",
    "Browser",
    "Desktop",
    "Failed",
    "Flow",
    "Outcome",
    "Question",
    "Tools",
    "WorkingMemory",
    "World",
    "attempt",
    "drive",
    "drive_async",
    "execute",
]
