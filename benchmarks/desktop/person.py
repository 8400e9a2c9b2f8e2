"""A script's hands on the real keyboard and mouse, with pauses, slips and habits that differ from one to the next."""

import time
from random import Random
from typing import Any

import xa11y

from benchmarks.desktop.session import wait_for, xdotool


class Person:
    def __init__(self, pid: int, random: Random, pace: float = 1) -> None:
        self.app, self.random, self.pace = xa11y.App.by_pid(pid, timeout=60), random, pace
        self.likes_keys = random.random() < 0.5

    def look(self) -> None:
        time.sleep(self.random.uniform(0.4, 0.9) * self.pace)

    def keys(self, *keys: str) -> None:
        for key in keys:
            xdotool("key", key)
            self.look()

    def type(self, text: str, delay: int = 30) -> None:
        if self.random.random() < 0.3 and len(text) > 3:
            xdotool("type", "--delay", delay, "--", text[:2] + "7")
            xdotool("key", "BackSpace")
            text = text[2:]
        xdotool("type", "--delay", delay, "--", text)
        if self.random.random() < 0.5:  # else the next key follows at once
            self.look()

    def find(self, role: str, name: str = "", place: int = -1) -> Any:
        def shown(holder: Any) -> list[Any]:
            inner = [each for each in holder.children() if each.visible and not (each.bounds and each.bounds.x < 0)]
            own = [each for each in inner if each.role == role and name in ("", (each.name or "").strip())]
            return own + [
                deeper for each in inner if each.role != "menu_item" or each.selected for deeper in shown(each)
            ]

        def attempt() -> list[Any]:
            try:
                return shown(self.app.as_element())
            except xa11y.XA11yError:  # a window has closed
                return []

        return wait_for(attempt)[place]

    def click(self, role: str, name: str = "", place: int = -1, times: int = 1, button: int = 1) -> None:
        box = self.find(role, name, place).bounds
        xdotool("mousemove", box.x + min(box.width // 2, 60), box.y + box.height // 2)
        time.sleep(0.2 * self.pace)
        xdotool("click", "--repeat", times, "--delay", 80, button)
        self.look()

    def menu(self, caption: str, *items: str) -> None:
        if not self.likes_keys:
            for each in (caption, *items):
                self.click("menu_item", each)
            return
        self.keys(f"alt+{caption[0].lower()}")
        for item in items:
            while not self.find("menu_item", item).selected:
                xdotool("key", "Down")
            self.look()
            self.keys("Return" if item == items[-1] else "Right")

    def dialog(self, title: str) -> None:
        """Waits for it, and takes it in."""
        wait_for(lambda: xdotool("getactivewindow", "getwindowname", check=False) == title)
        self.look()
        self.look()

    def confirm(self, button: str) -> None:
        self.look()  # a file dialog ignores Enter until it has checked the name
        if self.random.random() < 0.6:
            self.keys("Return")
        else:
            self.click("button", button)
