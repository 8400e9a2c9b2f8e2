"""Recordings and observations as text that a model can read."""

import json
import re
from typing import Any

from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import TEXT, Node
from trodden.llm.prompt import picture_type

_SHOWN = ("id", "type", "name", "role", "label", "placeholder", "title", "value", "href")
_FLAGS = ("checked", "selected", "disabled", "readonly")
_ALWAYS = {"a", "button", "input", "select", "textarea", "tr", "li"}
_WORD = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\[nrt]")  # a line break, as JSON shows it
_DEEPEST = 12  # levels of indentation


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def element_text(node: Node, text: str) -> str:
    """Such as: button id="go" "Search"."""
    attrs = {name: node.attrs[name] for name in _SHOWN if name in node.attrs}
    if not (attrs or text) and "class" in node.attrs:  # an icon
        attrs["class"] = node.attrs["class"]
    facts = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in attrs.items()]
    words = [json.dumps(text, ensure_ascii=False)] if text else []
    return " ".join([node.tag, *facts, *(flag for flag in _FLAGS if flag in node.attrs), *words])


def page_text(page: Node) -> str:
    """An outline with one numbered line an element, less those that only wrap others."""
    lines = [f"address: {page.attrs['url']}"] if "url" in page.attrs else []
    pending = [(page, 0)]
    while pending:
        node, depth = pending.pop()
        text, indent = " ".join(node.text.split()), " " * min(depth, _DEEPEST)
        if node.tag == TEXT:
            lines.append(indent + json.dumps(text, ensure_ascii=False))
        elif text or node.tag in _ALWAYS or node.attrs.keys() & _SHOWN or (node.attrs and not node.children):
            lines.append(f"{indent}[{node.ref}] {element_text(node, text)}")
            depth += 1
        pending.extend((child, depth) for child in reversed(node.children))
    return "\n".join(lines)


def action_text(step: Step) -> str:
    if step.kind == "call":
        return f"{step.name}({value_text(step.arguments)})"
    target = step.page.find(step.target) if step.page else None
    words = [step.name or step.kind, value_text(step.arguments) if step.arguments else ""]
    return " ".join(filter(None, [*words, f"on {element_text(target, target.full_text[:80])}" if target else ""]))


def page_after(recording: Trajectory, number: int) -> Node | None:
    """The page once that many steps were taken."""
    if number < len(recording.steps):
        return recording.steps[number].page or (recording.first_page if number == 0 else None)
    return recording.last_page


def observation_text(recording: Trajectory, number: int) -> str:
    """What the step of that number, from 1, brought to light."""
    step = recording.steps[number - 1]
    if step.error is not None:
        return f"error: {step.error}"
    if step.kind == "call":
        return value_text(step.result) if step.answered and step.result is not None else ""
    page = page_after(recording, number)
    return page_text(page) if page else ""


def frame_after(recording: Trajectory, number: int) -> bytes | None:
    """The picture of the screen once that many steps were taken."""
    names = [step.frames.get("after") for step in recording.steps[:number][-1:]]
    names += [step.frames.get("before") for step in recording.steps[number : number + 1]]
    return next(filter(picture_type, (recording.media[name] for name in names if name in recording.media)), None)


def request_text(recording: Trajectory) -> str:
    return "\n".join([turn.text for turn in recording.turns if turn.role == "user"] or [recording.instruction])


def time_text(recording: Trajectory) -> str:
    return f"{recording.clock:%A, %Y-%m-%d %H:%M}" if recording.clock else ""


def occurs(quote: str, text: str) -> bool:
    """Whether the quote's words stand in the text, in that order, whatever the case and punctuation."""
    words, among = (" ".join(_WORD.findall(_ESCAPE.sub(" ", part).casefold())) for part in (quote, text))
    spaced = quote.isascii()  # other scripts may not part their words
    return bool(words) and (f" {words} " in f" {among} " if spaced else words in among)
