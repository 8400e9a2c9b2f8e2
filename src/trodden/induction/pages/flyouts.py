"""Hovering is seldom recorded, but a click in a fly-out menu shows what the pointer must have rested on."""

from msgspec.structs import replace

from trodden.core.index import Index
from trodden.core.tree import Node


def openers(page: Index, at: int) -> list[int]:
    """The captions of the menus that hold this node, outermost first."""
    found = []
    for menu in page.ancestors(at)[:-1]:
        item = page.parents[menu]
        before = [child for child in page.children(item) if child < menu and page.texts[child]]
        is_menu = page.nodes[menu].tag == "ul" or page.nodes[menu].attrs.get("role") == "menu"
        if is_menu and len(before) == 1 and _lies_outside(page.nodes[menu], page.nodes[item]):
            found.append(before[0])
    return found[::-1]


def closed(page: Index, caption: int) -> Index:
    """The page as it was before this caption's menu opened. Nodes before the menu keep their positions."""
    node = replace(page.nodes[caption])
    for child in (caption, *page.ancestors(caption)[:-1]):
        siblings = page.children(page.parents[child])
        kept = siblings[: siblings.index(child) + 1] if child == caption else siblings
        children = [node if other == child else page.nodes[other] for other in kept]
        node = replace(page.nodes[page.parents[child]], children=children)
    return Index(node, page.echo)


def _lies_outside(menu: Node, item: Node) -> bool:
    if not (menu.box and item.box and item.box[2] and item.box[3]):
        return False
    (left, top, width, height), (x, y, across, down) = item.box, menu.box
    return not (left <= x + across / 2 <= left + width and top <= y + down / 2 <= top + height)
