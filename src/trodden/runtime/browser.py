"""The caller's own Playwright page as a world."""

import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import urljoin

import msgspec

from trodden.core.tree import Node
from trodden.runtime.acting import LONGEST_QUOTE
from trodden.runtime.flow import Flow, finished
from trodden.runtime.interface import Interface, first_line
from trodden.runtime.traffic import Traffic
from trodden.runtime.world import Action, Failed, NotReady, Refused
from trodden.text.words import folded, spelled

T = TypeVar("T")
PAGE_SCRIPT = resources.files("trodden.runtime").joinpath("page.js").read_text(encoding="utf-8")
FRAME_REFS = 10_000_000  # each frame's refs are moved up by a multiple of this
QUIET_MS = 35  # how long a page must stay unchanged to count as settled
LATE_SAVE = 1.5  # seconds; pages commonly gather changes for up to one
WAKING = 0.4  # seconds; a view that has just got its data may drop a change that comes sooner than a person's could
RESTLESS_MS = 1500  # a page that keeps changing is taken as it is after this long

_BY_SCRIPT = "performance.getEntriesByType('resource').filter((each) => /fetch|xmlhttp/.test(each.initiatorType))"
_CLICKS: dict[str, dict[str, Any]] = {"right": {"button": "right"}, "double": {"click_count": 2}}
_INSTALLED = 'window[Symbol.for("trodden.page")]'
_SCROLL = f"(list, screens) => {_INSTALLED}.scroll(list, screens)"
_SETTLED_TREE = "await page.settled(...argument), JSON.stringify(page.tree())"
_decoder = msgspec.json.Decoder(Node)


class Browser(Interface):
    """A sync or async Playwright page. A step waits up to `timeout` seconds for what it needs.

    `tools` are for workflows that call a tool between their actions on the page. A run that stops leaves a picture of
    the page in the folder `screenshots`. Files that the page sends are kept in the folder `downloads`; without one,
    until Playwright closes the page's context.
    """

    def __init__(
        self,
        page: Any,
        timeout: float = 5,
        tools: Mapping[str, Callable[..., Any]] | None = None,
        screenshots: str | Path | None = None,
        downloads: str | Path | None = None,
    ) -> None:
        super().__init__(timeout, tools, screenshots)
        self.page, self.downloads = page, downloads
        self._openers: list[Any] = []
        self._frames: list[Any] = []
        self._traffic = Traffic()

    def look(self) -> Flow[Node | None]:
        since = time.monotonic()
        while True:
            page = self.page
            try:
                tree = yield from self._heard(self._tree(page.main_frame))
                if page is self.page:
                    return tree
            except Failed:
                raise
            except Exception as error:  # a navigation took the document away
                if self.page.is_closed() or time.monotonic() - since > self.timeout + RESTLESS_MS / 1000:
                    raise Failed(f"The page could not be read: {first_line(error)}") from error
                yield from self._pause(0.02)

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind == "call":
            return (yield from self.tools.perform(action))
        if action.kind == "scroll":
            return (yield (yield from self._element(action)).evaluate(_SCROLL, action.value))
        traffic = self._traffic
        if action.writes and (left := traffic.answered + WAKING - time.monotonic()) > 0:
            yield from self._pause(left)
        traffic.statuses, traffic.replies, traffic.loading, traffic.confirms = {}, {}, set(), action.confirms
        try:
            yield from self._heard(self._act(action), then=self._answered)
        except Failed:
            raise
        except Exception as error:
            if "Download is starting" not in str(error):
                raise Failed(f"Could not {action.kind} {action.name}: {first_line(error)}") from error
        if action.writes and traffic.refusal:  # a page may show success before its server has answered
            raise Failed(f"The server refused what was sent on the step: {action.kind} {action.name}.")
        if action.writes:
            yield from self._require_no_complaint()
        return None

    def finish(self, has_written: bool) -> Flow[list[Path]]:
        traffic = self._traffic
        if not has_written and (yield from self._talks_by_script()):  # a panel may show a stand-in until its data comes
            yield from self._heard(self._sleep(WAKING), then=self._answered)
        if has_written and not (traffic.has_sent or traffic.downloads):
            yield from self._heard(self._await_a_late_save())
        if has_written and not traffic.has_sent and (yield from self._is_logged_out()):
            raise Failed("The page showed the work as done, but sent nothing to its server.")
        if has_written and traffic.refusal:
            raise Failed("The page showed the work as done, and then its server refused it.")
        if has_written:
            yield from self._require_no_complaint()
        downloads, traffic.downloads, traffic.confirms, files = traffic.downloads, [], False, []
        for download in downloads:
            files.append((yield from self._keep(download)))
        return files

    def error_status(self) -> Flow[int]:
        status = 0
        if not self._traffic.has_sent and (yield from self._is_logged_out()):
            return HTTPStatus.UNAUTHORIZED
        with suppress(Exception):  # the page has closed
            status = yield self.page.evaluate("performance.getEntriesByType('navigation')[0]?.responseStatus || 0")
        answers = (each for each in self._traffic.statuses.values() if each != HTTPStatus.NOT_FOUND)
        return next((each for each in (self._traffic.refusal, status, *answers) if each >= HTTPStatus.BAD_REQUEST), 0)

    def _require_no_complaint(self) -> Flow[None]:
        if complaint := (yield from self._traffic.complaint()):
            raise Refused(f"Its server answered the write with: {complaint}")

    def _talks_by_script(self) -> Flow[bool]:
        with suppress(Exception):  # the page has closed
            return bool((yield self.page.evaluate(f"{_BY_SCRIPT}.length")))
        return False

    def _is_logged_out(self) -> Flow[bool]:
        """Whether the last that the page's scripts heard from its server was that it does not know the user."""
        with suppress(Exception):  # the page has closed
            return bool((yield self.page.evaluate(f"{_BY_SCRIPT}.at(-1)?.responseStatus")) == HTTPStatus.UNAUTHORIZED)
        return False

    def _heard(self, flow: Flow[T], then: Callable[[], Flow[None]] = lambda: finished(None)) -> Flow[T]:
        """The work goes on in a tab that the page opens, and comes back when that closes."""
        traffic = self._traffic
        try:
            with traffic.heard(self.page):
                result = yield from flow
                yield from then()
        finally:
            if traffic.opened:
                self._openers.append(self.page)
                self.page, traffic.opened = traffic.opened[-1], []
            while self.page.is_closed() and self._openers:
                self.page = self._openers.pop()
        if asked := traffic.unforeseen:
            traffic.unforeseen = []
            raise Failed(f'The page asked "{asked[0][:LONGEST_QUOTE]}", which no recording shows. The answer was no.')
        return result

    def _answered(self) -> Flow[None]:
        since, loading = time.monotonic(), self._traffic.loading
        yield from self._settled()
        while loading and time.monotonic() - since < self.timeout and not self.page.is_closed():
            yield from self._sleep(0.01)
            if not loading:  # the answer may bring a dialog, a tab or a further request
                yield from self._settled()

    def _await_a_late_save(self) -> Flow[None]:
        """A page that talks to its server by script may show a change at once, and send it a moment later."""
        deadline = time.monotonic() + LATE_SAVE * (yield from self._talks_by_script())
        while not (self._traffic.has_sent or self._traffic.downloads) and time.monotonic() < deadline:
            yield from self._sleep(0.02)
        if self._traffic.has_sent:
            yield from self._answered()

    def _keep(self, download: Any) -> Flow[Path]:
        name = PureWindowsPath(download.suggested_filename).name.lstrip(".") or "download"
        try:
            if self.downloads is None:
                return Path((yield download.path()))
            path = Path(self.downloads).expanduser() / name
            path = path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:6]}") if path.exists() else path
            yield download.save_as(path)
        except Exception as error:
            raise Failed(f"The download of {name} failed: {first_line(error)}") from error
        return path

    def _pause(self, seconds: float) -> Flow[None]:
        return self._heard(self._sleep(seconds))

    def _sleep(self, seconds: float) -> Flow[None]:
        with suppress(Exception):  # the page has closed
            yield self.page.wait_for_timeout(seconds * 1000)

    def _photograph(self, path: Path) -> Flow[None]:
        yield self.page.screenshot(path=path)

    def _settled(self) -> Flow[None]:
        with suppress(Exception):  # a navigation takes the document away, which is what this waits for
            yield self.page.evaluate(f"limit => {_INSTALLED}?.settled(10, limit)", RESTLESS_MS)

    def _act(self, action: Action) -> Flow[None]:
        text, limit = spelled(action.value), max(self.timeout, 5) * 1000
        how = _CLICKS.get(text, {}) if action.kind == "click" else {}
        if action.kind == "navigate":
            yield self.page.goto(urljoin(self.page.url, text))
        elif action.kind == "reload":
            yield self.page.reload()
        elif action.target is None:
            yield self.page.keyboard.press(text)
        elif action.kind in ("click", "check", "hover") and action.target >= FRAME_REFS:
            yield from self._point(action)  # a frame may be padded or scaled, which Playwright allows for
            element = yield from self._element(action)
            yield element.hover(timeout=limit) if action.kind == "hover" else element.click(timeout=limit, **how)
        elif action.kind in ("click", "check", "hover"):
            x, y = yield from self._point(action)
            yield self.page.mouse.move(x, y)
            if action.kind != "hover":  # hovering can move or resize the target, so aim again
                yield self.page.mouse.click(*(yield from self._point(action)), **how)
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
        timers = yield element.evaluate_handle(f"() => {_INSTALLED}.timers()")
        try:
            yield element.fill(spelled(action.value), timeout=limit)
            if state[2] in ("text", "search", "textarea"):
                yield self.page.keyboard.press("End")  # suggestion lists and validators wait for a key
        finally:
            with suppress(Exception):  # the typing has led to another page
                yield timers.evaluate("over => over()")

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
        holders = [node for node in root.walk() if node.tag in ("iframe", "frame")] if frame.child_frames else []
        for holder in holders:
            handle = yield frame.evaluate_handle(f"ref => {_INSTALLED}.element(ref)", holder.ref)
            if (inner := (yield handle.as_element().content_frame())) and inner.url:  # a lazy one has no document yet
                if inner not in self._frames:
                    self._frames.append(inner)
                holder.children = [(yield from self._tree(inner))]
        if frame.parent_frame is not None:
            for node in root.walk():
                node.ref += (self._frames.index(frame) + 1) * FRAME_REFS * (node.ref < FRAME_REFS)
        return root
