"""A desktop of its own: a virtual screen, a session bus and a window manager."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

LONGEST_WAIT = 60  # seconds, which a loaded machine may need


@contextmanager
def desktop() -> Iterator[None]:
    """The accessibility library keeps its first bus, so a process can have only one of these."""
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        stack.enter_context(patch.dict(os.environ, GSETTINGS_BACKEND="memory", GIO_USE_VFS="local"))
        for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE"):
            os.environ.pop(name, None)

        def started(*command: str) -> str:
            process = stack.enter_context(_process(*command, stdout=subprocess.PIPE, env=_own(folder)))
            return str(process.stdout.readline().decode().strip())

        screen = ("-screen", "0", "1280x1000x24", "-nolisten", "tcp", "-noreset")
        os.environ["DISPLAY"] = ":" + started("Xvfb", "-displayfd", "1", *screen)
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = started("dbus-daemon", "--session", "--nofork", "--print-address")
        started("openbox", "--startup", "echo ready")
        stack.callback(xdotool, "key", "shift", "mousemove_relative", 1, 1, "sleep", 0.2)  # ends stopped listeners
        yield


@contextmanager
def program(*command: str | Path, folder: Path | None = None) -> Iterator[Any]:
    """Starts it with no settings of its own, and waits until its window has the keyboard."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as home, _process(*command, cwd=folder, env=_own(home)) as it:
        try:
            wait_for(lambda: xdotool("getactivewindow", "getwindowpid", check=False) == str(it.pid))
            yield it
        finally:
            it.kill()  # asked to end, it would offer to save


def xdotool(*words: object, check: bool = True) -> str:
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, check=check).stdout.strip()


def wait_for(question: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + LONGEST_WAIT
    while not (answer := question()):
        assert time.monotonic() < deadline, "What was waited for did not come."
        time.sleep(0.05)
    return answer


def _own(folder: str) -> dict[str, str]:
    places = ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    return os.environ | dict.fromkeys(places, folder) | {"LC_ALL": "C.UTF-8"}


@contextmanager
def _process(*command: str | Path, stdout: int = subprocess.DEVNULL, **options: Any) -> Iterator[Any]:
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL, start_new_session=True, **options) as it:
        try:
            yield it
        finally:
            with suppress(ProcessLookupError):
                os.killpg(it.pid, signal.SIGTERM)
