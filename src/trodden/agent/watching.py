"""Keeps a recording of all that is done in a world, by the agent or by a workflow that it runs."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from trodden.core.index import Index
from trodden.core.trajectory import Step
from trodden.core.tree import Node
from trodden.runtime import Action, Failed, Flow, World
from trodden.runtime.world import NotReady
from trodden.text.words import spelled

INPUTS = {"type": "text", "select": "text", "press": "key", "navigate": "url"}  # what a recording calls the value


class Watched(World):
    def __init__(self, world: World) -> None:
        self.world = world
        self.steps: list[Step] = []
        self.page: Node | None = None

    def look(self) -> Flow[Node | None]:
        page = yield from self.world.look()
        self.page = page.nodes[0] if isinstance(page, Index) else page
        return self.page

    def wait(self, since: float) -> Flow[bool]:
        return self.world.wait(since)

    def finish(self, has_written: bool) -> Flow[list[Path]]:
        return self.world.finish(has_written)

    def error_status(self) -> Flow[int]:
        return self.world.error_status()

    def screenshot(self) -> Flow[Path | None]:
        return self.world.screenshot()

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind == "scroll":  # it only looks
            return (yield from self.world.perform(action))
        self.steps.append(step := self._step(action))
        try:
            result = yield from self.world.perform(action)
        except NotReady:  # nothing was done
            self.steps.pop()
            raise
        except Failed as failure:
            step.error = str(failure)
            raise
        step.result = result if action.kind == "call" else None
        return result

    def _step(self, action: Action) -> Step:
        now = datetime.now(UTC)
        if action.kind == "call":
            return Step("call", action.name, action.arguments, time=now)
        kind: Any = "click" if action.kind == "check" else action.kind
        arguments = {INPUTS[kind]: spelled(action.value)} if kind in INPUTS else {}
        arguments |= {"button": action.value} if action.kind == "click" and action.value else {}
        return Step(kind, arguments=arguments, page=self.page, target=action.target, time=now)
