"""Starts the machine's own Chromium, with its calls home switched off."""

import os
import shutil
from typing import Any

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def executable() -> str | None:
    """TRODDEN_CHROMIUM, else one on PATH. None leaves it to Playwright's own copy."""
    return os.environ.get("TRODDEN_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright: Any, headless: bool = True) -> Any:
    """A Playwright browser; await it if `playwright` is the async one."""
    return playwright.chromium.launch(executable_path=executable(), headless=headless, args=[*_QUIET, "--disable-gpu"])
