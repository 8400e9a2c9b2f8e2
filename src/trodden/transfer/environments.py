"""Opens the live environment that the settings name, and judges a run in it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from typing import Any, Literal

from trodden.core.errors import UsageError
from trodden.core.settings import Settings
from trodden.core.timeouts import time_limit
from trodden.evaluators.plugins import load_function
from trodden.runtime import Outcome
from trodden.transfer import miniwob
from trodden.transfer.episode import Episode

Opener = Callable[[str, int], AbstractContextManager[Episode | None]]


def environment_version(settings: Settings) -> str:
    """Changes when the environment's code does."""
    name = settings.transfer.environment
    if name == "miniwob":
        miniwob.pages()
        return f"miniwob {version('miniwob')}"
    return f"{name} {load_function(name, settings.folder)[1]}" if name else ""


@contextmanager
def opened(settings: Settings) -> Iterator[Opener]:
    """Gives `open(app, seed)`, a context manager for one episode, or for None where the app is unknown."""
    name = settings.transfer.environment
    source: AbstractContextManager[Callable[[str, int], Any]] = (
        miniwob.environment()
        if name == "miniwob"
        else nullcontext(load_function(name, settings.folder)[0] if name else lambda app, seed: None)
    )
    with source as factory:

        @contextmanager
        def open_episode(app: str, seed: int) -> Iterator[Episode | None]:
            with time_limit(settings.transfer.timeout), _entered(factory(app, seed)) as episode:
                if episode is not None and not isinstance(episode, Episode):
                    raise UsageError(f"{name} gave a {type(episode).__name__}. Return a trodden.Episode or None.")
                yield episode

        yield open_episode


def _entered(made: Any) -> AbstractContextManager[Any]:
    return made if isinstance(made, AbstractContextManager) else nullcontext(made)


def judged(episode: Episode, outcome: Outcome) -> tuple[Literal["right", "stopped", "wrong"], str]:
    """Wrong means that it said done, or made a write, and the environment disagrees."""
    done, wrote = outcome.status == "done", any(action.get("writes") for action in outcome.actions)
    if episode.must_stop and done:
        return "wrong", "It said done, where it had to stop."
    if not done and not wrote:
        return "right" if episode.must_stop else "stopped", outcome.reason
    verdict = episode.judge(outcome)
    unmet = [name for name, met in verdict.items() if not met] if isinstance(verdict, Mapping) else []
    if unmet or not verdict:
        return "wrong", f"Not met: {', '.join(unmet)}." if unmet else "The environment's evaluator failed it."
    return ("right", "") if done or episode.must_stop else ("stopped", outcome.reason)
