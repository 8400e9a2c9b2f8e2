"""Some recorders keep only the element that was acted on. Alone on its page, it would be found by any query."""

from itertools import groupby

from trodden.core.trajectory import Step
from trodden.core.tree import Node

_SHARED = ("type", "role", "class")


def pages_of(steps: list[Step]) -> list[Node | None]:
    """Each step's page. A partial one gets the other targets at its address, each between nameless look-alikes."""
    pages: list[Node | None] = []
    for _, run in groupby(steps, lambda step: step.page and step.page.partial and step.page.attrs.get("url", "")):
        recorded = [step.page for step in run]
        if (first := recorded[0]) is None or not first.partial:
            pages += recorded
            continue
        below = (node for page in recorded if page for node in page.walk() if node is not page)
        targets = {node.ref: node for node in below if not node.children}
        children = [each for node in targets.values() for each in (_twin(node, 0), node, _twin(node, 1))]
        pages += [Node(first.tag, attrs=first.attrs, children=children)] * len(recorded)
    return pages


def _twin(node: Node, side: int) -> Node:
    named = node.text or node.attrs.keys() - set(_SHARED)
    attrs = {name: value for name, value in node.attrs.items() if name in _SHARED and (named or name != "class")}
    return Node(node.tag, attrs=attrs, ref=-2 * node.ref - side)
