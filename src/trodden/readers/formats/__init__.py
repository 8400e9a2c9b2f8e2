"""One module for each format. The first that recognises a record reads it."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from trodden.core.errors import UsageError
from trodden.readers.source import Reader

ENTRY_POINT = "trodden.readers"
BUILT_IN = (
    "miniwob",
    "tau_bench",
    "tau2_bench",
    "atif",
    "inspect_ai",
    "gemini_cli",
    "swe_agent",
    "openhands",
    "mind2web",
    "browser_use",
    "workrecorder",
    "chrome_recorder",
    "playwright",
    "codex",
    "claude_code",
    "langsmith",
    "opentelemetry",
    "langfuse",
    "sharegpt",
    "anthropic",
    "openai_responses",
    "openai_chat",
    "bare_messages",
)


@cache
def readers() -> dict[str, Reader]:
    """By name. Users' own come first, so that they can take over a format."""
    found: dict[str, Reader] = {}
    for point in sorted(entry_points(group=ENTRY_POINT), key=lambda point: point.name):
        try:
            found[point.name] = point.load()
        except Exception as error:
            raise UsageError(f"The reader {point.value} cannot be loaded: {error}. Mend or uninstall it.") from error
    found.setdefault("trodden", import_module("trodden.readers.native"))
    for module in BUILT_IN:
        found.setdefault(module.replace("_", "-"), import_module(f"{__name__}.{module}"))
    return found
