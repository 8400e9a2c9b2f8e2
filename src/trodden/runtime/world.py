"""What the executor acts on: a live app, a recording or a perturbed copy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.runtime.flow import Flow, finished


@dataclass(frozen=True)
class Action:
    """One thing to do. `kind` is "call", with a tool's name and arguments, or one of `Act`'s actions, or "scroll"."""

    kind: str
    name: str = ""  # the tool, or the target in words
    arguments: dict[str, Any] = field(default_factory=dict)
    target: int | None = None  # a ref in the page last seen
    value: Any = None
    writes: bool = True
    confirms: bool = False
    searching: bool = False  # one try of a search, which a recording need not have made
    locate: Callable[[Index], int] | None = field(default=None, repr=False, compare=False)  # on another page


class Failed(Exception):
    """An action was refused, or it went wrong."""


class Refused(Failed):
    """The app itself said no."""


class NotReady(Failed):
    """Nothing was done, since the target is gone, covered or disabled. That may pass."""


class World:
    live = True  # a recording shows what a person did, not what this run did

    def look(self) -> Flow[Node | Index | None]:
        """The page as it is now, if there is one."""
        return finished(None)

    def perform(self, action: Action) -> Flow[Any]:
        """Does it, and gives a tool's result, or how far a list is scrolled."""
        raise NotImplementedError

    def wait(self, since: float) -> Flow[bool]:
        """Lets the page change. False once waiting, begun at the monotonic time `since`, has no point."""
        return finished(False)

    def finish(self, has_written: bool) -> Flow[list[Path]]:
        """Waits until the app has taken what was done, and raises `Failed` if it refuses. Gives the files it sent."""
        return finished([])

    def error_status(self) -> Flow[int]:
        """The HTTP error with which the app last answered, or 0."""
        return finished(0)

    def screenshot(self) -> Flow[Path | None]:
        return finished(None)
