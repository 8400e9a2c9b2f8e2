"""Starts the machine's own Chromium, with its calls home switched off."""

import os
import shutil
from pathlib import Path
from typing import Any

import msgspec

from trodden.core.errors import TroddenError, UsageError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_LIGHT = "chromium-headless-shell"  # opens a page in under half the time
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def executable(headless: bool = True) -> str | None:
    """TRODDEN_CHROMIUM, else one on PATH. None leaves it to Playwright's own copy."""
    names = (_LIGHT, *_NAMES) if headless else _NAMES
    return os.environ.get("TRODDEN_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright: Any, headless: bool = True) -> Any:
    """A Playwright browser; await it if `playwright` is the async one."""
    path = executable(headless) or playwright.chromium.executable_path
    if not Path(path).exists():
        raise TroddenError(
            "No Chromium was found. Install one, run `playwright install chromium`, or set TRODDEN_CHROMIUM."
        )
    return playwright.chromium.launch(executable_path=path, headless=headless, args=[*_QUIET, "--disable-gpu"])


class _Login(msgspec.Struct):
    cookies: list[dict[str, Any]]
    origins: list[dict[str, Any]] = []


def saved_login(file: str | None) -> Any:
    """Playwright's storage state. An error never quotes the file, which holds secrets."""
    remedy = "Save a login with: playwright open --save-storage=login.json URL"
    try:
        return (
            msgspec.to_builtins(msgspec.json.decode(Path(file).read_text("utf-8-sig"), type=_Login)) if file else None
        )
    except OSError as error:
        raise UsageError(f"The login {file} cannot be read: {error.strerror}. {remedy}") from None
    except (msgspec.DecodeError, UnicodeError):
        raise UsageError(
            f"{file} is not a saved login, which is JSON in UTF-8 with a list of cookies. {remedy}"
        ) from None
