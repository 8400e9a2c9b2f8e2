"""MiniWoB++ as a live environment: the `miniwob` package's pages, in Chromium."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from trodden.core.errors import UsageError
from trodden.runtime import Browser, chromium
from trodden.transfer.episode import Episode

PATIENCE = 1.0  # seconds; these pages load nothing

_START = """seed => {
    Math.seedrandom(String(seed));
    core.EPISODE_MAX_TIME = 1e6;
    core.startEpisodeReal();
    const utterance = core.getUtterance();
    return utterance.utterance ?? utterance;
}"""


def pages() -> Path:
    """Found without importing the package, which would bring in its own browser driver."""
    package = find_spec("miniwob")
    if package is None or package.origin is None or find_spec("playwright") is None:
        raise UsageError('The "miniwob" environment needs its pages and a browser. Install trodden[miniwob].')
    return Path(package.origin).parent / "html" / "miniwob"


def reward(page: Any) -> float | None:
    """The raw reward, or None while the episode has not ended."""
    return page.evaluate("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null")  # type: ignore[no-any-return]


@contextmanager
def environment() -> Iterator[Callable[[str, int], Episode | None]]:
    """One browser for all episodes, started when the first needs it."""
    tasks = {path.stem: path for path in pages().glob("*.html")}
    with ExitStack() as stack:

        @cache
        def tab() -> Any:
            from playwright.sync_api import sync_playwright

            browser = chromium.launch(stack.enter_context(sync_playwright()))
            stack.callback(browser.close)
            return browser.new_page(viewport={"width": 500, "height": 400})

        def episode(app: str, seed: int) -> Episode | None:
            if app not in tasks:
                return None
            page = tab()
            page.goto(tasks[app].as_uri())
            return Episode(page.evaluate(_START, seed), Browser(page, PATIENCE), lambda _: reward(page) == 1)

        yield episode
