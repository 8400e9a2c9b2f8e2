"""Listens to Playwright's pages, sync or async, and hands their events to a timeline."""

import base64
from collections.abc import Callable
from contextlib import suppress
from importlib import resources
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from trodden.recording.timeline import Event, Tab, Timeline
from trodden.runtime.browser import PAGE_SCRIPT
from trodden.runtime.flow import Flow, drive_for

_LISTENER = resources.files("trodden.recording").joinpath("listener.js").read_text(encoding="utf-8")
_INSTALL = f"void ({_LISTENER})({PAGE_SCRIPT})"
_LOOK = '() => window[Symbol.for("trodden.listener")]?.()'
_decoder = msgspec.json.Decoder(Event)

# Playwright cannot take a binding off a context, so each gets one, shared by all its recordings.
_followers: WeakKeyDictionary[Any, list["Tabs"]] = WeakKeyDictionary()


class Tabs:
    """A page and the tabs that it opens; with `all_tabs`, every tab of its context."""

    def __init__(self, timeline: Timeline, on_picture: Callable[[Tab], None] | None, all_tabs: bool) -> None:
        self.timeline, self.on_picture, self.all_tabs = timeline, on_picture, all_tabs
        self.tabs: dict[Any, Tab] = {}
        self._undo: list[tuple[Any, str, Callable[..., Any]]] = []
        self._sessions: list[Any] = []
        self._among: list[Tabs] = []

    def start(self, page: Any) -> Flow[None]:
        context = page.context
        if context not in _followers:
            followers = _followers[context] = []
            yield context.expose_binding("__troddenRecord", lambda source, text: _hand_out(followers, source, text))
            yield context.add_init_script(_INSTALL)
        self._among = _followers[context]
        self._among.append(self)
        if self.all_tabs:
            self._on(context, "page", lambda opened: self._open(opened))
        yield from self._follow(page, self.tabs.setdefault(page, Tab()))

    def stop(self) -> Flow[None]:
        for page in list(self.tabs):
            yield from _look(page)
        for session in self._sessions:
            with suppress(Exception):  # its tab has closed
                yield session.detach()
        self.abandon()

    def abandon(self) -> None:
        """Stop without a last look at the pages."""
        if self in self._among:
            self._among.remove(self)
        while self._undo:
            emitter, event, listener = self._undo.pop()
            emitter.remove_listener(event, listener)

    def _on(self, emitter: Any, event: str, listener: Callable[..., Any]) -> None:
        emitter.on(event, listener)
        self._undo.append((emitter, event, listener))

    def _open(self, page: Any, is_popup: bool = False) -> Any:
        """Takes a new tab up at once, since its first events are on their way."""
        is_new = page not in self.tabs
        tab = self.tabs.setdefault(page, Tab())
        if is_popup:
            self.timeline.tab, tab.is_popup, tab.leaving = tab, True, True
        return drive_for(page, self._follow(page, tab)) if is_new else None

    def _follow(self, page: Any, tab: Tab) -> Flow[None]:
        self._on(page, "close", lambda _: setattr(tab, "closed", True))
        self._on(page, "popup", lambda popup: self._open(popup, is_popup=True))
        if self.on_picture:
            with suppress(Exception):  # only Chromium streams its screen
                yield from self._film(page, tab, self.on_picture)
        yield from _look(page)

    def _film(self, page: Any, tab: Tab, on_picture: Callable[[Tab], None]) -> Flow[None]:
        session = yield page.context.new_cdp_session(page)
        self._sessions.append(session)

        def take(frame: dict[str, Any]) -> Flow[None]:
            tab.picture = base64.b64decode(frame["data"])
            on_picture(tab)
            with suppress(Exception):  # its tab has closed
                yield session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        self._on(session, "Page.screencastFrame", lambda frame: drive_for(page, take(frame)))
        yield session.send("Page.startScreencast", {"format": "jpeg", "quality": 60, "maxWidth": 1280})
        if tab.picture is None:
            tab.picture = yield page.screenshot(type="jpeg", quality=60, caret="initial")


def _hand_out(followers: list[Tabs], source: dict[str, Any], text: Any) -> bool:
    """Tells the page whether anyone still listens. Its scripts can call this too, so the text is checked."""
    for follower in list(followers):
        if tab := follower.tabs.get(source["page"]):
            with suppress(msgspec.DecodeError, TypeError):
                follower.timeline.hear(tab, _decoder.decode(text))
    return bool(followers)


def _look(page: Any) -> Flow[None]:
    for frame in page.frames:
        with suppress(Exception):  # it has closed or moved on, and a new page reports by itself
            yield frame.evaluate(_INSTALL)
            yield frame.evaluate(_LOOK)
