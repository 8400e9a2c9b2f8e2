"""The caller's own Playwright page as a world."""

import logging
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec

from trodden.core.tree import Node
from trodden.runtime.flow import Flow, drive_for
from trodden.runtime.tools import Tools
from trodden.runtime.world import Action, Failed, NotReady, World
from trodden.text.words import folded, spelled

PAGE_SCRIPT = resources.files("trodden.runtime").joinpath("page.js").read_text(encoding="utf-8")
FRAME_REFS = 10_000_000  # each frame's refs are moved up by a multiple of this
QUIET_MS = 35  # how long a page must stay unchanged to count as settled
RESTLESS_MS = 1500  # a page that keeps changing is taken as it is after this long

_AWAITED = ("xhr", "fetch", "document")
_INSTALLED = 'window[Symbol.for("trodden.page")]'
_SETTLED_TREE = "await page.settled(...argument), JSON.stringify(page.tree())"
_decoder = msgspec.json.Decoder(Node)


class Browser(World):
    """A sync or async Playwright page. A step waits up to `timeout` seconds for what it needs.

    `tools` are for workflows that call a tool between their actions on the page. A run that stops leaves a picture of
    the page in the folder `screenshots`.
    """

    def __init__(
        self,
        page: Any,
        timeout: float = 5,
        tools: Mapping[str, Callable[..., Any]] | None = None,
        screenshots: str | Path | None = None,
    ) -> None:
        self.page, self.timeout, self.tools = page, timeout, Tools(tools or {})
        self.screenshots = screenshots
        self._frames: list[Any] = []
        self._statuses: dict[tuple[str, str], int] = {}  # by method and address, the site's answers to the last action

    def look(self) -> Flow[Node | None]:
        since = time.monotonic()
        while True:
            try:
                return (yield from self._tree(self.page.main_frame))
            except Exception as error:  # a navigation took the document away
                if self.page.is_closed() or time.monotonic() - since > self.timeout + RESTLESS_MS / 1000:
                    raise Failed(f"The page could not be read: {_first_line(error)}") from error
                yield self.page.wait_for_timeout(20)

    def wait(self, since: float) -> Flow[bool]:
        if time.monotonic() - since >= self.timeout:
            return False
        yield self.page.wait_for_timeout(50)
        return True

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind == "call":
            return (yield from self.tools.perform(action))
        page, loading, opened, unforeseen = self.page, set[Any](), list[Any](), list[str]()
        self._statuses = {}
        listeners: dict[str, Callable[[Any], None]] = {
            "request": lambda request: loading.add(request) if request.resource_type in _AWAITED else None,
            "requestfinished": lambda request: loading.discard(request),
            "requestfailed": lambda request: loading.discard(request),
            "response": self._note_status,
            "popup": lambda popup: opened.append(popup),
            "dialog": lambda dialog: drive_for(page, _answer(dialog, action, unforeseen)),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        try:
            yield from self._act(action)
            since = time.monotonic()
            yield from self._settled()
            while loading and time.monotonic() - since < self.timeout:
                yield page.wait_for_timeout(10)
                if not loading:  # the answer may bring a dialog, a tab or a further request
                    yield from self._settled()
        except Failed:
            raise
        except Exception as error:
            raise Failed(f"Could not {action.kind} {action.name}: {_first_line(error)}") from error
        finally:
            for event, listener in listeners.items():
                page.remove_listener(event, listener)
        if unforeseen:
            raise Failed(f'The page asked "{unforeseen[0][:200]}", which no recording shows. The answer was no.')
        if action.writes and self._refusal:  # a page may show success before its server has answered
            raise Failed(f"The server refused what was sent on the step: {action.kind} {action.name}.")
        if opened:  # the work goes on in the tab that the action opened
            self.page = opened[-1]
        return None

    def error_status(self) -> Flow[int]:
        status = 0
        with suppress(Exception):  # the page has closed
            status = yield self.page.evaluate("performance.getEntriesByType('navigation')[0]?.responseStatus || 0")
        statuses = (self._refusal, status, *(each for each in self._statuses.values() if each != HTTPStatus.NOT_FOUND))
        return next((each for each in statuses if each >= HTTPStatus.BAD_REQUEST), 0)

    def screenshot(self) -> Flow[Path | None]:
        if self.screenshots is None or self.page.is_closed():
            return None
        path = Path(self.screenshots).expanduser() / f"stop-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.png"
        try:
            yield self.page.screenshot(path=path)
        except Exception as error:  # the stop's own reason matters more
            logging.getLogger("trodden").warning("%s could not be saved: %s", path, _first_line(error))
            return None
        return path

    def _note_status(self, response: Any) -> None:
        """A request that is sent again, as after a token's renewal, counts by its last answer."""
        request, site = response.request, urlsplit(self.page.url).hostname
        if request.resource_type in _AWAITED and urlsplit(request.url).hostname == site:
            self._statuses[request.method, request.url] = response.status

    @property
    def _refusal(self) -> int:
        """Pages often report their use to an address that is not there, so a 404 is no refusal."""
        sent = (status for (method, _), status in self._statuses.items() if method != "GET")
        return next((each for each in sent if each >= HTTPStatus.BAD_REQUEST and each != HTTPStatus.NOT_FOUND), 0)

    def _settled(self) -> Flow[None]:
        with suppress(Exception):  # a navigation takes the document away, which is what this waits for
            yield self.page.evaluate(f"limit => {_INSTALLED}?.settled(10, limit)", RESTLESS_MS)

    def _act(self, action: Action) -> Flow[None]:
        text, limit = spelled(action.value), max(self.timeout, 5) * 1000
        if action.kind == "navigate":
            yield self.page.goto(urljoin(self.page.url, text))
        elif action.kind == "reload":
            yield self.page.reload()
        elif action.target is None:
            yield self.page.keyboard.press(text)
        elif action.kind in ("click", "check", "hover") and action.target >= FRAME_REFS:
            yield from self._point(action)  # a frame may be padded or scaled, which Playwright allows for
            element = yield from self._element(action)
            yield element.hover(timeout=limit) if action.kind == "hover" else element.click(timeout=limit)
        elif action.kind in ("click", "check", "hover"):
            x, y = yield from self._point(action)
            yield self.page.mouse.move(x, y)
            if action.kind != "hover":  # hovering can move or resize the target, so aim again
                yield self.page.mouse.click(*(yield from self._point(action)))
        else:
            element = yield from self._element(action)
            if action.kind == "press":
                yield element.press(text, timeout=limit)
            elif action.kind == "upload":
                yield element.set_input_files(Path(text).expanduser(), timeout=limit)
            elif action.kind == "select":
                kept = yield element.evaluate(
                    "list => list.multiple ? [...list.selectedOptions].map(o => o.index) : []"
                )
                yield element.select_option(index=[*kept, (yield from self._option(element, action))], timeout=limit)
            else:
                yield from self._type(element, action, limit)

    def _type(self, element: Any, action: Action, limit: float) -> Flow[None]:
        state = yield element.evaluate("field => (field.focus(), [field.disabled, field.readOnly, field.type])")
        if state[0] or state[1]:
            raise NotReady(f"Could not type into {action.name}: it is {'disabled' if state[0] else 'read-only'}.")
        yield element.fill(spelled(action.value), timeout=limit)
        if state[2] in ("text", "search", "textarea"):
            yield self.page.keyboard.press("End")  # suggestion lists and validators wait for a key

    def _option(self, element: Any, action: Action) -> Flow[int]:
        labels: list[str] = yield element.evaluate("list => [...list.options].map(option => option.label.trim())")
        wanted = spelled(action.value)
        found = [at for at, label in enumerate(labels) if label == wanted]
        found = found or [at for at, label in enumerate(labels) if folded(label) == folded(wanted)]
        if not found:
            raise NotReady(f'There is no option "{wanted}" in {action.name}.')
        if len(found) > 1:
            raise Failed(f'There are {len(found)} options "{wanted}" in {action.name}. Which one is meant?')
        return found[0]

    def _element(self, action: Action) -> Flow[Any]:
        frame, ref = self._place(action)
        handle = yield frame.evaluate_handle(f"ref => {_INSTALLED}?.element(ref)", ref)
        if (element := handle.as_element()) is None:
            raise NotReady(f"Could not {action.kind} {action.name}: it has gone.")
        return element

    def _point(self, action: Action) -> Flow[tuple[float, float]]:
        frame, ref = self._place(action)
        point = yield frame.evaluate(f"ref => {_INSTALLED}?.point(ref)", ref)
        if not point:
            raise NotReady(f"Could not {action.kind} {action.name}: it is covered, or has gone.")
        return point[0], point[1]

    def _place(self, action: Action) -> tuple[Any, int]:
        number, ref = divmod(action.target or 0, FRAME_REFS)
        return self._frames[number - 1] if number else self.page.main_frame, ref

    def _tree(self, frame: Any) -> Flow[Node]:
        script = f"async argument => {{ const page = {_INSTALLED}; return page && ({_SETTLED_TREE}) }}"
        while not (encoded := (yield frame.evaluate(script, [QUIET_MS, RESTLESS_MS]))):
            yield frame.evaluate(f"void {PAGE_SCRIPT[PAGE_SCRIPT.index('(() =>') :]}")
        root = _decoder.decode(encoded.encode("utf-8", "replace"))
        holders = [node for node in root.walk() if node.tag == "iframe"] if frame.child_frames else []
        for holder in holders:
            handle = yield frame.evaluate_handle(f"ref => {_INSTALLED}.element(ref)", holder.ref)
            if inner := (yield handle.as_element().content_frame()):
                if inner not in self._frames:
                    self._frames.append(inner)
                holder.children = [(yield from self._tree(inner))]
        if frame.parent_frame is not None:
            for node in root.walk():
                node.ref += (self._frames.index(frame) + 1) * FRAME_REFS * (node.ref < FRAME_REFS)
        return root


def _answer(dialog: Any, action: Action, unforeseen: list[str]) -> Flow[None]:
    with suppress(Exception):  # the caller's own handler has answered it
        if dialog.type == "alert" or (dialog.type == "confirm" and action.confirms):
            yield dialog.accept()
        else:
            yield dialog.dismiss()
            unforeseen.append(dialog.message or "Leave this page?")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
