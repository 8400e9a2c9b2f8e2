"""Whose window has the keyboard, and whose lies under a point. The tree is too slow to ask at each key."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from trodden.core.errors import UsageError

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Window:
    id: int
    pid: int


def open_screen() -> "Screen":
    if sys.platform != "linux":
        return Screen()
    if not os.environ.get("DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        raise UsageError(
            "There is no X11 display. Log in to an X11 session (Wayland hides keys and windows from other programs), "
            "or without a screen start the command with: xvfb-run -a dbus-run-session"
        )
    return X11Screen()


class Screen:
    """On Windows and macOS, where the library tells which program is in front."""

    def focus(self) -> Window | None:
        import xa11y

        with suppress(xa11y.XA11yError):
            pid = xa11y.App.foreground(timeout=0).pid or 0
            return Window(pid, pid)
        return None

    def owner(self, x: int, y: int) -> int | None:
        return window.pid if (window := self.focus()) else None

    def box(self, window: Window) -> Box | None:
        """None once it is no longer shown."""
        import xa11y

        with suppress(xa11y.XA11yError):
            app: Any = xa11y.App.by_pid(window.pid, timeout=0)
            for each in app.windows():
                if each.active and (bounds := each.bounds):
                    return bounds.x, bounds.y, bounds.width, bounds.height
        return None

    def windows(self) -> list[Window]:
        """Also those of programs that have no tree."""
        return list(filter(None, [self.focus()]))


class X11Screen(Screen):
    def __init__(self) -> None:
        import Xlib.threaded  # noqa: F401
        from Xlib import display, error

        try:
            self._display = display.Display()
        except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError) as refusal:
            raise UsageError(
                f"The display {os.environ['DISPLAY']} could not be opened ({str(refusal).strip()}). "
                "Set DISPLAY and XAUTHORITY as the user who is logged in there has them."
            ) from None
        self._root, self._gone = self._display.screen().root, error.XError

    def focus(self) -> Window | None:
        window = self._display.get_input_focus().focus
        if isinstance(window, int) or window == self._root:  # with no window manager, keys follow the pointer
            pointer = self._root.query_pointer()
            window = self._at(pointer.root_x, pointer.root_y) if window else None
        return Window(window.id, pid) if window and (pid := self._pid(window)) else None

    def owner(self, x: int, y: int) -> int | None:
        return self._pid(window) if (window := self._at(x, y)) else None

    def box(self, window: Window) -> Box | None:
        from Xlib import X

        with suppress(self._gone):
            outer = self._display.create_resource_object("window", window.id)
            if outer.get_attributes().map_state != X.IsViewable:
                return None
            while (parent := outer.query_tree().parent) and parent != self._root:
                outer = parent
            shape = outer.get_geometry()
            return shape.x, shape.y, shape.width, shape.height
        return None

    def windows(self) -> list[Window]:
        from Xlib import X

        listed = self._root.get_full_property(self._display.get_atom("_NET_CLIENT_LIST"), X.AnyPropertyType)
        found = [self._display.create_resource_object("window", each) for each in listed.value] if listed else []
        return [Window(each.id, pid) for each in found or self._root.query_tree().children if (pid := self._pid(each))]

    def _at(self, x: int, y: int) -> Any:
        window = self._root
        with suppress(self._gone):
            while inner := window.translate_coords(self._root, x, y).child:
                window = inner
        return window if window != self._root else None

    def _pid(self, window: Any) -> int | None:
        """As the server knows it: a program need not declare its own."""
        from Xlib.ext.res import LocalClientPIDMask

        with suppress(self._gone):
            for client in self._display.res_query_client_ids([{"client": window.id, "mask": LocalClientPIDMask}]).ids:
                return int(client.value[0])
        return None
