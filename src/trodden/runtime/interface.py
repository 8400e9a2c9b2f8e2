"""What a browser and a desktop program have in common as worlds."""

import logging
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from trodden.runtime.flow import Flow
from trodden.runtime.tools import Tools
from trodden.runtime.world import World

PAUSE = 0.05  # seconds between two looks for what a step needs


class Interface(World):
    def __init__(
        self, timeout: float, tools: Mapping[str, Callable[..., Any]] | None, screenshots: str | Path | None
    ) -> None:
        self.timeout, self.tools, self.screenshots = timeout, Tools(tools or {}), screenshots

    def wait(self, since: float) -> Flow[bool]:
        if time.monotonic() - since >= self.timeout:
            return False
        yield from self._pause(PAUSE)
        return True

    def screenshot(self) -> Flow[Path | None]:
        if self.screenshots is None:
            return None
        path = Path(self.screenshots).expanduser() / f"stop-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.png"
        try:
            yield from self._photograph(path)
        except Exception as error:  # the stop's own reason matters more
            logging.getLogger("trodden").warning("%s could not be saved: %s", path, first_line(error))
            return None
        return path

    def _pause(self, seconds: float) -> Flow[None]:
        raise NotImplementedError

    def _photograph(self, path: Path) -> Flow[None]:
        raise NotImplementedError


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
