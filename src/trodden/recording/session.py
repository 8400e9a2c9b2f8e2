"""A person's recording session: a browser window or a program, and a few questions in the terminal."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from trodden.core.errors import TroddenError, UsageError
from trodden.runtime import chromium
from trodden.runtime.desktop.program import Program

ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "?": None}


class Terminal:
    """Reads lines in the background, since the browser's events arrive only while Playwright is being called."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self.entered = Event()
        Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
            for line in keyboard:
                self._lines.put(line.decode(sys.stdin.encoding, "replace").strip())
                self.entered.set()
        self._lines.put(None)

    def ask(self, question: str) -> str | None:
        """None once the input has ended."""
        print(question, end=" ", file=sys.stderr, flush=True)
        if (line := self._lines.get()) is None:
            self._lines.put(None)
        return line

    def worked(self) -> bool | None:
        if self.entered.is_set() and (line := self._lines.get()) and line.lower() in ANSWERS:
            return ANSWERS[line.lower()]  # the line that ended the recording
        while (line := self.ask("Did it work? [y/n/?]")) is not None:
            if line.lower() in ANSWERS:
                return ANSWERS[line.lower()]
        return None


@contextmanager
def window(url: str, connect: str | None) -> Iterator[Any]:
    """A page at the address, in a new browser or in a new tab of a running one."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise UsageError("Recording needs Playwright. Install it with: pip install 'trodden[record]'") from None
    with sync_playwright() as playwright:
        try:
            if connect:
                page = playwright.chromium.connect_over_cdp(connect).contexts[0].new_page()
            else:
                page = chromium.launch(playwright, headless=False).new_context(no_viewport=True).new_page()
        except Error as error:
            remedy = (
                "Start the browser with --remote-debugging-port, and give that port's address."
                if connect
                else "It needs a screen, and Chromium or Chrome on PATH or from `playwright install chromium`."
            )
            raise TroddenError(f"No browser window could be opened ({_cause(error)}). {remedy}") from None
        try:
            page.goto(url)
        except Error as error:
            raise TroddenError(f"Could not open the page ({_cause(error)}). Check the address.") from None
        yield page


def wait_for_the_end(moments: Iterator[None], terminal: Terminal) -> bool:
    """Until Enter is pressed or the moments run out. False if Ctrl-C came first."""
    interrupted = Event()
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())  # raising would leave Playwright stuck
    try:
        for _ in moments:
            if terminal.entered.is_set() or interrupted.is_set():
                break
    finally:
        signal.signal(signal.SIGINT, usual)
    return not interrupted.is_set()


def while_open(page: Any) -> Iterator[None]:
    """Short waits, until the page and the tabs that were opened since are closed."""
    others = [other for other in page.context.pages if other is not page]
    while tabs := [tab for tab in page.context.pages if tab not in others and not tab.is_closed()]:
        with suppress(Exception):  # that tab closed meanwhile
            tabs[0].wait_for_timeout(100)
        yield


def while_running(program: Program) -> Iterator[None]:
    while program.is_running:
        time.sleep(0.1)
        yield


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1]
