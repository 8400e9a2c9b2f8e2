"""One recording, from its task to its outcome."""

import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from trodden.core.errors import UsageError
from trodden.core.trajectory import Step, Turn
from trodden.recording.calls import Function, recorded
from trodden.recording.desktop import Watcher
from trodden.recording.journal import Journal
from trodden.recording.tabs import Tabs
from trodden.recording.timeline import Tab, Timeline, View
from trodden.recording.video import Video
from trodden.runtime.flow import Flow, drive, drive_async, is_async
from trodden.runtime.tools import described


class Recorder:
    """Writes one recording to a new file in `folder`, step by step.

    Without `app`, it belongs to its desktop program or the site of its first page, else to the folder's name.
    `fields` are kept with it. Use it in a `with` block; a recording that is never finished has no outcome.
    """

    def __init__(
        self,
        folder: str | Path,
        task: str,
        *,
        app: str | None = None,
        system: str = "",
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        if not task.strip():
            raise UsageError("The task is empty. Say what is to be done, with its values: Move press 7 to Hall B.")
        began = datetime.now(UTC)
        self.path = Path(folder) / f"{began:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.jsonl"
        self._journal = Journal(self.path)
        self._timeline = Timeline(self._begin, lambda step: self._journal.add(steps=[step]))
        self._app = app
        self._pages: list[Tabs] = []
        self._programs: list[tuple[Watcher, Tab]] = []
        self._video: Video | None = None
        self._keeps_frames, self._frames = False, 0
        self._ended = False
        head = {"app": app or "", "time": began, "system": system, "fields": dict(fields or {})}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._journal.add(instruction=task, turns=[Turn("user", task, 0)], **head)
        except OSError as error:
            raise UsageError(f"Cannot write a recording to {folder}: {error.strerror}. Name another folder.") from None

    @property
    def actions(self) -> int:
        """How many steps have been written."""
        return self._journal.steps

    def tools(self, functions: Mapping[str, Function]) -> dict[str, Function]:
        """The same tools, with their calls recorded."""
        self._journal.add(tools=[described(name, function) for name, function in functions.items()])
        return {name: recorded(name, function, self._call) for name, function in functions.items()}

    def page(self, page: Any, *, frames: bool = True, video: bool = False, all_tabs: bool = False) -> None:
        """Record what is done on a Playwright page from now on, in its iframes and in the tabs that it opens."""
        if is_async(page):
            raise UsageError("This page is async. Write: await recorder.page_async(page)")
        drive(self._watch(page, frames, video, all_tabs))

    async def page_async(self, page: Any, *, frames: bool = True, video: bool = False, all_tabs: bool = False) -> None:
        await drive_async(self._watch(page, frames, video, all_tabs))

    def desktop(self, app: str | int, *, frames: bool = True, video: bool = False) -> None:
        """Record what is done from now on in the running program of that name or process id, and in no other."""
        tab = Tab()

        def keep(step: Step, picture: bytes | None) -> None:
            self._timeline.tab, tab.picture = tab, picture
            self._timeline.add(step)

        def show(picture: bytes) -> None:
            if self._video:
                self._video.show(picture)

        watcher = Watcher(app, keep, show if frames or video else None)
        self._film(frames, video)
        self._belong_to(watcher.program.name)
        watcher.start()
        self._programs.append((watcher, tab))

    def say(self, role: Literal["user", "assistant"], text: str) -> None:
        """Record a further turn of the conversation."""
        self._flush()
        self._journal.add(turns=[Turn(role, text, self.actions)])

    def finish(self, success: bool | None = None, answer: str | None = None, *, replayed: bool = False) -> None:
        """Stop, and say whether it worked. `replayed` marks a run of one of Trodden's own workflows."""
        if self._is_async():
            raise UsageError("The recorded page is async. Write: await recorder.finish_async(...)")
        drive(self._finish(success, answer, replayed))

    async def finish_async(
        self, success: bool | None = None, answer: str | None = None, *, replayed: bool = False
    ) -> None:
        await drive_async(self._finish(success, answer, replayed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None and not self._is_async():
            drive(self._last_look())
        self._end()

    def _is_async(self) -> bool:
        return any(is_async(page) for tabs in self._pages for page in tabs.tabs)

    def _watch(self, page: Any, frames: bool, video: bool, all_tabs: bool) -> Flow[None]:
        self._film(frames, video)
        self._pages.append(Tabs(self._timeline, self._show if frames or video else None, all_tabs))
        yield from self._pages[-1].start(page)

    def _film(self, frames: bool, video: bool) -> None:
        if video and not self._video:
            self._video = Video(self._beside("video.webm"))
            self._journal.add(files=[f"{self.path.stem}/video.webm"])
        self._keeps_frames = frames

    def _belong_to(self, app: str | None) -> None:
        if app and not self._app:
            self._app = app
            self._journal.add(app=app)

    def _flush(self) -> None:
        for watcher, _ in self._programs:
            watcher.flush()
        self._timeline.flush()

    def _call(self, step: Step) -> None:
        if not self._ended:
            self._flush()
            self._journal.add(steps=[step])

    def _begin(self, step: Step) -> None:
        self._belong_to(urlsplit(step.page.attrs.get("url", "")).hostname if step.page else None)
        if before := self._save_frame():
            self._frames += 1
            step.frames = {"before": before, "after": self._save_frame() or before}
            self._journal.add(files=list(step.frames.values())[self._frames > 1 :])

    def _save_frame(self) -> str | None:
        """One step's frame after is the next one's frame before, so it is saved again when that begins."""
        tab, name = self._timeline.tab, f"{self._frames:04}.jpg"
        if not (self._keeps_frames and tab and tab.picture):
            return None
        self._beside(name).write_bytes(tab.picture)
        return f"{self.path.stem}/{name}"

    def _beside(self, name: str) -> Path:
        self.path.with_suffix("").mkdir(exist_ok=True)
        return self.path.with_suffix("") / name

    def _show(self, tab: Tab) -> None:
        if self._video and tab.picture and self._timeline.tab in (tab, None):
            self._video.show(tab.picture)

    def _finish(self, success: bool | None, answer: str | None, replayed: bool) -> Flow[None]:
        yield from self._last_look()
        self._end()
        turns = [Turn("assistant", answer, self.actions)] if answer else []
        self._journal.add(
            answer=answer, turns=turns, reward=None if success is None else float(success), replayed=replayed
        )

    def _last_look(self) -> Flow[None]:
        for tabs in [] if self._ended else self._pages:
            yield from tabs.stop()

    def _end(self) -> None:
        if self._ended:
            return
        self._ended = True
        for tabs in self._pages:
            tabs.abandon()
        for watcher, tab in self._programs:
            last = watcher.stop()
            tab.views, tab.picture = {(): View(last.tree, {})} if last.tree else {}, last.picture
            self._timeline.tab = self._timeline.tab or tab
        self._timeline.flush()
        if self._frames:
            self._save_frame()
        if self._video:
            self._video.close()
        if page := self._timeline.tab and self._timeline.tab.tree():
            self._journal.add(last_page=page)
