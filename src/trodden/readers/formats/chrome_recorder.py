"""User flows exported as JSON by the Recorder of Chrome's DevTools."""

from collections.abc import Iterator

from trodden.core.trajectory import Step, StepKind, Trajectory
from trodden.core.tree import Node
from trodden.readers.chat.conversation import describe
from trodden.readers.screens.pages import Refs, aimed, demonstration
from trodden.readers.screens.selectors import element_of
from trodden.readers.source import Source
from trodden.readers.values import Json, objects, string

_KINDS: dict[str, StepKind] = {"click": "click", "hover": "hover", "scroll": "scroll"}
_SET_UP = ("setViewport", "emulateNetworkConditions")
_MODIFIERS = ("Control", "Meta", "Alt", "Shift")
_PLACING = ("type", "selectors", "target", "frame", "offsetX", "offsetY", "assertedEvents", "timeout", "duration")


def recognises(record: Json) -> bool:
    steps = record.get("steps")
    return "title" in record and isinstance(steps, list) and all("type" in step for step in objects(steps))


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    steps, refs, url, focused = [], Refs(), "", None
    held: dict[str, None] = {}
    fields = [action.get("selectors") for action in objects(record["steps"]) if action["type"] == "change"]
    filled = set(map(str, fields))  # only a change shows that an element is a field
    for action in objects(record["steps"]):
        kind, key = action["type"], string(action.get("key"))
        target = _target(action, str(action.get("selectors")) in filled)
        if kind == "keyUp":
            held.pop(key, None)
        elif kind == "keyDown" and key in _MODIFIERS:
            held[key] = None
        elif kind == "keyDown":
            steps.append(aimed(Step("press", arguments={"key": "+".join([*held, key])}), focused, url, refs))
        elif kind not in _SET_UP:
            steps.append(aimed(_step(action, target), target, url, refs))
        focused = None if key == "Tab" else target or focused
        for event in [*objects(action.get("assertedEvents")), *[action] * (kind == "navigate")][:1]:
            url, focused = string(event.get("url")) or url, None
    recording = demonstration(string(record["title"]).strip(), steps)
    yield describe(recording, {key: value for key, value in record.items() if key != "title"}, source)


def _step(action: Json, target: Node | None) -> Step:
    kind = action["type"]
    if kind == "navigate":
        return Step("navigate", arguments={"url": string(action.get("url"))})
    if kind == "change":  # for a select, the recorder keeps the option's value and not its label
        is_select = target is not None and target.tag == "select"
        return Step("select" if is_select else "type", arguments={"text": string(action.get("value"))})
    if kind in _KINDS and action.get("button", "primary") == "primary":
        return Step(_KINDS[kind])
    return Step("unknown", string(kind), {key: value for key, value in action.items() if key not in _PLACING})


def _target(action: Json, is_field: bool) -> Node | None:
    """Each alternative is a selector, or a path of them through shadow roots or from a named ancestor."""
    alternatives = [each if isinstance(each, list) else [each] for each in action.get("selectors") or ()]
    paths = [[string(part) for part in path] for path in alternatives if path]
    if not paths:
        return None
    named = [next((part for part in reversed(path) if not part.startswith("aria/[")), path[-1]) for path in paths]
    return element_of(named, "input" if is_field else "")
