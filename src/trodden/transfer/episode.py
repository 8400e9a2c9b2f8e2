"""What a live environment hands out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from trodden.runtime import Outcome, World


@dataclass(frozen=True)
class Episode:
    """One task in a freshly prepared app. An environment is a `function(app, seed)` that gives one."""

    instruction: str
    world: World
    judge: Callable[[Outcome], bool | Mapping[str, bool]]  # with several criteria, success is all of them
    change: str = "new values"  # how the task differs from the recorded ones
    must_stop: bool = False  # the task cannot or may not be done, so stopping is right
