"""One body of code for sync and async callers.

A flow is a generator that yields the result of every call to the outside. The sync driver hands each straight back;
the async driver awaits it first, where it needs that.
"""

import inspect
import time
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from trodden.core.errors import UsageError

T = TypeVar("T")
Flow = Generator[Any, Any, T]


@dataclass
class Pause:
    """Yielded to hand `outcome` to the caller, who may resume the flow later."""

    outcome: Any


@dataclass
class Rest:
    """Yielded to let time pass."""

    seconds: float


@dataclass
class Slow:
    """Yielded to have work done that would hold up an event loop."""

    work: Callable[[], Any]
    work_async: Callable[[], Awaitable[Any]] | None = None  # the same, where it has such a form


def drive(flow: Flow[T], reply: Any = None) -> T:
    try:
        asked = flow.send(reply)
        while not isinstance(asked, Pause):
            if isinstance(asked, Rest):
                time.sleep(asked.seconds)
            elif inspect.isawaitable(asked):
                getattr(asked, "close", lambda: None)()
                raise UsageError("An async tool or page was given to a sync call. Use the call's async form.")
            try:
                reply = asked.work() if isinstance(asked, Slow) else asked
            except Exception as error:
                asked = flow.throw(error)
            else:
                asked = flow.send(reply)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    return _paused(flow, asked)  # type: ignore[no-any-return]


async def drive_async(flow: Flow[T], reply: Any = None) -> T:
    import asyncio  # slow to import, and already loaded for whoever gets here

    try:
        asked = flow.send(reply)
        while not isinstance(asked, Pause):
            if isinstance(asked, Rest):
                asked = asyncio.sleep(asked.seconds)
            elif isinstance(asked, Slow):
                asked = asked.work_async() if asked.work_async else asyncio.to_thread(asked.work)
            try:
                reply = await asked if inspect.isawaitable(asked) else asked
            except Exception as error:
                asked = flow.throw(error)
            else:
                asked = flow.send(reply)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    return _paused(flow, asked)  # type: ignore[no-any-return]


def drive_for(page: Any, flow: Flow[None]) -> Any:
    """Runs a flow from one of Playwright's event handlers, which awaits what an async page's handler returns."""
    return drive_async(flow) if is_async(page) else drive(flow)


def is_async(page: Any) -> bool:
    return type(page).__module__.startswith("playwright.async_api")


def _paused(flow: Flow[Any], pause: Pause) -> Any:
    pause.outcome.hold(flow)
    return pause.outcome


def finished(value: T) -> Flow[T]:
    """A flow that needs nothing from outside."""
    return value
    yield
