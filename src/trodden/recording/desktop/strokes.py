"""Hears the keyboard and the mouse, and passes on only what was meant for one program."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event, Thread
from typing import Any, Literal

from trodden.runtime.desktop.program import Program
from trodden.runtime.desktop.screen import Window

FOCUS_POLL = 0.005  # seconds; nobody changes windows and types within it
DRAG_PIXELS = 12
UNKNOWN = "\N{REPLACEMENT CHARACTER}"  # a dead key, or one that an input method or a script has redefined

_MODIFIERS = {"ctrl": "Control", "alt": "Alt", "cmd": "Meta", "shift": "Shift"}
_KEYS = {"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "esc": "Escape"}
_KEYS |= {"menu": "ContextMenu"}
_UNNAMED = {0xFE20: "Tab", 0xFF8D: "Enter"}  # X11's codes for Shift+Tab and the keypad's Enter
_IDLE = re.compile(r"alt_gr|.*_lock|media_.*|print_screen")
_DESKTOPS_OWN = re.compile(r"(Alt|Meta)\+(Shift\+)?Tab")
_EDITING = re.compile(
    r"(Control\+|Meta\+)?(Shift\+)?(Backspace|Delete|Home|End|Arrow(Left|Right))|(Control|Meta)\+[avxz]"
)


@dataclass(frozen=True)
class Stroke:
    """`other` changed the windows and is no step, as scrolling or a click on a title bar."""

    kind: Literal["character", "key", "click", "drag", "other"]
    value: str = ""  # the character, the key with its modifiers, or the button
    window: int = 0  # the program's window that had the keyboard
    point: tuple[int, int] = (0, 0)
    is_sure: bool = True  # else another program's window was under the pointer a moment later
    at: float = field(default_factory=time.monotonic)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def edits(self) -> bool:
        return self.kind == "character" or (self.kind == "key" and bool(_EDITING.fullmatch(self.value)))


class Listener:
    """It only copies events, so that the program gets them as quickly as ever."""

    def __init__(self, program: Program, hear: Callable[[Stroke], None], stir: Callable[[], None]) -> None:
        from pynput import keyboard, mouse

        self._program, self._hear = program, hear
        self._focus: Window | None = program.screen.focus()
        self._held: set[str] = set()
        self._pressed: Stroke | None = None
        self._stopped = Event()
        self._listeners = [
            keyboard.Listener(on_press=lambda key: self._down(key), on_release=lambda key: self._up(key)),
            mouse.Listener(
                on_click=lambda x, y, button, down: self._button(int(x), int(y), button.name, down),
                on_scroll=lambda: hear(Stroke("other")),
                on_move=lambda: stir(),
            ),
        ]
        self._poller = Thread(target=self._follow_focus, daemon=True)

    @property
    def window(self) -> int:
        focus = self._focus
        return focus.id if focus and self._program.owns(focus) else 0

    def start(self) -> None:
        self._poller.start()
        for listener in self._listeners:
            listener.start()
            listener.wait()

    def stop(self) -> None:
        self._stopped.set()
        self._poller.join()
        for listener in self._listeners:
            listener.stop()

    def _follow_focus(self) -> None:
        while not self._stopped.wait(FOCUS_POLL):
            self._focus = self._program.screen.focus()

    def _down(self, key: Any) -> None:
        name = getattr(key, "name", "")
        if _IDLE.fullmatch(name):
            return
        if modifier := _modifier(key):
            self._held.add(modifier)
            return
        if not (window := self._addressee()):
            return
        character = " " if name == "space" else getattr(key, "char", None)
        named = _KEYS.get(name, name.title().replace("_", "")) or _UNNAMED.get(getattr(key, "vk", 0), "")
        if self._held <= {"Shift"} and (character or not named):
            is_known = character and character.isprintable() and not getattr(key, "is_dead", False)
            self._hear(Stroke("character", str(character) if is_known else UNKNOWN, window))
        elif named or character:
            is_shifted_already = bool(character) and not named and not str(character).isalpha()
            held = [
                each
                for each in _MODIFIERS.values()
                if each in self._held - ({"Shift"} if is_shifted_already else set())
            ]
            if not _DESKTOPS_OWN.fullmatch(chord := "+".join([*held, named or str(character).lower()])):
                self._hear(Stroke("key", chord, window))

    def _up(self, key: Any) -> None:
        self._held.discard(_modifier(key))

    def _addressee(self) -> int:
        """The program must have had the keyboard before the key and after it, unless the key closed its window."""
        before, screen = self._focus, self._program.screen
        if not (before and self._program.owns(before)):
            return 0
        return before.id if self._program.owns(screen.focus()) or screen.box(before) is None else 0

    def _button(self, x: int, y: int, button: str, is_down: bool) -> None:
        pressed, self._pressed = self._pressed, None
        if is_down:
            window, is_own = self.window, self._program.screen.owner(x, y) == self._program.pid
            if is_own or window:
                held = "".join(f"{each}+" for each in _MODIFIERS.values() if each in self._held)
                self._pressed = Stroke("click", held + button, window, (x, y), is_own)
            self._hear(self._pressed or Stroke("other"))
        elif pressed and max(abs(x - pressed.point[0]), abs(y - pressed.point[1])) > DRAG_PIXELS:
            self._hear(Stroke("drag", window=pressed.window, point=(x, y)) if pressed.is_sure else Stroke("other"))


def _modifier(key: Any) -> str:
    if getattr(key, "vk", None) in (0xFFE7, 0xFFE8):  # X11's name for Alt, while Shift is down
        return "Alt"
    return _MODIFIERS.get(re.sub(r"_[lr]$", "", getattr(key, "name", "")), "")
