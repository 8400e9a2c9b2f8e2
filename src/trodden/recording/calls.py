"""Wraps tools, so that each call becomes a step."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from typing import Any

from pydantic_core import to_jsonable_python

from trodden.core.trajectory import Step
from trodden.core.tree import decoded
from trodden.safety.results import failure_in

Function = Callable[..., Any]
DEEPEST = 100  # levels of a value that are recorded


def recorded(name: str, function: Function, keep: Callable[[Step], None]) -> Function:
    """The same function, sync or async, with the same signature, results and errors."""

    @contextmanager
    def calling(arguments: dict[str, Any]) -> Iterator[Step]:
        step = Step("call", name, _plain(arguments), answered=False, time=datetime.now(UTC))
        try:
            yield step
        except Exception as error:
            step.error, step.answered = _plain(f"{type(error).__name__}: {error}"), True
            raise
        finally:
            keep(step)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with calling(_by_name(function, args) | kwargs) as step:
            return _answer(step, function(*args, **kwargs))

    @wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        with calling(_by_name(function, args) | kwargs) as step:
            return _answer(step, await function(*args, **kwargs))

    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    return call_async if is_async else call


def _by_name(function: Function, args: tuple[Any, ...]) -> dict[str, Any]:
    """Workflows call tools with keyword arguments."""
    try:
        return dict(inspect.signature(function).bind_partial(*args).arguments)
    except (TypeError, ValueError):
        return {str(place): value for place, value in enumerate(args)}


def _answer(step: Step, result: Any) -> Any:
    step.result, step.answered = _plain(decoded(result)), True
    step.error = failure_in(step.result, writes=False) or None
    return result


def _plain(value: Any, depth: int = 0) -> Any:
    """A copy in JSON's types, since the caller may go on to change the value. No value may break the call."""
    if depth > DEEPEST:
        return "…"
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()
    if isinstance(value, Iterator):  # reading it would leave the caller nothing
        return repr(value)
    if isinstance(value, dict):
        return {_plain(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    try:
        return to_jsonable_python(value, fallback=str, bytes_mode="base64")
    except ValueError:
        return ascii(value)
