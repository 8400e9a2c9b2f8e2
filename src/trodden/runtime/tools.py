"""A set of Python functions as a world."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from trodden.core.tree import decoded
from trodden.runtime.flow import Flow
from trodden.runtime.world import Action, Failed, World
from trodden.text.words import spelled

_REFUSAL = re.compile(
    r"\s*(?:error|(?:access|permission) denied|(?:40[13] )?(?:forbidden|unauthori[sz]ed))", re.IGNORECASE
)


class Tools(World):
    """Functions by name, sync or async. Each is called with keyword arguments, and one that raises has failed."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = dict(functions)

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind != "call":
            raise Failed("This workflow works on a page. Give it a Browser.")
        if action.name not in self.functions:
            raise Failed(f"There is no tool named {action.name}. Add it to Tools.")
        try:
            result = decoded((yield self.functions[action.name](**action.arguments)))
        except Exception as error:
            unsure = " It may have taken effect, so it was not repeated." if action.writes else ""
            raise Failed(f"{action.name} failed: {type(error).__name__}: {str(error).rstrip('.')}.{unsure}") from error
        if reported := error_in(result):
            raise Failed(f"{action.name} failed: {reported.rstrip('.')}.")
        return result


def error_in(result: Any) -> str:
    """The error that a tool reports in place of raising it, if any."""
    if isinstance(result, str):
        return result[:300] if _REFUSAL.match(result) else ""
    if not isinstance(result, dict):
        return ""
    if error := result.get("error") or result.get("errors"):
        return spelled(error)[:300]
    refused = result.get("ok") is False or result.get("success") is False or result.get("isError") is True
    refused |= result.get("status") in ("error", 401, 403) or result.get("status_code") in (401, 403, 404, 500, 503)
    return spelled(result)[:300] if refused else ""
