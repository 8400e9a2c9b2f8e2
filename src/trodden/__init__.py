"""Trodden turns recordings of work into tested workflows, and serves them to agents.

The names below are the whole public API. Each is imported on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trodden.core.errors import TroddenError
    from trodden.core.trajectory import Trajectory
    from trodden.core.verdict import Verdict
    from trodden.recording import Recorder
    from trodden.runtime import Browser, Desktop, Outcome, Tools, WorkingMemory
    from trodden.serving.memory import Memory
    from trodden.transfer.episode import Episode

__all__ = [
    "Browser",
    "Desktop",
    "Episode",
    "Memory",
    "Outcome",
    "Recorder",
    "Tools",
    "Trajectory",
    "TroddenError",
    "Verdict",
    "WorkingMemory",
]

_HOMES = {
    "Browser": "runtime",
    "Desktop": "runtime",
    "Episode": "transfer.episode",
    "Memory": "serving.memory",
    "Outcome": "runtime",
    "Recorder": "recording",
    "Tools": "runtime",
    "Trajectory": "core.trajectory",
    "TroddenError": "core.errors",
    "Verdict": "core.verdict",
    "WorkingMemory": "runtime",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'trodden' has no attribute {name!r}")
    return getattr(import_module(f"trodden.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
