"""What a query can ask about a node. Facts are worked out from the tree alone, so recordings and live runs agree."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from trodden.core.colours import exact_names, hue_names
from trodden.core.layout import FIELDS, Layout
from trodden.core.tree import LIST, TEXT, Node

MOST_PARTS = 40  # nodes of an element, among which a name is looked for
_ROLES = {"a": "link", "textarea": "textbox", "select": "combobox", "li": "listitem", "tr": "row", "td": "cell"}
_ROLES |= {"button": "button", "option": "option", "img": "image", "th": "cell", "summary": "button"}
_ROLES |= {f"h{level}": "heading" for level in range(1, 7)}
_INPUT_ROLES = {"checkbox": "checkbox", "radio": "radio", "range": "slider", "file": "button"}
_INPUT_ROLES |= dict.fromkeys(("submit", "button", "reset", "image"), "button")


class Facts(Layout):
    """A tree that works out each fact of a node once."""

    def __init__(self, root: Node, echo: str = "") -> None:
        super().__init__(root, echo)
        self._facts: dict[str, list[tuple[str, ...] | None]] = {}

    def fact(self, name: str, at: int) -> tuple[str, ...]:
        if name not in self._facts:
            self._facts[name] = [None] * len(self.nodes)
        if (values := self._facts[name][at]) is None:
            values = self._facts[name][at] = tuple(dict.fromkeys(filter(None, FACTS[name](self, at))))
        return values


def role_of(node: Node) -> str:
    """The role that the element has by its tag, else the one that it declares."""
    if node.tag == "input":
        return _INPUT_ROLES.get(node.attrs.get("type", ""), "textbox")
    return _ROLES.get(node.tag) or node.attrs.get("role", "")


def kind_of(node: Node) -> str:
    """What sort of thing a node is, whatever it says."""
    text = node.full_text
    return f"{node.tag} of {'digits' if text.isdigit() else 'letters'}" if text else node.tag


def _marks(node: Node) -> list[str]:
    named = [f"#{node.attrs['id']}"] if "id" in node.attrs else []
    return [node.tag, *named, *(f".{name}" for name in node.attrs.get("class", "").split())]


def _text(index: Facts, at: int) -> list[str]:
    node = index.nodes[at]
    return [node.attrs.get("value", "") if node.tag == "input" and role_of(node) == "button" else index.texts[at]]


def _label(index: Facts, at: int) -> list[str]:
    """The declared label, and for a field the text that stands next to it."""
    node = index.nodes[at]
    labels = [node.attrs.get("label", "")]
    if node.tag not in FIELDS or role_of(node) == "button":
        return labels
    is_box = role_of(node) in ("checkbox", "radio")
    for branch, parent in zip([at, *index.ancestors(at)[:3]], index.ancestors(at), strict=False):
        siblings = index.children(parent)
        place = siblings.index(branch)
        before, after = siblings[:place][::-1], siblings[place + 1 :]
        alone = (index.span(parent) & index.fields).bit_count() == 1
        for side in (after, before) if is_box else (before, after * alone):
            for other in side:
                if index.span(other) & index.fields:
                    break
                if (
                    index.texts[other]
                    and index.everything >> other & 1
                    and role_of(index.nodes[other]) not in ("button", "heading", "tab")
                    and (is_box or not _only_controls(index.nodes[other]))
                ):
                    return [*labels, index.texts[other]] if index.ends[other] - other <= 4 else labels
        if not alone:
            break
    return labels


def _only_controls(node: Node) -> bool:
    """A menu beside a field is no label for it."""
    return role_of(node) in ("link", "button") or (not node.text and all(map(_only_controls, node.children)))


def _called(index: Facts, at: int) -> list[str]:
    """Anything that a person might call it. An icon often has no name but its class."""
    attrs = index.nodes[at].attrs
    shown = [*_text(index, at), *index.fact("label", at), attrs.get("title", ""), attrs.get("placeholder", "")]
    icon = not shown[0] and index.nodes[at].tag not in FIELDS
    if icon and not any(shown) and role_of(index.nodes[at]) in ("button", "link"):
        shown = _icon_names(index, at)
    return [*shown, *attrs.get("class", "").split()] if icon else shown


def _icon_names(index: Facts, at: int) -> list[str]:
    """A control with no name of its own may have one on the picture in it, or on a wrapper that holds nothing else."""
    wrappers = [up for up in index.ancestors(at)[:1] if len(index.nodes[up].children) == 1]
    near = (index.nodes[each] for each in (*wrappers, *range(at, min(index.ends[at], at + MOST_PARTS))))
    return [node.attrs.get(name, "") for node in near for name in ("label", "title", "data-testid")]


def _column(index: Facts, at: int) -> list[str]:
    """The heading of the table column that it is in or, where there is none, the heading just before its cell."""
    cell = next((up for up in (at, *index.ancestors(at)) if index.nodes[up].tag in ("td", "th", "dd")), None)
    if not cell:
        return []
    row = index.parents[cell]
    table = next((up for up in index.ancestors(at) if index.nodes[up].tag == "table"), row)
    first = next((below for below in range(table, index.ends[table]) if index.nodes[below].tag == "tr"), row)
    headings, cells = index.children(first), index.children(row)
    if first == row or len(headings) != len(cells) or index.nodes[headings[-1]].tag != "th":
        before = cells[: cells.index(cell)][-1:]
        return [index.texts[each] for each in before if index.nodes[each].tag in ("th", "dt")]
    return [index.texts[headings[cells.index(cell)]]]


@lru_cache(maxsize=4096)
def step_of(key: str) -> str:
    """A key as a path has it. An id or a date that is used as one is data."""
    return "*" if sum(map(str.isdigit, key)) > 2 or "@" in key else key


def _path(index: Facts, at: int) -> list[str]:
    """Where it stands in a result, as in results[].id."""
    parent = index.parents[at]
    if parent < 0 or not index.nodes[at].tag.startswith("#") or index.nodes[at].tag == TEXT:
        return []
    above = "".join(index.fact("path", parent))
    if index.nodes[parent].tag == LIST:
        return [f"{above}[]"]
    key = step_of(index.nodes[at].attrs.get("key", ""))
    return [f"{above}.{key}" if above else key]


def _place(index: Facts, at: int) -> list[str]:
    tag, parent = index.nodes[at].tag, index.parents[at]
    return [str(index.places(parent, tag)[at])] if parent >= 0 else []


def _attribute(name: str) -> Callable[[Facts, int], Iterable[str]]:
    return lambda index, at: [index.nodes[at].attrs.get(name, "")]


_ATTRIBUTES = ("id", "type", "name", "placeholder", "title", "href", "value", "key", "url", "checked", "selected")

FACTS: dict[str, Callable[[Facts, int], Iterable[str]]] = {
    **{name: _attribute(name) for name in _ATTRIBUTES},
    "tag": lambda index, at: [index.nodes[at].tag],
    "role": lambda index, at: [role_of(index.nodes[at]), index.nodes[at].attrs.get("role", "")],
    "sort": lambda index, at: [index.nodes[at].attrs.get("type") or index.nodes[at].tag],
    "class": lambda index, at: index.nodes[at].attrs.get("class", "").split(),
    "text": _text,
    "part": lambda index, at: [node.text for node in index.nodes[at : min(index.ends[at], at + MOST_PARTS)]],
    "label": _label,
    "called": _called,
    "column": _column,
    "path": _path,
    "place": _place,
    "parent": lambda index, at: _marks(index.nodes[index.parents[at]]) if at else [],
    "within": lambda index, at: (
        [*index.fact("within", index.parents[at]), *_marks(index.nodes[index.parents[at]])] if at else []
    ),
    "colour": lambda index, at: exact_names(index.nodes[at].attrs.get("background", "")),
    "hue": lambda index, at: hue_names(index.nodes[at].attrs.get("background", "")),
}
