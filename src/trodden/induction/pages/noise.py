"""A recording's steps without the noise that shows in one recording alone: stray clicks, corrections, undone ticks."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from pathlib import PureWindowsPath
from typing import Any

from trodden.core.facts import role_of
from trodden.core.index import Index
from trodden.core.trajectory import Step, Trajectory
from trodden.core.windows import DOUBLE_CLICK, is_program
from trodden.induction.pages.addresses import home_of, names_a_value, relative
from trodden.induction.pages.controls import by_controls
from trodden.induction.pages.flyouts import closed, openers
from trodden.induction.pages.moves import INPUTS, Move, content_of, is_control, is_for_files
from trodden.induction.pages.partial import pages_of
from trodden.text.wording import tokens
from trodden.text.words import whole_words


def moves_of(recording: Trajectory) -> list[Move]:
    moves, home = list[Move](), home_of(recording)
    for number, (step, tree) in enumerate(zip(recording.steps, pages_of(recording.steps), strict=True)):
        page = Index(tree, recording.instruction) if tree else None
        at = page.positions.get(step.target) if page and step.target is not None else None
        value = next((step.arguments[key] for key in ("text", "key", "url", "button") if key in step.arguments), None)
        value = relative(value, home) if step.kind == "navigate" and isinstance(value, str) else value
        if step.kind == "unknown" and step.name in ("accept", "dismiss") and moves and moves[-1].kind == "click":
            moves[-1:] = [replace(moves[-1], confirmed=True)] if step.name == "accept" else []
        elif step.kind != "scroll" and (step.kind == "call" or not step.error):
            move = Move(step.kind, step, number, page, at, None if step.kind == "call" else value)
            moves.append(_as_entry(move, recording.instruction))
    later = Index(recording.last_page, recording.instruction) if recording.last_page else None
    for move in reversed(moves):
        move.after, later = later, move.page or later
    moves = [_as_tick(move) for move in by_controls(_with_double_clicks(moves))]
    while moves[1:] and moves[0].kind == "navigate" and moves[1].page and home:
        if names_a_value(str(moves[0].value), recording.instruction) or not moves[1].page.fact("url", 0):
            break
        del moves[0]  # it is where the work starts, and no part of it
    while recording.answer and moves and _only_points(moves[-1], recording.instruction, recording.answer):
        del moves[-1]
    if not moves and recording.answer and later and (url := "".join(later.fact("url", 0))):  # it is on the first page
        moves = [Move("navigate", Step("navigate"), 0, value=relative(url, home), after=later)]
    kept = _net_inputs([move for move in moves if not _is_stray(move, moves)], recording.instruction)
    kept = _without_round_trips([single for move in kept for single in _options_apart(move)], recording)
    return [each for before, move in zip([None, *kept], kept, strict=False) for each in _with_hovers(move, before)]


def _with_hovers(move: Move, before: Move | None) -> list[Move]:
    """A menu that the move before did not open was opened by hovering."""
    page, at = move.page, move.at
    if move.kind != "click" or page is None or at is None:
        return [move]
    captions = openers(page, at)
    if before and before.node and before.kind in ("click", "hover", "type"):
        opened = [n for n, caption in enumerate(captions) if page.nodes[page.parents[caption]].find(before.node.ref)]
        captions = captions[max(opened, default=-1) + 1 :]
    pages = [*(closed(page, caption) for caption in captions), page]
    return [
        *(replace(move, kind="hover", page=pages[n], at=at, after=pages[n + 1]) for n, at in enumerate(captions)),
        move,
    ]


def _options_apart(move: Move) -> list[Move]:
    """Several options of one list are recorded as one text."""
    options = {node.text for node in move.node.walk()} if move.kind == "select" and move.node else set()
    chosen = str(move.value).split(", ")
    if move.value in options or not set(chosen) <= options:
        return [move]
    return [replace(move, value=option) for option in chosen]


def _without_round_trips(moves: list[Move], recording: Trajectory) -> list[Move]:
    """Links that lead back to their start are a detour, unless the request names one or a value was read there."""
    entered = [str(move.value) for move in moves if move.kind == "type" and move.value]
    said = f"{recording.instruction} {recording.answer or ''}".casefold()
    for first, start in enumerate(moves):
        for end in range(first + 1, len(moves)):
            link, arrival = moves[end - 1], moves[end].page
            if link.kind != "click" or not (link.node and start.page and arrival) or role_of(link.node) != "link":
                break
            read = any(arrival.matching("text", "has", text) for text in entered if text.casefold() not in said)
            if read or link.node.full_text.casefold() in said:
                break
            if end > first + 1 and _is_same_page(start.page, arrival):
                return _without_round_trips(moves[:first] + moves[end:], recording)
    return moves


def _is_same_page(one: Index, other: Index) -> bool:
    address = other.fact("url", 0)
    return bool(address) and (
        one.fact("url", 0) == address if other.nodes[0].partial else content_of(one) == content_of(other)
    )


def _as_entry(move: Move, request: str) -> Move:
    """A browser tells only the name of an uploaded file. If the request has its path, that is what was entered."""
    if move.step.name != "upload" or not move.value or not is_for_files(move.node):
        return move
    paths = [each.text for each in tokens(request) if PureWindowsPath(each.text).name == move.value]
    return replace(move, kind="type", value=paths[0]) if len(paths) == 1 else move


def _as_tick(move: Move) -> Move:
    """A click on a box, or on its label, sets the box."""
    page, at = move.page, move.at
    if move.kind != "click" or page is None or at is None:
        return move
    boxes = page.matching("role", "is", "checkbox") | page.matching("role", "is", "radio")
    boxes |= page.matching("role", "is", "switch")
    label = next((up for up in (at, *page.ancestors(at)[:2]) if page.nodes[up].tag == "label"), None)
    if label is not None and not boxes >> at & 1:
        named = boxes & page.span(label) or boxes & page.matching("label", "is", page.texts[label])
        at = named.bit_length() - 1 if named.bit_count() == 1 else at
    if not boxes >> at & 1:
        return move
    ticked = "checked" not in page.nodes[at].attrs or role_of(page.nodes[at]) == "radio"
    return replace(move, kind="check", at=at, value=ticked)


def _with_double_clicks(moves: list[Move]) -> list[Move]:
    """A page reports one as two clicks. On a record's text they are one action."""
    kept: list[Move] = []
    for _, group in groupby(moves, lambda move: (move.kind, move.value, move.node.ref) if move.node else move):
        first, *more = group
        page, node, times = first.page, first.node, [each.step.time for each in (first, *more)]
        is_twice = first.kind == "click" and first.value is None and len(more) == 1
        is_quick = is_twice and times[0] and times[1] and (times[1] - times[0]).total_seconds() < DOUBLE_CLICK
        is_a_record = page and node and page.fact("url", 0) and page.row_of(first.at or 0) and not is_control(node)
        kept += [replace(first, value="double", after=more[0].after)] if is_quick and is_a_record else [first, *more]
    return kept


def _only_points(move: Move, request: str, answer: str) -> bool:
    """As a reader does at a text, or at the row that shows the answer already."""
    page, after, text = move.page, move.after, move.node.full_text if move.node else ""
    if move.kind != "click" or not (page and after and text and page.fact("url", 0)):
        return False
    if any(is_control(page.nodes[at]) for at in move.targets):
        return False
    before, now = (
        {node.text for node in each.nodes if node.text in answer and node.text not in request} for each in (page, after)
    )
    is_a_record = text in request and page.row_of(move.at or 0) > 0
    is_prose = not move.changes_page and (text in before or len(text.split()) > 3)  # a caption may be a button's
    return (is_a_record or is_prose) and bool(before) and now <= before


def _is_stray(move: Move, moves: list[Move]) -> bool:
    page, at, node = move.page, move.at, move.node
    if move.kind == "press" and at is None and any(each.page and is_program(each.page.nodes[0]) for each in moves):
        return False  # a tree shows neither the caret nor the clipboard
    if move.kind == "press":
        return move.value == "Tab" or (move is not moves[-1] and not move.changes_page)
    if move.kind != "click":
        return False
    if page is None or at is None or node is None:
        return True
    if role_of(node) in ("textbox", "combobox") or node.tag == "option" or is_for_files(node):
        filled = [other.node for other in moves if other.kind in INPUTS]
        if any(other and (other.ref, other.tag) == (node.ref, node.tag) for other in filled):
            return True
        return bool(filled) and not move.changes_page
    backdrop = not is_control(node) and page.ends[at] - at > 2
    if backdrop and move is moves[-1]:
        return any(is_control(below) for below in node.walk()) and not move.changes_page
    return backdrop and not move.changes_page


def _net_inputs(moves: list[Move], request: str) -> list[Move]:
    """Until something else is clicked, only the last content of a field counts, and a tick taken back is no tick."""
    kept: list[Move] = []
    pending: dict[Any, Move] = {}
    for move in moves:
        if move.kind not in INPUTS or move.node is None:
            pending = pending if move.kind == "click" and not move.changes_page else {}
            kept.append(move)
            continue
        radio = role_of(move.node) == "radio"
        key: object = ("radio", move.node.attrs.get("name")) if radio and "name" in move.node.attrs else move.node.ref
        if _adds_an_option(move, request):
            key = key, move.value
        if earlier := pending.pop(key, None):
            kept.remove(earlier)
        for other in [other for other, tick in pending.items() if radio and _unticks(move, tick)]:
            kept.remove(pending.pop(other))
        if not (earlier and move.kind == "check" and earlier.value != move.value):
            pending[key] = move
            kept.append(move)
    return kept


def _adds_an_option(move: Move, request: str) -> bool:
    """An open list may take several options, and the request says which were no slips."""
    options = move.node.children if move.kind == "select" and move.node and move.value else []
    is_open = len(options) > 1 and all(option.box and option.box[3] for option in options[:2])
    return is_open and bool(whole_words(str(move.value)).search(request))


def _unticks(move: Move, earlier: Move) -> bool:
    """Radio buttons need no common name to be one group."""
    now = move.after.nodes[0].find(earlier.node.ref) if move.after and earlier.node else None
    return now is not None and role_of(now) == "radio" and "checked" not in now.attrs
