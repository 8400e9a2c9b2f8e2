"""What a recorded selector tells of its element: CSS, XPath, and the forms of Chrome's Recorder and of Playwright."""

import re
from collections.abc import Iterable

from trodden.core.tree import Node
from trodden.readers.screens.pages import node_of
from trodden.readers.values import Json

_STRING = r"""(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\]"']*))"""
_ATTRIBUTE = re.compile(rf"\[@?([\w-]+)={_STRING} ?[is]?\]")
_NAME = r"(?:[\w-]|\\.)+"
_LONGEST = 2000


def element_of(selectors: Iterable[str], tag: str = "") -> Node:
    """`tag` is what the action suggests, for where no selector names one."""
    known: Json = {}
    for selector in selectors:
        known = _told_by(selector[:_LONGEST].strip()) | known
    if known.get("tag") == "input" and "type" not in known and tag != "input":
        del known["tag"]  # it may be a button or a box, and would pass for a field
    node = node_of(known.get("tag") or tag, known, known.get("text", ""))
    if "type" not in known:
        node.attrs.pop("type", None)
    return node


def _told_by(selector: str) -> Json:
    selector = next((part for part in reversed(selector.split(" >> ")) if not part.startswith("nth=")), "")
    engine, rest = (
        match.groups() if (match := re.fullmatch(r"(?:internal:)?([a-z]+)[/=](.*)", selector, re.S)) else ("", selector)
    )
    attributes = {name: _unescaped(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(rest)}
    if engine == "aria":
        return attributes | {"aria-label": _ATTRIBUTE.sub("", rest)}
    if engine == "role":
        return {"role": rest.partition("[")[0], "aria-label": attributes.get("name")}
    if engine in ("text", "label", "id"):
        words = _unescaped(re.sub(r'^"(.*)"[is]?$', r"\1", rest))
        return {"aria-label" if engine == "label" else engine: words}
    if engine == "xpath" or rest.startswith("//"):
        return _last(rest, "/")
    return _last(rest, r"[\s>+~]")


def _last(path: str, separator: str) -> Json:
    """The last step of a CSS selector or an XPath."""
    blanked = re.sub(r"\[[^\[\]]*\]|\([^()]*\)|\\.", lambda inner: "_" * len(inner[0]), path)
    step = path[len(path) - len(re.split(separator, blanked)[-1]) :]
    known: Json = {name: _unescaped(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(step)}
    bare = re.sub(r"\[[^\[\]]*\]|\([^()]*\)", "", step)
    if tag := re.match(r"[a-zA-Z][\w-]*", bare):
        known["tag"] = tag[0].lower()
    if id := re.search(rf"#({_NAME})", bare):
        known["id"] = _unescaped(id[1])
    if classes := re.findall(rf"\.({_NAME})", bare):
        known["class"] = _unescaped(" ".join(classes))
    return known


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
