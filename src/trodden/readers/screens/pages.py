"""Pages as interface recorders leave them: whole markup, or only the element that was acted on."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urlsplit

from trodden.core.trajectory import Step, Trajectory, Turn
from trodden.core.tree import TEXT, Node
from trodden.readers.problems import MAX_DEPTH, Unreadable
from trodden.readers.values import Json, string

MAX_NODES = 500_000  # of one page
_COPIED = ("id", "class", "type", "name", "role", "placeholder", "title", "href", "value")
_FLAGS = ("checked", "selected", "disabled", "readonly")
_UNSEEN = {"head", "script", "style", "noscript", "template", "title", "defs", "br"}
_HIDING = re.compile(r"display: ?none|visibility: ?hidden")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_CLOSED_BY_THE_NEXT = {"li", "option", "p", "td", "th", "tr", "dt", "dd"}


@dataclass
class Element:
    tag: str
    attributes: Json = field(default_factory=dict)
    content: "list[Element | str]" = field(default_factory=list)


class Refs(dict[Hashable, int]):
    """Numbers the elements of one recording by whatever tells them apart."""

    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self) + 1)


def tidy(text: Any) -> str:
    return " ".join(string(text).split())


def node_of(tag: str, attributes: Json, text: str = "") -> Node:
    """From HTML's attributes to those that a page's node has."""
    attrs = {name: string(attributes[name]) for name in _COPIED if attributes.get(name)}
    if label := tidy(attributes.get("aria-label") or attributes.get("alt")):
        attrs["label"] = label
    for flag in _FLAGS:
        if attributes.get(flag) not in (None, False, "false") or attributes.get(f"aria-{flag}") == "true":
            attrs[flag] = "true"
    if tag == "input":
        attrs["type"] = attrs.get("type", "text").lower()
    if attrs.get("type") in ("checkbox", "radio") or tag not in ("input", "textarea", "select"):
        attrs.pop("value", None)
    return Node(tag, tidy(text), attrs)


def aimed(step: Step, target: Node | None, url: str, refs: Refs) -> Step:
    """Gives the step a partial page, which holds only its target. A tag that was not recorded is empty."""
    step.page = Node("body", attrs={"partial": "true"} | ({"url": url} if url else {}))
    if target is not None:
        step.target = target.ref = refs[url, target.tag, target.text, *sorted(target.attrs.items())]
        step.page.children.append(target)
    return step


def demonstration(instruction: str, steps: list[Step], answer: str | None = None, app: str = "") -> Trajectory:
    """The app is the first site that was visited."""
    urls = (url for step in steps for url in (step.page and step.page.attrs.get("url"), step.arguments.get("url")))
    app = app or next(filter(None, map(_site, urls)), "")
    turns = [Turn("user", instruction, 0)] * bool(instruction) + [Turn("assistant", answer or "", len(steps))] * bool(
        answer
    )
    time = next((step.time for step in steps if step.time), None)
    return Trajectory("", app, instruction, steps, answer, time=time, turns=turns)


def _site(url: Any) -> str:
    try:
        parts = urlsplit(string(url))
        return (parts.hostname or "").removeprefix("www.") if parts.scheme in ("http", "https") else ""
    except ValueError:
        return ""


def page_of(root: Element, refs: Refs, is_target: Callable[[Element], bool]) -> tuple[Node, Node | None]:
    """The page and its target. Without styles, only what the markup itself hides can be left out."""
    targets: list[Node] = []
    labels: list[tuple[Node, str]] = []
    built = 0

    def build(element: Element, ref: int, depth: int) -> Node:
        nonlocal built
        if (built := built + 1) > MAX_NODES:
            raise Unreadable(f"A page has more than {MAX_NODES:,} elements. Leave the recording out.", "too_large")
        node = node_of(element.tag, element.attributes)
        node.ref = ref
        targets.extend([node] * is_target(element))
        if all(isinstance(part, str) for part in element.content) or depth >= MAX_DEPTH - 10:
            node.text = "" if node.tag == "textarea" else tidy("".join(map(str, filter(_is_text, element.content))))
        else:
            for place, part in enumerate(element.content):
                if isinstance(part, str):
                    node.children += [Node(TEXT, tidy(part), ref=refs[ref, place])] if part.strip() else []
                elif is_target(part) or not _is_hidden(part):
                    node.children.append(build(part, refs[ref, place, part.tag], depth + 1))
        if node.tag == "label":
            labels.append((node, string(element.attributes.get("for"))))
        elif node.tag == "select" and (chosen := [each.text for each in node.walk() if "selected" in each.attrs]):
            node.attrs["value"] = ", ".join(chosen)
        return node

    page = build(body_of(root), refs["body"], 0)
    _attach(labels, page)
    return page, targets[-1] if targets else None


def body_of(root: Element) -> Element:
    inner = (part for part in root.content if isinstance(part, Element) and part.tag in ("html", "body"))
    return body_of(below) if root.tag != "body" and (below := next(inner, None)) else root


def _is_text(part: Element | str) -> bool:
    return isinstance(part, str)


def _is_hidden(element: Element) -> bool:
    attributes = element.attributes
    marked = "hidden" in attributes or attributes.get("type") == "hidden"
    return marked or element.tag in _UNSEEN or bool(_HIDING.search(string(attributes.get("style"))))


def _attach(labels: list[tuple[Node, str]], page: Node) -> None:
    by_id = {node.attrs["id"]: node for node in page.walk() if "id" in node.attrs} if labels else {}
    for label, id in labels:
        if control := by_id.get(id) or next(_fields(label), None):
            own = [child.full_text for child in label.children if not any(_fields(child))]
            if text := tidy(" ".join([label.text, *own])):
                control.attrs.setdefault("label", text)


def _fields(node: Node) -> Iterator[Node]:
    return (each for each in node.walk() if each.tag in ("input", "select", "textarea"))


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("html")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _CLOSED_BY_THE_NEXT and self.open[-1].tag == tag:
            self.open.pop()
        element = Element(tag, {name: value or "" for name, value in attrs})
        self.open[-1].content.append(element)
        if tag not in _VOID and len(self.open) < MAX_DEPTH:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        place = next((place for place in range(len(self.open) - 1, 0, -1) if self.open[place].tag == tag), None)
        if place:
            del self.open[place:]

    def handle_data(self, data: str) -> None:
        self.open[-1].content.append(data)


def parse_html(markup: str) -> Element:
    parser = _Parser()
    parser.feed(markup)
    parser.close()
    return parser.open[0]
