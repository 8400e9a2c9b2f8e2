"""Whether a tool reads or writes."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from trodden.core.settings.learning import InductionSettings
from trodden.core.text import words
from trodden.core.trajectory import Tool, Trajectory

READING = frozenset(
    "get list search find read fetch lookup look query show view describe check count calculate think browse inspect "
    "status log diff filter next previous open retrieve".split()
)
_WRITING = frozenset(
    "create add set update edit delete remove cancel send book pay post put write save submit mark move in out "
    "and or commit close assign ticket account".split()
)


def writes(name: str, tools: Iterable[Tool], settings: InductionSettings) -> bool:
    """By the settings, else the tool's own annotation, else a name that plainly only reads. Unknown means writes."""
    if any(fnmatchcase(name, pattern) for pattern in settings.writes):
        return True
    if any(fnmatchcase(name, pattern) for pattern in settings.reads):
        return False
    for tool in tools:
        if tool.name == name and tool.read_only is not None:
            return not tool.read_only
    parts = words(name)
    verbs = [word for word in parts if word in READING or word in _WRITING]
    if not verbs or verbs[0] not in READING or {"and", "or"} & set(parts):
        return True
    return verbs[0] in ("open", "check", "log", "status") and len(verbs) > 1 or verbs[0] == "log" == parts[0]


def writers_in(recordings: Iterable[Trajectory], settings: InductionSettings) -> frozenset[str]:
    """The tools that these recordings call and that write."""
    called: dict[str, list[Tool]] = {}
    for recording in recordings:
        for name in {step.name for step in recording.steps if step.kind == "call"}:
            called.setdefault(name, []).extend(tool for tool in recording.tools if tool.name == name)
    return frozenset(name for name, tools in called.items() if writes(name, sorted(tools, key=_is_safe), settings))


def _is_safe(tool: Tool) -> bool:
    return bool(tool.read_only)
