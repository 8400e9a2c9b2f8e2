"""Finds a running program by its name, reads its tree, and takes its picture."""

import io
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from trodden.core.errors import UsageError
from trodden.core.tree import Node
from trodden.runtime.desktop.nodes import Part, has_more, is_shown, on_top, tree_of
from trodden.runtime.desktop.screen import Window, open_screen

PATIENCE = 5  # seconds, for a program that has just been started
MOST_ELEMENTS = 20_000  # shown at once; reading them takes about a minute
NO_TREE = (
    "{} shows no accessibility tree. Start a Qt program with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1, a GTK one without "
    "NO_AT_BRIDGE, and Chromium or Electron with --force-renderer-accessibility. Older toolkits have none."
)


class NotRunning(UsageError):
    pass


@dataclass
class Reading:
    parts: list[Part]  # the windows
    tree: Node
    elements: dict[int, Part]  # by ref
    whole: bool  # else it was interrupted, or the program changed meanwhile


class Program:
    """`app` is a name, in any case, or a process id."""

    def __init__(self, app: str | int) -> None:
        if not all(map(find_spec, ("xa11y", "pynput", "psutil", "PIL"))):
            raise UsageError("Desktop programs need an extra. Install it with: pip install 'trodden[desktop]'")
        self.wanted = self.name = str(app)
        self.pid: int | None = None
        self.screen = open_screen()
        self._apps: list[Any] = []
        self._refs: dict[object, int] = {}
        _listed()

    @property
    def is_running(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            return self.pid is not None and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def has_tree(self) -> bool:
        return bool(self._apps)

    def uses(self, library: str) -> bool:
        """Whether it has loaded that toolkit, as far as the system tells."""
        import psutil

        with suppress(psutil.Error, AttributeError):
            return any(library in each.path for each in psutil.Process(self.pid).memory_maps())
        return False

    def find(self, patience: float = 0) -> None:
        """Waits that many seconds for it to come up with its tree."""
        deadline = time.monotonic() + patience
        while True:
            try:
                self._attach()
                if self.has_tree or time.monotonic() >= deadline:
                    return
            except NotRunning:
                if time.monotonic() >= deadline:
                    raise
            time.sleep(0.1)

    def owns(self, window: Window | None) -> bool:
        return window is not None and window.pid == self.pid

    def read(self, is_interrupted: Callable[[], bool] = lambda: False) -> Reading:
        """Level by level, so that a reading that is cut short has the outer controls and lacks the long lists."""
        import xa11y

        whole, seen = True, set[object]()

        def shown_in(holder: Part) -> list[Part]:
            nonlocal whole
            try:
                elements = holder.element.children()
            except xa11y.XA11yError:  # it has closed
                whole, elements = False, []
            found = [Part(element, holder, place) for place, element in enumerate(elements)]
            found = [part for part in found if is_shown(part) and part.key not in seen]
            seen.update(part.key for part in found)
            return found

        windows = on_top([window for app in self._apps for window in shown_in(Part(app.as_element()))])
        pending = deque(windows)
        while pending and not is_interrupted():
            children = shown_in(part := pending.popleft())
            if len(seen) > MOST_ELEMENTS:
                raise UsageError(f"{self.name} shows over {MOST_ELEMENTS:,} elements. Have it show a shorter list.")
            if not is_interrupted():
                part.children = children
                pending.extend(filter(has_more, children))
        return self._reading(windows, whole and not is_interrupted())

    def reread(self, reading: Reading, ref: int) -> Reading | None:
        """With one element as it is now, which takes a hundredth of the time. None if it has gone."""
        import xa11y

        part = reading.elements[ref]
        with suppress(xa11y.XA11yError):
            for place, element in enumerate(part.holder.element.children() if part.holder else ()):
                if (now := Part(element, part.holder, place)).key == part.key and is_shown(now):
                    part.element = element
                    return self._reading(reading.parts, reading.whole)
        return None

    def picture(self, kind: str = "JPEG") -> bytes | None:
        """Of its window that has the keyboard, and of nothing while another program has it."""
        import xa11y
        from PIL import Image

        window = self.screen.focus()
        if not (window and self.owns(window) and (box := self.screen.box(window))):
            return None
        try:
            whole = xa11y.screenshot()
        except xa11y.XA11yError:
            return None
        if self.screen.focus() != window:
            return None
        left, top, width, height = (round(each * whole.scale) for each in box)
        image = Image.frombytes("RGBA", (whole.width, whole.height), whole.pixels)
        image.crop((left, top, left + width, top + height)).convert("RGB").save(encoded := io.BytesIO(), kind)
        return encoded.getvalue()

    def _reading(self, windows: list[Part], whole: bool) -> Reading:
        tree, elements = tree_of(self.name, windows, lambda key: self._refs.setdefault(key, len(self._refs) + 1))
        return Reading(windows, tree, elements, whole)

    def _attach(self) -> None:
        apps = _listed()
        names = {window.pid: _process_name(window.pid) for window in self.screen.windows()}
        known = {pid: {str(pid), name.casefold()} for pid, name in names.items()}
        for app in apps:
            if app.pid:
                known.setdefault(app.pid, {str(app.pid), _process_name(app.pid).casefold()}).add(app.name.casefold())
                names[app.pid] = app.name or names.get(app.pid, "")
        pids = sorted(pid for pid, own in known.items() if self.wanted.casefold() in own)
        if not pids:
            running = ", ".join(sorted(set(filter(None, names.values())))) or "none"
            raise NotRunning(f'No program "{self.wanted}" is running. Start it first. Running now: {running}.')
        if len(pids) > 1:
            raise UsageError(
                f'{len(pids)} programs "{self.wanted}" are running. Close the others, or give one of their process '
                f"ids in place of the name: {', '.join(map(str, pids))}."
            )
        self.pid, self.name = pids[0], names[pids[0]]
        self._apps = [app for app in apps if app.pid == self.pid]


def _listed() -> list[Any]:
    import xa11y

    try:
        return xa11y.App.list()
    except xa11y.PermissionDeniedError as error:
        raise UsageError(
            f"This program may not use accessibility ({error}). Allow it in the system's privacy settings."
        ) from None
    except xa11y.XA11yError as error:
        raise UsageError(
            f"The accessibility bus cannot be reached ({error}). Install at-spi2-core, and run this in the desktop's "
            "own session or under dbus-run-session."
        ) from None


def _process_name(pid: int) -> str:
    import psutil

    with suppress(psutil.Error):
        return str(psutil.Process(pid).name())
    return ""
