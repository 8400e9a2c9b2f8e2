"""Whether a tool reads or writes."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Tool, Trajectory
from trodden.text.words import words

READING = frozenset(
    "get list search find read fetch lookup look query show view describe check count calculate think browse inspect "
    "status log diff filter next previous open retrieve".split()
)
_LISTINGS = frozenset("history details info information records summary".split())
_WRITING = frozenset(
    "create add set update edit delete remove cancel send book pay post put write save submit mark move in out "
    "commit close assign ticket account clear purge reset erase archive drop import sync export merge approve".split()
)


def writes(name: str, tools: Iterable[Tool], settings: InductionSettings) -> bool:
    """By the settings, else the tool's own annotation, else words that plainly mean reading. Unknown means writes."""
    if any(fnmatchcase(name, pattern) for pattern in settings.writes):
        return True
    if any(fnmatchcase(name, pattern) for pattern in settings.reads):
        return False
    for tool in tools:
        if tool.name == name and tool.read_only is not None:
            return not tool.read_only
    parts = words(name)
    verbs = [word for word in parts if word in READING or word in _WRITING]
    if {"and", "or"} & set(parts) or (verbs and verbs[0] in _WRITING):
        return True
    if verbs:  # "open account", "check in" and "log event" write
        return verbs[0] in ("open", "check", "log", "status") and (len(verbs) > 1 or parts[0] == "log")
    described = {word.removesuffix("s") for tool in tools if tool.name == name for word in words(tool.description)[:1]}
    return not (described & {"get", "list", "return", "search", "find", "read", "look"} or set(parts[-1:]) & _LISTINGS)


def writers_in(recordings: Iterable[Trajectory], settings: InductionSettings) -> frozenset[str]:
    """The tools that these recordings call and that write."""
    called: dict[str, list[Tool]] = {}
    for recording in recordings:
        for name in {step.name for step in recording.steps if step.kind == "call"}:
            called.setdefault(name, []).extend(tool for tool in recording.tools if tool.name == name)
    return frozenset(name for name, tools in called.items() if writes(name, sorted(tools, key=_is_safe), settings))


def _is_safe(tool: Tool) -> bool:
    return bool(tool.read_only)
