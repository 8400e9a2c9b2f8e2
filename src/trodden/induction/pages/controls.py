"""In a desktop program, the keys and the mouse are two ways to the same controls. Here both become the mouse's."""

from __future__ import annotations

import re
from dataclasses import replace

from trodden.core.facts import role_of
from trodden.core.index import Index, members
from trodden.core.windows import is_program, open_menus
from trodden.induction.pages.flyouts import closed, openers
from trodden.induction.pages.moves import INPUTS, Move

_MOVING = re.compile(r"Arrow\w+|Page(Up|Down)|Home|End")
_OPENING = re.compile(r"Alt\+\w|F10")
_ACTIVATING = ("Enter", "Space")


def by_controls(moves: list[Move]) -> list[Move]:
    """Any other key is a step with no target: it goes to the window in front."""
    if not any(move.page and is_program(move.page.nodes[0]) for move in moves):
        return moves
    kept: list[Move] = []
    for move in map(_as_click, moves):
        if move.kind == "click" and _role(move) == "menuitem":
            kept = _without_the_way_in(kept, move)
        while kept and _leads_to(kept[-1], move):
            move = _after(kept.pop(), move)
        kept.append(move)
    return [each for move in kept for each in _through_menus(move)]


def _as_click(move: Move) -> Move:
    page, at = move.page, move.at
    if move.kind != "press" or page is None:
        return move
    key, role = str(move.value), _role(move)
    if menus := open_menus(page.nodes[0]):
        lit = [node for menu in menus for node in menu.walk() if node.text and {"selected", "focused"} & {*node.attrs}]
        if lit and key in _ACTIVATING:
            return replace(move, kind="click", at=page.positions[lit[-1].ref], value=None)
    elif (role == "button" and key in _ACTIVATING) or (role in ("checkbox", "radio") and key == "Space"):
        return replace(move, kind="click", value=None)
    elif role == "combobox" and (key in _ACTIVATING or _MOVING.search(key)):
        return _chosen(move, replace(move, kind="click", value=None))
    elif at is not None and _MOVING.fullmatch(key) and (record := _record_reached(move)) is not None:
        return replace(move, kind="click", page=move.after, at=record, value=None)
    return replace(move, at=None)


def _record_reached(move: Move) -> int | None:
    """Arrows in a list choose one of its records."""
    assert move.page and move.at is not None
    holders = [move.page.nodes[each] for each in (move.at, *move.page.ancestors(move.at))]
    listing = next((each for each in holders if each.tag in ("table", "list", "tree")), None)
    if not (listing and (after := move.after) and listing.ref in after.positions):
        return None
    chosen = after.matching("selected", "is", "true") & after.span(after.positions[listing.ref])
    return next((at for at in members(chosen) if after.texts[at]), None)


def _leads_to(earlier: Move, move: Move) -> bool:
    if earlier.kind == "press" and str(earlier.value).endswith("Tab") and "Control" not in str(earlier.value):
        return move.at is not None and move.kind in ("click", *INPUTS)
    if not (move.page and move.node and earlier.page):
        return False
    if move.kind == "type":
        is_a_document = move.node.tag == "textarea" or role_of(move.node) != "textbox"
        return is_a_document and earlier.kind == "type" and bool(earlier.node) and _ref(earlier) == move.node.ref
    if move.kind != "click":
        return False
    if earlier.kind == "click" and earlier.step.kind == "press" == move.step.kind and earlier.page is earlier.after:
        return move.page is move.after and earlier.page.row_of(earlier.at or 0) > 0  # a record on the way to another
    is_a_choice = move.node.ref not in earlier.page.positions and _chosen(earlier, move) is not move
    return earlier.kind == "click" and _role(earlier) == "combobox" and is_a_choice


def _without_the_way_in(moves: list[Move], item: Move) -> list[Move]:
    """Leaves out the last moves, as far as they only opened the item's menus and moved about in them."""
    assert item.page and item.at is not None
    is_under_a_bar = any(item.page.nodes[up].tag == "menu_bar" for up in item.page.ancestors(item.at))
    for place in reversed(range(len(moves))):
        move, key = moves[place], str(moves[place].value) if moves[place].kind == "press" else ""
        is_a_caption = _role(move) == "menuitem" and bool(move.after and open_menus(move.after.nodes[0]))
        is_inside = bool(move.page and open_menus(move.page.nodes[0]))
        if is_under_a_bar and not is_inside and (is_a_caption or _OPENING.fullmatch(key)):
            return moves[:place]
        if not (is_a_caption or _MOVING.fullmatch(key) or (is_inside and len(key) == 1)):
            return moves[: place + 1]
    return []


def _after(earlier: Move, move: Move) -> Move:
    """The move that stands for both."""
    if move.kind == "type" == earlier.kind:
        return replace(earlier, value=f"{earlier.value}{move.value}", after=move.after)
    if _role(earlier) == "combobox" and earlier.kind == move.kind == "click":
        return _chosen(earlier, move)
    return move


def _chosen(opening: Move, last: Move) -> Move:
    """The choice from a drop-down list, once it shows the choice; until then, `last`."""
    after = last.after.nodes[0] if last.after else None
    now = after.find(_ref(opening)) if after and not open_menus(after) else None
    value = last.node.text if last.node and last.node.text and last.at != opening.at else now and now.attrs.get("value")
    return replace(opening, kind="select", value=value, after=last.after) if value else last


def _through_menus(move: Move) -> list[Move]:
    """However its menus were opened, an item is reached by a click on each of their captions."""
    page, at = move.page, move.at
    if move.kind != "click" or page is None or at is None:
        return [move]
    captions = openers(page, at)
    pages: list[Index] = [*(closed(page, caption) for caption in captions), page]
    return [*(replace(move, page=pages[n], at=at, after=pages[n + 1]) for n, at in enumerate(captions)), move]


def _ref(move: Move) -> int | None:
    return move.node.ref if move.node else None


def _role(move: Move) -> str:
    return role_of(move.node) if move.node else ""
